//! Work that has not landed outlasts `git gc`, a deleted pool, and a checkout that is moved or copied.

use super::*;

/// What git does by itself in the course of some months.
const COLLECT: &str = "git reflog expire --expire=now --all; git gc -q --prune=now";

/// `one` has landed, and `two` has failed with `b/begun` written. Its next try passes only if that file is there.
fn half_finished() -> Team {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.part(
        "two",
        "if [ $try = 1 ]; then write b/begun; exit 1; fi; test -f b/begun || exit 1",
    );
    team.assert_ended(&team.go(&[]), 1, "one done, two failed, three blocked");
    team
}

#[track_caller]
fn assert_finishes(team: &Team) {
    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(
        team.uncommitted(),
        "?? a/one, ?? a/three, ?? b/begun, ?? b/two"
    );
    assert_eq!(team.started().matches("one").count(), 1);
}

#[test]
#[ignore = "slow"]
fn unfinished_work_outlasts_the_loss_of_all_that_is_not_under_a_ref() {
    for loss in [
        COLLECT,
        r#"rm -rf "$XDG_STATE_HOME""#,
        &format!(r#"rm -rf "$XDG_STATE_HOME"; git worktree prune; {COLLECT}"#),
        r#"git worktree remove --force "$(cat ~/two.folder)""#,
        "rm -rf .git/worktrees",
        r#"git worktree lock "$(cat ~/two.folder)"; rm -rf "$XDG_STATE_HOME""#,
    ] {
        let team = half_finished();
        team.sh(loss);
        assert_finishes(&team);
    }
}

#[test]
fn a_run_goes_on_after_its_result_is_taken_and_its_branch_is_deleted_and_collected() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.go(&[]).success();
    team.run(&["clean", PLAN]).success();
    team.sh(&format!(
        "git add a b; git commit -qm taken; git branch -D teamplan/t; {COLLECT}"
    ));

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.started(), "one two three");
}

#[test]
fn an_edit_of_the_users_in_a_failed_tasks_worktree_becomes_its_work() {
    let team = half_finished();
    team.write(team.worktree("two").join("b/begun"), "mended\n");
    team.git(&["gc", "-q", "--prune=now"]);

    assert_finishes(&team);
    assert_eq!(team.read("b/begun"), "mended\n");
}

#[test]
fn a_checkout_that_is_moved_takes_its_worktrees_along() {
    let mut team = half_finished();
    let old_worktree = team.worktree("two");
    team.write(old_worktree.join("b/begun"), "mended\n");
    team.sh(r#"mv "$PWD" ../moved"#);
    team.0.root.set_file_name("moved");

    assert_finishes(&team);
    assert_eq!(team.read("b/begun"), "mended\n");
    assert!(!old_worktree.exists());
}

#[test]
#[ignore = "slow"]
fn a_copy_of_a_checkout_goes_on_by_itself_and_touches_nothing_of_the_original() {
    let mut team = half_finished();
    let original = team.root.clone();
    team.write(team.worktree("two").join("b/begun"), "mended\n");
    team.sh("cp -R . ../copy");

    team.0.root.set_file_name("copy");
    assert_finishes(&team);
    assert_eq!(team.read("b/begun"), "two\n");
    team.go(&["--redo", "three"]).success();
    team.run(&["clean", PLAN, "--force"]).success();

    team.0.root = original;
    assert_eq!(team.statuses(), "one done, two failed, three blocked");
    assert_eq!(team.uncommitted(), "");
    assert_finishes(&team);
    assert_eq!(team.read("b/begun"), "mended\n");
}

#[test]
fn a_copy_that_is_left_at_the_old_path_touches_nothing_of_the_checkout_that_moved() {
    let mut team = half_finished();
    team.write(team.worktree("two").join("b/begun"), "mended\n");
    team.sh(r#"cd ..; mv "my work" moved; cp -R moved "my work""#);
    team.run(&["clean", PLAN, "--force"]).success();

    // Both have the same right to the worktree, so the edit is kept in the one that has cleaned it.
    assert_eq!(team.kept_file("edits", "b/begun"), "mended\n");
    team.0.root.set_file_name("moved");
    assert_finishes(&team);
}

/// What may come after a run whose closing check has failed, and overwrites its worktree.
const NEXT_COMMANDS: [&[&str]; 4] = [
    &["run", PLAN, "--amend", "three", "--note", "More."],
    &["run", PLAN, "--restart"],
    &["run", PLAN, "--redo", "three"],
    &["clean", PLAN],
];

/// Has the user edit an idle worktree and type `script` there. Fails unless each next command names a ref with the edit.
fn assert_edit_is_kept(script: &str) {
    for next in NEXT_COMMANDS {
        let team = Team::new(&["verify: 'false'", TEAMMATES, CHAIN]);
        team.assert_ended(&team.go(&[]), 1, CHAIN_DONE);
        team.sh(&format!(
            r#"cd "$(cat ~/three.folder)"; echo mine >a/one; echo mine >notes; {script}"#
        ));

        let run = team.run(next);
        let kept = team.sh("for ref in $(git for-each-ref --format='%(refname)'); do
                                if git cat-file -e $ref:notes; then echo $ref; fi
                            done");
        let said = run.stderr + &run.stdout;
        assert_ne!(kept, "", "{next:?}");
        for reference in kept.lines() {
            assert_says(&said, &[reference]);
            assert_eq!(team.git(&["show", &format!("{reference}:a/one")]), "mine\n");
        }
        assert_ne!(team.on_branch("a/one"), "mine\n");
    }
}

#[test]
#[ignore = "slow"]
fn an_edit_in_an_idle_worktree_is_kept_under_a_ref() {
    assert_edit_is_kept("git add notes");
}

#[test]
#[ignore = "slow"]
fn a_commit_in_an_idle_worktree_is_kept_under_a_ref() {
    assert_edit_is_kept("git add -A; git commit -qm mine");
}
