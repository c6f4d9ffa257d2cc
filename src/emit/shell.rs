//! The script that starts Claude Code as the lead of a native team.

use serde_json::json;

use super::lead::{LeadSession, runbook};
use super::script;
use crate::base::error::{Error, Result};
use crate::base::{escape, template};
use crate::check::Checked;
use crate::launch::fingerprint::digest;
use crate::runtime::claude::command::lead_options;
use crate::runtime::claude::preflight::UNSET_VARIABLES;
use crate::runtime::claude::settings;

/// Linux refuses one argument of 128 KiB.
const LONGEST_ARGUMENT: usize = 120 << 10;

pub fn render(checked: &Checked) -> Result<String> {
    let plan = &checked.plan;
    let runbook = runbook::render(checked, LeadSession::Launched);

    let agents = escape::json(&settings::definitions(plan));
    if agents.len() > LONGEST_ARGUMENT {
        return Err(Error::new(format!(
            "the agent definitions take {} KiB, and Claude Code reads them from one argument, which holds {} KiB; \
             shorten the custom agents' prompts and the teammates' descriptions",
            agents.len().div_ceil(1024),
            LONGEST_ARGUMENT >> 10
        )));
    }

    let context = json!({
        "header": script::header(plan)?,
        "end": end_word(&[&runbook, &agents]),
        "is_long": runbook.len() > LONGEST_ARGUMENT,
        "runbook": runbook,
        "agents": agents,
        "options": lead_options(&plan.team),
        "has_worktrees": plan.has_worktrees(),
        "unset": UNSET_VARIABLES,
    });
    Ok(template::render("shell.sh", &context))
}

/// A word that ends a here-document, and is nowhere in the texts.
fn end_word(texts: &[&str]) -> String {
    const PLAIN: &str = "END_OF_TEXT";

    let is_taken = texts
        .iter()
        .any(|text| text.to_ascii_uppercase().contains(PLAIN));
    if is_taken {
        // No text holds its own digest.
        format!("END_{}", digest(&texts.concat()))
    } else {
        PLAIN.to_owned()
    }
}
