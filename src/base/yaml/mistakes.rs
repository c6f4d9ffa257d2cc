//! Messages for the ways in which people get YAML wrong.

use crate::base::finding::{Edit, Finding, Fix, ReadError};
use crate::base::source::Span;
use crate::base::text::{backticked, nearest};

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
    let finding = ReadError::Syntax.at(
        span,
        format!("{} needs quotes: {reading}", backticked(value)),
    );
    finding.label("unquoted").help("quote it").fix(Fix::Quote)
}

pub fn tag(text: &str, span: Span) -> Finding {
    let finding = ReadError::Syntax.at(
        span,
        format!(
            "{} is a YAML tag, which a plan cannot hold",
            backticked(&text[span.range()])
        ),
    );
    let after = text[span.range().end..].trim_start_matches(' ');
    let edits = vec![(
        Span::new(span.start()..text.len() - after.len()),
        String::new(),
    )];
    let help = "remove the tag, or quote the value if the `!` is part of it";
    finding.help(help).fix(Fix::Edits {
        title: "remove the tag",
        edits,
    })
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
    let help = "define the anchor first, or quote the value if it is a glob";
    match nearest(
        name,
        anchors
            .iter()
            .map(String::as_str)
            .filter(|anchor| *anchor != name),
    ) {
        Some(meant) => {
            let fix = Fix::Edits {
                title: "name the nearest anchor",
                edits: vec![(span, format!("*{meant}"))],
            };
            finding
                .help(format!("did you mean {}?", backticked(format!("*{meant}"))))
                .fix(fix)
        }
        None if anchors.is_empty() => finding.help(help).unsafe_fix(alias),
        // In a plan that uses anchors it is probably meant for one, and quotes would turn it into a path.
        None => finding.help(help),
    }
}

pub fn second_document(start: Span) -> Finding {
    ReadError::Syntax
        .at(
            start,
            "a second YAML document starts here, and a plan is one document",
        )
        .help("remove this `---` line, or move the second plan to a file of its own")
}

pub fn fence(text: &str) -> Option<Finding> {
    let start = text.len() - text.trim_start().strip_prefix("```")?.len() - "```".len();
    let finding = ReadError::Syntax.at(
        Span::new(start..start + "```".len()),
        "the plan is inside a Markdown code fence",
    );
    Some(finding.help("remove this line and the one that closes it"))
}

pub fn escape(span: Span) -> Finding {
    ReadError::Syntax
        .at(
            span,
            "inside double quotes, YAML reads `\\` as the start of an escape",
        )
        .help("write paths with `/`, or use single quotes")
}

/// The parser's own complaint, unless something that it cannot name is the likely cause.
pub fn not_yaml(text: &str, span: Span, complaint: &str) -> Finding {
    let line_start = text[..span.start()]
        .rfind(['\n', '\r'])
        .map_or(0, |at| at + 1);
    let line = &text[line_start..];
    if ["<<<<<<< ", "=======", ">>>>>>> "]
        .iter()
        .any(|marker| line.starts_with(marker))
    {
        return ReadError::Syntax
            .at(span, "the file has a merge conflict")
            .help("resolve it and remove the markers");
    }
    if indentation(line).contains(['\t', '\u{a0}']) || complaint.contains("tab") {
        let edits = reindent(text);
        if let Some((first, _)) = edits
            .iter()
            .find(|(edit, _)| edit.start() >= line_start)
            .or(edits.first())
        {
            let what = if text[first.range()].contains('\t') {
                "a tab"
            } else {
                "a no-break space"
            };
            let finding = ReadError::Syntax.at(
                *first,
                format!("this line is indented with {what}, and YAML allows only spaces"),
            );
            return finding.help("indent with spaces").fix(Fix::Edits {
                title: "indent with spaces",
                edits,
            });
        }
    }
    if let Some(colon) = text.find(":\u{a0}") {
        let space = Span::new(colon + 1..colon + ":\u{a0}".len());
        let fix = Fix::Edits {
            title: "write a plain space",
            edits: vec![(space, " ".to_owned())],
        };
        return ReadError::Syntax
            .at(
                space,
                "a no-break space follows this colon, and YAML needs a plain one",
            )
            .fix(fix);
    }
    ReadError::Syntax
        .at(span, format!("this is not valid YAML: {complaint}"))
        .help("check the indentation, and that each bracket and quote above is closed")
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t', '\u{a0}']).len()]
}

fn reindent(text: &str) -> Vec<Edit> {
    let (mut edits, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let indent = indentation(line);
        if indent.contains(['\t', '\u{a0}']) && !line.trim().is_empty() {
            edits.push((
                Span::new(start..start + indent.len()),
                indent.replace('\t', "  ").replace('\u{a0}', " "),
            ));
        }
        start += line.len();
    }
    edits
}
