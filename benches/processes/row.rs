//! Targets, and the line of the table that holds figures against them.

use std::fmt;

use crate::usage::Usage;

pub const HEADER: &str = "\
| Work | Median | Peak memory | Against | Ratio | At most | Result |
|---|--:|--:|---|--:|---|---|";

impl Usage {
    fn milliseconds(self) -> f64 {
        self.time.as_secs_f64() * 1e3
    }

    fn megabytes(self) -> f64 {
        self.peak_bytes as f64 / 1e6
    }

    fn megabytes_written(self) -> f64 {
        self.bytes_written
            .expect("the row has checked that there is a count") as f64
            / 1e6
    }
}

/// An upper bound. Ratios are to the row's baseline.
#[derive(Clone, Copy)]
pub enum Target {
    Milliseconds(f64),
    Megabytes(f64),
    TimeRatio(f64),
    MemoryRatio(f64),
    CpuRatio(f64),
    WritingRatio(f64),
}

impl Target {
    /// The figure that the target is about.
    fn figure(self, usage: Usage) -> f64 {
        match self {
            Self::Milliseconds(_) | Self::TimeRatio(_) => usage.milliseconds(),
            Self::Megabytes(_) | Self::MemoryRatio(_) => usage.megabytes(),
            Self::CpuRatio(_) => usage.cpu.as_secs_f64(),
            Self::WritingRatio(_) => usage.megabytes_written(),
        }
    }

    fn is_met(self, subject: Usage, baseline: Option<Usage>) -> bool {
        let most = match self {
            Self::Milliseconds(most) | Self::Megabytes(most) => most,
            Self::TimeRatio(ratio)
            | Self::MemoryRatio(ratio)
            | Self::CpuRatio(ratio)
            | Self::WritingRatio(ratio) => {
                ratio * self.figure(baseline.expect("a ratio needs a baseline"))
            }
        };
        self.figure(subject) <= most
    }

    /// The unit of its figure and the name of its ratio, for a ratio other than that of time.
    fn labels(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::MemoryRatio(_) => Some(("MB", "memory")),
            Self::CpuRatio(_) => Some(("s of CPU", "CPU")),
            Self::WritingRatio(_) => Some(("MB written", "written")),
            _ => None,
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
            Self::CpuRatio(most) => write!(f, "{most} × CPU"),
            Self::WritingRatio(most) => write!(f, "{most} × written"),
        }
    }
}

pub fn measured(
    name: &str,
    targets: &[Target],
    subject: Usage,
    baseline: Option<(&str, Usage)>,
) -> String {
    let mut against = String::new();
    let mut ratio = String::new();
    if let Some((name, baseline)) = baseline {
        against = format!("{name}: {:.2} ms", baseline.milliseconds());
        ratio = format!("{:.2} ×", subject.milliseconds() / baseline.milliseconds());
        for target in targets {
            if let Some((unit, of_what)) = target.labels() {
                let figure = target.figure(baseline);
                against += &format!(", {figure:.1} {unit}");
                ratio += &format!(", {:.2} × {of_what}", target.figure(subject) / figure);
            }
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
