//! What an adapter is handed for one call of its program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha1_smol::Sha1;

use super::Usage;
use crate::base::ids::TaskId;
use crate::check::ResolvedPlan;
use crate::plan::enums::{Ability, Effort};
use crate::team::Teammate;

/// One start of an agent program.
pub struct Call<'a> {
    pub purpose: Purpose<'a>,
    pub prompt: &'a str,
    /// Where the agent works, as an absolute path.
    pub folder: &'a Path,
    /// A folder for this call alone, which exists and is open in the fence.
    pub temp_folder: &'a Path,
    /// The dollars that this call alone may spend.
    pub budget: Option<f64>,
    /// A session that [`Session::can_resume_in`] the folder.
    pub resume: Option<&'a Session>,
    pub env: &'a [(String, OsString)],
    /// The user's own arguments, which are for the default runtime alone.
    pub passed_on: &'a [OsString],
}

pub enum Purpose<'a> {
    Task(TaskSpec<'a>),
    /// The agent may only read.
    Question {
        model: Option<&'a str>,
    },
}

/// One task of a plan.
pub struct TaskSpec<'a> {
    pub plan: &'a ResolvedPlan,
    pub task: TaskId,
    /// The shell command that runs the guard for the task's owner.
    pub guard: String,
    /// Where the task's `verify` is saved, if the program has to be given it as a file.
    pub verify_file: PathBuf,
}

/// A conversation that a later call can go on with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    /// The digest of the path of the folder that it was in. Saved state holds no path.
    folder: String,
    /// What the program last reported for the whole session, if it reports that.
    pub(super) totals: Usage,
}

impl<'a> Call<'a> {
    /// `None` for a question.
    pub fn teammate(&self) -> Option<&'a Teammate> {
        match &self.purpose {
            Purpose::Task(spec) => Some(spec.teammate()),
            Purpose::Question { .. } => None,
        }
    }

    /// The root of the user's checkout, which has their settings for the project.
    pub(super) fn checkout(&self) -> &'a Path {
        match &self.purpose {
            Purpose::Task(spec) => spec.plan.project.repo.root(),
            Purpose::Question { .. } => self.folder,
        }
    }

    /// `None` leaves the choice to the program.
    pub(super) fn model(&self) -> Option<&'a str> {
        match &self.purpose {
            Purpose::Task(spec) => spec.teammate().model.asked.as_deref(),
            Purpose::Question { model } => *model,
        }
    }

    pub(super) fn effort(&self) -> Option<Effort> {
        self.teammate()?.effort
    }

    /// Whether the agent needs no tool that writes, and no shell.
    pub(super) fn is_read_only(&self) -> bool {
        let teammate = self.teammate();
        teammate.is_none_or(|teammate| teammate.ability() == Some(Ability::ReadOnly))
    }

    /// The prompt, after that of the teammate's agent file. A resumed session has had that already.
    pub(super) fn prompt_with_role(&self) -> String {
        match self.teammate().and_then(Teammate::agent) {
            Some(agent) if self.resume.is_none() => format!("{}\n\n{}", agent.prompt, self.prompt),
            _ => self.prompt.to_owned(),
        }
    }
}

impl<'a> TaskSpec<'a> {
    pub fn teammate(&self) -> &'a Teammate {
        self.plan.team.owner(self.task)
    }
}

impl Session {
    pub fn new(id: String, folder: &Path, totals: Usage) -> Self {
        Self {
            id,
            folder: digest_of(folder),
            totals,
        }
    }

    /// In another folder a program may fail, hang, or go on writing in the old one.
    pub fn can_resume_in(&self, folder: &Path) -> bool {
        self.folder == digest_of(folder)
    }
}

fn digest_of(folder: &Path) -> String {
    Sha1::from(folder.as_os_str().as_encoded_bytes())
        .digest()
        .to_string()
}

/// Puts a backslash before each `@` that a program would act on, which `is_special` tells from the text on either side.
/// The backslash reaches the model, so a first line explains it.
pub(super) fn escape_at_signs(prompt: &str, is_special: impl Fn(&str, &str) -> bool) -> String {
    let mut escaped = String::new();
    for (at, character) in prompt.char_indices() {
        if character == '@' && is_special(&prompt[..at], &prompt[at + 1..]) {
            escaped.push('\\');
        }
        escaped.push(character);
    }

    if escaped == prompt {
        return escaped;
    }
    format!("In this message, read `\\@` as an at sign with no backslash.\n\n{escaped}")
}
