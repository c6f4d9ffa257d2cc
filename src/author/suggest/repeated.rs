//! Splits that a repository's plans keep repeating, each written out as a pattern of the project's own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use super::input::PlanningInput;
use crate::base::template;
use crate::check::project::Project;
use crate::paths::child;
use crate::plan::Entries;
use crate::plan::patterns::{Pattern, PatternTask};
use crate::team::{Team, Teammate};

const FEWEST_PLANS: usize = 3;

#[derive(Serialize)]
pub struct RepeatedSplit {
    pattern: String,
    plans: Vec<String>,
    /// Where to save `text`.
    file: String,
    text: String,
}

/// Each writer's entries, whatever it is called and in whatever order.
type Split = BTreeSet<BTreeSet<String>>;

pub fn find(situation: &PlanningInput) -> Vec<RepeatedSplit> {
    let project = &situation.project;
    let mut groups: BTreeMap<(String, Split), (Team, Vec<String>)> = BTreeMap::new();
    for file in situation
        .survey
        .files
        .all()
        .iter()
        .filter(|file| crate::plan::is_named_as_one(file.as_ref()))
    {
        let Some(team) = read(project, file) else {
            continue;
        };
        let Some(pattern) = &team.pattern else {
            continue;
        };
        let split = split_of(
            team.teammates
                .iter()
                .map(|teammate| texts(&teammate.exclusive_write)),
        );
        groups
            .entry((pattern.id.clone(), split))
            .or_insert((team, Vec::new()))
            .1
            .push(file.clone());
    }
    let patterns = project.catalog.all();
    let is_kept = |split: &Split| {
        patterns.iter().any(|pattern| {
            let roles = pattern.roles.iter().map(|role| {
                role.exclusive_write
                    .iter()
                    .map(|entry| &*entry.text)
                    .collect()
            });
            split.is_subset(&split_of(roles))
        })
    };
    let mut ids = (1..)
        .map(|number| format!("P{number}"))
        .filter(|id| project.catalog.find(id).is_none());
    let folder = project
        .config
        .pattern_folders
        .first()
        .map_or(".", String::as_str);
    let repeated = groups
        .into_iter()
        .filter(|((_, split), (_, plans))| plans.len() >= FEWEST_PLANS && !is_kept(split));
    let habits = repeated.filter_map(|((pattern, _), (team, plans))| {
        let (base, id) = (team.pattern.as_ref()?, ids.next()?);
        let slug = format!("{}-{}", base.slug, id.to_lowercase());
        let text = as_pattern(&team, base, &id, &slug);
        Some(RepeatedSplit {
            pattern,
            plans,
            file: child(folder, &format!("{slug}.toml")),
            text,
        })
    });
    habits.collect()
}

/// A plan that cannot be read is for `check` to report.
fn read(project: &Project, file: &str) -> Option<Team> {
    let mut faults = Vec::new();
    let plan = project.resolve(&Arc::new(project.repo.read(file).ok()??), &mut faults)?;
    faults.is_empty().then_some(plan.team)
}

fn texts(entries: &Entries) -> Vec<&str> {
    entries.iter().map(|entry| entry.text.as_str()).collect()
}

fn split_of<'a>(owners: impl Iterator<Item = Vec<&'a str>>) -> Split {
    owners
        .filter(|entries| !entries.is_empty())
        .map(|entries| entries.into_iter().map(str::to_owned).collect())
        .collect()
}

/// The team's roster and paths, with the tasks, order and occasions of the pattern that it came from.
fn as_pattern(team: &Team, base: &Pattern, id: &str, slug: &str) -> String {
    let role = |teammate: &Teammate| {
        json!({
            "name": teammate.name.value,
            "description": teammate.description.as_ref().map(|text| &text.value),
            "subagent_type": teammate.agent_type.name.value,
            "model": teammate.model.name.value,
            "exclusive_write": texts(&teammate.exclusive_write),
        })
    };
    let owner = |task: &PatternTask| {
        team.teammates
            .iter()
            .find(|teammate| teammate.role.map(|role| role.value) == base.role(&task.role))
    };
    let is_kept = |id: &&String| {
        base.tasks
            .iter()
            .any(|task| task.id == **id && owner(task).is_some())
    };
    let task = |task: &PatternTask| {
        let blocked_by = task.blocked_by.iter().filter(is_kept).cloned().collect();
        Some(PatternTask {
            role: owner(task)?.name.value.clone(),
            blocked_by,
            ..task.clone()
        })
    };
    let size = team.teammates.len();
    let context: Value = json!({
        "settings": {
            "id": id,
            "slug": slug,
            "use_when": base.use_when,
            "shared_read": team.shared_read().iter().map(|entry| &entry.text).collect::<Vec<_>>(),
            "independent": base.independent,
        },
        "size": {"min": base.size.min.min(size), "max": base.size.max.max(size)},
        "tables": [
            ["roles", team.teammates.iter().map(role).collect::<Vec<_>>()],
            ["tasks", base.tasks.iter().filter_map(task).collect::<Vec<_>>()],
            ["order", base.order],
            ["suggest_when", base.suggest_when],
        ],
    });
    template::render("pattern.toml", &context)
}
