//! Reads what `claude -p --output-format json` prints.

use serde::Deserialize;
use serde_json::Value;

use crate::base::text::{backticked, one_line};

/// The fields of a tool's input that say what the call was aimed at.
const TARGET_FIELDS: [&str; 4] = ["file_path", "notebook_path", "command", "url"];

/// The client's account of how one task went.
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
    /// The result is the whole output, or else the last line that holds one.
    pub fn find(output: &str) -> Option<Self> {
        Self::parse(output).or_else(|| output.lines().rev().find_map(Self::parse))
    }

    /// Reads one JSON value: the result itself or, under `--verbose`, a list of messages that has it.
    fn parse(text: &str) -> Option<Self> {
        let messages = match serde_json::from_str(text).ok()? {
            Value::Array(messages) => messages,
            message => vec![message],
        };
        let result = messages.iter().rfind(|message| is_result(message))?;
        Self::deserialize(result).ok()
    }

    pub fn message(&self) -> &str {
        self.result.as_deref().unwrap_or_default().trim()
    }

    pub fn cost(&self) -> f64 {
        self.total_cost_usd.unwrap_or_default().max(0.0)
    }

    /// What went wrong, in the client's words.
    pub fn error(&self) -> Option<String> {
        let subtype = self.subtype.as_deref();
        let error_subtype = subtype.filter(|subtype| subtype.starts_with("error"));
        if self.is_error != Some(true) && error_subtype.is_none() {
            return None;
        }

        let mut parts = Vec::from_iter(error_subtype);
        parts.extend(self.errors.iter().flatten().filter_map(Value::as_str));
        parts.push(self.message());
        parts.retain(|part| !part.is_empty());
        Some(parts.join(": "))
    }

    /// Each denied call, as its tool and what it was aimed at.
    pub fn denials(&self) -> Vec<String> {
        let denials = self.permission_denials.iter().flatten();
        denials.map(describe_denial).collect()
    }
}

fn is_result(message: &Value) -> bool {
    message["is_error"].is_boolean() || message["result"].is_string()
}

fn describe_denial(denial: &Value) -> String {
    let tool = denial["tool_name"].as_str().unwrap_or("a tool");
    let input = &denial["tool_input"];

    match TARGET_FIELDS.iter().find_map(|field| input[field].as_str()) {
        Some(target) => format!("{tool} {}", backticked(one_line(target))),
        None => tool.to_owned(),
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
