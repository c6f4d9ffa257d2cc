//! Which of the changes in a worktree are a task's work, and what becomes of the others.

use super::*;

#[test]
#[ignore = "slow"]
fn a_stray_is_set_aside_however_it_is_hidden() {
    for hiding in [
        "git commit -qam sweep",
        "git update-index --assume-unchanged README.md",
        "rm .git",
        "echo a/one >>.gitignore",
    ] {
        let team = Team::new(&[
            PRIVATE,
            TEAMMATES,
            &verified("grep -q project README.md && test -f a/one", "true"),
        ]);
        let run = team
            .part(
                "one",
                &format!("write a/one; write README.md swept; {hiding}"),
            )
            .go(&[]);

        team.assert_ended(&run, 0, BOTH_DONE);
        assert_eq!(team.landed(), "a/one b/two", "{hiding}");
        let kept = team.kept("strays");
        assert_says(&run.stdout, &["`README.md`", &kept]);
        assert_eq!(team.git(&["show", &format!("{kept}:README.md")]), "swept\n");
    }
}

#[test]
#[ignore = "slow"]
fn work_that_needs_its_stray_or_has_no_verify_fails_and_is_told_why() {
    for (tasks, told) in [
        (PAIR, "b/stray belongs to `b`"),
        (
            &verified("test -f b/stray -o -f a/2", "true"),
            "were set aside\nb/stray belongs",
        ),
    ] {
        let team = Team::new(&[PRIVATE, "retries: 1", TEAMMATES, tasks]);
        team.part(
            "one",
            "write a/$try; pwd >>~/folders; [ $try = 2 ] || write b/stray",
        );

        team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
        assert_says(&team.prompt("one", 2), &[told]);
        assert_eq!(team.landed(), "a/1 a/2 b/two");

        let folders = team.recorded("folders");
        assert_eq!(folders.lines().next(), folders.lines().nth(1));
    }
}

#[test]
fn what_verify_rewrites_is_work_and_a_file_that_it_makes_is_neither_work_nor_a_stray() {
    let verify = "test ! -e coverage || exit 1; touch coverage; echo formatted >a/one; test -f a/2";
    let team = Team::new(&[PRIVATE, "retries: 1", TEAMMATES, &verified(verify, "true")]);
    let run = team
        .part("one", "[ $try = 2 ] || write a/one; write a/$try")
        .go(&[]);

    team.assert_ended(&run, 0, BOTH_DONE);
    assert_eq!(team.landed(), "a/1 a/2 a/one b/two");
    assert_eq!(team.on_branch("a/one"), "formatted\n");
    assert!(!run.stdout.contains("Set aside"), "{}", run.stdout);
}

#[test]
fn an_ignore_file_that_hides_itself_hides_no_work() {
    let team = Team::new(&[PRIVATE, TEAMMATES, &verified("true", "test -f b/two")]);
    team.write("a/old", "");
    team.write("b/old", "");
    team.commit();
    team.part(
        "one",
        "write a/.gitignore '*'; write b/.gitignore '*'; write a/one; write .venv/.gitignore '*'",
    )
    .part("two", "test -d .venv && write b/two");

    team.assert_ended(&team.go(&["-j", "1"]), 0, BOTH_DONE);
    assert_eq!(team.landed(), "a/one b/two");
}

#[test]
fn a_task_that_fails_on_a_stray_keeps_its_worktree_and_lands_nothing() {
    let team = Team::new(&[TEAMMATES, PAIR]);
    let run = team.part("two", "write b/two; write a/stray").go(&[]);

    team.assert_ended(&run, 1, "one done, two failed");
    let kept = team.worktree("two");
    assert_says(&run.stdout, &[&format!("`two`: {}\n", kept.display())]);
    assert_eq!(team.landed(), "a/one");
    assert_eq!(team.kept_file("strays", "a/stray"), "two\n");

    team.assert_ended(&team.part("two", "idle").go(&[]), 0, BOTH_DONE);
    assert_says(&team.prompt("two", 2), &["a/stray belongs to `a`"]);
    assert_eq!(team.landed(), "a/one b/two");
}

#[test]
fn work_that_no_commit_can_hold_fails_its_task_and_keeps_its_worktree() {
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
        let team = Team::new(&["setup: echo two >prepared", TEAMMATES, PAIR]);
        let run = team.part("two", work).go(&[]);

        team.assert_ended(&run, 1, "one done, two failed");
        assert_says(&run.stderr, &[problem]);
        assert_eq!(team.landed(), "a/one");
        assert_eq!(
            fs::read_to_string(team.worktree("two").join(kept)).unwrap(),
            "two\n"
        );
    }
}

#[test]
fn a_file_that_git_ignores_outlives_its_worktree() {
    let team = Team::new(&[TEAMMATES, PAIR]);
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
