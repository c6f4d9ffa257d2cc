//! Scripts that the first release emitted, and the copies of their plans that it froze for the guard.

use super::emitted::{self, start};
use super::recording::FIRST;
use super::stand_in;
use crate::support::Scratch;

fn project_with(script: &str) -> Scratch {
    emitted::project_with(FIRST, script)
}

#[track_caller]
fn assert_asks_to_be_emitted_again(scratch: &Scratch) {
    let refusal = start(scratch, "2.1.358", &[]).failure(2);

    assert!(refusal.contains("emit the script again"), "{refusal}");
    assert_eq!(stand_in::started(scratch), [""; 0]);
}

#[test]
fn each_shell_script_starts_a_lead_under_the_guard() {
    for (script, client, teammate, own_path) in [
        ("plain.shell", "2.1.358", "api", "src/api/x"),
        ("flags.shell", "2.1.177", "api", "src/api/x"),
        ("built-in.shell", "2.1.358", "backend-impl", "src/api/x"),
    ] {
        emitted::assert_starts_guarded_lead(&project_with(script), client, teammate, own_path);
    }
}

#[test]
fn each_headless_script_does_each_task_once() {
    for (script, client, tasks) in [
        ("plain.headless", "2.1.358", "page routes"),
        ("flags.headless", "2.1.177", "page routes"),
        ("built-in.headless", "2.1.358", "backend frontend types"),
    ] {
        emitted::assert_does_tasks(&project_with(script), client, tasks);
    }
}

#[test]
fn a_script_still_refuses_a_plan_that_has_changed() {
    for script in ["plain.shell", "plain.headless"] {
        for (file, before, after) in [
            ("plain.team.yaml", "the basket", "the till"),
            ("plain.team.yaml", "owner: ui", "owner: nobody"),
            ("teamplan.toml", "secrets/", "keys/"),
        ] {
            let scratch = project_with(script);
            scratch.write(file, scratch.read(file).replace(before, after));
            assert_asks_to_be_emitted_again(&scratch);
        }
    }
}

#[test]
fn a_frozen_plan_guards_without_its_sources() {
    for (plan, teammate, path, expected) in [
        ("custom", "api", "src/api/x", false),
        ("custom", "ui", "src/ui/x", false),
        ("custom", "writer", "docs/x", false),
        ("custom", "api", "src/ui/x", true),
        ("custom", "api", "src/api/secrets/x", true),
        ("custom", "reviewer", "docs/x", true),
        ("flags", "ui", "src/ui/x", false),
        ("flags", "ui", "src/ui/vendor/x", true),
    ] {
        let is_denied = emitted::frozen_plan_denies(FIRST, plan, teammate, path);
        assert_eq!(is_denied, expected, "{plan}: {teammate}, {path}");
    }
}

/// The release ignored `model`, took an empty `tools` for all tools, and parted tools only at commas.
#[test]
fn a_script_whose_agents_are_now_read_differently_asks_to_be_emitted_again() {
    for script in ["custom.shell", "custom.headless"] {
        assert_asks_to_be_emitted_again(&project_with(script));
    }
}
