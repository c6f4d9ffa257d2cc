//! Each limit, from just below and just above.

mod cases;

use crate::support::Scratch;

fn findings(plan: &str) -> String {
    let run = Scratch::new().pipe(&["check", "-", "--no-repo", "--format", "short"], plan);
    assert!(run.code <= 1 && run.stderr.is_empty(), "{}", run.stderr);
    run.stdout
}

#[test]
fn a_plan_is_refused_only_above_a_limit() {
    for cases::Limit {
        name,
        most,
        says,
        plan,
    } in cases::LIMITS
    {
        assert!(!findings(&plan(most)).contains("limit-exceeded"), "{name}");
        let above = findings(&plan(most + 1));
        assert!(
            above
                .lines()
                .any(|line| line.contains("error[limit-exceeded]") && line.contains(says)),
            "{name}"
        );
    }
}

#[test]
fn a_costly_plan_is_decided_or_refused_and_never_passed_in_doubt() {
    for (name, plan, expected) in cases::costly() {
        let found = findings(&plan);
        assert_eq!(
            found
                .split_once("error[")
                .and_then(|(_, rest)| rest.split(']').next()),
            expected,
            "{name}"
        );
    }
}
