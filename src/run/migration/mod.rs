//! Takes over the saved state of versions 1 and 2. No other code knows them.
//!
//! A command that only reads gets a [`view`], which changes nothing. The first run does the [`migrate`], once.

mod checkout;
mod saved;
mod worktrees;

use std::time::SystemTime;

use self::saved::SavedRun;
use super::model::{Entry, Fact, Inheritance, Outline, RunState, Slot};
use super::outline;
use super::store::Writer;
use super::workspace::Repository;
use super::workspace::branch::Branch;
use crate::base::error::Result;
use crate::check::Checked;
use crate::launch::StateFolder;
use crate::os::files;

/// What earlier versions kept in the state folder beside `run.json`.
pub const OLD_FILES: [&str; 2] = ["status.json", "workspaces"];

/// The tasks as the old run left them, without the work that they have not landed.
pub fn view(folder: &StateFolder, bytes: &[u8], outline: Outline) -> Result<RunState> {
    let saved = SavedRun::parse(folder, bytes)?;
    let inheritance = saved.inheritance(folder, outline);
    Ok(RunState::from_iter(entries(&saved, inheritance)))
}

/// Puts all the old run's work under refs, and saves the state in today's version.
///
/// It removes nothing until that is saved, so a run that is killed before then starts the migration again.
pub(super) fn migrate(repository: &Repository, checked: &Checked, bytes: &[u8]) -> Result<Writer> {
    let folder = &repository.state;
    let saved = SavedRun::parse(folder, bytes)?;
    let mut inheritance = saved.inheritance(folder, outline::of(checked, folder));

    let branch = Branch::of(repository);
    let on_branch = branch.tip()?.filter(|_| saved.has_branch());
    let tip = on_branch.or(saved.landed.clone());
    if let Some(tip) = tip.or(repository.git.commit("HEAD")?) {
        inheritance.tip = repository.git.revision(&tip)?;
        inheritance.has_switched_checkout = saved.is_shared() && branch.is_current()?;

        saved.settle_landings(repository, &mut inheritance)?;
        worktrees::take_over(repository, &checked.plan, &saved, &mut inheritance)?;
        if saved.is_shared() {
            checkout::take_over(repository, &checked.plan, &saved, &mut inheritance)?;
        }
        give_slots(&mut inheritance);
    }

    let archive = files::new_numbered_folder(&folder.path().join("earlier"))?;
    files::replace(&archive.join("run.json"), bytes)?;
    let writer = Writer::create(folder, entries(&saved, inheritance))?;

    for name in OLD_FILES {
        files::remove_all(&folder.path().join(name))?;
    }
    Ok(writer)
}

/// Work from the checkout, or from a worktree of version 1, has no place in the pool yet.
fn give_slots(inheritance: &mut Inheritance) {
    let tasks = &mut inheritance.tasks;
    let held: Vec<Slot> = tasks.values().filter_map(|task| task.slot).collect();
    let mut free = (0..).map(Slot).filter(|slot| !held.contains(slot));

    for task in tasks.values_mut().filter(|task| task.work.is_some()) {
        task.slot = task.slot.or_else(|| free.next());
    }
}

fn entries(saved: &SavedRun, inheritance: Inheritance) -> Vec<Entry> {
    let last_run = saved.last_run.as_ref();
    let mut entries = vec![Entry {
        time: last_run.map_or_else(|| SystemTime::now().into(), |run| run.started),
        fact: Fact::Migrated(inheritance.into()),
    }];

    if let Some((time, is_success)) = last_run.and_then(|run| run.ended.zip(run.is_success)) {
        let fact = Fact::RunEnded { is_success };
        entries.push(Entry { time, fact });
    }
    entries
}
