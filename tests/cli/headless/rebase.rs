//! A base that moves, and `--rebase`.

use super::*;

/// A finished chain, in which `one` has changed `a/old`. The user has since typed a script, and committed what it did.
fn finished_before(script: &str, verify: &str) -> Team {
    let team = Team::with_files(&[PRIVATE, verify, TEAMMATES, CHAIN], &[("a/old", "old\n")]);
    team.part("one", "write a/old \"try $try\"")
        .go(&[])
        .success();
    team.commit_by_hand("b/mine");
    team.sh(&format!(
        "{script}; git add -A . ':!run.sh' ':!t.team.yaml'; git commit -qm Moved"
    ));
    team
}

#[test]
fn work_that_still_fits_moves_with_no_call_and_with_the_users_commits() {
    let team = finished_before("touch new", "");
    assert_eq!(
        team.status()["base_moved"],
        serde_json::json!({"commits": 1, "conflicts": []})
    );
    let old = team.git(&["rev-parse", "teamplan/t"]);

    team.assert_ended(&team.go(&["--rebase"]), 0, CHAIN_DONE);
    assert_eq!(team.commits(), "Build one, Build two, Build three, By hand");
    assert_eq!(team.started(), "one two three");
    assert_eq!(team.git(&["rev-parse", &team.kept("replaced")]), old);
    assert_eq!(
        team.git(&["log", "-1", "--format=%an", "teamplan/t"]),
        "Pat\n"
    );
    assert!(team.status()["base_moved"].is_null());
    team.sh("git merge -q --ff-only teamplan/t");
}

#[test]
#[ignore = "slow"]
fn only_the_task_that_conflicts_is_called() {
    let team = finished_before("echo theirs >a/old", "");
    assert_eq!(team.status()["base_moved"]["conflicts"][0], "a/old");
    assert_says(&team.go(&[]).success(), &["--rebase"]);

    team.assert_ended(&team.go(&["--rebase"]), 0, CHAIN_DONE);
    assert_eq!(team.started(), "one two three one");
    assert_eq!(team.commits(), "By hand, Build one, Build two, Build three");
    assert_eq!(team.on_branch("a/old"), "try 2\n");
    assert_says(&team.prompt("one", 2), &["+try 1"]);
}

#[test]
fn only_the_task_that_breaks_is_called() {
    let team = finished_before(
        "touch strict",
        "verify: \"! test -f strict || ! grep -q 'try 1' b/two\"",
    );

    team.assert_ended(&team.go(&["--rebase"]), 0, CHAIN_DONE);
    assert_eq!(team.started(), "one two three two");
}

#[test]
fn a_commit_of_the_users_that_conflicts_leaves_the_branch_as_it_was() {
    let team = finished_before("mkdir -p b; echo other >b/mine", "");
    let old = team.git(&["rev-parse", "teamplan/t"]);

    assert_says(&team.go(&["--rebase"]).failure(2), &["By hand", "b/mine"]);
    assert_eq!(team.git(&["rev-parse", "teamplan/t"]), old);
}

#[test]
fn a_rebase_whose_call_fails_goes_on_in_the_next_run() {
    let team = finished_before("echo theirs >a/old", "");
    team.assert_ended(
        &team.part("one", "exit 1").go(&["--rebase"]),
        1,
        "one failed, two blocked, three blocked",
    );

    team.assert_ended(&team.part("one", "write a/old both").go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.landed(), "a/old a/three b/mine b/two");
    assert_eq!(team.started(), "one two three one one");
}
