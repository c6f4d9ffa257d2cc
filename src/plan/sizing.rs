//! The sizing table: how many teammates a piece of work calls for.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::enums::{Complexity, TimePressure};
use super::keys::Key;

/// What is known of the size of the work.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Sizing {
    pub files_changed: Option<usize>,
    pub work_areas: Option<usize>,
    pub complexity: Option<Complexity>,
    pub time_pressure: Option<TimePressure>,
}

/// A range of team sizes, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Headcount {
    pub min: usize,
    pub max: usize,
}

/// The team size that one factor calls for.
#[derive(Clone, Debug, Serialize)]
pub struct Vote {
    pub factor: &'static str,
    pub value: String,
    /// `None` if the value fits any size.
    #[serde(rename = "teammates")]
    pub headcount: Option<Headcount>,
}

const TWO: Headcount = Headcount { min: 2, max: 2 };
const THREE: Headcount = Headcount { min: 3, max: 3 };
const FOUR_OR_FIVE: Headcount = Headcount { min: 4, max: 5 };

impl Sizing {
    /// One vote for each factor that is given.
    pub fn votes(&self) -> Vec<Vote> {
        let mut votes = Vec::new();

        if let Some(files) = self.files_changed {
            let headcount = match files {
                ..=3 => TWO,
                4..=8 => THREE,
                _ => FOUR_OR_FIVE,
            };
            votes.push(Vote::new(Key::FilesChanged, files, Some(headcount)));
        }

        if let Some(areas) = self.work_areas {
            let headcount = match areas {
                ..=2 => TWO,
                3 => THREE,
                _ => FOUR_OR_FIVE,
            };
            votes.push(Vote::new(Key::WorkAreas, areas, Some(headcount)));
        }

        if let Some(complexity) = self.complexity {
            let headcount = match complexity {
                Complexity::Low => Some(TWO),
                Complexity::Medium => None,
                Complexity::High => Some(FOUR_OR_FIVE),
            };
            votes.push(Vote::new(Key::Complexity, complexity, headcount));
        }

        if let Some(pressure) = self.time_pressure {
            let headcount = match pressure {
                TimePressure::Low => TWO,
                TimePressure::Present => THREE,
                TimePressure::Tight => FOUR_OR_FIVE,
            };
            votes.push(Vote::new(Key::TimePressure, pressure, Some(headcount)));
        }

        votes
    }

    /// The lower median of the votes, and never more than one teammate to a work area.
    pub fn headcount(&self) -> Option<Headcount> {
        let votes = self.votes();
        let mut headcounts: Vec<Headcount> =
            votes.iter().filter_map(|vote| vote.headcount).collect();
        headcounts.sort_unstable();

        let last = headcounts.len().checked_sub(1)?;
        let median = headcounts[last / 2];

        let areas = self.work_areas.map_or(usize::MAX, |areas| areas.max(1));
        Some(Headcount {
            min: median.min.min(areas),
            max: median.max.min(areas),
        })
    }
}

impl Vote {
    fn new(factor: Key, value: impl fmt::Display, headcount: Option<Headcount>) -> Self {
        Self {
            factor: factor.name(),
            value: value.to_string(),
            headcount,
        }
    }
}

impl fmt::Display for Headcount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.min == self.max {
            write!(formatter, "{}", self.min)
        } else {
            write!(formatter, "{} to {}", self.min, self.max)
        }
    }
}

impl fmt::Display for Vote {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { factor, value, .. } = self;
        match self.headcount {
            Some(headcount) => write!(formatter, "`{factor}: {value}` votes for {headcount}"),
            None => write!(formatter, "`{factor}: {value}` fits any size"),
        }
    }
}
