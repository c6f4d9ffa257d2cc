//! `teamplan explain`

use clap::Args;

use super::{Exit, output};
use crate::base::error::{Error, Result};
use crate::base::text::backticked;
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
    output::print(&match &arguments.rule {
        Some(id) => explanation(Rule::find(id).ok_or_else(|| unknown(id))?, ""),
        None if arguments.all => manual(),
        None => list(),
    })?;
    Ok(Exit::Success)
}

fn unknown(id: &str) -> Error {
    let hint = Rule::nearest(id).map_or("`teamplan explain` lists them".to_owned(), |meant| {
        format!("did you mean `{meant}`?")
    });
    Error::new(format!("there is no rule {}; {hint}", backticked(id)))
}

fn explanation(rule: &Rule, heading: &str) -> String {
    let fixed = if rule.is_fixed() { ", fixed" } else { "" };
    format!(
        "{heading}{}\n\nLevel: {}{fixed}. Reports {}.\n\n{}\n",
        rule.id, rule.level, rule.summary, rule.docs
    )
}

fn by_family(family: impl Fn(&str) -> String, rule: impl Fn(&Rule) -> String) -> String {
    let section = |rules: &[(&str, &Rule)]| {
        family(rules[0].0) + &rules.iter().map(|(_, each)| rule(each)).collect::<String>()
    };
    RULES.chunk_by(|a, b| a.0 == b.0).map(section).collect()
}

fn list() -> String {
    let rules = by_family(
        |title| format!("\n{title}\n"),
        |rule| format!("  {:24} {:8} {}\n", rule.id, rule.level, rule.summary),
    );
    format!(
        "{}\n`teamplan explain RULE` says more.\n",
        rules.trim_start()
    )
}

fn manual() -> String {
    let rules = by_family(
        |title| format!("\n## {title}\n"),
        |rule| explanation(rule, "\n### "),
    );
    format!("# Rules\n\n`teamplan explain --all` prints this page.\n\n{INTRODUCTION}\n{rules}")
}
