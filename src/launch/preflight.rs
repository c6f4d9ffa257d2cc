//! The checks that a script or a run makes before it spends anything, and the frozen plan that its guard then reads.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::fingerprint::digest;
use super::frozen::{self, FrozenPlan};
use super::{StateFolder, file_name};
use crate::base::error::{Error, Result};
use crate::base::escape::quote;
use crate::base::ids::TaskId;
use crate::check::Checked;
use crate::os::files;
use crate::plan::profile::RuntimeProfile;
use crate::plan::runtimes::RuntimeId;
use crate::repo::user_folder;
use crate::runtime::claude::command::VerifyScript;
use crate::runtime::claude::preflight::{check_passed_on, check_version, ensure_hooks_run};
use crate::runtime::claude::settings;
use crate::runtime::{TaskSpec, own_binary, quote_path};

/// A plan that is as it was emitted, and a client that can run it.
pub struct Preflight {
    pub checked: Checked,
    /// The Claude Code that is installed, which may be newer or older than the one planned for.
    pub installed: RuntimeProfile,
    /// What the user should know of the settings that are overridden.
    pub notes: Vec<String>,
    /// The team's state folder, which a dry run does not make.
    pub state: StateFolder,
    /// The copy of the plan that the guard reads. Any command takes it in place of the plan.
    frozen: PathBuf,
}

impl Preflight {
    /// `checked` is what `frozen` holds, and `passed_on` the user's arguments for Claude Code.
    pub fn new(
        checked: Checked,
        frozen: &FrozenPlan,
        claude: &Path,
        passed_on: &[OsString],
        is_dry_run: bool,
    ) -> Result<Self> {
        let plan = &checked.plan;
        // What a run lands is judged from git, so only a lead depends on the guard.
        let needs_hooks = !plan.team.target.is_headless();
        check_passed_on(passed_on, needs_hooks)?;

        // A team that runs wholly on other runtimes needs no Claude Code.
        let mut installed = RuntimeProfile::new(Some(plan.project.client.version));
        let mut notes = Vec::new();
        if plan.team.runtimes().contains(&RuntimeId::default()) {
            installed = check_version(claude, plan)?;
        }
        if needs_hooks {
            notes = ensure_hooks_run(plan.project.repo.root())?;
        }

        // The copy is named after its content, so that a later launch leaves the copy of a running team alone.
        let state = StateFolder::find(plan.project.repo.root(), &plan.team.name)?;
        let text = frozen.to_json();
        let file = state.path().join(digest(&text) + frozen::ENDING);
        if !is_dry_run {
            files::save(&file, &text)?;
        }

        Ok(Self {
            checked,
            installed,
            notes,
            state,
            frozen: file,
        })
    }

    /// Refuses a team whose name the client has on the disk. It would fail `TeamCreate`, and then let the new teammates
    /// join the old team and take its tasks. A client without that call makes a team for each session.
    pub fn ensure_name_is_free(&self) -> Result<()> {
        let Some(folder) = user_folder().filter(|_| self.installed.team_tools) else {
            return Ok(());
        };

        // The client may keep a team under a plainer spelling of its name.
        let name = &self.checked.plan.team.name.value;
        let plain = name
            .to_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        for spelling in [name, &plain] {
            let [team, tasks] = ["teams", "tasks"].map(|kind| folder.join(kind).join(spelling));
            if team.join("config.json").exists() {
                return Err(Error::new(format!(
                    "a team called `{name}` already exists; if no session is using it, remove `{}` and `{}`, \
                     and else change `team_name` and emit the script again",
                    team.display(),
                    tasks.display()
                )));
            }
        }
        Ok(())
    }

    /// The settings of a session with a lead.
    pub fn session_settings(&self) -> Result<Value> {
        let guard = self.guard_command()?;
        Ok(settings::for_session(
            &self.checked.plan,
            &self.installed,
            &guard,
        ))
    }

    /// What the runtime's adapter needs to start one task of a headless run.
    pub fn task_spec(&self, task: TaskId) -> Result<TaskSpec<'_>> {
        let plan = &self.checked.plan;
        let owner = plan.team.owner(task);
        let guard = self.guard_command()?;

        Ok(TaskSpec {
            plan,
            task,
            guard: format!("{guard} --teammate {}", quote(&owner.name)),
            verify_file: self.verify_file(task),
        })
    }

    /// `None` if the task has no `verify` that the client has to be given as a file.
    pub fn verify_script(&self, task: TaskId) -> Option<VerifyScript<'_>> {
        VerifyScript::of(&self.checked.plan.team.tasks[task], self.verify_file(task))
    }

    fn verify_file(&self, task: TaskId) -> PathBuf {
        let id = &self.checked.plan.team.tasks[task].id;
        self.state.path().join("verify").join(file_name(id) + ".sh")
    }

    /// The shell command that runs this very binary as the guard of the frozen plan.
    fn guard_command(&self) -> Result<String> {
        let frozen = quote_path(&self.frozen);
        Ok(format!("{} guard {frozen}", own_binary()?))
    }
}
