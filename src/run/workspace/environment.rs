//! Keeps a task in a worktree from running the checkout's code, as it would with the checkout's virtual environment active.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Variables that list where programs and dependencies are found.
const SEARCH_PATHS: [&str; 8] = [
    "BUNDLE_GEMFILE",
    "CLASSPATH",
    "GEM_HOME",
    "GOWORK",
    "NODE_PATH",
    "PATH",
    "PYTHONPATH",
    "VIRTUAL_ENV",
];

/// Variables that name a folder for what is built. Two worktrees that shared one would run each other's code.
const BUILD_FOLDERS: [&str; 3] = [
    "CARGO_BUILD_TARGET_DIR",
    "CARGO_TARGET_DIR",
    "UV_PROJECT_ENVIRONMENT",
];

/// The variables of this process that have to be different in a worktree.
pub fn for_worktree(checkout: &Path, worktree: &Path) -> Vec<(String, OsString)> {
    let mut changed = Vec::new();

    for name in SEARCH_PATHS {
        let value = env::var_os(name).unwrap_or_default();
        let entries: Vec<PathBuf> = env::split_paths(&value).collect();
        let moved = move_entries(&entries, checkout, worktree, name == "PATH");
        if moved != entries {
            changed.extend(
                env::join_paths(moved)
                    .ok()
                    .map(|value| (name.to_owned(), value)),
            );
        }
    }

    for name in BUILD_FOLDERS {
        if let Some(folder) = env::var_os(name)
            .map(PathBuf::from)
            .filter(|folder| folder.is_absolute())
        {
            let own = match folder.strip_prefix(checkout) {
                Ok(inside) => worktree.join(inside),
                Err(_) => own_part_of(&folder, worktree),
            };
            changed.push((name.to_owned(), own.into()));
        }
    }
    changed
}

/// A folder of programs stays behind its twin, since the worktree may lack a tool that git ignores. That of a virtual
/// environment does not, since its programs import the checkout's code.
fn move_entries(
    entries: &[PathBuf],
    checkout: &Path,
    worktree: &Path,
    are_programs: bool,
) -> Vec<PathBuf> {
    let mut moved = Vec::new();
    for entry in entries {
        let Ok(inside) = entry.strip_prefix(checkout) else {
            moved.push(entry.clone());
            continue;
        };

        moved.push(worktree.join(inside));
        if are_programs && !entry.with_file_name("pyvenv.cfg").exists() {
            moved.push(entry.clone());
        }
    }
    moved
}

/// A folder inside `shared` that is named after the worktree and its pool.
fn own_part_of(shared: &Path, worktree: &Path) -> PathBuf {
    let pool = worktree
        .parent()
        .and_then(Path::file_name)
        .unwrap_or_default();
    shared
        .join(pool)
        .join(worktree.file_name().unwrap_or_default())
}
