//! Starts a task's agent on its work, and passes on what it does and spends.

use super::shell::Shell;
use super::{TaskJob, prepare};
use crate::base::error::Result;
use crate::base::text::shorten;
use crate::enforce::verdict::Verdict;
use crate::plan::enums::Kind;
use crate::prompt;
use crate::prompt::unattended::{self, History};
use crate::run::model::event::{EventKind, Step};
use crate::run::model::{Answer, Conflict, Ending, Fact, Interruption, Spending, Stage};
use crate::run::workspace::secrets::Secrets;
use crate::run::workspace::worktree::Worktree;
use crate::run::workspace::{briefing, journals};
use crate::runtime::{AgentEvent, Bounds, Call, Outcome, PastCall, Purpose, Reply, Usage};

/// A saved report or failure is cut to this many characters. The log has the rest.
const LONGEST_REPORT: usize = 8000;

pub(super) fn run(job: &TaskJob<'_>) -> Result<Answer> {
    let mut worktree = job.worktree()?;
    let shell = Shell::of_task(job, &worktree)?;
    let mut history = history(job);

    let keeps_files = job.state.stage == Stage::Calling { keeps_files: true };
    if !keeps_files {
        let setup_failure = hand_over(job, &shell, &mut worktree)?;
        history.failure = setup_failure.or(history.failure);
    }

    let secrets = &job.context.secrets;
    let mut reply = ask(job, &shell, &worktree, &history)?;
    reply.text = secrets.mask(&reply.text);

    let ending = match &reply.outcome {
        Outcome::Done => ending_of_report(job, &reply.text),
        outcome => ending_of(outcome.clone(), secrets),
    };
    Ok(answer(reply, ending))
}

/// Returns how `setup` has failed on the earlier work, which is for the agent to put right.
fn hand_over(
    job: &TaskJob<'_>,
    shell: &Shell<'_>,
    worktree: &mut Worktree<'_>,
) -> Result<Option<String>> {
    let setup_failure = prepare::for_work(job, shell, worktree, job.work)?;
    journals::hand_out(job.plan, worktree)?;
    briefing::hand_out(&job.context.briefing, worktree)?;

    // Work that is not staged shows in `git diff`.
    if !job.work.is_empty() || worktree.record.setup.is_some() {
        worktree
            .agents_git()
            .run(&["read-tree", "--reset", "HEAD"])?;
    }
    worktree.lend(&job.planned.id)?;
    Ok(setup_failure)
}

fn history(job: &TaskJob<'_>) -> History {
    let task = job.state;
    let script = job.context.preflight.verify_script(job.id);
    let mut history = History {
        reports: job.assignment.reports.clone(),
        was_tried: task.calls.len() > 1 || task.tries > 1,
        has_earlier_work: !job.work.is_empty() || !task.wrote.is_empty(),
        failure: task.failure.as_deref().map(capped),
        objections: task.objections.clone(),
        note: task.note.clone(),
        is_amending: task.is_amending(),
        last_report: (task.note.is_some() && !task.report.is_empty()).then(|| task.report.clone()),
        discarded: discarded_work(job),
        news: task.in_run.news.clone(),
        verify_script: script.map(|script| script.command()),
    };

    if let Some(Conflict { reason, patch, .. }) = &task.conflict {
        history
            .failure
            .take_if(|_| task.failure.as_ref() == Some(reason));
        history.news = Some(format!(
            "Before this try, {reason} Make that part of the change again. It was:\n\n{patch}"
        ));
    }
    history
}

/// The patch of what `--redo` has taken away, if git still has it.
fn discarded_work(job: &TaskJob<'_>) -> Option<String> {
    let commits = job.state.discarded.iter().map(|commit| &**commit);
    let show = [
        "show",
        "--no-show-signature",
        "--no-color",
        "--no-ext-diff",
        "--format=commit %H",
    ];
    let arguments: Vec<&str> = show.into_iter().chain(commits).chain(["--"]).collect();

    job.state.discarded.first()?;
    Some(capped(&job.repository.git.line(&arguments).ok()?))
}

fn ask(
    job: &TaskJob<'_>,
    shell: &Shell<'_>,
    worktree: &Worktree<'_>,
    history: &History,
) -> Result<Reply> {
    let context = job.context;
    let preflight = context.preflight;
    if let Some(script) = preflight.verify_script(job.id) {
        script.save()?;
    }

    let prompt = unattended::render(&preflight.checked, job.id, history);
    let fence = shell.fence(worktree);
    let session = job.state.session.as_ref();
    let call = Call {
        purpose: Purpose::Task(preflight.task_spec(job.id)?),
        prompt: &prompt,
        folder: &shell.root,
        temp_folder: shell.temp_folder(),
        budget: job.state.in_run.share,
        resume: session.filter(|session| session.can_resume_in(&shell.root)),
        env: &shell.env,
        passed_on: context.passed_on,
    };
    let details = &job.planned.details;
    let bounds = Bounds {
        is_cancelled: job.is_cancelled,
        supervisor: &context.supervisor,
        fence: fence.as_ref(),
        timeout: details.timeout.or(job.plan.team.settings.timeout),
        logs: &shell.logs,
    };

    shell.announce(Step::Agent);
    let agent = context.agent(job.id);
    agent
        .run(&call, &bounds, &mut |event| pass_on(job, event))
        .or_else(|error| {
            // An agent that has been paid for is not simply called again, whatever has gone wrong around it.
            let past = PastCall {
                logs: &shell.logs,
                folder: call.folder,
                resumed: call.resume,
                price: call.teammate().and_then(|teammate| teammate.price),
            };
            match past.read(agent.runtime) {
                Ok(reply) if reply.usage != Usage::default() => Ok(Reply {
                    outcome: Outcome::Failed(error.to_string()),
                    ..reply
                }),
                _ => Err(error),
            }
        })
}

fn pass_on(job: &TaskJob<'_>, event: AgentEvent) {
    let mask = |text: &str| job.context.secrets.mask(text);
    match event {
        AgentEvent::Usage(usage) => {
            // Some programs name the cost only at the end, and until then it is not missing.
            let so_far = Spending {
                has_unknown_cost: false,
                ..usage.into()
            };
            job.emit(EventKind::Spent(job.state.spent + so_far));
        }
        AgentEvent::RateLimited => job.context.record(Fact::Throttled(job.id)),
        AgentEvent::Said(text) => job.emit(EventKind::Said { text: mask(&text) }),
        AgentEvent::Action { tool, target } => job.emit(EventKind::Action {
            tool,
            target: mask(&target),
        }),
        AgentEvent::Denied { call, rules } => job.emit(EventKind::Denied {
            call: mask(&call),
            rules: rules.iter().map(|rule| mask(rule)).collect(),
        }),
    }
}

/// What a reply tells the engine.
pub fn answer(reply: Reply, ending: Ending) -> Answer {
    // A call that was turned away before it used a token is known to have cost nothing.
    let was_turned_away =
        matches!(&ending, Ending::Interrupted(cause) if *cause != Interruption::ShareSpent);
    let mut spent = Spending::from(reply.usage);
    spent.has_unknown_cost &= !was_turned_away || spent.tokens.total() > 0;

    Answer::Called {
        ending,
        report: capped(&reply.text),
        spent,
        session: reply.session,
    }
}

fn ending_of_report(job: &TaskJob<'_>, report: &str) -> Ending {
    if let Some(reason) = prompt::reason_for_giving_up(report) {
        return Ending::Failed(capped(&format!("it gave up: {reason}")));
    }
    if let Some(question) = prompt::question_in(report) {
        return Ending::Asked(capped(&question));
    }
    if *job.planned.kind != Kind::Evaluate {
        return Ending::Finished;
    }

    match Verdict::read(report, &job.planned.details.rubric) {
        Err(problem) => Ending::Failed(capped(&problem)),
        Ok(verdict) if !verdict.is_complete() => {
            let missing = verdict.objections().join("; ");
            Ending::Failed(capped(&format!("the verdict is incomplete: {missing}")))
        }
        Ok(verdict) if verdict.passed => Ending::Finished,
        Ok(verdict) => Ending::Rejected(verdict.objections().iter().map(|it| capped(it)).collect()),
    }
}

/// How a try ends whose agent did not finish.
fn ending_of(outcome: Outcome, secrets: &Secrets) -> Ending {
    let interruption = match outcome {
        Outcome::Failed(reason) => return Ending::Failed(capped(&secrets.mask(&reason))),
        Outcome::Done | Outcome::Stopped => return Ending::Stopped,
        Outcome::RateLimited(message) | Outcome::ServerFailed(message) => {
            Interruption::Unavailable(secrets.mask(&message))
        }
        Outcome::QuotaSpent { message, resets_at } => Interruption::Quota {
            message: secrets.mask(&message),
            resets_at: resets_at.map(Into::into),
        },
        Outcome::NotLoggedIn(message) => Interruption::Login(secrets.mask(&message)),
        Outcome::BudgetSpent => Interruption::ShareSpent,
        Outcome::SessionLost => Interruption::SessionLost,
    };
    Ending::Interrupted(interruption)
}

fn capped(text: &str) -> String {
    shorten(text, LONGEST_REPORT).into_owned()
}
