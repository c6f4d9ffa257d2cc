//! The script that starts Claude Code as the lead of a native team.

use serde_json::json;

use super::lead::{Session, runbook};
use super::script::ScriptHeader;
use crate::base::error::{Error, Result};
use crate::base::{escape, template};
use crate::check::Checked;
use crate::runtime::claude::settings;

/// Linux refuses one argument of 128 KiB.
const LONGEST_ARGUMENT: usize = 120 << 10;

pub fn render(checked: &Checked) -> Result<String> {
    let plan = &checked.plan;
    let (runbook, agents) = (
        runbook::render(checked, Session::Launched),
        escape::json(&settings::definitions(plan)),
    );
    if agents.len() > LONGEST_ARGUMENT {
        return Err(Error::new(format!(
            "the agent definitions take {} KiB, and Claude Code reads them from one argument, which holds {} KiB; \
             shorten the custom agents' prompts and the teammates' descriptions",
            agents.len().div_ceil(1024),
            LONGEST_ARGUMENT >> 10
        )));
    }
    let lead = &plan.team.lead;
    let lead_type = lead
        .agent_type
        .as_ref()
        .filter(|known| known.ability.is_some());
    // With `=`, no value can pass for an option, and none that follows is taken for a rule.
    let options = (lead
        .model
        .iter()
        .map(|model| format!("--model={}", model.name.value)))
    .chain(lead_type.map(|known| format!("--agent={}", known.name.value)))
    .chain(
        plan.team
            .settings
            .allowed_tools
            .iter()
            .map(|rule| format!("--allowedTools={rule}")),
    );
    let context = json!({
        "frame": ScriptHeader::new(plan)?,
        "end": end_word(&[&runbook, &agents]),
        "is_long": runbook.len() > LONGEST_ARGUMENT,
        "runbook": runbook,
        "agents": agents,
        "options": options.collect::<Vec<_>>(),
        "has_worktrees": plan.has_worktrees(),
    });
    Ok(template::render("shell.sh", &context))
}

/// A word that ends a here-document, and is nowhere in the texts.
fn end_word(texts: &[&str]) -> String {
    const PLAIN: &str = "END_OF_TEXT";
    if texts
        .iter()
        .any(|text| text.to_ascii_uppercase().contains(PLAIN))
    {
        // No text holds its own digest.
        return format!("END_{}", crate::run::fingerprint::digest(&texts.concat()));
    }
    PLAIN.to_owned()
}
