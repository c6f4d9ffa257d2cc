//! The sequence as numbered calls, for a person.

use std::fmt;

use serde_json::Value;

use super::{Action, Sequence, Step};
use crate::base::escape::{printable, printable_lines};

const INDENT: &str = "     ";

impl fmt::Display for Sequence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Team `{}`, for Claude Code {}", self.team, self.client)?;

        let variables = self.env.iter();
        let env: Vec<String> = variables
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        writeln!(out, "Environment: {}", env.join(" "))?;
        if let Some(settings) = &self.settings {
            writeln!(out, "Settings: {settings}")?;
        }

        let mut phase = None;
        for (step, number) in self.steps.iter().zip(1..) {
            if phase != Some(step.phase) {
                phase = Some(step.phase);
                writeln!(out, "\n{}", step.phase)?;
            }
            writeln!(out, "{number:>3}. {}", printable(&title(step)))?;
            write_action(out, &step.action)?;
        }
        Ok(())
    }
}

fn title(step: &Step) -> String {
    let mut title = match step.action {
        Action::Call { tool, .. } => tool.to_owned(),
        Action::Note { .. } => "Note".to_owned(),
    };

    if let Some(id) = &step.bind {
        title += &format!(" → ${{{id}}}");
    }
    if !step.after.is_empty() {
        title += &format!(", after {}", step.after.join(", "));
    }
    title
}

fn write_action(out: &mut fmt::Formatter<'_>, action: &Action) -> fmt::Result {
    match action {
        Action::Note { note } => {
            for line in printable_lines(note).lines() {
                writeln!(out, "{INDENT}{line}")?;
            }
        }
        Action::Call { input, .. } => {
            for (key, value) in input.as_object().into_iter().flatten() {
                write_field(out, key, value)?;
            }
        }
    }
    Ok(())
}

fn write_field(out: &mut fmt::Formatter<'_>, key: &str, value: &Value) -> fmt::Result {
    match value {
        Value::String(text) if text.contains('\n') => {
            writeln!(out, "{INDENT}{key}:")?;
            for line in printable_lines(text).lines() {
                let quoted = format!("{INDENT}│ {line}");
                writeln!(out, "{}", quoted.trim_end())?;
            }
            Ok(())
        }
        Value::String(text) => writeln!(out, "{INDENT}{key}: {}", printable(text)),
        other => writeln!(out, "{INDENT}{key}: {}", printable(&other.to_string())),
    }
}
