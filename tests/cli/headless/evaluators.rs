//! Verdicts, and work that is sent back.

use serde_json::json;

use super::*;

const GRADED: &str = "
teammates:
  - {name: a, exclusive_write: a/, prompt: Secret instructions.}
  - {name: b, exclusive_write: b/}
  - {name: judge, subagent_type: Plan}
tasks:
  - {id: work, subject: Build, owner: a}
  - {id: grade, subject: Grade, owner: judge, kind: evaluate, blocked_by: work, rubric: &rubric [{criterion: Right, weight: 1, threshold: 0.8}]}
  - {id: ship, subject: Build more, owner: b, blocked_by: grade}";

fn print_verdict(verdict: &str) -> String {
    format!(
        "printf %s '{}'",
        json!({"result": format!("_STEP_COMPLETE\n{verdict}")})
    )
}

/// A part that gives one verdict on its first try, and another after that.
fn grading(first: &str, later: &str) -> String {
    format!(
        "if [ $try = 1 ]; then {}; else {}; fi; exit",
        print_verdict(first),
        print_verdict(later)
    )
}

const PASS: &str =
    r#"{"score": 1, "per_criterion": {"Right": 0.9}, "blockers": [], "recommendation": "Ship."}"#;
const FAIL: &str = r#"{"score": 1, "per_criterion": {"Right": 0.5}, "blockers": ["Handle nil."], "recommendation": ""}"#;

#[test]
fn a_failed_verdict_sends_the_blockers_back() {
    let team = Team::new(&["retries: 1", GRADED]);
    team.part("work", "append a/work $try")
        .part("grade", &grading(FAIL, PASS));

    team.assert_ended(&team.go(&[]), 0, "work done, grade done, ship done");
    assert_eq!(team.started(), "work grade work grade ship");
    assert_eq!(team.read("a/work"), "1\n2\n");
    assert_says(
        &team.prompt("work", 2),
        &["- `Right` scored 0.5, and passes at 0.8\n- Handle nil."],
    );

    let prompt = team.prompt("grade", 1);
    assert_says(&prompt, &["| Right | 1.0 | 0.8 |", "in `a/`"]);
    assert!(
        !prompt.contains("report of work") && !prompt.contains("Secret"),
        "{prompt}"
    );
    assert_eq!(team.prompt("grade", 2), prompt);
}

#[test]
fn work_that_is_out_of_retries_stops_what_waits_on_the_verdict() {
    for (retries, started) in [
        ("retries: 0", "work grade"),
        ("retries: 1", "work grade work grade"),
    ] {
        let team = Team::new(&[retries, GRADED]);
        let run = team.part("grade", &grading(FAIL, FAIL)).go(&[]);
        team.assert_ended(&run, 1, "work done, grade failed, ship blocked");
        assert_eq!(team.started(), started);
        assert_says(&run.stderr, &["has no `retries` left", "Handle nil."]);
    }
}

#[test]
fn a_verdict_that_cannot_be_judged_is_the_evaluators_own_failure() {
    let unscored = PASS.replace("Right", "Other");
    for (verdict, reason) in [
        ("Looks good!", "no JSON object"),
        (unscored.as_str(), "`Right` has no score"),
    ] {
        let team = Team::new(&["retries: 1", GRADED]);
        team.part("grade", &grading(verdict, PASS))
            .go(&[])
            .success();
        assert_eq!(team.started(), "work grade grade ship");
        assert_says(&team.prompt("grade", 2), &[reason]);
    }
}

#[test]
fn work_that_is_done_again_is_graded_again_by_all() {
    let second = "  - {id: second, subject: Grade, owner: judge, kind: evaluate, blocked_by: work, rubric: *rubric}";
    let team = Team::new(&["retries: 1", GRADED, second]);
    team.part("grade", &grading(PASS, PASS))
        .part("second", &grading(FAIL, PASS))
        .go(&["--jobs", "1"])
        .success();

    assert_eq!(team.started(), "work grade ship second work grade second");
}
