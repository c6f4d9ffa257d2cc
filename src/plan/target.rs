//! The table of targets: what a format, on a runtime of some version, does with each thing that a plan can ask for.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::enums::Effort;
use super::profile::RuntimeProfile;
use super::runtimes::RuntimeId;

/// The tools that an agent of `managed-agents` can have.
pub const HOSTED_TOOLS: [&str; 8] = [
    "bash",
    "edit",
    "glob",
    "grep",
    "read",
    "web_fetch",
    "web_search",
    "write",
];

/// A way to hand a team to something that runs it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    Display,
    EnumMessage,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    /// Numbered calls, for a person
    Text,
    /// The same calls, for a program
    Json,
    /// A runbook for the lead
    Markdown,
    /// A script that starts Claude Code as the lead of the team, under the guard
    Shell,
    /// A script that needs no lead: one call of an agent program for each task
    Headless,
    /// A Claude Code workflow script
    Workflow,
    /// Request bodies for the hosted Managed Agents API
    ManagedAgents,
}

/// Something that a plan can ask for, and that some target drops.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Capability {
    Mode,
    Isolation,
    Effort,
    RunInBackground,
    /// A teammate of the type `Bash` has no other tool.
    BashType,
    /// A teammate has only the tools that its agent file gives it.
    AgentTools,
    /// The plan's `allowed_tools`.
    PlanTools,
    /// A teammate's `allowed_tools`.
    TeammateTools,
    /// A model is asked for by its full id.
    FullModelId,
    /// The config's `[models]`.
    MappedModels,
    /// Any runtime but the default.
    OtherRuntimes,
    PrivateWorkspace,
    Grant,
    Uses,
    MaxCost,
    Timeout,
    Retries,
    Metadata,
    ActiveForm,
    LeadModel,
    LeadType,
    LeadPaths,
}

/// A cell of the table.
#[derive(Clone, Copy, PartialEq)]
enum Support {
    Yes,
    No,
    /// If the version of Claude Code honours it in a spawn, as `profiles/claude.toml` says.
    Spawn,
    /// If the runtime honours it, as `profiles/runtimes.toml` says.
    Runtime,
}

impl Capability {
    /// Its row of the table, with a cell for each [`Format`] in order.
    #[rustfmt::skip]
    fn row(self) -> [Support; Format::VARIANTS.len()] {
        use Support::{No, Runtime, Spawn, Yes};

        match self {
            //                         text   json   markdown  shell  headless  workflow  managed-agents
            Self::Mode             => [Spawn, Spawn, Spawn,    Spawn, Runtime,  No,       No],
            Self::Isolation        => [Spawn, Spawn, Spawn,    Spawn, Yes,      No,       No],
            Self::Effort           => [Spawn, Spawn, Spawn,    Spawn, Runtime,  Spawn,    Yes],
            Self::RunInBackground  => [Spawn, Spawn, Spawn,    Spawn, No,       No,       No],
            Self::BashType         => [Spawn, Spawn, Spawn,    Yes,   Runtime,  No,       Yes],
            Self::AgentTools       => [Yes,   Yes,   Yes,      Yes,   Runtime,  Yes,      Yes],
            Self::PlanTools        => [No,    No,    No,       Yes,   Runtime,  No,       No],
            Self::TeammateTools    => [No,    No,    No,       No,    Runtime,  No,       No],
            Self::FullModelId      => [No,    No,    No,       No,    Yes,      No,       Yes],
            Self::MappedModels     => [No,    No,    No,       No,    Yes,      No,       No],
            Self::OtherRuntimes    => [No,    No,    No,       No,    Yes,      No,       No],
            Self::PrivateWorkspace => [No,    No,    No,       No,    Yes,      No,       No],
            Self::Grant            => [No,    No,    No,       No,    Yes,      No,       No],
            Self::Uses             => [No,    No,    No,       No,    Yes,      No,       No],
            Self::MaxCost          => [No,    No,    No,       No,    Yes,      No,       Yes],
            Self::Timeout          => [No,    No,    No,       No,    Yes,      No,       No],
            Self::Retries          => [No,    No,    Yes,      Yes,   Yes,      Yes,      Yes],
            Self::Metadata         => [Yes,   Yes,   Yes,      Yes,   No,       No,       No],
            Self::ActiveForm       => [Yes,   Yes,   Yes,      Yes,   No,       No,       No],
            Self::LeadModel        => [No,    No,    Yes,      Yes,   No,       No,       Yes],
            Self::LeadType         => [Spawn, Spawn, Yes,      Yes,   No,       No,       No],
            Self::LeadPaths        => [Yes,   Yes,   Yes,      Yes,   No,       No,       Yes],
        }
    }
}

/// What a plan is judged for.
#[derive(Clone, Debug)]
pub struct Target {
    pub format: Format,
    /// Whether the command named the format. If not, it is the one that the plan itself implies.
    pub is_chosen: bool,
    pub client: Arc<RuntimeProfile>,
}

impl Target {
    /// Without a chosen format, a plan is judged for a lead's own calls, unless it can only be meant for a run.
    pub fn new(chosen: Option<Format>, needs_run: bool, client: Arc<RuntimeProfile>) -> Self {
        let implied = if needs_run {
            Format::Headless
        } else {
            Format::Text
        };

        Self {
            format: chosen.unwrap_or(implied),
            is_chosen: chosen.is_some(),
            client,
        }
    }

    pub fn is_headless(&self) -> bool {
        self.format == Format::Headless
    }

    /// Whether the command named a format in which only the edges between tasks keep two writers of one path apart.
    pub fn has_only_edges(&self) -> bool {
        self.is_chosen && !self.is_headless()
    }

    /// Whether a teammate on the default runtime gets what it asks for.
    pub fn honours(&self, capability: Capability) -> bool {
        self.honours_on(RuntimeId::default(), capability)
    }

    pub fn honours_on(&self, runtime: RuntimeId, capability: Capability) -> bool {
        match self.support(capability) {
            Support::Yes => true,
            Support::No => false,
            Support::Spawn => self.client.honours(capability),
            Support::Runtime => runtime.info().honours.contains(&capability),
        }
    }

    /// Whether the format would pass it on, but this version of Claude Code drops it.
    pub fn client_drops(&self, capability: Capability) -> bool {
        self.support(capability) == Support::Spawn && !self.honours(capability)
    }

    /// The formats that honour it with this version of Claude Code.
    pub fn formats_with(&self, capability: Capability) -> Vec<Format> {
        let mut formats = Format::VARIANTS.to_vec();
        formats.retain(|&format| {
            Self::new(Some(format), false, Arc::clone(&self.client)).honours(capability)
        });
        formats
    }

    /// The level to send: the wanted one, or the highest below it that the program takes. `None` if it takes none.
    pub fn effort(&self, runtime: RuntimeId, wanted: Effort) -> Option<Effort> {
        if !self.honours_on(runtime, Capability::Effort) {
            return None;
        }
        if !self.is_headless() {
            return Some(wanted);
        }

        let levels = if runtime.is_default() {
            &self.client.efforts
        } else {
            let listed = runtime.info().efforts.as_deref();
            listed.unwrap_or(Effort::VARIANTS)
        };
        levels.iter().copied().rfind(|&level| level <= wanted)
    }

    fn support(&self, capability: Capability) -> Support {
        capability.row()[self.format as usize]
    }
}
