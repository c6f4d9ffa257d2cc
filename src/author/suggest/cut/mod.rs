//! Cuts the named paths into slices: source, with the tests that exercise it and what must change along with it.
//!
//! ```text
//! named paths → pieces → links (what imports what, and what stays together) → search → slices → draft
//! ```

mod facts;
mod links;
mod pieces;
mod rework;
mod search;
mod tasks;
mod team;
mod words;

pub use facts::{Facts, Role};
pub use pieces::Piece;
pub use tasks::TOO_LITTLE_AT_ONCE;
pub use team::{Slice, staffed};

use super::input::PlanningInput;
use super::proposal::Request;
use crate::author::draft::Draft;
use links::Links;

/// Comparing every two named paths takes quadratic time.
pub const MOST_NAMED: usize = 500;

/// The teammates and tasks for the named paths.
pub fn draft(request: &Request<'_>, input: &PlanningInput) -> Draft {
    let facts = Facts::new(input);
    let pieces = pieces::named(&facts);
    let mut links = Links::new(&pieces, &facts);
    let rework = request.goal.and_then(rework::word_in);
    if rework.is_some() {
        links.join_users();
    }
    let groups = search::groups(&pieces, &links);

    let room = input.room_for_cut();
    let slices = tasks::slices(&groups, &pieces, &links, request, input);
    let mut draft = staffed(slices, room);
    if draft.teammates.len() < 2 {
        let because = match room {
            ..2 => input.why_one_agent().to_owned(),
            _ => tasks::why_undivided(&groups, &pieces, &links, rework),
        };
        draft = undivided(&pieces, request, input);
        draft.one_agent = Some(because);
    }

    draft.notes = facts.blind_spots();
    draft
}

/// One teammate with one task, for all of the work.
pub fn whole(request: &Request<'_>, input: &PlanningInput) -> Draft {
    undivided(&pieces::named(&Facts::new(input)), request, input)
}

fn undivided(pieces: &[Piece], request: &Request<'_>, input: &PlanningInput) -> Draft {
    staffed(vec![tasks::only_slice(pieces, request, input)], 1)
}
