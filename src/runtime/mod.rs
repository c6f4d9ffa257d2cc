//! The agent programs that do the tasks, with one adapter for each, behind [`Runtime`].
//!
//! An adapter turns a [`Call`] into a command line, and the program's output into a [`Transcript`]. An [`Agent`] does
//! the rest, which is the same for all: it finds the program, runs it, and makes a [`Reply`] of how it ended.
//!
//! A common protocol in place of adapters would cover prompts and text, but permissions, limits and cost differ in
//! each program.

mod access;
mod agent;
mod call;
pub mod claude;
mod codex;
mod gemini;
mod lines;
mod monitor;
mod opencode;
mod question;
mod recovery;
mod reply;
mod session_log;
mod settings_file;
mod stream;
#[cfg(test)]
mod tests;
mod transcript;
mod usage;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

pub use self::agent::Agent;
pub use self::call::{Call, Purpose, Session, TaskSpec};
pub use self::lines::Lines;
pub use self::monitor::{Bounds, ERRORS_FILE, STREAM_FILE};
pub use self::question::Question;
pub use self::recovery::{PastCall, folder_of_call};
pub use self::reply::{AgentEvent, Outcome, Reply};
pub use self::stream::Stream;
use self::transcript::Transcript;
pub use self::usage::{Tokens, Usage};
use crate::base::error::{Error, Result};
use crate::base::escape::quote;
use crate::check::ResolvedPlan;
use crate::os::platform::with_slashes;
use crate::plan::profile::RuntimeProfile;
use crate::plan::runtimes::{RuntimeId, RuntimeInfo};

/// For each row of the table of runtimes, the `Adapter` of the module of that name.
const ADAPTERS: &[&dyn Runtime] = include!(concat!(env!("OUT_DIR"), "/adapters.rs"));

/// What is particular to one agent program.
pub trait Runtime: Sync {
    /// The name of its row in the table of runtimes.
    fn name(&self) -> &'static str;

    /// Adds the arguments and the environment of a call, and says what else it needs. It writes no file, since a dry run
    /// calls it too. It fails if the user's settings for the program cannot be read, or cannot be kept.
    fn configure(&self, call: &Call<'_>, command: &mut Command) -> Result<CallSetup>;

    /// A parser for the output of one call.
    fn parser(&self) -> Box<dyn Parser>;

    /// What the program gets on standard input.
    fn prompt(&self, call: &Call<'_>) -> String {
        call.prompt_with_role()
    }

    /// The arguments of a command that has to run once before several calls start together.
    fn warm_up(&self) -> Option<&'static [&'static str]> {
        None
    }

    /// Whether a failure shows that the program met another copy of itself as it started, before it did any work.
    fn is_false_start(&self, _failure: &str) -> bool {
        false
    }

    /// The file in which it saves a session as JSON lines, if its stream does not say what each request used.
    fn session_file(&self, _id: &str) -> Option<PathBuf> {
        None
    }

    /// How long the program may go on after it has reported its end.
    fn linger(&self) -> Duration {
        Duration::from_secs(5)
    }
}

/// What a call needs beside its command, from the same reading of the user's settings.
pub struct CallSetup {
    /// A file that the command names, and the text to save in it.
    file: Option<(PathBuf, String)>,
    /// Whether the program's own sandbox is on. It takes the place of the fence, in which it could not start.
    has_sandbox: bool,
}

/// Reads a program's output into a transcript, and skips what it does not know.
pub trait Parser {
    /// One JSON value of the standard output.
    fn event(&mut self, event: &Value, transcript: &mut Transcript);

    /// One line of the standard error.
    fn error_line(&mut self, _line: &str, _transcript: &mut Transcript) {}

    /// One JSON value of the [`Runtime::session_file`].
    fn session_entry(&mut self, _entry: &Value, _transcript: &mut Transcript) {}

    /// The output has ended. There is an exit code if the program was seen to end by itself.
    fn finish(&mut self, _exit_code: Option<i32>, _transcript: &mut Transcript) {}
}

impl dyn Runtime {
    fn id(&self) -> RuntimeId {
        RuntimeId::find(self.name()).expect("a test holds each adapter to its row")
    }

    fn info(&self) -> &'static RuntimeInfo {
        self.id().info()
    }
}

pub fn adapter(runtime: RuntimeId) -> &'static dyn Runtime {
    named(runtime.name()).expect("a test holds each row to its adapter")
}

pub fn named(name: &str) -> Option<&'static dyn Runtime> {
    let mut adapters = ADAPTERS.iter().copied();
    adapters.find(|adapter| adapter.name() == name)
}

/// A teamplan command on this plan, as someone at the root would type it.
pub fn command(plan: &ResolvedPlan, subcommand: &str) -> String {
    let project = &plan.project;
    let mut command = format!("teamplan {subcommand} {}", plan_argument(plan));

    let default_version = project
        .config
        .client
        .unwrap_or_else(|| RuntimeProfile::new(None).version);
    if project.client.version != default_version {
        command += &format!(" --client {}", project.client.version);
    }

    if project.repo.root_from_top() != Path::new("") {
        command += " --root .";
    }

    if let Some(config) = &project.config_file {
        let from_root = project.repo.relative(config);
        let path = from_root.unwrap_or_else(|| with_slashes(config));
        command += &format!(" --config {}", quote(&path));
    }

    command
}

/// The plan's file as a word of a shell command, which cannot pass for an option.
fn plan_argument(plan: &ResolvedPlan) -> String {
    let file = plan
        .project
        .path_of(&plan.source)
        .or_else(|| plan.source.path().map(with_slashes))
        .unwrap_or_else(|| format!("{}.team.yaml", plan.team.name.value));

    let prefix = if file.starts_with('-') { "./" } else { "" };
    format!("{prefix}{}", quote(&file))
}

/// This very binary, as a word of a shell command.
pub fn own_binary() -> Result<String> {
    let binary = env::current_exe()
        .map_err(|cause| Error::new(format!("cannot find the teamplan binary: {cause}")))?;
    Ok(quote_path(&binary))
}

/// A path as a word of a shell command. On Windows that shell is Git Bash.
pub fn quote_path(path: &Path) -> String {
    quote(&with_slashes(path))
}
