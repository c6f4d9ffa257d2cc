//! Shows a run, while it lasts and afterwards, from its state and its events. Nothing here changes either.

mod activity;
mod advice;
pub mod closing;
pub mod experience;
pub mod live;
pub mod logs;
pub mod progress;
pub mod report;
mod saved_run;
pub mod status;
mod table;
mod timeline;

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};

pub use self::saved_run::SavedRun;
use crate::launch::StateFolder;
use crate::run::model::event::RunEvent;

/// What to say where a team has never run.
pub fn no_run(team: &str) -> String {
    format!("there is no run of the team `{team}` here; `teamplan run` starts one")
}

/// The saved events, or those in the last `most_bytes` of them. A line that was cut short is skipped.
fn saved_events(folder: &StateFolder, most_bytes: u64) -> impl Iterator<Item = RunEvent> + use<> {
    let reader = File::open(folder.events_file()).and_then(|mut file| {
        let start = file.metadata()?.len().saturating_sub(most_bytes);
        file.seek(SeekFrom::Start(start))?;
        Ok(BufReader::new(file))
    });

    let lines = reader.into_iter().flat_map(|reader| reader.split(b'\n'));
    lines
        .map_while(Result::ok)
        .filter_map(|line| serde_json::from_slice(&line).ok())
}
