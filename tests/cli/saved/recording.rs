//! Reads what a release wrote, and puts it back into a scratch folder.

use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::support::{BINARY, Scratch, project_path};

/// A release, by the name of its folder in `fixtures/saved`.
#[derive(Clone, Copy, Debug)]
pub struct Release(&'static str);

/// Commit df369d9, whose run state has version 1.
pub const FIRST: Release = Release("0.1.0");
/// Commit 34206c8, whose run state has version 2.
pub const SECOND: Release = Release("34206c8");
pub const RELEASES: [Release; 2] = [FIRST, SECOND];

impl Release {
    pub fn path(self, name: &str) -> PathBuf {
        project_path("fixtures/saved").join(self.0).join(name)
    }

    pub fn read(self, name: &str) -> String {
        let file = self.path(name);
        fs::read_to_string(&file).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
    }

    /// A repository whose one commit holds a recorded folder.
    pub fn repository(self, name: &str) -> Scratch {
        let scratch = Scratch::new();
        scratch.git(&["init", "-q", "-b", "main"]);
        restore_folder(&scratch, &self.path(name), "");
        scratch.commit();
        scratch
    }
}

/// Every file below a folder, hidden and ignored ones too.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let walk = WalkBuilder::new(folder).standard_filters(false).build();
    walk.map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .collect()
}

/// The folder in which the second release keeps the worktrees of the scratch repository.
pub fn pool(scratch: &Scratch) -> PathBuf {
    let digest = sha1_smol::Sha1::from(scratch.root.to_str().unwrap()).digest();
    let pools = scratch.home.join(".local/state/teamplan/workspaces");
    pools.join(format!("work-{}", &digest.to_string()[..8]))
}

pub fn fill_placeholders(scratch: &Scratch, text: &str) -> String {
    text.replace("@ROOT@", scratch.root.to_str().unwrap())
        .replace("@POOL@", pool(scratch).to_str().unwrap())
        .replace("@TEAMPLAN@", BINARY)
}

/// Copies a recorded file to a path from the scratch root. One that is not text, such as an index, has no placeholders.
pub fn restore_file(scratch: &Scratch, file: &Path, target: impl AsRef<Path>) {
    let bytes = fs::read(file).unwrap();
    match str::from_utf8(&bytes) {
        Ok(text) => scratch.write(target, fill_placeholders(scratch, text)),
        Err(_) => scratch.write(target, bytes),
    }
}

pub fn restore_folder(scratch: &Scratch, folder: &Path, target: impl AsRef<Path>) {
    for file in files_below(folder) {
        let inside = file.strip_prefix(folder).unwrap();
        restore_file(scratch, &file, target.as_ref().join(inside));
    }
}
