//! A repository that never changes an answer that it has given, and can be saved with its answers.

use std::collections::BTreeMap;
use std::mem;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock};

use serde::{Deserialize, Serialize};

use super::{CustomAgent, Item, Repo, lock};

/// The answers that a repository has given, each by the path that was asked about. `None` is nothing there.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) folders: BTreeMap<String, Option<bool>>,
    pub(super) files: BTreeMap<String, Option<String>>,
    listings: BTreeMap<String, Vec<Item>>,
    agents: Option<Vec<CustomAgent>>,
}

impl Repo {
    /// A repository that asks the disk only what the snapshot does not hold. Links are always followed anew.
    pub fn remembering(root: PathBuf, mut snapshot: Snapshot) -> Self {
        // Every repository caches its listings and agents, so the snapshot's move into those caches.
        let listings = mem::take(&mut snapshot.listings)
            .into_iter()
            .map(|(folder, items)| (folder, items.into()))
            .collect();
        let agents = snapshot.agents.take().map(OnceLock::from);

        Self {
            listings: Mutex::new(listings),
            agents: agents.unwrap_or_default(),
            memory: Some(Mutex::new(snapshot)),
            ..Self::new(root, true)
        }
    }

    /// Every answer so far.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = self.memory().map(|it| it.clone()).unwrap_or_default();

        for (folder, items) in lock(&self.listings).iter() {
            snapshot.listings.insert(folder.clone(), items.to_vec());
        }
        snapshot.agents = self.agents.get().or(self.overriding_agents.get()).cloned();
        snapshot
    }

    pub(super) fn memory(&self) -> Option<MutexGuard<'_, Snapshot>> {
        self.memory.as_ref().map(lock)
    }
}

impl Snapshot {
    /// The snapshot of a whole check. One that holds no agents needed none, so it must not find any later.
    pub fn closed(mut self) -> Self {
        self.agents.get_or_insert_default();
        self
    }
}
