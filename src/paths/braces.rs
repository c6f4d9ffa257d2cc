//! Expands `{a,b}` and `{01..12}`.

use super::BadEntry;
use crate::base::limits;

/// Every brace-free text that an entry stands for, in the order written.
pub fn expand(text: &str) -> Result<Vec<String>, BadEntry> {
    let mut rest = text;
    let expanded = sequence(&mut rest, false)?;
    if rest.is_empty() {
        Ok(expanded)
    } else {
        Err(BadEntry::new("has a `}` that closes nothing"))
    }
}

/// Reads up to the end of one option of a group, or of the whole text.
fn sequence(rest: &mut &str, in_group: bool) -> Result<Vec<String>, BadEntry> {
    // What all the texts end with is kept once, so that a group of one option costs nothing for each of them.
    let (mut texts, mut ending) = (vec![String::new()], String::new());
    loop {
        let end = rest
            .find(|c| c == '{' || c == '}' || (in_group && c == ','))
            .unwrap_or(rest.len());
        let (plain, tail) = rest.split_at(end);
        let Some(after_brace) = tail.strip_prefix('{') else {
            *rest = tail;
            ending += if in_group { plain.trim_end() } else { plain };
            return Ok(if ending.is_empty() {
                texts
            } else {
                texts.into_iter().map(|text| text + &ending).collect()
            });
        };
        ending += plain;
        *rest = after_brace;
        let options = group(rest)?;
        within_limit(texts.len() * options.len())?;
        match (&texts[..], &options[..]) {
            (_, [only]) => ending += only,
            ([only], _) if only.is_empty() && ending.is_empty() => texts = options,
            _ => {
                let between = std::mem::take(&mut ending);
                let pairs = texts
                    .iter()
                    .flat_map(|text| options.iter().map(move |option| (text, option)));
                texts = pairs
                    .map(|(text, option)| format!("{text}{between}{option}"))
                    .collect();
            }
        }
    }
}

/// Reads from just after a `{` to just after its `}`.
fn group(rest: &mut &str) -> Result<Vec<String>, BadEntry> {
    if let Some((inside, after)) = rest.split_once('}')
        && let Some(numbers) = range(inside)
    {
        *rest = after;
        return numbers;
    }
    let mut options = Vec::new();
    loop {
        *rest = rest.trim_start();
        options.extend(sequence(rest, true)?);
        within_limit(options.len())?;
        let (delimiter, after) = rest
            .split_at_checked(1)
            .ok_or_else(|| BadEntry::new("has an unclosed `{`"))?;
        *rest = after;
        if delimiter == "}" {
            return Ok(options);
        }
    }
}

/// The numbers of `01..12`, or `None` if the group is not meant as a range.
fn range(inside: &str) -> Option<Result<Vec<String>, BadEntry>> {
    let (first, last) = inside
        .split_once("..")
        .filter(|_| !inside.contains([',', '{', '/', '[']))?;
    let (first, last) = (first.trim(), last.trim());
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let number = |text: &str| text.parse::<u64>().ok().filter(|_| is_number(text));
    let (Some(low), Some(high)) = (number(first), number(last)) else {
        let bad = BadEntry::new("has a range that is not between two numbers");
        return Some(Err(
            bad.help("write numbers as `{01..12}` and letters as `[a-f]`")
        ));
    };
    if low > high {
        return Some(Err(BadEntry::new("has a range that counts down")
            .help(format!("write `{{{last}..{first}}}`"))));
    }
    let width = if first.starts_with('0') {
        first.len()
    } else {
        0
    };
    let size = usize::try_from(high - low)
        .unwrap_or(usize::MAX)
        .saturating_add(1);
    Some(within_limit(size).map(|()| {
        (low..=high)
            .map(|number| format!("{number:0width$}"))
            .collect()
    }))
}

fn within_limit(alternatives: usize) -> Result<(), BadEntry> {
    if alternatives <= limits::ENTRY_ALTERNATIVES {
        return Ok(());
    }
    let bad = BadEntry::limit(format!(
        "has more than {} alternatives",
        limits::ENTRY_ALTERNATIVES
    ));
    Err(bad.help("use `*` or a class such as `[0-9]` in place of the braces"))
}
