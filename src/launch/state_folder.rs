//! The folder in which a team's runs keep all that they save, and the locks that keep runs apart.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::launch::fingerprint::digest;
use crate::os::files::{self, real_path};
use crate::os::git;
use crate::repo::Repo;

const RUN_LOCK: &str = "run.lock";
/// `status` holds the run's lock for an instant, so a run asks several times before it gives up.
const LOCK_TRIES: usize = 5;
const LOCK_WAIT: Duration = Duration::from_millis(20);

/// `teamplan/TEAM` in the git directory of a checkout. It need not exist.
#[derive(Clone, Debug)]
pub struct StateFolder(PathBuf);

/// The system lets go of a lock when its last holder ends, so none is ever stale.
pub struct Lock {
    _run: File,
    /// The lock that the run's children hold.
    pub children: File,
}

impl StateFolder {
    /// Finds it from a folder of the checkout, without starting a process or writing anything.
    pub fn find(root: &Path, team: &str) -> Result<Self> {
        Ok(Self(Self::parent(root)?.join(team)))
    }

    /// The state folder of each team that has run in a checkout. Outside a repository there are none.
    pub fn all(root: &Path) -> impl Iterator<Item = Self> {
        let parent = Self::parent(root).into_iter();
        parent.flat_map(|it| files::paths_in(&it)).map(Self)
    }

    fn parent(root: &Path) -> Result<PathBuf> {
        let git_folder = Repo::checkout_above(root).and_then(git::own_folder);
        let git_folder = git_folder.ok_or_else(|| {
            Error::new(format!(
                "a team runs in a git repository, and `{}` is not in one",
                root.display()
            ))
        })?;
        Ok(real_path(&git_folder)?.join("teamplan"))
    }

    pub fn team(&self) -> String {
        self.0.file_name().unwrap_or_default().display().to_string()
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The events of every run since the last restart, one on each line.
    pub fn events_file(&self) -> PathBuf {
        self.0.join("events.jsonl")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    /// The folder of the logs of one call of a task's agent, and of the commands around it.
    pub fn call_logs(&self, task: &str, number: usize) -> PathBuf {
        self.logs().join(file_name(task)).join(number.to_string())
    }

    /// The highest number among a task's folders of logs, or 0.
    pub fn last_log(&self, task: &str) -> usize {
        let numbers = files::numbers_in(&self.logs().join(file_name(task)));
        numbers.max().unwrap_or(0)
    }

    pub fn is_run_alive(&self) -> bool {
        File::open(self.0.join(RUN_LOCK))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Refuses if the team is running. `on_wait` is called if the children of a killed run are still ending.
    pub fn lock(&self, on_wait: impl FnOnce()) -> Result<Lock> {
        let cannot_lock = |cause| Error::file("lock", &self.0, cause);
        files::make_private_folder(&self.0)?;

        let Some(run) = try_lock(&self.0.join(RUN_LOCK)).map_err(cannot_lock)? else {
            let team = self.team();
            return Err(Error::new(format!(
                "the team `{team}` is already running here; wait for that run, or stop it"
            )));
        };

        let children = open_lock(&self.0.join("children.lock")).map_err(cannot_lock)?;
        if children.try_lock().is_err() {
            on_wait();
            children.lock().map_err(cannot_lock)?;
        }
        Ok(Lock {
            _run: run,
            children,
        })
    }
}

fn open_lock(file: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(file)
}

/// `None` if another process holds the lock.
fn try_lock(file: &Path) -> io::Result<Option<File>> {
    let lock = open_lock(file)?;
    for _ in 0..LOCK_TRIES {
        match lock.try_lock() {
            Ok(()) => return Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => thread::sleep(LOCK_WAIT),
            Err(TryLockError::Error(cause)) => return Err(cause),
        }
    }
    Ok(None)
}

/// A task's id in a form that every file system and git can use as a name. Different ids give different names.
pub fn file_name(id: &str) -> String {
    const LONGEST: usize = 40;

    let mut name = String::new();
    for character in id.chars().take(LONGEST) {
        let is_plain = character.is_ascii_alphanumeric() || character == '-';
        name.push(if is_plain {
            character.to_ascii_lowercase()
        } else {
            '_'
        });
    }

    if name == id {
        name
    } else {
        format!("{name}+{}", &digest(id)[..8])
    }
}
