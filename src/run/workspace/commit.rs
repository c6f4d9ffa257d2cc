//! Makes commits: those of tasks, and those that keep what was set aside. None runs a commit hook.

use std::fs::{self, File};
use std::io;
use std::time::Duration;

use tempfile::TempDir;

use crate::base::error::{Error, Result};
use crate::base::escape::{printable, printable_lines};
use crate::base::ids::TaskId;
use crate::base::text::{one_line, shorten};
use crate::os::git::{Git, short_id};
use crate::os::process;
use crate::os::supervisor::Job;
use crate::run::RunContext;

const LONGEST_SUBJECT: usize = 72;
/// Enough to touch a key or to answer a dialogue, if someone is there.
const SIGNING_TIMEOUT: Duration = Duration::from_mins(1);

/// The task's subject, its report, and whose work it is.
pub fn message(run: &RunContext<'_>, task: TaskId, report: &str) -> String {
    let team = run.team();
    let owner = &team.teammates[team.owner_of(task)].name.value;
    let task = &team.tasks[task];

    let subject = one_line(&task.subject);
    let paragraphs = [
        shorten(&printable(&subject), LONGEST_SUBJECT).into_owned(),
        printable_lines(report.replace("\r\n", "\n").trim()),
        format!(
            "Team: {}\nTeammate: {owner}\n{}",
            team.name.value,
            task.signature()
        ),
    ];

    let written: Vec<String> = paragraphs
        .into_iter()
        .filter(|text| !text.is_empty())
        .collect();
    written.join("\n\n") + "\n"
}

/// A commit for the team's branch, signed if the user's config asks. `git` may name its author.
pub fn create(
    run: &RunContext<'_>,
    git: &Git,
    tree: &str,
    parent: &str,
    message: &str,
) -> Result<String> {
    let folder = TempDir::new().map_err(cannot_commit)?;
    let message_file = folder.path().join("message");
    fs::write(&message_file, message).map_err(cannot_commit)?;

    let message_file = message_file.to_string_lossy();
    let arguments = ["commit-tree", "-p", parent, "-F", &message_file, tree];
    let wish = git.ask(&["config", "--bool", "commit.gpgsign"])?;
    if wish.as_deref() != Some("true") {
        return git.line(&arguments);
    }

    // A job has no terminal, so a program that asks for a passphrase fails at once.
    let mut command = git.command()?;
    command.args(arguments).arg("-S").env_remove("GPG_TTY");
    let output = folder.path().join("output");
    let errors = folder.path().join("errors");
    let job = Job {
        command: &command,
        input: None,
        output: &output,
        errors: Some(&errors),
        timeout: Some(SIGNING_TIMEOUT),
        fence: None,
    };

    let status = run.supervisor.run(&job).map_err(cannot_commit)?;
    if let Some(fault) = process::fault(status, job.timeout) {
        let said = File::open(&errors).and_then(|file| process::tail(&file, process::TAIL_BYTES));
        return Err(Error::new(format!(
            "signing its commit {fault}; a run cannot ask for a passphrase, so unlock the key first\n{}",
            said.unwrap_or_default().trim_end()
        )));
    }

    let id = fs::read_to_string(output).map_err(cannot_commit)?;
    Ok(id.trim().to_owned())
}

/// Keeps a tree where the user can get at it, and returns the ref. `kind` says why, as a folder of refs.
pub fn keep_tree(
    run: &RunContext<'_>,
    kind: &str,
    tree: &str,
    parent: Option<&str>,
) -> Result<String> {
    // A run with no branch needs no identity of the user's.
    let mut arguments = vec![
        "-c",
        "user.name=teamplan",
        "-c",
        "user.email=teamplan@localhost",
    ];
    let message = format!("Set aside by teamplan: {kind}");
    arguments.extend(["commit-tree", "--no-gpg-sign", "-m", &message, tree]);
    if let Some(parent) = parent {
        arguments.extend(["-p", parent]);
    }

    let commit = run.git.line(&arguments)?;
    keep(run, kind, &commit)
}

/// Keeps a commit reachable, and returns the ref. Its name holds the id, so it replaces no other.
pub fn keep(run: &RunContext<'_>, kind: &str, commit: &str) -> Result<String> {
    let team = &run.team().name.value;
    let reference = format!("refs/teamplan/{team}/{kind}/{}", short_id(commit));

    run.git.run(&["update-ref", &reference, commit])?;
    Ok(reference)
}

fn cannot_commit(cause: io::Error) -> Error {
    Error::new(format!("cannot make a commit: {cause}"))
}
