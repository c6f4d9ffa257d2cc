//! The rows of the table, one module for each group.

mod check;
mod growth;
mod guard;
mod headless;
mod limits;
mod repository;
mod status;
mod wide;
mod workspaces;

use crate::bench::Bench;

pub fn run(bench: &Bench) {
    check::rows(bench);
    guard::rows(bench);
    growth::rows(bench);
    repository::rows(bench);
    headless::rows(bench);
    wide::rows(bench);
    status::rows(bench);
    workspaces::rows(bench);
    limits::rows(bench);
}
