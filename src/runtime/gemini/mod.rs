//! Gemini CLI, through `gemini --output-format stream-json`.
//!
//! It gets no hook. Gemini CLI takes one only from a settings file of the user's or of a project that they trust.

mod policy;
mod user_settings;

use std::mem;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use self::user_settings::{UserSettings, state_folder};
use super::call::escape_at_signs;
use super::lines::LONGEST_LINE;
use super::reply::{has_any, status_after};
use super::session_log::find_file;
use super::transcript::{MissingRule, text_of};
use super::usage::count;
use super::{Call, CallSetup, Outcome, Parser, Runtime, Tokens, Transcript, Usage};
use crate::base::error::Result;

/// The exit code when it has no login. It prints no event then.
const NO_LOGIN: i32 = 41;

/// Parts of its messages, in lower case, for a connection that is refused, lost in an answer, or closed in one.
const LOST_PHRASES: [&str; 3] = [
    "fetch failed",
    "error: terminated",
    "incomplete json segment",
];

pub struct Adapter;

impl Runtime for Adapter {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn configure(&self, call: &Call<'_>, command: &mut Command) -> Result<CallSetup> {
        let users = UserSettings::read(call.checkout())?;
        let policy_file = call.temp_folder.join("policy.toml");

        // `--skip-trust` lets it work in a new folder, and switches on none of the project's settings or hooks.
        command.args(["--output-format", "stream-json", "--skip-trust"]);
        if users.is_trusted {
            command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        }
        command.args(["--approval-mode", "default"]);
        for policy in users.policies.iter().chain([&policy_file]) {
            command.arg("--policy").arg(policy);
        }

        // A resumed session does not keep its model, so every call names it.
        if let Some(model) = call.model() {
            command.arg(format!("--model={model}"));
        }
        if let Some(session) = call.resume {
            command.args(["--resume", &session.id]);
        }
        command.args(["--prompt", ""]);

        Ok(CallSetup {
            file: Some((policy_file, policy::of_call(call, &users.extension_rules))),
            has_sandbox: users.has_sandbox,
        })
    }

    /// `@name` would pull in a file or call a subagent, even inside a word.
    fn prompt(&self, call: &Call<'_>) -> String {
        escape_at_signs(&call.prompt_with_role(), |_, _| true)
    }

    /// It is `tmp/PROJECT/chats/session-TIME-ID.jsonl`, with only the start of the id.
    fn session_file(&self, id: &str) -> Option<PathBuf> {
        let ending = format!("-{}.jsonl", id.get(..8)?);
        find_file(&state_folder()?.join("tmp"), 3, &ending)
    }

    fn parser(&self) -> Box<dyn Parser> {
        Box::<Output>::default()
    }
}

#[derive(Default)]
struct Output {
    /// The pieces of the message that is coming in.
    message: String,
    /// An error that the agent has not gone on from. The result that follows may still claim success.
    last_error: Option<String>,
    failure: RequestFailure,
    /// The session's file has an answer again each time that it changes.
    counted_answer: String,
    /// Whether the result has come, with the tokens of the whole call.
    has_totals: bool,
    /// The message of a result that reports an error.
    failed_with: Option<String>,
    /// The last two lines of the standard error, which is all that it says of a missing login.
    last_lines: [String; 2],
}

/// What the standard error says of the last request that failed. The stream has only its message.
#[derive(Default)]
struct RequestFailure {
    status: Option<u64>,
    is_quota: bool,
    resets_at: Option<SystemTime>,
}

impl Parser for Output {
    fn event(&mut self, event: &Value, transcript: &mut Transcript) {
        match text_of(&event["type"]) {
            "init" => transcript.name_session(&event["session_id"]),
            "message" if event["role"] == "assistant" => {
                transcript.hear_answer();
                self.last_error = None;
                if self.message.len() < LONGEST_LINE {
                    self.message.push_str(text_of(&event["content"]));
                }
            }
            "tool_use" => self.read_tool_call(event, transcript),
            "tool_result" => self.read_tool_result(event, transcript),
            "error" if event["severity"] == "error" => {
                self.last_error = Some(text_of(&event["message"]).to_owned());
            }
            "result" => self.read_result(event, transcript),
            _ => {}
        }
    }

    fn error_line(&mut self, line: &str, transcript: &mut Transcript) {
        if line.starts_with("Error resuming session") {
            transcript.end(Outcome::SessionLost);
        } else if announces_retry(line) {
            transcript.back_off(line);
        } else if line.starts_with("Error when talking to Gemini API") {
            self.failure = RequestFailure {
                is_quota: line.contains("TerminalQuotaError"),
                ..RequestFailure::default()
            };
        } else if line.starts_with("status:") {
            self.failure.status = status_after("status", line);
        } else if let Some(number) = line.strip_prefix("retryDelayMs: ") {
            // The cast cuts the wait to a length that can be added to any time.
            let milliseconds = number.trim_end_matches(',').parse::<f64>().ok();
            let wait = milliseconds.map(|it| Duration::from_millis((it as u32).into()));
            self.failure.resets_at = wait.map(|wait| SystemTime::now() + wait);
        }

        if !line.is_empty() {
            self.last_lines.rotate_left(1);
            line.clone_into(&mut self.last_lines[1]);
        }
    }

    fn session_entry(&mut self, entry: &Value, transcript: &mut Transcript) {
        let id = text_of(&entry["id"]);
        let counts = &entry["tokens"];
        if self.has_totals || !counts.is_object() || id == self.counted_answer {
            return;
        }

        id.clone_into(&mut self.counted_answer);
        let tokens = transcript.usage.tokens + tokens_of(counts, ["input", "output", "total"]);
        transcript.set_usage(Usage::of_tokens(tokens));
    }

    fn finish(&mut self, exit_code: Option<i32>, transcript: &mut Transcript) {
        transcript.say(&mem::take(&mut self.message));

        if exit_code == Some(NO_LOGIN) {
            let message = self.failed_with.take();
            let message = message.unwrap_or_else(|| self.last_lines.join(" "));
            transcript.end(Outcome::NotLoggedIn(message));
        } else if let Some(message) = &self.failed_with {
            // The standard error may have told more since the result.
            transcript.end(self.failure.outcome(message));
        }
    }
}

impl Output {
    fn read_tool_call(&mut self, event: &Value, transcript: &mut Transcript) {
        transcript.hear_answer();
        self.last_error = None;
        transcript.say(&mem::take(&mut self.message));

        transcript.open_call(&event["tool_id"], &event["tool_name"], &event["parameters"]);
    }

    fn read_tool_result(&mut self, event: &Value, transcript: &mut Transcript) {
        let Some((tool, target)) = transcript.open_calls.remove(text_of(&event["tool_id"])) else {
            return;
        };

        let error = &event["error"];
        if error["type"] == "policy_violation" {
            let missing = if tool == policy::SHELL {
                MissingRule::ForCommand
            } else {
                MissingRule::None
            };
            transcript.deny(&tool, &target, missing);
        } else if text_of(&error["message"]).contains("requires user confirmation") {
            transcript.deny(&tool, &target, MissingRule::None);
        }
    }

    fn read_result(&mut self, result: &Value, transcript: &mut Transcript) {
        transcript.say(&mem::take(&mut self.message));
        let fields = ["input_tokens", "output_tokens", "total_tokens"];
        transcript.set_usage(Usage::of_tokens(tokens_of(&result["stats"], fields)));
        self.has_totals = true;

        let message = result["error"]["message"].as_str().map(str::to_owned);
        let message = message.or(self.last_error.take());
        if result["status"] == "success" && message.is_none() {
            transcript.end(Outcome::Done);
            return;
        }

        let message = message.unwrap_or_else(|| "it gave no reason".to_owned());
        transcript.end(self.failure.outcome(&message));
        self.failed_with = Some(message);
    }
}

impl RequestFailure {
    fn outcome(&self, message: &str) -> Outcome {
        if self.is_quota {
            return Outcome::QuotaSpent {
                message: message.to_owned(),
                resets_at: self.resets_at,
            };
        }

        // Google answers a bad key with status 400.
        if message.contains("API key not valid") || message.contains("API key expired") {
            return Outcome::NotLoggedIn(message.to_owned());
        }
        if self.status.is_none() && has_any(message, &LOST_PHRASES) {
            return Outcome::ServerFailed(message.to_owned());
        }
        Outcome::of_request(self.status, message)
    }
}

/// Whether a line says that a request is tried again. Gemini CLI gives up after a few minutes.
fn announces_retry(line: &str) -> bool {
    line.starts_with("Attempt ") && line.contains("Retrying") || line.contains(". Retrying after ")
}

/// The input holds the cached tokens too, and only the total holds those spent on reasoning.
fn tokens_of(counts: &Value, fields: [&str; 3]) -> Tokens {
    let [input, output, total] = fields.map(|field| count(&counts[field]));
    let cache_read = count(&counts["cached"]);

    Tokens {
        input: input.saturating_sub(cache_read),
        output: output.max(total.saturating_sub(input)),
        cache_read,
        cache_write: 0,
    }
}
