//! An agent program as it is installed here.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use super::{Call, CallSetup, Runtime};
use crate::base::error::{Error, Result};
use crate::base::text::{backticked, join, one_line};
use crate::os::process;
use crate::plan::profile::Version;

/// The time limit for a command that does no work. Some of the programs take seconds to start.
const START_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Agent {
    pub runtime: &'static dyn Runtime,
    pub path: PathBuf,
}

impl Agent {
    /// The program that is `given`, or named by its variable, or on the `PATH`, if it runs and is new enough.
    pub fn find(runtime: &'static dyn Runtime, given: Option<&Path>) -> Result<Self> {
        let program = runtime.info();
        let path = given.map_or_else(|| runtime.id().program(), Path::to_owned);
        let agent = Self::at(runtime, path);

        let version = agent.version()?;
        if version < program.oldest {
            return Err(Error::new(format!(
                "`{}` is {} {version}, and teamplan needs {} or later; update it with `{}`\n\
                 teamplan is tested with {}",
                agent.path.display(),
                program.title,
                program.oldest,
                program.install,
                join(&program.tried, "and"),
            )));
        }
        Ok(agent)
    }

    /// A program that has been checked already.
    pub fn at(runtime: &'static dyn Runtime, path: PathBuf) -> Self {
        // A call starts in another folder. A bare name is left for the `PATH`.
        let is_bare = path.components().count() == 1;
        let absolute = std::path::absolute(&path).ok().filter(|_| !is_bare);
        let path = absolute.unwrap_or(path);
        Self { runtime, path }
    }

    pub fn version(&self) -> Result<Version> {
        let problem = match self.output_of(&["--version"], START_TIMEOUT) {
            Ok(output) => match find_version(&output) {
                Some(version) => return Ok(version),
                None => format!(
                    "printed {}, which is no version",
                    backticked(one_line(&output))
                ),
            },
            Err(problem) => problem.to_string(),
        };

        let program = self.runtime.info();
        Err(Error::new(format!(
            "`{} --version` {problem}; install {} with `{}`, or set `{}` to it",
            self.path.display(),
            program.title,
            program.install,
            program.variable,
        )))
    }

    /// Makes what the program would make on its first start, which it cannot do in the fence or beside another.
    pub fn prepare(&self) -> Result<()> {
        if let Some(home) = env::home_dir().filter(|home| home.is_dir()) {
            for folder in &self.runtime.info().state_folders {
                // If the program needs a folder that cannot be made, it says so itself.
                fs::create_dir_all(home.join(folder)).ok();
            }
        }

        if let Some(arguments) = self.runtime.warm_up() {
            let command = format!("{} {}", self.path.display(), arguments.join(" "));
            let output = self.output_of(arguments, START_TIMEOUT);
            output.map_err(|problem| Error::new(format!("`{command}` {problem}")))?;
        }
        Ok(())
    }

    /// The command of a call. The prompt goes in on standard input.
    pub fn command(&self, call: &Call<'_>) -> Result<Command> {
        Ok(self.configure(call)?.0)
    }

    pub(super) fn configure(&self, call: &Call<'_>) -> Result<(Command, CallSetup)> {
        let mut command = Command::new(&self.path);
        // Some programs believe `PWD` over their real folder.
        command.current_dir(call.folder).env("PWD", call.folder);
        command.envs(call.env.iter().cloned());

        let setup = self.runtime.configure(call, &mut command)?;
        Ok((command, setup))
    }

    /// What the program prints for a short command. An error goes on from the command's name.
    fn output_of(&self, arguments: &[&str], timeout: Duration) -> Result<String> {
        let answer = process::capture(Command::new(&self.path).args(arguments), timeout);
        let problem = match answer {
            Ok((Some(status), output)) if status.success() => return Ok(output),
            Ok((Some(status), output)) => {
                format!("failed ({status}): {}", backticked(one_line(&output)))
            }
            Ok((None, _)) => format!("gave no answer in {} seconds", timeout.as_secs()),
            Err(cause) => format!("cannot be run: {cause}"),
        };
        Err(Error::new(problem))
    }
}

/// The version on the last line that starts with one, perhaps after the program's name. A wrapper may print lines first.
fn find_version(output: &str) -> Option<Version> {
    let lines = output.lines().rev();
    let mut words = lines.flat_map(|line| line.split_whitespace().take(2));
    words.find_map(|word| {
        let release = word.split(['-', '+']).next()?;
        Version::parse(release).ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_found_as_each_program_prints_it() {
        for (output, expected) in [
            (
                "nvm: using node 20.1.0\n2.1.358 (Claude Code)\n",
                Some("2.1.358"),
            ),
            ("codex-cli 0.177.3\nWARNING: proceeding\n", Some("0.177.3")),
            ("0.73.0-preview.1\n", Some("0.73.0")),
            ("no such command\n", None),
        ] {
            let found = find_version(output).map(|version| version.to_string());
            assert_eq!(found.as_deref(), expected);
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_program_that_hangs_is_given_up_on() {
        let agent = Agent::at(&crate::runtime::claude::Adapter, "sleep".into());
        let error = agent.output_of(&["600"], Duration::ZERO).unwrap_err();
        assert!(error.to_string().contains("gave no answer"), "{error}");
    }
}
