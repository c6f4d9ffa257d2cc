//! Finds the few globs of a large set that can meet a given one, by their literal starts and ends.

use std::ops::Range;

use super::Glob;

#[derive(Clone, Debug)]
pub struct Index {
    prefixes: Affixes,
    /// Reversed, so that they sort and compare as prefixes do.
    suffixes: Affixes,
}

/// The literal starts, or ends, of all the globs.
#[derive(Clone, Debug)]
struct Affixes {
    /// Each affix, with the position of its glob.
    sorted: Vec<(Box<[u8]>, usize)>,
    /// The lengths that occur, in order.
    lengths: Vec<usize>,
}

impl Index {
    pub fn new<'a>(globs: impl Iterator<Item = &'a Glob> + Clone) -> Self {
        Self {
            prefixes: Affixes::new(globs.clone().map(|glob| glob.prefix().as_bytes().into())),
            suffixes: Affixes::new(globs.map(reversed_suffix)),
        }
    }

    /// The positions of all globs that may meet `glob`, and of some that cannot, in order.
    pub fn candidates(&self, glob: &Glob) -> Vec<usize> {
        let mut affixes = &self.prefixes;
        let mut ranges = affixes.compatible(glob.prefix().as_bytes());

        // Either end gives a complete answer, so take the one with fewer candidates.
        if total_length(&ranges) > 1 {
            let by_suffix = self.suffixes.compatible(&reversed_suffix(glob));
            if total_length(&by_suffix) < total_length(&ranges) {
                affixes = &self.suffixes;
                ranges = by_suffix;
            }
        }

        let mut positions: Vec<usize> = ranges
            .into_iter()
            .flatten()
            .map(|at| affixes.sorted[at].1)
            .collect();
        positions.sort_unstable();
        positions
    }
}

fn total_length(ranges: &[Range<usize>]) -> usize {
    ranges.iter().map(Range::len).sum()
}

fn reversed_suffix(glob: &Glob) -> Box<[u8]> {
    glob.suffix().bytes().rev().collect()
}

impl Affixes {
    fn new(keys: impl Iterator<Item = Box<[u8]>>) -> Self {
        let mut sorted: Vec<(Box<[u8]>, usize)> = keys.zip(0..).collect();
        sorted.sort_unstable();

        let mut lengths: Vec<usize> = sorted.iter().map(|(key, _)| key.len()).collect();
        lengths.sort_unstable();
        lengths.dedup();

        Self { sorted, lengths }
    }

    /// The keys that `key` starts with, and those that start with it.
    fn compatible(&self, key: &[u8]) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();

        for &length in self
            .lengths
            .iter()
            .take_while(|&&length| length < key.len())
        {
            let start = &key[..length];
            ranges.extend(self.run(start, |other| other == start));
        }
        ranges.extend(self.run(key, |other| other.starts_with(key)));

        ranges
    }

    /// The neighbours in `sorted`, from `first` on, for which `belongs` holds.
    fn run(&self, first: &[u8], belongs: impl Fn(&[u8]) -> bool) -> Option<Range<usize>> {
        let start = self.sorted.partition_point(|(other, _)| **other < *first);
        let (found, _) = self.sorted.get(start)?;
        if !belongs(found) {
            return None;
        }

        let length = self.sorted[start..].partition_point(|(other, _)| belongs(other));
        Some(start..start + length)
    }
}
