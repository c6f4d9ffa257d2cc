//! Reads a task's `metadata`, which may hold anything and is passed on as JSON.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::reader::Reader;
use crate::base::finding::ReadError;
use crate::base::text::backticked;
use crate::base::yaml::{Node, Pair, Value};

impl Reader {
    pub fn metadata(&mut self, node: &Node) -> Option<Box<Map<String, Json>>> {
        match self.json(node) {
            Json::Object(object) => Some(Box::new(object)),
            _ => self.mismatch(node, "`metadata` is a mapping", None),
        }
    }

    fn json(&mut self, node: &Node) -> Json {
        match &node.value {
            _ if node.is_null() => Json::Null,
            Value::Text { text, plain: true } => plain_scalar(text),
            Value::Text { text, plain: false } => Json::from(&**text),
            Value::List(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Map(pairs) => Json::Object(self.json_object(pairs)),
            Value::Empty | Value::Broken | Value::Unquoted(_) => Json::Null,
        }
    }

    fn json_object(&mut self, pairs: &[Pair]) -> Map<String, Json> {
        let mut object = Map::new();
        let mut key_spans = FxHashMap::default();

        for pair in pairs {
            let Some(key) = self.text(&pair.key) else {
                continue;
            };

            let earlier = key_spans.insert((key.value.clone(), pair.mapping), key.span);
            if earlier.is_some_and(|earlier| earlier != key.span) {
                let message = format!("{} is given twice", backticked(&key.value));
                self.report(ReadError::Shape.at(key.span, message).help("remove one"));
            }

            // A mapping's own pairs come first, and win over those that `<<` brings in.
            let value = self.json(&pair.value);
            object.entry(key.value).or_insert(value);
        }

        object
    }
}

/// A number or a boolean if JSON writes it back the same, so that `01` and `1.10` stay as typed.
fn plain_scalar(text: &str) -> Json {
    if let Ok(value @ (Json::Bool(_) | Json::Number(_))) = serde_json::from_str(text)
        && serde_json::to_string(&value).is_ok_and(|written| written == text)
    {
        return value;
    }

    Json::from(text)
}
