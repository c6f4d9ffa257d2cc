//! Sees that no sentence of the model's is lost on the way into the plan.

use super::answer::Changes;
use crate::author::draft::Draft;
use crate::base::text::backticked;

/// Adds each change that the draft does not speak of yet to the task that names its file. A file that
/// no task names goes in the plan's description, which every teammate is told.
pub fn add_missing(draft: &mut Draft, changes: &Changes) {
    for (file, change) in changes {
        let mut tasks = draft.tasks.iter_mut();
        let description = match tasks.rfind(|task| task.files.contains(file)) {
            Some(task) => &mut task.description,
            None => &mut draft.description,
        };

        let description = description.get_or_insert_default();
        let line = format!("{}: {change}", backticked(file));
        if description.contains(&line) {
            continue;
        }

        if !description.is_empty() {
            description.push('\n');
        }
        description.push_str(&line);
    }
}
