//! The formats that hand a team to something that runs it, and what each format leaves undone.

pub mod headless;
pub mod lead;
pub mod managed;
pub mod script;
pub mod shell;
pub mod support;
pub mod workflow;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, strum::Display)]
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
    /// A script that needs no lead: one `claude -p` for each task
    Headless,
    /// A Claude Code workflow script
    Workflow,
    /// Request bodies for the hosted Managed Agents API
    ManagedAgents,
}
