//! Names that start with their place in a sequence, as those of migrations do.

/// A longer number is a date or a time, which two writers will not share.
const LONGEST_NUMBER: usize = 6;

/// The parts of `0003_` or `V3_` at the start of a name.
pub struct Numbering<'a> {
    letter: &'a str,
    digits: &'a str,
    separator: char,
}

impl<'a> Numbering<'a> {
    pub fn of(name: &'a str) -> Option<Self> {
        let (letter, rest) = name.split_at(usize::from(name.starts_with('V')));
        let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let separator = rest.chars().next().filter(|c| matches!(c, '_' | '-'))?;

        let is_date = rest[1..].starts_with(|c: char| c.is_ascii_digit());
        if is_date || !(1..=LONGEST_NUMBER).contains(&digits.len()) {
            return None;
        }

        Some(Self {
            letter,
            digits,
            separator,
        })
    }

    pub fn value(&self) -> u32 {
        self.digits.parse().unwrap_or(0)
    }

    pub fn successor(&self) -> String {
        let number = self.value() + 1;
        let width = self.digits.len();
        format!("{}{number:0width$}{}", self.letter, self.separator)
    }
}
