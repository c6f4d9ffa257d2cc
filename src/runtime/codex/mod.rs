//! Codex, through `codex exec --json`.
//!
//! It gets no hook. Codex skips one that the user has not trusted, and the only way round that trusts all of theirs.

mod sandbox;

use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

use serde_json::Value;

use self::sandbox::{Sandbox, state_folder};
use super::reply::{has_any, status_after, time_of};
use super::session_log::find_file;
use super::transcript::{CallState, MissingRule, items_of, text_of};
use super::usage::count;
use super::{Call, CallSetup, Outcome, Parser, Runtime, Tokens, Transcript, Usage};
use crate::base::error::Result;

/// Codex gives the cause of a failure only in prose. These are parts of its messages, in lower case.
const QUOTA_PHRASES: [&str; 5] = [
    "usage limit",
    "quota exceeded",
    "out of credits",
    "spend cap",
    "to use codex with your chatgpt plan",
];
const LIMIT_PHRASES: [&str; 2] = ["rate limit", "is at capacity"];
/// The first is what it says for a status of 500.
const SERVER_PHRASES: [&str; 5] = [
    "experiencing high demand",
    "stream disconnected before completion",
    "connection failed",
    "error while reading the server response",
    "request timed out",
];
/// It reports an answer that is too long or was filtered as a stream that broke, though the server did not fail.
const CUT_OFF_PHRASES: [&str; 1] = ["incomplete response returned"];
const LOGIN_PHRASES: [&str; 2] = [
    "missing environment variable",
    "token could not be refreshed",
];

pub struct Adapter;

impl Runtime for Adapter {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn configure(&self, call: &Call<'_>, command: &mut Command) -> Result<CallSetup> {
        let sandbox = Sandbox::read(call.checkout())?;

        command.args(["exec", "--json", "--skip-git-repo-check"]);
        command.args(sandbox.arguments(call)?);
        if call.teammate().is_none() {
            command.args(["--disable", "hooks"]);
        }
        // Without `--cd`, a resumed session works where it began.
        command.arg("--cd").arg(call.folder);

        // A resumed session does not keep its model, so every call names it.
        if let Some(model) = call.model() {
            command.arg(format!("--model={model}"));
        }
        if let Some(effort) = call.effort() {
            command.arg(format!("--config=model_reasoning_effort={effort}"));
        }

        if let Some(session) = call.resume {
            command.args(["resume", &session.id]);
        }
        command.arg("-");
        Ok(CallSetup {
            file: None,
            has_sandbox: sandbox.holds(call),
        })
    }

    /// It is `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`.
    fn session_file(&self, id: &str) -> Option<PathBuf> {
        find_file(
            &state_folder()?.join("sessions"),
            4,
            &format!("-{id}.jsonl"),
        )
    }

    fn parser(&self) -> Box<dyn Parser> {
        Box::<Output>::default()
    }
}

#[derive(Default)]
struct Output {
    /// When the allowances that are used up are renewed. The stream has that only in prose, in local time.
    quota_resets_at: Option<SystemTime>,
}

impl Parser for Output {
    fn event(&mut self, event: &Value, transcript: &mut Transcript) {
        match text_of(&event["type"]) {
            "thread.started" => transcript.name_session(&event["thread_id"]),
            "item.started" => start_item(&event["item"], transcript),
            "item.completed" => complete_item(&event["item"], transcript),
            "error" => read_warning(text_of(&event["message"]), transcript),
            "turn.failed" => transcript.end(outcome_of(text_of(&event["error"]["message"]))),
            "turn.completed" => {
                read_usage(&event["usage"], transcript);
                transcript.end(Outcome::Done);
            }
            _ => {}
        }
    }

    fn error_line(&mut self, line: &str, transcript: &mut Transcript) {
        if line.contains("no rollout found for thread") {
            transcript.end(Outcome::SessionLost);
        }
    }

    fn session_entry(&mut self, entry: &Value, transcript: &mut Transcript) {
        let payload = &entry["payload"];
        if payload["type"] != "token_count" {
            return;
        }

        read_usage(&payload["info"]["total_token_usage"], transcript);
        let limits = &payload["rate_limits"];
        let first = renewal_if_spent(&limits["primary"]);
        self.quota_resets_at = first.max(renewal_if_spent(&limits["secondary"]));
    }

    fn finish(&mut self, _exit_code: Option<i32>, transcript: &mut Transcript) {
        if let CallState::Ended(Outcome::QuotaSpent { resets_at, .. }) = &mut transcript.state {
            *resets_at = self.quota_resets_at;
        }
    }
}

fn start_item(item: &Value, transcript: &mut Transcript) {
    transcript.state = CallState::Working;

    match text_of(&item["type"]) {
        "command_execution" => transcript.act("shell", &without_shell(text_of(&item["command"]))),
        "mcp_tool_call" => transcript.act(text_of(&item["server"]), text_of(&item["tool"])),
        _ => {}
    }
}

fn complete_item(item: &Value, transcript: &mut Transcript) {
    match text_of(&item["type"]) {
        // This is a warning, and no sign that the model has answered.
        "error" => return,
        "agent_message" => transcript.say(text_of(&item["text"])),
        "web_search" => transcript.act("search", text_of(&item["query"])),
        "command_execution" if item["status"] == "declined" => {
            transcript.deny(
                "shell",
                &without_shell(text_of(&item["command"])),
                MissingRule::None,
            );
        }
        "file_change" => {
            for change in items_of(&item["changes"]) {
                transcript.act("patch", text_of(&change["path"]));
            }
        }
        _ => {}
    }
    transcript.state = CallState::Working;
}

/// An `error` event ends nothing. Before a retry, Codex waits for as long as the server asks.
fn read_warning(message: &str, transcript: &mut Transcript) {
    if !message.starts_with("Reconnecting") {
        return;
    }

    if outcome_of(message).is_temporary() {
        transcript.announce_retry();
    }
    transcript.state = CallState::Retrying(message.to_owned());
}

fn outcome_of(message: &str) -> Outcome {
    let status = status_after("status", message);
    let has_lost_server = has_any(message, &SERVER_PHRASES) && !has_any(message, &CUT_OFF_PHRASES);

    if has_any(message, &QUOTA_PHRASES) {
        Outcome::quota_spent(message)
    } else if has_any(message, &LOGIN_PHRASES) {
        Outcome::NotLoggedIn(message.to_owned())
    } else if has_any(message, &LIMIT_PHRASES) {
        Outcome::RateLimited(message.to_owned())
    } else if status.is_none() && has_lost_server {
        Outcome::ServerFailed(message.to_owned())
    } else {
        Outcome::of_request(status, message)
    }
}

fn renewal_if_spent(allowance: &Value) -> Option<SystemTime> {
    let is_spent = allowance["used_percent"].as_f64()? >= 100.0;
    time_of(&allowance["resets_at"]).filter(|_| is_spent)
}

/// The counts are the whole session's, and that of the input holds the cached tokens too.
fn read_usage(usage: &Value, transcript: &mut Transcript) {
    let cache_read = count(&usage["cached_input_tokens"]);
    let cache_write = count(&usage["cache_write_input_tokens"]);
    let input = count(&usage["input_tokens"]);
    let tokens = Tokens {
        input: input.saturating_sub(cache_read).saturating_sub(cache_write),
        output: count(&usage["output_tokens"]),
        cache_read,
        cache_write,
    };

    // The stream and the session's file both give them, and either may be behind.
    let earlier = transcript.earlier_totals.tokens;
    if tokens.total() <= (earlier + transcript.usage.tokens).total() {
        return;
    }

    transcript.totals = Usage::of_tokens(tokens);
    transcript.set_usage(Usage::of_tokens(tokens - earlier));
}

/// The script of a command such as `/bin/bash -lc 'cargo test'`. Any other command stands for itself.
fn without_shell(command: &str) -> String {
    match shlex::split(command).as_deref() {
        Some([_, option, script]) if option == "-lc" || option == "-c" => script.clone(),
        _ => command.to_owned(),
    }
}
