//! A command that can be run again and again, and must succeed every time.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::memory;

const TEAMPLAN: &str = env!("CARGO_BIN_EXE_teamplan");

/// What a row needs and this machine or this build lacks.
pub struct Missing(pub String);

pub struct Process {
    program: PathBuf,
    arguments: Vec<String>,
    folder: PathBuf,
    stdin: Option<PathBuf>,
    accepts: fn(&str) -> bool,
}

impl Process {
    pub fn teamplan(folder: &Path, arguments: &[&str]) -> Result<Self, Missing> {
        let subcommand = arguments[0];
        if !Command::new(TEAMPLAN).args([subcommand, "--help"]).output().unwrap().status.success() {
            return Err(Missing(format!("no `{subcommand}` subcommand")));
        }
        Ok(Self::new(TEAMPLAN.into(), folder, arguments))
    }

    /// Another program, from `PATH` or from the variable that is its name in capitals.
    pub fn tool(name: &str, folder: &Path, arguments: &[&str]) -> Result<Self, Missing> {
        let variable = name.to_uppercase();
        let path = env::var_os("PATH").unwrap_or_default();
        let chosen = env::var_os(&variable).map(PathBuf::from);
        chosen
            .or_else(|| env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file()))
            .filter(|program| program.is_file())
            .map(|program| Self::new(std::path::absolute(program).unwrap(), folder, arguments))
            .ok_or_else(|| Missing(format!("no `{name}` on `PATH` or at `{variable}`")))
    }

    fn new(program: PathBuf, folder: &Path, arguments: &[&str]) -> Self {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        Self { program, arguments, folder: folder.into(), stdin: None, accepts: |_| true }
    }

    pub fn reading(self, stdin: PathBuf) -> Self {
        Self { stdin: Some(stdin), ..self }
    }

    /// For a process whose exit code does not show that it did the work meant.
    pub fn printing(self, accepts: fn(&str) -> bool) -> Self {
        Self { accepts, ..self }
    }

    /// One untimed run, which warms the caches and checks the output.
    pub fn rehearse(&self) {
        let stdout = succeed(self.command(&mut Command::new(&self.program)));
        assert!((self.accepts)(&stdout), "{:?} printed:\n{stdout:.2000}", self.arguments);
    }

    pub fn time(&self) -> Duration {
        let mut command = Command::new(&self.program);
        self.command(&mut command).stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        let status = command.status().unwrap();
        let time = start.elapsed();
        assert!(status.success(), "{command:?} ended with {status}");
        time
    }

    pub fn peak_bytes(&self) -> u64 {
        let mut parent = Command::new(env::current_exe().unwrap());
        succeed(self.command(parent.arg(memory::FLAG).arg(&self.program))).trim().parse().unwrap()
    }

    fn command<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let stdin = self.stdin.as_ref().map_or_else(Stdio::null, |file| File::open(file).unwrap().into());
        // Cargo's library path would send the loader of every process through folders that a user does not have.
        command.args(&self.arguments).current_dir(&self.folder).stdin(stdin).env_remove("LD_LIBRARY_PATH")
    }
}

/// Runs a command to its end and returns what it printed.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} ended with {}:\n{stdout:.2000}{stderr:.2000}", output.status);
    stdout.into_owned()
}
