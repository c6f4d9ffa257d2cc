//! The task graph as a Claude Code workflow script.

use serde_json::{Value, json};

use crate::client::Setting;
use crate::error::{Error, Result};
use crate::guard::wiring;
use crate::project::Checked;
use crate::schedule::{Schedule, Slot};
use crate::sequence::prompt::{Brief, Placement};
use crate::team::{GENERAL_PURPOSE, Teammate};
use crate::verdict::MARKER;
use crate::{templates, words};

/// The client's limit, in UTF-16 units.
const LONGEST_SCRIPT: usize = 512 << 10;

pub fn render(checked: &Checked) -> Result<String> {
    let (plan, team) = (&checked.plan, &checked.plan.team);
    if !plan.project.client.workflows {
        let version = plan.project.client.version;
        return Err(Error::new(format!(
            "Claude Code {version} is not known to run workflows; emit `headless` instead"
        )));
    }
    let goal = team.settings.description.as_deref().map(words::one_line);
    let meta = json!({
        "name": team.name.value,
        "description": goal.unwrap_or_else(|| format!("Run the team {}", team.name.value)),
    });
    let working = team
        .teammates
        .iter()
        .filter(|teammate| !teammate.tasks.is_empty());
    let literal = |value: Value| words::json(&value).trim_end().to_owned();
    let context = json!({
        "team": team.name.value,
        "guard": words::printable(&wiring::command(plan, "guard")),
        "audit": literal(wiring::command(plan, "audit").into()),
        "marker": MARKER,
        "meta": literal(meta),
        "commands": literal(json!({"setup": team.settings.setup, "verify": team.settings.verify})),
        "teammates": literal(working.map(|teammate| options(checked, teammate)).collect()),
        "tasks": literal(Schedule::new(checked).slots.iter().map(|slot| task(checked, slot)).collect()),
    });
    let script = templates::render("workflow.js", &context);
    let length = script.encode_utf16().count();
    if length > LONGEST_SCRIPT {
        return Err(Error::new(format!(
            "the workflow would have {length} characters, and Claude Code takes {LONGEST_SCRIPT}; \
             split the plan, or emit `headless`"
        )));
    }
    Ok(script)
}

fn options(checked: &Checked, teammate: &Teammate) -> Value {
    let planned = teammate.agent_type.name.as_str();
    let is_defined = wiring::definition(&checked.plan, teammate).is_some();
    json!({
        "name": teammate.name.value,
        "model": teammate.model.name.value,
        "effort": teammate.launch.effort.filter(|_| checked.plan.project.client.honours(Setting::Effort)).map(|effort| effort.to_string()),
        // The client has no `Bash` type.
        "type": if planned == "Bash" { GENERAL_PURPOSE } else { planned },
        "guardedType": if is_defined { teammate.name.as_str() } else { planned },
    })
}

fn task(checked: &Checked, slot: &Slot) -> Value {
    let team = &checked.plan.team;
    let task = &team.tasks[slot.task];
    let prompt = Brief::new(checked, slot.owner, &[slot.task], Placement::Subagent).render();
    json!({
        "id": task.id.value,
        "owner": team.teammates[slot.owner].name.value,
        "after": team.blocker_ids(task),
        "retries": team.retries(task),
        "rubric": task.rubric(),
        "prompt": prompt.split('\n').collect::<Vec<_>>(),
    })
}
