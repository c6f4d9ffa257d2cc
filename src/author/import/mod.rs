//! A plan from a task list, or from a team that was described elsewhere.
//!
//! A task list gives a plan that is ready to run. A team's description does not say enough for
//! that, and what it lacks is marked `TODO` for the user.

pub mod lists;
pub mod ownership_map;
pub mod team_folder;

use super::draft::{Draft, Noted};

/// How many places in an imported plan are marked `TODO`.
pub fn gaps(draft: &Draft) -> usize {
    let mut notes: Vec<&String> = draft.notes.iter().collect();
    for teammate in &draft.teammates {
        notes.extend(&teammate.notes);
        notes.extend(
            teammate
                .exclusive_write
                .iter()
                .flat_map(|entry| &entry.note),
        );
    }
    for task in &draft.tasks {
        notes.extend(&task.notes);
    }

    notes.iter().filter(|note| note.starts_with("TODO")).count()
}

/// The `exclusive_write` of a teammate that can write, where the source does not say what. Its
/// empty entry is an error that nothing can waive.
fn unknown_paths() -> Vec<Noted> {
    let note = "TODO: the paths that it may write, or [] if it writes nothing";
    vec![Noted::new("", note)]
}
