//! What may enter a commit: the project's hooks have their say, and no secret or junk gets in.

use super::*;

const TOKEN: &str = "tok-1234567890";

#[test]
fn work_that_pre_commit_refuses_fails_its_try_unless_hooks_are_left_out() {
    for (options, code, statuses) in [
        (&[][..], 1, "one failed, two done"),
        (&["--no-hooks"], 0, BOTH_DONE),
    ] {
        let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
        team.hook("pre-commit", "! git diff --cached | grep untidy");
        team.part("one", "write a/one untidy");
        team.assert_ended(&team.go(options), code, statuses);
    }
}

#[test]
#[ignore = "slow"]
fn tests_land_though_pre_commit_fails_and_the_whole_change_then_has_to_pass() {
    for (third_task, code) in [("write a/code", 0), ("write a/other", 1)] {
        let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
        team.hook("pre-commit", "test ! -d a/tests || test -f a/code");
        team.part("one", "write a/tests/code.sh")
            .part("three", third_task);

        let run = team.go(&[]);
        assert_eq!(run.code, code, "{}{}", run.stderr, run.stdout);
        assert!(team.landed().contains("a/tests/code.sh"));
    }
}

#[test]
#[ignore = "slow"]
fn a_refused_subject_gets_the_projects_prefix_and_a_second_refusal_stops_the_run() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    team.sh("for part in x y z; do git commit -q --allow-empty -m \"feat: add $part\"; done");

    team.hook("commit-msg", "exit 1");
    assert_says(&team.go(&[]).failure(2), &["--no-hooks"]);
    assert_eq!(team.started(), "");

    team.hook("commit-msg", "grep -q '^feat: ' \"$1\"");
    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.commits().matches("feat: ").count(), 3);
}

#[test]
fn a_hook_that_wants_a_terminal_is_found_before_any_call() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.hook("pre-commit", "exec </dev/tty");
    assert_says(&team.go(&[]).failure(2), &["terminal", "--no-hooks"]);
    assert_eq!(team.started(), "");
}

#[test]
fn a_secret_is_masked_in_all_that_is_published_and_fails_work_that_adds_it() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.part("one", "say=\"I used $API_TOKEN.\"")
        .part("two", "write b/two $API_TOKEN");
    let with_token = |arguments: &[&str]| {
        Run::of(
            team.command(BINARY).env("API_TOKEN", TOKEN).args(arguments),
            "",
        )
    };

    let run = with_token(&["run", PLAN, "--format", "json"]);
    team.assert_ended(&run, 1, "one done, two failed");

    let log = team.git(&["log", "--patch", "teamplan/t"]);
    assert_says(&log, &["I used "]);
    for text in [
        log,
        run.stdout,
        run.stderr,
        with_token(&["report", PLAN]).stdout,
    ] {
        assert!(!text.contains(TOKEN), "{text}");
    }
}

#[test]
fn a_grant_takes_hidden_files_and_no_junk_ci_or_link_that_leaves() {
    let team = Team::new(&[
        PRIVATE,
        "unowned: grant",
        TEAMMATES,
        &verified("true", "true"),
    ]);
    let junk = "write debug.log; write dev.pem; truncate -s 2M dump.bin";
    let strays = "write .github/workflows/ci.yml; ln -s ../../.. up";
    let run = team
        .part("one", &format!("write .editorconfig; {junk}; {strays}"))
        .go(&[]);

    team.assert_ended(&run, 0, BOTH_DONE);
    assert_eq!(team.landed(), ".editorconfig b/two");
    assert_says(
        &run.stdout,
        &["debug.log", "dev.pem", "dump.bin", "ci.yml", "`up`"],
    );
}

#[test]
fn a_migration_number_that_another_task_has_used_is_a_conflict() {
    let plan = [PRIVATE, "unowned: grant", "retries: 1", TEAMMATES, PAIR];
    let team = Team::with_files(&plan, &[("migrations/001_start.sql", "")]);
    let second = "rm -f migrations/*_two.sql; write migrations/00$((try + 1))_two.sql";
    team.part(
        "one",
        &format!("{BOTH_BEGUN}; write migrations/002_one.sql"),
    )
    .part("two", &format!("{AFTER_ONE}; {second}"));

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(
        team.landed(),
        "migrations/002_one.sql migrations/003_two.sql"
    );
}
