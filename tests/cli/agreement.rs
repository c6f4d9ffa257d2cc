//! `owner`, `guard`, `audit` and `check` agree, on seeded random plans.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::audit::stray;
use crate::guard::{FILE, decision, write_event};
use crate::support::Scratch;

const NAMES: [&str; 3] = ["one", "two", "three"];
const PATHS: [&str; 14] = [
    "a.ts",
    "b.md",
    "MEMORY.md",
    "src/a.ts",
    "src/b.md",
    "src/é.ts",
    "src/api/a.ts",
    "src/api/a.test.ts",
    "src/Api/b.md",
    "src/[id]/a.ts",
    "lib/a.ts",
    "lib/api/MEMORY.md",
    "lib/lock",
    ".agents/one.md",
];

/// As warnings, these let `owner` and `audit` answer for plans that do overlap.
const CONFIG: &str = "[rules]\nwrite-overlap = 'warning'\nprotected-path = 'warning'";

fn entry() -> impl Strategy<Value = String> {
    let folders = prop::sample::select(vec![
        "",
        "src/",
        "src/",
        "lib/",
        "*/",
        "**/",
        "src/api/",
        "src/[id]/",
        "{src,lib}/*/",
        ".agents/",
    ]);
    let names = prop::sample::select(vec![
        "**",
        "*",
        "*.ts",
        "*.md",
        "?.ts",
        "a.ts",
        "*.test.ts",
        "[ab].*",
        "api",
        "Api",
    ]);

    (folders, names).prop_map(|(folder, name)| format!("{folder}{name}"))
}

fn write_set() -> impl Strategy<Value = Vec<String>> {
    let included = prop::collection::vec(entry(), 1..3);
    let excluded = prop::collection::vec(entry().prop_map(|entry| format!("!{entry}")), 0..3);

    (included, excluded).prop_map(|(included, excluded)| [included, excluded].concat())
}

fn plan() -> impl Strategy<Value = Value> {
    let sets = [write_set(), write_set(), write_set()];
    let protected = prop::collection::vec(entry(), 0..2);

    (sets, protected).prop_map(|(sets, protected)| {
        let teammates: Vec<Value> = NAMES.iter().zip(sets).map(|(name, set)| json!({"name": name, "exclusive_write": set})).collect();
        json!({"team_name": "t", "protected": protected, "generated": ["lib/lock"], "teammates": teammates})
    })
}

#[derive(Debug, Default)]
struct Counts {
    silent_plans: Cell<usize>,
    shared_paths: Cell<usize>,
    allowed_writes: Cell<usize>,
    denied_writes: Cell<usize>,
}

/// Adds one, and returns the count before.
fn count(counter: &Cell<usize>) -> usize {
    counter.replace(counter.get() + 1)
}

/// `guard` takes a process for each write, so it judges only every `guard_step`th allowed and denied one.
fn assert_agree(scratch: &Scratch, counts: &Counts, guard_step: usize) {
    let findings = scratch.run(&["check", FILE, "--format", "short"]).success();
    let has_overlap = findings.contains("[write-overlap]");
    if !has_overlap {
        count(&counts.silent_plans);
    }

    let answers = scratch
        .run(&[&["owner", FILE, "--format", "json"], &PATHS[..]].concat())
        .json();
    let strays = NAMES
        .map(|name| stray(&scratch.run(&["audit", FILE, "--teammate", name, "--format", "json"])));

    for (path, answer) in PATHS.iter().zip(answers["paths"].as_array().unwrap()) {
        let owners = answer["owners"].as_array().unwrap();
        let is_generated = answer["generated"] == true;
        if owners.len() > 1 {
            count(&counts.shared_paths);
            assert!(is_generated || has_overlap, "{answer}");
        }

        for (name, strays) in NAMES.iter().zip(&strays) {
            let owns = owners.iter().any(|owner| owner["name"] == *name);
            let is_stray = strays.iter().any(|stray| stray == path);
            assert_eq!(!is_stray, owns || is_generated, "{name} {path}");

            // These plans order nothing, so nobody may edit a generated path that has several owners.
            let may_edit = owns && !(is_generated && owners.len() > 1);
            let writes = if may_edit {
                &counts.allowed_writes
            } else {
                &counts.denied_writes
            };
            if count(writes).is_multiple_of(guard_step) {
                let event = write_event(scratch, name, path);
                let guard = decision(scratch.pipe(&["guard", FILE], event.to_string()));
                assert_eq!(guard == "silent", may_edit, "{name} {path}: {guard}");
            }
        }
    }
}

fn try_random_plans(guard_step: usize) {
    let scratch = Scratch::repo(&[("teamplan.toml", CONFIG)]);
    for path in PATHS {
        scratch.write(path, "x");
    }

    scratch.write(".git/info/exclude", FILE);

    let counts = Counts::default();
    let config = ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(plan in plan())| {
        scratch.write(FILE, plan.to_string());
        assert_agree(&scratch, &counts, guard_step);
    });

    assert!(counts.silent_plans.get() >= 5, "{counts:?}");
    assert!(counts.shared_paths.get() >= 5, "{counts:?}");
}

#[test]
#[ignore = "slow"]
fn owner_guard_and_audit_agree_and_a_silent_plan_shares_nothing() {
    try_random_plans(11);
}

#[test]
#[ignore = "slow"]
fn the_guard_agrees_on_every_write() {
    try_random_plans(1);
}
