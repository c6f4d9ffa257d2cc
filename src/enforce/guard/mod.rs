//! Holds a running team to its plan. A runtime turns what an agent is about to do into a [`GuardRequest`].

mod caller;
pub mod completion;
mod spawns;
mod writes;

use std::path::{Path, PathBuf};

pub use completion::Completion;
pub use spawns::Spawn;

use crate::base::error::Result;
use crate::base::ids::Owner;
use crate::check::ResolvedPlan;
use caller::Caller;

/// How the reason for each denial starts.
pub const OBJECTION_START: &str = "teamplan: ";

/// Something that an agent is about to do, and what its runtime says about the agent.
#[derive(Debug)]
pub struct GuardRequest<'a> {
    /// The agent's working folder.
    pub folder: Option<&'a Path>,
    /// Set for an agent that the main session started.
    pub agent_id: Option<&'a str>,
    /// The name of a teammate, or else the type of the agent.
    pub agent_type: Option<&'a str>,
    pub action: Action<'a>,
}

#[derive(Debug)]
pub enum Action<'a> {
    /// Write this file. A relative path starts at the agent's folder.
    Write(&'a Path),
    Spawn(Spawn<'a>),
    Complete(Completion<'a>),
}

#[derive(Debug, PartialEq)]
pub enum Answer {
    /// No objection. Saying "allow" would skip the user's own permission prompts.
    Silent,
    Ask(String),
    Deny(String),
    /// The task is not done, for this reason.
    KeepOpen(String),
}

/// What stands behind the guard.
#[derive(Clone, Copy, PartialEq)]
enum RunKind {
    /// A lead, whom a teammate can ask for a change.
    Led,
    /// The runner, which judges each task's changes again when it ends.
    Headless,
}

impl RunKind {
    /// What a teammate does about a change that it may not make.
    fn recourse(self) -> &'static str {
        match self {
            Self::Led => "tell the lead what should change",
            Self::Headless => "say in your report what should change",
        }
    }
}

impl GuardRequest<'_> {
    /// The worktree that the agent is working in, if it is in one.
    fn worktree(&self, plan: &ResolvedPlan) -> Result<Option<PathBuf>> {
        match self.folder {
            Some(folder) => plan.project.repo.worktree_at(folder),
            None => Ok(None),
        }
    }
}

/// `known` says who the caller is, for a runtime that runs as one teammate.
pub fn judge(
    plan: &ResolvedPlan,
    request: &GuardRequest<'_>,
    known: Option<Owner>,
) -> Result<Answer> {
    let run = match known {
        Some(Owner::Teammate(_)) => RunKind::Headless,
        Some(Owner::Lead) | None => RunKind::Led,
    };

    match &request.action {
        Action::Write(file) => {
            let caller = Caller::identify(plan, request, known)?;
            writes::judge(plan, request, caller, run, file)
        }
        Action::Spawn(spawn) => {
            let caller = Caller::identify(plan, request, known)?;
            Ok(spawns::judge(plan, spawn, caller, run))
        }
        Action::Complete(completion) => completion::judge(plan, request, completion),
    }
}
