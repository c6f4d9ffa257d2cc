//! Runs the hooks that a commit in the user's checkout would run before it is made.
//!
//! They are the checkout's own files, so no agent can change them.

use std::fs;
use std::path::{Path, PathBuf};

use textwrap::{Options, WordSeparator, WordSplitter};

use super::shell::{Command, Failure, Shell};
use crate::base::error::{Error, Result};
use crate::base::escape::quote;
use crate::base::ids::TaskId;
use crate::os::{files, platform};
use crate::repo::commit_style::CommitStyle;
use crate::run::model::Work;
use crate::run::workspace::worktree::Worktree;
use crate::run::workspace::{Repository, commit};

const PRE_COMMIT: &str = "pre-commit";
const PREPARE_MESSAGE: &str = "prepare-commit-msg";
const CHECK_MESSAGE: &str = "commit-msg";
/// In columns. No usual linter of commit messages wants a narrower body.
const BODY_WIDTH: usize = 72;

#[derive(Default)]
pub struct Hooks {
    folder: PathBuf,
    names: Vec<&'static str>,
}

impl Hooks {
    pub fn find(repository: &Repository) -> Result<Self> {
        let folder =
            repository
                .checkout
                .join(repository.git.line(&["rev-parse", "--git-path", "hooks"])?);
        let mut names = vec![PRE_COMMIT, PREPARE_MESSAGE, CHECK_MESSAGE];
        names.retain(|name| {
            folder
                .join(name)
                .metadata()
                .is_ok_and(|found| found.is_file() && platform::is_executable(&found))
        });
        Ok(Self { folder, names })
    }

    pub fn names(&self) -> &[&'static str] {
        &self.names
    }

    pub fn has_pre_commit(&self) -> bool {
        self.names.contains(&PRE_COMMIT)
    }

    pub fn has_message_hook(&self) -> bool {
        self.names.iter().any(|name| *name != PRE_COMMIT)
    }
}

/// Runs `pre-commit` on the work that a worktree shows.
pub fn pre_commit(
    shell: &Shell<'_>,
    worktree: &Worktree<'_>,
    work: &Work,
) -> Result<Option<Failure>> {
    if !shell.context.hooks.has_pre_commit() {
        return Ok(None);
    }
    as_in_a_commit(shell, worktree, work, || {
        run(shell, worktree, PRE_COMMIT, &[])
    })
}

/// The first message for a task's work that the hooks pass, as they leave it, or else their last refusal.
///
/// The task's subject may need the prefix of the project's commits, and its report may have lines that are too long, or be
/// more than they allow.
pub fn message(
    shell: &Shell<'_>,
    worktree: &Worktree<'_>,
    work: &Work,
    task: TaskId,
    report: &str,
) -> Result<std::result::Result<String, Failure>> {
    let team = shell.context.team();
    let planned = &team.tasks[task];
    let prefixed =
        CommitStyle::of(&worktree.repository.git).prefixed(&planned.subject, *planned.kind);

    let wrapped = wrap(report);
    let mut reports = vec![report, &wrapped, ""];
    reports.dedup();
    let file = shell.temp_folder().join("COMMIT_EDITMSG");

    as_in_a_commit(shell, worktree, work, || {
        let mut refusal = None;
        for report in reports {
            for subject in [&planned.subject.value, &prefixed] {
                files::save(&file, &commit::message(team, task, subject, report))?;
                refusal = refusal_of(shell, worktree, &file)?;
                if refusal.is_none() {
                    return fs::read_to_string(&file)
                        .map(Ok)
                        .map_err(|cause| Error::file("read", &file, cause));
                }
            }
        }
        Ok(Err(refusal.expect("some message has been tried")))
    })
}

/// Paths and addresses stay in one piece.
fn wrap(report: &str) -> String {
    let options = Options::new(BODY_WIDTH)
        .break_words(false)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(report, options)
}

fn refusal_of(
    shell: &Shell<'_>,
    worktree: &Worktree<'_>,
    message: &Path,
) -> Result<Option<Failure>> {
    let file = message.to_string_lossy();
    match run(shell, worktree, PREPARE_MESSAGE, &[&file, "message"])? {
        None => run(shell, worktree, CHECK_MESSAGE, &[&file]),
        refusal => Ok(refusal),
    }
}

fn as_in_a_commit<T>(
    shell: &Shell<'_>,
    worktree: &Worktree<'_>,
    work: &Work,
    hooks: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let result = worktree.with_private_git(&shell.temp_folder().join("git"), work, hooks)?;
    worktree.absorb()?;
    Ok(result)
}

fn run(
    shell: &Shell<'_>,
    worktree: &Worktree<'_>,
    name: &str,
    arguments: &[&str],
) -> Result<Option<Failure>> {
    let hooks = &shell.context.hooks;
    if !hooks.names.contains(&name) {
        return Ok(None);
    }

    let mut words = vec![
        "GIT_EDITOR=:".to_owned(),
        quote(&hooks.folder.join(name).to_string_lossy()),
    ];
    words.extend(arguments.iter().map(|argument| quote(argument)));
    shell.run(&Command {
        key: name,
        name: &format!("the `{name}` hook"),
        text: &words.join(" "),
        folder: worktree.path(),
        timeout: shell.timeout,
        fence: shell.fence(worktree),
    })
}
