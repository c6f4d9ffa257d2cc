//! `teamplan owner`

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::{Exit, TextOrJson, checked_quietly, output};
use crate::base::error::Result;
use crate::base::escape::{self, printable};
use crate::base::ids::Owner;
use crate::base::text::{backticked, join};
use crate::check::ResolvedPlan;
use crate::check::project::Options;
use crate::os::files::working_directory;
use crate::team::ownership::{Access, as_file};

#[derive(Args)]
pub struct Arguments {
    /// The plan; `-` is standard input
    plan: PathBuf,
    /// Files, which need not exist; a folder stands for a new file in it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the answers
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

#[derive(Default, Serialize)]
struct Answer {
    /// As given.
    path: String,
    /// Where it lands, from the root. `None` is outside the repository.
    resolved: Option<String>,
    owners: Vec<Writer>,
    /// Why there is no owner.
    reason: Option<String>,
    generated: bool,
}

#[derive(Serialize)]
struct Writer {
    name: String,
    /// `None` for a teammate's journal.
    entry: Option<String>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let Some(checked) = checked_quietly(&arguments.plan, options)? else {
        return Ok(Exit::Failure);
    };
    let repo = &checked.plan.project.repo;
    let here = working_directory()?;
    let start = if repo.resolve_path(&here.join("x"))?.is_some() {
        &here
    } else {
        repo.root()
    };
    let answers = arguments
        .paths
        .iter()
        .map(|path| answer(&checked.plan, start, path))
        .collect::<Result<Vec<Answer>>>()?;
    output::print(&match arguments.format {
        TextOrJson::Text => answers.iter().map(line).collect(),
        TextOrJson::Json => escape::json(&json!({"version": 1, "paths": answers})),
    })?;
    Ok(Exit::Success)
}

fn answer(plan: &ResolvedPlan, start: &Path, given: &Path) -> Result<Answer> {
    let (ownership, repo) = (&plan.ownership, &plan.project.repo);
    let path = given.to_string_lossy().into_owned();
    let Some(landing) = repo.resolve_path(&start.join(given))? else {
        return Ok(Answer {
            path,
            reason: Some("is outside the repository".to_owned()),
            ..Answer::default()
        });
    };
    let file = as_file(
        &landing.path,
        path.ends_with('/') || repo.is_folder(&landing.path) == Some(true),
    );
    let owner = |at: Owner| Writer {
        name: ownership.sets[at].name.clone(),
        entry: if let Access::Granted(entry) = ownership.access(at, &file) {
            Some(entry.to_owned())
        } else {
            None
        },
    };
    let owners: Vec<Writer> = ownership.writers(&file).into_iter().map(owner).collect();
    let (reason, generated) = (
        owners.is_empty().then(|| ownership.describe_owner(&file)),
        ownership.is_generated(&file),
    );
    Ok(Answer {
        path,
        resolved: Some(landing.path.clone()),
        owners,
        reason,
        generated,
    })
}

fn line(answer: &Answer) -> String {
    let by = |owner: &Writer| {
        format!(
            "{} ({})",
            backticked(&owner.name),
            owner
                .entry
                .as_ref()
                .map_or("its journal".to_owned(), |entry| format!(
                    "by {}",
                    backticked(entry)
                ))
        )
    };
    let standing = answer
        .reason
        .clone()
        .unwrap_or_else(|| format!("belongs to {}", join(answer.owners.iter().map(by), "and")));
    let moved = answer
        .resolved
        .as_ref()
        .filter(|resolved| !resolved.is_empty() && **resolved != answer.path.trim_end_matches('/'));
    let moved = moved
        .map(|resolved| format!(" → {resolved}"))
        .unwrap_or_default();
    let generated = if answer.generated {
        "; tools may rewrite it"
    } else {
        ""
    };
    format!(
        "{}\n",
        printable(&format!("{}{moved} {standing}{generated}", answer.path))
    )
}
