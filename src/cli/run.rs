//! `teamplan run`

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::mem;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use console::Term;

use super::emit::is_size_agreed;
use super::progress::Progress;
use super::script_args::ScriptArgs;
use super::{Exit, TextOrJson, choices, output};
use crate::author::runnable;
use crate::base::error::{Error, Result};
use crate::base::escape::printable_lines;
use crate::base::text::backticked;
use crate::check::inputs::is_standard_input;
use crate::check::project::Options;
use crate::launch::preflight::Preflight;
use crate::plan::enums::Workspace;
use crate::plan::runtimes::RuntimeId;
use crate::plan::target::Format;
use crate::run::model::RunState;
use crate::run::{self, Amendment, Redo, Request};
use crate::watch::closing;

/// In characters. A longer note keeps its start and its end, where a log has its cause and its result.
const LONGEST_NOTE: usize = 40_000;

#[derive(Args)]
#[command(group(ArgGroup::new("notes").multiple(true)))]
pub struct Arguments {
    #[command(flatten)]
    script_args: ScriptArgs,
    /// Run at most this many tasks at once [default: one for each teammate]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Forget which tasks are done, and what they cost
    #[arg(long)]
    restart: bool,
    /// Do this task again, and then what builds on it
    #[arg(long, value_name = "TASK", group = "noted", conflicts_with = "restart")]
    redo: Option<String>,
    /// Have this task, or the one that last wrote this path, change its work as the note says; all other work stays
    #[arg(
        long,
        value_name = "TASK",
        group = "noted",
        requires = "notes",
        conflicts_with = "restart"
    )]
    amend: Option<String>,
    /// Tell the task of `--amend` or `--redo` this
    #[arg(
        long,
        value_name = "TEXT",
        group = "notes",
        requires = "noted",
        allow_hyphen_values = true
    )]
    note: Option<String>,
    /// Also tell it what this file holds, such as a log of CI; `-` is standard input
    #[arg(long, value_name = "FILE", group = "notes", requires = "noted")]
    note_file: Option<PathBuf>,
    /// First move the team's work onto HEAD, and call an agent only where that conflicts or breaks
    #[arg(long, conflicts_with_all = ["restart", "redo"])]
    rebase: bool,
    /// Take this task's work as it stands, with no call, even if it changes old tests or its text has changed
    #[arg(long, value_name = "TASK", conflicts_with = "restart")]
    accept: Vec<String>,
    /// Leave out the project's commit hooks
    #[arg(long)]
    no_hooks: bool,
    /// Sleep until a rate limit or a spent quota lifts, in place of stopping
    #[arg(long)]
    wait: bool,
    /// Where the result goes, in place of the plan's `workspace`: `private` is the team's branch, and `shared` is also this checkout, uncommitted, once the whole run has passed
    #[arg(long, value_parser = choices::parser::<Workspace>(), value_name = "KIND")]
    workspace: Option<Workspace>,
    /// Let agents write outside their worktrees
    #[arg(long)]
    no_fence: bool,
    /// The agent program for teammates that name none, in place of the plan's `runtime`
    #[arg(long, value_name = "NAME")]
    runtime: Option<RuntimeId>,
    /// How to show progress; `teamplan schema events` describes the lines of JSON
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    /// Agree to a team of 5 or more without being asked
    #[arg(long)]
    confirm_size: bool,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<Exit> {
    let script_args = &arguments.script_args;
    let options = Options {
        workspace: arguments.workspace,
        runtime: arguments.runtime,
        ..options.for_format(Format::Headless)
    };
    let Some(preflight) = script_args.preflight(&options)? else {
        return Ok(Exit::Failure);
    };

    // A script's plan has been through this when it was emitted.
    let is_emitted = script_args.fingerprint.is_some();
    if !is_emitted
        && !is_size_agreed(
            &preflight.checked,
            arguments.confirm_size,
            &script_args.plan,
        )
    {
        return Ok(Exit::Failure);
    }

    let note = note(arguments)?;
    let mut is_first = true;
    loop {
        let progress = Progress::new(arguments.format, &preflight.state);
        let mut request = Request {
            claude: &script_args.claude(),
            passed_on: &script_args.passed_on,
            jobs: arguments.jobs.map(usize::from),
            restart: false,
            redo: None,
            amend: None,
            rebase: false,
            accept: &[],
            runs_hooks: !arguments.no_hooks,
            usual_setup: &|| runnable::usual_setup(&preflight.checked.plan.project.repo),
            wait: arguments.wait,
            wants_fence: !arguments.no_fence,
            script: script_args.script.as_deref(),
            report: &|event| progress.show(event),
        };
        if mem::take(&mut is_first) {
            add_steering(&mut request, arguments, note.as_deref());
        }
        if script_args.dry_run {
            output::print(&run::preview(&preflight, &request)?)?;
            return Ok(Exit::Success);
        }

        let ended = run::run(&preflight, &request)?;
        let can_ask = matches!(progress, Progress::Live(_))
            && io::stdin().is_terminal()
            && ended.signal.is_none();
        drop(progress);
        if can_ask && ask_questions(&preflight, &ended.state)? {
            continue;
        }

        let report = closing::render(&preflight.checked.plan, &ended.state)?;
        match arguments.format {
            TextOrJson::Text => output::print(&report)?,
            TextOrJson::Json => output::log(&report),
        }
        if let Some(signal) = ended.signal {
            // Ending by the signal tells a calling shell to stop too.
            signal_hook::low_level::emulate_default_handler(signal.into()).ok();
        }
        return Ok(Exit::success_if(ended.state.is_success()));
    }
}

/// Adds the options that act once, and not again when the run goes on after an answer.
fn add_steering<'a>(request: &mut Request<'a>, arguments: &'a Arguments, note: Option<&'a str>) {
    request.restart = arguments.restart;
    request.rebase = arguments.rebase;
    request.accept = &arguments.accept;
    request.redo = arguments.redo.as_deref().map(|task| Redo { task, note });
    request.amend = arguments
        .amend
        .as_deref()
        .zip(note)
        .map(|(target, note)| Amendment { target, note });
}

/// `--note` and `--note-file` as one text.
fn note(arguments: &Arguments) -> Result<Option<String>> {
    let mut parts = Vec::from_iter(arguments.note.clone());
    if let Some(file) = &arguments.note_file {
        let mut bytes = Vec::new();
        let read = if is_standard_input(file) {
            io::stdin().read_to_end(&mut bytes)
        } else {
            File::open(file).and_then(|mut file| file.read_to_end(&mut bytes))
        };
        read.map_err(|cause| Error::file("read", file, cause))?;
        parts.push(console::strip_ansi_codes(&encoding_rs::UTF_8.decode(&bytes).0).into_owned());
    }

    let text: Vec<char> = parts.join("\n\n").trim().chars().collect();
    if text.is_empty() && arguments.amend.is_some() {
        return Err(Error::new("the note is empty"));
    }
    Ok(match text.len().checked_sub(LONGEST_NOTE) {
        Some(excess @ 1..) => {
            let (start, end) = (
                &text[..LONGEST_NOTE / 4],
                &text[LONGEST_NOTE / 4 + excess..],
            );
            Some(format!(
                "{}\n[{excess} characters are left out]\n{}",
                String::from_iter(start),
                String::from_iter(end)
            ))
        }
        _ => (!text.is_empty()).then(|| String::from_iter(text)),
    })
}

/// Asks each question on the terminal. Returns whether any was answered.
fn ask_questions(preflight: &Preflight, state: &RunState) -> Result<bool> {
    let mut has_answer = false;
    for (planned, task) in state.outline.tasks.iter().zip(&state.tasks) {
        let Some(question) = task.question() else {
            continue;
        };
        let text = format!(
            "\n{} asks: {question}\nYour answer, or nothing to leave it open: ",
            backticked(&planned.id)
        );
        output::eprint_raw(&printable_lines(&text));

        // Ctrl-C gives an error here.
        let Ok(answer) = Term::stderr().read_line_initial_text("") else {
            return Ok(false);
        };
        if !answer.trim().is_empty() {
            run::notes::send(&preflight.state, &planned.id, &answer)?;
            has_answer = true;
        }
    }
    Ok(has_answer)
}
