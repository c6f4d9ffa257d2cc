//! Writes plans: from a repository, or from a team that is described elsewhere.

pub mod draft;
pub mod goal;
pub mod import;
pub mod naming;
mod near_misses;
pub mod runnable;
pub mod staffing;
pub mod suggest;
mod unwritable;

use crate::imports::read_file;
use crate::repo::Repo;

/// The text of a file. One that is missing or cannot be read is empty.
fn read(repo: &Repo, file: &str) -> String {
    read_file(repo, file).map_or_else(String::new, |it| it.text().to_owned())
}

/// Adds an item to a list that does not have it yet.
fn push_new<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}
