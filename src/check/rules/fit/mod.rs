//! Whether each teammate's agent type and model suit its work.

pub mod cheaper_model;
pub mod client_ignores;
pub mod description_length;
pub mod evaluator_setup;
pub mod model_too_costly;
pub mod model_too_weak;
pub mod needless_worktree;
pub mod pinned_model;
pub mod read_only_writes;
pub mod risky_mode;
pub mod shell_only_work;
pub mod unknown_agent_type;
pub mod unknown_model;
pub mod writer_without_paths;

use super::Context;
use crate::base::finding::{Finding, Severity};
use crate::base::text::backticked;
use crate::plan::Key;
use crate::plan::enums::Ability;
use crate::plan::profile::{LEAD, Tier};
use crate::team::{GENERAL_PURPOSE, Model, OwnerSource, Task, Teammate};

pub const TITLE: &str = "Type and model fit";

fn with_ability<'a>(context: &Context<'a>, ability: Ability) -> impl Iterator<Item = &'a Teammate> {
    let teammates = context.team.teammates.iter();
    teammates.filter(move |teammate| teammate.ability() == Some(ability))
}

/// The teammates whose model is a tier that the client has, and of this size.
fn on_tier<'a>(context: &Context<'a>, tier: Tier) -> impl Iterator<Item = &'a Teammate> {
    let profile = context.client;
    context.team.teammates.iter().filter(move |teammate| {
        let model = &teammate.model.name;
        !teammate.invalid_keys.has(Key::Model)
            && profile.models.contains(model)
            && profile.tier(model) == Some(tier)
    })
}

/// Each model that the plan asks of Claude Code, with the name of its user.
fn models<'a>(context: &Context<'a>) -> impl Iterator<Item = (&'a str, &'a Model)> {
    let teammates = context.team.teammates.iter().filter(|teammate| {
        teammate.runtime.is_default() && !teammate.invalid_keys.has(Key::Runtime)
    });
    let of_teammates = teammates.map(|teammate| (teammate.name.as_str(), &teammate.model));
    let of_lead = context.team.lead.model.iter().map(|model| (LEAD, model));
    of_teammates.chain(of_lead)
}

/// Whether the teammate has tasks, and no mistake hides how hard they are.
fn has_known_tasks(context: &Context<'_>, teammate: &Teammate) -> bool {
    let invalid_keys = &teammate.invalid_keys;
    if teammate.tasks.is_empty() || invalid_keys.has_any(&[Key::Tasks, Key::ExclusiveWrite]) {
        return false;
    }

    let mut tasks = context.team.tasks_of(teammate);
    !tasks.any(|task| task.invalid_keys.has_any(&[Key::Complexity, Key::Security]))
}

fn has_only_light_tasks(context: &Context<'_>, teammate: &Teammate) -> bool {
    has_known_tasks(context, teammate) && context.team.tasks_of(teammate).all(Task::is_light)
}

/// A teammate that cannot write, for the reason in `limit`, has paths.
fn misfit_paths(teammate: &Teammate, limit: &str) -> Option<Finding> {
    let entry = teammate.first_path()?;
    let agent_type = &teammate.agent_type.name;
    let message = format!(
        "{} has `exclusive_write`, but {} is {limit}",
        backticked(&teammate.name.value),
        backticked(&agent_type.value)
    );
    let help = format!("use `{GENERAL_PURPOSE}`, or move the paths to `shared_read`");

    let finding = Finding::new(entry.span, message)
        .label("a path to write")
        .related(agent_type.span, limit)
        .teammate(&teammate.name)
        .help(help);
    Some(finding)
}

/// A teammate that cannot write, for the reason in `limit`, has a task that `needs` more.
fn misfit_task(teammate: &Teammate, task: &Task, limit: &str, needs: &str) -> Option<Finding> {
    if task.invalid_keys.has(Key::Kind) {
        return None;
    }

    let name = backticked(&teammate.name.value);
    let agent_type = &teammate.agent_type.name;
    let message = format!(
        "task {} {needs}, but its owner {name} is {}, which is {limit}",
        backticked(&task.id.value),
        backticked(&agent_type.value)
    );

    // The finding points at what makes the task a writing one: its kind, or else its `files`.
    let span = match task.details.files.first() {
        Some(file) if !task.kind.writes() => file.span,
        _ => task.kind.span,
    };
    let other_way = if task.claim == OwnerSource::Open {
        "add a teammate that can do it"
    } else {
        "give the task to another teammate"
    };

    let finding = Finding::new(span, message)
        .label(needs)
        .related(agent_type.span, limit)
        .teammate(&teammate.name)
        .help(format!("make {name} `{GENERAL_PURPOSE}`, or {other_way}"));
    Some(resting_on_kind(finding, task))
}

/// An error that rests on a guessed kind is only a warning, and says so.
fn resting_on_kind(mut finding: Finding, task: &Task) -> Finding {
    if !task.is_certain() {
        let guess = format!(
            "\nthe kind `{}` is a guess; if it is wrong, give the task a `kind`",
            *task.kind
        );
        finding.help.get_or_insert_default().push_str(&guess);
        finding.ceiling = Some(Severity::Warning);
    }
    finding.task(&task.id)
}
