//! What the `shell` and `headless` scripts share: the frame that both are written in, and the checks that both make
//! before they spend anything.
//!
//! At `emit`, a [`ScriptHeader`] fills in `script.sh`, which a script's template extends. When the script runs, it hands
//! `"${stamp[@]}"` to a subcommand, which reads it as a [`ScriptArgs`] and gets a [`Preflight`] for it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::fingerprint::{digest, fingerprint};
use super::frozen::{self, FrozenPlan};
use crate::base::error::{Error, Result};
use crate::base::escape::quote;
use crate::base::source::Source;
use crate::base::text::backticked;
use crate::check::{Checked, ResolvedPlan};
use crate::os::{files, git};
use crate::plan::profile::RuntimeProfile;
use crate::repo::user_folder;
use crate::runtime::claude::preflight;
use crate::runtime::claude::settings;

/// Passed on to the client, each of these would take the guard away or hide the result.
const RESERVED: [&str; 4] = ["--settings", "--bare", "--safe-mode", "--output-format"];

// What a script says of itself, beside `--root`, `--client` and `--config`. A doc comment would replace a command's help.
#[derive(clap::Args)]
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

/// A plan that is as it was emitted, and a client that can run it.
pub struct Preflight {
    pub checked: Checked,
    /// The Claude Code that is installed, which may be newer or older than the one planned for.
    pub installed: RuntimeProfile,
    /// `teamplan/TEAM` under the git directory. A dry run does not make it.
    pub state: PathBuf,
    /// The copy of the plan that the guard reads. Any command takes it in place of the plan.
    pub frozen: PathBuf,
}

impl Preflight {
    /// `checked` is what `frozen` holds.
    pub fn new(stamp: &ScriptArgs, checked: Checked, frozen: &FrozenPlan) -> Result<Self> {
        let plan = &checked.plan;
        check_passed_on(&stamp.passed_on)?;
        if stamp
            .fingerprint
            .as_ref()
            .is_some_and(|emitted| *emitted != fingerprint(plan))
        {
            return Err(Error::new(format!(
                "{} has changed since this script was emitted, or a config, pattern or agent that it uses has; \
                 emit the script again",
                backticked(plan.source.name())
            )));
        }
        let installed = preflight::installed(&stamp.claude, plan)?;
        ensure_hooks_run(plan)?;
        let state = state_folder(plan)?;
        let text = json!(frozen).to_string();
        // Named after its content, so that a later launch leaves the copy of a running team alone.
        let file = state.join(format!("{}{}", digest(&text), frozen::ENDING));
        if !stamp.dry_run {
            files::save(&file, &text)?;
        }
        Ok(Self {
            checked,
            installed,
            state,
            frozen: file,
        })
    }

    /// For `claude --settings`. With `teammate`, the guard takes every caller for that one.
    pub fn settings(&self, teammate: Option<&str>) -> Result<Value> {
        let caller = teammate
            .map(|name| format!(" --teammate {}", quote(name)))
            .unwrap_or_default();
        let hook = format!(
            "{} guard {}{caller}",
            settings::own_binary()?,
            quote(&self.frozen.to_string_lossy())
        );
        let mut settings = settings::settings(&self.checked.plan, &hook);
        settings["env"] = json!(self.installed.env);
        Ok(settings)
    }
}

fn check_passed_on(arguments: &[OsString]) -> Result<()> {
    let name = |argument: &OsString| {
        argument
            .to_string_lossy()
            .split('=')
            .next()
            .map(str::to_owned)
    };
    match arguments
        .iter()
        .filter_map(name)
        .find(|name| RESERVED.contains(&name.as_str()))
    {
        Some(name) => Err(Error::new(format!(
            "`{name}` cannot be passed on: the team needs its own settings, hooks and output format; leave it out"
        ))),
        None => Ok(()),
    }
}

/// Switching hooks back on would also start the user's own, so that is left to them.
fn ensure_hooks_run(plan: &ResolvedPlan) -> Result<()> {
    let own = ["settings.local.json", "settings.json"]
        .map(|name| plan.project.repo.root().join(".claude").join(name));
    let setting = |file: PathBuf| {
        let settings: Value = serde_json::from_str(Source::read(&file).ok()?.text()).ok()?;
        Some((settings["disableAllHooks"].as_bool()?, file))
    };
    match own
        .into_iter()
        .chain(user_folder().map(|folder| folder.join("settings.json")))
        .find_map(setting)
    {
        Some((true, file)) => Err(Error::new(format!(
            "`disableAllHooks` in `{}` would turn the guard off; set it to `false` in `.claude/settings.local.json`",
            file.display()
        ))),
        _ => Ok(()),
    }
}

fn state_folder(plan: &ResolvedPlan) -> Result<PathBuf> {
    let root = plan.project.repo.root();
    let folder = git::line(root, &["rev-parse", "--absolute-git-dir"])
        .map_err(|cause| Error::new(format!("a team runs in a git repository, and {cause}")))?;
    Ok(Path::new(&folder)
        .join("teamplan")
        .join(&plan.team.name.value))
}
