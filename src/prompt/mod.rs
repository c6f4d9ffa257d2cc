//! What a teammate is told. It has seen nothing else, so the prompt stands alone.

mod endings;
mod handoff;
pub mod unattended;

use rustc_hash::FxHashSet;
use serde::Serialize;

pub use endings::{open_points, question_in, reason_for_giving_up, reason_for_no_change};
pub use handoff::handoff;

use crate::base::ids::{Owner, TaskId, TeammateId};
use crate::base::source::Spanned;
use crate::base::template;
use crate::check::{Checked, ResolvedPlan};
use crate::paths::PathEntry;
use crate::plan::Criterion;
use crate::team::ownership::can_be_sent_back;
use crate::team::{Task, Team, Teammate};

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

/// The context of `prompt.md`.
#[derive(Serialize)]
pub struct PromptContext<'a> {
    team: &'a str,
    goal: Option<&'a str>,
    name: &'a str,
    role: Option<&'a str>,
    description: Option<&'a str>,
    instructions: Option<&'a str>,
    tasks: Vec<TaskContext<'a>>,
    writes: Vec<&'a str>,
    excluded: Vec<&'a str>,
    reads: Vec<&'a str>,
    others: Vec<OtherOwner<'a>>,
    protected: Vec<&'a str>,
    generated: Vec<&'a str>,
    journal: Option<String>,
    setup: Option<&'a str>,
    is_on_team: bool,
    is_isolated: bool,
    is_thread: bool,
    is_unattended: bool,
}

#[derive(Serialize)]
struct TaskContext<'a> {
    id: &'a str,
    subject: &'a str,
    description: Option<&'a str>,
    writes: bool,
    files: Vec<&'a str>,
    verify: Option<&'a str>,
    question: Option<&'a str>,
    blockers: Vec<Blocker<'a>>,
    rubric: &'a [Criterion],
    /// Those who may have changed its files by the time that an evaluator sends it back.
    later_owners: Vec<&'a str>,
}

/// A task that another waits on. It holds nothing of its owner's prompt or report, since an evaluator reads it too.
#[derive(Serialize)]
struct Blocker<'a> {
    subject: &'a str,
    owner: &'a str,
    /// Where an evaluator finds the work. Empty for any other reader.
    paths: Vec<&'a str>,
}

/// Someone else who has paths.
#[derive(Serialize)]
struct OtherOwner<'a> {
    name: &'a str,
    writes: Vec<&'a str>,
    excluded: Vec<&'a str>,
}

impl<'a> PromptContext<'a> {
    /// `tasks` are the owner's, in the order in which it should do them.
    pub fn new(
        checked: &'a Checked,
        owner: TeammateId,
        tasks: &[TaskId],
        placement: Placement,
    ) -> Self {
        let plan = &checked.plan;
        let team = &plan.team;
        let teammate = &team.teammates[owner];
        let is_isolated = placement == Placement::Worktree;

        let tasks = tasks.iter().map(|&task| TaskContext::new(checked, task));
        let writes = if teammate.can_write() {
            included(&teammate.exclusive_write)
        } else {
            Vec::new()
        };

        Self {
            team: &team.name,
            goal: team.settings.description.as_deref(),
            name: &teammate.name,
            role: team.role_name(teammate),
            description: teammate.description.as_ref().map(|text| text.as_str()),
            instructions: teammate.prompt.as_deref(),
            tasks: tasks.collect(),
            writes,
            excluded: excluded(&teammate.exclusive_write),
            reads: reads(team, teammate),
            others: other_owners(plan, owner),
            protected: protected(plan),
            generated: included(&team.settings.generated),
            journal: teammate.journal(),
            setup: team.settings.setup.as_deref().filter(|_| is_isolated),
            is_on_team: placement == Placement::Team,
            is_isolated,
            is_thread: placement == Placement::Thread,
            is_unattended: false,
        }
    }

    pub fn render(&self) -> String {
        template::render("prompt.md", self).trim_end().to_owned()
    }
}

impl<'a> TaskContext<'a> {
    fn new(checked: &'a Checked, id: TaskId) -> Self {
        let team = &checked.plan.team;
        let task = &team.tasks[id];
        let rubric = task.rubric();

        let mut blockers = Vec::new();
        for blocker in &task.blockers {
            let work = &team.tasks[blocker.value];
            let owner = team.owner(blocker.value);
            let paths = if rubric.is_empty() {
                Vec::new()
            } else {
                paths_of_work(work, owner)
            };
            blockers.push(Blocker {
                subject: &work.subject,
                owner: &owner.name,
                paths,
            });
        }

        Self {
            id: &task.id,
            subject: &task.subject,
            description: task.details.description.as_deref(),
            writes: task.writes(),
            files: included(&task.details.files),
            verify: task.details.verify.as_deref(),
            question: task.details.question.as_deref(),
            blockers,
            rubric,
            later_owners: later_owners(checked, id),
        }
    }
}

/// The owners of the same paths that still have work to do once the task is done, if it can be sent back.
fn later_owners(checked: &Checked, task: TaskId) -> Vec<&str> {
    let team = &checked.plan.team;
    if !can_be_sent_back(team, task) {
        return Vec::new();
    }

    let mut names = Vec::new();
    for partner in checked.partners_of(team.owner_of(task)) {
        let partner = &team.teammates[partner];
        let mut theirs = partner.tasks.iter().rev();
        if theirs.any(|&later| team.graph.scc_of(later) > team.graph.scc_of(task)) {
            names.push(partner.name.as_str());
        }
    }
    names
}

/// The task's `files` if it names any, and else all that its owner may write.
fn paths_of_work<'a>(task: &'a Task, owner: &'a Teammate) -> Vec<&'a str> {
    if task.details.files.is_empty() {
        included(&owner.exclusive_write)
    } else {
        included(&task.details.files)
    }
}

/// The teammate's `shared_read` and then the team's, each entry once.
fn reads<'a>(team: &'a Team, teammate: &'a Teammate) -> Vec<&'a str> {
    let mut entries = included(&teammate.shared_read);
    entries.extend(included(team.shared_read()));

    let mut seen = FxHashSet::default();
    entries.retain(|entry| seen.insert(*entry));
    entries
}

fn other_owners(plan: &ResolvedPlan, reader: TeammateId) -> Vec<OtherOwner<'_>> {
    let mut others = Vec::new();
    for (owner, set) in plan.ownership.sets.iter_enumerated() {
        if owner != Owner::Teammate(reader) && !set.included.is_empty() {
            others.push(OtherOwner {
                name: &set.name,
                writes: included(&set.entries),
                excluded: excluded(&set.entries),
            });
        }
    }
    others
}

/// The protected entries, less the plan's own file where the glob for all plans says that already.
fn protected(plan: &ResolvedPlan) -> Vec<&str> {
    let mut entries = Vec::new();
    for (entry, _) in &plan.ownership.protections {
        let is_plan_file = plan.source.name().ends_with(entry) && entry.contains(".team.");
        if !is_plan_file {
            entries.push(entry.as_str());
        }
    }
    entries
}

/// Each entry as the plan has it, `!` and all.
pub fn entry_texts(entries: &[Spanned<PathEntry>]) -> Vec<&str> {
    entries.iter().map(|entry| entry.text.as_str()).collect()
}

/// The entries that have no `!`.
fn included(entries: &[Spanned<PathEntry>]) -> Vec<&str> {
    entries
        .iter()
        .filter(|entry| !entry.negated)
        .map(|entry| entry.text.as_str())
        .collect()
}

/// The entries that have a `!`, without it.
fn excluded(entries: &[Spanned<PathEntry>]) -> Vec<&str> {
    entries
        .iter()
        .filter_map(|entry| entry.text.strip_prefix('!'))
        .map(str::trim_start)
        .collect()
}
