//! Cuts the work into tasks by its imports and its history.
//!
//! ```text
//! named paths → forecast (what else may change) → guesses → pieces → links → blocks → search → outline → draft
//! ```
//!
//! The search weighs the time that a cut saves against the imports that it may leave unordered.

mod blocks;
mod facts;
mod forecast;
mod guesses;
mod links;
mod needs;
mod outline;
mod pattern;
mod pieces;
mod reasons;
mod schedule;
mod search;
mod words;
mod write;

use std::collections::BTreeMap;

use super::input::PlanningInput;
use super::proposal::{OneAgent, Proposal};
use blocks::Blocks;
use facts::Facts;
use outline::Outline;
use pieces::Piece;

/// Comparing every two named paths takes quadratic time.
const MOST_NAMED: usize = 500;
/// A larger team needs a person's consent.
const MOST_TEAMMATES: usize = 4;

/// What the plan calls the work.
pub struct Wording<'a> {
    pub purpose: &'a str,
    /// For some files, a sentence on what changes there.
    pub by_file: &'a BTreeMap<String, String>,
}

pub enum CutResult {
    /// Its draft has the teammates, the tasks, and notes on what was read.
    Team(Box<Proposal>),
    OneAgent(OneAgent),
    /// There is nothing to cut by, for this reason.
    Unknown(String),
}

pub fn cut(input: &PlanningInput, wording: &Wording<'_>) -> CutResult {
    if input.work.files.len() + input.work.folders.len() > MOST_NAMED {
        return CutResult::Unknown(format!("more than {MOST_NAMED} paths were named"));
    }

    let facts = Facts::new(input);
    let mut pieces = pieces::named(input, &facts);
    if !facts.know_of(&pieces) {
        return CutResult::Unknown(reasons::nothing_known(&facts));
    }
    if let Some(because) = input.too_small_to_cut() {
        return CutResult::OneAgent(OneAgent(because.to_owned()));
    }

    pieces.extend(guesses::choose(&pieces, &facts));
    let links = links::find(&pieces, &facts);
    let blocks = Blocks::new(&pieces, &links);
    let files: f64 = pieces.iter().map(Piece::expected_files).sum();
    let files = files.round() as usize;
    let room = input.room(input.sizing_with(files, MOST_TEAMMATES));
    let problem = blocks.problem(&pieces, &links, room.min(MOST_TEAMMATES));
    let best = search::best_cut(&problem);

    let outline = Outline::new(&pieces, &links, &blocks, &problem, best);
    if outline.teammates < 2 {
        let because = reasons::against_a_team(&outline);
        return CutResult::OneAgent(OneAgent(because));
    }

    let (pattern, because) = pattern::choose(&outline, input);
    let mut draft = write::draft(&outline, &pattern, wording);
    draft.notes = reasons::sources(&outline, &facts);
    let areas = pattern::areas(&outline, &draft, input);
    CutResult::Team(Box::new(Proposal {
        pattern,
        because: Some(because),
        draft,
        areas,
        sizing: input.sizing_with(files, outline.teammates),
        is_cut: true,
    }))
}
