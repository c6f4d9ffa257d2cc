//! `--dry-run`: the commands that a run would start, in the order that the estimates give.

use serde_json::json;

use super::preflight::Preflight;
use super::state::SavedStatus;
use super::workspace::branch::Branch;
use super::{Request, checkout_of};
use crate::base::error::Result;
use crate::base::escape::{printable_lines, quote};
use crate::base::template;
use crate::runtime::{self, Agent, Call, Work};
use crate::team::schedule::{Schedule, Slot};

pub fn preview(launch: &Preflight, request: &Request<'_>) -> Result<String> {
    let (plan, state) = (&launch.checked.plan, request.state(launch)?);
    let (team, branch) = (&plan.team, Branch::of(&plan.team));
    if let Some(branch) = &branch {
        branch.entry(&checkout_of(plan), &state, &request.own_files(plan))?;
    }
    let step = |slot: &Slot| {
        let (task, owner) = (&team.tasks[slot.task], &team.teammates[slot.owner]);
        let call = Call {
            work: Work::Task(launch.task_spec(slot.task)?),
            prompt: "",
            folder: plan.project.repo.root(),
            temp_folder: &launch.state,
            is_fenced: false,
            budget: None,
            resume: None,
            env: &[],
            passed_on: request.passed_on,
        };
        let agent = Agent::at(runtime::of(plan, slot.owner), request.claude.to_owned());
        let command = agent.command(&call);
        let words = [request.claude.as_os_str()]
            .into_iter()
            .chain(command.get_args());
        Ok(json!({
            "id": task.id.value,
            "subject": task.subject.value,
            "owner": owner.name.value,
            "is_done": state.tasks.get(task.id.as_str()).is_some_and(|record| record.stage == SavedStatus::Done),
            "is_isolated": owner.launch.isolation.is_some(),
            "after": task.blockers.iter().map(|blocker| &team.tasks[blocker.value].id.value).collect::<Vec<_>>(),
            "command": words.map(|word| quote(&word.to_string_lossy())).collect::<Vec<_>>().join(" "),
            "verify": task.details.verify,
        }))
    };
    let context = json!({
        "branch": branch.map(|branch| branch.name),
        "setup": team.settings.setup,
        "verify": team.settings.verify,
        "steps": Schedule::new(&launch.checked.plan.team).slots.iter().map(step).collect::<Result<Vec<_>>>()?,
    });
    Ok(printable_lines(&template::render("preview.txt", &context)))
}
