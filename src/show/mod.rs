//! What a plan will do and cost. Every format of `show` but `yaml` is a view of one [`Overview`].

mod cost;
mod drawing;
mod graph;
mod inherited;
mod learned;
mod page;
mod plan;
mod real;
mod remarks;
mod roster;
mod tasks;
mod text;
mod timing;
mod tree;

use std::time::Duration;

use serde::{Serialize, Serializer};

pub use learned::{Learned, PastTask};
pub use plan::yaml;
pub use real::{RealRun, Try};

use crate::base::escape::printable;
use crate::base::text::{one_line, shorten};
use crate::check::{Checked, ResolvedPlan};
use crate::plan::enums::Workspace;
use crate::prompt::entry_texts;

/// The team, its schedule and its cost. It serialises as `show --format json` prints it.
#[derive(Serialize)]
pub struct Overview<'a> {
    #[serde(skip)]
    checked: &'a Checked,
    version: u32,
    #[serde(rename = "client")]
    client_version: String,
    team: &'a str,
    description: Option<&'a str>,
    pattern: Option<PatternName<'a>>,
    from_pattern: Vec<&'static str>,
    shared_read: Vec<&'a str>,
    protected: Vec<&'a str>,
    generated: Vec<&'a str>,
    workspace: Workspace,
    lead: roster::Lead<'a>,
    teammates: Vec<roster::Member<'a>>,
    shared_paths: Vec<roster::SharedPath<'a>>,
    /// Tasks are in the order of their start, so each comes after its blockers.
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
    /// `learned` is what has been applied to the team, if anything.
    pub fn new(checked: &'a Checked, learned: Option<&Learned>) -> Self {
        let ResolvedPlan { team, project, .. } = &checked.plan;
        let settings = &team.settings;

        let tasks = tasks::in_start_order(team, &checked.schedule(), learned);
        let critical_tasks = tasks.iter().filter(|task| task.critical);
        let time = timing::Totals::new(team, &tasks);
        let teammates = roster::members(checked, time.team);
        let cost = cost::Estimate::new(checked, &teammates, &time, learned);

        let pattern = team.pattern.as_ref().map(|pattern| PatternName {
            id: &pattern.id,
            slug: &pattern.slug,
        });

        Self {
            checked,
            version: 1,
            client_version: project.client.version.to_string(),
            team: &team.name,
            description: settings.description.as_deref(),
            pattern,
            from_pattern: inherited::team_keys(team),
            shared_read: entry_texts(team.shared_read()),
            protected: entry_texts(&settings.protected),
            generated: entry_texts(&settings.generated),
            workspace: team.workspace(),
            lead: roster::Lead::new(team),
            shared_paths: roster::shared_paths(checked, &tasks),
            critical_path: critical_tasks.map(|task| task.id).collect(),
            remarks: remarks::remarks(&teammates, &tasks, &time, &cost),
            teammates,
            tasks,
            time,
            cost,
        }
    }
}

/// Any text as one line that is safe to print, cut after `longest` characters.
pub fn label(text: &str, longest: usize) -> String {
    printable(&shorten(&one_line(text), longest)).into_owned()
}

/// Serialises a time as a whole number of seconds, unless an `estimate` gave it a fraction.
fn as_seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    match time.subsec_nanos() {
        0 => serializer.serialize_u64(time.as_secs()),
        _ => serializer.serialize_f64(time.as_secs_f64()),
    }
}
