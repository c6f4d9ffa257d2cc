//! The enumerated values that plans and patterns share.

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

/// What sort of work a task is.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Interface,
    Implement,
    Refactor,
    Test,
    Docs,
    Research,
    Design,
    Review,
    Evaluate,
    Command,
}

impl Kind {
    /// Whether a task of this kind is meant to change files.
    pub fn writes(self) -> bool {
        matches!(
            self,
            Self::Interface | Self::Implement | Self::Refactor | Self::Test | Self::Docs
        )
    }

    /// Whether an order rule that names `other` speaks of this kind.
    pub fn counts_as(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Refactor, Self::Implement)
    }
}

/// How hard a task or a piece of work is.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Complexity {
    Low,
    Medium,
    High,
}

/// How soon the work is needed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TimePressure {
    Low,
    Present,
    Tight,
}

/// A teammate's permission mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Mode {
    Default,
    AcceptEdits,
    Plan,
    Auto,
    DontAsk,
    BypassPermissions,
}

/// How much a model reasons before it answers.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Effort {
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

/// Where a teammate works under a lead, if not in the user's checkout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Isolation {
    Worktree,
}

/// Where a run puts its result. Each task works in a worktree of its own either way.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Workspace {
    /// On the team's branch and, unless a teammate has `isolation`, in the user's checkout too.
    #[default]
    Shared,
    /// On the team's branch alone.
    Private,
}

/// What becomes of a change to a path that nobody owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Unowned {
    Deny,
    /// The first task that lands a change to the path gets it.
    Grant,
}

/// What an agent type can do to files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ability {
    Writes,
    ReadOnly,
    ShellOnly,
}

/// A kind of path in a repository, to which a role can be fitted.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RepoArea {
    Code,
    Frontend,
    Backend,
    Types,
    Database,
    Api,
    Security,
    Feature,
    Tests,
    Docs,
}
