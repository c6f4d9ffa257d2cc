//! Paths as Windows and macOS spell them. The spellings of Windows itself are tested in `src/os/platform`.

use std::fs;

use serde_json::json;

use crate::guard::decision;
use crate::support::{Run, Scratch};

const FILE: &str = "t.team.yaml";
const PLAN: &str = "\
team_name: t
teammates:
  - {name: api, exclusive_write: ['**', '!web/**', '!gen/**']}
  - {name: web, exclusive_write: [web/**]}
";

fn repo() -> Scratch {
    Scratch::repo(&[(FILE, PLAN), ("web/é.ts", ""), ("docs/memory.md", "")])
}

/// teamplan asks whether `.GIT` exists, so this passes for such a disk on any system.
fn repo_that_ignores_case() -> Scratch {
    let repo = repo();
    fs::create_dir_all(repo.root.join(".GIT")).unwrap();
    repo
}

fn write(repo: &Scratch, teammate: &str, path: &str) -> Run {
    let event = json!({
        "hook_event_name": "PreToolUse",
        "cwd": repo.root,
        "agent_type": teammate,
        "tool_name": "Write",
        "tool_input": {"file_path": path},
    });
    repo.pipe(&["guard", FILE], event.to_string())
}

#[test]
fn where_case_is_ignored_a_path_is_judged_as_the_disk_spells_it() {
    let repo = repo_that_ignores_case();
    let from_outside = format!("{}/Web/new.ts", repo.root.display()).replace("/work/", "/WORK/");

    for path in ["WEB/É.TS", "Web/new.ts", &from_outside] {
        let denial = decision(write(&repo, "api", path));
        assert!(denial.contains("belongs to `web`"), "{path}: {denial}");
        assert_eq!(decision(write(&repo, "web", path)), "silent");
    }
    assert_eq!(
        repo.run(&["owner", FILE, "WEB/É.TS"]).success(),
        "WEB/É.TS → web/é.ts belongs to `web` (by `web/**`)\n"
    );
}

#[test]
fn where_case_is_ignored_a_new_file_cannot_take_a_withheld_name() {
    let repo = repo_that_ignores_case();
    for (path, entry) in [
        ("Teamplan.toml", "`teamplan.toml`"),
        (".Claude/Settings.json", "`.claude/settings*.json`"),
        (".Agents/web.md", "`.agents/*.md`"),
        ("GEN/a.ts", "`!gen/**`"),
    ] {
        let denial = decision(write(&repo, "api", path));
        assert!(
            denial.starts_with("deny") && denial.contains(entry),
            "{denial}"
        );
    }

    for path in ["README.md", "docs/memory.md", ".agents/api.md"] {
        assert_eq!(decision(write(&repo, "api", path)), "silent", "{path}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn where_case_counts_another_spelling_is_another_file() {
    let repo = repo();
    for path in ["WEB/é.ts", "Teamplan.toml", "GEN/a.ts"] {
        assert_eq!(decision(write(&repo, "api", path)), "silent", "{path}");
    }
}

#[test]
fn the_guard_denies_a_path_that_it_cannot_place() {
    let repo = repo();
    for path in [
        r"C:\work\web\a.ts",
        "c:/work/web/a.ts",
        r"\\?\C:\a",
        r"\\wsl$\a\b",
        "~/work/a",
        "web\0/a",
    ] {
        for caller in ["api", "team-lead"] {
            let error = write(&repo, caller, path).failure(2);
            assert!(error.contains("cannot place"), "{error}");
        }
    }
}
