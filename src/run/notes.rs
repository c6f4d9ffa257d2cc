//! Takes a note from `teamplan tell` to its task, from any terminal.
//!
//! Only the holder of the run's lock adds facts. So a note is left as a file, which that holder turns into one.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{process, thread};

use serde::{Deserialize, Serialize};

use super::model::{Fact, RunState, Timestamp};
use super::store::{self, Saved};
use crate::base::error::Result;
use crate::base::escape;
use crate::launch::StateFolder;
use crate::os::files;

/// How often `tell` looks whether the run has taken its note.
const POLL: Duration = Duration::from_millis(50);
/// After this many looks, the note is left for the run to find.
const MOST_POLLS: usize = 100;

#[derive(Deserialize, Serialize)]
struct Note {
    task: String,
    text: String,
}

/// Leaves a note, and has it taken in if no run does that. One for a task that has never been in a run waits for the next.
pub fn send(folder: &StateFolder, task: &str, text: &str) -> Result<()> {
    let now = Timestamp::from(SystemTime::now());
    let file = inbox(folder).join(format!("{}-{}.json", now.0, process::id()));
    let note = Note {
        task: task.to_owned(),
        text: text.to_owned(),
    };
    files::make_private_folder(folder.path())?;
    files::save(&file, &escape::json(&note))?;

    for _ in 0..MOST_POLLS {
        if !file.exists() {
            break;
        }
        if !folder.is_run_alive()
            && let Ok(_lock) = folder.lock(|| {})
        {
            return take_in_between_runs(folder);
        }
        thread::sleep(POLL);
    }
    Ok(())
}

fn take_in_between_runs(folder: &StateFolder) -> Result<()> {
    let Saved::Current(reader) = store::open(folder)? else {
        return Ok(());
    };

    let mut facts = reader.into_writer()?;
    for (file, fact) in waiting(folder, &facts.state) {
        // The clock of a run that was killed stands still at its last fact.
        facts.record_at(facts.state.updated, fact)?;
        files::remove_all(&file)?;
    }
    Ok(())
}

/// The notes for the tasks of a run, oldest first. Each file is to be removed once its fact is saved.
pub fn waiting(folder: &StateFolder, state: &RunState) -> Vec<(PathBuf, Fact)> {
    let mut notes: Vec<PathBuf> = files::paths_in(&inbox(folder)).collect();
    notes.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
    notes.sort();

    let facts = notes.into_iter().filter_map(|file| {
        let note: Note = files::read_json(&file)?;
        Some((file, Fact::Told(state.find_task(&note.task)?, note.text)))
    });
    facts.collect()
}

fn inbox(folder: &StateFolder) -> PathBuf {
    folder.path().join("notes")
}
