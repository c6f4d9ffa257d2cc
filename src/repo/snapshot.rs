//! A repository that gives the same answer to a question for good, and can be saved with its answers.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::{Agent, Item, Repo};
use crate::base::error::Result;
use crate::base::source::Source;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) folders: BTreeMap<String, Option<bool>>,
    files: BTreeMap<String, Option<String>>,
    listings: BTreeMap<String, Vec<Item>>,
    agents: Option<Vec<Agent>>,
}

impl Repo {
    /// Asks the disk only what the snapshot does not hold. Where a write lands is always asked anew.
    pub fn remembering(root: PathBuf, mut snapshot: Snapshot) -> Self {
        let listings = std::mem::take(&mut snapshot.listings)
            .into_iter()
            .map(|(name, items)| (name, items.into()));
        Self {
            listings: Mutex::new(listings.collect()),
            agents: snapshot.agents.take().map(Into::into).unwrap_or_default(),
            memory: Some(Mutex::new(snapshot)),
            ..Self::new(root, true)
        }
    }

    /// Every answer so far.
    pub fn snapshot(&self) -> Snapshot {
        let listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        Snapshot {
            listings: listings
                .iter()
                .map(|(name, items)| (name.clone(), items.to_vec()))
                .collect(),
            agents: self.agents.get().cloned(),
            ..self
                .memory()
                .map(|memory| memory.clone())
                .unwrap_or_default()
        }
    }

    pub(super) fn memory(&self) -> Option<MutexGuard<'_, Snapshot>> {
        self.memory
            .as_ref()
            .map(|memory| memory.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Snapshot {
    pub(super) fn file(
        &mut self,
        path: &str,
        read: impl FnOnce() -> Result<Option<Source>>,
    ) -> Result<Option<Source>> {
        if let Some(text) = self.files.get(path) {
            return Ok(text.as_ref().map(|text| Source::new(path, text)));
        }
        let source = read()?;
        self.files.insert(
            path.to_owned(),
            source.as_ref().map(|source| source.text().to_owned()),
        );
        Ok(source)
    }
}
