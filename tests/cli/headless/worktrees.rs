//! Isolated teammates: the branch, setup, commits, audits, merges and conflicts.

use super::*;

const ISOLATED: &str = "
teammates:
  - {name: a, exclusive_write: [a/, README.md], isolation: worktree}
  - {name: b, exclusive_write: [b/, README.md], isolation: worktree}
  - {name: c, exclusive_write: c/}";
const FORK: &str = "
tasks:
  - {id: one, subject: Build one, owner: a}
  - {id: two, subject: Build two, owner: b}
  - {id: join, subject: Join them, owner: c, blocked_by: [one, two]}";
const ALL_DONE: &str = "one done, two done, join done";

impl Team {
    #[track_caller]
    fn assert_tidy(&self) {
        assert_eq!(
            self.git(&["status", "--short", "--branch"]),
            "## teamplan/t\n?? run.sh\n?? t.team.yaml\n"
        );
        assert_eq!(
            self.git(&["branch", "--format=%(refname:short)"]),
            "main\nteamplan/t\n"
        );
        assert!(!self.root.join(".claude").exists());
    }

    /// A run in which `two` has conflicted with `one`.
    fn in_conflict() -> (Self, Run) {
        let team = Self::new(&[ISOLATED, FORK]);
        let run = team
            .part("one", "write README.md")
            .part(
                "two",
                &format!("write README.md; write b/begun; {AFTER_ONE}"),
            )
            .go(&[]);
        (team, run)
    }
}

#[test]
fn each_task_sees_its_blockers_work_and_all_of_it_is_merged() {
    let last = "  - {id: last, subject: Build last, owner: a, blocked_by: join}";
    let team = Team::new(&[
        "setup: touch prepared",
        "generated: deps.lock",
        ISOLATED,
        FORK,
        last,
    ]);
    team.hook("pre-commit", "exit 1");
    team.part("one", "test -f prepared && write a/one; write deps.lock");
    team.part(
        "two",
        &format!("{AFTER_ONE}; test ! -e a/one && write 'b/*'"),
    );
    team.part("join", "test -f a/one && test -f 'b/*' && write c/join");
    team.part(
        "last",
        "test -f c/join && git mv a/one a/moved; rm README.md",
    );

    assert_ended(&team.go(&[]), 0, "one done, two done, join done, last done");
    assert_eq!(team.landed(), "README.md a/moved b/* c/join deps.lock");
    assert_eq!(
        team.git(&["log", "-1", "--format=%B"]),
        "Build last\n\nreport of last\n\nTeam: t\nTeammate: a\nPlan task: last\n\n"
    );

    team.assert_tidy();
}

#[test]
fn a_commit_holds_only_its_owners_paths() {
    let team = Team::new(&[
        "teammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/},
                     {name: c, exclusive_write: c/, isolation: worktree}]",
        "tasks: [{id: one, subject: Build one, owner: a}, {id: two, subject: Build two, owner: b},
                 {id: three, subject: Build three, owner: c, blocked_by: two}]",
    ]);
    team.part("one", "write a/one; await 'test -f ~/staged'");
    team.part(
        "two",
        &format!("write b/two; git add b; touch ~/staged; {AFTER_ONE}"),
    )
    .go(&[])
    .success();

    assert_eq!(
        team.git(&["log", "--name-only", "--format=%s", "main.."]),
        "Build two\n\nb/two\nBuild one\n\na/one\n"
    );
}

#[test]
fn a_dirty_tree_is_refused() {
    let team = Team::new(&[ISOLATED, FORK]);
    for path in ["README.md", "notes"] {
        team.write(path, "the user's");
    }

    for arguments in [&[][..], &["--dry-run"]] {
        assert_says(
            &team.go(arguments).failure(2),
            &["needs a clean tree", "`README.md` and `notes`"],
        );
    }

    assert_eq!(
        (team.started(), team.git(&["branch"])),
        (String::new(), "* main\n".to_owned())
    );
}

#[test]
fn a_second_run_accepts_the_teams_unfinished_work_and_none_of_the_users() {
    let team = Team::new(&[ISOLATED, FORK]);
    team.part("join", "write c/$try; [ $try = 2 ] || exit 1");
    assert_ended(&team.go(&[]), 1, "one done, two done, join failed");

    team.write("notes", "the user's");
    assert_says(&team.go(&[]).failure(2), &["or remove `notes`\n"]);

    team.git(&["add", "notes"]);
    team.git(&["commit", "-m", "Add notes"]);
    assert_ended(&team.go(&[]), 0, ALL_DONE);
    assert_eq!(team.landed(), "c/1 c/2 notes");
}

#[test]
fn a_failed_setup_or_audit_keeps_the_worktree_and_merges_nothing() {
    let team = Team::new(&["setup: test -f ~/ready", ISOLATED, FORK]);
    assert_says(
        &team.go(&[]).stderr,
        &["`two` failed: the setup command `test -f ~/ready` failed"],
    );
    assert_eq!(team.started(), "");

    team.write(team.home.join("ready"), "");
    let run = team.part("two", "write b/two; write a/stray").go(&[]);
    assert_ended(&run, 1, "one done, two failed, join blocked");
    assert_says(
        &run.stdout,
        &[&format!(
            "Worktrees kept\n  `two`: {}\n",
            team.workspace("two").display()
        )],
    );
    assert_eq!(team.landed(), "");
    assert_eq!(
        team.git(&["show", &format!("{}:a/stray", team.kept("strays"))]),
        "two\n"
    );

    assert_ended(&team.part("two", "").go(&[]), 0, ALL_DONE);
    assert_says(&team.prompt("two", 2), &["a/stray belongs to `a`"]);
    assert_eq!(team.landed(), "b/two");
}

#[test]
fn a_conflict_never_reaches_the_checkout_and_the_next_run_goes_on_from_the_new_base() {
    let (team, run) = Team::in_conflict();
    assert_ended(&run, 1, "one done, two failed, join blocked");
    assert_says(&run.stdout, &["conflicts with `teamplan/t` in `README.md`"]);
    assert_eq!(team.read("README.md"), "one\n");

    assert_ended(
        &team.part("two", "echo two >>README.md").go(&[]),
        0,
        ALL_DONE,
    );
    assert_eq!(team.read("README.md"), "one\ntwo\n");
    assert_eq!(team.landed(), "README.md b/begun");
    team.assert_tidy();
}

#[test]
fn a_restart_leaves_a_kept_worktree_alone() {
    let (team, _) = Team::in_conflict();
    let kept = team.workspace("two");
    assert_ended(
        &team.part("two", "write b/two").go(&["--restart"]),
        0,
        ALL_DONE,
    );
    assert_eq!(fs::read_to_string(kept.join("b/begun")).unwrap(), "two\n");
}

#[test]
fn a_merge_waits_for_a_task_in_the_checkout_that_may_write_the_same_file() {
    let team = Team::new(&[
        "teammates: [{name: a, exclusive_write: list, isolation: worktree}, {name: b, exclusive_write: list},
                     {name: c, exclusive_write: c/}]",
        "tasks: [{id: one, subject: Build one, owner: a}, {id: two, subject: Build two, owner: b}]",
    ]);
    team.write("list", "1\n2\n3\n4\n5\n");
    team.commit();
    team.part("one", r"printf 'one\n2\n3\n4\n5\n' >list");
    team.part(
        "two",
        r#"echo two >>list; await 'grep -q passed .git/teamplan/t/run.json'; sleep 0.3"#,
    );

    assert_ended(&team.go(&[]), 0, "one done, two done");
    assert_eq!(team.read("list"), "one\n2\n3\n4\n5\ntwo\n");
}

#[test]
fn a_run_killed_in_a_merge_resumes_and_repeats_no_task() {
    let kill_run = "touch ~/killed; kill -s KILL $(cat ~/run)";
    let moves_branch = r#"grep -q " refs/heads/teamplan/t$" && test -f a/one"#;
    for (hook, script) in [
        // Alone, while git is moving the team's branch.
        (
            "reference-transaction",
            format!("if {moves_branch}; then {kill_run}; sleep 1; fi"),
        ),
        // After the merge, and before it is recorded.
        (
            "post-merge",
            format!("if test -d .git && test -f b/two; then {kill_run}; fi"),
        ),
    ] {
        let team = Team::new(&[ISOLATED, FORK]);
        team.hook(hook, &format!("test -f ~/killed && exit\n{script}"));
        team.part("one", "run_id >~/run; write a/one")
            .part("two", &format!("write b/two; {AFTER_ONE}"));
        assert_eq!(team.go(&[]).code, -1, "{hook}");
        assert_ended(&team.go(&[]), 0, ALL_DONE);
        assert_eq!(
            (
                team.landed().as_str(),
                team.started().matches("one").count()
            ),
            ("a/one b/two", 1),
            "{hook}"
        );
        assert!(
            hook == "reference-transaction" || team.started().matches("two").count() == 1,
            "{hook}"
        );

        team.assert_tidy();
    }
}

#[test]
fn a_file_that_git_ignores_outlives_its_worktree() {
    let team = Team::new(&[ISOLATED, FORK]);
    let run = team
        .part("one", "write a/keys.local; write notes.local; write a/old.local; touch -t 200001010000 a/old.local")
        .go(&[]);
    assert_says(
        &run.stderr,
        &["no commit will have; `.git/teamplan/t/ignored/one/1` has a copy"],
    );

    for path in ["a/keys.local", "notes.local", "a/old.local"] {
        assert_eq!(
            team.read(&format!(".git/teamplan/t/ignored/one/1/{path}")),
            "one\n"
        );
    }
}

#[test]
fn the_teams_branch_is_returned_to_and_never_reset() {
    let team = Team::new(&[ISOLATED, FORK]);
    team.part("one", "write a/one")
        .part("join", "[ $try -gt 1 ] && test -f a/one || exit 1")
        .go(&[]);
    team.git(&["switch", "main"]);

    assert_says(
        &team.go(&["--restart"]).failure(2),
        &["`teamplan/t` has commits that `HEAD` lacks"],
    );

    team.git(&["branch", "--move", "teamplan/t", "aside"]);
    assert_says(
        &team.go(&[]).failure(2),
        &["`teamplan/t` is gone", "`git branch teamplan/t "],
    );

    team.git(&["branch", "--move", "aside", "teamplan/t"]);
    assert_ended(&team.go(&[]), 0, ALL_DONE);

    team.assert_tidy();
}

#[test]
fn a_merge_overwrites_neither_a_failed_tasks_work_nor_an_ignored_file() {
    let team = Team::new(&[
        "teammates: [{name: a, exclusive_write: [list, .gitignore, '*.local'], isolation: worktree}, {name: b, exclusive_write: list}]",
        "tasks: [{id: one, subject: Build one, owner: a}, {id: two, subject: Build two, owner: b}]",
    ]);
    team.write("list", "1\n2\n3\n4\n5\n");
    team.commit();
    team.write("keys.local", "the user's");
    team.part(
        "one",
        r"printf 'one\n2\n3\n4\n5\n' >list; write .gitignore '*.other'; write keys.local",
    );
    team.part("two", "[ $try = 2 ] || { echo two >>list; exit 1; }");

    assert_ended(&team.go(&[]), 1, "one failed, two failed");
    let run = team.go(&[]);
    assert_ended(&run, 1, "one failed, two done");
    assert_says(
        &run.stderr,
        &["its work cannot enter the checkout", "keys.local"],
    );
    assert_eq!(team.read("keys.local"), "the user's");

    fs::remove_file(team.root.join("keys.local")).unwrap();
    assert_ended(&team.go(&[]), 0, "one done, two done");
    assert_eq!(
        (
            team.read("list").as_str(),
            team.started().matches("one").count()
        ),
        ("one\n2\n3\n4\n5\ntwo\n", 1)
    );
}

#[test]
fn a_root_below_the_top_of_the_checkout_is_the_root_in_a_worktree_too() {
    let team = Team::new(&[ISOLATED, FORK]);
    team.write("app/main", "");
    team.commit();
    team.git(&["mv", PLAN, "app"]);
    team.run(&[
        "emit",
        "app/t.team.yaml",
        "--root",
        "app",
        "--format",
        "headless",
        "-o",
        "run.sh",
    ])
    .success();
    team.commit();
    team.part("one", "write a/one")
        .part("join", "test -f a/one && write c/join");

    assert_ended(&team.go(&[]), 0, ALL_DONE);
    assert_eq!(team.landed(), "app/a/one app/c/join");
}

#[test]
fn a_run_does_not_start_inside_a_tasks_worktree() {
    let team = Team::new(&[ISOLATED, FORK]);
    team.commit();
    team.part("two", "exit 1").go(&[]);
    let inside = Run::of(
        team.shell()
            .arg("run.sh")
            .current_dir(team.workspace("two")),
        "",
    );

    assert_says(&inside.failure(2), &["this is the worktree of a task"]);
}

#[test]
fn work_that_a_merge_cannot_carry_fails_its_task_and_keeps_its_worktree() {
    for (work, kept, problem) in [
        (
            "write b/own/x; cd b/own; git init -q; git add x; git commit -qm x",
            "b/own/x",
            "exist only in this worktree",
        ),
        (
            r#"write b/x; write "$(printf 'b/caf\351')" || write stray"#,
            "b/x",
            "failed",
        ),
    ] {
        let team = Team::new(&["setup: echo two >prepared", ISOLATED, FORK]);
        let run = team.part("two", work).go(&[]);
        assert_ended(&run, 1, "one done, two failed, join blocked");
        assert_says(&run.stderr, &[problem]);
        assert_eq!(
            (
                team.landed(),
                fs::read_to_string(team.workspace("two").join(kept)).unwrap()
            ),
            (String::new(), "two\n".to_owned())
        );
    }
}

#[test]
fn a_run_that_leaves_work_off_the_branch_fails() {
    let team = Team::new(&[ISOLATED, FORK]);
    let run = team.part("join", "write a/late").go(&[]);
    assert_ended(&run, 1, ALL_DONE);
    assert_says(&run.stdout, &["No task has committed `a/late`"]);
}

#[test]
fn a_file_can_become_a_folder_and_no_merge_needs_a_signature() {
    let team = Team::new(&[ISOLATED, FORK]);
    team.write("c/f", "");
    team.commit();
    team.git(&["config", "merge.verifySignatures", "true"]);
    assert_ended(
        &team
            .part("one", "write a/one")
            .part("join", "git rm -q c/f; write c/f/x")
            .go(&[]),
        0,
        ALL_DONE,
    );
    assert_eq!(team.landed(), "a/one c/f c/f/x");
}

#[test]
fn an_edit_after_a_kill_is_the_users_if_no_task_was_at_work_in_the_checkout() {
    let team = Team::new(&[ISOLATED, FORK]);
    let after_two =
        r#"await 'grep -q \"done\" "$(git rev-parse --git-common-dir)/teamplan/t/run.json"'"#;
    team.part(
        "one",
        &format!("[ $try = 2 ] || {{ {after_two}; kill -s KILL $(run_id); }}"),
    );

    assert_eq!(team.go(&[]).code, -1);

    team.write("c/mine", "the user's");
    assert_says(
        &team.go(&[]).failure(2),
        &["needs a clean tree", "`c/mine`"],
    );
}
