//! What the `shell` and `headless` scripts share: the frame that both are written in, and the checks that both make
//! before they spend anything.
//!
//! At `emit`, a [`Frame`] fills in `script.sh`, which a script's template extends. When the script runs, it hands
//! `"${stamp[@]}"` to a subcommand, which reads it as a [`Stamp`] and gets a [`Launch`] for it.

mod dialect;
mod frame;
mod frozen;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub use frame::{Frame, digest};
pub use frozen::Frozen;

use crate::client::Client;
use crate::error::{Error, Result};
use crate::files;
use crate::guard::wiring;
use crate::project::{Checked, Resolved};
use crate::repo::git;
use crate::shell::quote;
use crate::words::code;

/// What a script says of itself, beside the common `--root`, `--client` and `--config`.
#[derive(clap::Args)]
pub struct Stamp {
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
}

/// A plan that is as it was emitted, and a client that can run it.
pub struct Launch {
    pub checked: Checked,
    /// The Claude Code that is installed, which may be newer or older than the one planned for.
    pub installed: Client,
    /// `teamplan/TEAM` under the git directory. A dry run does not make it.
    pub state: PathBuf,
    /// The copy of the plan that the guard reads. Any command takes it in place of the plan.
    pub frozen: PathBuf,
}

impl Launch {
    /// `checked` is what `frozen` holds.
    pub fn new(stamp: &Stamp, checked: Checked, frozen: &Frozen) -> Result<Self> {
        let plan = &checked.plan;
        if stamp.fingerprint.as_ref().is_some_and(|emitted| *emitted != frame::fingerprint(plan)) {
            return Err(Error::new(format!(
                "{} has changed since this script was emitted, or a config, pattern or agent that it uses has; \
                 emit the script again",
                code(plan.source.name())
            )));
        }
        let installed = dialect::installed(&stamp.claude, plan)?;
        let state = state_folder(plan)?;
        let text = json!(frozen).to_string();
        // Named after its content, so that a later launch leaves the copy of a running team alone.
        let file = state.join(format!("{}{}", digest(&text), frozen::ENDING));
        if !stamp.dry_run {
            files::save(&file, &text)?;
        }
        Ok(Self { checked, installed, state, frozen: file })
    }

    /// For `claude --settings`. With `teammate`, the guard takes every caller for that one.
    pub fn settings(&self, teammate: Option<&str>) -> Result<Value> {
        let caller = teammate.map(|name| format!(" --teammate {}", quote(name))).unwrap_or_default();
        let hook = format!("{} guard {}{caller}", wiring::own_binary()?, quote(&self.frozen.to_string_lossy()));
        let mut settings = wiring::settings(&self.checked.plan, &hook);
        settings["env"] = json!(self.installed.env);
        Ok(settings)
    }
}

fn state_folder(plan: &Resolved) -> Result<PathBuf> {
    let root = plan.project.repo.root();
    let folder = git::line(root, &["rev-parse", "--absolute-git-dir"])
        .map_err(|cause| Error::new(format!("a team runs in a git repository, and {cause}")))?;
    Ok(Path::new(&folder).join("teamplan").join(&plan.team.name.value))
}
