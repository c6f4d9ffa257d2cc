//! The paths that no plan can give to a teammate.

use crate::check::project::Project;
use crate::paths::{Glob, PathEntry, PathSet, StepBudget};

pub struct Unwritable(PathSet);

impl Unwritable {
    /// What the project protects, and the teammates' journals.
    pub fn new(project: &Project) -> Self {
        let journals = Glob::new(".agents/*.md".to_owned());
        let protected = project.always_protected(None).into_iter();
        let globs = protected.flat_map(|entry| entry.globs);
        Self(globs.chain([journals.into()]).collect())
    }

    /// Whether one of an entry's globs matches nothing but such paths.
    pub fn holds(&self, entry: &PathEntry) -> bool {
        entry.globs.iter().any(|glob| {
            let outside = PathSet::find_outside(glob, &[&self.0], &StepBudget::default());
            matches!(outside, Ok(None))
        })
    }
}
