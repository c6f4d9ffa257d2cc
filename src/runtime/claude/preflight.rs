//! Checks, before anything is spent, that the installed Claude Code can run the plan under the guard.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::{backticked, one_line};
use crate::check::ResolvedPlan;
use crate::os::process;
use crate::plan::profile::{Capability, RuntimeProfile, Version};
use crate::repo::user_folder;

const VERSION_TIMEOUT: Duration = Duration::from_secs(20);

/// Passed on to the client, each of these would take the guard away or hide the result.
const RESERVED: [&str; 4] = ["--settings", "--bare", "--safe-mode", "--output-format"];

/// Names that the client lets nobody write without asking, whatever a rule allows, as seen on 2.1.358.
const SENSITIVE: [&str; 14] = [
    ".cargo",
    ".claude",
    ".devcontainer",
    ".envrc",
    ".gitmodules",
    ".husky",
    ".idea",
    ".mcp.json",
    ".mvn",
    ".npmrc",
    ".pre-commit-config.yaml",
    ".vscode",
    ".yarn",
    "pyrightconfig.json",
];

/// Whether the client asks before each write to the paths of an entry.
pub fn is_sensitive(entry: &str) -> bool {
    entry.split('/').any(|name| SENSITIVE.contains(&name))
}

/// Refuses an argument for the client that would undo one of ours.
pub fn check_passed_on(arguments: &[OsString]) -> Result<()> {
    for argument in arguments {
        let argument = argument.to_string_lossy();
        let name = argument.split('=').next().unwrap_or_default();
        if RESERVED.contains(&name) {
            return Err(Error::new(format!(
                "`{name}` cannot be passed on: the team needs its own settings, hooks and output format; leave it out"
            )));
        }
    }
    Ok(())
}

/// Refuses to start where the user has turned hooks off. Switching them back on would also start the user's own, so
/// that is left to them.
pub fn ensure_hooks_run(root: &Path) -> Result<()> {
    // The first file that has the key decides.
    let mut files = vec![
        root.join(".claude").join("settings.local.json"),
        root.join(".claude").join("settings.json"),
    ];
    files.extend(user_folder().map(|folder| folder.join("settings.json")));

    for file in files {
        match disables_hooks(&file) {
            None => {}
            Some(false) => break,
            Some(true) => {
                return Err(Error::new(format!(
                    "`disableAllHooks` in `{}` would turn the guard off; set it to `false` in `.claude/settings.local.json`",
                    file.display()
                )));
            }
        }
    }
    Ok(())
}

/// `None` if the file cannot be read, or does not say.
fn disables_hooks(file: &Path) -> Option<bool> {
    let source = Source::read(file).ok()?;
    let settings: Value = serde_json::from_str(source.text()).ok()?;
    settings["disableAllHooks"].as_bool()
}

/// The profile of the installed client, if that client does what the plan was checked for.
pub fn check_version(program: &Path, plan: &ResolvedPlan) -> Result<RuntimeProfile> {
    let version = ask_version(program, VERSION_TIMEOUT)?;
    let installed = RuntimeProfile::new(Some(version));

    match difference(plan, &installed) {
        None => Ok(installed),
        Some(difference) => Err(Error::new(format!(
            "this script is for Claude Code {}, but `{}` is {version}, which {difference}; \
             emit it again with `--client {version}`",
            plan.project.client.version,
            program.display(),
        ))),
    }
}

fn ask_version(program: &Path, timeout: Duration) -> Result<Version> {
    let answer = process::capture(Command::new(program).arg("--version"), timeout);
    let problem = match answer {
        Err(cause) => format!("cannot be run: {cause}"),
        Ok((None, _)) => format!("gave no answer in {} seconds", timeout.as_secs()),
        Ok((Some(status), output)) if !status.success() => {
            format!("failed ({status}): {}", backticked(one_line(&output)))
        }
        Ok((_, output)) => match find_version(&output) {
            Some(version) => return Ok(version),
            None => format!(
                "printed {}, which is no version",
                backticked(one_line(&output))
            ),
        },
    };

    Err(Error::new(format!(
        "`{} --version` {problem}; install Claude Code, or set `CLAUDE_BIN` to it",
        program.display()
    )))
}

/// The last line that starts with a version, since a wrapper may print lines of its own first.
fn find_version(output: &str) -> Option<Version> {
    let lines = output.lines().rev();
    let mut first_words = lines.filter_map(|line| line.split_whitespace().next());
    first_words.find_map(|word| Version::parse(word).ok())
}

/// How the installed client differs from the planned one, in a way that this plan would notice.
fn difference(plan: &ResolvedPlan, installed: &RuntimeProfile) -> Option<String> {
    let planned = &plan.project.client;
    let team = &plan.team;
    if planned.team_tools != installed.team_tools || planned.messages != installed.messages {
        return Some("speaks another dialect".to_owned());
    }

    for teammate in &team.teammates {
        let options = &teammate.launch;
        let keys = [
            (Capability::Mode, "mode", options.mode.is_some()),
            (
                Capability::Isolation,
                "isolation",
                options.isolation.is_some(),
            ),
            (Capability::Effort, "effort", options.effort.is_some()),
        ];
        for (capability, key, is_set) in keys {
            if is_set && planned.honours(capability) && !installed.honours(capability) {
                return Some(format!("ignores `{key}`"));
            }
        }
    }

    let of_teammates = team.teammates.iter().map(|teammate| &teammate.model);
    for model in of_teammates.chain(&team.lead.model) {
        if planned.models.contains(&model.name) && !installed.models.contains(&model.name) {
            return Some(format!("has no model {}", backticked(&model.name.value)));
        }
    }

    None
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_client_that_hangs_is_given_up_on() {
        let folder = tempfile::tempdir().unwrap();
        let client = folder.path().join("client");
        fs::write(&client, "#!/bin/sh\nsleep 600\n").unwrap();
        fs::set_permissions(&client, fs::Permissions::from_mode(0o755)).unwrap();

        let error = ask_version(&client, Duration::ZERO).unwrap_err();
        assert!(error.to_string().contains("gave no answer"), "{error}");
    }
}
