//! `teamplan run`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::script_args::ScriptArgs;
use super::{Exit, output};
use crate::base::error::Result;
use crate::check::project::Options;
use crate::plan::target::Format;
use crate::run::{self, Request};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    stamp: ScriptArgs,
    /// Run at most this many tasks at once [default: one for each teammate]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Forget which tasks are done, and what they cost
    #[arg(long)]
    restart: bool,
    /// Agree to a team of 5 or more without being asked
    #[arg(long)]
    confirm_size: bool,
    /// The script that starts this run, which need not be committed
    #[arg(long, value_name = "FILE", hide = true)]
    script: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let stamp = &arguments.stamp;
    let Some(launch) = stamp.preflight(&options.for_format(Format::Headless))? else {
        return Ok(Exit::Failure);
    };
    // A script's plan has been through this when it was emitted.
    let is_emitted = stamp.fingerprint.is_some();
    let is_admitted =
        || super::emit::is_size_agreed(&launch.checked, arguments.confirm_size, &stamp.plan);
    if !is_emitted && !is_admitted() {
        return Ok(Exit::Failure);
    }
    let request = Request {
        claude: &stamp.claude(),
        passed_on: &stamp.passed_on,
        jobs: arguments.jobs.map_or(usize::MAX, usize::from),
        restart: arguments.restart,
        script: arguments.script.as_deref(),
        show: output::log,
    };
    if stamp.dry_run {
        return output::print(&run::preview(&launch, &request)?).map(|()| Exit::Success);
    }
    let closing = run::run(&launch, &request)?;
    output::print(&closing.text)?;
    if let Some(signal) = closing.signal {
        // Ending by the signal tells a calling shell to stop too.
        signal_hook::low_level::emulate_default_handler(signal.into()).ok();
    }
    Ok(if closing.is_success {
        Exit::Success
    } else {
        Exit::Failure
    })
}
