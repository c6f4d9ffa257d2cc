//! The script that starts Claude Code as the lead of a native team.

use serde::Serialize;

use super::lead::{Session, runbook};
use super::script::ScriptHeader;
use crate::base::error::{Error, Result};
use crate::base::{escape, template};
use crate::check::Checked;
use crate::launch::fingerprint::digest;
use crate::runtime::claude::command::lead_options;
use crate::runtime::claude::preflight::UNSET_VARIABLES;
use crate::runtime::claude::settings;

/// Linux refuses one argument of 128 KiB.
const LONGEST_ARGUMENT: usize = 120 << 10;

/// The context of `shell.sh`.
#[derive(Serialize)]
struct ShellScript {
    header: ScriptHeader,
    /// The word that ends each here-document.
    end: String,
    /// Whether the runbook is too long for an argument.
    is_long: bool,
    runbook: String,
    agents: String,
    options: Vec<String>,
    has_worktrees: bool,
    /// The variables that the client must not inherit.
    unset: &'static [&'static str],
}

pub fn render(checked: &Checked) -> Result<String> {
    let plan = &checked.plan;
    let runbook = runbook::render(checked, Session::Launched);

    let agents = escape::json(&settings::definitions(plan));
    if agents.len() > LONGEST_ARGUMENT {
        return Err(Error::new(format!(
            "the agent definitions take {} KiB, and Claude Code reads them from one argument, which holds {} KiB; \
             shorten the custom agents' prompts and the teammates' descriptions",
            agents.len().div_ceil(1024),
            LONGEST_ARGUMENT >> 10
        )));
    }

    let script = ShellScript {
        header: ScriptHeader::new(plan)?,
        end: end_word(&[&runbook, &agents]),
        is_long: runbook.len() > LONGEST_ARGUMENT,
        runbook,
        agents,
        options: lead_options(&plan.team),
        has_worktrees: plan.has_worktrees(),
        unset: &UNSET_VARIABLES,
    };
    Ok(template::render("shell.sh", &script))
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
