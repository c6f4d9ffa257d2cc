//! Finds a plan's last run, for the commands that ask about one.

use std::path::Path;

use super::load::{ShowFindings, open_plan, take_checked};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::check::project::{Options, Project};
use crate::run::event::Timestamp;
use crate::run::state::{RunStatus, State, StateFolder};
use crate::watch;

/// A team's state folder. Finding it takes only the plan's name, so it is quick, and works while the plan is edited.
pub struct LastRun {
    pub project: Project,
    pub source: Source,
    pub team: String,
    pub folder: StateFolder,
}

impl LastRun {
    /// `None` if the plan is too broken to have a name. Its findings have then been shown.
    pub fn find(plan: &Path, options: &Options) -> Result<Option<Self>> {
        let (project, source) = open_plan(plan, options)?;
        let Some(team) = Project::team_name(&source) else {
            take_checked(project.check(source), ShowFindings::OnError);
            return Ok(None);
        };

        let folder = StateFolder::find(project.repo.root(), &team)?;
        Ok(Some(Self {
            project,
            source,
            team,
            folder,
        }))
    }

    /// `None` if there has been no run.
    pub fn status(&self) -> Result<Option<RunStatus>> {
        if let Some(status) = RunStatus::load(&self.folder)? {
            return Ok(Some(status));
        }

        // Version 1 of the state has no status, and no list of the tasks that have not begun.
        let state = State::load(&self.folder)?;
        if state.tasks.is_empty() {
            return Ok(None);
        }
        self.status_from_plan(&state).map(Some)
    }

    pub fn status_from_plan(&self, state: &State) -> Result<RunStatus> {
        let report = self.project.check(self.source.clone());
        let checked = take_checked(report, ShowFindings::OnError)
            .ok_or_else(|| Error::new("the plan has an error, so its tasks are not known"))?;
        Ok(RunStatus::of(&checked.plan.team, state, Timestamp::now()))
    }

    /// Like [`Self::status`], for a command that has nothing to say without a run.
    pub fn required_status(&self) -> Result<RunStatus> {
        self.status()?
            .ok_or_else(|| Error::new(watch::no_run(&self.team)))
    }
}
