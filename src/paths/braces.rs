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
    // What all the texts end with is kept once, so that a group of one option costs nothing for each.
    let mut texts = vec![String::new()];
    let mut ending = String::new();

    loop {
        let end = rest
            .find(|c| c == '{' || c == '}' || (in_group && c == ','))
            .unwrap_or(rest.len());
        let (plain, tail) = rest.split_at(end);
        let Some(after_brace) = tail.strip_prefix('{') else {
            *rest = tail;
            ending += if in_group { plain.trim_end() } else { plain };
            break;
        };
        ending += plain;
        *rest = after_brace;

        let options = group(rest)?;
        within_limit(texts.len() * options.len())?;
        match (&texts[..], &options[..]) {
            (_, [only]) => ending += only,
            ([only], _) if only.is_empty() && ending.is_empty() => texts = options,
            _ => {
                texts = combine(&texts, &ending, &options);
                ending.clear();
            }
        }
    }

    if !ending.is_empty() {
        for text in &mut texts {
            text.push_str(&ending);
        }
    }
    Ok(texts)
}

/// Each start, then `middle`, then each end.
fn combine(starts: &[String], middle: &str, ends: &[String]) -> Vec<String> {
    let mut texts = Vec::with_capacity(starts.len() * ends.len());
    for start in starts {
        for end in ends {
            texts.push(format!("{start}{middle}{end}"));
        }
    }
    texts
}

/// Reads from just after a `{` to just after its `}`.
fn group(rest: &mut &str) -> Result<Vec<String>, BadEntry> {
    if let Some((inside, after)) = rest.split_once('}')
        && !inside.contains([',', '{', '/', '['])
        && let Some((first, last)) = inside.split_once("..")
    {
        *rest = after;
        return range(first.trim(), last.trim());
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

/// The numbers of `01..12`. A leading zero sets their width.
fn range(first: &str, last: &str) -> Result<Vec<String>, BadEntry> {
    let (Some(low), Some(high)) = (number(first), number(last)) else {
        let help = "write numbers as `{01..12}` and letters as `[a-f]`";
        return Err(BadEntry::new("has a range that is not between two numbers").help(help));
    };
    if low > high {
        let help = format!("write `{{{last}..{first}}}`");
        return Err(BadEntry::new("has a range that counts down").help(help));
    }

    let steps = usize::try_from(high - low).unwrap_or(usize::MAX);
    within_limit(steps.saturating_add(1))?;

    let width = if first.starts_with('0') {
        first.len()
    } else {
        0
    };
    Ok((low..=high)
        .map(|number| format!("{number:0width$}"))
        .collect())
}

/// Digits only, without the `+` that `parse` allows.
fn number(text: &str) -> Option<u64> {
    let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_digits)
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
