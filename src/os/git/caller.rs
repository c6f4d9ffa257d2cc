//! Calls git in one folder, perhaps with an index of its own. In a run, no call is stopped halfway.

use std::ffi::OsString;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::{CommitId, GitError, Revision, TreeId, split_fields};
use crate::base::error::{Error, Result};
use crate::os::supervisor::Supervisor;

/// An agent's `git status` holds the index for a moment.
const LOCK_WAITS: u32 = 10;
const LOCK_WAIT: Duration = Duration::from_millis(200);

/// With an index of our own, these settings undo any that would let git overlook a file, or touch other files.
const PLAIN_INDEX: [&str; 10] = [
    "core.checkStat=default",
    "core.fsmonitor=",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.trustctime=true",
    "core.untrackedCache=false",
    "index.sparse=false",
    "submodule.recurse=false",
];

#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    env: Vec<(&'static str, OsString)>,
    settings: Vec<&'static str>,
    /// With one, a command outlasts Ctrl-C, and the next run waits for it.
    supervisor: Option<Arc<Supervisor>>,
}

impl Git {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            env: Vec::new(),
            settings: Vec::new(),
            supervisor: None,
        }
    }

    pub fn supervised_by(mut self, supervisor: Arc<Supervisor>) -> Self {
        self.supervisor = Some(supervisor);
        self
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// git in another folder, with none of this one's variables.
    pub fn at(&self, folder: &Path) -> Self {
        Self {
            supervisor: self.supervisor.clone(),
            ..Self::new(folder)
        }
    }

    pub fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Self {
        self.env.push((variable, value.into()));
        self
    }

    /// Each setting is `name=value`, and outranks the user's config.
    pub fn with_settings(mut self, settings: &[&'static str]) -> Self {
        self.settings.extend(settings);
        self
    }

    pub fn with_index(self, index: &Path) -> Self {
        self.with_settings(&PLAIN_INDEX)
            .with("GIT_INDEX_FILE", index)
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
        Ok(unless_failed(self.output(arguments))?.map(|printed| as_line(&printed)))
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
        let printed = super::output(self.command_reading(fields)?, arguments)?;
        Ok(split_fields(&printed))
    }

    /// As [`Git::feed`], for a command whose failure is an answer.
    pub fn ask_with(&self, arguments: &[&str], fields: &[String]) -> Result<Option<Vec<String>>> {
        let ended = super::output(self.command_reading(fields)?, arguments);
        Ok(unless_failed(ended)?.map(|printed| split_fields(&printed)))
    }

    fn command_reading(
        &self,
        fields: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Command> {
        let mut text = String::new();
        for field in fields {
            text.extend([field.as_ref(), "\0"]);
        }

        let mut input = tempfile::tempfile().map_err(cannot_run)?;
        input.write_all(text.as_bytes()).map_err(cannot_run)?;
        input.rewind().map_err(cannot_run)?;

        let mut command = self.command()?;
        command.stdin(input);
        Ok(command)
    }

    /// The commit that a name stands for, if it stands for one.
    pub fn commit(&self, name: &str) -> Result<Option<CommitId>> {
        // git would take it for an option, and `rev-parse` has `--end-of-options` only from 2.30.
        if name.starts_with('-') {
            return Ok(None);
        }

        let as_commit = format!("{name}^{{commit}}");
        let id = self.ask(&["rev-parse", "--verify", "--quiet", &as_commit])?;
        Ok(id.map(CommitId))
    }

    /// The commits that `git rev-list` gives for these arguments, oldest first, along the first parents.
    pub fn history(&self, range: &[&str]) -> Result<Vec<CommitId>> {
        let arguments = [&["rev-list", "--first-parent", "--reverse"], range, &["--"]].concat();
        Ok(self.lines(&arguments)?.into_iter().map(CommitId).collect())
    }

    pub fn revision(&self, commit: &CommitId) -> Result<Revision> {
        let tree = self.line(&["rev-parse", &format!("{commit}^{{tree}}")])?;
        Ok(Revision {
            commit: commit.clone(),
            tree: TreeId(tree),
        })
    }

    /// The last commit that two others share, if their histories are related.
    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<CommitId>> {
        Ok(self.ask(&["merge-base", one, other])?.map(CommitId))
    }

    /// Makes an unsigned commit, which no ref keeps yet.
    pub fn commit_tree<'a>(
        &self,
        tree: &'a str,
        parents: impl IntoIterator<Item = &'a CommitId>,
        message: &'a str,
    ) -> Result<CommitId> {
        let mut arguments = vec!["commit-tree", "--no-gpg-sign", "-m", message, tree];
        for parent in parents {
            arguments.extend(["-p", parent]);
        }
        self.line(&arguments).map(CommitId)
    }

    /// Whether `commit` is `tip`, or in its history.
    pub fn holds(&self, tip: &str, commit: &str) -> Result<bool> {
        self.succeeds(&["merge-base", "--is-ancestor", commit, tip])
    }

    pub fn command(&self) -> std::result::Result<Command, GitError> {
        let mut command = super::command(&self.folder);
        for setting in &self.settings {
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

fn unless_failed(ended: std::result::Result<Vec<u8>, GitError>) -> Result<Option<Vec<u8>>> {
    match ended {
        Err(GitError::Failed(_)) => Ok(None),
        ended => Ok(Some(ended?)),
    }
}

fn as_line(printed: &[u8]) -> String {
    let text = String::from_utf8_lossy(printed);
    text.trim_end_matches(['\r', '\n']).to_owned()
}

pub(super) fn cannot_run(cause: io::Error) -> Error {
    GitError::NotStarted(cause).into()
}
