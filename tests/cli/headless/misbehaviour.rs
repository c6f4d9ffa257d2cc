//! Agents that give up, do nothing, wipe finished work or get in each other's way, in each kind of run.

use super::*;

const KINDS: [&str; 2] = ["workspace: shared", PRIVATE];
const APART: &str = "  - {id: apart, subject: Build apart, owner: c}";
/// With `APART`, gives a shared run a branch, while `a` and `b` still work in the checkout.
const WITH_BRANCH: &str =
    "teammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/},
                                       {name: c, exclusive_write: c/, isolation: worktree}]";

impl Team {
    /// A chain in which `one` changes a file that is committed, and adds another.
    fn with_finished_work(kind: &str) -> Self {
        let team = Self::new(&[kind, TEAMMATES, CHAIN]);
        team.write("a/old", "old\n");
        team.commit();
        team.part("one", "write a/old; write a/new");
        team
    }

    /// A file of the team's work, wherever this kind of run leaves it.
    fn result(&self, kind: &str, path: &str) -> String {
        if kind == PRIVATE {
            self.on_branch(path)
        } else {
            self.read(path)
        }
    }
}

#[test]
fn an_agent_that_gives_up_fails_its_task_with_its_reason() {
    for kind in KINDS {
        let team = Team::new(&[kind, TEAMMATES, CHAIN]);
        let run = team
            .part(
                "one",
                r"write a/half; say='The schema is missing.\n_STEP_FAILED'",
            )
            .go(&[]);

        assert_ended(&run, 1, "one failed, two blocked, three blocked");
        assert_says(&run.stdout, &["`one`: it gave up: The schema is missing."]);
        assert_says(&team.prompt("one", 1), &["`_STEP_FAILED`", "stash"]);
    }
}

#[test]
fn a_task_has_to_change_one_of_its_files_in_some_try_or_pass_its_verify() {
    let tasks = "tasks: [{id: one, subject: Build, owner: a, files: a/named},
                         {id: two, subject: Build, owner: b, files: b/named, verify: 'true'}]";
    for kind in KINDS {
        let team = Team::new(&[kind, TEAMMATES, tasks]);
        let run = team.part("one", "write a/other").go(&[]);
        assert_ended(&run, 1, "one failed, two done");
        assert_says(
            &run.stdout,
            &[
                "it changed none of its `files`: `a/named`",
                "changed nothing",
            ],
        );

        team.part("one", "write a/named; exit 1").go(&[]);
        assert_ended(&team.part("one", "").go(&[]), 0, "one done, two done");
    }
}

#[test]
fn finished_work_outlasts_a_later_task_that_wipes_or_overwrites_it() {
    for (task, damage) in [
        ("two", "git stash -qu"),
        ("two", "git checkout -q .; git clean -qfd"),
        ("two", "write a/old clobbered; rm a/new"),
        ("three", "git stash -qu"),
        ("three", "git reset -q --hard; git clean -qfd"),
    ] {
        for kind in KINDS {
            let team = Team::with_finished_work(kind);
            let run = team.part(task, damage).go(&[]);

            let is_stray = kind == PRIVATE && damage.contains("clobbered");
            assert_eq!(run.code, i32::from(is_stray), "{damage}: {}", run.stderr);
            assert_eq!(
                team.result(kind, "a/old") + &team.result(kind, "a/new"),
                "one\none\n",
                "{damage}"
            );
            assert_eq!(
                run.stderr.contains("`one` had its work in"),
                kind != PRIVATE,
                "{damage}"
            );
        }
    }
}

#[test]
fn what_overwrote_finished_work_is_kept_and_its_owner_may_change_it() {
    let team = Team::with_finished_work(KINDS[0]);
    team.part("two", "write a/old clobbered")
        .part("three", "write a/old; rm a/new");
    team.go(&[]).success();

    assert_eq!(
        team.git(&["show", &format!("{}:a/old", team.kept("overwritten"))]),
        "clobbered\n"
    );
    assert_eq!(team.read("a/old"), "three\n");
    assert!(!team.root.join("a/new").exists());
}

#[test]
fn between_runs_an_edit_stays_and_work_that_is_wholly_gone_is_done_again() {
    let team = Team::with_finished_work(KINDS[0]);
    team.part("two", "exit 1").go(&[]);

    team.write("a/old", "the user's\n");
    team.go(&[]);
    assert_eq!(team.read("a/old"), "the user's\n");
    assert_eq!(team.started(), "one two two");

    team.git(&["stash", "--include-untracked"]);
    assert_says(
        &team.go(&[]).stderr,
        &["`one` will be done again: nothing is left"],
    );
    assert_eq!(team.started(), "one two two one two");
}

#[test]
fn a_branch_that_is_rewound_fails_the_run_and_the_next_does_the_work_again() {
    let rewind = "[ $try = 2 ] || git update-ref refs/heads/teamplan/t main";
    for plan in KINDS.map(|kind| [kind, WITH_BRANCH, CHAIN, APART]) {
        let team = Team::new(&plan);
        let run = team
            .part("one", "write a/one $try")
            .part("two", &format!("write b/two; {rewind}"))
            .go(&["--no-fence"]);
        assert_eq!(run.code, 1);
        assert_says(&run.stdout, &["the work of `one` has left the branch"]);

        let run = team.go(&[]);
        assert_eq!(run.code, 0, "{}{}", run.stderr, run.stdout);
        assert_eq!(team.on_branch("a/one"), "2\n");
    }
}

#[test]
fn a_failed_tasks_work_is_not_committed_with_the_next_of_its_owner() {
    let tasks = "
tasks:
  - {id: one, subject: Build one, owner: a}
  - {id: two, subject: Build two, owner: a}";
    for plan in KINDS.map(|kind| [kind, WITH_BRANCH, tasks, APART]) {
        let team = Team::new(&plan);
        team.write("a/list", "1\n2\n3\n4\n5\n");
        team.commit();
        team.part(
            "one",
            r"printf 'broken\n2\n3\n4\n5\n' >a/list; write a/broken; exit 1",
        )
        .part("two", "echo two >>a/list");

        assert_eq!(team.go(&["-j", "1"]).code, 1);
        assert_eq!(team.landed(), "a/list");
        assert_eq!(team.on_branch("a/list"), "1\n2\n3\n4\n5\ntwo\n");
    }
}

#[test]
fn a_verify_that_fails_beside_a_neighbour_runs_again_alone() {
    // `two` is halfway through its work, or through its `verify`, until `one` has failed once.
    let check = "if [ -e ~/busy ]; then touch ~/failed; exit 1; fi";
    let busy = "test -e ~/failed || { touch ~/busy; until [ -e ~/failed ]; do sleep 0.05; done; rm ~/busy; }";

    for (kind, work, verify) in [(KINDS[0], busy, "true"), (PRIVATE, "", busy)] {
        let tasks = format!(
            "tasks: [{{id: one, subject: Build, owner: a, verify: {check:?}}},
                     {{id: two, subject: Build, owner: b, verify: {verify:?}}}]"
        );
        let team = Team::new(&[kind, TEAMMATES, &tasks]);
        let run = team
            .part("one", "await 'test -e ~/busy'")
            .part("two", work)
            .go(&[]);

        assert_ended(&run, 0, "one done, two done");
        assert_says(
            &run.stderr,
            &["`one` failed its `verify` beside another task"],
        );
    }
}

#[test]
fn the_recheck_fails_a_private_run_and_warns_in_a_shared_one() {
    for (kind, recheck, code, is_told) in [
        (PRIVATE, true, 1, true),
        (KINDS[0], true, 0, true),
        (PRIVATE, false, 0, false),
    ] {
        let tasks = CHAIN.replacen(
            "owner: a}",
            &format!("owner: a, verify: test ! -e b/two, recheck: {recheck}}}"),
            1,
        );
        let team = Team::new(&[kind, TEAMMATES, &tasks]);
        let run = team.part("two", "write b/two").go(&[]);

        assert_ended(&run, code, "one done, two done, three done");
        assert_eq!(run.stdout.contains("`one` no longer passes"), is_told);
    }
}

#[test]
fn a_second_team_may_not_share_the_checkout_but_may_run_in_private() {
    let team = Team::new(&[TEAMMATES, PAIR]);
    let other = team
        .read(PLAN)
        .replace("team_name: t", "team_name: u")
        .replace("id: one", "id: other");
    team.write("u.team.yaml", other);
    let first = team.part("one", "await 'test -f ~/go'").spawn();
    wait_until(|| team.started().contains("one"));

    let second = r#""$TEAMPLAN_BIN" run u.team.yaml "$@""#;
    let refused = Run::of(team.shell().args(["-c", second]), "").failure(2);
    assert_says(&refused, &["another team is running in this checkout"]);
    Run::of(
        team.shell()
            .args(["-c", second, "-", "--workspace=private"]),
        "",
    )
    .success();

    team.write(team.home.join("go"), "");
    assert!(first.wait_with_output().unwrap().status.success());
}

#[test]
fn a_write_that_the_guard_never_saw_is_reported() {
    let call = r#"{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Write","input":{"file_path":"a/one"}}]}}"#;
    let answer = r#"{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"ok"}]}}"#;
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    let run = team
        .part(
            "one",
            &format!("write a/one; echo '{call}'; echo '{answer}'"),
        )
        .go(&[]);

    assert_says(
        &run.stderr,
        &["warning: `one` wrote `a/one`, and the guard never saw it"],
    );
}
