//! Puts a recorded run back as its release left it. `fixtures/README.md` describes the parts.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use crate::saved::recording::{fill_placeholders, pool, restore_folder};
use crate::support::{Run, Scratch};

pub fn restore(recording: &Path) -> Scratch {
    let scratch = Scratch::new();
    restore_history(&scratch, recording);
    restore_checkouts(&scratch, recording);
    restore_files(&scratch, recording);
    scratch
}

fn restore_history(scratch: &Scratch, recording: &Path) {
    scratch.git(&["init", "-q", "-b", "main"]);
    let history = fs::read(recording.join("history.fast-export")).unwrap();
    Run::of(scratch.command("git").arg("fast-import"), history).success();

    if let Ok(pack) = fs::read(recording.join("unreachable.pack")) {
        Run::of(scratch.command("git").arg("unpack-objects"), pack).success();
    }
}

fn restore_checkouts(scratch: &Scratch, recording: &Path) {
    for line in lines(scratch, &recording.join("checkouts.tsv")) {
        match line.split_once('\t').unwrap() {
            (".", branch) => scratch.git(&["checkout", "-q", "--force", branch]),
            (folder, head) => scratch.git(&["worktree", "add", "-q", folder, head]),
        };
    }
}

fn restore_files(scratch: &Scratch, recording: &Path) {
    for (part, target) in [
        ("state", Path::new(".git/teamplan")),
        ("git", Path::new(".git")),
        ("uncommitted", Path::new("")),
        ("pool", &pool(scratch)),
    ] {
        let folder = recording.join(part);
        if folder.exists() {
            restore_folder(scratch, &folder, target);
        }
    }

    for path in lines(scratch, &recording.join("deleted.txt")) {
        fs::remove_file(scratch.root.join(path)).unwrap();
    }

    // The state knows the user's own changes by their size and time, and git keeps no times.
    for line in lines(scratch, &recording.join("modified.tsv")) {
        let (path, nanoseconds) = line.split_once('\t').unwrap();
        let time = UNIX_EPOCH + Duration::from_nanos(nanoseconds.parse().unwrap());
        let file = File::open(scratch.root.join(path)).unwrap();
        file.set_modified(time).unwrap();
    }
}

/// The lines of a recorded list. A list that would be empty has no file.
fn lines(scratch: &Scratch, list: &Path) -> Vec<String> {
    let text = fs::read_to_string(list).unwrap_or_default();
    let text = fill_placeholders(scratch, &text);
    text.lines().map(str::to_owned).collect()
}
