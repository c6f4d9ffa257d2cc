//! A command that can be run again and again, and must succeed every time.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::usage::{self, Usage};

const TEAMPLAN: &str = env!("CARGO_BIN_EXE_teamplan");

/// What a row needs and this machine lacks.
pub struct Missing(pub String);

pub struct Process {
    program: PathBuf,
    arguments: Vec<String>,
    folder: PathBuf,
    stdin: Option<PathBuf>,
    home: Option<PathBuf>,
    accepts: Box<dyn Fn(&str) -> bool>,
    highest_exit: i32,
}

impl Process {
    pub fn teamplan(folder: &Path, arguments: &[&str]) -> Self {
        Self::new(TEAMPLAN.into(), folder, arguments)
    }

    /// Another program, from `PATH` or from the variable that is its name in capitals.
    pub fn tool(name: &str, folder: &Path, arguments: &[&str]) -> Result<Self, Missing> {
        let variable = name.to_uppercase();
        let path = env::var_os("PATH").unwrap_or_default();
        let chosen = env::var_os(&variable).map(PathBuf::from);
        chosen
            .or_else(|| {
                env::split_paths(&path)
                    .map(|folder| folder.join(name))
                    .find(|file| file.is_file())
            })
            .filter(|program| program.is_file())
            .map(|program| Self::new(std::path::absolute(program).unwrap(), folder, arguments))
            .ok_or_else(|| Missing(format!("no `{name}` on `PATH` or at `{variable}`")))
    }

    fn new(program: PathBuf, folder: &Path, arguments: &[&str]) -> Self {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        Self {
            program,
            arguments,
            folder: folder.into(),
            stdin: None,
            home: None,
            accepts: Box::new(|_| true),
            highest_exit: 0,
        }
    }

    pub fn reading(self, stdin: PathBuf) -> Self {
        Self {
            stdin: Some(stdin),
            ..self
        }
    }

    /// Keeps the user's git configuration and state folder out of the process.
    pub fn at_home(self, home: PathBuf) -> Self {
        Self {
            home: Some(home),
            ..self
        }
    }

    /// For a process whose exit code does not show that it did the work meant.
    pub fn printing(self, accepts: impl Fn(&str) -> bool + 'static) -> Self {
        Self {
            accepts: Box::new(accepts),
            ..self
        }
    }

    /// For a plan that may be at fault.
    pub fn with_findings(self) -> Self {
        Self {
            highest_exit: 1,
            ..self
        }
    }

    /// For input that must be refused.
    pub fn refused(self) -> Self {
        Self {
            highest_exit: 2,
            ..self
        }
    }

    /// One untimed run, which warms the caches and checks the output.
    pub fn rehearse(&self) {
        let stdout = output(
            self.command(&mut Command::new(&self.program)),
            self.highest_exit,
        );
        self.check(&stdout);
    }

    fn check(&self, stdout: &str) {
        assert!(
            (self.accepts)(stdout),
            "{:?} printed:\n{stdout:.2000}",
            self.arguments
        );
    }

    pub fn time(&self) -> Duration {
        let mut command = Command::new(&self.program);
        self.command(&mut command)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let start = Instant::now();
        let status = command.status().unwrap();
        let time = start.elapsed();

        assert!(
            status.code().is_some_and(|code| code <= self.highest_exit),
            "{command:?} ended with {status}"
        );

        time
    }

    /// One further run, which also checks the output.
    pub fn usage(&self) -> Usage {
        let mut parent = Command::new(env::current_exe().unwrap());
        parent.arg(usage::FLAG).arg(&self.program);
        let printed = output(self.command(&mut parent), self.highest_exit);

        let (stdout, usage) = printed.rsplit_once('\n').unwrap();
        self.check(stdout);
        serde_json::from_str(usage).unwrap()
    }

    fn command<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let stdin = self
            .stdin
            .as_ref()
            .map_or_else(Stdio::null, |file| File::open(file).unwrap().into());
        if let Some(home) = &self.home {
            command
                .env("HOME", home)
                .env("GIT_CONFIG_NOSYSTEM", "1")
                .env_remove("XDG_CONFIG_HOME")
                .env_remove("XDG_STATE_HOME");
        }

        // Cargo's library path would send the loader of every process through folders that a user does not have.
        command
            .args(&self.arguments)
            .current_dir(&self.folder)
            .stdin(stdin)
            .env_remove("LD_LIBRARY_PATH")
    }
}

/// Runs a command to its end and returns what it printed.
pub fn output(command: &mut Command, highest_exit: i32) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);

    let is_fine = output
        .status
        .code()
        .is_some_and(|code| code <= highest_exit);
    assert!(
        is_fine,
        "{command:?} ended with {}:\n{stdout:.2000}{stderr:.2000}",
        output.status
    );

    stdout.into_owned()
}
