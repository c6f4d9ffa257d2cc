//! `teamplan show`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::load::{ShowFindings, load_checked};
use super::{Exit, output};
use crate::base::error::Result;
use crate::base::{escape, limits};
use crate::check::Checked;
use crate::check::project::Options;
use crate::show::{self, Learned, Overview};
use crate::watch::experience::past_tasks;

#[derive(Args)]
pub struct Arguments {
    /// The plan; `-` is standard input
    plan: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write to a file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// The team, its schedule and its cost, for a person
    Text,
    /// The plan with its pattern written out; it reads back as the same team
    Yaml,
    /// The team, its schedule and its cost, for a program
    Json,
    /// The task graph, for Markdown
    Mermaid,
    /// The task graph, for Graphviz
    Dot,
    /// One page with the graph, a timeline, and the repository by owner
    Html,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let file = output::destination(arguments.output.as_deref(), &arguments.plan)?;
    let Some(mut checked) = load_checked(&arguments.plan, options, ShowFindings::Always)? else {
        return Ok(Exit::Failure);
    };

    let text = render(&mut checked, arguments.format, options);

    if arguments.format == Format::Yaml && text.len() > limits::FILE_BYTES {
        let most = limits::FILE_BYTES >> 20;
        output::log(&format!(
            "warning: written out, the plan is over {most} MiB, so teamplan cannot read it back\n"
        ));
    }

    output::deliver(file, &text)?;
    Ok(Exit::Success)
}

fn render(checked: &mut Checked, format: Format, options: &Options) -> String {
    // The plan that is written out must read back as the same plan, so it learns nothing.
    let learns = format != Format::Yaml && !options.no_repo;
    let plan = &mut checked.plan;
    let learned = if learns {
        Learned::apply(&past_tasks(plan.project.repo.root()), &mut plan.team)
    } else {
        None
    };

    let overview = || Overview::new(checked, learned.as_ref());
    match format {
        Format::Text => overview().text(),
        Format::Yaml => show::yaml(checked),
        Format::Json => escape::json(&overview()),
        Format::Mermaid => overview().graph("graph.mmd"),
        Format::Dot => overview().graph("graph.dot"),
        Format::Html => overview().html(None),
    }
}
