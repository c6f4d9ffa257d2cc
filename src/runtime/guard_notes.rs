//! The guard's notes of the writes that it was asked about. A write in the stream with no note shows that it is off.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use sha1_smol::Sha1;

use crate::base::error::{Error, Result};

/// Names the folder of notes to the guard, which inherits it from the agent's program.
const VARIABLE: &str = "TEAMPLAN_GUARD_NOTES";

/// A folder with an empty file for each write.
pub struct GuardNotes(PathBuf);

impl GuardNotes {
    pub(super) fn in_temp_folder(temp_folder: &Path) -> Self {
        Self(temp_folder.join(".teamplan-guard"))
    }

    /// `None` outside a headless run.
    pub fn of_this_guard() -> Option<Self> {
        env::var_os(VARIABLE).map(|folder| Self(folder.into()))
    }

    /// Makes the folder, and tells a program's guard of it.
    pub(super) fn attach(&self, command: &mut Command) -> Result<()> {
        command.env(VARIABLE, &self.0);
        fs::create_dir_all(&self.0).map_err(|cause| Error::file("make", &self.0, cause))
    }

    /// `key` is the id of the tool call, or else its path. A note that cannot be made must not stop the write.
    pub fn note(&self, key: &str) {
        fs::write(self.file(key), "").ok();
    }

    /// Whether there is a note under neither key. If the agent has emptied its temporary folder, nothing is known.
    pub(super) fn lack(&self, call_id: &str, path: &str) -> bool {
        !self.file(call_id).exists() && !self.file(path).exists() && self.0.is_dir()
    }

    fn file(&self, key: &str) -> PathBuf {
        self.0.join(Sha1::from(key).digest().to_string())
    }
}
