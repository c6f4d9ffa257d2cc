//! The task graph as a Claude Code workflow script.

use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::{escape, template, text};
use crate::check::{Checked, ResolvedPlan};
use crate::enforce::verdict::MARKER;
use crate::prompt::{Placement, PromptContext};
use crate::runtime;
use crate::runtime::claude::definition::AgentDefinition;
use crate::team::schedule::Booking;
use crate::team::{GENERAL_PURPOSE, Teammate};

/// The client's limit, in UTF-16 units.
const LONGEST_SCRIPT: usize = 512 << 10;

pub fn render(checked: &Checked) -> Result<String> {
    let plan = &checked.plan;
    let team = &plan.team;

    let at_work = team.teammates.iter().filter(|it| !it.tasks.is_empty());
    let teammates = at_work.map(|it| teammate(plan, it)).collect();
    let bookings = checked.schedule().bookings;
    let tasks = bookings.iter().map(|it| task(checked, it)).collect();
    let description = match &team.settings.description {
        Some(goal) => text::one_line(goal),
        None => format!("Run the team {}", team.name.value),
    };

    let context = json!({
        "team": team.name.value,
        "guard": escape::printable(&runtime::command(plan, "guard")),
        "marker": MARKER,
        "audit": literal(runtime::command(plan, "audit").into()),
        "meta": literal(json!({"name": team.name.value, "description": description})),
        "commands": literal(json!({"setup": team.settings.setup, "verify": team.settings.verify})),
        "teammates": literal(teammates),
        "tasks": literal(tasks),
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

/// The value as JavaScript.
fn literal(value: Value) -> String {
    escape::json(&value).trim_end().to_owned()
}

fn teammate(plan: &ResolvedPlan, teammate: &Teammate) -> Value {
    let planned_type = teammate.agent_type.name.as_str();
    // The client has no `Bash` type.
    let plain_type = if teammate.agent_type.is_bash() {
        GENERAL_PURPOSE
    } else {
        planned_type
    };
    // The type to ask for in a session that has the team's agent definitions.
    let guarded_type = match AgentDefinition::of(plan, teammate) {
        Some(_) => &teammate.name,
        None => planned_type,
    };

    json!({
        "name": teammate.name.value,
        "model": teammate.model.name.value,
        "effort": teammate.effort.map(|effort| effort.to_string()),
        "type": plain_type,
        "guardedType": guarded_type,
    })
}

fn task(checked: &Checked, booking: &Booking) -> Value {
    let team = &checked.plan.team;
    let task = &team.tasks[booking.task];
    let prompt = PromptContext::new(checked, booking.owner, &[booking.task], Placement::Subagent);

    json!({
        "id": task.id.value,
        "owner": team.teammates[booking.owner].name.value,
        "after": team.blocker_ids(task),
        "retries": team.retries(task),
        "rubric": task.rubric(),
        // In lines, so that the script can be read.
        "prompt": prompt.render().split('\n').collect::<Value>(),
    })
}
