//! Each limit, from just below and just above.

mod cases;
mod readers;

use crate::support::{Run, Scratch};

/// A debug build takes seconds to read this many tasks.
const TASK_LIMIT: &str = "tasks in a chain";

fn findings(plan: &str) -> String {
    let run = Scratch::new().pipe(&["check", "-", "--no-repo", "--format", "short"], plan);
    assert!(run.code <= 1 && run.stderr.is_empty(), "{}", run.stderr);

    run.stdout
}

fn assert_refused_only_above(limit: &cases::Limit) {
    let at_limit = findings(&(limit.plan)(limit.most));
    assert!(!at_limit.contains("limit-exceeded"), "{}", limit.name);

    let above = findings(&(limit.plan)(limit.most + 1));
    let is_refused = above
        .lines()
        .any(|line| line.contains("error[limit-exceeded]") && line.contains(limit.says));
    assert!(is_refused, "{}", limit.name);
}

fn assert_decided_or_refused(plans: Vec<cases::Costly>) {
    for (name, plan, expected) in plans {
        let found = findings(&plan);
        let first_error = found
            .split_once("error[")
            .and_then(|(_, rest)| rest.split(']').next());
        assert_eq!(first_error, expected, "{name}");
    }
}

#[test]
#[ignore = "slow"]
fn a_plan_is_refused_only_above_a_limit() {
    for limit in cases::LIMITS
        .iter()
        .filter(|limit| limit.name != TASK_LIMIT)
    {
        assert_refused_only_above(limit);
    }
}

#[test]
#[ignore = "slow"]
fn a_plan_is_refused_only_above_the_task_limit() {
    let limit = cases::LIMITS.iter().find(|limit| limit.name == TASK_LIMIT);
    assert_refused_only_above(limit.unwrap());
}

/// Runs a reader's command on a file with the given number of whatever is limited.
fn read(limit: &readers::Limit, size: usize) -> Run {
    let scratch = Scratch::new();
    scratch.write(limit.file, (limit.text)(size));
    scratch.run(limit.arguments)
}

#[test]
fn a_list_or_a_config_is_refused_above_a_limit() {
    for limit in &readers::LIMITS {
        let message = read(limit, limit.most + 1).failure(2);
        assert!(message.contains(limit.says), "{}: {message}", limit.name);
    }
}

#[test]
#[ignore = "slow"]
fn a_list_or_a_config_is_read_at_a_limit() {
    for limit in &readers::LIMITS {
        read(limit, limit.most).success();
    }
}

#[test]
fn a_costly_plan_is_decided_or_refused_and_never_passed_in_doubt() {
    assert_decided_or_refused(cases::costly());
}

#[test]
#[ignore = "slow"]
fn the_longest_costly_plans_are_decided_or_refused() {
    assert_decided_or_refused(cases::longest());
}
