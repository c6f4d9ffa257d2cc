//! Finds what each of many misspelt names was meant to be, without comparing it with every known name.

use super::text::{LONGEST_NAME, SHORTEST_ABBREVIATION, letters};

/// The work that all searches may take, in prefixes compared: this much, and more for each known name.
const BASE_STEPS: usize = 2_000_000;
const STEPS_PER_NAME: usize = 1_000;

/// Known names in the order of their [`letters`], so that all those with one prefix are passed over at once.
pub struct NameIndex {
    names: Vec<Name>,
    steps_left: usize,
}

struct Name {
    letters: Vec<char>,
    /// Its place among the names that the index was given.
    position: usize,
}

impl NameIndex {
    pub fn new<'a>(known: impl Iterator<Item = &'a str>) -> Self {
        let mut names = Vec::new();
        for (position, name) in known.enumerate() {
            let letters = letters_of(name);
            names.push(Name { letters, position });
        }
        names.sort_by(|a, b| a.letters.cmp(&b.letters));

        Self {
            steps_left: BASE_STEPS + STEPS_PER_NAME * names.len(),
            names,
        }
    }

    /// The position of the name, other than that at `except`, that [`super::text::nearest`] would choose.
    /// `None` too once the work has run out.
    pub fn nearest(&mut self, typed: &str, except: Option<usize>) -> Option<usize> {
        let typed = letters_of(typed);

        for edits in 0..=typed.len() / 3 {
            let found = self.within(&typed, edits)?;
            if let Some(first) = found.into_iter().filter(|&it| Some(it) != except).min() {
                return Some(first);
            }
        }

        let found = self.abbreviations(&typed)?;
        found.into_iter().filter(|&it| Some(it) != except).min()
    }

    /// The names that at most this many edits turn into `typed`.
    fn within(&mut self, typed: &[char], edits: usize) -> Option<Vec<usize>> {
        let mut table = Table::new(typed);
        let mut found = Vec::new();

        let mut rest = &self.names[..];
        while let Some(name) = rest.first() {
            let compared = table.compare(&name.letters, edits);
            self.steps_left = self.steps_left.checked_sub(1 + compared)?;

            if table.is_hopeless(edits) {
                let prefix = &table.prefix;
                rest = &rest[rest.partition_point(|it| it.letters.starts_with(prefix))..];
                continue;
            }

            if table.distance() <= edits {
                found.push(name.position);
            }
            rest = &rest[1..];
        }
        Some(found)
    }

    /// The names that start with `typed`, and those with which it starts.
    fn abbreviations(&mut self, typed: &[char]) -> Option<Vec<usize>> {
        let mut found = Vec::new();

        for length in SHORTEST_ABBREVIATION..=typed.len() {
            let start = &typed[..length];
            let from = &self.names[self.names.partition_point(|it| *it.letters < *start)..];
            let count = if length == typed.len() {
                from.partition_point(|it| it.letters.starts_with(typed))
            } else {
                from.partition_point(|it| it.letters == start)
            };

            self.steps_left = self.steps_left.checked_sub(count)?;
            found.extend(from[..count].iter().map(|name| name.position));
        }
        Some(found)
    }
}

fn letters_of(name: &str) -> Vec<char> {
    letters(name).take(LONGEST_NAME).collect()
}

/// The edit distances, with swaps, between each start of a known name and each start of the typed one.
struct Table<'a> {
    typed: &'a [char],
    /// The start of the known name that the rows are for.
    prefix: Vec<char>,
    /// One row for the empty start, and one for each letter of `prefix`, end to end.
    cells: Vec<usize>,
}

impl<'a> Table<'a> {
    fn new(typed: &'a [char]) -> Self {
        Self {
            typed,
            prefix: Vec::new(),
            cells: (0..=typed.len()).collect(),
        }
    }

    fn width(&self) -> usize {
        self.typed.len() + 1
    }

    /// Keeps the rows that a name shares with the last, and adds its own until it is hopeless. Says how many it added.
    fn compare(&mut self, name: &[char], edits: usize) -> usize {
        let pairs = self.prefix.iter().zip(name);
        let shared = pairs.take_while(|(a, b)| a == b).count();
        self.prefix.truncate(shared);
        self.cells.truncate((shared + 1) * self.width());

        for &letter in &name[shared..] {
            self.add_row(letter);
            if self.is_hopeless(edits) {
                break;
            }
        }
        self.prefix.len() - shared
    }

    fn add_row(&mut self, letter: char) {
        let width = self.width();
        let letter_before = self.prefix.last().copied();
        self.prefix.push(letter);
        self.cells.push(self.prefix.len());

        for (column, &wanted) in self.typed.iter().enumerate() {
            let at = self.cells.len();
            let replaced = self.cells[at - width - 1] + usize::from(letter != wanted);
            let mut least = replaced.min(self.cells[at - width].min(self.cells[at - 1]) + 1);

            let is_swap =
                column > 0 && letter_before == Some(wanted) && self.typed[column - 1] == letter;
            if is_swap {
                least = least.min(self.cells[at - 2 * width - 2] + 1);
            }
            self.cells.push(least);
        }
    }

    /// Whether every name that starts with `prefix` needs more edits than this.
    fn is_hopeless(&self, edits: usize) -> bool {
        let last_row = &self.cells[self.cells.len() - self.width()..];
        last_row.iter().all(|&distance| distance > edits)
    }

    /// Between `prefix` and the whole typed name.
    fn distance(&self) -> usize {
        self.cells[self.cells.len() - 1]
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::base::text::nearest;

    fn word(rng: &mut Rng) -> String {
        let letters = (0..rng.usize(..9)).map(|_| rng.choice(['a', 'b', 'c', 'C', '1', '-']));
        letters.flatten().collect()
    }

    #[test]
    fn the_index_chooses_as_a_comparison_with_every_name_does() {
        let mut rng = Rng::with_seed(1);
        let known: Vec<String> = (0..60).map(|_| word(&mut rng)).collect();
        let mut index = NameIndex::new(known.iter().map(String::as_str));

        for _ in 0..500 {
            let typed = word(&mut rng);
            let found = index
                .nearest(&typed, Some(0))
                .map(|position| &*known[position]);
            let others = known[1..].iter().map(String::as_str);

            assert_eq!(found, nearest(&typed, others), "{typed}");
        }
    }
}
