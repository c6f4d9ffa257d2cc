//! Small pieces of English for messages.

use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

/// Quoted text is cut after this many characters.
const LONGEST_QUOTE: usize = 100;
/// A list names this many items, and counts the rest.
const LONGEST_LIST: usize = 12;
/// Only this many characters of a name are compared, since edit distance takes quadratic time.
const LONGEST_NAME: usize = 64;
const SHORTEST_ABBREVIATION: usize = 3;
/// The pairs of characters that one [`Speller`] may compare: enough for a slip in each of a thousand short ids.
const SPELLER_STEPS: usize = 100_000_000;
/// Setting a comparison up costs about as much as this many more characters in each of the two names.
const COMPARISON_OVERHEAD: usize = 4;

/// The text in backticks, cut short if it is long.
pub fn backticked(text: impl AsRef<str>) -> String {
    format!("`{}`", shorten(text.as_ref(), LONGEST_QUOTE))
}

/// The text, or its first `characters` and an ellipsis.
pub fn shorten(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// "1 task", "2 tasks".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "12,500".
pub fn thousands(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

/// "$1,250.50".
pub fn dollars(sum: f64) -> String {
    let cents = (sum * 100.0).round() as u64;
    format!("${}.{:02}", thousands(cents / 100), cents % 100)
}

/// "1h 30m", rounded up to a second. It has no days, which could be taken for working days.
pub fn duration(time: Duration) -> String {
    let seconds = time.as_secs() + u64::from(time.subsec_nanos() > 0);
    let units = [
        (seconds / 3600, 'h'),
        (seconds / 60 % 60, 'm'),
        (seconds % 60, 's'),
    ];

    let mut parts = Vec::new();
    for (number, unit) in units {
        if number > 0 {
            parts.push(format!("{number}{unit}"));
        }
    }

    if parts.is_empty() {
        "0m".to_owned()
    } else {
        parts.join(" ")
    }
}

/// "a, b and c", with the given last word.
pub fn join(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// "`a`, `b` or `c`". A long list ends in a count.
pub fn backticked_list(
    names: impl IntoIterator<Item = impl AsRef<str>>,
    conjunction: &str,
) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(LONGEST_LIST).map(backticked).collect();
    match names.count() {
        0 => {}
        rest => shown.push(format!("{rest} more")),
    }
    join(shown, conjunction)
}

/// A name's letters and digits, in lower case: `blockedBy`, `blocked-by` and `Blocked By` are one name.
pub fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|c| !matches!(c, '_' | '-' | ' '))
        .map(|c| c.to_ascii_lowercase())
}

/// Whether two names differ at most in letter case and separators.
pub fn same_name(a: &str, b: &str) -> bool {
    a == b || letters(a).eq(letters(b))
}

/// The known name that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = letters(typed).take(LONGEST_NAME).collect();

    let (_, name) = known
        .into_iter()
        .filter_map(|name| Some((slip_distance(&typed, name)?, name)))
        .min_by_key(|(distance, _)| *distance)?;
    Some(name)
}

/// Calls [`nearest`] for any number of misspelt names, until a fixed amount of work is spent. Without that bound, a plan
/// in which every name is misspelt would take quadratic time.
pub struct Speller {
    known: Vec<String>,
    /// What a search costs for each character that was typed.
    steps_per_character: usize,
    /// `None` once a search has been refused.
    steps_left: Option<usize>,
}

impl Speller {
    pub fn new<'a>(known: impl Iterator<Item = &'a str>) -> Self {
        let known: Vec<String> = known.map(str::to_owned).collect();
        let costs = known.iter().map(|name| name.len() + COMPARISON_OVERHEAD);

        Self {
            steps_per_character: costs.sum(),
            known,
            steps_left: Some(SPELLER_STEPS),
        }
    }

    /// The known name, other than `except`, that `typed` is most likely a slip for. `None` too once the work is spent.
    pub fn nearest(&mut self, typed: &str, except: Option<&str>) -> Option<String> {
        let characters = typed.len().min(LONGEST_NAME) + COMPARISON_OVERHEAD;
        let steps = characters.saturating_mul(self.steps_per_character);
        self.steps_left = self.steps_left?.checked_sub(steps);
        if self.is_spent() {
            return None;
        }

        let known = self.known.iter().map(String::as_str);
        nearest(typed, known.filter(|&name| Some(name) != except)).map(str::to_owned)
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left.is_none()
    }
}

/// "no task `x`", and what the user may have meant.
pub fn no_such_task<'a>(typed: &str, ids: impl Iterator<Item = &'a str> + Clone) -> String {
    let hint = match nearest(typed, ids.clone()) {
        Some(id) => format!("did you mean {}?", backticked(id)),
        None => format!("it has {}", backticked_list(ids, "and")),
    };
    format!("no task {}; {hint}", backticked(typed))
}

/// How far the [`letters`] that were typed are from a name. `None` if they are no slip for it.
fn slip_distance(typed: &str, name: &str) -> Option<usize> {
    let name: String = letters(name).take(LONGEST_NAME).collect();
    let allowed_edits = typed.chars().count() / 3;

    if name.len().abs_diff(typed.len()) <= allowed_edits {
        let edits = strsim::osa_distance(typed, &name);
        if edits <= allowed_edits {
            return Some(edits);
        }
    }

    // An abbreviation counts too, but ranks behind every misspelling.
    let is_abbreviation = name.len().min(typed.len()) >= SHORTEST_ABBREVIATION
        && (name.starts_with(typed) || typed.starts_with(&name));
    is_abbreviation.then_some(allowed_edits + 1)
}

/// Rows as indented lines, with their cells lined up.
pub fn columns(rows: &[Vec<String>]) -> String {
    let mut widths = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }

    let mut table = String::new();
    for row in rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths) {
            let padding = " ".repeat(width - cell.chars().count());
            line.extend(["  ", cell, &padding]);
        }
        table.extend([line.trim_end(), "\n"]);
    }
    table
}

/// The text with each run of white space, line breaks included, as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Compiles a regular expression that is written in the source.
pub fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("the tests use every pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_finds_slips_and_nothing_else() {
        let known = ["sonnet", "schema", "api", "b", "implement"];
        for (typed, expected) in [
            ("sonet", Some("sonnet")),
            ("Shcema", Some("schema")),
            ("apo", Some("api")),
            ("impl", Some("implement")),
            ("c", None),
            ("docker", None),
        ] {
            assert_eq!(nearest(typed, known), expected, "{typed}");
        }
    }

    #[test]
    fn quantities_read_as_people_write_them() {
        assert_eq!(
            [0.0, 0.996, 1_002_003.5].map(dollars),
            ["$0.00", "$1.00", "$1,002,003.50"]
        );
        let times = [0.0, 0.2, 90.0, 3600.0, 90_060.0].map(Duration::from_secs_f64);
        assert_eq!(times.map(duration), ["0m", "1s", "1m 30s", "1h", "25h 1m"]);
    }
}
