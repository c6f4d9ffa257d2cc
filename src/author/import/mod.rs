//! A plan from a task list, or from a team that was described elsewhere.
//!
//! A task list gives a plan that is ready to run. A team's description does not say enough for
//! that, and what it lacks is marked `TODO` for the user.

pub mod lists;
pub mod ownership_map;
pub mod team_folder;

use super::draft::{Draft, Noted};
use crate::base::error::Result;
use crate::base::finding::Fix;
use crate::base::source::Source;
use crate::base::yaml::{self, Node};
use crate::plan::config::error_at;

/// How many places in an imported plan are marked `TODO`.
pub fn gaps(draft: &Draft) -> usize {
    let mut notes: Vec<&String> = draft.notes.iter().collect();
    for teammate in &draft.teammates {
        notes.extend(&teammate.notes);
        let entries = teammate.exclusive_write.iter();
        notes.extend(entries.flat_map(|entry| &entry.note));
    }
    notes.extend(draft.tasks.iter().flat_map(|task| &task.notes));
    notes.iter().filter(|note| note.starts_with("TODO")).count()
}

/// The `exclusive_write` of a teammate that can write, where the source does not say what. Its
/// empty entry is an error that nothing can waive.
fn unknown_paths() -> Vec<Noted> {
    let note = "TODO: the paths that it may write, or [] if it writes nothing";
    vec![Noted::new("", note)]
}

fn parse_yaml(source: &Source) -> Result<Option<Node>> {
    let mut findings = Vec::new();
    let root = yaml::parse(source, &mut findings);

    for finding in findings {
        // A glob without its quotes is read all the same, and is written with them.
        let is_harmless = root.is_some() && matches!(finding.fix, Some(Fix::Quote));
        if !is_harmless {
            return Err(error_at(source, finding.span.start(), &finding.message));
        }
    }
    Ok(root)
}
