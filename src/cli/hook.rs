//! `teamplan hook`

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Exit, check_plan, output};
use crate::base::error::{Error, Result};
use crate::base::finding::Severity;
use crate::check::project::Options;
use crate::plan;

pub fn run(options: &Options) -> Result<Exit> {
    if io::stdin().is_terminal() {
        return Err(Error::new(
            "this hook reads a `PostToolUse` event from standard input; `check` takes a file",
        ));
    }
    let event: Value = serde_json::from_reader(io::stdin().lock())
        .map_err(|cause| Error::new(format!("cannot read the event: {cause}")))?;
    let path = |value: &Value| PathBuf::from(value.as_str().unwrap_or_default());
    let file = path(&event["cwd"]).join(path(&event["tool_input"]["file_path"]));
    if !plan::is_named_as_one(&file) {
        return Ok(Exit::Success);
    }
    let report = check_plan(&file, options)?;
    let answer = match report
        .diagnostics()
        .iter()
        .map(|diagnostic| diagnostic.severity)
        .max()
    {
        Some(Severity::Error) => {
            json!({"decision": "block", "reason": format!("teamplan found errors in this plan. Mend them before you spawn anyone.\n\n{report}")})
        }
        Some(Severity::Warning) => {
            let context = format!("teamplan has warnings about this plan.\n\n{report}");
            json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": context}})
        }
        Some(Severity::Note) | None => return Ok(Exit::Success),
    };
    output::print(&format!("{answer}\n"))?;
    Ok(Exit::Success)
}
