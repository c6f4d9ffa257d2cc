//! What the end of an agent's report says of its task: that it has failed, asks, needs no change or is left open.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::pattern;

static DOUBT: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"undone|in doubt|unsure|not sure|unclear|untested|todo|follow.up|assumed|guessed|was denied|left (to do|for)|is left|left:|remains? to";
    let phrases = r"(could|did|have|has|was|were) ?n[o']t (\w+ )?(run|test|check|verif|finish|implement|updat|add|do|able)|(will|would|may|might|still) (\w+ )?(fail|break|need)";
    pattern(&format!(r"(?i)\b({words}|{phrases})"))
});
static NO_DOUBT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(nothing\b|none\b|no (doubts?|open)\b)|: (nothing|none)\.?$"));

/// The rest of a report that says that the task cannot be done.
pub fn reason_for_giving_up(report: &str) -> Option<String> {
    rest_beside("_STEP_FAILED", report)
}

/// The rest of a report that says that the task needs no change.
pub fn reason_for_no_change(report: &str) -> Option<String> {
    rest_beside("_STEP_UNNEEDED", report)
}

/// The rest of a report that asks the user something.
pub fn question_in(report: &str) -> Option<String> {
    rest_beside("_STEP_QUESTION", report)
}

/// The sentences of a report that say what is left undone or in doubt, whether or not they are marked as the prompt asks.
pub fn open_points(report: &str) -> Vec<&str> {
    let mut points = Vec::new();
    for line in report
        .lines()
        .map(|line| line.trim_start_matches(['-', '*', ' ']))
    {
        match line.strip_prefix("Open:") {
            Some(point) => points.push(point.trim_matches(['*', ' '])),
            None => points.extend(
                line.split_inclusive(". ")
                    .map(str::trim)
                    .filter(|sentence| DOUBT.is_match(sentence)),
            ),
        }
    }
    points.retain(|point| !point.is_empty() && !NO_DOUBT.is_match(point));
    points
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
    fn what_is_left_open_is_found_with_or_without_its_mark() {
        let report = "Added tax. The lint job in CI will fail on it.\n- **Open:** rounding\nOpen: none\nNothing is left or in doubt.";
        assert_eq!(
            open_points(report),
            ["The lint job in CI will fail on it.", "rounding"]
        );
    }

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
