//! The markers with which an agent ends a task that it has not done.

/// The rest of a report that says that the task cannot be done.
pub fn reason_for_giving_up(report: &str) -> Option<String> {
    rest_beside("_STEP_FAILED", report)
}

/// The rest of a report that says that the task needs no change.
pub fn reason_for_no_change(report: &str) -> Option<String> {
    rest_beside("_STEP_UNNEEDED", report)
}

/// The rest of a report that ends with a marker, or has a line that begins with it. A mere mention does not count.
fn rest_beside(marker: &str, report: &str) -> Option<String> {
    let begins_a_line = report
        .lines()
        .any(|line| line.trim_start_matches(is_markup).starts_with(marker));
    if !begins_a_line && !report.trim_end_matches(is_markup).ends_with(marker) {
        return None;
    }

    let (before, after) = report.rsplit_once(marker)?;
    let parts = [
        before.trim_end_matches(['`', '*', '_']).trim(),
        after.trim_start_matches(is_markup).trim(),
    ];
    Some(match parts.join(" ").trim() {
        "" => "it did not say why".to_owned(),
        reason => reason.to_owned(),
    })
}

/// What Markdown or a sentence may put around the marker.
fn is_markup(character: char) -> bool {
    character.is_whitespace() || "`*#.:".contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marker_counts_at_the_end_or_at_the_start_of_a_line() {
        for (report, expected) in [
            ("No schema.\n_STEP_FAILED\n", Some("No schema.")),
            ("No schema. **_STEP_FAILED**", Some("No schema.")),
            ("`_STEP_FAILED`: No schema.", Some("No schema.")),
            ("_STEP_FAILED", Some("it did not say why")),
            ("The script now prints `_STEP_FAILED` on an error.", None),
            ("Done.", None),
        ] {
            assert_eq!(
                reason_for_giving_up(report).as_deref(),
                expected,
                "{report}"
            );
        }
    }
}
