//! Shows a finding's line as it reads once its fix is made.

use crate::base::finding::{Edit, Fix};
use crate::base::source::{Source, Span};
use crate::base::text::shorten;
use crate::base::{limits, yaml};

/// The most characters to show on either side of the correction.
const MARGIN: usize = 80;

/// `None` if the fix is not one edit of the marked line.
pub fn corrected_line(source: &Source, fix: &Fix, marked: Span) -> Option<String> {
    let (span, replacement) = edit_at(source, fix, marked)?;
    let edited = span.range();
    let line = source.line_around(marked.start());
    let (line_number, _) = source.position(edited.start);

    let before = shorten_start(source.text().get(line.start..edited.start)?);
    let replacement = shorten(&replacement, limits::ENTRY_CHARACTERS);
    let after = shorten(source.text().get(edited.end..line.end)?, MARGIN);
    Some(format!("{line_number} │ {before}{replacement}{after}"))
}

/// The edit that a fix makes where the mark starts.
fn edit_at(source: &Source, fix: &Fix, marked: Span) -> Option<Edit> {
    let written = &source.text()[marked.range()];
    match fix {
        Fix::Quote => Some((marked, yaml::quoted(written))),
        Fix::Value { text, .. } => Some((marked, yaml::scalar_like(written, text))),
        Fix::Edits { edits, .. } => edits
            .iter()
            .find(|(span, _)| span.start() == marked.start())
            .cloned(),
        Fix::CarveOut { .. } | Fix::WaitOn { .. } => None,
    }
}

fn shorten_start(text: &str) -> String {
    match text.char_indices().nth_back(MARGIN) {
        Some((cut, _)) => format!("…{}", &text[cut..]),
        None => text.to_owned(),
    }
}
