//! Finds a plan's last run, for the commands that ask about one.

use std::path::Path;

use super::load::{ShowFindings, open_plan, take_checked};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::check::Checked;
use crate::check::project::{Options, Project};
use crate::launch::StateFolder;
use crate::run::model::Outline;
use crate::run::outline;
use crate::watch::{self, SavedRun};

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
    pub fn saved(&self) -> Result<Option<SavedRun>> {
        SavedRun::open(&self.folder, || self.outline())
    }

    /// Like [`Self::saved`], for a command that has nothing to say without a run.
    pub fn required(&self) -> Result<SavedRun> {
        self.saved()?
            .ok_or_else(|| Error::new(watch::no_run(&self.team)))
    }

    pub fn outline(&self) -> Result<Outline> {
        Ok(outline::of(&self.checked()?, &self.folder))
    }

    pub fn checked(&self) -> Result<Checked> {
        let report = self.project.check(self.source.clone());
        take_checked(report, ShowFindings::OnError)
            .ok_or_else(|| Error::new("the plan has an error, so its tasks are not known"))
    }
}
