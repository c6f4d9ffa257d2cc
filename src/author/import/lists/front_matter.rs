//! The keys at the top of a GSD plan or a Spec Kitty work package.
//!
//! Each key is parsed by itself. Models write this YAML, and a stray colon under a key that the
//! import has no use for must not cost it the others.

use super::markdown::{Document, Line};
use super::{Dependency, Place, limits};
use crate::author::import::parse_yaml;
use crate::base::error::Result;
use crate::base::source::Source;
use crate::base::text::same_name;

pub struct Field {
    place: Place,
    key: &'static str,
    /// The lines of the key and its value.
    text: String,
}

/// The top-level key with a name, in any spelling of it.
pub fn field(document: &Document, key: &'static str) -> Option<Field> {
    let mut positions = document.front_matter.clone();
    let start = positions.find(|&position| {
        key_of(&document.lines[position]).is_some_and(|found| same_name(found, key))
    })?;
    let next_key = positions.find(|&position| key_of(&document.lines[position]).is_some());

    Some(Field {
        place: document.place(start),
        key,
        text: document.text(start..next_key.unwrap_or(document.front_matter.end)),
    })
}

/// The ids that a task waits for, each with its place. Writers mix up the key's names, and may have several.
pub fn dependencies(document: &Document) -> Result<Vec<Dependency>> {
    let mut dependencies = Vec::new();
    for key in ["dependencies", "depends_on", "depends", "blocked_by"] {
        let Some(field) = field(document, key) else {
            continue;
        };
        dependencies.extend(field.ids()?.into_iter().map(|id| Dependency {
            id,
            place: field.place.clone(),
        }));
    }
    Ok(dependencies)
}

/// The value of a key that holds one text.
pub fn text(document: &Document, key: &'static str) -> Option<String> {
    field(document, key)?.values().ok()?.into_iter().next()
}

impl Field {
    /// The items of a list. One value is a list of one, and no value is an empty list.
    pub fn values(&self) -> Result<Vec<String>> {
        let key = self.key;
        let problem =
            format!("`{key}` cannot be read as YAML; write it as `{key}: [\"a\", \"b\"]`");
        self.parse().ok_or_else(|| self.place.error(problem))
    }

    /// The values as ids, of which one value may hold several: `WP01, WP02`.
    fn ids(&self) -> Result<Vec<String>> {
        let values = self.values()?;
        let ids = values.iter().flat_map(|value| value.split(','));
        let ids = ids.map(str::trim).filter(|id| !id.is_empty());
        let ids: Vec<String> = ids.map(str::to_owned).collect();

        limits::ensure_dependencies(ids.len(), &self.place)?;
        Ok(ids)
    }

    fn parse(&self) -> Option<Vec<String>> {
        let parse = |text: &str| parse_yaml(&Source::new(self.key, text)).ok()?;
        let mut root = parse(&self.text)?;

        // A list may stand in quotes: `'[WP01]'`.
        let quoted = root.pairs().first()?.value.text().map(str::trim);
        if let Some(list) = quoted.filter(|text| text.starts_with('[') && text.ends_with(']')) {
            root = parse(&format!("{}: {list}", self.key))?;
        }

        let mut values = Vec::new();
        for item in root.pairs().first()?.value.items() {
            if !item.is_null() {
                values.push(item.text()?.trim().to_owned());
            }
        }
        values.retain(|value| !value.is_empty() && !value.eq_ignore_ascii_case("none"));
        Some(values)
    }
}

fn key_of(line: &Line) -> Option<&str> {
    let (key, _) = line.text.split_once(':')?;
    let key = key.trim_matches(['"', '\'']);
    key.starts_with(char::is_alphabetic).then_some(key)
}
