//! `teamplan patterns`

use clap::Args;

use super::{Exit, output};
use crate::base::error::Result;
use crate::base::escape::printable_lines;
use crate::base::text;
use crate::check::project::{Options, Project};
use crate::paths::PathEntry;
use crate::plan::patterns::{Pattern, PatternTask, Role};
use crate::plan::profile::DEFAULT_MODEL;
use crate::team::GENERAL_PURPOSE;

#[derive(Args)]
pub struct Arguments {
    /// A pattern's id or slug, such as `A` or `pipeline`
    id: Option<String>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let catalog = Project::open(".", options)?.catalog;
    output::print(&printable_lines(&match &arguments.id {
        Some(name) => describe(&*catalog.require(name)?),
        None => {
            catalog
                .all()
                .iter()
                .map(|pattern| heading(pattern) + "\n")
                .collect::<String>()
                + "`teamplan patterns ID` says more.\n"
        }
    }))?;
    Ok(Exit::Success)
}

fn heading(pattern: &Pattern) -> String {
    format!(
        "{} {}, for {} teammates\n  {}\n",
        pattern.id,
        pattern.slug,
        pattern.size,
        text::one_line(&pattern.use_when)
    )
}

fn describe(pattern: &Pattern) -> String {
    let independence = pattern
        .independent
        .then(|| "no edge between teammates who share no writable path".to_owned());
    let sections: [(&str, Vec<Vec<String>>); 4] = [
        ("Roles", pattern.roles.iter().map(role).collect()),
        ("Tasks", pattern.tasks.iter().map(task).collect()),
        (
            "Order",
            pattern
                .order
                .iter()
                .map(ToString::to_string)
                .chain(independence)
                .map(|rule| vec![rule])
                .collect(),
        ),
        (
            "Shared reading",
            (!pattern.shared_read.is_empty())
                .then(|| vec![list(&pattern.shared_read)])
                .into_iter()
                .collect(),
        ),
    ];
    let filled = sections.into_iter().filter(|(_, rows)| !rows.is_empty());
    heading(pattern)
        + &filled
            .map(|(title, rows)| format!("\n{title}\n{}", text::columns(&rows)))
            .collect::<String>()
}

fn role(role: &Role) -> Vec<String> {
    let aliases = role.aliases.iter().map(|alias| format!("or {alias}"));
    let remarks: Vec<String> = aliases
        .chain(role.optional.then(|| "optional".to_owned()))
        .collect();
    vec![
        if remarks.is_empty() {
            role.name.clone()
        } else {
            format!("{} ({})", role.name, remarks.join(", "))
        },
        role.subagent_type
            .as_deref()
            .unwrap_or(GENERAL_PURPOSE)
            .to_owned(),
        role.model.as_deref().unwrap_or(DEFAULT_MODEL).to_owned(),
        if role.exclusive_write.is_empty() {
            "writes nothing".to_owned()
        } else {
            list(&role.exclusive_write)
        },
    ]
}

fn task(task: &PatternTask) -> Vec<String> {
    let after = if task.blocked_by.is_empty() {
        String::new()
    } else {
        format!("after {}", task.blocked_by.join(", "))
    };
    vec![
        task.id.clone(),
        task.role.clone(),
        task.kind.to_string(),
        after,
    ]
}

fn list(entries: &[PathEntry]) -> String {
    entries
        .iter()
        .map(|entry| entry.text.as_str())
        .collect::<Vec<_>>()
        .join(", ")
}
