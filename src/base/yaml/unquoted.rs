//! Finds the values that their writer meant as text and YAML reads as something else.
//!
//! It runs only on a file that has already failed to parse.

use super::scanner::{Context, Kind, Scanner, Stage};
use crate::base::source::Span;

/// The values that need quotes, in order.
pub fn find(text: &str) -> Vec<Span> {
    Scanner::new(text, Stage::Saved)
        .filter(|token| token.kind == Kind::Plain)
        .filter(|token| needs_quotes(&text[token.span.range()], token.context))
        .map(|token| token.span)
        .collect()
}

fn needs_quotes(value: &str, context: Context) -> bool {
    let has_syntax_inside = match context {
        Context::Flow => value.contains(['[', '{']),
        Context::Block | Context::AfterKey => value.contains(": ") || value.ends_with(':'),
    };

    has_syntax_inside || value.starts_with(['*', '!', '[', '{', '@', '`', '%'])
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_exactly_the_values_that_need_quotes() {
        for (text, expected) in [
            (
                "a:\n  - **/*.ts # note\n  - !src/gen/**\n  - ok/**\n",
                &["**/*.ts", "!src/gen/**"][..],
            ),
            (
                "a:\n- {a,b}/**\n- {name: x}\n- [id]/page.tsx\n",
                &["{a,b}/**", "[id]/page.tsx"],
            ),
            (
                "a: [src/*.{ts,tsx}, ok, app/[id]/**, \"{q}\", *.md]\n",
                &["src/*.{ts,tsx}", "app/[id]/**", "*.md"],
            ),
            ("- {name: x, w: [\n    !a/**,\n    b ]}\n", &["!a/**"]),
            (
                "a: Fix: the bug\nb: [WIP] Add it\nc: @scope/**\n",
                &["Fix: the bug", "[WIP] Add it", "@scope/**"],
            ),
            ("x: &w {a: b}\ny: *w\nz: *typo\n", &[]),
            (
                "a: |\n  - *bold*: text\n\n  !x\nb: one\n  *two*\nc: *.é\r\n",
                &["*.é"],
            ),
        ] {
            let found: Vec<&str> = super::find(text)
                .iter()
                .map(|span| &text[span.range()])
                .collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
