//! `teamplan hook`, which the plugin runs after a write.

use serde_json::json;

use crate::support::{Run, Scratch};

fn hook_after_write(scratch: &Scratch, file: &str) -> Run {
    scratch.pipe(
        &["hook"],
        json!({"cwd": scratch.root, "tool_input": {"file_path": file}}).to_string(),
    )
}

#[test]
fn the_hook_speaks_only_of_plans_with_findings() {
    let skill = std::fs::read_to_string(crate::support::project_path(
        "plugin/skills/plan-team/SKILL.md",
    ))
    .unwrap();
    let example = skill
        .split("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("yaml");
    let scratch = Scratch::repo(&[
        ("example.team.yaml", example),
        ("bad.team.yml", "a: b"),
        ("other.yaml", "a: b"),
    ]);

    assert_eq!(
        [
            hook_after_write(&scratch, "example.team.yaml").success(),
            hook_after_write(&scratch, "other.yaml").success()
        ],
        ["", ""]
    );
    assert_eq!(
        hook_after_write(&scratch, "bad.team.yml").json()["decision"],
        "block"
    );
    assert!(
        hook_after_write(&scratch, "gone.team.yaml")
            .failure(2)
            .contains("cannot read")
    );
    assert!(
        scratch
            .pipe(&["hook"], "{")
            .failure(2)
            .contains("cannot read the event")
    );
}
