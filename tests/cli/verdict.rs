//! `verdict`: an evaluator's verdict against its rubric.

use serde_json::{Value, json};

use crate::support::{Run, Scratch, assert_fits_schema};

const PLAN: &str = "team_name: t
teammates: [{name: a, exclusive_write: a/}, {name: judge, subagent_type: Plan}]
tasks:
  - {id: build, subject: Build it, owner: a}
  - id: grade
    subject: Grade it
    owner: judge
    kind: evaluate
    blocked_by: build
    rubric: [{criterion: Correct, weight: 3, threshold: 0.8}, {criterion: Clear, threshold: 0.5}]";

fn judge(report: impl AsRef<[u8]>, options: &[&str]) -> Run {
    let scratch = Scratch::new();
    scratch.write("t.team.yaml", PLAN);
    scratch.write("report.md", report);
    scratch.run(&[&["verdict", "t.team.yaml", "grade", "report.md"], options].concat())
}

fn verdict(per_criterion: Value, blockers: &[&str]) -> Value {
    json!({"score": 1, "per_criterion": per_criterion, "blockers": blockers, "recommendation": "Go on."})
}

#[test]
fn a_verdict_reads_the_same_in_every_form() {
    let keyed = verdict(json!({"Correct": 0.8, "Clear": 0.6}), &[]);
    let listed = verdict(
        json!([{"criterion": " clear", "score": 0.6}, {"criterion": "Correct", "score": 0.8}]),
        &[],
    );

    for verdict in [&keyed, &listed] {
        assert_fits_schema("verdict", verdict);
    }
    let mut with_more = keyed.clone();
    with_more["notes"] = json!([null, true, -1, {"notes": 0.5}]);
    let utf16 = format!("\u{feff}{keyed:#}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let reports = [
        keyed.to_string(),
        listed.to_string(),
        with_more.to_string(),
        format!("```json\n{keyed:#}\n```\n"),
        format!("I end with _STEP_COMPLETE {{as told}}.\r\n\r\n_STEP_COMPLETE\r\n{keyed}\r\n"),
        format!("Fine.\n**_STEP_COMPLETE**\n```json\n{listed:#}\n```\nThat is all."),
        format!("Fine. _STEP_COMPLETE: {keyed}"),
    ];

    for report in reports.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            judge(report, &[]).success(),
            "criteria\n  pass  0.8  needs 0.8  weight 3  Correct\n  pass  0.6  needs 0.5  weight 1  Clear\n\
             recommendation\n  Go on.\n\npassed, with a score of 0.75\n"
        );
    }
}

#[test]
fn a_low_or_missing_score_or_a_blocker_fails_whatever_the_total() {
    let twice = [("Correct", 0.1), ("Correct", 1.0), ("Clear", 1.0)]
        .map(|(c, s)| json!({"criterion": c, "score": s}));
    for (given, score) in [
        (verdict(json!({"Correct": 1, "Clear": 0.4}), &[]), 0.85),
        (verdict(json!({"Correct": 1, "Other": 1}), &[]), 0.75),
        (
            verdict(json!({"Correct": 1, "Clear": 1}), &["Say _STEP_COMPLETE"]),
            1.0,
        ),
        (verdict(json!(twice), &[]), 0.325),
    ] {
        let run = judge(format!("_STEP_COMPLETE\n{given}"), &["--format", "json"]);
        assert_eq!(
            (run.code, &run.json()["passed"], &run.json()["score"]),
            (1, &json!(false), &json!(score))
        );
    }
}

#[test]
fn what_is_no_verdict_never_passes() {
    let good = verdict(json!({"Correct": 1, "Clear": 1}), &[]);
    for (report, reason) in [
        (String::new(), "there is no verdict"),
        (format!("It could be {good}"), "there is no verdict"),
        (format!("{good}\n_STEP_COMPLETE"), "no JSON object follows"),
        (
            "_STEP_COMPLETE\n{\"per_criterion\": ".to_owned(),
            "not valid JSON",
        ),
        (
            format!("_STEP_COMPLETE\n{good}\nOr rather:\n{good}"),
            "more than one verdict",
        ),
        (
            good.to_string()
                .replacen('{', r#"{"blockers": ["It crashes"],"#, 1),
            r#"duplicate entry with key "blockers""#,
        ),
        (
            good.to_string()
                .replace(r#""Clear""#, r#""Clear": 0, "Clear""#),
            r#"duplicate entry with key "Clear""#,
        ),
        (
            r#"{"per_criterion": [{"score": 0, "score": 1}]}"#.to_owned(),
            r#"duplicate entry with key "score""#,
        ),
        (
            r###"{"##[error]": 0, "##[error]": 1}"###.to_owned(),
            r##"duplicate entry with key "#\u{23}[error]""##,
        ),
        (
            verdict(json!({"Correct": 9, "Clear": 1}), &[]).to_string(),
            "/per_criterion/Correct",
        ),
        (
            json!({"per_criterion": good["per_criterion"]}).to_string(),
            "\"blockers\" is a required",
        ),
    ] {
        let error = judge(&report, &[]).failure(1);
        assert!(error.contains(reason), "{report}: {error}");
    }
}

fn refusal(scratch: &Scratch, task: &str, file: &str) -> String {
    scratch.pipe(&["verdict", "-", task, file], PLAN).failure(2)
}

#[test]
fn a_task_without_a_rubric_or_a_missing_file_is_the_callers_fault() {
    let scratch = Scratch::new();
    assert_eq!(
        refusal(&scratch, "build", "x"),
        "error: `build` is not an `evaluate` task with a rubric; the plan has `grade`\n"
    );
    assert!(refusal(&scratch, "grade", "x").contains("cannot read `x`"));
    assert!(refusal(&scratch, "grade", "-").contains("cannot both come from standard input"));
}
