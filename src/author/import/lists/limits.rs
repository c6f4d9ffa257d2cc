//! The most that one list may hold. Tasks are compared pair by pair, so the limits are far below a plan's.

use super::Place;
use super::markdown::Document;
use crate::base::error::Result;
use crate::base::text::thousands;

/// The most bytes in all the files of a list together.
pub const BYTES: usize = 4 << 20;
/// The most lines in one file.
pub const LINES: usize = 100_000;
pub const TASKS: usize = 1000;
/// The most paths in all tasks together, with braces written out.
pub const PATHS: usize = 5000;
/// Those of the paths that are folders or have wildcards. Comparing two of them takes a search.
pub const WIDE_PATHS: usize = 1000;
/// The most dependencies of one task.
const DEPENDENCIES: usize = TASKS;

pub fn ensure_size(bytes: usize, place: &Place) -> Result<()> {
    if bytes > BYTES {
        let message = format!("a list may hold at most {} MiB; split it", BYTES >> 20);
        return Err(place.error(message));
    }
    Ok(())
}

/// Refuses a file with too many tasks, given the positions of their lines.
pub fn ensure_tasks(document: &Document, mut positions: impl Iterator<Item = usize>) -> Result<()> {
    match positions.nth(TASKS) {
        Some(beyond) => ensure(TASKS + 1, TASKS, "tasks", &document.place(beyond)),
        None => Ok(()),
    }
}

pub fn ensure_dependencies(dependencies: usize, place: &Place) -> Result<()> {
    ensure(dependencies, DEPENDENCIES, "dependencies for a task", place)
}

/// Refuses a list in which, at a place, more than `most` of something have been found.
pub fn ensure(found: usize, most: usize, what: &str, place: &Place) -> Result<()> {
    if found > most {
        let most = thousands(most as u64);
        return Err(place.error(format!("a list may have at most {most} {what}; split it")));
    }
    Ok(())
}
