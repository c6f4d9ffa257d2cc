//! What `suggest` prints.

use std::fmt;

use serde::Serialize;

use super::input::{Area, PlanningInput};
use super::repeated::{self, RepeatedSplit};
use super::split;
use crate::base::escape::{printable, printable_lines};
use crate::base::template;
use crate::base::text::{columns, count};
use crate::plan::sizing::{Headcount, Vote};

/// The most areas, or entries of one teammate, that the text lists.
const LONGEST_LIST: usize = 12;

#[derive(Serialize)]
pub struct Suggestion<'a> {
    version: u32,
    /// `None` where one agent would do better.
    pattern: Option<String>,
    slug: Option<String>,
    because: String,
    /// What the votes call for. Without votes, the size of the split.
    teammates: Headcount,
    votes: Vec<Vote>,
    areas: &'a [Area],
    split: Vec<Teammate>,
    alternatives: Vec<Alternative>,
    layouts: Vec<&'static str>,
    /// The paths that were named and do not exist.
    new_paths: &'a [String],
    habits: Vec<RepeatedSplit>,
}

#[derive(Serialize)]
struct Teammate {
    name: String,
    role: Option<String>,
    exclusive_write: Vec<String>,
    /// The entries that are only a guess.
    guesses: Vec<String>,
}

#[derive(Serialize)]
struct Alternative {
    pattern: String,
    slug: String,
    because: String,
}

impl<'a> Suggestion<'a> {
    pub fn new(situation: &'a PlanningInput) -> Self {
        let mut choices = situation.choices().into_iter();
        let best = choices.next();
        let seats = best
            .as_ref()
            .map(|best| split::fit(&best.pattern, situation))
            .unwrap_or_default();
        let size = seats.len().max(1);
        let teammate = |seat: &split::DraftTeammate<'_>| Teammate {
            name: seat.name.clone(),
            role: seat.role.map(|role| role.name.clone()),
            exclusive_write: seat.entries(),
            guesses: seat
                .claims
                .iter()
                .filter_map(|claim| claim.guess.map(|_| claim.text().to_owned()))
                .collect(),
        };
        Self {
            version: 1,
            pattern: best.as_ref().map(|best| best.pattern.id.clone()),
            slug: best.as_ref().map(|best| best.pattern.slug.clone()),
            because: best.as_ref().map_or_else(
                || situation.why_alone().to_owned(),
                |best| best.because.clone(),
            ),
            teammates: situation
                .headcount()
                .filter(|_| best.is_some())
                .unwrap_or(Headcount {
                    min: size,
                    max: size,
                }),
            votes: situation.sizing.votes(),
            areas: &situation.areas,
            split: seats.iter().map(teammate).collect(),
            alternatives: choices
                .map(|other| Alternative {
                    pattern: other.pattern.id.clone(),
                    slug: other.pattern.slug.clone(),
                    because: other.because,
                })
                .collect(),
            layouts: situation.survey.layout_names().into_iter().collect(),
            new_paths: &situation.work.missing,
            habits: repeated::find(situation),
        }
    }
}

impl fmt::Display for Suggestion<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let vote = |vote: &Vote| {
            let choice = vote.headcount.map_or("fits any size".to_owned(), |size| {
                format!("votes for {size}")
            });
            vec![vote.factor.to_owned(), vote.value.clone(), choice]
        };
        let area = |area: &Area| {
            vec![
                printable(&area.name).into_owned(),
                area.part.to_string(),
                count(area.files, "file"),
            ]
        };
        let other = |other: &Alternative| {
            vec![
                format!("{} {}", other.pattern, other.slug),
                other.because.clone(),
            ]
        };
        let context = serde_json::json!({
            "it": self,
            "size": count(self.split.len(), "teammate"),
            "headcount": self.teammates.to_string(),
            "votes": columns(&self.votes.iter().map(vote).collect::<Vec<_>>()),
            "areas": columns(&cut_short(self.areas.iter().map(area).collect(), 0)),
            "split": columns(&self.split.iter().flat_map(Teammate::rows).collect::<Vec<_>>()),
            "alternatives": columns(&self.alternatives.iter().map(other).collect::<Vec<_>>()),
        });
        out.write_str(&printable_lines(&template::render(
            "suggestion.txt",
            &context,
        )))
    }
}

impl Teammate {
    fn rows(&self) -> Vec<Vec<String>> {
        let row = |entry: &String| {
            vec![
                String::new(),
                entry.clone(),
                if self.guesses.contains(entry) {
                    "a guess"
                } else {
                    ""
                }
                .to_owned(),
            ]
        };
        let mut rows = cut_short(self.exclusive_write.iter().map(row).collect(), 1);
        if rows.is_empty() {
            rows.push(vec![String::new(), "writes nothing".to_owned()]);
        }
        rows[0][0].clone_from(&self.name);
        rows
    }
}

/// A long table ends in a count, in the given column.
fn cut_short(mut rows: Vec<Vec<String>>, column: usize) -> Vec<Vec<String>> {
    if rows.len() > LONGEST_LIST {
        let rest = rows.split_off(LONGEST_LIST - 1).len();
        rows.push(
            [
                vec![String::new(); column],
                vec![format!("and {rest} more")],
            ]
            .concat(),
        );
    }
    rows
}
