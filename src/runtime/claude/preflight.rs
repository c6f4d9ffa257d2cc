//! Checks that the installed Claude Code takes the calls that were emitted.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::text::{backticked, one_line};
use crate::check::ResolvedPlan;
use crate::os::process;
use crate::plan::profile::{Capability, RuntimeProfile, Version};

const PATIENCE: Duration = Duration::from_secs(20);

pub fn installed(program: &Path, plan: &ResolvedPlan) -> Result<RuntimeProfile> {
    let (installed, planned) = (
        RuntimeProfile::new(Some(version(program, PATIENCE)?)),
        &plan.project.client,
    );
    let Some(difference) = difference(plan, &installed) else {
        return Ok(installed);
    };
    Err(Error::new(format!(
        "this script is for Claude Code {}, but `{}` is {version}, which {difference}; \
         emit it again with `--client {version}`",
        planned.version,
        program.display(),
        version = installed.version,
    )))
}

fn version(program: &Path, patience: Duration) -> Result<Version> {
    let problem = match process::capture(Command::new(program).arg("--version"), patience) {
        Err(cause) => format!("cannot be run: {cause}"),
        Ok((None, _)) => format!("gave no answer in {} seconds", patience.as_secs()),
        Ok((Some(status), output)) if !status.success() => {
            format!("failed ({status}): {}", backticked(one_line(&output)))
        }
        Ok((_, output)) => {
            // A wrapper may print lines of its own first.
            let mut versions = output
                .lines()
                .filter_map(|line| Version::parse(line.split_whitespace().next()?).ok());
            match versions.next_back() {
                Some(version) => return Ok(version),
                None => format!(
                    "printed {}, which is no version",
                    backticked(one_line(&output))
                ),
            }
        }
    };
    Err(Error::new(format!(
        "`{} --version` {problem}; install Claude Code, or set `CLAUDE_BIN` to it",
        program.display()
    )))
}

/// Only what this plan would notice counts.
fn difference(plan: &ResolvedPlan, installed: &RuntimeProfile) -> Option<String> {
    let (planned, team) = (&plan.project.client, &plan.team);
    if (planned.team_tools, planned.messages) != (installed.team_tools, installed.messages) {
        return Some("speaks another dialect".to_owned());
    }
    for launch in team.teammates.iter().map(|teammate| &teammate.launch) {
        let settings = [
            (Capability::Mode, "mode", launch.mode.is_some()),
            (
                Capability::Isolation,
                "isolation",
                launch.isolation.is_some(),
            ),
            (Capability::Effort, "effort", launch.effort.is_some()),
        ];
        for (setting, key, is_set) in settings {
            if is_set && planned.honours(setting) && !installed.honours(setting) {
                return Some(format!("ignores `{key}`"));
            }
        }
    }
    let mut models = team
        .teammates
        .iter()
        .map(|teammate| &teammate.model)
        .chain(&team.lead.model);
    let lacking = models.find(|model| {
        planned.models.contains(&model.name) && !installed.models.contains(&model.name)
    });
    lacking.map(|model| format!("has no model {}", backticked(&model.name.value)))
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

        let error = version(&client, Duration::ZERO).unwrap_err();
        assert!(error.to_string().contains("gave no answer"), "{error}");
    }
}
