//! Entries that mean what their author meant, in `check` and in the guard.

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::guard::{FILE, write_event};
use crate::handoffs::may_write;
use crate::support::{BINARY, Run, Scratch};

fn plan(first: &str, second: &str) -> String {
    format!(
        "team_name: t\nteammates:\n- {{name: a, exclusive_write: [{first}]}}\n- {{name: b, exclusive_write: [{second}]}}\n"
    )
}

fn findings(scratch: &Scratch, flags: &[&str]) -> String {
    let arguments = [&["check", "--format", "short"], flags].concat();
    scratch.run(&arguments).stdout
}

#[test]
fn brackets_are_part_of_a_name_that_exists() {
    let scratch = Scratch::new();
    for (entry, existing, owned, not_owned) in [
        (
            "t-[group]/*.vue",
            "t-[group]/a.vue",
            "t-[group]/new.vue",
            "t-g/a.vue",
        ),
        (
            "[lang]-[ed]",
            "[lang]-[ed]/a",
            "[lang]-[ed]/[id]/b",
            "l-e/a",
        ),
        (
            "feed[.]xml.{ts,js}",
            "feed[.]xml.ts",
            "feed[.]xml.ts",
            "feed.xml.ts",
        ),
        (
            "d-[[...rest]]/v[0-4]",
            "d-[[...rest]]/a",
            "d-[[...rest]]/v3",
            "d-[[...rest]]/v5",
        ),
    ] {
        scratch.write(existing, "");
        scratch.write(FILE, plan(&format!("'{entry}'"), "b/"));

        assert!(may_write(&scratch, "a", owned), "{entry}");
        assert!(!may_write(&scratch, "a", not_owned), "{entry}");
    }
}

#[test]
fn the_config_protects_a_name_with_brackets() {
    let scratch = Scratch::new();
    scratch.write("app/feed[.]xml.ts", "");
    scratch.write("teamplan.toml", "protected = ['app/feed[.]xml.ts']");
    scratch.write(FILE, plan("app/", "b/"));

    assert!(!may_write(&scratch, "a", "app/feed[.]xml.ts"));
    assert!(may_write(&scratch, "a", "app/feed.xml.ts"));
}

#[test]
fn a_new_name_may_be_a_folder_where_nobody_else_has_its_paths() {
    let scratch = Scratch::new();
    let second = "'**/*.md', lib/**, '!lib/Shop.API'";
    scratch.write(
        FILE,
        plan("src/Billing, .github, lib/Shop.API, Makefile", second),
    );

    for (teammate, path, expected) in [
        ("a", "src/Billing/Invoice.cs", true),
        ("a", ".github/workflows/ci.yml", true),
        ("a", "lib/Shop.API/Program.cs", true),
        ("b", "lib/Shop.API/Program.cs", false),
        ("a", "src/Billing/notes.md", false),
        ("b", "src/Billing/notes.md", true),
        ("a", "Makefile/x", false),
    ] {
        let found = may_write(&scratch, teammate, path);
        assert_eq!(found, expected, "{teammate} {path}");
    }
}

#[test]
fn a_staged_link_is_followed_as_it_is_staged() {
    let scratch = Scratch::repo(&[("AGENTS.md", "")]);
    let link = scratch.root.join("CLAUDE.md");
    symlink("AGENTS.md", &link).unwrap();
    scratch.write(FILE, plan("CLAUDE.md", "AGENTS.md"));
    scratch.git(&["add", "-A"]);
    fs::remove_file(link).unwrap();

    assert!(findings(&scratch, &["--staged"]).contains("linked-path"));
    assert_eq!(findings(&scratch, &[]), "");
}

#[test]
fn a_file_in_the_wrong_folder_is_found_in_a_small_repository_only() {
    let scratch = Scratch::repo(&[
        (
            FILE,
            &plan("tests/refunds.py, tests/twice.py", "tests/cli/"),
        ),
        ("tests/cli/deep/refunds.py", ""),
        ("tests/cli/twice.py", ""),
        ("tests/cli/deep/twice.py", ""),
    ]);
    for number in 0..1_000 {
        scratch.write(format!("vendor/{number}.py"), "");
    }
    let check = || scratch.run(&["check", FILE, "--format", "json"]).json();
    assert_eq!(check()["findings"], json!([]));

    scratch.write(".gitignore", "vendor/\n");
    let report = check();
    assert_eq!(report["summary"]["warnings"], 1, "{report}");
    assert_eq!(
        report["findings"][0]["witness"],
        "tests/cli/deep/refunds.py"
    );
}

#[test]
fn a_clean_check_and_the_guard_start_no_git() {
    let scratch = Scratch::repo(&[(FILE, &plan("api/refunds.py", "ui/")), ("ui/cart.py", "")]);
    let git = scratch.home.join("git");
    let started = scratch.home.join("git.started");
    scratch.write(&git, "#!/bin/sh\n: >\"$0.started\"\n");
    fs::set_permissions(&git, fs::Permissions::from_mode(0o755)).unwrap();

    let run = |arguments: &[&str], input: &str| {
        let mut command = scratch.command(BINARY);
        Run::of(command.env("PATH", &scratch.home).args(arguments), input)
    };
    let write = write_event(&scratch, "a", "api/refunds.py");

    run(&["check", "--strict"], "").success();
    assert_eq!(run(&["guard", FILE], &write.to_string()).success(), "");
    assert!(!started.exists());

    // A command that does need git shows that the stand-in would have been found.
    run(&["check", "--staged"], "");
    assert!(started.exists());
}

/// A plan in which every task but the first misspells its blocker.
fn with_misspelt_blockers(tasks: usize) -> String {
    let mut plan = plan("a/", "b/") + "tasks:\n- {id: t0, subject: Build, owner: b}\n";
    for id in 1..tasks {
        let blocker = id / 2;
        writeln!(
            plan,
            "- {{id: t{id}, subject: Build, owner: a, blocked_by: tt{blocker}}}"
        )
        .unwrap();
    }
    plan
}

#[test]
fn every_misspelt_blocker_of_a_large_plan_gets_its_fix_at_once() {
    let plan = with_misspelt_blockers(1000);
    let run = Scratch::new().pipe(&["check", "-", "--format", "json"], plan);
    assert_eq!(run.stdout.matches("did you mean").count(), 999);
}

#[test]
#[ignore = "slow"]
fn blockers_too_many_to_look_up_are_all_reported_and_left_as_they_are() {
    let plan = with_misspelt_blockers(3000);
    let arguments = ["check", "-", "--unsafe-fixes", "--format", "short"];
    let run = Scratch::new().pipe(&arguments, &plan);

    assert_eq!(run.stderr.matches("[unknown-task]").count(), 2999);
    assert!(run.stdout == plan);
}

#[test]
fn an_ignored_file_that_git_tracks_is_no_finding() {
    let task = "tasks: [{id: x, subject: Build it, owner: a, files: [dist/app.js]}]";
    let plan = format!("team_name: t\nteammates: [{{name: a, exclusive_write: dist/}}]\n{task}");
    let scratch = Scratch::repo(&[(FILE, &plan), (".gitignore", "dist/"), ("dist/app.js", "")]);
    assert!(findings(&scratch, &[]).contains("ignored-file"));

    scratch.git(&["add", "--force", "dist"]);
    for form in ["--refresh", "--split-index", "--index-version=4"] {
        scratch.git(&["update-index", form]);
        assert!(!findings(&scratch, &[]).contains("ignored-file"), "{form}");
    }
}
