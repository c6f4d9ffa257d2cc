//! The arguments that `launch` and `run` share. An emitted script passes them as `"${stamp[@]}"`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

use super::load::{ShowFindings, say, take_checked};
use crate::base::error::Result;
use crate::base::finding::Severity;
use crate::check::project::Options;
use crate::launch::frozen::FrozenPlan;
use crate::launch::preflight::Preflight;
use crate::plan::runtimes::RuntimeId;

// What a script says of itself, beside `--root`, `--client` and `--config`. A doc comment would replace a command's help.
#[derive(Args)]
pub struct ScriptArgs {
    /// The plan
    pub plan: PathBuf,
    /// Refuse a plan that has changed since it had this fingerprint
    #[arg(long, value_name = "HEX")]
    pub fingerprint: Option<String>,
    /// The Claude Code program [default: $CLAUDE_BIN, or claude]
    #[arg(long, value_name = "PROGRAM")]
    claude: Option<PathBuf>,
    /// Make every check and say what would run, but start nothing and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// The script that starts the team, which need not be committed
    #[arg(long, value_name = "FILE", hide = true)]
    pub script: Option<PathBuf>,

    /// Arguments to pass on to Claude Code
    #[arg(last = true, value_name = "CLAUDE-CODE-ARGUMENTS")]
    pub passed_on: Vec<OsString>,
}

impl ScriptArgs {
    pub fn claude(&self) -> PathBuf {
        let given = self.claude.clone();
        given.unwrap_or_else(|| RuntimeId::default().program())
    }

    /// Makes the checks that come before a start, and freezes the plan. `None` if the plan has an error, which goes to
    /// standard error.
    pub fn preflight(&self, options: &Options) -> Result<Option<Preflight>> {
        let (frozen, report) =
            FrozenPlan::capture(&self.plan, options, self.fingerprint.as_deref())?;

        // What a script's format leaves out was said when it was emitted.
        let show = match self.fingerprint {
            Some(_) => ShowFindings::Warnings,
            None => ShowFindings::WarningsAndGaps,
        };
        let Some(checked) = take_checked(report, show) else {
            return Ok(None);
        };

        let claude = self.claude();
        let preflight = Preflight::new(checked, &frozen, &claude, &self.passed_on, self.dry_run)?;
        for note in &preflight.notes {
            say(Severity::Note, note);
        }
        Ok(Some(preflight))
    }
}
