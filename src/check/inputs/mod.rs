//! Finds the plans to check, on the disk or in git's index.

pub mod disk;
pub mod staged;

use std::io;
use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::source::Source;

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read_plan(path: &Path) -> Result<Source> {
    if is_standard_input(path) {
        return Source::from_reader("<stdin>", io::stdin())
            .map_err(|cause| Error::new(format!("cannot read standard input: {cause}")));
    }
    Source::read(path)
}
