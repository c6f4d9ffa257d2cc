//! `guard` runs before every write that a teammate makes.

use std::path::Path;

use serde_json::json;

use crate::bench::{Bench, Trial};
use crate::plans::{self, teamplan_on};
use crate::process::{Missing, Process};
use crate::row::Target::TimeRatio;
use crate::scratch::write;

pub fn rows(bench: &Bench) {
    bench.row("`guard`, an allowed write", &[TimeRatio(2.75)], |scratch| {
        trial(&scratch.repository(), "src/api/login.ts", str::is_empty)
    });
    bench.row("`guard`, a denied write", &[TimeRatio(2.75)], |scratch| {
        trial(&scratch.repository(), "src/web/login.ts", |answer| {
            answer.contains("\"deny\"")
        })
    });
}

fn trial(repository: &Path, path: &str, accepts: fn(&str) -> bool) -> Result<Trial, Missing> {
    let event = json!({
        "hook_event_name": "PreToolUse",
        "cwd": repository,
        "agent_id": "a1",
        "agent_type": "api",
        "tool_name": "Write",
        "tool_input": {"file_path": repository.join(path), "content": "export {};\n".repeat(200)},
    });
    let event = write(repository, "event.json", &event.to_string());
    let guard = teamplan_on(repository, "guard", &plans::with_tasks(4))
        .reading(event)
        .printing(accepts);
    Ok(Trial::of(guard).against("`true`", Process::tool("true", repository, &[])?))
}
