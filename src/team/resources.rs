//! What tasks take turns at, such as a test database.

use std::collections::BTreeMap;

use super::Team;
use crate::base::ids::TaskId;
use crate::base::text::letters;

impl Team {
    /// The resources of a task and of its owner, by their [`letters`], each with its name as the plan spells it.
    /// `test-db` and `TEST_DB` are one resource, since to tell them apart would let two tasks collide.
    pub fn resources(&self, task: TaskId) -> BTreeMap<String, &str> {
        let task = &self.tasks[task];
        let of_owner = task.owner.map(|owner| &self.teammates[owner].uses);

        let mut resources = BTreeMap::new();
        for name in of_owner.into_iter().flatten().chain(&task.details.uses) {
            resources.insert(letters(name).collect(), name.as_str());
        }
        resources
    }
}
