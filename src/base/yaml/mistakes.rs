//! Messages for the ways in which people get YAML wrong.

use crate::base::finding::{Edit, Finding, Fix, ReadError};
use crate::base::source::Span;
use crate::base::text::{backticked, nearest};

const CONFLICT_MARKERS: [&str; 3] = ["<<<<<<< ", "=======", ">>>>>>> "];
const CODE_FENCE: &str = "```";
/// What looks like indentation, and is none to YAML: a tab and a no-break space.
const FALSE_INDENT: [char; 2] = ['\t', '\u{a0}'];

pub fn needs_quotes(text: &str, span: Span) -> Finding {
    let value = &text[span.range()];
    let reading = match value.chars().next() {
        Some('*') => "YAML reads a leading `*` as an alias".to_owned(),
        Some('!') => "YAML reads a leading `!` as a tag".to_owned(),
        Some('{') => "YAML reads a leading `{` as a mapping".to_owned(),
        Some('[') => "YAML reads a leading `[` as a list".to_owned(),
        Some(c @ ('@' | '`' | '%')) => format!("a YAML value cannot start with \"{c}\""),
        _ if value.contains(": ") || value.ends_with(':') => {
            "YAML reads `: ` as the end of a key".to_owned()
        }
        _ => "inside `[…]` or `{…}`, YAML reads braces and brackets as structure".to_owned(),
    };

    let message = format!("{} needs quotes: {reading}", backticked(value));
    let finding = ReadError::Syntax.at(span, message);
    finding.label("unquoted").help("quote it").fix(Fix::Quote)
}

pub fn tag(text: &str, span: Span) -> Finding {
    let tag = backticked(&text[span.range()]);

    let after = text[span.range().end..].trim_start_matches(' ');
    let with_spaces = Span::new(span.start()..text.len() - after.len());
    let fix = Fix::Edits {
        title: "remove the tag",
        edits: vec![(with_spaces, String::new())],
    };

    let message = format!("{tag} is a YAML tag, which a plan cannot hold");
    let help = "remove the tag, or quote the value if the `!` is part of it";
    ReadError::Syntax.at(span, message).help(help).fix(fix)
}

pub fn unknown_alias(text: &str, span: Span, anchors: &[String]) -> Finding {
    let alias = &text[span.range()];
    let name = alias.trim_start_matches('*');
    let message = format!(
        "{} is a YAML alias, and no anchor {} is complete above it",
        backticked(alias),
        backticked(format!("&{name}"))
    );
    let finding = ReadError::Syntax.at(span, message);

    let others = anchors
        .iter()
        .map(String::as_str)
        .filter(|anchor| *anchor != name);
    if let Some(meant) = nearest(name, others) {
        let meant = format!("*{meant}");
        let help = format!("did you mean {}?", backticked(&meant));
        let fix = Fix::Edits {
            title: "name the nearest anchor",
            edits: vec![(span, meant)],
        };
        return finding.help(help).fix(fix);
    }

    // In a plan that uses anchors the alias is probably meant for one, and quotes would make it a path.
    let finding = finding.help("define the anchor first, or quote the value if it is a glob");
    if anchors.is_empty() {
        finding.unsafe_fix(alias)
    } else {
        finding
    }
}

pub fn bad_merge(key: Span) -> Finding {
    ReadError::Syntax
        .at(key, "`<<` takes a mapping, or a list of them")
        .help("write `<<: *name`")
}

pub fn second_document(start: Span) -> Finding {
    let message = "a second YAML document starts here, and a plan is one document";
    let help = "remove this `---` line, or move the second plan to a file of its own";
    ReadError::Syntax.at(start, message).help(help)
}

/// A finding for a plan that was copied together with the Markdown around it.
pub fn fence(text: &str) -> Option<Finding> {
    let content = text.trim_start();
    if !content.starts_with(CODE_FENCE) {
        return None;
    }

    let start = text.len() - content.len();
    let span = Span::new(start..start + CODE_FENCE.len());
    let finding = ReadError::Syntax.at(span, "the plan is inside a Markdown code fence");
    Some(finding.help("remove this line and the one that closes it"))
}

pub fn escape(span: Span) -> Finding {
    let message = "inside double quotes, YAML reads `\\` as the start of an escape";
    let help = "write paths with `/`, or use single quotes";
    ReadError::Syntax.at(span, message).help(help)
}

/// The parser's own complaint, unless something that it cannot name is the likely cause.
pub fn not_yaml(text: &str, span: Span, complaint: &str) -> Finding {
    let line_start = text[..span.start()]
        .rfind(['\n', '\r'])
        .map_or(0, |at| at + 1);
    let line = &text[line_start..];

    if CONFLICT_MARKERS
        .iter()
        .any(|marker| line.starts_with(marker))
    {
        return ReadError::Syntax
            .at(span, "the file has a merge conflict")
            .help("resolve it and remove the markers");
    }

    let suspects_indent = indentation(line).contains(FALSE_INDENT) || complaint.contains("tab");
    if suspects_indent && let Some(finding) = false_indent(text, line_start) {
        return finding;
    }

    if let Some(finding) = no_break_space_after_colon(text) {
        return finding;
    }

    ReadError::Syntax
        .at(span, format!("this is not valid YAML: {complaint}"))
        .help("check the indentation, and that each bracket and quote above is closed")
}

/// Marks the next line from `line_start` on that is not indented with spaces, or else the first.
/// The fix mends them all.
fn false_indent(text: &str, line_start: usize) -> Option<Finding> {
    let edits = reindent(text);
    let next = edits.iter().find(|(span, _)| span.start() >= line_start);
    let (span, _) = next.or(edits.first())?;

    let what = if text[span.range()].contains('\t') {
        "a tab"
    } else {
        "a no-break space"
    };
    let message = format!("this line is indented with {what}, and YAML allows only spaces");
    let finding = ReadError::Syntax
        .at(*span, message)
        .help("indent with spaces");
    Some(finding.fix(Fix::Edits {
        title: "indent with spaces",
        edits,
    }))
}

fn no_break_space_after_colon(text: &str) -> Option<Finding> {
    let colon = text.find(":\u{a0}")?;
    let space = Span::new(colon + 1..colon + ":\u{a0}".len());

    let message = "a no-break space follows this colon, and YAML needs a plain one";
    let fix = Fix::Edits {
        title: "write a plain space",
        edits: vec![(space, " ".to_owned())],
    };
    Some(ReadError::Syntax.at(space, message).fix(fix))
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t', '\u{a0}']).len()]
}

/// The edits that indent every line with plain spaces.
fn reindent(text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut start = 0;

    for line in text.split_inclusive(['\n', '\r']) {
        let indent = indentation(line);
        if indent.contains(FALSE_INDENT) && !line.trim().is_empty() {
            let spaces = indent.replace('\t', "  ").replace('\u{a0}', " ");
            edits.push((Span::new(start..start + indent.len()), spaces));
        }
        start += line.len();
    }

    edits
}
