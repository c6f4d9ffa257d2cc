//! The command line. Each command is a file here.

mod audit;
mod check;
mod choices;
mod clean;
mod completions;
mod emit;
mod explain;
mod fix;
mod goal;
mod guard;
mod hook;
mod import;
mod keep_job;
mod last_run;
mod launch;
mod load;
mod logs;
mod lsp;
mod man;
mod model_args;
mod new;
mod output;
mod owner;
mod patterns;
mod progress;
mod report;
mod run;
mod schema;
mod script_args;
mod show;
mod status;
mod suggest;
mod tell;
mod verdict;

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, ValueEnum};
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::ids::Owner;
use crate::base::text::{backticked, backticked_list};
use crate::check::ResolvedPlan;
use crate::check::inputs::{is_standard_input, read_plan};
use crate::check::project::Options;
use crate::os::supervisor::keeper;
use crate::plan::profile::{self, LEAD};

/// Plan a team of coding agents, check the plan, and run it to a verified branch
#[derive(Parser)]
#[command(
    name = "teamplan",
    version,
    after_help = "To begin, write a plan with `teamplan new`, read it, and start it with `teamplan run`.\n\n\
                  Exit codes: 0 success, 1 the plan, the run or the change has failed, 2 the command could not do its job."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

// Deferred, so that a call builds the flags of one command only.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Find everything that is wrong with plans
    Check(check::Arguments),
    /// Check a plan, then print the calls or the script that spawns it
    Emit(emit::Arguments),
    /// Run a plan's tasks to the end, with one call of an agent for each
    Run(run::Arguments),
    /// Say where a plan's run stands, while it lasts or afterwards
    Status(status::Arguments),
    /// Show what a task's agent did and said, and what its `verify` printed
    Logs(logs::Arguments),
    /// Answer a task's question, or give it a note, during a run or between two
    Tell(tell::Arguments),
    /// Write up a run for a pull request
    Report(report::Arguments),
    /// Remove a team's worktrees and logs, and keep its branch
    Clean(clean::Arguments),
    /// Make the checks of a `shell` script, and print the settings for its lead
    #[command(hide = true)]
    Launch(script_args::ScriptArgs),
    /// Start one program of a run, and end all that it leaves running
    #[command(hide = true, name = keeper::COMMAND)]
    KeepJob,
    /// Check a plan, then show its team, schedule and cost
    Show(show::Arguments),
    /// Advise a pattern, a headcount and a split for a piece of work
    Suggest(suggest::Arguments),
    /// Write a plan for a feature, from its files or from a sentence
    New(new::Arguments),
    /// Make a plan from a task list, a Claude Code team or a Rally `ownership_map`
    Import(import::Arguments),
    /// Say who may write each path, and by which entry
    Owner(owner::Arguments),
    /// The Claude Code hook that holds a running team to its plan
    Guard(guard::Arguments),
    /// Hold the changes in git against a plan
    Audit(audit::Arguments),
    /// Hold an evaluator's verdict against its task's rubric
    Verdict(verdict::Arguments),
    /// List the team patterns, or show one
    Patterns(patterns::Arguments),
    /// List the rules, or explain one
    Explain(explain::Arguments),
    /// Serve an editor, as a language server on standard input and output
    Lsp(lsp::Arguments),
    /// The Claude Code hook that checks a plan when it is written
    Hook,
    /// Print a JSON Schema
    Schema(schema::Arguments),
    /// Print a shell's completion script
    Completions(completions::Arguments),
    /// Print the man page
    Man(man::Arguments),
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
struct Common {
    /// The Claude Code version to plan for [default: the newest known]
    #[arg(long, global = true, value_name = "VERSION")]
    client: Option<String>,
    /// The folder that paths start at [default: the git root above the plan]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Look at no file but the plan
    #[arg(long, global = true)]
    no_repo: bool,
    /// The config [default: teamplan.toml at the root]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum TextOrJson {
    Text,
    Json,
}

impl TextOrJson {
    fn print(self, result: &(impl Display + Serialize)) -> Result<()> {
        match self {
            Self::Text => output::print(&result.to_string()),
            Self::Json => output::print(&escape::json(result)),
        }
    }
}

/// The exit codes, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Success = 0,
    /// The command ran, and the plan or the change does not pass.
    Failure = 1,
    /// The command could not do what it was asked.
    Error = 2,
}

impl Exit {
    fn success_if(passed: bool) -> Self {
        if passed { Self::Success } else { Self::Failure }
    }
}

/// Runs the `teamplan` command with the arguments of this process.
pub fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    let options = Options {
        client: common.client,
        root: common.root,
        no_repo: common.no_repo,
        config: common.config,
        ..Options::default()
    };

    let exit = dispatch(command, &options).unwrap_or_else(|error| output::fail(&error));
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command, options: &Options) -> Result<Exit> {
    match command {
        Command::Check(arguments) => check::run(&arguments, options),
        Command::Emit(arguments) => emit::run(&arguments, options),
        Command::Launch(arguments) => launch::run(&arguments, options),
        Command::KeepJob => keep_job::run(),
        Command::Run(_) if cfg!(windows) => Err(Error::new(
            "`run` needs Linux or macOS; on Windows, install teamplan and the agent in WSL, and run it there",
        )),
        Command::Run(arguments) => run::run(&arguments, options),
        Command::Status(arguments) => status::run(&arguments, options),
        Command::Logs(arguments) => logs::run(&arguments, options),
        Command::Tell(arguments) => tell::run(&arguments, options),
        Command::Report(arguments) => report::run(&arguments, options),
        Command::Clean(arguments) => clean::run(&arguments, options),
        Command::Show(arguments) => show::run(&arguments, options),
        Command::Suggest(arguments) => suggest::run(&arguments, options),
        Command::New(arguments) => new::run(&arguments, options),
        Command::Import(arguments) => import::run(&arguments, options),
        Command::Owner(arguments) => owner::run(&arguments, options),
        Command::Guard(arguments) => guard::run(&arguments, options),
        Command::Audit(arguments) => audit::run(&arguments, options),
        Command::Verdict(arguments) => verdict::run(&arguments, options),
        Command::Patterns(arguments) => patterns::run(&arguments, options),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Lsp(_) => lsp::run(options),
        Command::Hook => hook::run(options),
        Command::Schema(arguments) => schema::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
        Command::Man(arguments) => man::run(&arguments),
    }
}

/// A team's name as an argument, where the name of its file will do too.
fn team_name(typed: &str) -> std::result::Result<String, String> {
    let name = typed.strip_suffix(".team.yaml").unwrap_or(typed);
    if profile::is_name(name) {
        Ok(name.to_owned())
    } else {
        Err(profile::NAME_RULE.to_owned())
    }
}

/// The owner that `--teammate` names, if it is given.
fn named_owner(plan: &ResolvedPlan, name: Option<&str>) -> Result<Option<Owner>> {
    let Some(name) = name else {
        return Ok(None);
    };
    if let Some(teammate) = plan.team.teammate(name) {
        return Ok(Some(Owner::Teammate(teammate)));
    }
    if name == LEAD {
        return Ok(Some(Owner::Lead));
    }

    let names = plan.team.teammates.iter().map(|it| it.name.as_str());
    Err(Error::new(format!(
        "{} is not a teammate; the team has {}",
        backticked(name),
        backticked_list(names, "and")
    )))
}
