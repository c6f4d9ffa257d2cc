//! The state of a team's runs, for a command that only reads it.

use crate::base::error::Result;
use crate::launch::StateFolder;
use crate::run::migration;
use crate::run::model::{Outline, RunState};
use crate::run::store::{self, Reader, Saved};

pub struct SavedRun {
    folder: StateFolder,
    origin: Origin,
    /// Whether the run's process was there when the state was read.
    pub is_alive: bool,
}

enum Origin {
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
        let origin = match store::open(folder)? {
            Saved::Nothing => return Ok(None),
            Saved::Current(reader) => Origin::Facts(reader),
            Saved::Earlier(bytes) => {
                Origin::Fixed(migration::view(folder, &bytes, outline()?)?.into())
            }
        };

        let mut run = Self {
            folder: folder.clone(),
            origin,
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
        if let Origin::Facts(reader) = &mut self.origin {
            reader.catch_up()?;
        }
        Ok(())
    }

    pub fn state(&self) -> &RunState {
        match &self.origin {
            Origin::Facts(reader) => &reader.state,
            Origin::Fixed(state) => state,
        }
    }

    pub fn folder(&self) -> &StateFolder {
        &self.folder
    }
}
