//! The task graph as a Claude Code workflow script.

use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::{escape, template, text};
use crate::check::Checked;
use crate::enforce::verdict::MARKER;
use crate::plan::profile::Capability;
use crate::prompt::{Placement, PromptContext};
use crate::runtime;
use crate::runtime::claude::definition::AgentDefinition;
use crate::team::schedule::{Schedule, Slot};
use crate::team::{GENERAL_PURPOSE, Teammate};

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
    let goal = team.settings.description.as_deref().map(text::one_line);
    let meta = json!({
        "name": team.name.value,
        "description": goal.unwrap_or_else(|| format!("Run the team {}", team.name.value)),
    });
    let working = team
        .teammates
        .iter()
        .filter(|teammate| !teammate.tasks.is_empty());
    let literal = |value: Value| escape::json(&value).trim_end().to_owned();
    let context = json!({
        "team": team.name.value,
        "guard": escape::printable(&runtime::command(plan, "guard")),
        "audit": literal(runtime::command(plan, "audit").into()),
        "marker": MARKER,
        "meta": literal(meta),
        "commands": literal(json!({"setup": team.settings.setup, "verify": team.settings.verify})),
        "teammates": literal(working.map(|teammate| options(checked, teammate)).collect()),
        "tasks": literal(Schedule::new(&checked.plan.team).slots.iter().map(|slot| task(checked, slot)).collect()),
    });
    let script = template::render("workflow.js", &context);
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
    let is_defined = AgentDefinition::of(&checked.plan, teammate).is_some();
    json!({
        "name": teammate.name.value,
        "model": teammate.model.name.value,
        "effort": teammate.launch.effort.filter(|_| checked.plan.project.client.honours(Capability::Effort)).map(|effort| effort.to_string()),
        // The client has no `Bash` type.
        "type": if planned == "Bash" { GENERAL_PURPOSE } else { planned },
        "guardedType": if is_defined { teammate.name.as_str() } else { planned },
    })
}

fn task(checked: &Checked, slot: &Slot) -> Value {
    let team = &checked.plan.team;
    let task = &team.tasks[slot.task];
    let prompt =
        PromptContext::new(checked, slot.owner, &[slot.task], Placement::Subagent).render();
    json!({
        "id": task.id.value,
        "owner": team.teammates[slot.owner].name.value,
        "after": team.blocker_ids(task),
        "retries": team.retries(task),
        "rubric": task.rubric(),
        "prompt": prompt.split('\n').collect::<Vec<_>>(),
    })
}
