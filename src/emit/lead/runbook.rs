//! The sequence as Markdown that the lead follows.

use serde::Serialize;

use super::{Action, Sequence, Session, Step, calls};
use crate::base::{escape, template};
use crate::check::Checked;
use crate::plan::enums::Kind;
use crate::prompt::{entry_texts, handoff};
use crate::runtime;
use crate::runtime::claude::command::lead_type;
use crate::team::Team;

/// What the lead is to put in the hand-off.
const LEARNED: &str = "(what worked, what did not, and what to split differently next time)";

/// The context of `runbook.md`.
#[derive(Serialize)]
struct Runbook<'a> {
    team: &'a str,
    goal: Option<&'a str>,
    handoff: String,
    client: String,
    teammates: Vec<RosterRow<'a>>,
    lead_writes: Vec<&'a str>,
    lead_model: Option<&'a str>,
    lead_type: Option<&'a str>,
    guard: String,
    is_launched: bool,
    has_worktrees: bool,
    has_evaluators: bool,
    /// Each pair of teammates that hands a path over.
    handoffs: Vec<[&'a str; 2]>,
    has_team_tools: bool,
    retries: usize,
    own_retries: Vec<OwnRetries<'a>>,
    plan_approval: String,
    steps: Vec<Section<'a>>,
}

#[derive(Serialize)]
struct RosterRow<'a> {
    name: &'a str,
    agent_type: &'a str,
    model: &'a str,
    writes: Vec<&'a str>,
}

/// A task that states its own `retries`.
#[derive(Serialize)]
struct OwnRetries<'a> {
    id: &'a str,
    retries: usize,
}

/// One step, which has the input of a call or else a note.
#[derive(Serialize)]
struct Section<'a> {
    title: String,
    after: &'a [String],
    input: Option<String>,
    note: Option<&'a str>,
}

pub fn render(checked: &Checked, session: Session) -> String {
    let plan = &checked.plan;
    let team = &plan.team;
    let profile = &plan.project.client;
    let sequence = Sequence::new(checked, session);

    let runbook = Runbook {
        team: &team.name,
        goal: team.settings.description.as_deref(),
        handoff: handoff(team, LEARNED),
        client: profile.version.to_string(),
        teammates: roster(team),
        lead_writes: entry_texts(&team.lead.exclusive_write),
        lead_model: team.lead.model.as_ref().map(|model| model.name.as_str()),
        lead_type: lead_type(team),
        guard: runtime::command(plan, "guard"),
        is_launched: session == Session::Launched,
        has_worktrees: plan.has_worktrees(),
        has_evaluators: team.tasks.iter().any(|task| *task.kind == Kind::Evaluate),
        handoffs: handoffs(checked),
        has_team_tools: profile.team_tools,
        retries: team.settings.retries.unwrap_or(0),
        own_retries: own_retries(team),
        plan_approval: calls::plan_approval(profile).to_string(),
        steps: sequence.steps.iter().map(section).collect(),
    };
    escape::printable_lines(&template::render("runbook.md", &runbook))
}

/// The teammates that have work.
fn roster(team: &Team) -> Vec<RosterRow<'_>> {
    let mut rows = Vec::new();
    for teammate in &team.teammates {
        if !teammate.tasks.is_empty() {
            rows.push(RosterRow {
                name: &teammate.name,
                agent_type: &teammate.agent_type.name,
                model: &teammate.model.name,
                writes: entry_texts(&teammate.exclusive_write),
            });
        }
    }
    rows
}

fn own_retries(team: &Team) -> Vec<OwnRetries<'_>> {
    let mut tasks = Vec::new();
    for task in &team.tasks {
        if let Some(retries) = task.details.retries {
            tasks.push(OwnRetries {
                id: &task.id,
                retries,
            });
        }
    }
    tasks
}

fn section(step: &Step) -> Section<'_> {
    match &step.action {
        Action::Call { tool, input } => Section {
            title: match &step.bind {
                Some(id) => format!("`{tool}`, which returns `${{{id}}}`"),
                None => format!("`{tool}`"),
            },
            after: &step.after,
            input: Some(escape::json(input)),
            note: None,
        },
        Action::Note { note } => Section {
            title: format!("By hand ({})", step.phase),
            after: &step.after,
            input: None,
            note: Some(note),
        },
    }
}

fn handoffs(checked: &Checked) -> Vec<[&str; 2]> {
    let teammates = &checked.plan.team.teammates;
    let ordered = checked.handoffs.iter().filter(|it| it.is_ordered);

    ordered
        .map(|handoff| handoff.owners.map(|owner| teammates[owner].name.as_str()))
        .collect()
}
