//! `teamplan keep-job`, which only a run calls.

use super::Exit;
use crate::base::error::{Error, Result};
use crate::os::supervisor::keeper;

pub fn run() -> Result<Exit> {
    keeper::serve().map_err(|cause| Error::new(format!("cannot keep a job: {cause}")))?;
    Ok(Exit::Success)
}
