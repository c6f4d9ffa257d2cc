//! The sequence as numbered calls, for a person.

use std::fmt;

use serde_json::Value;

use super::{Action, Sequence, Step};
use crate::base::escape::{printable, printable_lines};
use crate::runtime::claude::settings::to_argument;

const INDENT: &str = "     ";

impl fmt::Display for Sequence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Team `{}`, for Claude Code {}", self.team, self.client)?;
        let env: Vec<String> = self
            .env
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        writeln!(out, "Environment: {}", env.join(" "))?;
        if let Some(settings) = &self.settings {
            writeln!(out, "Settings: {}", to_argument(settings))?;
        }
        let mut phase = None;
        for (step, number) in self.steps.iter().zip(1..) {
            if phase.replace(step.phase) != Some(step.phase) {
                writeln!(out, "\n{}", step.phase)?;
            }
            write_step(out, number, step)?;
        }
        Ok(())
    }
}

fn write_step(out: &mut fmt::Formatter<'_>, number: usize, step: &Step) -> fmt::Result {
    let name = if let Action::Call { tool, .. } = step.action {
        tool
    } else {
        "Note"
    };
    let bind = step
        .bind
        .as_ref()
        .map(|id| format!(" → ${{{id}}}"))
        .unwrap_or_default();
    let after = if step.after.is_empty() {
        String::new()
    } else {
        format!(", after {}", step.after.join(", "))
    };
    writeln!(
        out,
        "{number:>3}. {}",
        printable(&format!("{name}{bind}{after}"))
    )?;
    match &step.action {
        Action::Note { note } => printable_lines(note)
            .lines()
            .try_for_each(|line| writeln!(out, "{INDENT}{line}")),
        Action::Call { input, .. } => input
            .as_object()
            .into_iter()
            .flatten()
            .try_for_each(|(key, value)| write_field(out, key, value)),
    }
}

fn write_field(out: &mut fmt::Formatter<'_>, key: &str, value: &Value) -> fmt::Result {
    match value {
        Value::String(text) if text.contains('\n') => {
            writeln!(out, "{INDENT}{key}:")?;
            printable_lines(text)
                .lines()
                .try_for_each(|line| writeln!(out, "{}", format!("{INDENT}│ {line}").trim_end()))
        }
        Value::String(text) => writeln!(out, "{INDENT}{key}: {}", printable(text)),
        other => writeln!(out, "{INDENT}{key}: {}", printable(&other.to_string())),
    }
}
