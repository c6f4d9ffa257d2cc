//! Writing results and errors.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::{env, fs};

use super::{Exit, is_standard_input};
use crate::error::{Error, Result};
use crate::project::folder_of;
use crate::words::printable_lines;

/// Writes a result to standard output. A reader that has left, such as `head`, is no error.
pub fn print(text: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn remark(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

pub fn fail(error: &Error) -> Exit {
    remark(&format!("error: {}\n", printable_lines(&error.to_string())));
    Exit::CallAtFault
}

pub fn in_colour(stream: &impl IsTerminal) -> bool {
    let is_refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    stream.is_terminal() && !is_refused && env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}

/// The file that `-o` names. `None` is standard output.
pub fn destination<'a>(file: Option<&'a Path>, plan: &Path) -> Result<Option<&'a Path>> {
    let is_the_plan =
        |file: &Path| file.canonicalize().is_ok_and(|file| plan.canonicalize().is_ok_and(|plan| plan == file));
    match file.filter(|file| !is_standard_input(file)) {
        Some(file) if is_the_plan(file) => Err(Error::file("write", file, "it is the plan itself")),
        other => Ok(other),
    }
}

/// Lets whoever may read a file run it.
pub fn make_executable(path: &Path) -> Result<()> {
    #[cfg(unix)]
    if let Some(found) = fs::metadata(path).ok().filter(fs::Metadata::is_file) {
        use std::os::unix::fs::PermissionsExt;
        let mode = found.permissions().mode();
        fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
            .map_err(|cause| Error::file("change the mode of", path, cause))?;
    }
    Ok(())
}

/// Makes a file in one step, and fails if anything has its name.
pub fn create_file(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let mut file = file_beside(path)?;
        file.write_all(text.as_bytes())?;
        file.persist_noclobber(path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => Error::file("write", path, "it exists; move it away, or choose another name"),
        _ => Error::file("write", path, cause),
    })
}

/// A file made in the usual way gets the usual mode, where a temporary one would be private.
fn file_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().make_in(folder_of(path), |name| fs::File::create_new(name))
}

/// Replaces a file in one step, so that a failure leaves it as it was. It keeps its mode, and a link stays a link.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return fs::write(path, bytes);
        }
        let mut file = file_beside(&target)?;
        file.write_all(bytes)?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.persist(target).map(drop).map_err(io::Error::from)
    };
    write().map_err(|cause| Error::file("write", path, cause))
}
