//! Runs a plan's `verify` or `setup` command, and writes commands for others to run.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::base::error::{Error, Result};
use crate::base::text::backticked;

/// How much of the end of a command's output is handed back.
pub const TAIL_BYTES: u64 = 4000;

/// Runs a command with `sh`. A failure is `Some` of what happened and the end of the output.
pub fn failure(command: &str, folder: &Path, timeout: Duration) -> Result<Option<String>> {
    let ran = capture(&mut self::command(command, folder), timeout);
    let (status, tail) =
        ran.map_err(|cause| Error::new(format!("cannot run {}: {cause}", backticked(command))))?;
    Ok(fault(status, Some(timeout)).map(|fault| {
        format!("{} {fault}\n{tail}", backticked(command))
            .trim_end()
            .to_owned()
    }))
}

pub fn command(text: &str, folder: &Path) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", text]).current_dir(folder);
    shell
}

/// How a program ended, unless it succeeded. One without a status was stopped.
pub fn fault(status: Option<ExitStatus>, timeout: Option<Duration>) -> Option<String> {
    match (status, timeout) {
        (Some(status), _) => (!status.success()).then(|| format!("failed ({status})")),
        (None, Some(timeout)) => Some(format!(
            "was stopped after {}",
            humantime::format_duration(timeout)
        )),
        (None, None) => Some("was stopped".to_owned()),
    }
}

/// How a program ended, unless the time ran out, and the end of its output.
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
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(program, 0);
    let status = wait(&mut program.spawn()?, timeout)?;
    Ok((status, tail(&output, TAIL_BYTES)?))
}

/// The last bytes of a file, as text.
pub fn tail(mut file: &File, bytes: u64) -> io::Result<String> {
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(
        file.metadata()?.len().saturating_sub(bytes),
    ))?;
    file.take(bytes).read_to_end(&mut tail)?;
    Ok(String::from_utf8_lossy(&tail).into_owned())
}

/// `None` if the time ran out. The child's whole process group is then ended.
fn wait(child: &mut Child, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(
            (started.elapsed() / 50).clamp(Duration::from_millis(1), Duration::from_millis(100)),
        );
    }
    #[cfg(unix)]
    rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    )
    .ok();
    child.kill()?;
    child.wait().map(|_| None)
}
