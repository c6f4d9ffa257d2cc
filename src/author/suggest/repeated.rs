//! Splits that a repository's plans keep repeating, each written out as a pattern of the project's own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use super::input::PlanningInput;
use crate::base::template;
use crate::check::project::Project;
use crate::imports::read_file;
use crate::paths::child;
use crate::plan;
use crate::plan::patterns::{Pattern, PatternTask};
use crate::prompt::entry_texts;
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

/// Each writer's entries, whatever the writer is called and in whatever order.
type Split = BTreeSet<BTreeSet<String>>;

/// The plans that share a pattern and a split.
struct Group {
    pattern: Arc<Pattern>,
    split: Split,
    first_team: Team,
    plans: Vec<String>,
}

pub fn find(input: &PlanningInput) -> Vec<RepeatedSplit> {
    let project = &input.project;
    let patterns = project.catalog.all();
    let groups = group_plans(input)
        .filter(|group| group.plans.len() >= FEWEST_PLANS)
        .filter(|group| !patterns.iter().any(|known| has_split(known, &group.split)));

    let free_ids = (1..)
        .map(|number| format!("P{number}"))
        .filter(|id| project.catalog.find(id).is_none());
    let folders = &project.config.pattern_folders;
    let folder = folders.first().map_or(".", String::as_str);

    let mut repeated = Vec::new();
    for (group, id) in groups.zip(free_ids) {
        let slug = format!("{}-{}", group.pattern.slug, id.to_lowercase());
        repeated.push(RepeatedSplit {
            pattern: group.pattern.id.clone(),
            file: child(folder, &format!("{slug}.toml")),
            text: as_pattern(&group.first_team, &group.pattern, &id, &slug),
            plans: group.plans,
        });
    }
    repeated
}

fn group_plans(input: &PlanningInput) -> impl Iterator<Item = Group> {
    let mut groups = BTreeMap::new();
    let files = input.survey.files.iter();
    for file in files.filter(|file| plan::is_named_as_one(file.as_ref())) {
        let Some(team) = read(&input.project, file) else {
            continue;
        };
        let Some(pattern) = &team.pattern else {
            continue;
        };

        let pattern = Arc::clone(pattern);
        let teammates = team.teammates.iter();
        let split = split_of(teammates.map(|teammate| entry_texts(&teammate.exclusive_write)));
        let key = (pattern.id.clone(), split.clone());
        let group = groups.entry(key).or_insert(Group {
            pattern,
            split,
            first_team: team,
            plans: Vec::new(),
        });
        group.plans.push(file.clone());
    }
    groups.into_values()
}

/// `None` for a plan that cannot be read, which is for `check` to report.
fn read(project: &Project, file: &str) -> Option<Team> {
    let source = read_file(&project.repo, file)?;
    let mut findings = Vec::new();
    let plan = project.resolve(&Arc::new(source), &mut findings)?;
    findings.is_empty().then_some(plan.team)
}

fn has_split(pattern: &Pattern, split: &Split) -> bool {
    let roles = pattern.roles.iter().map(|role| {
        let entries = role.exclusive_write.iter();
        entries.map(|entry| entry.text.as_str()).collect()
    });
    split.is_subset(&split_of(roles))
}

fn split_of<'a>(owners: impl Iterator<Item = Vec<&'a str>>) -> Split {
    owners
        .filter(|entries| !entries.is_empty())
        .map(|entries| entries.into_iter().map(str::to_owned).collect())
        .collect()
}

/// The team's roster and paths, with the tasks and rules of the pattern that it came from.
fn as_pattern(team: &Team, base: &Pattern, id: &str, slug: &str) -> String {
    let context = json!({
        "settings": {
            "id": id,
            "slug": slug,
            "use_when": base.use_when,
            "shared_read": entry_texts(team.shared_read()),
            "independent": base.independent,
        },
        "size": {
            "min": base.size.min.min(team.teammates.len()),
            "max": base.size.max.max(team.teammates.len()),
        },
        "roles": team.teammates.iter().map(as_role).collect::<Value>(),
        "tasks": staffed_tasks(team, base),
        "order": base.order,
        "suggest_when": base.suggest_when,
    });
    template::render("pattern.toml", &context)
}

fn as_role(teammate: &Teammate) -> Value {
    json!({
        "name": teammate.name.value,
        "description": teammate.description.as_deref(),
        "exclusive_write": entry_texts(&teammate.exclusive_write),
        "model": teammate.model.name.value,
        "subagent_type": teammate.agent_type.name.value,
    })
}

/// The pattern's tasks whose roles the team has, each given to that teammate.
fn staffed_tasks(team: &Team, base: &Pattern) -> Vec<PatternTask> {
    let mut tasks: Vec<PatternTask> = Vec::new();
    for task in &base.tasks {
        let role = base.role(&task.role);
        let mut teammates = team.teammates.iter();
        let Some(owner) = teammates.find(|teammate| teammate.role.map(|role| role.value) == role)
        else {
            continue;
        };

        // A pattern's task waits only on tasks above it, so those that stay are known by now.
        let mut task = task.clone();
        task.role.clone_from(&owner.name.value);
        task.blocked_by
            .retain(|id| tasks.iter().any(|kept| kept.id == *id));
        tasks.push(task);
    }
    tasks
}
