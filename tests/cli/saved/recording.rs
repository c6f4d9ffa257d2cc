//! Reads what release 0.1.0 wrote, and puts it back into a scratch folder.

use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::support::{BINARY, Scratch, project_path};

pub fn path(name: &str) -> PathBuf {
    project_path("fixtures/saved/0.1.0").join(name)
}

pub fn read(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// Every file below a folder, hidden and ignored ones too.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let walk = WalkBuilder::new(folder).standard_filters(false).build();
    walk.map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .collect()
}

/// Copies a recorded file to a path below the scratch root, and fills in its placeholders.
pub fn restore_file(scratch: &Scratch, file: &Path, target: impl AsRef<Path>) {
    let text = fs::read_to_string(file)
        .unwrap()
        .replace("@ROOT@", scratch.root.to_str().unwrap())
        .replace("@TEAMPLAN@", BINARY);
    scratch.write(target, text);
}

pub fn restore_folder(scratch: &Scratch, name: &str, target: &str) {
    let folder = path(name);
    for file in files_below(&folder) {
        let inside = file.strip_prefix(&folder).unwrap();
        restore_file(scratch, &file, Path::new(target).join(inside));
    }
}

/// A repository whose one commit holds a recorded folder.
pub fn repository(name: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.git(&["init", "-q", "-b", "main"]);
    restore_folder(&scratch, name, "");
    scratch.commit();
    scratch
}
