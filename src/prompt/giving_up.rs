//! Reads the word with which the prompt asks an agent to say that it could not finish.

const MARKER: &str = "_STEP_FAILED";

/// The rest of a report that ends with the marker, or has a line that begins with it. A mere mention does not count.
pub fn reason_for_giving_up(report: &str) -> Option<String> {
    let begins_a_line = report
        .lines()
        .any(|line| line.trim_start_matches(is_markup).starts_with(MARKER));
    if !begins_a_line && !report.trim_end_matches(is_markup).ends_with(MARKER) {
        return None;
    }

    let (before, after) = report.rsplit_once(MARKER)?;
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
