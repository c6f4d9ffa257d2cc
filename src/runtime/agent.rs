//! An agent program as it is installed here.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use super::{Call, Runtime};
use crate::base::error::{Error, Result};
use crate::base::text::{backticked, one_line};
use crate::os::process;
use crate::plan::profile::Version;

/// For a command that does no work. Some of the programs take seconds to start.
const START_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Agent {
    pub runtime: &'static dyn Runtime,
    pub path: PathBuf,
}

impl Agent {
    /// The program that is `given`, or named by its variable, or on the `PATH`, if it runs and is new enough.
    pub fn find(runtime: &'static dyn Runtime, given: Option<&Path>) -> Result<Self> {
        let program = runtime.program();
        let from_variable = env::var_os(program.variable).filter(|path| !path.is_empty());
        let path = given
            .map(Path::to_owned)
            .or(from_variable.map(PathBuf::from));
        let agent = Self::at(runtime, path.unwrap_or_else(|| program.name.into()));

        let version = agent.version()?;
        if version < Version::parse(program.oldest)? {
            return Err(Error::new(format!(
                "`{}` is {} {version}, and teamplan needs {} or later; update it with `{}`",
                agent.path.display(),
                program.title,
                program.oldest,
                program.install,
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
        let problem = match self.output_of(&["--version"]) {
            Ok(output) => match find_version(&output) {
                Some(version) => return Ok(version),
                None => format!(
                    "printed {}, which is no version",
                    backticked(one_line(&output))
                ),
            },
            Err(problem) => problem.to_string(),
        };

        let program = self.runtime.program();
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
            for folder in self.runtime.program().state_folders {
                // If the program needs a folder that cannot be made, it says so itself.
                fs::create_dir_all(home.join(folder)).ok();
            }
        }

        if let Some(arguments) = self.runtime.warm_up() {
            self.output_of(arguments).map_err(|problem| {
                let path = self.path.display();
                Error::new(format!("`{path} {}` {problem}", arguments.join(" ")))
            })?;
        }
        Ok(())
    }

    /// The command of a call. The prompt goes in on standard input.
    pub fn command(&self, call: &Call<'_>) -> Command {
        let mut command = Command::new(&self.path);
        // Some programs believe `PWD` over their real folder.
        command.current_dir(call.folder).env("PWD", call.folder);
        command.envs(call.env.iter().cloned());

        self.runtime.configure(call, &mut command);
        command
    }

    /// What the program prints for a short command. An error goes on from the command's name.
    fn output_of(&self, arguments: &[&str]) -> Result<String> {
        let answer = process::capture(Command::new(&self.path).args(arguments), START_TIMEOUT);
        let problem = match answer {
            Ok((Some(status), output)) if status.success() => return Ok(output),
            Ok((Some(status), output)) => {
                format!("failed ({status}): {}", backticked(one_line(&output)))
            }
            Ok((None, _)) => format!("gave no answer in {} seconds", START_TIMEOUT.as_secs()),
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
