//! JSON-RPC messages on a stream, each behind a `Content-Length` header.
//!
//! The `lsp-server` crate would abort on a wrong `Content-Length`, and cannot give the answer with a null `id` that
//! the protocol asks for when a message is not JSON.

use std::borrow::Cow;
use std::io::{self, BufRead, Read, Write};

use regex::Captures;
use serde::Serialize;
use serde_json::{Value, json};

use crate::base::text::pattern;

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
pub const SERVER_NOT_INITIALIZED: i32 = -32002;

/// A JSON escape: of a backslash, of a whole surrogate pair or, in the group, of half of one.
const SURROGATE_ESCAPE: &str = r"\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|(\\u[dD][89a-fA-F][[:xdigit:]]{2})";

/// What the editor sent.
pub enum Incoming {
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    /// The server asks nothing, so it has no use for an answer.
    Response,
    /// `id` is null if the message has none that can be answered.
    Invalid {
        id: Value,
        refusal: Refusal,
    },
}

/// Why a request gets no result.
#[derive(Serialize)]
pub struct Refusal {
    code: i32,
    message: String,
}

impl Refusal {
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
        }
    }
}

/// `None` when the input ends.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let Some(length) = read_content_length(input)? else {
        return Ok(None);
    };

    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    if (body.len() as u64) < length {
        return Ok(None);
    }

    Ok(Some(match parse(&body) {
        Ok(message) => classify(message),
        Err(cause) => Incoming::Invalid {
            id: Value::Null,
            refusal: Refusal::new(PARSE_ERROR, format!("the message is not JSON: {cause}")),
        },
    }))
}

/// Reads up to the end of the next header that has a length.
fn read_content_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut bytes = Vec::new();
        if input.read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }

        let line = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
        if length.is_some() && line.trim().is_empty() {
            return Ok(length);
        }
        // After a message whose length was wrong, what is left of it comes before the name.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        }
    }
}

fn parse(body: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(body).or_else(|_| {
        let text = String::from_utf8_lossy(body);
        serde_json::from_str(&without_half_pairs(&text))
    })
}

/// An editor that counts in UTF-16 can hold half an emoji, which JSON allows and a Rust string does not. The
/// replacement character takes its place, and is as long.
fn without_half_pairs(json: &str) -> Cow<'_, str> {
    pattern(SURROGATE_ESCAPE).replace_all(json, |escape: &Captures| match escape.get(1) {
        Some(_) => '\u{fffd}'.to_string(),
        None => escape[0].to_owned(),
    })
}

fn classify(mut message: Value) -> Incoming {
    let method = message["method"].as_str().map(str::to_owned);
    let id = message.get("id").cloned();
    let is_answer = message.get("result").is_some() || message.get("error").is_some();
    let params = message
        .get_mut("params")
        .map(Value::take)
        .unwrap_or_default();

    match (method, id) {
        (Some(method), None) => Incoming::Notification { method, params },
        (Some(method), Some(id)) if is_id(&id) => Incoming::Request { id, method, params },
        (None, _) if is_answer => Incoming::Response,
        (_, id) => Incoming::Invalid {
            id: id.filter(is_id).unwrap_or_default(),
            refusal: Refusal::new(
                INVALID_REQUEST,
                "a request has a `method`, and a number or a string as its `id`",
            ),
        },
    }
}

fn is_id(id: &Value) -> bool {
    id.is_number() || id.is_string()
}

pub fn respond(
    output: &mut impl Write,
    id: Value,
    answer: Result<Value, Refusal>,
) -> io::Result<()> {
    let message = match answer {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(error) => json!({"jsonrpc": "2.0", "id": id, "error": error}),
    };
    write(output, &message)
}

pub fn notify(output: &mut impl Write, method: &str, params: impl Serialize) -> io::Result<()> {
    let message = json!({"jsonrpc": "2.0", "method": method, "params": params});
    write(output, &message)
}

fn write(output: &mut impl Write, message: &Value) -> io::Result<()> {
    let body = serde_json::to_string(message)?;
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
