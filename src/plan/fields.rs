//! Matches the keys of one mapping to the known ones.

use rustc_hash::FxHashSet;

use super::InvalidKeys;
use super::keys::{self, Keys};
use super::values::Reader;
use crate::base::finding::ReadError;
use crate::base::source::Span;
use crate::base::text::{backticked, backticked_list, nearest, same_name};
use crate::base::yaml::{Node, Pair, Value};
use crate::plan::Key;

pub struct Fields<'a> {
    pub reader: &'a mut Reader,
    keys: &'static Keys,
    span: Span,
    /// One slot for each known key.
    pairs: Vec<Option<&'a Pair>>,
    pub invalid_keys: InvalidKeys,
}

impl<'a> Fields<'a> {
    pub fn new(reader: &'a mut Reader, node: &'a Node, keys: &'static Keys) -> Option<Self> {
        let Value::Map(pairs) = &node.value else {
            let help = || {
                format!(
                    "write it as `key: value` lines, with keys such as {}",
                    backticked_list(&keys.known[..3], "and")
                )
            };
            return reader.mismatch(node, &format!("{} is a mapping", keys.of), Some(help()));
        };
        // A block mapping is marked by its first key, not by all its lines.
        let span = pairs
            .first()
            .map(|pair| pair.key.span)
            .filter(|key| node.span.range().contains(&key.start()));
        let span = span.unwrap_or(node.span);
        let mut fields = Self {
            reader,
            keys,
            span,
            pairs: vec![None; keys.known.len()],
            invalid_keys: InvalidKeys::default(),
        };
        let mut unknown = Vec::new();
        pairs
            .iter()
            .for_each(|pair| fields.place(pair, &mut unknown));
        if !unknown.is_empty() {
            let slot =
                |pair: &Pair| Some((pair.mapping, keys.known[keys.position(pair.key.text()?)?]));
            let mut given = pairs.iter().filter_map(slot).collect();
            for (name, pair) in unknown {
                if fields.reader.is_over_limit {
                    return None;
                }
                fields.unknown(name, pair, &mut given);
            }
        }
        Some(fields)
    }

    fn place(&mut self, pair: &'a Pair, unknown: &mut Vec<(&'a str, &'a Pair)>) {
        let Some(name) = pair.key.text().map(str::trim) else {
            self.reader
                .mismatch::<()>(&pair.key, "a key is a word", None);
            return;
        };
        if keys::is_ignored(name) {
            return;
        }
        if pair.key.text().is_some_and(|key| key.starts_with('\u{a0}')) {
            let finding = ReadError::Syntax.at(
                pair.key.span,
                "this line is indented with a no-break space, and YAML allows only spaces",
            );
            return self.reader.report(finding.help("indent with spaces"));
        }
        let known = self.keys.known;
        let Some(slot) = self.keys.position(name) else {
            return unknown.push((name, pair));
        };
        match self.pairs[slot] {
            None => self.pairs[slot] = Some(pair),
            Some(first) if first.mapping == pair.mapping && first.key.span != pair.key.span => {
                let finding =
                    ReadError::Shape.at(pair.key.span, format!("`{}` is given twice", known[slot]));
                let help = "YAML would keep one and drop the other; join them, or remove one";
                self.reader.report(
                    finding
                        .label("again")
                        .related(first.key.span, "first given here")
                        .help(help),
                );
                self.pairs[slot] = Some(pair);
                self.doubt(known[slot]);
            }
            Some(_) => {}
        }
    }

    /// `given` has the known keys of each mapping, with those that a fix would make.
    fn unknown(&mut self, name: &str, pair: &Pair, given: &mut FxHashSet<(usize, &str)>) {
        let Keys {
            of,
            known,
            elsewhere,
        } = self.keys;
        let renamed = elsewhere
            .iter()
            .find(|(other, _)| same_name(other, name))
            .map(|(_, key)| *key);
        let meant = renamed.or_else(|| nearest(name, known.iter().copied()));
        let finding = ReadError::Shape
            .at(
                pair.key.span,
                format!("{} is not a key of {of}", backticked(name)),
            )
            .label("unknown key");
        let all = || {
            format!(
                "the keys are {}; start a key of your own with `x-`",
                known.join(", ")
            )
        };
        self.reader.report(match meant {
            Some(key) if !given.insert((pair.mapping, key)) => finding.help(format!(
                "did you mean `{key}`? It is given too, so join the two"
            )),
            _ => finding.suggest(meant, all),
        });
        if let Some(key) = meant {
            self.doubt(key);
        }
    }

    fn doubt(&mut self, key: &'static str) {
        self.invalid_keys
            .add(key.parse().expect("each known key is a `Key`"));
        if key == "exclusive_write" {
            self.invalid_keys.add(Key::Exclusions);
        }
    }

    fn pair(&self, key: &str) -> Option<&'a Pair> {
        self.pairs[self
            .keys
            .known
            .iter()
            .position(|known| *known == key)
            .expect("the reader asks only for known keys")]
    }

    pub fn key_span(&self, key: &str) -> Option<Span> {
        self.pair(key).map(|pair| pair.key.span)
    }

    /// A single value. An empty key is the same as none.
    pub fn optional<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&mut Reader, &Node) -> Option<T>,
    ) -> Option<T> {
        let node = &self.pair(key).filter(|pair| !pair.value.is_null())?.value;
        self.read(key, |reader| read(reader, node))
    }

    pub fn required<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&mut Reader, &Node) -> Option<T>,
    ) -> Option<T> {
        let is_blank =
            |node: &Node| node.is_null() || node.text().is_some_and(|text| text.trim().is_empty());
        if self.pair(key).is_some_and(|pair| !is_blank(&pair.value)) {
            return self.optional(key, read);
        }
        if !self
            .invalid_keys
            .has(key.parse().expect("each known key is a `Key`"))
        {
            let finding = ReadError::Shape.at(
                self.key_span(key).unwrap_or(self.span),
                format!("{} needs `{key}`", self.keys.of),
            );
            self.reader
                .report(finding.help(format!("add `{key}:` with a value")));
        }
        None
    }

    /// A list, or one value in place of a list. An empty key is an empty list.
    pub fn list<T, I>(
        &mut self,
        key: &'static str,
        mut read: impl FnMut(&mut Reader, &Node) -> I,
    ) -> Option<Vec<T>>
    where
        I: IntoIterator<Item = T>,
    {
        let items = self.pair(key)?.value.items();
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            if self.reader.is_over_limit {
                break;
            }
            values.extend(self.read(key, |reader| read(reader, item)));
        }
        Some(values)
    }

    fn read<T>(&mut self, key: &'static str, read: impl FnOnce(&mut Reader) -> T) -> T {
        let (outer_key, outer_losses) = (self.reader.key, self.reader.losses);
        self.reader.key = key;
        let value = read(self.reader);
        if self.reader.losses.values > outer_losses.values {
            self.invalid_keys
                .add(key.parse().expect("each known key is a `Key`"));
        }
        if self.reader.losses.carve_outs > outer_losses.carve_outs && key == "exclusive_write" {
            self.invalid_keys.add(Key::Exclusions);
        }
        // What an inner mapping lost is in its own `unread`, and is no loss to the list that holds it.
        (self.reader.key, self.reader.losses) = (outer_key, outer_losses);
        value
    }
}
