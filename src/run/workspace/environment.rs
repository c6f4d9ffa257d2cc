//! The variables that keep a task to its worktree: from the checkout's code, from another task's daemon, and from the remotes.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::os::files;
use crate::os::git::Git;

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

/// A daemon that one task starts would serve the next from inside the first one's fence. These turn the usual ones off.
const NO_DAEMONS: [(&str, &str); 7] = [
    ("DISABLE_SPRING", "1"),
    ("DOTNET_CLI_USE_MSBUILD_SERVER", "0"),
    (
        "GRADLE_OPTS",
        "-Dorg.gradle.daemon=false -Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process",
    ),
    ("MSBUILDDISABLENODEREUSE", "1"),
    ("NX_DAEMON", "false"),
    ("TURBO_DAEMON", "false"),
    ("UseSharedCompilation", "false"),
];

/// git names this as a program that it lacks, which tells the agent why its push has failed.
const NOWHERE: &str = "no-push-in-a-teamplan-run://";

/// The variables that are the same in every worktree. `git` works in the checkout.
pub fn for_run(git: &Git) -> Result<Vec<(String, OsString)>> {
    let extended = |name: &str, words: &str| {
        let mut value = env::var_os(name).unwrap_or_default();
        value.push(if value.is_empty() { "" } else { " " });
        value.push(words);
        value
    };

    let mut variables = Vec::new();
    for (name, words) in NO_DAEMONS {
        let value = if name.ends_with("_OPTS") {
            extended(name, words)
        } else {
            words.into()
        };
        variables.push((name.to_owned(), value));
    }

    // Codex drops `GIT_CONFIG_KEY_0` as a secret, and git before 2.31 does not know it.
    let settings = settings_against_pushes(git)?;
    if !settings.is_empty() {
        let quoted: Vec<String> = settings
            .iter()
            .map(|setting| format!("'{}'", setting.replace('\'', r"'\''")))
            .collect();
        variables.push((
            "GIT_CONFIG_PARAMETERS".to_owned(),
            extended("GIT_CONFIG_PARAMETERS", &quoted.join(" ")),
        ));
    }
    Ok(variables)
}

/// Fetching still works, and so does a push to a repository that a test has made.
fn settings_against_pushes(git: &Git) -> Result<Vec<String>> {
    let mut settings = Vec::new();
    for remote in git.lines(&["remote"])? {
        let values = |arguments: &[&str]| git.ask(arguments).map(Option::unwrap_or_default);
        let as_written = values(&["config", "--get-all", &format!("remote.{remote}.url")])?;
        let as_used = values(&["remote", "get-url", "--push", "--all", "--", &remote])?;
        for url in as_written.lines().chain(as_used.lines()) {
            settings.push(format!("url.{NOWHERE}.pushInsteadOf={url}"));
            settings.extend(
                url.strip_suffix(".git")
                    .map(|short| format!("url.{NOWHERE}.pushInsteadOf={short}")),
            );
        }

        // git holds a `pushurl` only against `insteadOf`.
        for url in values(&["config", "--get-all", &format!("remote.{remote}.pushurl")])?.lines() {
            settings.push(format!("url.{NOWHERE}.insteadOf={url}"));
        }
    }
    Ok(settings)
}

/// Makes a file in `folder` that reads the user's global git config, and takes what `git config --global` would write there.
pub fn copy_of_global_config(git: &Git, folder: &Path) -> Result<PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let settings = env::var_os("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from);
    let usual = vec![settings.join("git/config"), home.join(".gitconfig")];

    let copy = folder.join("gitconfig");
    files::remove_all(&copy)?;
    for file in env::var_os("GIT_CONFIG_GLOBAL").map_or(usual, |file| vec![file.into()]) {
        git.run(&[
            "config",
            "--file",
            &copy.to_string_lossy(),
            "--add",
            "include.path",
            &file.to_string_lossy(),
        ])?;
    }
    Ok(copy)
}

/// The variables of this process that have to be different in a worktree.
pub fn for_worktree(checkout: &Path, worktree: &Path) -> Vec<(String, OsString)> {
    let mut changed = Vec::new();

    for name in SEARCH_PATHS {
        let value = env::var_os(name).unwrap_or_default();
        let entries: Vec<PathBuf> = env::split_paths(&value).collect();
        let moved = move_entries(&entries, checkout, worktree, name == "PATH");
        if moved != entries
            && let Ok(value) = env::join_paths(moved)
        {
            changed.push((name.to_owned(), value));
        }
    }

    for name in BUILD_FOLDERS {
        let folder = PathBuf::from(env::var_os(name).unwrap_or_default());
        if folder.is_absolute() {
            let own = match folder.strip_prefix(checkout) {
                Ok(inside) => worktree.join(inside),
                // A shared folder gets a part for each pool, and in that one for each worktree.
                Err(_) => folder
                    .join(files::name_of(files::folder_of(worktree)))
                    .join(files::name_of(worktree)),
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
