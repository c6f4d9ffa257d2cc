//! What the tasks that have been done in a repository say about the time and cost of a plan's.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::base::ids::TaskId;
use crate::base::text::{backticked, count, dollars, duration};
use crate::team::Team;
use crate::team::schedule::default_duration;

/// A task that a finished run has done.
pub struct PastTask {
    pub team: String,
    pub id: String,
    /// How long all its tries took together.
    pub time: Duration,
    pub model: Option<String>,
    pub dollars: Option<f64>,
}

pub struct Learned {
    tasks: usize,
    runs: usize,
    median: Duration,
    /// The tasks whose time is learned, since the plan gives them no `estimate`.
    pub(super) timed: BTreeSet<TaskId>,
    /// Dollars for a minute of work, by model.
    pub(super) rates: BTreeMap<String, f64>,
}

impl Learned {
    /// Gives each of the team's tasks that has no `estimate` one from the past. `None` if there is no past.
    pub fn apply(past: &[PastTask], team: &mut Team) -> Option<Self> {
        let mut times: Vec<Duration> = past.iter().map(|task| task.time).collect();
        times.sort_unstable();
        let median = *times.get(times.len() / 2)?;

        let own_past = past.iter().filter(|task| task.team == team.name.value);
        let own_times: BTreeMap<&str, Duration> =
            own_past.map(|task| (task.id.as_str(), task.time)).collect();

        let mut timed = BTreeSet::new();
        for (id, task) in team.tasks.iter_mut_enumerated() {
            if task.details.estimate.is_some() {
                continue;
            }

            let usual = default_duration(task.details.complexity);
            let scaled = median.mul_f64(usual.div_duration_f64(default_duration(None)));
            let time = own_times.get(task.id.as_str()).unwrap_or(&scaled);
            task.details.estimate = Some(in_whole_seconds(*time));
            timed.insert(id);
        }

        let runs: BTreeSet<&str> = past.iter().map(|task| task.team.as_str()).collect();
        Some(Self {
            tasks: past.len(),
            runs: runs.len(),
            median,
            timed,
            rates: rates(past),
        })
    }

    /// Where the times come from, and what work on each of the models has cost, in sentences.
    pub(super) fn assumptions(&self, models: BTreeSet<&str>) -> Vec<String> {
        let tasks = count(self.tasks, "task");
        let runs = count(self.runs, "finished run");
        let median = duration(self.median);

        let mut sentences = vec![
            format!("Times and costs are learned from {tasks} of {runs} in this repository."),
            format!(
                "A task takes its `estimate`, else what it took last time, else their median of {median} \
                 (half at low complexity, twice at high)."
            ),
        ];
        for model in models {
            let Some(rate) = self.rates.get(model) else {
                continue;
            };
            let model = backticked(model);
            let hourly = dollars(rate * 60.0);
            sentences.push(format!(
                "An hour on {model} has cost {hourly} here, which replaces its token figures below."
            ));
        }
        sentences
    }
}

fn in_whole_seconds(time: Duration) -> Duration {
    Duration::from_secs_f64(time.as_secs_f64().ceil())
}

fn rates(past: &[PastTask]) -> BTreeMap<String, f64> {
    let mut totals: BTreeMap<&str, (f64, f64)> = BTreeMap::new();
    for task in past {
        if let (Some(model), Some(cost)) = (&task.model, task.dollars) {
            let (dollars, minutes) = totals.entry(model).or_default();
            *dollars += cost;
            // Rounded as the estimates are, so that a plan that has run is priced at what it cost.
            *minutes += in_whole_seconds(task.time).as_secs_f64() / 60.0;
        }
    }

    let totals = totals.into_iter();
    totals
        .map(|(model, (dollars, minutes))| (model.to_owned(), dollars / minutes))
        .collect()
}
