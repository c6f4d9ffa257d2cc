//! The paths that no plan can give to a teammate.

use crate::check::project::Project;
use crate::paths::{Glob, PathEntry, PathSet, StepBudget};

pub struct Unwritable(PathSet);

impl Unwritable {
    /// What the project protects, and the teammates' journals.
    pub fn new(project: &Project) -> Self {
        let journals = Glob::new(".agents/*.md".to_owned());
        let mut globs = vec![journals.into()];
        for glob in project
            .always_protected(None)
            .into_iter()
            .flat_map(|entry| entry.globs)
        {
            // A plan that names a path below a protected name has shown that name to be a folder.
            if glob.plain_name().is_some() {
                globs.push(glob.below().into());
            }
            globs.push(glob);
        }
        Self(globs.into_iter().collect())
    }

    pub fn has_file(&self, file: &str) -> bool {
        self.0.contains(file)
    }

    /// Whether one of an entry's globs matches nothing but such paths.
    pub fn holds(&self, entry: &PathEntry) -> bool {
        entry.globs.iter().any(|glob| {
            let outside = PathSet::find_outside(glob, &[&self.0], &StepBudget::default());
            matches!(outside, Ok(None))
        })
    }
}
