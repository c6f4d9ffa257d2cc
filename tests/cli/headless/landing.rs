//! How work reaches the team's branch: commits, merges, conflicts, grants and signatures.

use super::*;

/// `a` and `b` may both write `README.md`.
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

#[test]
fn the_checkout_is_left_alone_and_each_task_has_one_commit() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    team.write("README.md", "The user's edit.\n");
    let index = fs::read(team.root.join(".git/index")).unwrap();

    team.part(
        "one",
        "grep -q project README.md || exit 1; write a/one; write .agents/a.md notes",
    )
    .part(
        "two",
        "test -f a/one || exit 1; write b/two; git add -A; git commit -qm mine; write b/more",
    )
    .part("three", "grep -q notes .agents/a.md || exit 1; idle");
    let run = team.go(&[]);

    team.assert_ended(&run, 0, CHAIN_DONE);
    assert_says(
        &run.stderr,
        &["not included: 1 uncommitted change in the checkout, to `README.md`"],
    );
    assert_says(
        &run.stdout,
        &["changed nothing\n  total", "git merge teamplan/t"],
    );
    assert_eq!(team.commits(), "Build one, Build two");
    assert_eq!(team.landed(), "a/one b/more b/two");
    assert_says(
        &team.git(&["log", "-1", "--format=%b", "teamplan/t"]),
        &["report of two\n\nTeam: t"],
    );

    assert_eq!(fs::read(team.root.join(".git/index")).unwrap(), index);
    assert_eq!(
        team.git(&["status", "--short", "--branch"]),
        "## main\n M README.md\n?? run.sh\n?? t.team.yaml\n"
    );
}

#[test]
#[ignore = "slow"]
fn each_task_sees_its_blockers_work_and_all_of_it_is_merged() {
    let last = "  - {id: last, subject: Build last, owner: a, blocked_by: join}";
    let team = Team::new(&[
        "setup: touch prepared",
        "generated: deps.lock",
        ISOLATED,
        FORK,
        last,
    ]);
    team.part("one", "test -f prepared && write a/one; write deps.lock");
    team.part(
        "two",
        &format!("{AFTER_ONE}; test ! -e a/one && write 'b/*'"),
    );
    team.part("join", "test -f a/one && test -f 'b/*' && write c/join");
    team.part(
        "last",
        "test -f c/join && git mv a/one a/moved; rm README.md; idle",
    );

    team.assert_ended(&team.go(&[]), 0, "one done, two done, join done, last done");
    assert_eq!(team.landed(), "README.md a/moved b/* c/join deps.lock");
    assert_eq!(
        team.git(&["log", "-1", "--format=%B", "teamplan/t"]),
        "Build last\n\nreport of last\n\nTeam: t\nTeammate: a\nPlan task: last\n\n"
    );

    // With an isolated teammate, the work stays on the branch.
    assert_eq!(team.uncommitted(), "");
    assert_eq!(team.git(&["branch"]), "* main\n  teamplan/t\n");
}

#[test]
fn two_changes_to_one_file_are_merged_line_by_line() {
    let team = Team::new(&[ISOLATED, FORK]);
    team.write("README.md", "1\n2\n3\n4\n5\n");
    team.commit();
    team.part("one", r"printf 'one\n2\n3\n4\n5\n' >README.md")
        .part("two", &format!("append README.md; {AFTER_ONE}"));

    team.assert_ended(&team.go(&[]), 0, ALL_DONE);
    assert_eq!(team.on_branch("README.md"), "one\n2\n3\n4\n5\ntwo\n");
}

#[test]
fn a_conflict_never_reaches_the_branch_and_the_next_run_goes_on_from_the_new_base() {
    let team = Team::new(&[ISOLATED, FORK]);
    let run = team
        .part("one", "write README.md")
        .part(
            "two",
            &format!("write README.md; write b/begun; {AFTER_ONE}"),
        )
        .go(&[]);
    team.assert_ended(&run, 1, "one done, two failed, join blocked");
    assert_says(&run.stdout, &["conflicts with `teamplan/t` in `README.md`"]);
    assert_eq!(team.on_branch("README.md"), "one\n");

    let run = team.part("two", "append README.md").go(&[]);
    team.assert_ended(&run, 0, ALL_DONE);
    assert_eq!(team.on_branch("README.md"), "one\ntwo\n");
    assert_eq!(team.landed(), "README.md b/begun c/join");
}

#[test]
#[ignore = "slow"]
fn a_run_that_is_killed_while_it_moves_the_branch_repeats_no_task() {
    let lands_one = r#"grep -q " refs/heads/teamplan/t$" && test -f ~/run"#;
    for moment in ["prepared", "committed"] {
        let team = Team::new(&[TEAMMATES, CHAIN]);
        team.hook(
            "reference-transaction",
            &format!(
                "if [ $1 = {moment} ] && {lands_one}; then kill -s KILL $(cat ~/run); rm ~/run; fi"
            ),
        );
        team.part("one", "run_id >~/run");
        assert_eq!(team.go(&[]).code, -1, "{moment}");

        team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
        assert_eq!(team.started(), "one two three", "{moment}");
        assert_eq!(
            team.commits(),
            "Build one, Build two, Build three",
            "{moment}"
        );
    }
}

#[test]
fn a_run_is_refused_while_the_teams_branch_is_gone_or_checked_out() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.part("two", "[ $try = 2 ] && test -f a/one || exit 1")
        .go(&[]);

    team.git(&["branch", "--move", "teamplan/t", "aside"]);
    assert_says(
        &team.go(&[]).failure(2),
        &["`teamplan/t` is gone", "`git branch teamplan/t "],
    );

    team.git(&["branch", "--move", "aside", "teamplan/t"]);
    team.git(&["switch", "-q", "teamplan/t"]);
    assert_says(&team.go(&[]).failure(2), &["`teamplan/t` is checked out"]);

    team.git(&["switch", "-q", "main"]);
    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
}

#[test]
fn a_file_can_become_a_folder_and_no_merge_needs_a_signature() {
    let team = Team::new(&[ISOLATED, FORK]);
    team.write("c/f", "");
    team.commit();
    team.git(&["config", "merge.verifySignatures", "true"]);
    team.assert_ended(
        &team
            .part("one", "write a/one")
            .part("join", "git rm -q c/f; write c/f/x")
            .go(&[]),
        0,
        ALL_DONE,
    );
    assert_eq!(team.landed(), "a/one b/two c/f c/f/x");
}

#[test]
fn an_unowned_path_goes_to_the_first_to_land_and_a_protected_one_to_nobody() {
    let tasks = verified("true", "true");
    let team = Team::new(&[
        PRIVATE,
        "unowned: grant",
        "protected: secret",
        "retries: 1",
        TEAMMATES,
        &tasks,
    ]);
    team.write("list", "1\n2\n3\n4\n5\n");
    team.commit();
    team.part(
        "one",
        &format!(r"{BOTH_BEGUN}; printf 'one\n2\n3\n4\n5\n' >list; write secret"),
    )
    .part("two", &format!("append list; {AFTER_ONE}"));
    let run = team.go(&[]);

    team.assert_ended(&run, 0, BOTH_DONE);
    assert_says(
        &team.prompt("two", 2),
        &[
            "conflicts with `teamplan/t` in `list`",
            "- Build one",
            "+two",
        ],
    );
    assert_says(&run.stdout, &["`one`, of `a`: `list`"]);
    assert_eq!(team.landed(), "list");
    assert_eq!(team.on_branch("list"), "one\n2\n3\n4\n5\ntwo\n");
}

#[test]
fn a_red_merge_does_not_land_and_is_told_what_changed() {
    let check = "! { test -f a/renamed && grep -qs old b/uses; }";
    let team = Team::new(&[PRIVATE, TEAMMATES, &verified(check, check)]);
    team.part("one", &format!("{BOTH_BEGUN}; write a/renamed"))
        .part(
            "two",
            &format!(
                "if [ $try = 1 ]; then write b/uses old; {AFTER_ONE}; else write b/uses new; fi"
            ),
        );

    team.assert_ended(&team.go(&[]), 1, "one done, two failed");
    assert_eq!(team.landed(), "a/renamed");

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_says(
        &team.prompt("two", 2),
        &["merged with the branch, the verify command", "`a/renamed`"],
    );
}

#[test]
#[ignore = "slow"]
fn a_lockfile_that_two_tasks_change_is_made_again_by_setup() {
    for (setup, code, lock) in [
        ("cat */package.json >deps.lock; true", 0, "one\ntwo\n"),
        ("true", 1, "one\n"),
    ] {
        let team = Team::new(&[
            PRIVATE,
            "generated: deps.lock",
            &format!("setup: {setup:?}"),
            TEAMMATES,
            PAIR,
        ]);
        let part = format!("write $TEAMPLAN_TEAMMATE/package.json; write deps.lock; {BOTH_BEGUN}");
        let run = team
            .part("one", &part)
            .part("two", &format!("{part}; {AFTER_ONE}"))
            .go(&[]);

        assert_eq!(run.code, code, "{}", run.stderr);
        assert_eq!(team.on_branch("deps.lock"), lock);
        assert_eq!(team.started().matches("two").count(), 1);
    }
}

#[test]
fn without_the_fence_an_agents_commit_on_the_teams_branch_is_undone() {
    let team = Team::new(&[PRIVATE, TEAMMATES, &verified("true", "true")]);
    team.part(
        "one",
        "git switch -q teamplan/t; write a/one; write b/stray; git add -A; git commit -qm mine",
    );

    team.assert_ended(&team.go(&["--no-fence", "-j", "1"]), 0, BOTH_DONE);
    assert_eq!(team.commits(), "Build one, Build two");
    assert_eq!(team.landed(), "a/one b/two");
}

#[test]
fn a_commit_is_signed_and_a_failure_to_sign_does_not_call_the_model_again() {
    let team = Team::new(&[PRIVATE, "retries: 2", TEAMMATES, PAIR]);
    team.git(&["config", "commit.gpgsign", "true"]);
    team.git(&[
        "config",
        "gpg.program",
        team.root.join(".git/hooks/signer").to_str().unwrap(),
    ]);
    team.hook("signer", "read -r passphrase </dev/tty; exit 1");
    let run = team.part("one", "write a/one").go(&["-j", "1"]);
    team.assert_ended(&run, 1, "one failed, two failed");
    assert_says(&run.stderr, &["unlock the key first"]);

    let signature = r"printf -- '-----BEGIN PGP SIGNATURE-----\nx\n-----END PGP SIGNATURE-----\n'";
    team.hook(
        "signer",
        &format!(r"cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; {signature}"),
    );
    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.started(), "one two");
    assert_says(
        &team.git(&["cat-file", "commit", "teamplan/t"]),
        &["gpgsig"],
    );
}

#[test]
fn a_task_merged_onto_waiting_work_hears_only_of_what_is_new_to_it() {
    // Each check lasts until the next has begun, so the queue is never empty.
    let tasks = "
tasks:
  - {id: one, subject: Build one, owner: a, verify: 'touch ~/one; until test -f ~/two; do sleep 0.05; done'}
  - {id: two, subject: Build two, owner: b, verify: 'touch ~/two; until test -f ~/three; do sleep 0.05; done'}
  - {id: three, subject: Build three, owner: a, blocked_by: one, verify: 'touch ~/three; test -f a/mended'}";
    let team = Team::new(&["timeout: 1m", "retries: 1", TEAMMATES, tasks]);
    team.part("two", "await 'test -f ~/one'")
        .part("three", "if [ $try = 2 ]; then write a/mended; fi");

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    let prompt = fs::read_to_string(team.home.join("three.2.prompt")).unwrap();
    assert_says(
        &prompt,
        &["has gained 1 commit, which changed `b/two`", "- Build two"],
    );
}

#[test]
fn the_checks_of_two_tasks_run_side_by_side() {
    let meet = "touch ~/$TEAMPLAN_TASK; until [ -f ~/one -a -f ~/two ]; do sleep 0.05; done";
    let team = Team::new(&["timeout: 1m", TEAMMATES, &verified(meet, meet)]);
    let run = team.go(&["--format", "json"]);

    team.assert_ended(&run, 0, BOTH_DONE);
    let checks = events(&run, "checked");
    assert!(
        checks.iter().all(|check| check["failure"].is_null()),
        "{checks:?}"
    );
}
