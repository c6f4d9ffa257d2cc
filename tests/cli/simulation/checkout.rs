//! Reads the user's checkout, and the files that the team's branch would put there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::evidence::files_below;
use crate::support::{Run, Scratch};

/// The mode and the bytes of each file, by its path.
pub type Files = BTreeMap<String, (u32, Vec<u8>)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Checkout {
    pub commit: String,
    pub branch: String,
    /// The bytes of the index, and of its lock.
    pub index: [Option<Vec<u8>>; 2],
    pub files: Files,
}

impl Checkout {
    pub fn read(scratch: &Scratch) -> Self {
        let question = ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"];
        let answer = scratch.git(&[&question[..], &["--absolute-git-dir"]].concat());
        let [commit, branch, git_folder] = answer.lines().collect::<Vec<_>>()[..] else {
            panic!("git printed {answer}");
        };

        Self {
            commit: commit.to_owned(),
            branch: branch.to_owned(),
            index: ["index", "index.lock"]
                .map(|name| fs::read(Path::new(git_folder).join(name)).ok()),
            files: read_files(&scratch.root),
        }
    }
}

/// The files of a commit, as git checks them out.
pub fn files_of(scratch: &Scratch, commit: &str) -> Files {
    let folder = TempDir::new_in(&scratch.home).unwrap();
    let top = folder.path().join("files");
    fs::create_dir(&top).unwrap();

    let mut git = scratch.command("git");
    git.args(["read-tree", "--reset", "-u", commit])
        .env("GIT_WORK_TREE", &top)
        .env("GIT_INDEX_FILE", folder.path().join("index"));
    Run::of(&mut git, "").success();
    read_files(&top)
}

pub fn differing_paths<'a>(one: &'a Files, other: &'a Files) -> BTreeSet<&'a String> {
    let paths = one.keys().chain(other.keys());
    paths
        .filter(|&path| one.get(path) != other.get(path))
        .collect()
}

/// Makes these paths of the checkout hold what `files` has for them.
pub fn restore(scratch: &Scratch, paths: &BTreeSet<&String>, files: &Files) {
    for path in paths {
        let file = scratch.root.join(path);
        fs::remove_file(&file)
            .or_else(|_| fs::remove_dir_all(&file))
            .ok();
    }
    for (path, (mode, bytes)) in files.iter().filter(|(path, _)| paths.contains(path)) {
        scratch.write(path, bytes);
        fs::set_permissions(scratch.root.join(path), fs::Permissions::from_mode(*mode)).unwrap();
    }
}

pub fn read_files(top: &Path) -> Files {
    let read = |file: PathBuf| {
        let path = file.strip_prefix(top).unwrap().display().to_string();
        let mode = file.symlink_metadata().unwrap().permissions().mode();
        (path, (mode, fs::read(&file).unwrap_or_default()))
    };
    files_below(top).into_iter().map(read).collect()
}
