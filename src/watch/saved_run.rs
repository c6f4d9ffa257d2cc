//! The state of a team's runs, for a command that only reads it.

use crate::base::error::Result;
use crate::launch::StateFolder;
use crate::run::migration;
use crate::run::model::{Outline, RunState};
use crate::run::store::{self, Reader, Saved};

pub struct SavedRun {
    folder: StateFolder,
    source: Source,
    /// Whether the run's process was there when the state was read.
    pub is_alive: bool,
}

enum Source {
    Facts(Box<Reader>),
    /// A state of an earlier version, which no run is adding to.
    Fixed(Box<RunState>),
}

impl SavedRun {
    /// `None` if there has been no run. Only a state of an earlier version needs the `outline` of the plan.
    pub fn open(
        folder: &StateFolder,
        outline: impl FnOnce() -> Result<Outline>,
    ) -> Result<Option<Self>> {
        let source = match store::open(folder)? {
            Saved::Nothing => return Ok(None),
            Saved::Current(reader) => Source::Facts(reader),
            Saved::Earlier(bytes) => {
                Source::Fixed(migration::view(folder, &bytes, outline()?)?.into())
            }
        };

        let mut run = Self {
            folder: folder.clone(),
            source,
            is_alive: false,
        };
        run.catch_up()?;
        let has_started = run.state().all_tasks().next().is_some();
        Ok(has_started.then_some(run))
    }

    /// Takes in what a run has added.
    pub fn catch_up(&mut self) -> Result<()> {
        // Asked first, so that a run which ends in between is not taken for one that was killed.
        self.is_alive = self.folder.is_run_alive();
        if let Source::Facts(reader) = &mut self.source {
            reader.catch_up()?;
        }
        Ok(())
    }

    pub fn state(&self) -> &RunState {
        match &self.source {
            Source::Facts(reader) => &reader.state,
            Source::Fixed(state) => state,
        }
    }

    pub fn folder(&self) -> &StateFolder {
        &self.folder
    }
}
