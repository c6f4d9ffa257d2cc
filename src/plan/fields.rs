//! Matches the keys of one mapping to the known ones, and reads their values.

use rustc_hash::FxHashSet;

use super::keys::{self, InvalidKeys, Key, KeySpans, Keys};
use super::reader::Reader;
use crate::base::finding::ReadError;
use crate::base::source::Span;
use crate::base::text::{backticked, backticked_list};
use crate::base::yaml::{Node, Pair, Value};

/// One mapping of a plan, from which values are taken by key.
pub struct Fields<'a> {
    reader: &'a mut Reader,
    keys: &'static Keys,
    /// What a finding about a missing key marks.
    span: Span,
    /// The known keys that are given, each with the pair that counts.
    pairs: Vec<(Key, &'a Pair)>,
    pub invalid_keys: InvalidKeys,
}

impl<'a> Fields<'a> {
    /// Reports the keys that are unknown or repeated. `None` if the node is no mapping.
    pub fn new(reader: &'a mut Reader, node: &'a Node, keys: &'static Keys) -> Option<Self> {
        let Value::Map(pairs) = &node.value else {
            let examples = backticked_list(keys.names().take(3), "and");
            let help = format!("write it as `key: value` lines, with keys such as {examples}");
            return reader.mismatch(node, &format!("{} is a mapping", keys.noun), Some(help));
        };

        // A mapping is marked by its first key and not by all its lines, unless `<<` brought that
        // key in from elsewhere.
        let span = match pairs.first() {
            Some(first) if node.span.range().contains(&first.key.span.start()) => first.key.span,
            _ => node.span,
        };
        let mut fields = Self {
            reader,
            keys,
            span,
            pairs: Vec::with_capacity(pairs.len().min(keys.known.len())),
            invalid_keys: InvalidKeys::default(),
        };

        let mut unknown = Vec::new();
        for pair in pairs.iter() {
            let Some(name) = fields.name_of(pair) else {
                continue;
            };
            match keys.find(name) {
                Some(key) => fields.insert(key, pair),
                None => unknown.push((name, pair)),
            }
        }

        if !unknown.is_empty() {
            let mut given = given_keys(pairs, keys);
            for (name, pair) in unknown {
                if fields.reader.is_over_limit {
                    return None;
                }
                fields.report_unknown(name, pair, &mut given);
            }
        }

        Some(fields)
    }

    pub fn key_span(&self, key: Key) -> Option<Span> {
        self.pair(key).map(|pair| pair.key.span)
    }

    pub fn key_spans(&self) -> KeySpans {
        let pairs = self.pairs.iter();
        KeySpans(pairs.map(|(key, pair)| (*key, pair.key.span)).collect())
    }

    /// A single value. An empty key is the same as none.
    pub fn optional<T>(
        &mut self,
        key: Key,
        read: fn(&mut Reader, &Node) -> Option<T>,
    ) -> Option<T> {
        let node = &self.pair(key)?.value;
        if node.is_null() {
            return None;
        }

        self.read(key, |reader| read(reader, node))
    }

    /// A single value, which is reported if it is missing or blank.
    pub fn required<T>(
        &mut self,
        key: Key,
        read: fn(&mut Reader, &Node) -> Option<T>,
    ) -> Option<T> {
        if self.pair(key).is_some_and(|pair| !is_blank(&pair.value)) {
            return self.optional(key, read);
        }

        // A misspelt key has been reported already.
        if !self.invalid_keys.has(key) {
            let span = self.key_span(key).unwrap_or(self.span);
            let finding = ReadError::Shape
                .at(span, format!("{} needs `{key}`", self.keys.noun))
                .help(format!("add `{key}:` with a value"));
            self.reader.report(finding);
        }

        None
    }

    /// Like [`Self::list`], where a missing key leaves the list to the pattern.
    pub fn optional_list<I: IntoIterator>(
        &mut self,
        key: Key,
        read: fn(&mut Reader, &Node) -> I,
    ) -> Option<Vec<I::Item>> {
        self.pair(key).map(|_| self.list(key, read))
    }

    /// A list, or one value in place of a list. An empty or missing key is an empty list.
    pub fn list<I: IntoIterator>(
        &mut self,
        key: Key,
        read: fn(&mut Reader, &Node) -> I,
    ) -> Vec<I::Item> {
        let Some(pair) = self.pair(key) else {
            return Vec::new();
        };
        let items = pair.value.items();

        let mut values = Vec::with_capacity(items.len());
        for item in items {
            if self.reader.is_over_limit {
                break;
            }
            values.extend(self.read(key, |reader| read(reader, item)));
        }

        values
    }

    /// Runs `read` on a value of `key`, and marks the key as invalid if any of it was unusable.
    fn read<T>(&mut self, key: Key, read: impl FnOnce(&mut Reader) -> T) -> T {
        let outer_key = self.reader.key.replace(key);
        let errors_before = self.reader.errors;

        let value = read(self.reader);

        let errors = self.reader.errors;
        if errors.values > errors_before.values {
            self.invalid_keys.add(key);
        }
        if errors.exclusions > errors_before.exclusions && key == Key::ExclusiveWrite {
            self.invalid_keys.add(Key::Exclusions);
        }

        // The errors are now in this mapping's `invalid_keys`, and must not also count against
        // the list that holds the mapping.
        self.reader.errors = errors_before;
        self.reader.key = outer_key;
        value
    }

    fn pair(&self, key: Key) -> Option<&'a Pair> {
        let (_, pair) = self.pairs.iter().find(|(given, _)| *given == key)?;
        Some(pair)
    }

    /// The name of a pair's key. `None` if the key is the writer's own, or has been reported.
    fn name_of(&mut self, pair: &'a Pair) -> Option<&'a str> {
        let Some(written) = pair.key.text() else {
            return self.reader.mismatch(&pair.key, "a key is a word", None);
        };

        let name = written.trim();
        if keys::is_ignored(name) {
            return None;
        }

        if written.starts_with('\u{a0}') {
            let message =
                "this line is indented with a no-break space, and YAML allows only spaces";
            let finding = ReadError::Syntax.at(pair.key.span, message);
            self.reader.report(finding.help("indent with spaces"));
            return None;
        }

        Some(name)
    }

    /// Keeps the pair of a known key, and reports a key that one mapping gives twice.
    fn insert(&mut self, key: Key, pair: &'a Pair) {
        let Some((_, kept)) = self.pairs.iter_mut().find(|(given, _)| *given == key) else {
            self.pairs.push((key, pair));
            return;
        };

        // A pair that `<<` brings in gives way to the one that came before it.
        let first = *kept;
        if first.mapping != pair.mapping || first.key.span == pair.key.span {
            return;
        }
        *kept = pair;

        let finding = ReadError::Shape
            .at(pair.key.span, format!("`{key}` is given twice"))
            .label("again")
            .related(first.key.span, "first given here")
            .help("YAML would keep one and drop the other; join them, or remove one");
        self.reader.report(finding);
        self.invalidate(key);
    }

    /// Reports an unknown key. The key that its fix would write is added to `given`, so that no
    /// two fixes write the same one.
    fn report_unknown(&mut self, name: &str, pair: &Pair, given: &mut FxHashSet<(usize, Key)>) {
        let keys = self.keys;
        let meant = keys.guess(name);

        let message = format!("{} is not a key of {}", backticked(name), keys.noun);
        let finding = ReadError::Shape
            .at(pair.key.span, message)
            .label("unknown key");
        let finding = match meant {
            Some(key) if !given.insert((pair.mapping, key)) => finding.help(format!(
                "did you mean `{key}`? It is given too, so join the two"
            )),
            _ => finding.suggest(meant.map(Key::name), || list_of_keys(keys)),
        };
        self.reader.report(finding);

        if let Some(key) = meant {
            self.invalidate(key);
        }
    }

    /// Marks a key whose whole value may have been lost.
    fn invalidate(&mut self, key: Key) {
        self.invalid_keys.add(key);
        if key == Key::ExclusiveWrite {
            self.invalid_keys.add(Key::Exclusions);
        }
    }
}

/// The known keys among `pairs`, each with the start of the mapping that wrote it.
fn given_keys(pairs: &[Pair], keys: &Keys) -> FxHashSet<(usize, Key)> {
    let mut given = FxHashSet::default();
    for pair in pairs {
        if let Some(key) = pair.key.text().and_then(|name| keys.find(name)) {
            given.insert((pair.mapping, key));
        }
    }
    given
}

fn list_of_keys(keys: &Keys) -> String {
    let names: Vec<&str> = keys.names().collect();
    let names = names.join(", ");
    format!("the keys are {names}; start a key of your own with `x-`")
}

fn is_blank(node: &Node) -> bool {
    node.is_null() || node.text().is_some_and(|text| text.trim().is_empty())
}
