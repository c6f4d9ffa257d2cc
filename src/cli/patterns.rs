//! `teamplan patterns`

use clap::Args;

use super::{Exit, output};
use crate::base::error::Result;
use crate::base::escape::printable_lines;
use crate::base::text;
use crate::check::project::{Options, Project};
use crate::paths::PathEntry;
use crate::plan::patterns::{Catalog, Pattern, PatternTask, Role};
use crate::plan::profile::DEFAULT_MODEL;
use crate::team::GENERAL_PURPOSE;

/// The cells of one line of a table.
type Row = Vec<String>;

#[derive(Args)]
pub struct Arguments {
    /// A pattern's id or slug, such as `A` or `pipeline`
    id: Option<String>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let catalog = Project::open(".", options)?.catalog;
    let text = match &arguments.id {
        Some(name) => describe(&*catalog.require(name)?),
        None => list(&catalog),
    };
    output::print(&printable_lines(&text))?;
    Ok(Exit::Success)
}

fn list(catalog: &Catalog) -> String {
    let mut text = String::new();
    for pattern in catalog.all().iter() {
        text += &heading(pattern);
        text.push('\n');
    }
    text + "`teamplan patterns ID` says more.\n"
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
    let roles: Vec<Row> = pattern.roles.iter().map(role_row).collect();
    let tasks: Vec<Row> = pattern.tasks.iter().map(task_row).collect();

    let mut order: Vec<Row> = pattern
        .order
        .iter()
        .map(|rule| vec![rule.to_string()])
        .collect();
    if pattern.independent {
        order.push(vec![
            "no edge between teammates who share no writable path".to_owned(),
        ]);
    }

    let mut shared_reading: Vec<Row> = Vec::new();
    if !pattern.shared_read.is_empty() {
        shared_reading.push(vec![entry_list(&pattern.shared_read)]);
    }

    [
        heading(pattern),
        section("Roles", &roles),
        section("Tasks", &tasks),
        section("Order", &order),
        section("Shared reading", &shared_reading),
    ]
    .concat()
}

/// A table under a title, or nothing if it has no rows.
fn section(title: &str, rows: &[Row]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    format!("\n{title}\n{}", text::columns(rows))
}

fn role_row(role: &Role) -> Row {
    let mut remarks: Vec<String> = role
        .aliases
        .iter()
        .map(|alias| format!("or {alias}"))
        .collect();
    if role.optional {
        remarks.push("optional".to_owned());
    }
    let mut name = role.name.clone();
    if !remarks.is_empty() {
        name += &format!(" ({})", remarks.join(", "));
    }

    let agent_type = role.subagent_type.as_deref().unwrap_or(GENERAL_PURPOSE);
    let model = role.model.as_deref().unwrap_or(DEFAULT_MODEL);
    let writes = if role.exclusive_write.is_empty() {
        "writes nothing".to_owned()
    } else {
        entry_list(&role.exclusive_write)
    };
    vec![name, agent_type.to_owned(), model.to_owned(), writes]
}

fn task_row(task: &PatternTask) -> Row {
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

fn entry_list(entries: &[PathEntry]) -> String {
    let texts: Vec<&str> = entries.iter().map(|entry| entry.text.as_str()).collect();
    texts.join(", ")
}
