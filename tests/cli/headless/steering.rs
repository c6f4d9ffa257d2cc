//! Limits, the cap on cost, and finding the task that broke a check.

use serde_json::json;

use super::*;

/// For a part: ends the first try with these lines of output.
fn first_try_prints(lines: &[Value]) -> String {
    let echoes: Vec<String> = lines.iter().map(|line| format!("echo '{line}'")).collect();
    format!("if [ $try = 1 ]; then {}; exit 1; fi", echoes.join("; "))
}

fn rate_limited() -> Value {
    json!({"type": "result", "is_error": true, "api_error_status": 429, "result": "API Error: 429", "session_id": "s1"})
}

impl Team {
    fn share(&self, task: &str, attempt: usize) -> f64 {
        self.option_of_try(task, attempt, "--max-budget-usd")
            .unwrap()
            .parse()
            .unwrap()
    }
}

#[test]
fn a_spent_quota_or_a_missing_login_stops_the_run_with_one_message() {
    let in_an_hour = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 3600;
    let quota = json!({"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": in_an_hour}});
    let no_login = json!({"is_error": true, "terminal_reason": "api_error", "api_error": "no_credential", "result": "Not logged in"});

    for (lines, advice) in [
        (vec![quota, rate_limited()], "Run again in "),
        (vec![no_login], "Run again once"),
    ] {
        let team = Team::new(&["retries: 3", TEAMMATES, PAIR]);
        let run = team.part("one", &first_try_prints(&lines)).go(&["-j", "1"]);

        team.assert_ended(&run, 1, "one waiting, two waiting");
        assert_eq!(run.stdout.matches(advice).count(), 1, "{}", run.stdout);
        assert_eq!(team.started(), "one");
        team.assert_ended(&team.go(&[]), 0, "one done, two done");
    }
}

#[test]
fn a_run_that_waits_for_a_quota_can_be_stopped() {
    let in_an_hour = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 3600;
    let quota = json!({"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": in_an_hour}});
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.part("one", &first_try_prints(&[quota, rate_limited()]));

    let mut script = team.shell();
    let run = script
        .args(["run.sh", "--wait"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let events = team.root.join(".git/teamplan/t/events.jsonl");
    wait_until(|| fs::read_to_string(&events).is_ok_and(|events| events.contains(r#""paused""#)));
    kill("TERM", &run.id().to_string());

    let ended = run.wait_with_output().unwrap();
    assert_says(
        &String::from_utf8_lossy(&ended.stdout),
        &["The run was stopped"],
    );
    assert_eq!(team.started(), "one");
}

#[test]
fn a_task_that_runs_out_of_its_share_goes_on_with_what_comes_free() {
    let spent = json!({"type": "result", "is_error": true, "subtype": "error_max_budget_usd", "total_cost_usd": 1.0});
    let team = Team::new(&[PRIVATE, "max_cost: 2", TEAMMATES, PAIR]);
    team.part("one", &first_try_prints(&[spent]));

    team.assert_ended(&team.go(&[]), 0, "one done, two done");
    assert_eq!(
        [
            team.share("one", 1),
            team.share("two", 1),
            team.share("one", 2)
        ],
        [1.0, 1.0, 0.75]
    );
}

#[test]
#[ignore = "slow"]
fn a_task_that_starts_alone_leaves_a_share_for_a_teammate_that_is_ready_later() {
    let until_three_starts = "until grep -q three ~/started; do sleep 0.05; done";
    let tasks = format!(
        "tasks: [{{id: one, subject: Build, owner: a}},
                 {{id: two, subject: Build, owner: b, verify: 'touch ~/testing; {until_three_starts}'}},
                 {{id: three, subject: Build, owner: a, blocked_by: one}},
                 {{id: four, subject: Build, owner: b, blocked_by: two}}]"
    );
    let team = Team::new(&["max_cost: 1000", "timeout: 1m", TEAMMATES, &tasks]);
    team.part("one", "await 'test -f ~/testing'")
        .part("three", "await 'grep -q four ~/started'");

    team.assert_ended(
        &team.go(&[]),
        0,
        "one done, two done, three done, four done",
    );
    assert!(team.share("three", 1) + team.share("four", 1) <= 999.5);
}

#[test]
fn a_task_that_runs_out_of_all_that_is_left_ends_the_run() {
    let spent = json!({"type": "result", "is_error": true, "subtype": "error_max_budget_usd", "total_cost_usd": 0.9});
    let team = Team::new(&["max_cost: 1", TEAMMATES, CHAIN]);
    let run = team.part("one", &first_try_prints(&[spent])).go(&[]);

    team.assert_ended(&run, 1, "one waiting, two waiting, three waiting");
    assert_says(&run.stdout, &["The `max_cost` of $1.00 is spent"]);
}

#[test]
fn a_cost_that_is_not_known_is_never_shown_as_nothing() {
    let team = Team::new(&[TEAMMATES, PAIR]);
    let report = team
        .part("one", r#"write a/one; echo '{"result": "Done."}'; exit"#)
        .go(&[])
        .success();

    assert_says(&report, &[" unknown", " at least $0.25"]);
    assert!(!report.contains("$0.00"), "{report}");
}

fn broken_chain(retries: &str, verify: &str) -> (Team, Run) {
    let team = Team::new(&[
        PRIVATE,
        retries,
        &format!("verify: {verify:?}"),
        TEAMMATES,
        CHAIN,
    ]);
    team.part("one", "write a/one")
        .part(
            "two",
            "if [ $try = 1 ]; then write b/bug; else rm b/bug; idle; fi",
        )
        .part("three", "write a/three");
    let run = team.go(&[]);
    (team, run)
}

#[test]
#[ignore = "slow"]
fn the_task_that_broke_a_check_mends_it_in_a_further_commit_or_is_named() {
    let verify = "test -f a/one && ! ls b/bug";

    let (team, run) = broken_chain("retries: 1", verify);
    team.assert_ended(&run, 0, CHAIN_DONE);
    assert_eq!(
        team.commits(),
        "Build one, Build two, Build three, Build two"
    );
    assert_says(
        &team.prompt("two", 2),
        &["its commit broke a check", "b/bug"],
    );

    let (team, run) = broken_chain("retries: 0", verify);
    team.assert_ended(&run, 1, CHAIN_DONE);
    assert_says(&run.stdout, &["`two` broke it", "--amend=two"]);
}

#[test]
#[ignore = "slow"]
fn nobody_is_blamed_for_a_check_that_never_passed_or_fails_only_sometimes() {
    for (verify, told) in [
        ("false", "passes at no earlier commit"),
        (
            // The first run is the trial's.
            "echo >>~/runs; test $(wc -l <~/runs) -ne 2",
            "fails only sometimes",
        ),
    ] {
        let (team, run) = broken_chain("retries: 1", verify);
        team.assert_ended(&run, 1, CHAIN_DONE);
        assert_says(&run.stdout, &[told]);
        assert_eq!(team.started(), "one two three");
    }
}

#[test]
fn what_an_agent_cost_still_counts_after_its_run_is_killed() {
    let result =
        json!({"type": "result", "is_error": true, "total_cost_usd": 0.5, "session_id": "s1"});
    let team = Team::new(&[PRIVATE, "max_cost: 2", TEAMMATES, CHAIN]);
    let outlive = format!(
        r#"report() {{ echo '{result}'; exit; }}; trap report INT; kill -s KILL $(run_id); hang"#
    );
    team.part(
        "one",
        &format!("if [ $try = 1 ]; then {outlive}; fi; cost=0.75"),
    );
    assert_eq!(team.go(&[]).code, -1);

    team.go(&[]).success();
    assert_eq!(team.share("one", 2), 1.5);
    assert_eq!(team.option_of_try("one", 2, "--resume").unwrap(), "s1");
    assert_eq!(team.status()["cost"], 1.25);
}

#[test]
#[ignore = "slow"]
fn a_commit_of_the_users_stays_on_the_branch_after_a_kill_and_an_agents_does_not() {
    let commit = "git switch -q teamplan/t; write b/mine; git add -A; git commit -qm mine";
    for before_kill in ["true", commit] {
        let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
        team.part("one", "write a/one")
            .part("two", "exit 1")
            .go(&[]);
        team.commit_by_hand("notes");

        team.part(
            "two",
            &format!("{before_kill}; kill -s KILL $(run_id); hang"),
        );
        assert_eq!(team.go(&["--no-fence"]).code, -1);

        team.assert_ended(&team.part("two", "write b/two").go(&[]), 0, CHAIN_DONE);
        assert_eq!(team.commits(), "Build one, By hand, Build two, Build three");
    }
}
