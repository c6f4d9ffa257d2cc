//! `teamplan guard`

use std::io::{self, IsTerminal, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};

use super::{Exit, checked_quietly, is_standard_input, named_owner, open_plan, output};
use crate::base::error::{Error, Result};
use crate::base::escape::{self, printable_lines};
use crate::check::ResolvedPlan;
use crate::check::project::Options;
use crate::check::report::{Report, short};
use crate::enforce::guard::{self, Answer, Event};
use crate::runtime::claude::settings;

#[derive(Args)]
pub struct Arguments {
    /// The plan. The hook event comes on standard input
    plan: PathBuf,
    /// Take every caller for this teammate, in place of the event's `agent_type`
    #[arg(long, value_name = "NAME")]
    teammate: Option<String>,
    /// Print what puts a session under the guard, and judge nothing
    #[arg(long, value_enum, value_name = "WHAT")]
    print: Option<Wiring>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Wiring {
    /// JSON for `claude --settings`: the hooks, and what turns teams on
    Settings,
    /// JSON for `claude --agents`: one definition for each teammate
    Agents,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    if let Some(what) = arguments.print {
        return print_wiring(what, arguments, options);
    }
    // Any exit code but 2 lets the call through, that of a panic too.
    let answered = panic::catch_unwind(AssertUnwindSafe(|| answer(arguments, options)));
    let answered = answered.unwrap_or_else(|_| Err(Error::new("it failed unexpectedly")));
    answered.map_err(|cause| {
        Error::new(format!(
            "the teamplan guard denies this call, because it cannot judge it: {cause}"
        ))
    })
}

fn answer(arguments: &Arguments, options: &Options) -> Result<Exit> {
    if is_standard_input(&arguments.plan) || io::stdin().is_terminal() {
        return Err(Error::new(
            "it reads the plan from a file and a hook event from standard input; see `--print settings`",
        ));
    }
    let mut input = Vec::with_capacity(4096);
    io::stdin()
        .read_to_end(&mut input)
        .map_err(|cause| Error::new(format!("cannot read the event: {cause}")))?;
    let event = Event::parse(&input)?;
    let plan = resolve(arguments, options)?;
    let teammate = arguments
        .teammate
        .as_deref()
        .map(|name| named_owner(&plan, name))
        .transpose()?;
    let answer = guard::judge(&plan, &event, teammate)?;
    if let Answer::KeepOpen(reason) = &answer {
        output::log(&format!("{}\n", printable_lines(reason)));
        return Ok(Exit::Error);
    }
    answer
        .decision()
        .map_or(Ok(()), |decision| output::print(&format!("{decision}\n")))?;
    Ok(Exit::Success)
}

/// The write sets, with no lint: the guard runs before every write.
fn resolve(arguments: &Arguments, options: &Options) -> Result<ResolvedPlan> {
    let (project, source) = open_plan(&arguments.plan, options)?;
    let (source, mut faults) = (Arc::new(source), Vec::new());
    match project.resolve(&source, &mut faults) {
        Some(plan) if faults.is_empty() => Ok(plan),
        _ => {
            let findings: String = Report::of_read_errors(&source, faults)
                .diagnostics()
                .iter()
                .take(5)
                .map(short::line)
                .collect();
            Err(Error::new(format!(
                "the plan is broken\n{}",
                findings.trim_end()
            )))
        }
    }
}

fn print_wiring(what: Wiring, arguments: &Arguments, options: &Options) -> Result<Exit> {
    let Some(checked) = checked_quietly(&arguments.plan, options)? else {
        return Ok(Exit::Failure);
    };
    let plan = &checked.plan;
    let owner = arguments
        .teammate
        .as_deref()
        .map(|name| named_owner(plan, name))
        .transpose()?;
    let caller = owner
        .map(|owner| format!(" --teammate {}", plan.ownership.sets[owner].name))
        .unwrap_or_default();
    output::print(&escape::json(&match what {
        Wiring::Settings => settings::settings(plan, &(settings::hook_command(plan)? + &caller)),
        Wiring::Agents => settings::definitions(plan),
    }))?;
    Ok(Exit::Success)
}
