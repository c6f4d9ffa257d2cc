//! The paths that no plan can give to a teammate.

use crate::check::project::Project;
use crate::paths::{Glob, PathEntry, PathSet, StepBudget};

pub struct Unwritable(PathSet);

impl Unwritable {
    /// What the project protects, and the teammates' journals.
    pub fn new(project: &Project) -> Self {
        let mut globs = vec![Glob::new(".agents/*.md".to_owned())];
        for entry in project.always_protected(None) {
            let texts = entry.globs.iter().map(|glob| glob.text().to_owned());
            globs.extend(texts.map(Glob::new));
        }
        Self(globs.into_iter().collect())
    }

    /// Whether one of an entry's globs matches nothing but such paths.
    pub fn holds(&self, entry: &PathEntry) -> bool {
        entry.globs.iter().any(|glob| {
            let outside = PathSet::find_outside(glob, &[&self.0], &StepBudget::default());
            matches!(outside, Ok(None))
        })
    }
}
