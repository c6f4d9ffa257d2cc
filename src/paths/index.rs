//! Finds the few globs of a large set that can meet a given one, by their literal starts and ends.

use std::ops::Range;

use super::Glob;

#[derive(Clone, Debug)]
pub struct Index {
    prefixes: Affixes,
    /// Reversed, so that they sort and compare as prefixes do.
    suffixes: Affixes,
}

#[derive(Clone, Debug)]
struct Affixes {
    sorted: Vec<(Box<[u8]>, usize)>,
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
        let size = |ranges: &[Range<usize>]| ranges.iter().map(Range::len).sum::<usize>();
        let (mut affixes, mut ranges) = (
            &self.prefixes,
            self.prefixes.compatible(glob.prefix().as_bytes()),
        );
        if size(&ranges) > 1 {
            let by_suffix = self.suffixes.compatible(&reversed_suffix(glob));
            if size(&by_suffix) < size(&ranges) {
                (affixes, ranges) = (&self.suffixes, by_suffix);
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
        let run = |first: &[u8], belongs: &dyn Fn(&[u8]) -> bool| {
            let start = self.sorted.partition_point(|(other, _)| **other < *first);
            let rest = &self.sorted[start..];
            let is_empty = rest.first().is_none_or(|(other, _)| !belongs(other));
            start..if is_empty {
                start
            } else {
                start + rest.partition_point(|(other, _)| belongs(other))
            }
        };
        let shorter = self
            .lengths
            .iter()
            .take_while(|&&length| length < key.len())
            .map(|&length| &key[..length]);
        let equal_to_start = shorter.map(|start| run(start, &|other| other == start));
        equal_to_start
            .chain([run(key, &|other| other.starts_with(key))])
            .filter(|range| !range.is_empty())
            .collect()
    }
}
