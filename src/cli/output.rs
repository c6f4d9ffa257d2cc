//! Writing results and errors. Either stream may be a CI log, so only the `raw` functions let a command through.

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;

use super::Exit;
use crate::base::ci_log;
use crate::base::error::{Error, Result};
use crate::base::escape::printable_lines;
use crate::check::inputs::is_standard_input;
use crate::check::report::{Report, human};
use crate::os::{files, platform};
use crate::plan;

/// Writes a result to standard output, with nothing in it that a CI log would obey. JSON keeps its value.
///
/// Print whole lines, since a command could be split between two calls.
pub fn print(text: &str) -> Result<()> {
    print_raw(ci_log::defused(text).as_bytes())
}

/// Writes bytes to standard output as they are. A reader that has left, such as `head`, is no error.
pub fn print_raw(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(bytes).and_then(|()| stdout.flush());
    match written {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Says something on standard error, with nothing in it that a CI log would obey.
pub fn log(text: &str) {
    eprint_raw(&ci_log::defused(text));
}

/// Writes a result to standard error, as it is. If that fails, there is nowhere left to say so.
pub fn eprint_raw(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

/// Shows a plan's findings on standard error.
pub fn log_findings(report: &Report) {
    log(&human::render(report, in_colour(&io::stderr())));
}

/// Reports an error of the call, and gives its exit code.
pub fn fail(error: &Error) -> Exit {
    log(&format!("error: {}\n", printable_lines(&error.to_string())));
    Exit::Error
}

pub fn in_colour(stream: &impl IsTerminal) -> bool {
    let is_refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    takes_escape_codes(stream) && !is_refused
}

pub fn takes_escape_codes(stream: &impl IsTerminal) -> bool {
    let is_dumb = env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    stream.is_terminal() && !is_dumb && platform::enable_colours()
}

/// The file that `-o` names, unless writing it would destroy a plan. `None` is standard output.
pub fn destination<'a>(file: Option<&'a Path>, plan: &Path) -> Result<Option<&'a Path>> {
    let Some(file) = file.filter(|file| !is_standard_input(file)) else {
        return Ok(None);
    };

    if is_same_file(file, plan) {
        return Err(Error::file("write", file, "it is the plan itself"));
    }
    if plan::is_named_as_one(file) && file.exists() {
        let cause = "it is a plan; move it away, or choose another name";
        return Err(Error::file("write", file, cause));
    }
    Ok(Some(file))
}

/// Writes a result to its [`destination`].
pub fn deliver(file: Option<&Path>, text: &str) -> Result<()> {
    match file {
        Some(file) => files::replace(file, text.as_bytes()),
        None => print(text),
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    match (one.canonicalize(), other.canonicalize()) {
        (Ok(one), Ok(other)) => one == other,
        _ => false,
    }
}
