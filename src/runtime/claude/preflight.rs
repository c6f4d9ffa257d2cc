//! Checks, before anything is spent, that the installed Claude Code can run the plan under the guard.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub use super::switches::ensure_hooks_run;

use super::switches::VARIABLES;
use crate::base::error::{Error, Result};
use crate::base::text::backticked;
use crate::check::ResolvedPlan;
use crate::plan::profile::RuntimeProfile;
use crate::plan::runtimes::RuntimeId;
use crate::plan::target::Capability;
use crate::repo::user_folder;
use crate::runtime::Agent;
use crate::team::Teammate;

/// Passed on to the client, these would replace the team's settings or hide the result.
const RESERVED: [&str; 2] = ["--settings", "--output-format"];
/// These turn hooks off, which only a headless run can do without.
const HOOK_SWITCHES: [&str; 2] = ["--bare", "--safe-mode"];

/// 2.1.74 refuses to start if it inherits this variable from another session.
pub(super) const NESTED_VARIABLE: &str = "CLAUDECODE";
/// The variables that a lead must not inherit, with those that turn hooks off.
pub const UNSET_VARIABLES: [&str; 3] = [VARIABLES[0], VARIABLES[1], NESTED_VARIABLE];

/// With any of these, the client has no use for a saved login.
const KEY_VARIABLES: [&str; 6] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
];

/// Refuses an argument for the client that would undo one of ours.
pub fn check_passed_on(arguments: &[OsString], needs_hooks: bool) -> Result<()> {
    for argument in arguments {
        let argument = argument.to_string_lossy();
        let name = argument.split('=').next().unwrap_or_default();
        if RESERVED.contains(&name) || (needs_hooks && HOOK_SWITCHES.contains(&name)) {
            return Err(Error::new(format!(
                "`{name}` cannot be passed on: the team needs its own settings, hooks and output format; leave it out"
            )));
        }
    }
    Ok(())
}

/// Refuses a saved login that the fence would keep from being refreshed. The client would wait for minutes, and then say
/// that it has none.
pub fn check_login_in_fence(installed: &RuntimeProfile) -> Result<()> {
    let has_key = KEY_VARIABLES
        .iter()
        .any(|name| env::var_os(name).is_some_and(|it| !it.is_empty()));
    let Some(folder) = user_folder().filter(|_| installed.locks_login_in_home && !has_key) else {
        return Ok(());
    };
    let is_in_home = folder.parent() == env::home_dir().as_deref();
    let saved = fs::read_to_string(folder.join(".credentials.json")).unwrap_or_default();
    if !is_in_home || !saved.contains("claudeAiOauth") {
        return Ok(());
    }

    Err(Error::new(format!(
        "Claude Code {} refreshes its login through `{}.lock`, which it cannot make inside the fence; \
         update it with `{}`, or pass `--no-fence`",
        installed.version,
        folder.display(),
        RuntimeId::default().info().install,
    )))
}

/// The user's `~/.claude.json`, if the client can do without writing it. Inside the fence the client can neither lock
/// nor replace that file, so it would write in place, and two tasks that did so at once could ruin it.
pub fn config_to_close(installed: &RuntimeProfile) -> Option<PathBuf> {
    let config = env::home_dir()?.join(".claude.json");
    (!installed.must_write_config && config.is_file()).then_some(config)
}

/// The profile of the installed client, if that client does what the plan was checked for.
pub fn check_version(program: &Path, plan: &ResolvedPlan) -> Result<RuntimeProfile> {
    let version = Agent::at(&super::Adapter, program.to_owned()).version()?;
    let installed = RuntimeProfile::new(Some(version));

    let Some(difference) = difference(plan, &installed) else {
        return Ok(installed);
    };

    let (what, remedy) = if plan.team.target.is_headless() {
        ("the plan is checked", "run it or emit it again")
    } else {
        ("this script is", "emit it again")
    };
    Err(Error::new(format!(
        "{what} for Claude Code {}, but `{}` is {version}, which {difference}; {remedy} with `--client {version}`",
        plan.project.client.version,
        program.display(),
    )))
}

/// How the installed client differs from the planned one, in a way that this plan would notice.
fn difference(plan: &ResolvedPlan, installed: &RuntimeProfile) -> Option<String> {
    let of_format = if plan.team.target.is_headless() {
        missing_effort(plan, installed)
    } else {
        spawn_difference(plan, installed)
    };
    of_format.or_else(|| missing_model(plan, installed))
}

/// A run makes its own worktrees and spawns nobody, so only the command line matters to it.
fn missing_effort(plan: &ResolvedPlan, installed: &RuntimeProfile) -> Option<String> {
    let mut efforts = on_this_runtime(plan).filter_map(|teammate| teammate.effort);
    let missing = efforts.find(|effort| !installed.efforts.contains(effort))?;
    Some(format!("has no effort `{missing}`"))
}

fn spawn_difference(plan: &ResolvedPlan, installed: &RuntimeProfile) -> Option<String> {
    let planned = &plan.project.client;
    if planned.team_tools != installed.team_tools || planned.messages != installed.messages {
        return Some("speaks another dialect".to_owned());
    }

    let is_lost = |capability| planned.honours(capability) && !installed.honours(capability);
    for Teammate { launch, .. } in &plan.team.teammates {
        for (capability, key, is_set) in [
            (Capability::Mode, "mode", launch.mode.is_some()),
            (
                Capability::Isolation,
                "isolation",
                launch.isolation.is_some(),
            ),
            (Capability::Effort, "effort", launch.effort.is_some()),
        ] {
            if is_set && is_lost(capability) {
                return Some(format!("ignores `{key}`"));
            }
        }
    }
    None
}

fn missing_model(plan: &ResolvedPlan, installed: &RuntimeProfile) -> Option<String> {
    let planned = &plan.project.client;
    let team = &plan.team;
    let of_teammates = on_this_runtime(plan).map(|teammate| &teammate.model);
    let of_lead = team
        .lead
        .model
        .iter()
        .filter(|_| !team.target.is_headless());

    let mut names = of_teammates.chain(of_lead).map(|model| &model.name.value);
    let missing =
        names.find(|name| planned.models.contains(name) && !installed.models.contains(name))?;
    Some(format!("has no model {}", backticked(missing)))
}

fn on_this_runtime(plan: &ResolvedPlan) -> impl Iterator<Item = &Teammate> {
    let teammates = plan.team.teammates.iter();
    teammates.filter(|teammate| teammate.runtime.is_default())
}
