//! One task of a team.

use crate::base::escape::printable;
use crate::base::ids::{TaskId, TeammateId};
use crate::base::source::{Span, Spanned};
use crate::plan::enums::{Complexity, Kind};
use crate::plan::{Criterion, Details, InvalidKeys, Text};

/// How [`Task::signature`] starts.
pub const SIGNATURE: &str = "Plan task: ";

#[derive(Debug)]
pub struct Task {
    pub id: Text,
    pub subject: Text,
    /// Set for every task of a checked team.
    pub owner: Option<TeammateId>,
    pub claim: OwnerSource,
    /// A guess is placed at the subject.
    pub kind: Spanned<Kind>,
    pub is_kind_guessed: bool,
    /// Made for a teammate that would otherwise have no task.
    pub is_implied: bool,
    /// Each once, with the place that says so, whether in `blocked_by` or in the blocker's `blocks`.
    pub blockers: Vec<Spanned<TaskId>>,
    pub details: Details,
    pub invalid_keys: InvalidKeys,
}

/// What the plan says of a task's owner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OwnerSource {
    Named(Span),
    /// No owner: anyone could claim it.
    Open,
    /// An owner that could not be read or found.
    Broken,
}

impl Task {
    /// Whether its kind or its `files` say that it changes files.
    pub fn writes(&self) -> bool {
        self.details.question.is_none() && (self.kind.writes() || !self.details.files.is_empty())
    }

    pub fn is_evaluation(&self) -> bool {
        *self.kind == Kind::Evaluate
    }

    /// Empty unless the task is an evaluation.
    pub fn rubric(&self) -> &[Criterion] {
        match *self.kind {
            Kind::Evaluate => &self.details.rubric,
            _ => &[],
        }
    }

    /// The command that the closing recheck runs for it on the final tree.
    pub fn recheck(&self) -> Option<&str> {
        let is_exempt = self.details.recheck == Some(false);
        self.details.verify.as_deref().filter(|_| !is_exempt)
    }

    /// Whether `writes` and the kind are more than a guess.
    pub fn is_certain(&self) -> bool {
        !self.is_kind_guessed || !self.details.files.is_empty()
    }

    /// Like `writes`, but true for any guessed kind: a guess never makes an overlap disappear.
    pub fn may_write(&self) -> bool {
        self.writes() || self.is_kind_guessed
    }

    /// What makes the task too hard for the smallest model.
    pub fn demand(&self) -> Option<String> {
        if self.details.security {
            Some("`security: true`".to_owned())
        } else if self.details.complexity == Some(Complexity::High) {
            Some("`complexity: high`".to_owned())
        } else if matches!(*self.kind, Kind::Design | Kind::Evaluate) {
            Some(format!("`kind: {}`", *self.kind))
        } else {
            None
        }
    }

    /// Whether a small model would do.
    pub fn is_light(&self) -> bool {
        match self.details.complexity {
            _ if self.details.security => false,
            Some(Complexity::Low) => true,
            Some(Complexity::High) => false,
            _ => matches!(*self.kind, Kind::Docs | Kind::Research | Kind::Command),
        }
    }

    /// The last line of the task's description in the client, by which the guard knows it again.
    pub fn signature(&self) -> String {
        format!("{SIGNATURE}{}", printable(&self.id))
    }

    /// Where the plan gives the task to its owner.
    pub fn owner_span(&self) -> Span {
        match self.claim {
            OwnerSource::Named(span) => span,
            OwnerSource::Open | OwnerSource::Broken => self.id.span,
        }
    }
}
