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
fn a_changed_task_is_skipped_with_a_warning_and_a_new_goal_is_refused() {
    let team = Team::new(&["description: Add login", TEAMMATES, CHAIN]);
    team.go(&[]).success();

    team.emit(&[
        "description: Add login",
        TEAMMATES,
        &CHAIN.replace("Build two", "Build more"),
    ])
    .success();
    assert_says(
        &team.go(&[]).stderr,
        &["warning: `two` has changed", "`--redo`"],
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
fn a_restart_forgets_what_is_done() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    for arguments in [&[][..], &[], &["--restart"]] {
        team.go(arguments).success();
    }

    assert_eq!(team.started(), "one two three one two three");
}
