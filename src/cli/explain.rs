//! `teamplan explain`

use clap::Args;

use super::{Exit, output};
use crate::base::error::Result;
use crate::check::rules::{RULES, Rule};

const INTRODUCTION: &str = "\
An error fails `check` and stops `emit`. A warning fails `check --strict`. A note fails nothing. `[rules]` in
`teamplan.toml` can change a level and a plan's `allow` can waive a finding, except for the rules marked *fixed*.";

#[derive(Args)]
pub struct Arguments {
    /// A rule's id, such as `write-overlap`
    rule: Option<String>,
    /// Explain every rule, as Markdown
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let text = match &arguments.rule {
        Some(id) => explanation(Rule::require(id)?),
        None if arguments.all => manual(),
        None => list(),
    };
    output::print(&text)?;
    Ok(Exit::Success)
}

fn explanation(rule: &Rule) -> String {
    let fixed = if rule.is_fixed() { ", fixed" } else { "" };
    format!(
        "{}\n\nLevel: {}{fixed}. Reports {}.\n\n{}\n",
        rule.id, rule.level, rule.summary, rule.docs
    )
}

/// The rules in runs of one family, each with its family's title.
fn families() -> impl Iterator<Item = &'static [(&'static str, &'static Rule)]> {
    RULES.chunk_by(|(one, _), (other, _)| one == other)
}

fn list() -> String {
    let mut text = String::new();
    for family in families() {
        let (title, _) = family[0];
        text += &format!("{title}\n");
        for (_, rule) in family {
            text += &format!("  {:24} {:8} {}\n", rule.id, rule.level, rule.summary);
        }
        text.push('\n');
    }
    text + "`teamplan explain RULE` says more.\n"
}

fn manual() -> String {
    let mut text =
        format!("# Rules\n\n`teamplan explain --all` prints this page.\n\n{INTRODUCTION}\n");
    for family in families() {
        let (title, _) = family[0];
        text += &format!("\n## {title}\n");
        for (_, rule) in family {
            text += &format!("\n### {}", explanation(rule));
        }
    }
    text
}
