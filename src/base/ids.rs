//! The ids of tasks, teammates and owners, and the lists that only those ids can index.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

/// A task, by its place in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct TaskId(usize);

/// A teammate, by its place on the roster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct TeammateId(usize);

/// Someone whom a plan can give paths. Owners sort as the roster does, with the lead last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    Teammate(TeammateId),
    Lead,
}

/// One value for each task.
pub type PerTask<T> = TiVec<TaskId, T>;

/// One value for each teammate.
pub type PerTeammate<T> = TiVec<TeammateId, T>;

/// One value for each teammate, and one for the lead.
#[derive(Clone, Debug)]
pub struct PerOwner<T> {
    pub teammates: PerTeammate<T>,
    pub lead: T,
}

impl Owner {
    /// `None` for the lead.
    pub fn teammate(self) -> Option<TeammateId> {
        match self {
            Self::Teammate(teammate) => Some(teammate),
            Self::Lead => None,
        }
    }
}

impl<T> PerOwner<T> {
    pub fn owners(&self) -> impl Iterator<Item = Owner> + Clone + use<T> {
        let teammates = (0..self.teammates.len()).map(TeammateId);
        teammates.map(Owner::Teammate).chain([Owner::Lead])
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.teammates.iter().chain([&self.lead])
    }

    pub fn iter_enumerated(&self) -> impl Iterator<Item = (Owner, &T)> + Clone {
        self.owners().zip(self.iter())
    }

    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> PerOwner<U> {
        PerOwner {
            teammates: self.teammates.iter().map(&convert).collect(),
            lead: convert(&self.lead),
        }
    }

    /// Where an owner comes in [`Self::iter`].
    pub fn position(&self, owner: Owner) -> usize {
        owner.teammate().map_or(self.teammates.len(), usize::from)
    }
}

impl<T, O: Into<Owner>> Index<O> for PerOwner<T> {
    type Output = T;

    fn index(&self, owner: O) -> &T {
        match owner.into() {
            Owner::Teammate(teammate) => &self.teammates[teammate],
            Owner::Lead => &self.lead,
        }
    }
}

impl<T, O: Into<Owner>> IndexMut<O> for PerOwner<T> {
    fn index_mut(&mut self, owner: O) -> &mut T {
        match owner.into() {
            Owner::Teammate(teammate) => &mut self.teammates[teammate],
            Owner::Lead => &mut self.lead,
        }
    }
}

impl From<TeammateId> for Owner {
    fn from(teammate: TeammateId) -> Self {
        Self::Teammate(teammate)
    }
}

impl From<usize> for TaskId {
    fn from(position: usize) -> Self {
        Self(position)
    }
}

impl From<TaskId> for usize {
    fn from(task: TaskId) -> Self {
        task.0
    }
}

impl From<usize> for TeammateId {
    fn from(position: usize) -> Self {
        Self(position)
    }
}

impl From<TeammateId> for usize {
    fn from(teammate: TeammateId) -> Self {
        teammate.0
    }
}
