//! What a teammate is told. It has seen nothing else, so the prompt stands alone.

use serde::Serialize;

use crate::base::ids::{Owner, TaskId, TeammateId};
use crate::base::source::Spanned;
use crate::base::template;
use crate::check::{Checked, ResolvedPlan};
use crate::paths::PathEntry;
use crate::plan::Criterion;

/// Where the agent that reads the prompt runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    /// A teammate in the shared checkout, with the task list and messages.
    Team,
    /// A subagent in a worktree of its own. Its last message is its report.
    Worktree,
    /// A subagent in the shared checkout. Its last message is its report.
    Subagent,
    /// A hosted agent, which knows all its tasks and is handed them one at a time.
    Thread,
}

#[derive(Serialize)]
pub struct PromptContext<'a> {
    team: &'a str,
    goal: Option<&'a str>,
    name: &'a str,
    role: Option<&'a str>,
    description: Option<&'a str>,
    instructions: Option<&'a str>,
    tasks: Vec<TaskBrief<'a>>,
    writes: Vec<&'a str>,
    carved: Vec<&'a str>,
    reads: Vec<&'a str>,
    others: Vec<Other<'a>>,
    protected: Vec<&'a str>,
    generated: Vec<&'a str>,
    journal: Option<String>,
    setup: Option<&'a str>,
    is_on_team: bool,
    is_isolated: bool,
    is_thread: bool,
    /// Only in a headless run, which has no lead.
    history: Option<History<'a>>,
}

/// What a headless run has to tell one task.
#[derive(Serialize)]
pub struct History<'a> {
    /// One for each of its blockers.
    pub reports: Vec<&'a str>,
    pub was_tried: bool,
    pub failure: Option<&'a str>,
    pub objections: &'a [String],
    /// A command that runs its `verify`, and that the client is sure to allow.
    pub verify_script: Option<String>,
}

#[derive(Serialize)]
struct TaskBrief<'a> {
    id: &'a str,
    subject: &'a str,
    description: Option<&'a str>,
    writes: bool,
    files: Vec<&'a str>,
    verify: Option<&'a str>,
    blockers: Vec<Blocker<'a>>,
    rubric: &'a [Criterion],
}

/// Holds nothing of its owner's prompt or report: an evaluator reads it too.
#[derive(Serialize)]
struct Blocker<'a> {
    subject: &'a str,
    owner: &'a str,
    paths: Vec<&'a str>,
}

#[derive(Serialize)]
struct Other<'a> {
    name: &'a str,
    writes: Vec<&'a str>,
    carved: Vec<&'a str>,
}

impl<'a> PromptContext<'a> {
    /// `tasks` are the owner's, in the order in which it should do them.
    pub fn new(
        checked: &'a Checked,
        owner: TeammateId,
        tasks: &[TaskId],
        placement: Placement,
    ) -> Self {
        let ResolvedPlan {
            team, ownership, ..
        } = &checked.plan;
        let teammate = &team.teammates[owner];
        let others = ownership
            .sets
            .iter_enumerated()
            .filter(|(other, set)| *other != Owner::Teammate(owner) && !set.granted.is_empty());
        let others = others.map(|(_, set)| Other {
            name: &set.name,
            writes: granted(&set.entries),
            carved: carved(&set.entries),
        });
        let mut seen = rustc_hash::FxHashSet::default();
        let mut reads = [granted(&teammate.shared_read), granted(team.shared_read())].concat();
        reads.retain(|entry| seen.insert(*entry));
        let is_isolated = placement == Placement::Worktree;
        let plan_file =
            |entry: &&str| checked.plan.source.name().ends_with(*entry) && entry.contains(".team.");
        Self {
            team: &team.name,
            goal: team.settings.description.as_deref(),
            name: &teammate.name,
            role: team.role_name(teammate),
            description: teammate.description.as_ref().map(|text| text.as_str()),
            instructions: teammate.prompt.as_deref(),
            tasks: tasks
                .iter()
                .map(|&task| TaskBrief::new(checked, task))
                .collect(),
            writes: if teammate.can_write() {
                granted(&teammate.exclusive_write)
            } else {
                Vec::new()
            },
            carved: carved(&teammate.exclusive_write),
            reads,
            others: others.collect(),
            protected: ownership
                .protections
                .iter()
                .map(|(entry, _)| entry.as_str())
                .filter(|entry| !plan_file(entry))
                .collect(),
            generated: granted(&team.settings.generated),
            journal: teammate.journal(),
            setup: team.settings.setup.as_deref().filter(|_| is_isolated),
            is_on_team: placement == Placement::Team,
            is_isolated,
            is_thread: placement == Placement::Thread,
            history: None,
        }
    }

    /// For the `claude -p` that does one task. The run has done `setup` already.
    pub fn headless(checked: &'a Checked, task: TaskId, mut history: History<'a>) -> Self {
        let (team, owner) = (&checked.plan.team, checked.plan.team.owner_of(task));
        if *team.tasks[task].kind == crate::plan::enums::Kind::Evaluate {
            history.reports.clear();
        }
        let is_isolated = team.teammates[owner].launch.isolation.is_some();
        let brief = Self::new(checked, owner, &[task], Placement::Worktree);
        Self {
            setup: None,
            is_isolated,
            history: Some(history),
            ..brief
        }
    }

    pub fn render(&self) -> String {
        template::render("prompt.md", self).trim_end().to_owned()
    }
}

impl<'a> TaskBrief<'a> {
    fn new(checked: &'a Checked, task: TaskId) -> Self {
        let team = &checked.plan.team;
        let task = &team.tasks[task];
        let rubric = task.rubric();
        let blocker = |blocker: &Spanned<TaskId>| {
            let (work, owner) = (
                &team.tasks[blocker.value],
                &team.teammates[checked.plan.team.owner_of(blocker.value)],
            );
            let paths = if work.details.files.is_empty() {
                &owner.exclusive_write
            } else {
                &work.details.files
            };
            Blocker {
                subject: &work.subject,
                owner: &owner.name,
                paths: if rubric.is_empty() {
                    Vec::new()
                } else {
                    granted(paths)
                },
            }
        };
        Self {
            id: &task.id,
            subject: &task.subject,
            description: task.details.description.as_deref(),
            writes: task.writes(),
            files: granted(&task.details.files),
            verify: task.details.verify.as_deref(),
            blockers: task.blockers.iter().map(blocker).collect(),
            rubric,
        }
    }
}

fn granted(entries: &[Spanned<PathEntry>]) -> Vec<&str> {
    entries
        .iter()
        .filter(|entry| !entry.negated)
        .map(|entry| entry.text.as_str())
        .collect()
}

fn carved(entries: &[Spanned<PathEntry>]) -> Vec<&str> {
    entries
        .iter()
        .filter_map(|entry| entry.text.strip_prefix('!'))
        .map(str::trim_start)
        .collect()
}
