//! What deserves a second look in a plan's schedule and cost, in sentences.

use std::collections::BTreeSet;

use super::cost::Estimate;
use super::roster::Member;
use super::tasks::ScheduledTask;
use super::timing::{Totals, WORKING_DAY};
use crate::base::text::{backticked, backticked_list, dollars, duration};

pub fn remarks(
    members: &[Member<'_>],
    tasks: &[ScheduledTask<'_>],
    time: &Totals,
    cost: &Estimate<'_>,
) -> Vec<String> {
    let mut remarks = Vec::new();

    for member in members {
        let name = backticked(member.name);
        if member.tasks == 0 {
            remarks.push(format!("{name} has no task, so it is not spawned."));
        } else if member.idle > member.busy {
            let idle = duration(member.idle);
            let whole_run = duration(time.team);
            remarks.push(format!("{name} is idle for {idle} of the {whole_run}."));
        }
    }

    if time.team >= time.one_agent && tasks.len() > 1 {
        let cause = if time.team == time.work {
            "No two tasks run at once"
        } else {
            "Starting each task takes what working side by side saves"
        };
        remarks.push(format!(
            "{cause}, so one agent would finish as soon as this team."
        ));
    }

    if time.longest_chain < time.team {
        let awaited = what_is_awaited(tasks);
        let chain = duration(time.longest_chain);
        remarks.push(format!(
            "Ready tasks wait for {awaited}. The dependencies alone would allow {chain}."
        ));
    }

    if let Some(max_cost) = cost.max_cost
        && cost.team > max_cost
    {
        remarks.push(format!(
            "The estimate is above the plan's `max_cost` of {}, at which a headless run stops.",
            dollars(max_cost)
        ));
    }

    if !cost.unpriced.is_empty() {
        let models = backticked_list(&cost.unpriced, "or");
        remarks.push(format!(
            "The cost leaves out all work on {models}; \
             give a price under `[prices]` in `teamplan.toml`."
        ));
    }

    if time.exceeds_working_day {
        let day = duration(WORKING_DAY);
        remarks.push(format!(
            "This runs past a working day of {day}. \
             For a hosted run, use `teamplan emit --format managed-agents`."
        ));
    }

    remarks
}

/// What makes the critical path longer than its dependencies do.
fn what_is_awaited(tasks: &[ScheduledTask<'_>]) -> String {
    let critical = tasks.iter().filter(|task| task.critical);
    let resources: BTreeSet<&str> = critical.filter_map(|task| task.awaited_resource).collect();

    if resources.is_empty() {
        "a busy owner".to_owned()
    } else {
        format!("their turn at {}", backticked_list(resources, "and"))
    }
}
