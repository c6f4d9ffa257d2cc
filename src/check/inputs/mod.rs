//! Finds the plans to check, on the disk or in git's index.

pub mod disk;
mod pre_commit;
pub mod staged;

use std::io;
use std::path::Path;

use super::project::Project;
use crate::base::error::{Error, Result};
use crate::base::source::Source;

/// A plan's text, and the project to check it in.
pub struct PlanInput {
    pub project: Project,
    pub source: Source,
}

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads a file that the command line names, where `-` is standard input.
pub fn read_plan(path: &Path) -> Result<Source> {
    if is_standard_input(path) {
        return Source::from_reader("<stdin>", io::stdin())
            .map_err(|cause| Error::new(format!("cannot read standard input: {cause}")));
    }

    // People type the name of the team for that of its file.
    let likely = path.with_added_extension("team.yaml");
    if !path.exists() && likely.is_file() {
        let cause = format!(
            "there is no such file; did you mean `{}`?",
            likely.display()
        );
        return Err(Error::file("read", path, cause));
    }
    Source::read(path)
}
