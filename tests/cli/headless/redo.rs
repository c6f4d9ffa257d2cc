//! `--redo` and `--restart`.

use super::*;

/// `three` rewrites a file of `one` and does not wait on it, `two` waits on it, and `apart` has nothing to do with it.
fn finished_team() -> Team {
    let team = Team::new(&[
        PRIVATE,
        TEAMMATES,
        "tasks: [{id: one, subject: Build one, owner: a}, {id: two, subject: Build two, owner: b, blocked_by: one},
                 {id: three, subject: Build three, owner: a}, {id: apart, subject: Build apart, owner: b}]",
    ]);
    team.part("one", "write a/list one$try")
        .part("two", "write b/two$try")
        .part("three", "append a/list")
        .part("apart", "write b/apart");
    team.go(&["-j", "1"]).success();
    team
}

#[test]
#[ignore = "slow"]
fn redo_does_only_what_builds_on_the_task_and_keeps_every_other_commit() {
    let team = finished_team();
    team.commit_by_hand("notes");
    let old = team.git(&["rev-parse", "teamplan/t"]);
    let run = team.go(&["--redo", "one", "--note", "Use tabs.", "-j", "1"]);

    team.assert_ended(&run, 0, "one done, two done, three done, apart done");
    assert_eq!(
        team.commits(),
        "Build apart, By hand, Build one, Build two, Build three"
    );
    assert_eq!(team.landed(), "a/list b/apart b/two2 notes");
    assert_eq!(team.on_branch("a/list"), "one2\nthree\n");
    assert_eq!(
        team.git(&["log", "--format=%an", "teamplan/t", "--", "notes"]),
        "Pat\n"
    );

    assert_says(&team.prompt("one", 2), &["Use tabs."]);
    assert_says(&run.stderr, &[&team.kept("replaced")]);
    assert_eq!(team.git(&["rev-parse", &team.kept("replaced")]), old);

    team.go(&["--redo=apart"]).success();
    assert_eq!(
        team.commits(),
        "By hand, Build one, Build two, Build three, Build apart"
    );
}

#[test]
fn redo_is_refused_for_an_unknown_task_and_where_it_would_lose_a_commit_of_the_users() {
    let team = finished_team();
    assert_says(
        &team.go(&["--redo", "thre"]).failure(2),
        &["did you mean `three`?"],
    );

    team.commit_by_hand("a/list");
    let before = team.git(&["rev-parse", "teamplan/t"]);
    assert_says(
        &team.go(&["--redo", "one"]).failure(2),
        &["would lose the commit `By hand`"],
    );
    assert_eq!(team.git(&["rev-parse", "teamplan/t"]), before);
}

#[test]
fn a_changed_task_stops_the_run_until_it_is_redone_and_a_new_goal_is_refused() {
    let team = Team::new(&["description: Add login", TEAMMATES, CHAIN]);
    team.go(&[]).success();

    team.emit(&[
        "description: Add login",
        TEAMMATES,
        &CHAIN.replace("Build two", "Build more"),
    ])
    .success();
    assert_says(
        &team.go(&[]).failure(2),
        &["`--redo=two`", "`--accept=two`"],
    );
    assert!(!team.go(&["--redo", "two"]).stderr.contains("has changed"));
    assert_eq!(team.started(), "one two three two three");

    team.emit(&["description: Add billing", TEAMMATES, CHAIN])
        .success();
    assert_says(&team.go(&[]).failure(2), &["`--restart`"]);
}

#[test]
fn a_restart_begins_at_head_and_keeps_the_old_branch() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.part("one", "write a/$try").go(&[]).success();
    let old = team.git(&["rev-parse", "teamplan/t"]);
    let run = team.go(&["--restart"]);

    assert_eq!(team.landed(), "a/2 b/two");
    assert_says(&run.stderr, &[&team.kept("replaced")]);
    assert_eq!(team.git(&["rev-parse", &team.kept("replaced")]), old);
}

#[test]
#[ignore = "slow"]
fn a_restart_forgets_what_is_done() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    for arguments in [&[][..], &[], &["--restart"]] {
        team.go(arguments).success();
    }

    assert_eq!(team.started(), "one two three one two three");
}

/// A chain whose `one` changes a line of a file that is committed, and whose `two` only removes a file.
fn finished_chain() -> Team {
    let files = [("a/list", "1\n2\n3\n4\n5\n"), ("b/gone", "old\n")];
    let team = Team::with_files(&[PRIVATE, TEAMMATES, CHAIN], &files);
    team.part("one", "append a/list one$try")
        .part("two", "rm b/gone; idle");
    team.go(&[]).success();
    team
}

const SQUASH: &str = "git merge -q --squash teamplan/t; git commit -qm squashed";

#[test]
#[ignore = "slow"]
fn redo_is_refused_once_head_holds_the_work_in_any_way() {
    let team = finished_chain();
    let tip = team.git(&["rev-parse", "teamplan/t"]);
    let own_commit = r"printf 'mine\n2\n3\n4\n5\n' >a/list; git commit -qam mine";

    for (taking, task) in [
        ("git merge -q teamplan/t", "one"),
        (
            &format!("{own_commit}; git merge -q --no-edit teamplan/t"),
            "one",
        ),
        (SQUASH, "one"),
        (SQUASH, "two"),
        (SQUASH, "three"),
        (&format!("{own_commit}; {SQUASH}"), "one"),
        (
            &format!("{SQUASH}; echo more >>a/list; git commit -qam more"),
            "one",
        ),
        ("git cherry-pick -x teamplan/t~2", "one"),
        // `three` builds on `one`, and would be done again with it.
        ("git cherry-pick teamplan/t", "one"),
    ] {
        team.sh(&format!("git switch -qC taken main; {taking}"));

        let run = team.go(&["--redo", task]);
        assert_eq!(run.code, 2, "{taking}: {}", run.stderr);
        assert_says(&run.stderr, &["`HEAD` already holds", "`--amend`"]);
        assert_eq!(team.git(&["rev-parse", "teamplan/t"]), tip, "{taking}");
    }
    assert_eq!(team.started(), "one two three");
}

#[test]
fn redo_is_refused_once_the_user_has_committed_the_result_of_a_shared_run() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.go(&[]).success();
    team.sh("echo more >>a/one; git add a b; git commit -qm taken");
    assert_says(
        &team.go(&["--redo", "one"]).failure(2),
        &["`HEAD` already holds"],
    );

    // A run in between moves the team's branch onto the user's commit.
    team.go(&[]).success();
    assert_says(
        &team.go(&["--redo", "one"]).failure(2),
        &["`HEAD` already holds"],
    );
    assert_eq!(team.started(), "one two three");
}

#[test]
#[ignore = "slow"]
fn redo_goes_ahead_while_head_holds_only_other_work() {
    for (commit, task) in [
        (
            r"printf 'mine\n2\n3\n4\n5\n' >a/list; git commit -qam mine",
            "one",
        ),
        ("git merge -q teamplan/t~1", "three"),
        ("git cherry-pick -x teamplan/t~2", "three"),
    ] {
        let team = finished_chain();
        team.sh(commit);

        team.assert_ended(&team.go(&["--redo", task]), 0, CHAIN_DONE);
        team.git(&["merge", "--no-edit", "teamplan/t"]);
        assert_eq!(team.read("a/three"), "try 2\n", "{commit}");
    }
}

#[test]
fn redo_is_refused_after_a_squash_though_the_user_has_renamed_the_work() {
    let team = finished_chain();
    team.sh(&format!(
        "{SQUASH}; git mv a/three a/renamed; git commit -qm renamed"
    ));

    assert_says(
        &team.go(&["--redo", "three"]).failure(2),
        &["`HEAD` already holds"],
    );
}

/// The refusal of `--redo` advises this.
fn assert_is_done_again_after_a_revert(taking: &str) {
    let team = finished_chain();
    team.sh(&format!(
        "{taking}; git rm -q a/three; git commit -qm reverted"
    ));

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.started(), "one two three three");
    team.git(&["merge", "--ff-only", "teamplan/t"]);
    assert_eq!(team.read("a/three"), "try 2\n");
}

#[test]
fn work_that_the_user_has_merged_and_reverted_is_done_again_on_their_history() {
    assert_is_done_again_after_a_revert("git merge -q teamplan/t");
}

#[test]
fn work_that_the_user_has_squashed_and_reverted_is_done_again_on_their_history() {
    assert_is_done_again_after_a_revert(SQUASH);
}

#[test]
#[ignore = "slow"]
fn a_task_that_is_added_after_a_merge_or_a_squash_builds_on_head() {
    for taking in ["git merge -q teamplan/t", SQUASH] {
        let team = finished_chain();
        team.sh(taking);
        let more = "  - {id: more, subject: Build more, owner: b}";
        team.emit(&[PRIVATE, TEAMMATES, CHAIN, more]).success();

        team.go(&[]).success();
        assert_eq!(team.started(), "one two three more", "{taking}");
        assert_eq!(team.commits(), "Build more", "{taking}");
    }
}

#[test]
#[ignore = "slow"]
fn a_discarded_try_is_kept_under_a_ref_and_leaves_nothing_in_a_worktree() {
    for options in [&["--redo", "one"][..], &["--restart"]] {
        let team = Team::new(&[TEAMMATES, CHAIN]);
        team.part(
            "one",
            "write a/begun; write cache.local/built; write a/keys.local; exit 1",
        )
        .go(&[]);

        team.part(
            "one",
            r#"test -z "$(git status --short --ignored)" || exit 1"#,
        );
        team.assert_ended(&team.go(options), 0, CHAIN_DONE);
        assert_eq!(team.landed(), "a/one a/three b/two");
        assert_eq!(team.kept_file("replaced/one", "a/begun"), "one\n");
    }
}

#[test]
#[ignore = "slow"]
fn nothing_of_a_discarded_try_stays_in_a_submodule() {
    for (edit, options) in [
        ("echo patched >a/kit/kit.h", &["--redo", "one"][..]),
        ("echo patched >a/kit/new.h", &["--restart"]),
        (
            "echo patched >a/kit/kit.h; git -C a/kit commit -qam patch",
            &["--redo", "one"],
        ),
    ] {
        let team = Team::new(&[TEAMMATES, &verified("grep -r patched a/kit/*.h", "true")]);
        let _kit = team.add_submodule("a/kit");
        team.part("one", &format!("[ $try = 2 ] || {{ {edit}; }}"));
        team.assert_ended(&team.go(&[]), 1, "one failed, two done");

        let run = team.go(options);
        team.assert_ended(&run, 1, "one failed, two done");
        assert_says(&run.stdout, &["`one`: ", "the verify command"]);
    }
}
