//! The sizing table: how many teammates a piece of work calls for.

use std::fmt;

use super::enums::{Complexity, TimePressure};

#[derive(Clone, Copy, Debug, Default)]
pub struct Sizing {
    pub files_changed: Option<usize>,
    pub work_areas: Option<usize>,
    pub complexity: Option<Complexity>,
    pub time_pressure: Option<TimePressure>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(deny_unknown_fields)]
pub struct Headcount {
    pub min: usize,
    pub max: usize,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Vote {
    pub factor: &'static str,
    pub value: String,
    /// `None` abstains.
    #[serde(rename = "teammates")]
    pub headcount: Option<Headcount>,
}

const TWO: Headcount = Headcount { min: 2, max: 2 };
const THREE: Headcount = Headcount { min: 3, max: 3 };
const FOUR_OR_FIVE: Headcount = Headcount { min: 4, max: 5 };

impl Sizing {
    pub fn votes(&self) -> Vec<Vote> {
        let vote = |factor, value: &dyn fmt::Display, headcount| Vote {
            factor,
            value: value.to_string(),
            headcount,
        };
        let by_count = |count: usize, for_two: usize, for_three: usize| {
            Some(if count <= for_two {
                TWO
            } else if count <= for_three {
                THREE
            } else {
                FOUR_OR_FIVE
            })
        };
        let by_complexity = |complexity| match complexity {
            Complexity::Low => Some(TWO),
            Complexity::Medium => None,
            Complexity::High => Some(FOUR_OR_FIVE),
        };
        let by_pressure = |pressure| match pressure {
            TimePressure::Low => Some(TWO),
            TimePressure::Present => Some(THREE),
            TimePressure::Tight => Some(FOUR_OR_FIVE),
        };
        let votes = [
            self.files_changed
                .map(|files| vote("files_changed", &files, by_count(files, 3, 8))),
            self.work_areas
                .map(|areas| vote("work_areas", &areas, by_count(areas, 2, 3))),
            self.complexity
                .map(|level| vote("complexity", &level, by_complexity(level))),
            self.time_pressure
                .map(|level| vote("time_pressure", &level, by_pressure(level))),
        ];
        votes.into_iter().flatten().collect()
    }

    /// The lower median of the votes, and never more than one teammate to a work area.
    pub fn headcount(&self) -> Option<Headcount> {
        let mut votes: Vec<Headcount> = self
            .votes()
            .into_iter()
            .filter_map(|vote| vote.headcount)
            .collect();
        votes.sort_unstable();
        let median = votes.get(votes.len().checked_sub(1)? / 2)?;
        let areas = self.work_areas.map_or(usize::MAX, |areas| areas.max(1));
        Some(Headcount {
            min: median.min.min(areas),
            max: median.max.min(areas),
        })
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
        let Self {
            factor,
            value,
            headcount,
        } = self;
        match headcount {
            Some(headcount) => write!(formatter, "`{factor}: {value}` votes for {headcount}"),
            None => write!(formatter, "`{factor}: {value}` fits any size"),
        }
    }
}
