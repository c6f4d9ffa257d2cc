//! Makes the commits of the team's branch.

use std::fs;
use std::io;
use std::time::Duration;

use tempfile::TempDir;

use super::OWN_IDENTITY;
use crate::base::error::{Error, Result};
use crate::base::escape::{printable, printable_lines};
use crate::base::ids::TaskId;
use crate::base::text::{one_line, shorten};
use crate::os::git::{CommitId, Git, Revision, TreeId};
use crate::os::process;
use crate::os::supervisor::{Job, Supervisor};
use crate::team::Team;

const LONGEST_SUBJECT: usize = 72;
/// Enough to touch a key or to answer a dialogue, if someone is there.
const SIGNING_TIMEOUT: Duration = Duration::from_mins(1);

/// A subject for the task, its report, and whose work it is.
pub fn message(team: &Team, task: TaskId, subject: &str, report: &str) -> String {
    let owner = &team.owner(task).name.value;
    let task = &team.tasks[task];

    let subject = one_line(subject);
    let mut paragraphs = vec![
        shorten(&printable(&subject), LONGEST_SUBJECT).into_owned(),
        printable_lines(report.replace("\r\n", "\n").trim()),
        format!(
            "Team: {}\nTeammate: {owner}\n{}",
            team.name.value,
            task.signature()
        ),
    ];

    paragraphs.retain(|text| !text.is_empty());
    paragraphs.join("\n\n") + "\n"
}

pub fn knows_author(git: &Git) -> Result<bool> {
    git.succeeds(&["var", "GIT_COMMITTER_IDENT"])
}

/// git for the branch's commits. A result that the user commits by hand needs no identity of theirs.
pub fn author(git: &Git) -> Result<Git> {
    let identity: &[&str] = if knows_author(git)? {
        &[]
    } else {
        &OWN_IDENTITY
    };
    Ok(git.clone().with_settings(identity))
}

/// A commit that is signed if the user's config asks. `git` names its author.
pub fn create(
    git: &Git,
    supervisor: &Supervisor,
    tree: &TreeId,
    parent: &CommitId,
    message: &str,
) -> Result<Revision> {
    let wish = git.ask(&["config", "--bool", "commit.gpgsign"])?;
    if wish.as_deref() != Some("true") {
        return create_unsigned(git, tree, parent, message);
    }

    let folder = TempDir::new().map_err(cannot_commit)?;
    let input = folder.path().join("message");
    fs::write(&input, message).map_err(cannot_commit)?;

    // A job has no terminal, so a program that asks for a passphrase fails at once.
    let mut command = git.command()?;
    command
        .args(["commit-tree", "-S", "-p", parent, tree])
        .env_remove("GPG_TTY");
    let output = folder.path().join("output");
    let errors = folder.path().join("errors");
    let job = Job {
        command: &command,
        input: Some(&input),
        output: &output,
        errors: Some(&errors),
        timeout: Some(SIGNING_TIMEOUT),
        fence: None,
    };

    let status = supervisor.run(&job).map_err(cannot_commit)?;
    if let Some(fault) = process::fault(status, job.timeout) {
        let said = process::tail_of(&errors);
        return Err(Error::new(format!(
            "signing its commit {fault}; a run cannot ask for a passphrase, so unlock the key first\n{}",
            said.unwrap_or_default().trim_end()
        )));
    }

    let id = fs::read_to_string(output).map_err(cannot_commit)?;
    Ok(revision(id.trim(), tree))
}

pub fn create_unsigned(
    git: &Git,
    tree: &TreeId,
    parent: &CommitId,
    message: &str,
) -> Result<Revision> {
    let id = git.commit_tree(tree, [parent], message)?;
    Ok(revision(&id, tree))
}

fn revision(commit: &str, tree: &TreeId) -> Revision {
    Revision {
        commit: CommitId(commit.to_owned()),
        tree: tree.clone(),
    }
}

fn cannot_commit(cause: io::Error) -> Error {
    Error::new(format!("cannot make a commit: {cause}"))
}
