//! Picks the rows to run, and measures each one.

use std::time::{Duration, Instant};

use crate::process::{Missing, Process};
use crate::row::{self, Target};
use crate::scratch::Scratch;
use crate::usage::Usage;

const MIN_ROUNDS: usize = 9;
const MIN_SLOW_ROUNDS: usize = 3;
const MIN_TIME: Duration = Duration::from_secs(2);

/// What a row measures.
pub struct Trial {
    subject: Process,
    baseline: Option<(&'static str, Process)>,
    min_rounds: usize,
}

impl Trial {
    pub fn of(subject: Process) -> Self {
        Self {
            subject,
            baseline: None,
            min_rounds: MIN_ROUNDS,
        }
    }

    /// For a row whose rounds take many seconds each.
    pub fn slow(self) -> Self {
        Self {
            min_rounds: MIN_SLOW_ROUNDS,
            ..self
        }
    }

    /// For a row that takes minutes, and whose targets are not of wall time.
    pub fn once(self) -> Self {
        Self {
            min_rounds: 1,
            ..self
        }
    }

    pub fn against(self, name: &'static str, baseline: Process) -> Self {
        Self {
            baseline: Some((name, baseline)),
            ..self
        }
    }
}

pub struct Bench {
    filters: Vec<String>,
    scratch: Scratch,
}

impl Bench {
    pub fn start(filters: Vec<String>) -> Self {
        println!("{}", row::HEADER);
        Self {
            filters,
            scratch: Scratch::new(),
        }
    }

    /// Measures and prints one row. `prepare` runs only if a filter matches `name`, and is not timed.
    pub fn row(
        &self,
        name: &str,
        targets: &[Target],
        prepare: impl FnOnce(&Scratch) -> Result<Trial, Missing>,
    ) {
        if !self.filters.is_empty() && !self.filters.iter().any(|filter| name.contains(filter)) {
            return;
        }
        let line = match prepare(&self.scratch) {
            Err(Missing(what)) => row::skipped(name, targets, &what),
            Ok(Trial {
                subject,
                baseline: None,
                min_rounds,
            }) => {
                let [subject] = measure([&subject], min_rounds);
                row::measured(name, targets, subject, None)
            }
            Ok(Trial {
                subject,
                baseline: Some((baseline_name, baseline)),
                min_rounds,
            }) => {
                let [subject, baseline] = measure([&subject, &baseline], min_rounds);
                row::measured(name, targets, subject, Some((baseline_name, baseline)))
            }
        };
        println!("{line}");
    }
}

/// The processes take turns, so that a change in the machine's load falls on all of them alike.
/// The time of each is the median of its rounds.
fn measure<const N: usize>(processes: [&Process; N], min_rounds: usize) -> [Usage; N] {
    if min_rounds == 1 {
        return processes.map(Process::usage);
    }

    processes.iter().for_each(|process| process.rehearse());
    let mut rounds = Vec::new();
    let start = Instant::now();

    while rounds.len() < min_rounds || start.elapsed() < MIN_TIME {
        rounds.push(processes.map(Process::time));
    }
    std::array::from_fn(|index| {
        let mut times: Vec<Duration> = rounds.iter().map(|round| round[index]).collect();
        times.sort();
        Usage {
            time: times[times.len() / 2],
            ..processes[index].usage()
        }
    })
}
