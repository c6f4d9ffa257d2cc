//! The sequence as Markdown that the lead follows.

use serde_json::{Value, json};

use super::{Action, Sequence, Session, Step, calls};
use crate::base::{escape, template};
use crate::check::{Checked, ResolvedPlan};
use crate::plan::Entries;
use crate::plan::enums::Kind;
use crate::prompt::handoff;
use crate::runtime;
use crate::team::{Task, Team, Teammate};

fn texts(entries: &Entries) -> Vec<&str> {
    entries.iter().map(|entry| entry.text.as_str()).collect()
}

fn roster(team: &Team) -> Vec<Value> {
    let row = |teammate: &Teammate| {
        json!({
            "name": teammate.name.value,
            "agent_type": teammate.agent_type.name.value,
            "model": teammate.model.name.value,
            "writes": texts(&teammate.exclusive_write),
        })
    };
    team.teammates
        .iter()
        .filter(|teammate| !teammate.tasks.is_empty())
        .map(row)
        .collect()
}

pub fn render(checked: &Checked, session: Session) -> String {
    let ResolvedPlan { team, project, .. } = &checked.plan;
    let own_retries =
        |task: &Task| Some(json!({"id": task.id.value, "retries": task.details.retries?}));
    let context = json!({
        "team": team.name.value,
        "goal": team.settings.description,
        "handoff": handoff(team, "(what worked, what did not, and what to split differently next time)"),
        "client": project.client.version.to_string(),
        "teammates": roster(team),
        "lead_writes": texts(&team.lead.exclusive_write),
        "lead_model": team.lead.model.as_ref().map(|model| &model.name.value),
        "lead_type": team.lead.agent_type.as_ref().filter(|known| known.ability.is_some()).map(|known| &known.name.value),
        "guard": runtime::command(&checked.plan, "guard"),
        "is_launched": session == Session::Launched,
        "has_worktrees": checked.plan.has_worktrees(),
        "has_evaluators": team.tasks.iter().any(|task| *task.kind == Kind::Evaluate),
        "has_team_tools": project.client.team_tools,
        "retries": team.settings.retries.unwrap_or(0),
        "own_retries": team.tasks.iter().filter_map(own_retries).collect::<Vec<_>>(),
        "plan_approval": calls::plan_approval(&project.client).to_string(),
        "steps": Sequence::new(checked, session).steps.iter().map(step).collect::<Vec<_>>(),
    });
    escape::printable_lines(&template::render("runbook.md", &context))
}

fn step(step: &Step) -> Value {
    match &step.action {
        Action::Call { tool, input } => {
            let bound = step
                .bind
                .as_ref()
                .map(|id| format!(", which returns `${{{id}}}`"))
                .unwrap_or_default();
            json!({"title": format!("`{tool}`{bound}"), "after": step.after, "input": escape::json(input)})
        }
        Action::Note { note } => {
            json!({"title": format!("By hand ({})", step.phase), "after": step.after, "input": null, "note": note})
        }
    }
}
