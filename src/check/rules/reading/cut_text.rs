use crate::base::finding::{Finding, Fix};
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::base::{shell, yaml};
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::Key;
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "cut-text",
    level: Level::Warning,
    summary: "text that YAML cuts short at a `#`",
    docs: "\
In a value without quotes, a space and a `#` start a comment. So `subject: Fix issue #412` is read as `Fix issue`, and
`verify: grep \"closes #412\" NEWS` as half a command. Put the value in quotes. The rule is silent about what reads as a
comment: a `#` with a space after it, behind text that is whole.

It is an error in a `subject`, a `description` or a command, and a warning in other text.",
    kind: RuleKind::Team(check),
};

/// No sentence ends with one of these.
const LEADING_WORDS: [&str; 6] = ["an", "and", "by", "of", "or", "the"];
const NUMBERED_THINGS: [&str; 4] = ["bug", "issue", "pr", "ticket"];

fn check(context: &Context<'_>) -> Vec<Finding> {
    let unquoted = context.team.settings.unquoted.iter();
    let mut findings: Vec<Finding> = unquoted
        .filter_map(|&(key, span)| cut(context.plan_text, key, span))
        .collect();

    // An alias reads one text several times.
    findings.sort_by_key(|finding| finding.span);
    findings.dedup_by_key(|finding| finding.span);
    findings
}

fn cut(plan: &str, key: Key, span: Span) -> Option<Finding> {
    let range = span.range();
    let kept = &plan[range.clone()];
    let after = &plan[range.end..];

    let comment = after.trim_start_matches([' ', '\t']).strip_prefix('#')?;
    let gap = after.len() - comment.len() - 1;
    let lost = comment.split(['\n', '\r']).next()?.trim_end();

    let is_command = key.holds_a_command();
    let is_broken_off = if is_command {
        shlex::split(kept).is_none()
    } else {
        is_unfinished(kept, lost)
    };
    let reads_on = gap == 1 && lost.starts_with(|c: char| !c.is_whitespace() && c != '#');
    if !is_broken_off && !reads_on {
        return None;
    }

    let whole = Span::new(range.start..range.end + gap + 1 + lost.len());
    let message = format!(
        "YAML reads this `{key}` as {}, and the rest as a comment",
        backticked(kept)
    );
    let finding = Finding::new(whole, message)
        .label("cut at the `#`")
        .error_if(is_command || matches!(key, Key::Subject | Key::Description));

    let written = &plan[whole.range()];
    let (meant, advice) = match is_command.then(|| shell::with_escaped_hashes(written)) {
        Some(escaped) if escaped != written => (
            escaped,
            "write `\\#` for the shell, and put the text in quotes",
        ),
        _ => (written.to_owned(), "put the text in quotes"),
    };
    let finding = finding.help(format!(
        "{advice}; if the rest is a comment, move it to a line of its own"
    ));

    // Text that goes on over several lines would need folding.
    if written.contains(['\n', '\r']) {
        return Some(finding);
    }
    Some(finding.fix(Fix::Edits {
        title: "put it all in quotes",
        edits: vec![(whole, yaml::quoted(&meant))],
    }))
}

/// Whether text stops in the middle of a phrase, a quotation or a bracket.
fn is_unfinished(kept: &str, lost: &str) -> bool {
    let last_word = kept.rsplit(' ').next().unwrap_or(kept).to_lowercase();
    let has_open_bracket = kept.matches('(').count() > kept.matches(')').count();
    let has_open_quote = ['"', '`']
        .into_iter()
        .any(|quote| kept.matches(quote).count() % 2 == 1 && lost.contains(quote));

    let lacks_its_number = NUMBERED_THINGS.contains(&&*last_word)
        && lost.trim_start().starts_with(|c: char| c.is_ascii_digit());

    LEADING_WORDS.contains(&&*last_word)
        || lacks_its_number
        || has_open_quote
        || (has_open_bracket && lost.contains(')'))
}
