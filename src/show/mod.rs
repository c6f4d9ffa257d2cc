//! What a plan will do and cost. Every format of `show` but `yaml` is a view of one [`Overview`].

mod cost;
mod graph;
mod page;
mod plan;
mod roster;
mod tasks;
mod text;
mod timing;
mod tree;

use std::time::Duration;

use serde::{Serialize, Serializer};

pub use plan::yaml;

use crate::base::template;
use crate::base::text::{backticked, backticked_list, dollars, duration};
use crate::check::{Checked, ResolvedPlan};
use crate::plan::Entries;
use crate::team::schedule::Schedule;

/// It serialises as `show --format json` prints it.
#[derive(Serialize)]
pub struct Overview<'a> {
    #[serde(skip)]
    checked: &'a Checked,
    version: u32,
    client: String,
    team: &'a str,
    description: Option<&'a str>,
    pattern: Option<PatternName<'a>>,
    from_pattern: Vec<&'static str>,
    shared_read: Vec<&'a str>,
    protected: Vec<&'a str>,
    generated: Vec<&'a str>,
    lead: roster::Lead<'a>,
    teammates: Vec<roster::Member<'a>>,
    shared_paths: Vec<roster::SharedPath<'a>>,
    /// By start time, so each comes after its blockers.
    tasks: Vec<tasks::ScheduledTask<'a>>,
    critical_path: Vec<&'a str>,
    time: timing::Totals,
    cost: cost::Estimate<'a>,
    /// What deserves a second look, in sentences.
    remarks: Vec<String>,
}

#[derive(Serialize)]
struct PatternName<'a> {
    id: &'a str,
    slug: &'a str,
}

impl<'a> Overview<'a> {
    pub fn new(checked: &'a Checked) -> Self {
        let ResolvedPlan { team, project, .. } = &checked.plan;
        let tasks = tasks::runs(checked, &Schedule::new(&checked.plan.team));
        let time = timing::Totals::new(team, &tasks);
        let teammates = roster::members(checked, time.team);
        let mut overview = Self {
            checked,
            version: 1,
            client: project.client.version.to_string(),
            team: &team.name,
            description: team.settings.description.as_deref(),
            pattern: team.pattern.as_ref().map(|pattern| PatternName {
                id: &pattern.id,
                slug: &pattern.slug,
            }),
            from_pattern: plan::inherited_by_team(team),
            shared_read: team
                .settings
                .shared_read
                .as_ref()
                .map(texts)
                .unwrap_or_default(),
            protected: texts(&team.settings.protected),
            generated: texts(&team.settings.generated),
            lead: roster::Lead::new(team),
            shared_paths: roster::shared_paths(checked, &tasks),
            critical_path: tasks
                .iter()
                .filter(|task| task.critical)
                .map(|task| task.id)
                .collect(),
            cost: cost::Estimate::new(checked, &teammates),
            teammates,
            tasks,
            time,
            remarks: Vec::new(),
        };
        overview.remarks = overview.remarks();
        overview
    }

    pub fn mermaid(&self) -> String {
        template::render("graph.mmd", &graph::Graph::new(self))
    }

    pub fn dot(&self) -> String {
        template::render("graph.dot", &graph::Graph::new(self))
    }

    fn remarks(&self) -> Vec<String> {
        let Self { time, cost, .. } = self;
        let idle = self.teammates.iter().filter_map(|member| {
            let name = backticked(member.name);
            if member.tasks == 0 {
                return Some(format!("{name} has no task, so it is not spawned."));
            }
            let [idle, whole] = [member.idle, time.team].map(duration);
            (member.idle > member.busy)
                .then(|| format!("{name} is idle for {idle} of the {whole}."))
        });
        let no_gain = (time.team == time.one_agent).then(|| {
            "No two tasks run at once, so one agent would finish as soon as this team.".to_owned()
        });
        let queued = (time.longest_chain < time.team).then(|| {
            let chain = duration(time.longest_chain);
            format!(
                "Ready tasks wait for a busy owner. The dependencies alone would allow {chain}."
            )
        });
        let over_budget = cost.max_cost.filter(|&most| cost.team > most).map(|most| {
            format!(
                "The estimate is above the plan's `max_cost` of {}, at which a headless run stops.",
                dollars(most)
            )
        });
        let unpriced = (!cost.unpriced.is_empty()).then(|| {
            let models = backticked_list(&cost.unpriced, "or");
            format!("The cost leaves out all work on {models}; give a price under `[prices]` in `teamplan.toml`.")
        });
        let long = time.exceeds_working_day.then(|| {
            let day = duration(timing::WORKING_DAY);
            format!(
                "This runs past a working day of {day}. For a hosted run, use `teamplan emit --format managed-agents`."
            )
        });
        idle.chain(
            [no_gain, queued, over_budget, unpriced, long]
                .into_iter()
                .flatten(),
        )
        .collect()
    }
}

fn texts(entries: &Entries) -> Vec<&str> {
    entries.iter().map(|entry| entry.text.as_str()).collect()
}

/// A whole number, unless an `estimate` has a fraction of a second.
fn as_seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    match time.subsec_nanos() {
        0 => serializer.serialize_u64(time.as_secs()),
        _ => serializer.serialize_f64(time.as_secs_f64()),
    }
}
