//! Takes work that has passed to the team's branch. Each step can be done again after a run was killed in it.

use super::worktree::Worktree;
use super::{baseline, commit};
use crate::base::error::Result;
use crate::base::ids::TaskId;
use crate::run::runner::Runner;
use crate::run::scheduler::TaskStatus;
use crate::run::state::{SavedStatus, file_name};

impl<'a> Runner<'a> {
    fn is_isolated(&self, task: TaskId) -> bool {
        self.team.teammates[self.site.launch.checked.plan.team.owner_of(task)]
            .launch
            .isolation
            .is_some()
    }

    /// The worktree that an earlier try at the task was given.
    fn worktree(&self, task: TaskId) -> Option<Worktree<'a>> {
        Some(Worktree::named(
            self.site,
            self.site.branch.as_ref()?,
            self.record(task)?.worktree.clone()?,
        ))
    }

    /// Whether work that passed in an earlier run is still where this plan expects it.
    pub fn can_land(&self, task: TaskId) -> bool {
        match self.worktree(task) {
            Some(worktree) => self.is_isolated(task) && worktree.exists(),
            None => {
                self.record(task)
                    .is_some_and(|record| record.worktree.is_none())
                    && !self.is_isolated(task)
            }
        }
    }

    /// The worktree of an isolated task, with its blockers' work in it.
    pub fn open_worktree(&mut self, task: TaskId) -> Result<Option<Worktree<'a>>> {
        let Some(branch) = self.site.branch.as_ref().filter(|_| self.is_isolated(task)) else {
            return Ok(None);
        };
        let fresh = || Worktree::fresh(self.site, branch, &file_name(&self.team.tasks[task].id));
        let worktree = self.worktree(task).unwrap_or_else(fresh);
        self.record_mut(task).worktree = Some(worktree.name.clone());
        self.save()?;
        worktree.open()?;
        // git refuses if an earlier try's unfinished work is in the way. The merge at the end then meets it again.
        commit::merge(
            &self.site.children,
            &worktree.folder,
            &["--ff-only", &branch.reference()],
        )
        .ok();
        Ok(Some(worktree))
    }

    /// While `is_patient`, a merge waits for work in the checkout that is in its way.
    pub fn land_all(&mut self, is_patient: bool) -> Result<()> {
        let mut tasks: Vec<TaskId> = self.board.tasks_in(TaskStatus::Merging).collect();
        // A commit in the checkout may be what a merge is waiting for.
        tasks.sort_by_key(|&task| self.is_isolated(task));
        for task in tasks {
            match self.land(task, is_patient) {
                Ok(true) => self.finish(task)?,
                Ok(false) => {}
                Err(error) => self.fail(task, error.to_string()),
            }
        }
        Ok(())
    }

    /// False if the task has to wait.
    fn land(&mut self, task: TaskId, is_patient: bool) -> Result<bool> {
        let (site, checkout) = (self.site, &self.site.checkout);
        let Some(branch) = &site.branch else {
            return Ok(true);
        };
        branch.ensure_current(checkout)?;
        match self.worktree(task).filter(|_| self.is_isolated(task)) {
            Some(worktree) => {
                worktree.open()?;
                if is_patient && self.would_disturb(&worktree)? {
                    return Ok(false);
                }
                worktree.merge()?;
            }
            None => {
                let mut changes = self.state.baseline.changes(checkout, None)?;
                if !self.team.tasks[task].may_write() {
                    // Only writing tasks are kept apart, so this one may end while another writes its owner's paths.
                    changes.retain(|path| !self.is_in_use(path));
                }
                commit::commit(
                    &site.children,
                    &site.launch.checked,
                    task,
                    checkout,
                    &changes,
                )?;
            }
        }
        self.state.landed = Some(crate::os::git::commit(checkout, "HEAD")?);
        Ok(true)
    }

    fn would_disturb(&self, worktree: &Worktree<'_>) -> Result<bool> {
        let uncommitted = baseline::changed_paths(&self.site.checkout, None)?;
        Ok(worktree
            .changes()?
            .iter()
            .any(|path| uncommitted.contains(path) || self.is_in_use(path)))
    }

    /// Whether a task that is running in the checkout may write a path.
    fn is_in_use(&self, path: &str) -> bool {
        let (checked, plan) = (&self.site.launch.checked, self.site.plan());
        let Some(path) = plan.project.repo.relative(&self.site.checkout.join(path)) else {
            return false;
        };
        let mut sharing = self
            .board
            .tasks_in(TaskStatus::Running)
            .filter(|&task| !self.is_isolated(task));
        sharing.any(|task| {
            plan.ownership
                .access(checked.plan.team.owner_of(task), &path)
                .is_allowed()
        })
    }

    fn finish(&mut self, task: TaskId) -> Result<()> {
        (self.board.phases[task], self.record_mut(task).stage) =
            (TaskStatus::Done, SavedStatus::Done);
        // Saved first: a task that has passed and has no worktree any more would be done again.
        self.save()?;
        self.site.say(&format!(
            "{} is done{}",
            self.id(task),
            if self.is_isolated(task) {
                " and merged"
            } else {
                ""
            }
        ));
        self.tidy(task);
        Ok(())
    }

    /// Removes the worktree of a task that is done, unless something would be lost with it.
    pub fn tidy(&mut self, task: TaskId) {
        let Some(worktree) = self.worktree(task) else {
            return;
        };
        let (site, id) = (self.site, self.id(task));
        match worktree.remove(site.launch.checked.plan.team.owner_of(task)) {
            Ok(rescued) => {
                self.record_mut(task).worktree = None;
                if let Some(shelf) = rescued {
                    site.say(&format!(
                        "{id} wrote files that git ignores, which are now in `{}`",
                        site.shown(&shelf)
                    ));
                }
            }
            Err(error) => site.say(&format!("{id} keeps its worktree: {error}")),
        }
    }
}
