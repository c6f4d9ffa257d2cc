//! A glob as a nondeterministic automaton over characters: one state before each token, and `End` last.

use std::iter;
use std::ops::RangeInclusive;

use super::BadEntry;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Char(char),
    /// One character other than `/`. A `?` is the negated empty class.
    Class {
        negated: bool,
        ranges: Box<[RangeInclusive<char>]>,
    },
    /// A `*`: any characters of one name.
    Star,
    /// A `**/`, between two folders. `InFolder` always follows it.
    Folders,
    /// Inside the name of one of the folders that a `**/` stands for.
    InFolder,
    /// A final `**`.
    Rest,
    End,
}

pub fn compile(glob: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(glob.len() + 1);
    let mut segments = glob.split('/').peekable();

    while let Some(segment) = segments.next() {
        match (segment, segments.peek()) {
            ("**", None) => tokens.push(Token::Rest),
            ("**", Some(&"**")) => {}
            ("**", Some(_)) => tokens.extend([Token::Folders, Token::InFolder]),
            (_, next) => {
                push_segment(segment, &mut tokens);
                tokens.extend(next.map(|_| Token::Char('/')));
            }
        }
    }

    tokens.push(Token::End);
    tokens
}

fn push_segment(segment: &str, tokens: &mut Vec<Token>) {
    let (route, mut rest) = segment.split_at(route_length(segment));
    tokens.extend(route.chars().map(Token::Char));

    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        tokens.push(match c {
            '*' => Token::Star,
            '?' => Token::Class {
                negated: true,
                ranges: Box::default(),
            },
            '[' if let Some((inside, after)) = rest.split_once(']') => {
                rest = after;
                class(inside)
            }
            _ => Token::Char(c),
        });
    }
}

/// The token for what stands between `[` and `]`.
fn class(inside: &str) -> Token {
    let members = inside.strip_prefix(['!', '^']);
    let chars: Vec<char> = members.unwrap_or(inside).chars().collect();

    // A single character is the range from itself to itself.
    let mut ranges = Vec::new();
    let mut rest = &chars[..];
    while let [low, '-', high, after @ ..] | [low @ high, after @ ..] = rest {
        ranges.push(*low..=*high);
        rest = after;
    }

    Token::Class {
        negated: members.is_some(),
        ranges: ranges.into(),
    }
}

/// The length of the `[id]`, `[...slug]` or `[[...slug]]` that starts a segment, which is literal; else 0.
pub fn route_length(segment: &str) -> usize {
    // Next.js puts `(.)`, `(..)` or `(...)` before a route that it intercepts.
    let group = segment
        .trim_start_matches("(.)")
        .trim_start_matches("(..)")
        .trim_start_matches("(...)");
    let (open, close) = if group.starts_with("[[") {
        ("[[", "]]")
    } else {
        ("[", "]")
    };
    let Some((inside, after)) = group
        .strip_prefix(open)
        .and_then(|rest| rest.split_once(close))
    else {
        return 0;
    };

    if is_parameter(inside) && (after.is_empty() || after.starts_with('.')) {
        segment.len() - after.len()
    } else {
        0
    }
}

/// Whether what stands between brackets reads as the name of a route's parameter.
fn is_parameter(inside: &str) -> bool {
    let name: Vec<char> = inside
        .strip_prefix("...")
        .unwrap_or(inside)
        .chars()
        .collect();

    let starts_as_name = name
        .first()
        .is_some_and(|&c| c.is_ascii_alphabetic() || c == '_');
    let is_word = name
        .iter()
        .all(|&c| c.is_alphanumeric() || matches!(c, '_' | '=' | '-'));
    let is_only_ranges = name.chunks(3).all(|chunk| matches!(chunk, [_, '-', _]));
    starts_as_name && is_word && !is_only_ranges
}

/// Refuses brackets that are neither a route nor a class that can match.
pub fn validate(segment: &str) -> Result<(), BadEntry> {
    let mut rest = &segment[route_length(segment)..];

    while let Some((before, opened)) = rest.split_once('[') {
        let Some((inside, after)) = opened.split_once(']') else {
            return Err(BadEntry::new("has an unclosed `[`"));
        };
        if before.contains(']') {
            break;
        }

        if let Token::Class { ranges, .. } = class(inside)
            && (ranges.is_empty() || ranges.iter().any(RangeInclusive::is_empty))
        {
            let problem = format!("has a class, `[{inside}]`, that is empty or counts down");
            let help = "a class lists characters, or ranges that count up, such as `[a-z0-9]`; `?` matches any character";
            return Err(BadEntry::new(problem).help(help));
        }
        rest = after;
    }

    if rest.contains(']') {
        let help = "`?` matches any one character, a bracket too";
        return Err(BadEntry::new("has a `]` that closes nothing").help(help));
    }
    Ok(())
}

/// The state after reading a character.
pub fn step(tokens: &[Token], state: usize, c: char) -> Option<usize> {
    let in_name = c != '/';
    match &tokens[state] {
        Token::Char(expected) => (c == *expected).then_some(state + 1),
        Token::Class { negated, ranges } => {
            let is_listed = ranges.iter().any(|range| range.contains(&c));
            (in_name && is_listed != *negated).then_some(state + 1)
        }
        Token::Star => in_name.then_some(state),
        Token::Folders => in_name.then_some(state + 1),
        Token::InFolder => Some(if in_name { state } else { state - 1 }),
        Token::Rest => Some(state),
        Token::End => None,
    }
}

/// A state, and those that it reaches without reading anything.
pub fn closure(tokens: &[Token], state: usize) -> impl Iterator<Item = usize> + Clone {
    iter::successors(Some(state), |&state| match tokens[state] {
        Token::Star | Token::Rest => Some(state + 1),
        Token::Folders => Some(state + 2),
        _ => None,
    })
}

/// The states after reading a character in any of `states`, in order.
pub fn advance(tokens: &[Token], states: &[usize], c: char) -> Vec<usize> {
    let stepped = states.iter().filter_map(|&state| step(tokens, state, c));
    let mut reached: Vec<usize> = stepped.flat_map(|state| closure(tokens, state)).collect();
    reached.sort_unstable();
    reached.dedup();
    reached
}

/// Whether the whole of a path matches.
pub fn accepts(tokens: &[Token], path: &str) -> bool {
    let mut states: Vec<usize> = closure(tokens, 0).collect();
    for c in path.chars() {
        states = advance(tokens, &states, c);
    }

    states.iter().any(|&state| tokens[state] == Token::End)
}
