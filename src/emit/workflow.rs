//! The task graph as a Claude Code workflow script.

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::{escape, template, text};
use crate::check::{Checked, ResolvedPlan};
use crate::enforce::verdict::MARKER;
use crate::plan::Criterion;
use crate::prompt::{Placement, PromptContext};
use crate::runtime;
use crate::runtime::claude::definition::AgentDefinition;
use crate::team::schedule::Booking;
use crate::team::{GENERAL_PURPOSE, Team, Teammate};

/// The client's limit, in UTF-16 units.
const LONGEST_SCRIPT: usize = 512 << 10;

/// The context of `workflow.js`. From `audit` on, each field is a JavaScript literal.
#[derive(Serialize)]
struct WorkflowScript<'a> {
    team: &'a str,
    guard: String,
    marker: &'a str,
    audit: String,
    meta: String,
    commands: String,
    teammates: String,
    tasks: String,
}

#[derive(Serialize)]
struct Meta<'a> {
    name: &'a str,
    description: String,
}

#[derive(Serialize)]
struct Commands<'a> {
    setup: Option<&'a str>,
    verify: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WorkflowTeammate<'a> {
    name: &'a str,
    model: &'a str,
    effort: Option<String>,
    #[serde(rename = "type")]
    agent_type: &'a str,
    /// The type to ask for in a session that has the team's agent definitions.
    guarded_type: &'a str,
}

#[derive(Serialize)]
struct WorkflowTask<'a> {
    id: &'a str,
    owner: &'a str,
    after: Vec<&'a str>,
    retries: usize,
    rubric: &'a [Criterion],
    /// In lines, so that the script can be read.
    prompt: Vec<String>,
}

pub fn render(checked: &Checked) -> Result<String> {
    let plan = &checked.plan;
    let team = &plan.team;

    let mut teammates = Vec::new();
    for teammate in &team.teammates {
        if !teammate.tasks.is_empty() {
            teammates.push(WorkflowTeammate::new(plan, teammate));
        }
    }
    let mut tasks = Vec::new();
    for booking in &checked.schedule().bookings {
        tasks.push(WorkflowTask::new(checked, booking));
    }
    let commands = Commands {
        setup: team.settings.setup.as_deref(),
        verify: team.settings.verify.as_deref(),
    };

    let context = WorkflowScript {
        team: &team.name,
        guard: escape::printable(&runtime::command(plan, "guard")).into_owned(),
        marker: MARKER,
        audit: literal(&runtime::command(plan, "audit")),
        meta: literal(&Meta::new(team)),
        commands: literal(&commands),
        teammates: literal(&teammates),
        tasks: literal(&tasks),
    };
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

fn literal(value: &impl Serialize) -> String {
    escape::json(value).trim_end().to_owned()
}

impl<'a> Meta<'a> {
    fn new(team: &'a Team) -> Self {
        let description = match &team.settings.description {
            Some(goal) => text::one_line(goal),
            None => format!("Run the team {}", team.name.value),
        };
        Self {
            name: &team.name,
            description,
        }
    }
}

impl<'a> WorkflowTeammate<'a> {
    fn new(plan: &ResolvedPlan, teammate: &'a Teammate) -> Self {
        let planned_type = teammate.agent_type.name.as_str();
        let is_defined = AgentDefinition::of(plan, teammate).is_some();

        Self {
            name: &teammate.name,
            model: &teammate.model.name,
            effort: teammate.effort.map(|effort| effort.to_string()),
            // The client has no `Bash` type.
            agent_type: if teammate.agent_type.is_bash() {
                GENERAL_PURPOSE
            } else {
                planned_type
            },
            guarded_type: if is_defined {
                &teammate.name
            } else {
                planned_type
            },
        }
    }
}

impl<'a> WorkflowTask<'a> {
    fn new(checked: &'a Checked, booking: &Booking) -> Self {
        let team = &checked.plan.team;
        let task = &team.tasks[booking.task];
        let prompt =
            PromptContext::new(checked, booking.owner, &[booking.task], Placement::Subagent)
                .render();

        Self {
            id: &task.id,
            owner: &team.teammates[booking.owner].name,
            after: team.blocker_ids(task),
            retries: team.retries(task),
            rubric: task.rubric(),
            prompt: prompt.split('\n').map(str::to_owned).collect(),
        }
    }
}
