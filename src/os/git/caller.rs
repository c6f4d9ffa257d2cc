//! git as a run calls it: in one folder, perhaps with an index of its own, and never stopped halfway.

use std::ffi::OsString;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::{GitError, as_line, split_fields};
use crate::base::error::{Error, Result};
use crate::os::supervisor::Supervisor;

/// An agent's `git status` holds the index for a moment.
const LOCK_WAITS: u32 = 10;
const LOCK_WAIT: Duration = Duration::from_millis(200);

/// With an index of our own, these settings undo any that would let git overlook a file, or touch other files.
const PLAIN_INDEX: [&str; 9] = [
    "core.checkStat=default",
    "core.fsmonitor=",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.trustctime=true",
    "core.untrackedCache=false",
    "submodule.recurse=false",
];

#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    env: Vec<(&'static str, OsString)>,
    settings: &'static [&'static str],
    /// With one, a command outlasts Ctrl-C, and the next run waits for it.
    supervisor: Option<Arc<Supervisor>>,
}

impl Git {
    pub fn new(folder: &Path, supervisor: Option<Arc<Supervisor>>) -> Self {
        Self {
            folder: folder.to_owned(),
            env: Vec::new(),
            settings: &[],
            supervisor,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// git in another folder, with none of this one's variables.
    pub fn at(&self, folder: &Path) -> Self {
        Self::new(folder, self.supervisor.clone())
    }

    pub fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Self {
        self.env.push((variable, value.into()));
        self
    }

    pub fn with_index(mut self, index: &Path) -> Self {
        self.settings = &PLAIN_INDEX;
        self.with("GIT_INDEX_FILE", index)
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        Ok(self.output(arguments)?)
    }

    /// What a command prints, without the last line break.
    pub fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(as_line(&self.run(arguments)?))
    }

    /// As [`Git::line`], for a command whose failure is an answer. A git that was killed has given none.
    pub fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        match self.output(arguments) {
            Ok(printed) => Ok(Some(as_line(&printed))),
            Err(GitError::Failed(_)) => Ok(None),
            Err(cause) => Err(cause.into()),
        }
    }

    pub fn succeeds(&self, arguments: &[&str]) -> Result<bool> {
        Ok(self.ask(arguments)?.is_some())
    }

    fn output(&self, arguments: &[&str]) -> std::result::Result<Vec<u8>, GitError> {
        let mut waits = 0..LOCK_WAITS;
        loop {
            match super::output(self.command()?, arguments) {
                Err(GitError::IndexLocked(_)) if waits.next().is_some() => thread::sleep(LOCK_WAIT),
                ended => return ended,
            }
        }
    }

    pub fn lines(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(self.line(arguments)?.lines().map(str::to_owned).collect())
    }

    /// The fields that a command prints under `-z`.
    pub fn fields(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(split_fields(&self.run(arguments)?))
    }

    /// Runs a command that reads and prints fields, as under `-z --stdin`.
    pub fn feed(
        &self,
        arguments: &[&str],
        fields: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<String>> {
        let mut text = String::new();
        for field in fields {
            text.extend([field.as_ref(), "\0"]);
        }

        let mut input = tempfile::tempfile().map_err(cannot_run)?;
        input.write_all(text.as_bytes()).map_err(cannot_run)?;
        input.rewind().map_err(cannot_run)?;

        let mut command = self.command()?;
        command.stdin(input);
        Ok(split_fields(&super::output(command, arguments)?))
    }

    /// The id of the commit that a revision names, if it names one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let as_commit = format!("{revision}^{{commit}}");
        self.ask(&["rev-parse", "--verify", "--quiet", &as_commit])
    }

    /// Whether `commit` is `tip`, or in its history.
    pub fn holds(&self, tip: &str, commit: &str) -> Result<bool> {
        self.succeeds(&["merge-base", "--is-ancestor", commit, tip])
    }

    pub fn command(&self) -> std::result::Result<Command, GitError> {
        let mut command = super::command(&self.folder);
        for setting in self.settings {
            command.args(["-c", setting]);
        }

        // Nobody is there to type a password, and a mere look must not rewrite the user's index.
        command.env("GIT_TERMINAL_PROMPT", "0");
        command.env("GIT_OPTIONAL_LOCKS", "0");
        command.envs(self.env.iter().cloned());
        if let Some(supervisor) = &self.supervisor {
            supervisor
                .set_apart(&mut command)
                .map_err(GitError::NotStarted)?;
        }
        Ok(command)
    }
}

pub(super) fn cannot_run(cause: io::Error) -> Error {
    GitError::NotStarted(cause).into()
}
