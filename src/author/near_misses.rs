//! A list or a model may ask for a new file whose name is near that of an old one.

use std::collections::BTreeSet;

use super::draft::Draft;
use crate::base::finding::Severity;
use crate::base::source::Source;
use crate::check::project::Project;
use crate::check::rules::PATH_TYPO;

/// Returns a sentence about each such file, so that it is said once and not by every `check`.
pub fn waive(draft: &mut Draft, project: &Project, reason: &'static str) -> Vec<String> {
    let report = project.check(Source::new("plan", draft.render()));
    let mut messages = BTreeSet::new();
    for found in report.diagnostics() {
        if found.rule == PATH_TYPO.id && found.severity == Severity::Warning {
            messages.insert(format!(
                "{}; the plan takes it for a new path",
                found.message
            ));
        }
    }

    if !messages.is_empty() && !project.config.is_unwaivable(PATH_TYPO.id) {
        draft.allow.push([PATH_TYPO.id, reason]);
    }
    messages.into_iter().collect()
}
