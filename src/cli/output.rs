//! Writing results and errors.

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;

use super::{Exit, is_standard_input};
use crate::base::error::{Error, Result};
use crate::base::escape::{loggable, printable_lines};
use crate::plan;

/// Writes a result to standard output. A reader that has left, such as `head`, is no error.
pub fn print(text: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_ref())
        .and_then(|()| stdout.flush())
    {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Says something on standard error, which may be a CI log.
pub fn log(text: &str) {
    eprint_raw(&loggable(text));
}

/// Writes a result to standard error, as it is. If that fails, there is nowhere left to say so.
pub fn eprint_raw(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

pub fn fail(error: &Error) -> Exit {
    log(&format!("error: {}\n", printable_lines(&error.to_string())));
    Exit::Error
}

pub fn in_colour(stream: &impl IsTerminal) -> bool {
    let is_refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    stream.is_terminal()
        && !is_refused
        && env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}

/// The file that `-o` names. `None` is standard output.
pub fn destination<'a>(file: Option<&'a Path>, plan: &Path) -> Result<Option<&'a Path>> {
    let is_the_plan = |file: &Path| {
        file.canonicalize()
            .is_ok_and(|file| plan.canonicalize().is_ok_and(|plan| plan == file))
    };
    match file.filter(|file| !is_standard_input(file)) {
        Some(file) if is_the_plan(file) => Err(Error::file("write", file, "it is the plan itself")),
        Some(file) if plan::is_named_as_one(file) && file.exists() => Err(Error::file(
            "write",
            file,
            "it is a plan; move it away, or choose another name",
        )),
        other => Ok(other),
    }
}
