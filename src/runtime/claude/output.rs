//! Reads what `claude -p --output-format json` prints.

use serde::Deserialize;
use serde_json::Value;

use crate::base::text::{backticked, one_line};

#[derive(Debug, Deserialize)]
pub struct Reply {
    is_error: Option<bool>,
    subtype: Option<String>,
    /// The last message.
    result: Option<String>,
    errors: Option<Vec<Value>>,
    total_cost_usd: Option<f64>,
    permission_denials: Option<Vec<Value>>,
}

impl Reply {
    /// The result is the whole output, the last item of a list (under `--verbose`), or the last line that holds one.
    pub fn find(output: &str) -> Option<Self> {
        let read = |text: &str| {
            let messages = match serde_json::from_str(text).ok()? {
                Value::Array(messages) => messages,
                message => vec![message],
            };
            let is_result = |message: &&Value| {
                message["is_error"].is_boolean() || message["result"].is_string()
            };
            Self::deserialize(messages.iter().rfind(is_result)?).ok()
        };
        read(output).or_else(|| output.lines().rev().find_map(read))
    }

    pub fn message(&self) -> &str {
        self.result.as_deref().unwrap_or_default().trim()
    }

    pub fn cost(&self) -> f64 {
        self.total_cost_usd.unwrap_or_default().max(0.0)
    }

    /// What went wrong, in the client's words.
    pub fn error(&self) -> Option<String> {
        let subtype = self
            .subtype
            .as_deref()
            .filter(|subtype| subtype.starts_with("error"));
        let errors = self.errors.iter().flatten().filter_map(Value::as_str);
        let parts = subtype
            .into_iter()
            .chain(errors)
            .chain([self.message()])
            .filter(|part| !part.is_empty());
        (self.is_error == Some(true) || subtype.is_some())
            .then(|| parts.collect::<Vec<_>>().join(": "))
    }

    /// Each denied call, as its tool and what it was aimed at.
    pub fn denials(&self) -> Vec<String> {
        let describe = |denial: &Value| {
            let fields = ["file_path", "notebook_path", "command", "url"];
            let target = fields
                .iter()
                .find_map(|field| denial["tool_input"][field].as_str());
            let tool = denial["tool_name"].as_str().unwrap_or("a tool");
            target.map_or_else(
                || tool.to_owned(),
                |target| format!("{tool} {}", backticked(one_line(target))),
            )
        };
        self.permission_denials
            .iter()
            .flatten()
            .map(describe)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_is_found_in_each_form_and_in_nothing_else() {
        for (output, expected) in [
            ("{\n\"is_error\": false,\n\"result\": \"ok\"\n}", Some("ok")),
            (
                r#"[{"type": "system"}, {"type": "result", "result": "ok"}]"#,
                Some("ok"),
            ),
            (
                "a warning\n{\"result\": \"ok\"}\n{\"type\": \"other\"}\n",
                Some("ok"),
            ),
            ("", None),
            ("{}", None),
            ("[true, \"success\"]", None),
            (r#"{"result": "ok", "is_error": "yes"}"#, None),
            (r#"{"result": "cut sho"#, None),
        ] {
            assert_eq!(
                Reply::find(output).as_ref().map(Reply::message),
                expected,
                "{output}"
            );
        }
    }
}
