//! `owner` and `audit`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use crate::guard::{FILE, PLAN};
use crate::support::{BINARY, Run, Scratch};

fn repo() -> Scratch {
    let files = [
        "src/api/a.ts",
        "src/api/gone.ts",
        "src/api/moved.ts",
        "src/ui/b.ts",
        "README.md",
    ];
    let mut files: Vec<(&str, &str)> = files.iter().map(|file| (*file, *file)).collect();
    files.extend([(FILE, PLAN), (".gitignore", "*.log\n")]);
    Scratch::repo(&files)
}

/// The stray paths in the JSON of an audit.
pub fn stray(run: &Run) -> Vec<String> {
    run.json()["stray"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stray| stray["path"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn owner_names_the_entry_or_the_reason() {
    let scratch = repo();
    let paths = [
        "src/api/client.ts",
        "src/ui/",
        "src/ui/../api/gen/a.ts",
        ".agents/ui.md",
        "Cargo.lock",
        ".git/config",
        "../x",
    ];
    let expected = "\
src/api/client.ts belongs to `api` (by `src/api/**`) and `ui` (by `src/api/client.ts`)
src/ui/ belongs to `ui` (by `src/ui/**`)
src/ui/../api/gen/a.ts → src/api/gen/a.ts has no owner: `!src/api/gen/**` takes it from `api`
.agents/ui.md belongs to `ui` (its journal)
Cargo.lock has no owner: no entry grants it; tools may rewrite it
.git/config is protected by `.git/**`
../x is outside the repository
";

    assert_eq!(
        scratch
            .run(&[&["owner", FILE], &paths[..]].concat())
            .success(),
        expected
    );

    let mut from_below = scratch.command(BINARY);
    from_below.current_dir(scratch.root.join("src/ui")).args([
        "owner",
        "../../t.team.yaml",
        "b.ts",
        "--format",
        "json",
    ]);
    let answer = json!({"path": "b.ts", "resolved": "src/ui/b.ts", "owners": [{"name": "ui", "entry": "src/ui/**"}], "reason": null, "generated": false});

    assert_eq!(
        Run::of(&mut from_below, "").json(),
        json!({"version": 1, "paths": [answer]})
    );
    assert!(
        scratch
            .pipe(&["owner", "-", "a"], "pattern: A")
            .failure(1)
            .contains("plan-shape")
    );
}

#[test]
fn audit_sees_every_kind_of_change() {
    let scratch = repo();
    assert_eq!(
        scratch.run(&["audit", FILE]).success(),
        "0 changed files, none outside the plan\n"
    );

    scratch.git(&["tag", "start"]);
    scratch.write("committed.txt", "x");
    scratch.commit();
    scratch.git(&["mv", "src/api/moved.ts", "src/ui/moved.ts"]);
    scratch.write("README.md", "staged, then put back");
    scratch.git(&["add", "README.md"]);
    scratch.write("README.md", "README.md");
    std::fs::remove_file(scratch.root.join("src/api/gone.ts")).unwrap();

    for file in [
        "src/api/a.ts",
        "src/api/client.ts",
        "src/api/gen/new.ts",
        "Cargo.lock",
        "ignored.log",
    ] {
        scratch.write(file, "changed");
    }

    scratch.write("teamplan.toml", "");
    let run = scratch.run(&["audit", FILE, "--base", "start"]);
    assert_eq!(run.code, 1);
    insta::assert_snapshot!(run.stdout);

    let as_ui = scratch.run(&["audit", FILE, "--teammate", "ui", "--format", "json"]);
    assert_eq!(
        as_ui.json()["groups"],
        json!([{"owners": ["ui"], "files": ["src/api/client.ts", "src/ui/moved.ts"]}])
    );
    assert_eq!(
        stray(&as_ui),
        [
            "README.md",
            "src/api/a.ts",
            "src/api/gen/new.ts",
            "src/api/gone.ts",
            "src/api/moved.ts",
            "teamplan.toml"
        ]
    );
}

#[test]
fn odd_names_are_audited_like_any_other() {
    let scratch = repo();
    let mut names = vec![
        &b"with space"[..],
        b"it's \"quoted\"",
        b"new\nline",
        b"-rf",
        b"back\\slash",
        b"\x1b[2J",
    ];
    // macOS refuses a name that is not UTF-8.
    names.extend(cfg!(target_os = "linux").then_some(&b"latin-\xe9"[..]));

    for name in &names {
        for folder in ["src/api", "cafe\u{301}", "lib"] {
            scratch.write(
                std::path::Path::new(folder).join(OsStr::from_bytes(name)),
                "x",
            );
        }
    }

    let run = scratch.run(&["audit", FILE, "--format", "json"]);
    assert_eq!(
        run.json()["groups"][0]["files"].as_array().unwrap().len(),
        2 * names.len()
    );
    assert!(stray(&run).len() == names.len() && stray(&run).contains(&"lib/new\nline".to_owned()));
    assert!(!scratch.run(&["audit", FILE]).stdout.contains('\x1b'));
}

#[test]
fn a_worktree_is_audited_from_inside_and_skipped_from_outside() {
    let scratch = repo();
    let worktree = ".claude/worktrees/agent-1";
    scratch.git(&["worktree", "add", "-q", "-b", "work", worktree]);
    scratch.write("src/api/a.ts", "the base moves on");
    scratch.git(&["commit", "-qam", "later"]);
    scratch.write(format!("{worktree}/src/ui/b.ts"), "mine");
    scratch.write(format!("{worktree}/README.md"), "not mine");
    scratch.git(&["-C", worktree, "commit", "-qam", "work"]);

    assert_eq!(scratch.run(&["audit", FILE]).code, 0);
    for plan in [scratch.root.join(FILE), FILE.into()] {
        let mut inside = scratch.command(BINARY);
        inside
            .current_dir(scratch.root.join(worktree))
            .arg("audit")
            .arg(plan)
            .args(["--base", "main", "--teammate", "ui", "--format", "json"]);

        assert_eq!(stray(&Run::of(&mut inside, "")), ["README.md"]);
    }
}

#[test]
fn audit_says_when_it_cannot_look() {
    let outside = Scratch::new();
    outside.write(FILE, PLAN);
    assert!(
        outside
            .run(&["audit", FILE])
            .failure(2)
            .contains("is not in a git repository")
    );

    outside.git(&["init", "-q"]);
    assert!(
        outside
            .run(&["audit", FILE])
            .stdout
            .contains("it is the plan, so commit it if the change is yours")
    );
    assert_eq!(
        repo().run(&["audit", FILE, "--base=--nope"]).failure(2),
        "error: git knows no commit called `--nope`\n"
    );
}

#[test]
fn a_root_below_the_checkout_makes_the_rest_stray() {
    let scratch = Scratch::repo(&[("app/t.team.yaml", PLAN)]);
    scratch.write("app/src/api/a.ts", "x");
    scratch.write("src/api/a.ts", "x");
    let audit = scratch
        .run(&[
            "audit",
            "app/t.team.yaml",
            "--root",
            "app",
            "--format",
            "json",
        ])
        .json();

    assert_eq!(
        (&audit["groups"][0]["files"], &audit["stray"][0]["reason"]),
        (&json!(["src/api/a.ts"]), &json!("is outside the root"))
    );
}

#[test]
fn a_clone_that_is_too_shallow_blames_nobody() {
    let scratch = repo();
    scratch.git(&["branch", "side"]);
    scratch.write("README.md", "changed on main");
    scratch.commit();
    scratch.git(&[
        "clone",
        "-q",
        "--depth=1",
        "--no-single-branch",
        &format!("file://{}", scratch.root.display()),
        "../clone",
    ]);
    let mut audit = scratch.command(BINARY);
    audit
        .current_dir(scratch.root.join("../clone"))
        .args(["audit", FILE, "--base", "origin/side"]);

    assert!(Run::of(&mut audit, "").failure(2).contains("too shallow"));
}

#[test]
fn a_file_that_was_only_touched_has_not_changed() {
    let scratch = repo();
    scratch.git(&["config", "diff.autoRefreshIndex", "false"]);
    Run::of(
        scratch
            .command("touch")
            .args(["-t", "200001010000", "README.md"]),
        "",
    )
    .success();

    assert_eq!(
        scratch.run(&["audit", FILE]).success(),
        "0 changed files, none outside the plan\n"
    );
}

#[test]
fn a_base_that_was_rewritten_blames_nobody() {
    let scratch = repo();
    for path in ["README.md", "src/ui/b.ts"] {
        scratch.write(path, "by the base");
        scratch.commit();
    }
    scratch.git(&["branch", "lane"]);

    // The base rewords one commit, squashes more into the other, and then changes the first file again.
    scratch.git(&["reset", "-q", "HEAD~"]);
    scratch.git(&["commit", "-q", "--amend", "-m", "reworded"]);
    scratch.write("README.md", "later");
    scratch.commit();

    scratch.git(&["switch", "-q", "lane"]);
    scratch.write("own.txt", "");
    scratch.commit();
    let run = scratch.run(&[
        "audit",
        FILE,
        "--base",
        "main",
        "--teammate",
        "api",
        "--format",
        "json",
    ]);
    assert_eq!(stray(&run), ["own.txt"]);
}

#[test]
fn an_audit_without_a_base_names_the_commits_that_it_leaves_out() {
    let scratch = repo();
    let unaudited =
        || scratch.run(&["audit", FILE, "--format", "json"]).json()["unaudited"].clone();
    assert_eq!(unaudited(), json!(null));

    let base = scratch.git(&["rev-parse", "--short", "HEAD"]);
    scratch.write("README.md", "by a teammate");
    scratch.commit();
    assert_eq!(unaudited(), json!({"base": base.trim(), "commits": 1}));
    assert!(
        scratch
            .run(&["audit", FILE])
            .success()
            .contains(base.trim())
    );
}
