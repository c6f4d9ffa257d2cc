//! The keys and values of a text that is being typed, each with the keys that it stands under.

use super::scanner::{Context, Kind, Scanner, Stage, Token};
use crate::base::limits;
use crate::base::source::Span;

pub struct Word<'a> {
    /// The word, without its quotes.
    pub text: &'a str,
    pub span: Span,
    pub role: Role,
    /// The keys that it stands under, from the outermost.
    pub path: Vec<&'a str>,
    /// Where the mapping that holds it starts.
    pub mapping: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Key,
    Value,
    /// An item of a list, or a key that has no colon yet.
    Bare,
}

/// The words of a text, in order. Each item of a comma-separated string is a word.
pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut outline = Outline {
        text,
        open: Vec::new(),
        words: Vec::new(),
    };

    for token in Scanner::new(text, Stage::BeingTyped) {
        if outline.open.len() > limits::NESTING || outline.words.len() >= limits::NODES {
            break;
        }
        outline.add(token);
    }

    outline.words
}

struct Outline<'a> {
    text: &'a str,
    open: Vec<Collection<'a>>,
    words: Vec<Word<'a>>,
}

/// A mapping or flow list that has not ended.
struct Collection<'a> {
    start: usize,
    /// The column of a block mapping's keys. `None` inside brackets.
    column: Option<usize>,
    /// The key whose value is being read.
    key: Option<&'a str>,
}

impl Outline<'_> {
    fn add(&mut self, token: Token) {
        let is_in_flow = token.context == Context::Flow;
        if !is_in_flow {
            // The scanner has given up on any bracket that was left open.
            while self.close_bracket() {}
        }

        match token.kind {
            Kind::Dash => self.close_blocks_beyond(token.column),
            Kind::OpenBracket => self.open.push(Collection {
                start: token.span.start(),
                column: None,
                key: None,
            }),
            Kind::CloseBracket => _ = self.close_bracket(),
            Kind::Comma => {
                if is_in_flow && let Some(innermost) = self.open.last_mut() {
                    innermost.key = None;
                }
            }
            Kind::Key | Kind::Plain | Kind::Quoted | Kind::Alias => self.add_text(token),
        }
    }

    fn add_text(&mut self, token: Token) {
        let role = self.role(token);
        if token.context == Context::Block {
            self.enter_block(token);
        }

        if token.kind != Kind::Plain {
            self.add_word(token.span, role);
            return;
        }

        let mut start = token.span.start();
        for item in self.text[token.span.range()].split(',') {
            let word_start = start + item.len() - item.trim_start().len();
            let length = item.trim().len();
            if length > 0 {
                self.add_word(Span::new(word_start..word_start + length), role);
            }
            start += item.len() + ",".len();
        }
    }

    fn role(&self, token: Token) -> Role {
        let follows_key = match token.context {
            Context::Block => false,
            Context::AfterKey => true,
            Context::Flow => self.open.last().is_some_and(|open| open.key.is_some()),
        };

        match token.kind {
            _ if follows_key => Role::Value,
            Kind::Key => Role::Key,
            _ => Role::Bare,
        }
    }

    fn add_word(&mut self, span: Span, role: Role) {
        let text = &self.text[span.range()];
        self.words.push(Word {
            text,
            span,
            role,
            path: self.open.iter().filter_map(|open| open.key).collect(),
            mapping: self.open.last().map_or(0, |open| open.start),
        });

        if role == Role::Key
            && let Some(innermost) = self.open.last_mut()
        {
            innermost.key = Some(text);
        }
    }

    /// Goes on with the block mapping whose keys are at the token's column, or starts one there.
    fn enter_block(&mut self, token: Token) {
        self.close_blocks_beyond(token.column);

        let column = Some(token.column);
        match self.open.last_mut() {
            Some(innermost) if innermost.column == column => innermost.key = None,
            _ => self.open.push(Collection {
                start: token.span.start(),
                column,
                key: None,
            }),
        }
    }

    /// Ends the block mappings whose keys are further in than a column.
    fn close_blocks_beyond(&mut self, column: usize) {
        while self
            .open
            .pop_if(|open| open.column > Some(column))
            .is_some()
        {}
    }

    /// Ends the innermost collection if a bracket opened it, and says whether one did.
    fn close_bracket(&mut self) -> bool {
        self.open.pop_if(|open| open.column.is_none()).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_text_has_an_outline(text in r#"[a: \n\r\t\-\[\]{},"'#&|>*!%\\é😀]{0,60}"#) {
            for word in words(&text) {
                assert_eq!(word.text, &text[word.span.range()]);
            }
        }
    }

    #[test]
    fn an_open_quote_or_bracket_leaves_the_lines_below_alone() {
        let text = "tasks:\n  - id: \"a\n    blocks: [b, c\n    owner: d, e\nlead: {model: f}\n";
        let values: Vec<String> = words(text)
            .iter()
            .filter(|word| word.role != Role::Key)
            .map(|word| format!("{}={}", word.path.join("."), word.text))
            .collect();
        assert_eq!(
            values.join(" "),
            "tasks.id=a tasks.blocks=b tasks.blocks=c tasks.owner=d tasks.owner=e lead.model=f"
        );
    }
}
