//! Whether the format and the runtimes give what the plan asks for. Nothing is dropped without a word.

pub mod format_ignores;
pub mod format_refuses;
pub mod runtime_ignores;
pub mod unmapped_tier;
pub mod unpriced_budget;

use super::Context;
use crate::base::source::Span;
use crate::team::{Team, Teammate};

pub const TITLE: &str = "Formats and runtimes";

fn on_other_runtimes<'a>(context: &Context<'a>) -> impl Iterator<Item = &'a Teammate> {
    let teammates = context.team.teammates.iter();
    teammates.filter(|teammate| !teammate.runtime.is_default())
}

/// The teammates that a run starts on another runtime than the default. Other formats refuse them.
fn run_on_other_runtimes<'a>(context: &Context<'a>) -> impl Iterator<Item = &'a Teammate> {
    let is_run = context.team.target.is_headless();
    on_other_runtimes(context).filter(move |_| is_run)
}

/// Where the plan gives a teammate its runtime. One that a flag gives is placed at the team's name.
fn runtime_span(team: &Team, teammate: &Teammate) -> Span {
    let stated = teammate.launch.runtime.or(team.settings.runtime);
    stated.map_or(team.name.span, |runtime| runtime.span)
}
