//! Runs a command of the plan, such as `verify` or `setup`, and says how a program ended.

use std::env;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use super::git;
use super::supervisor::run_with_timeout;
use crate::base::error::{Error, Result};
use crate::base::text::backticked;

/// How much of the end of a command's output is handed back.
const TAIL_BYTES: u64 = 4000;

/// Runs a command with `sh`. A failure is `Some` of what happened and the end of the output.
pub fn failure(text: &str, folder: &Path, timeout: Duration) -> Result<Option<String>> {
    let quoted = backticked(text);
    let (status, output) = capture(&mut command(text, folder), timeout)
        .map_err(|cause| Error::new(format!("cannot run {quoted}: {cause}")))?;

    let Some(fault) = fault(status, Some(timeout)) else {
        return Ok(None);
    };
    let message = format!("{quoted} {fault}\n{output}");
    Ok(Some(message.trim_end().to_owned()))
}

/// The `sh` that runs a command of the plan in a folder.
pub fn command(text: &str, folder: &Path) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", text]).current_dir(folder);
    git::forget_inherited_repository(&mut shell);
    shell
}

/// How a program ended, unless it succeeded. One without a status was stopped.
pub fn fault(status: Option<ExitStatus>, timeout: Option<Duration>) -> Option<String> {
    match (status, timeout) {
        (Some(status), _) if status.success() => None,
        (Some(status), _) => Some(format!("failed ({status})")),
        (None, Some(timeout)) => {
            let limit = humantime::format_duration(timeout);
            Some(format!("was stopped after {limit}"))
        }
        (None, None) => Some("was stopped".to_owned()),
    }
}

/// Runs a program, and gives its status and the end of its output. There is no status if the time ran out.
pub fn capture(
    program: &mut Command,
    timeout: Duration,
) -> io::Result<(Option<ExitStatus>, String)> {
    // A file, unlike a pipe, neither fills up nor stays open in a process that the command leaves behind.
    let output = tempfile::tempfile()?;
    program
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?);

    let status = run_with_timeout(program, timeout)?;
    Ok((status, tail(&output)?))
}

pub fn is_on_path(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// The end of a log, as text.
pub fn tail_of(log: &Path) -> io::Result<String> {
    tail(&File::open(log)?)
}

fn tail(mut file: &File) -> io::Result<String> {
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(start))?;

    let mut tail = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut tail)?;
    Ok(String::from_utf8_lossy(&tail).into_owned())
}
