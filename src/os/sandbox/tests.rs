//! The fence around a real shell. These need a kernel with Landlock.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::Fence;

/// A home with a checkout, a pool of two workspaces, and a fence that opens the first of them.
fn home() -> (TempDir, Fence) {
    let home = TempDir::new().unwrap();
    let path = home.path();
    for folder in ["my code/repo", "pool/one", "pool/two", "cache"] {
        fs::create_dir_all(path.join(folder)).unwrap();
        fs::write(path.join(folder).join("file"), "old").unwrap();
    }
    fs::write(path.join("settings"), "old").unwrap();
    fs::write(path.join("shared"), "old").unwrap();
    symlink("my code/repo", path.join("link")).unwrap();

    let fence = Fence {
        closed: ["link", "pool", "not/yet", "shared", "cache/file"]
            .map(|name| path.join(name))
            .into(),
        open: vec![path.join("pool/one"), path.join("pool/missing")],
    };
    (home, fence)
}

fn succeeds(script: &str) -> bool {
    let (home, fence) = home();
    let mut shell = Command::new("sh");
    shell
        .args(["-c", script])
        .current_dir(home.path())
        .stderr(Stdio::null());

    let status = super::spawn(&fence, &mut shell).unwrap().wait().unwrap();
    fs::write(home.path().join("pool/two/file"), "the starter is free").unwrap();
    status.success()
}

#[test]
fn closed_folders_cannot_be_changed_by_any_way_in() {
    for script in [
        "echo x >'my code/repo/file'",
        "echo x >link/new",
        "rm link/file",
        "mkdir link/folder",
        "mv link/file cache",
        "mv 'my code' cache",
        "echo x >>pool/two/file",
        "mkdir pool/missing",
        "mkdir not",
        "echo x >shared",
        "ln -s ../two pool/one/way && echo x >pool/one/way/file",
        "ln pool/two/file pool/one/linked",
        "setsid -w sh -c 'echo x >link/file'",
    ] {
        assert!(!succeeds(script), "{script}");
    }
}

#[test]
fn all_else_stays_writable() {
    for script in [
        "cat link/file >/dev/null",
        "mkdir -p pool/one/a/b && echo x >pool/one/a/b/c && rm -r pool/one/a",
        "echo x >settings",
        "echo x >cache/new && mv cache/new cache/file",
        "ln cache/file pool/one/linked",
        "mv pool/one/file cache/moved",
    ] {
        assert!(succeeds(script), "{script}");
    }
}
