//! Targets, and the line of the table that holds figures against them.

use std::fmt;
use std::time::Duration;

pub const HEADER: &str = "\
| Work | Median | Peak memory | Against | Ratio | At most | Result |
|---|--:|--:|---|--:|---|---|";

#[derive(Clone, Copy)]
pub struct Figures {
    pub median: Duration,
    pub peak_bytes: u64,
}

impl Figures {
    fn milliseconds(self) -> f64 {
        self.median.as_secs_f64() * 1e3
    }

    fn megabytes(self) -> f64 {
        self.peak_bytes as f64 / 1e6
    }
}

/// An upper bound. Ratios are to the row's baseline.
#[derive(Clone, Copy)]
pub enum Target {
    Milliseconds(f64),
    Megabytes(f64),
    TimeRatio(f64),
    MemoryRatio(f64),
}

impl Target {
    fn is_met(self, subject: Figures, baseline: Option<Figures>) -> bool {
        match (self, baseline) {
            (Self::Milliseconds(most), _) => subject.milliseconds() <= most,
            (Self::Megabytes(most), _) => subject.megabytes() <= most,
            (Self::TimeRatio(most), Some(baseline)) => {
                subject.milliseconds() <= most * baseline.milliseconds()
            }
            (Self::MemoryRatio(most), Some(baseline)) => {
                subject.megabytes() <= most * baseline.megabytes()
            }
            (_, None) => panic!("a ratio needs a baseline"),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Milliseconds(most) => write!(f, "{most} ms"),
            Self::Megabytes(most) => write!(f, "{most} MB"),
            Self::TimeRatio(most) => write!(f, "{most} ×"),
            Self::MemoryRatio(most) => write!(f, "{most} × memory"),
        }
    }
}

pub fn measured(
    name: &str,
    targets: &[Target],
    subject: Figures,
    baseline: Option<(&str, Figures)>,
) -> String {
    let mut against = String::new();
    let mut ratio = String::new();
    if let Some((name, baseline)) = baseline {
        against = format!("{name}: {:.2} ms", baseline.milliseconds());
        ratio = format!("{:.2} ×", subject.milliseconds() / baseline.milliseconds());
        if targets
            .iter()
            .any(|target| matches!(target, Target::MemoryRatio(_)))
        {
            against += &format!(", {:.1} MB", baseline.megabytes());
            ratio += &format!(
                ", {:.2} × memory",
                subject.megabytes() / baseline.megabytes()
            );
        }
    }
    let met = targets
        .iter()
        .all(|target| target.is_met(subject, baseline.map(|(_, figures)| figures)));
    let result = if met { "met" } else { "**missed**" };
    let time = subject.milliseconds();
    let memory = subject.megabytes();
    let targets = list(targets);
    format!(
        "| {name} | {time:.2} ms | {memory:.1} MB | {against} | {ratio} | {targets} | {result} |"
    )
}

pub fn skipped(name: &str, targets: &[Target], reason: &str) -> String {
    format!("| {name} | | | | | {} | not run: {reason} |", list(targets))
}

fn list(targets: &[Target]) -> String {
    targets
        .iter()
        .map(Target::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}
