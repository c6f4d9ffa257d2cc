//! `teamplan new`

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::goal::GoalArguments;
use super::suggest::WorkArguments;
use super::{Exit, is_standard_input, output, team_name};
use crate::author::draft::{Draft, Noted};
use crate::author::goal::Goal;
use crate::author::runnable;
use crate::author::suggest::{Proposal, Request};
use crate::base::error::{Error, Result};
use crate::base::escape::printable;
use crate::base::finding::Severity;
use crate::base::schemas::{self, SCHEMA_FILE};
use crate::base::source::Source;
use crate::base::text::{backticked, count};
use crate::check::project::{Options, Project};
use crate::os::files::{self, folder_of, real_path};

#[derive(Args)]
pub struct Arguments {
    /// The team's name
    #[arg(value_parser = team_name)]
    name: String,
    /// Fit this pattern's roles to the work, in place of cutting it into slices
    #[arg(long, value_name = "ID")]
    pattern: Option<String>,
    /// The goal, which every teammate is told
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The file to make; `-` is standard output [default: NAME.team.yaml]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Do not point editors at the schema, and write no file for it
    #[arg(long)]
    no_schema: bool,
    #[command(flatten)]
    work: WorkArguments,
    #[command(flatten)]
    from_goal: GoalArguments,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let file = match &arguments.output {
        Some(file) => file.clone(),
        None => format!("{}.team.yaml", arguments.name).into(),
    };
    let is_piped = is_standard_input(&file);
    let project = Project::open(folder_of(&file), options)?;
    let schema = if is_piped || arguments.no_schema {
        None
    } else {
        schema_from(folder_of(&file), &project)?
    };
    // A model costs money, so what would stop the plan being written is found first.
    if !is_piped {
        files::ensure_new(&file)?;
    }

    let mut draft = draft(arguments, &project)?;
    draft.schema.clone_from(&schema);
    let text = draft.render();

    let name = file.display().to_string();
    if is_piped {
        output::print(&text)?;
    } else {
        files::create(&file, &text)?;
        let summary = format!("wrote {}, {}", backticked(&name), shape(&draft));
        output::print(&format!("{}\n", printable(&summary)))?;
        output::print(runnable::warning(&draft).unwrap_or_default())?;
    }
    if schema.is_some() {
        write_schema(&project.repo.root().join(SCHEMA_FILE))?;
    }

    Ok(check(Source::new(name, text), &project))
}

fn draft(arguments: &Arguments, project: &Project) -> Result<Draft> {
    let pattern = match &arguments.pattern {
        Some(name) => Some(project.catalog.require(name)?),
        None => None,
    };

    if let Some(text) = &arguments.from_goal.goal {
        return arguments.from_goal.draft(&Goal {
            name: &arguments.name,
            text,
            pattern,
            known: arguments.work.work(project)?,
            sizing: arguments.work.sizing(),
            project,
        });
    }

    let input = arguments.work.read(project.clone())?;
    let request = Request {
        name: &arguments.name,
        goal: arguments.description.as_deref(),
        pattern,
    };
    input.ensure_writable()?;

    let mut draft = Proposal::new(&request, &input).draft;
    if request.goal.is_none() {
        let hint =
            "Add a `description`: the goal, in a sentence or two. Every teammate is told it.";
        draft.notes.push(hint.to_owned());
    }
    Ok(draft)
}

fn shape(draft: &Draft) -> String {
    if let Some(because) = &draft.one_agent {
        return format!("for one agent, as {because}");
    }
    match &draft.pattern {
        Some(Noted {
            text: id,
            note: Some(slug),
            ..
        }) => format!("with pattern {id} ({slug})"),
        _ => format!(
            "with {} for {}",
            count(draft.tasks.len(), "task"),
            count(draft.teammates.len(), "teammate")
        ),
    }
}

/// A project's config, its own patterns or the sizing factors may be at odds with any split, so the plan is checked.
fn check(plan: Source, project: &Project) -> Exit {
    let report = project.check(plan);
    let findings = report.diagnostics();
    if findings
        .iter()
        .any(|finding| finding.severity > Severity::Note)
    {
        output::log_findings(&report);
    }
    Exit::success_if(report.checked.is_some())
}

/// The schema's path from a folder, if that is under the root.
fn schema_from(folder: &Path, project: &Project) -> Result<Option<String>> {
    let folder = real_path(folder)?;
    let Ok(below_root) = folder.strip_prefix(project.repo.root()) else {
        return Ok(None);
    };
    let depth = below_root.iter().count();
    Ok(Some("../".repeat(depth) + SCHEMA_FILE))
}

fn write_schema(file: &Path) -> Result<()> {
    if file.symlink_metadata().is_ok() {
        return Ok(());
    }

    fs::create_dir_all(folder_of(file)).map_err(|cause| Error::file("write", file, cause))?;
    files::create(file, schemas::PLAN)?;
    output::print(&format!("wrote `{SCHEMA_FILE}`, for editors\n"))
}
