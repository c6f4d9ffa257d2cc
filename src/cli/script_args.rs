//! The arguments that `launch` and `run` share. An emitted script passes them as `"${stamp[@]}"`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use super::load::{ShowFindings, take_checked};
use crate::base::error::Result;
use crate::check::project::Options;
use crate::run::frozen::FrozenPlan;
use crate::run::preflight::{Preflight, PreflightRequest};

// What a script says of itself, beside `--root`, `--client` and `--config`. A doc comment would replace a command's help.
#[derive(Args)]
pub struct ScriptArgs {
    /// The plan
    pub plan: PathBuf,
    /// Refuse a plan that has changed since it had this fingerprint
    #[arg(long, value_name = "HEX")]
    pub fingerprint: Option<String>,
    /// The Claude Code program
    #[arg(long, value_name = "PROGRAM", default_value = "claude")]
    pub claude: PathBuf,
    /// Make every check and say what would run, but start nothing and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Arguments to pass on to Claude Code
    #[arg(last = true, value_name = "CLAUDE-CODE-ARGUMENTS")]
    pub passed_on: Vec<OsString>,
}

impl ScriptArgs {
    /// Makes the checks that come before a start, and freezes the plan. `None` if the plan has an error, which goes to
    /// standard error.
    pub fn preflight(&self, options: &Options) -> Result<Option<Preflight>> {
        let capture = FrozenPlan::capture(&self.plan, options)?;
        let report = capture.project.check(capture.source);
        let Some(checked) = take_checked(report, ShowFindings::OnError) else {
            return Ok(None);
        };

        let request = PreflightRequest {
            fingerprint: self.fingerprint.as_deref(),
            claude: &self.claude,
            passed_on: &self.passed_on,
            dry_run: self.dry_run,
        };
        Preflight::new(&request, checked, &capture.frozen).map(Some)
    }
}
