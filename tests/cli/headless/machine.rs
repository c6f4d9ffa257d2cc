//! Only a failure of the work itself spends a retry.

use serde_json::json;

use super::*;

const JSON: [&str; 2] = ["--format", "json"];

#[test]
fn a_setup_that_fails_on_an_unchanged_tree_calls_no_agent_and_spends_no_retry() {
    let team = Team::new(&["retries: 3", "setup: test -f ~/ready", TEAMMATES, CHAIN]);
    let run = team.go(&JSON);

    team.assert_ended(&run, 2, "one waiting, two waiting, three waiting");
    assert_says(&run.stderr, &["the setup command `test -f ~/ready` failed"]);
    assert_eq!(events(&run, "task_retried").len(), 0);
    assert_eq!(team.started(), "");

    team.write(team.home.join("ready"), "");
    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
}

#[test]
fn a_setup_that_failed_before_any_call_is_no_try() {
    let team = Team::new(&["setup: test -f ~/ready", TEAMMATES, CHAIN]);
    team.go(&[]);
    team.write(team.home.join("ready"), "");
    team.go(&[]).success();

    assert_eq!(team.status()["tasks"][0]["tries"], 1);
    assert!(!team.prompt("one", 1).contains("tried before"));
}

#[test]
#[ignore = "slow"]
fn a_setup_that_fails_once_fails_no_task() {
    // The first runs in the trial, and the second because the agent has changed a manifest.
    for failing_run in [1, 2] {
        let setup = format!("setup: echo >>~/setups; test $(wc -l <~/setups) -ne {failing_run}");
        let team = Team::new(&["retries: 0", &setup, TEAMMATES, CHAIN]);
        team.part("one", "write a/package.json");

        team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
        assert_eq!(team.started(), "one two three");
    }
}

/// For `one`: breaks `setup` in the first try, and mends it in the second.
const BREAK_AND_MEND: &str = "write a/package.json broken; [ $try = 1 ] || write a/package.json";

#[test]
#[ignore = "slow"]
fn a_setup_that_the_work_breaks_spends_a_retry_and_the_agent_is_told() {
    let setup = "setup: '! grep -s broken a/package.json'";
    let team = Team::new(&["retries: 1", setup, TEAMMATES, &verified("true", "true")]);
    let run = team
        .part("one", BREAK_AND_MEND)
        .go(&["-j", "1", "--format", "json"]);

    team.assert_ended(&run, 0, BOTH_DONE);
    assert_eq!(events(&run, "task_retried").len(), 1);
    assert_says(&team.prompt("one", 2), &["the setup command", "broken"]);
}

#[test]
#[ignore = "slow"]
fn a_setup_that_a_neighbour_breaks_fails_no_other_task() {
    // `one` holds the front of the queue until `two`, which is merged onto it, has had time to fail there.
    let setup = r#"
        grep -sq broken a/package.json || exit 0
        echo $TEAMPLAN_TASK >>~/failures
        [ $TEAMPLAN_TASK = two ] || for _ in $(seq 20); do
            [ "$(grep -c two ~/failures)" -ge 4 ] || sleep 0.1
        done
        exit 1"#;
    let plan = [
        "retries: 1",
        "setup: sh setup.sh",
        TEAMMATES,
        &verified("true", "true"),
    ];
    let team = Team::with_files(&plan, &[("setup.sh", setup)]);
    team.part("one", BREAK_AND_MEND)
        .part("two", "await 'test -f ~/failures'");

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.started().matches("two").count(), 1);
}

#[test]
#[ignore = "slow"]
fn a_failure_of_git_costs_no_call_whether_it_passes_or_lasts() {
    for reference in ["refs/teamplan/t/work/one", "refs/heads/teamplan/t"] {
        for (recovery, code) in [("rm ~/is-failing", 0), ("true", 1)] {
            let team = Team::new(&["retries: 1", TEAMMATES, CHAIN]);
            team.hook(
                "reference-transaction",
                &format!(
                    "if grep -q {reference} && test -f ~/is-failing; then {recovery}; exit 1; fi"
                ),
            );
            let run = team.part("one", "touch ~/is-failing").go(&JSON);
            assert_eq!(run.code, code, "{reference}: {}", run.stderr);
            assert_eq!(events(&run, "task_retried").len(), 0);

            team.hook("reference-transaction", "");
            team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
            assert_eq!(team.started(), "one two three", "{reference}");
            assert_eq!(team.landed(), "a/one a/three b/two");
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_rate_limit_a_failed_server_and_a_lost_connection_are_waited_out() {
    let failures = [
        json!({"api_error_status": 429, "result": "API Error: 429"}),
        json!({"api_error_status": 500, "result": "API Error: 500 Internal server error."}),
        json!({"api_error": "connection_failed", "result": "API Error: Connection error."}),
    ];

    // Each run sleeps for some seconds, so all sleep at once.
    thread::scope(|scope| {
        for failure in failures {
            scope.spawn(|| assert_is_waited_out(failure));
        }
    });
}

#[test]
#[ignore = "slow"]
fn a_task_whose_time_runs_out_in_a_wait_for_the_server_spends_no_retry() {
    let retry = json!({"type": "system", "subtype": "api_retry", "error_status": 500});
    let tasks = "tasks: [{id: one, subject: Build, owner: a, timeout: 3s}, {id: two, subject: Build, owner: b}]";
    let team = Team::new(&["retries: 0", TEAMMATES, tasks]);
    team.part(
        "one",
        &format!("[ $try = 2 ] || {{ echo '{retry}'; hang; }}"),
    );

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.status()["tasks"][0]["tries"], 1);
}

fn assert_is_waited_out(mut result: Value) {
    result["is_error"] = json!(true);
    result["session_id"] = json!("s1");
    let team = Team::new(&["retries: 0", TEAMMATES, PAIR]);
    team.part(
        "one",
        &format!("write a/$try; if [ $try = 1 ]; then echo '{result}'; exit 1; fi"),
    );
    let run = team.go(&["-j", "1", "--format", "json"]);

    team.assert_ended(&run, 0, BOTH_DONE);
    assert_eq!(events(&run, "paused").len(), 1, "{result}");
    assert_eq!(team.started(), "one one two");
    assert_eq!(team.status()["tasks"][0]["tries"], 1);
    assert_eq!(team.option_of_try("one", 2, "--resume").unwrap(), "s1");
    assert_eq!(team.landed(), "a/1 a/2 b/two");
}
