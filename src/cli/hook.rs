//! `teamplan hook`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::load::check_plan;
use super::{Exit, output};
use crate::base::error::{Error, Result};
use crate::base::finding::Severity;
use crate::check::project::Options;
use crate::check::report::Report;
use crate::plan;

pub fn run(options: &Options) -> Result<Exit> {
    if io::stdin().is_terminal() {
        return Err(Error::new(
            "this hook reads a `PostToolUse` event from standard input; `check` takes a file",
        ));
    }
    let event: Value = serde_json::from_reader(io::stdin().lock())
        .map_err(|cause| Error::new(format!("cannot read the event: {cause}")))?;

    let file = written_file(&event);
    if !plan::is_named_as_one(&file) {
        return Ok(Exit::Success);
    }

    if let Some(reply) = reply(&check_plan(&file, options)?) {
        output::print(&format!("{reply}\n"))?;
    }
    Ok(Exit::Success)
}

fn written_file(event: &Value) -> PathBuf {
    let folder = event["cwd"].as_str().unwrap_or_default();
    let file = event["tool_input"]["file_path"]
        .as_str()
        .unwrap_or_default();
    Path::new(folder).join(file)
}

/// What the hook tells Claude Code. `None` if the plan has nothing graver than a note.
fn reply(report: &Report) -> Option<Value> {
    let levels = report.diagnostics().iter().map(|finding| finding.severity);
    match levels.max()? {
        Severity::Error => Some(json!({
            "decision": "block",
            "reason": format!("teamplan found errors in this plan. Mend them before you spawn anyone.\n\n{report}"),
        })),
        Severity::Warning => Some(json!({
            "hookSpecificOutput": {
                "hookEventName": "PostToolUse",
                "additionalContext": format!("teamplan has warnings about this plan.\n\n{report}"),
            },
        })),
        Severity::Note => None,
    }
}
