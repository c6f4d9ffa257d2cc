//! A client that misbehaves, a run that is stopped, and text that must stay text.

use std::os::unix::process::ExitStatusExt;

use serde_json::json;

use super::*;

fn refusal_with(team: &Team, name: &str, value: &str) -> String {
    Run::of(team.shell().arg("run.sh").env(name, value), "").failure(2)
}

#[test]
fn a_client_that_is_missing_is_refused() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    assert_says(
        &refusal_with(&team, "CLAUDE_BIN", "no-such-client"),
        &["cannot find `no-such-client`", "`CLAUDE_BIN`"],
    );
    assert_says(
        &refusal_with(&team, "STAND_IN_VERSION", "rubbish"),
        &["which is no version"],
    );
    assert_eq!(team.started(), "");
}

#[test]
fn a_plan_that_changed_since_the_script_was_emitted_is_refused() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.write(PLAN, team.read(PLAN) + "retries: 1\n");
    assert_says(
        &team.go(&[]).failure(2),
        &["has changed since this script was emitted"],
    );
    assert_eq!(team.started(), "");
}

#[test]
fn a_client_that_crashes_or_prints_rubbish_fails_its_task() {
    for (part, reason) in [
        (
            "echo 'out of luck' >&2; exit 3",
            "Claude Code failed (exit status: 3)\n          out of luck",
        ),
        ("kill -s KILL $$", "Claude Code failed (signal: 9"),
        ("exit", "Claude Code printed no result"),
        (
            r"printf 'x\033[2J\377'; exit",
            "Claude Code printed `x\\u{1b}[2J\u{fffd}`, which is no result",
        ),
        (
            r#"echo '{"is_error": true, "result": "no credit"}'; exit"#,
            "Claude Code reported an error: no credit",
        ),
        (
            r#"echo '{"is_error": false, "subtype": "error_max_turns"}'; exit"#,
            "reported an error: error_max_turns",
        ),
    ] {
        let team = Team::new(&[TEAMMATES, CHAIN]);
        let run = team.part("one", &format!("write a/begun; {part}")).go(&[]);
        team.assert_ended(&run, 1, "one failed, two blocked, three blocked");
        assert_says(
            &run.stderr,
            &[reason, "its logs are in `.git/teamplan/t/logs/one/1`"],
        );
        assert_eq!(team.kept_file("work", "a/begun"), "one\n");
        assert_eq!(team.uncommitted(), "");
    }
}

#[test]
#[ignore = "slow"]
fn a_client_that_hangs_is_ended_even_if_it_ignores_the_request() {
    let team = Team::new(&["timeout: 3s", TEAMMATES, CHAIN]);
    let run = team.part("one", "trap '' TERM; hang").go(&[]);
    team.assert_ended(&run, 1, "one failed, two blocked, three blocked");
    assert_says(&run.stderr, &["Claude Code was stopped after 3s"]);

    wait_until(|| have_ended(&team.hung()));
}

#[test]
#[ignore = "slow"]
fn ctrl_c_ends_every_child_and_the_next_run_goes_on() {
    let hanging_verify = r#"
tasks:
  - {id: one, subject: Build, owner: a}
  - {id: two, subject: Build, owner: b, blocked_by: one, verify: 'test -f ~/pids || { echo $$ >~/pids; sleep 300; }'}
  - {id: three, subject: Build, owner: a, blocked_by: two}"#;

    // An agent that had finished is not paid for again.
    for (tasks, part, started) in [
        (CHAIN, "[ $try = 2 ] || hang", "one two two three"),
        (hanging_verify, "", "one two three"),
    ] {
        let team = Team::new(&["retries: 3", TEAMMATES, tasks]);
        let run = team.part("two", part).spawn();
        let pids = team.hung();
        kill("INT", &format!("-{}", run.id()));
        let ended = run.wait_with_output().unwrap();

        assert_eq!(ended.status.signal(), Some(2));
        assert_eq!(team.statuses(), "one done, two stopped, three waiting");

        wait_until(|| have_ended(&pids));
        team.assert_ended(&team.go(&[]), 0, "one done, two done, three done");
        assert_eq!(team.started(), started);
    }
}

#[test]
#[ignore = "slow"]
fn a_killed_run_leaves_no_child_and_repeats_no_finished_task() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.write("notes", "the user's");
    let mut run = team
        .part(
            "two",
            "[ $try = 2 ] || { write b/begun; trap '' TERM; hang; }",
        )
        .spawn();
    let pids = team.hung();
    run.kill().unwrap();
    run.wait().unwrap();
    let second = team.go(&[]);

    team.assert_ended(&second, 0, "one done, two done, three done");
    assert!(have_ended(&pids));
    assert_eq!(team.started(), "one two two three");
    assert_says(&team.prompt("two", 2), &["report of one", "tried before"]);
    assert_eq!(team.landed(), "a/one a/three b/begun b/two");
}

#[test]
fn a_second_run_at_once_is_refused() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    let first = team.part("one", "await 'test -f ~/go'").spawn();
    wait_until(|| team.started() == "one");

    for arguments in [&[][..], &["--restart"]] {
        assert_says(
            &team.go(arguments).failure(2),
            &["the team `t` is already running"],
        );
    }

    team.write(team.home.join("go"), "");
    assert!(first.wait_with_output().unwrap().status.success());
    assert_eq!(team.started(), "one two three");
}

#[test]
fn the_script_works_from_any_folder_and_may_print_into_the_checkout() {
    let team = Team::new(&["teammates: [{name: a, exclusive_write: '**'}]"]);
    team.write("deep/er/file.local", "");
    team.part("a", "write made");
    let run = Run::of(
        team.shell()
            .args(["-c", "cd deep/er && bash ../../run.sh >run.log 2>&1"]),
        "",
    );

    assert_eq!(run.code, 0, "{}", team.read("deep/er/run.log"));
    assert_eq!(team.uncommitted(), "?? deep/er/run.log, ?? made");
}

#[test]
fn plan_text_reaches_the_model_unchanged_and_runs_nothing() {
    let line = r#"-x '"; touch ~/ran; $(touch ~/ran) `touch ~/ran` ${HOME} {{ x }} \"#;
    let text = format!("{line}\nEOF\nHELP\ntouch ~/ran\n{line}");
    let id = format!("../{line}\ntouch ~/ran");
    let teammate = json!({"name": "a", "exclusive_write": "a/", "isolation": "worktree", "prompt": text, "description": text});
    let task =
        json!({"id": id, "subject": text, "description": text, "owner": "a", "kind": "implement"});
    let team = Team::new(&[
        &format!("description: {}", json!(text)),
        &format!(
            "teammates: [{teammate}, {{name: reader, subagent_type: Explore, allowed_tools: --bare}}]"
        ),
        &format!("tasks: [{task}, {{id: two, subject: Research, owner: reader}}]"),
    ]);
    let name: String = id
        .chars()
        .map(|c| if c.is_ascii_lowercase() { c } else { '_' })
        .collect();
    team.part(&name, "write a/made x");

    for arguments in [&["--help"][..], &["--dry-run"], &[]] {
        team.go(arguments).success();
    }
    assert_eq!(team.prompt(&name, 1).matches(&text).count(), 4);
    assert_says(
        &team.git(&["log", "-1", "--format=%s", "teamplan/t"]),
        &[&line[..40]],
    );
    assert_says(
        &team.recorded("two.1.arguments"),
        &["--allowedTools=--bare\0"],
    );
    assert!(!team.home.join("ran").exists());
}

#[test]
fn a_client_behind_a_wrapper_gets_time_to_end() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    let run = team
        .part(
            "one",
            "(trap 'sleep 0.1; touch ~/tidied; exit' TERM; hang) & wait",
        )
        .spawn();
    team.hung();
    kill("TERM", &run.id().to_string());

    assert_eq!(run.wait_with_output().unwrap().status.signal(), Some(15));
    assert!(team.home.join("tidied").exists());
}
