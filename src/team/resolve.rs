//! Makes a team of a plan: applies its pattern, then resolves its teammates and its tasks.

use std::sync::Arc;

use super::roster::TeamDefaults;
use super::{Graph, Team, defaults, roster, task_list};
use crate::base::finding::{Finding, ReadError};
use crate::base::source::{Origin, Spanned};
use crate::base::text::{backticked, backticked_list, nearest};
use crate::plan::config::Config;
use crate::plan::enums::{Unowned, Workspace};
use crate::plan::patterns::{Catalog, Pattern};
use crate::plan::profile::RuntimeProfile;
use crate::plan::target::{Format, Target};
use crate::plan::{Key, Plan, Text};
use crate::repo::Repo;

/// All that resolving a plan needs besides the plan.
#[derive(Clone, Copy)]
pub struct ResolveContext<'a> {
    pub catalog: &'a Catalog,
    pub client: &'a Arc<RuntimeProfile>,
    /// The format that the command names, if it names one.
    pub format: Option<Format>,
    pub config: &'a Config,
    pub repo: &'a Repo,
}

impl Team {
    pub fn resolve(
        mut plan: Plan,
        context: ResolveContext<'_>,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let named_pattern = apply_pattern(&mut plan, context, findings);
        let pattern = named_pattern.as_deref().map(Arc::as_ref);
        let target = Target::new(context.format, needs_run(&plan), Arc::clone(context.client));
        let invalid_keys = plan.invalid_keys;

        let team = TeamDefaults {
            runtime: plan.settings.runtime.map(|it| it.value).unwrap_or_default(),
            target: &target,
        };
        let mut teammates = roster::resolve(
            plan.teammates,
            pattern,
            &invalid_keys,
            team,
            context,
            findings,
        );

        let tasks = if plan.tasks.is_empty() && !invalid_keys.has(Key::Tasks) {
            defaults::tasks(pattern, &teammates)
        } else {
            task_list::resolve(plan.tasks, &mut teammates, &invalid_keys, findings)
        };
        for (id, task) in tasks.iter_enumerated() {
            if let Some(owner) = task.owner {
                teammates[owner].tasks.push(id);
            }
        }

        let name = plan.team_name.unwrap_or_default();
        let pattern_span = named_pattern
            .as_ref()
            .map(|pattern| pattern.span.with_origin(Origin::Pattern));

        Self {
            roster: plan.roster.or(pattern_span).unwrap_or(name.span),
            name,
            pattern: named_pattern,
            settings: plan.settings,
            target,
            lead: roster::lead(plan.lead, context),
            teammates,
            graph: Graph::new(&tasks),
            tasks,
            invalid_keys,
        }
    }
}

/// Whether the plan asks for what only a headless run has: a result on a branch, `unowned: grant`, or another runtime.
fn needs_run(plan: &Plan) -> bool {
    let settings = &plan.settings;
    let mut runtimes = plan
        .teammates
        .iter()
        .filter_map(|teammate| teammate.launch.runtime.or(settings.runtime));

    settings.workspace == Some(Workspace::Private)
        || settings.unowned.as_deref() == Some(&Unowned::Grant)
        || runtimes.any(|it| !it.is_default())
}

/// Finds the plan's pattern, and gives the plan its reading list and its teammates where the plan has none.
fn apply_pattern(
    plan: &mut Plan,
    context: ResolveContext<'_>,
    findings: &mut Vec<Finding>,
) -> Option<Spanned<Arc<Pattern>>> {
    let name = plan.pattern.as_ref()?;
    let Some(pattern) = context.catalog.find(name) else {
        findings.push(unknown_pattern(name, context));
        plan.invalid_keys.add(Key::Pattern);
        return None;
    };
    let pattern = name.span.holding(pattern);

    if plan.settings.shared_read.is_none() {
        plan.settings.shared_read = Some(defaults::inherit(&pattern.shared_read, pattern.span));
    }
    if plan.teammates.is_empty() && !plan.invalid_keys.has(Key::Teammates) {
        plan.teammates = defaults::teammates(&pattern);
    }
    Some(pattern)
}

fn unknown_pattern(name: &Text, context: ResolveContext<'_>) -> Finding {
    let patterns = context.catalog.all();
    let meant = nearest(name, patterns.iter().map(|pattern| pattern.slug.as_str()));

    let mut help = format!("write {}", context.catalog.choices());
    let folders = backticked_list(&context.config.pattern_folders, "and");
    if !folders.is_empty() {
        help += &format!("; a project's own are looked for in {folders}");
    }

    let message = format!("there is no pattern {}", backticked(&name.value));
    ReadError::UnknownPattern
        .at(name.span, message)
        .suggest(meant, || help)
}
