//! Scripts that the release emitted, and the copies of their plans that it froze for the guard.

use serde_json::{Value, json};

use super::{recording, stand_in};
use crate::support::{Run, Scratch};

/// The project that a script was emitted in, with the script as `team.sh`.
fn project_with(script: &str) -> Scratch {
    let scratch = recording::repository("scripts/project");
    let text = recording::read(&format!("scripts/emitted/{script}.sh"));
    scratch.write("team.sh", text);
    scratch
}

fn start(scratch: &Scratch, client: &str, arguments: &[&str]) -> Run {
    let mut script = stand_in::script(scratch, "team.sh");
    Run::of(script.env("STAND_IN_VERSION", client).args(arguments), "")
}

fn write_event(scratch: &Scratch, teammate: &str, path: &str) -> String {
    let event = json!({
        "hook_event_name": "PreToolUse",
        "agent_type": teammate,
        "tool_name": "Write",
        "tool_input": {"file_path": scratch.root.join(path)},
    });
    event.to_string()
}

fn is_denied(guard: Run) -> bool {
    let answer = guard.success();
    if answer.is_empty() {
        return false;
    }
    let answer: Value = serde_json::from_str(&answer).unwrap();
    answer["hookSpecificOutput"]["permissionDecision"] == "deny"
}

/// Whether the hook that the lead was started with denies a write.
fn hook_denies(scratch: &Scratch, teammate: &str, path: &str) -> bool {
    let settings = stand_in::option(scratch, "lead", "--settings");
    let settings: Value = serde_json::from_str(&settings).unwrap();
    let hook = &settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"];

    let mut shell = scratch.command("sh");
    shell.args(["-c", hook.as_str().unwrap()]);
    is_denied(Run::of(&mut shell, write_event(scratch, teammate, path)))
}

#[test]
fn each_shell_script_starts_a_lead_under_the_guard() {
    for (script, client, teammate, own_path) in [
        ("plain.shell", "2.1.358", "api", "src/api/x"),
        ("flags.shell", "2.1.177", "api", "src/api/x"),
        ("custom.shell", "2.1.358", "api", "src/api/x"),
        ("built-in.shell", "2.1.358", "backend-impl", "src/api/x"),
    ] {
        let scratch = project_with(script);
        let run = start(&scratch, client, &[]);

        assert_eq!(run.code, 0, "{script}: {run:?}");
        assert_eq!(stand_in::started(&scratch), ["lead"], "{script}");
        assert!(!hook_denies(&scratch, teammate, own_path), "{script}");
        assert!(hook_denies(&scratch, teammate, "README.md"), "{script}");
    }
}

#[test]
fn each_headless_script_does_each_task_once() {
    for (script, client, tasks) in [
        ("plain.headless", "2.1.358", "page routes"),
        ("flags.headless", "2.1.177", "page routes"),
        ("custom.headless", "2.1.358", "guide page review routes"),
        ("built-in.headless", "2.1.358", "backend frontend types"),
    ] {
        let scratch = project_with(script);
        let run = start(&scratch, client, &["--jobs", "2", "--restart"]);
        assert_eq!(run.code, 0, "{script}: {run:?}");

        let mut started = stand_in::started(&scratch);
        started.sort();
        assert_eq!(started.join(" "), tasks, "{script}");
    }
}

/// A release that stopped comparing fingerprints would start every old script too.
#[test]
fn a_script_still_refuses_a_plan_that_has_changed() {
    for script in ["custom.shell", "custom.headless"] {
        let scratch = project_with(script);
        start(&scratch, "2.1.358", &["--dry-run"]).success();

        for (file, before, after) in [
            ("custom.team.yaml", "a basket", "a till"),
            ("teamplan.toml", "secrets/", "keys/"),
            ("patterns/kit.toml", "docs/**", "guides/**"),
            (".claude/agents/with-memory.md", "short", "long"),
        ] {
            let original = scratch.read(file);
            scratch.write(file, original.replace(before, after));
            let run = start(&scratch, "2.1.358", &[]);
            assert_eq!(run.code, 2, "{script} after a change to {file}: {run:?}");
            scratch.write(file, original);
        }
        assert_eq!(stand_in::started(&scratch), [""; 0]);
    }
}

/// The repository is empty, so the pattern, the config and the agents can only come from the copy.
#[test]
fn a_frozen_plan_guards_without_its_sources() {
    let scratch = Scratch::repo(&[]);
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
        let frozen = format!("{plan}.frozen.json");
        let recorded = recording::path("scripts").join(&frozen);
        recording::restore_file(&scratch, &recorded, &frozen);

        let guard = scratch.pipe(&["guard", &frozen], write_event(&scratch, teammate, path));
        assert_eq!(is_denied(guard), expected, "{plan}: {teammate}, {path}");
    }
}

#[test]
fn a_script_whose_agents_are_now_read_differently_runs_as_it_was_emitted_and_says_so() {
    for (script, is_read_differently) in [("custom.headless", true), ("plain.headless", false)] {
        let run = start(&project_with(script), "2.1.358", &["--dry-run"]);

        assert_eq!(run.code, 0, "{script}: {run:?}");
        assert_eq!(run.stderr.contains("emit it again"), is_read_differently);
        assert!(!run.stdout.contains("--model opus"), "{}", run.stdout);
    }
}
