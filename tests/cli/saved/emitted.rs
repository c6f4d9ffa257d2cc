//! What must hold of a script or a frozen plan, whichever release wrote it.

use serde_json::{Value, json};

use super::recording::{self, Release};
use super::stand_in;
use crate::support::{Run, Scratch};

/// The project that a script was emitted in, with the script as `team.sh`.
pub fn project_with(release: Release, script: &str) -> Scratch {
    let scratch = release.repository("scripts/project");
    let text = release.read(&format!("scripts/emitted/{script}.sh"));
    scratch.write("team.sh", text);
    scratch
}

pub fn start(scratch: &Scratch, client: &str, arguments: &[&str]) -> Run {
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
    let settings = stand_in::option(scratch, "lead", "--settings").unwrap();
    let settings: Value = serde_json::from_str(&settings).unwrap();
    let hook = &settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"];

    let mut shell = scratch.command("sh");
    shell.args(["-c", hook.as_str().unwrap()]);
    is_denied(Run::of(&mut shell, write_event(scratch, teammate, path)))
}

#[track_caller]
pub fn assert_starts_guarded_lead(scratch: &Scratch, client: &str, teammate: &str, own_path: &str) {
    start(scratch, client, &[]).success();

    assert_eq!(stand_in::started(scratch), ["lead"]);
    assert!(!hook_denies(scratch, teammate, own_path));
    assert!(hook_denies(scratch, teammate, "README.md"));
}

/// `tasks` has the ids, sorted and parted by spaces.
#[track_caller]
pub fn assert_does_tasks(scratch: &Scratch, client: &str, tasks: &str) {
    start(scratch, client, &["--jobs", "2", "--restart"]).success();
    assert_eq!(stand_in::started(scratch).join(" "), tasks);
}

/// For a script of `custom.team.yaml`. A release that stopped comparing fingerprints would start every old script too.
#[track_caller]
pub fn assert_refuses_changes(scratch: &Scratch) {
    start(scratch, "2.1.358", &["--dry-run"]).success();

    for (file, before, after) in [
        ("custom.team.yaml", "a basket", "a till"),
        ("teamplan.toml", "secrets/", "keys/"),
        ("patterns/kit.toml", "docs/**", "guides/**"),
        (".claude/agents/with-memory.md", "short", "long"),
    ] {
        let original = scratch.read(file);
        scratch.write(file, original.replace(before, after));
        let run = start(scratch, "2.1.358", &[]);
        assert_eq!(run.code, 2, "after a change to {file}: {run:?}");
        scratch.write(file, original);
    }
    assert_eq!(stand_in::started(scratch), [""; 0]);
}

/// The repository is empty, so the pattern, the config and the agents can only come from the frozen copy.
pub fn frozen_plan_denies(release: Release, plan: &str, teammate: &str, path: &str) -> bool {
    let scratch = Scratch::repo(&[]);
    let frozen = format!("{plan}.frozen.json");
    recording::restore_file(&scratch, &release.path("scripts").join(&frozen), &frozen);

    is_denied(scratch.pipe(&["guard", &frozen], write_event(&scratch, teammate, path)))
}
