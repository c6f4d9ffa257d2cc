//! `teamplan guard`

use std::io::{self, IsTerminal, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};

use super::load::{ShowFindings, load_checked, open_plan, say};
use super::{Exit, is_standard_input, named_owner, output};
use crate::base::error::{Error, Result};
use crate::base::escape::{self, printable_lines};
use crate::base::finding::Severity;
use crate::check::ResolvedPlan;
use crate::check::project::Options;
use crate::check::report::{Report, short};
use crate::enforce::guard::{self, Answer};
use crate::plan::target::Format;
use crate::runtime::claude::hook::{self, Event};
use crate::runtime::claude::preflight::ensure_hooks_run;
use crate::runtime::claude::settings;

/// The most findings that a denial quotes from a broken plan.
const QUOTED_FINDINGS: usize = 5;

#[derive(Args)]
pub struct Arguments {
    /// The plan. The hook event comes on standard input
    plan: PathBuf,
    /// Take every caller for this teammate, in place of the event's `agent_type`
    #[arg(long, value_name = "NAME")]
    teammate: Option<String>,
    /// Print what puts a session under the guard, and judge nothing
    #[arg(long, value_enum, value_name = "WHAT")]
    print: Option<Setup>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Setup {
    /// JSON for `claude --settings`: the hooks, and what turns teams on
    Settings,
    /// JSON for `claude --agents`: one definition for each teammate
    Agents,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    if let Some(what) = arguments.print {
        return print_setup(what, arguments, options);
    }

    // Any exit code but 2 lets the call through, that of a panic too.
    panic::catch_unwind(AssertUnwindSafe(|| answer(arguments, options)))
        .unwrap_or_else(|_| Err(Error::new("it failed unexpectedly")))
        .map_err(|cause| {
            Error::new(format!(
                "the teamplan guard denies this call, because it cannot judge it: {cause}"
            ))
        })
}

fn answer(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let event = read_event(arguments)?;
    let plan = resolve(arguments, options)?;
    let caller = named_owner(&plan, arguments.teammate.as_deref())?;

    let Some(request) = event.request()? else {
        return Ok(Exit::Success);
    };
    let answer = guard::judge(&plan, &request, caller)?;

    if let Answer::KeepOpen(reason) = &answer {
        output::log(&format!("{}\n", printable_lines(reason)));
        return Ok(Exit::Error);
    }
    if let Some(decision) = hook::decision(&answer) {
        output::print(&format!("{decision}\n"))?;
    }
    Ok(Exit::Success)
}

fn read_event(arguments: &Arguments) -> Result<Event> {
    if is_standard_input(&arguments.plan) || io::stdin().is_terminal() {
        return Err(Error::new(
            "it reads the plan from a file and a hook event from standard input; see `--print settings`",
        ));
    }

    let mut input = Vec::with_capacity(4096);
    io::stdin()
        .read_to_end(&mut input)
        .map_err(|cause| Error::new(format!("cannot read the event: {cause}")))?;
    Event::parse(&input)
}

/// The write sets, with no lint: the guard runs before every write.
fn resolve(arguments: &Arguments, options: &Options) -> Result<ResolvedPlan> {
    let (project, source) = open_plan(&arguments.plan, options)?;
    let source = Arc::new(source);

    let mut read_errors = Vec::new();
    if let Some(plan) = project.resolve(&source, &mut read_errors)
        && read_errors.is_empty()
    {
        return Ok(plan);
    }

    let report = Report::of_read_errors(&source, read_errors);
    let quoted = report.diagnostics().iter().take(QUOTED_FINDINGS);
    let lines: String = quoted.map(short::line).collect();
    Err(Error::new(format!(
        "the plan is broken\n{}",
        lines.trim_end()
    )))
}

fn print_setup(what: Setup, arguments: &Arguments, options: &Options) -> Result<Exit> {
    // It is for a session with a lead, whatever the plan's `workspace`.
    let options = options.for_format(Format::Markdown);
    let Some(checked) = load_checked(&arguments.plan, &options, ShowFindings::OnError)? else {
        return Ok(Exit::Failure);
    };
    let plan = &checked.plan;
    let caller = named_owner(plan, arguments.teammate.as_deref())?;

    let json = match what {
        Setup::Settings => {
            for note in ensure_hooks_run(plan.project.repo.root())? {
                say(Severity::Note, &note);
            }

            let mut command = settings::hook_command(plan)?;
            if let Some(owner) = caller {
                command += &format!(" --teammate {}", plan.ownership.sets[owner].name);
            }
            escape::json(&settings::for_session(plan, &plan.project.client, &command))
        }
        Setup::Agents => escape::json(&settings::definitions(plan)),
    };

    output::print(&json)?;
    Ok(Exit::Success)
}
