//! What the hooks and tools of real projects do to a run.

use super::*;

#[test]
fn a_hook_runs_again_for_as_long_as_its_formatters_mend_something() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.hook(
        "pre-commit",
        "grep -qs untidy a/one || exit 0; sed 1d a/one >$TMPDIR/tidier; cp $TMPDIR/tidier a/one; exit 1",
    );
    team.part(
        "one",
        "for line in untidy untidy untidy tidy; do append a/one $line; done",
    );

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.on_branch("a/one").trim(), "tidy");
}

#[test]
#[ignore = "slow"]
fn formatters_that_never_agree_fail_the_task() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.hook(
        "pre-commit",
        "git diff --cached --quiet -- a && exit; echo more >>a/one; exit 1",
    );

    team.assert_ended(&team.go(&[]), 1, "one failed, two done");
}

#[test]
fn a_report_is_wrapped_for_a_hook_that_refuses_long_lines() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.hook("commit-msg", r#"! grep -qE '.{81}' "$1""#);
    let run = team
        .part("one", "say=$(seq -f 'word%g' 40 | xargs)")
        .go(&[]);

    team.assert_ended(&run, 0, BOTH_DONE);
    let messages = team.git(&["log", "--format=%B", "main..teamplan/t"]);
    assert_eq!(messages.matches("word").count(), 40);
    assert!(messages.lines().all(|line| line.len() <= 80));
}

#[test]
fn caches_outside_a_tasks_paths_fail_nothing_and_are_named_by_their_folders() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    let files =
        "a/one b/__pycache__/x.pyc node_modules/x/index.js node_modules/x/node_modules/y/index.js";
    let part = format!("for file in {files}; do write $file; done");

    team.assert_ended(&team.part("one", &part).go(&[]), 0, BOTH_DONE);
    assert_eq!(team.landed(), "a/one b/two");
    assert_says(
        &team.run(&["report", PLAN]).success(),
        &["`b/__pycache__/`", "`node_modules/`"],
    );
}

#[test]
fn the_report_counts_the_paths_that_it_has_no_room_for() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    let part = "for n in $(seq 52); do write a/$n; done; for n in $(seq 23); do write b/$n/__pycache__/x.pyc; done";

    team.assert_ended(&team.part("one", part).go(&[]), 0, BOTH_DONE);
    assert_says(
        &team.run(&["report", PLAN]).success(),
        &["` and 2 more\n", "__pycache__/` and 3 more\n"],
    );
}

#[test]
fn the_patch_to_accept_has_only_the_changed_settings_and_a_long_one_is_kept_whole() {
    let manifest =
        "[project]\nname = 'shop' # Kept short.\nversion = '1'\n\n[tool.pytest]\nstrict = true\n";
    let plan = [
        PRIVATE,
        TEAMMATES,
        &verified("grep -q 3000 a/tests/data", "true"),
    ];
    let files = [("a/pyproject.toml", manifest), ("a/tests/data", "0\n")];
    let team = Team::with_files(&plan, &files);
    team.part(
        "one",
        "append a/pyproject.toml 'quiet = true'; seq 0 3000 >a/tests/data",
    );

    team.assert_ended(&team.go(&[]), 1, "one failed, two done");
    let patch = team.sh("cat .git/teamplan/t/logs/one/1/old-tests.patch");
    assert_says(&patch, &["+quiet = true", "+3000"]);
    assert!(!patch.contains("Kept short"), "{patch}");
}

#[test]
fn a_package_that_python_is_to_run_has_to_be_there_unless_a_task_may_write_it() {
    let python = "#!/bin/sh\ntest -e \"$2.py\" && exit\necho \"$0: No module named $2\"; exit 1\n";
    let run = |plan: &[&str]| {
        let team = Team::with_files(plan, &[("python", python), ("pyproject.toml", "")]);
        team.sh("chmod +x python; git commit -qam 'Add a Python'");
        team.write(".venv/bin/pytest", "");
        let run = team.part("one", "write a/one; write shop.py").go(&[]);
        (run.code, team.started().is_empty())
    };
    let grant = "workspace: private\nunowned: grant";

    assert_eq!(
        run(&[PRIVATE, "verify: ./python -m shop", TEAMMATES, PAIR]),
        (2, true)
    );
    assert_eq!(
        run(&[grant, TEAMMATES, &verified("./python -m pytest", "true")]),
        (2, true)
    );
    assert_eq!(
        run(&[grant, "verify: ./python -m shop", TEAMMATES, PAIR]),
        (0, false)
    );
}
