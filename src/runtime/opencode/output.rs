//! Reads what `opencode run --format json` prints, and the errors of its log.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;

use crate::enforce::guard::OBJECTION_START;
use crate::runtime::reply::has_any;
use crate::runtime::transcript::{CallState, MissingRule, target_of, text_of};
use crate::runtime::usage::{count, dollars};
use crate::runtime::{Outcome, Parser, Tokens, Transcript, Usage};

/// How OpenCode begins its answer to a call that a rule denies, and to one that it would have asked about.
const DENIED_START: &str = "The user has specified a rule";
const UNASKED_START: &str = "The user rejected permission";

/// The reasons for which a step ends with the answer unfinished.
const UNFINISHED: [&str; 3] = ["length", "content-filter", "error"];

/// OpenCode asks again at once for an answer that broke off, and would do so for ever.
const MOST_BROKEN_STEPS: usize = 5;
const BROKEN_STEP: &str = "its answers break off";

/// The providers' names for a failure of their own, which is all that OpenCode has of one that comes inside an answer.
const SERVER_PHRASES: [&str; 3] = ["api_error", "overloaded_error", "server_error"];
/// Parts of the providers' responses when no wait will help.
const QUOTA_PHRASES: [&str; 3] = [
    "insufficient_quota",
    "usage_limit_reached",
    "credit balance is too low",
];

/// The log and the stream are two files, so only their times give the order of an error and a step.
#[derive(Default)]
pub struct Output {
    step_started: Option<SystemTime>,
    /// When the model last ended a text or an answer, or a tool that it called ended.
    last_answer: Option<SystemTime>,
    /// How the call has ended, if the last step was its last.
    step_outcome: Option<Outcome>,
    /// How many answers have broken off since the last whole one or the last call of a tool.
    broken_steps: usize,
    failed_request: Option<FailedRequest>,
    /// What OpenCode has given up on.
    failure: Option<Outcome>,
    /// OpenCode gives a cost of 0 for a model whose price it does not know.
    has_unknown_cost: bool,
}

struct FailedRequest {
    time: SystemTime,
    message: String,
}

impl Parser for Output {
    fn event(&mut self, event: &Value, transcript: &mut Transcript) {
        transcript.name_session(&event["sessionID"]);

        let part = &event["part"];
        let time = UNIX_EPOCH.checked_add(Duration::from_millis(count(&event["timestamp"])));
        match text_of(&event["type"]) {
            "step_start" => {
                self.step_started = time;
                self.step_outcome = None;
            }
            "text" => {
                self.last_answer = time;
                transcript.say(text_of(&part["text"]));
            }
            "tool_use" => {
                self.broken_steps = 0;
                self.last_answer = time;
                read_tool_call(part, transcript);
            }
            "step_finish" => {
                self.last_answer = time;
                self.finish_step(part, transcript);
            }
            "error" => self.failure = Some(outcome_of(&event["error"])),
            _ => {}
        }
        transcript.state = self.state();
    }

    fn error_line(&mut self, line: &str, transcript: &mut Transcript) {
        if line.ends_with("Session not found") {
            self.failure = Some(Outcome::SessionLost);
        } else if let Some(request) = failed_request(line) {
            // The log has no status, so any failure holds other tasks back until this one goes on or ends.
            transcript.announce_retry();
            self.failed_request = Some(request);
        }
        transcript.state = self.state();
    }
}

impl Output {
    fn state(&self) -> CallState {
        if let Some(failure) = &self.failure {
            return CallState::Ended(failure.clone());
        }
        if self.broken_steps >= MOST_BROKEN_STEPS {
            return CallState::Stuck(BROKEN_STEP.to_owned());
        }

        match (&self.failed_request, &self.step_outcome) {
            (Some(request), _) if Some(request.time) > self.step_started => {
                CallState::Retrying(request.message.clone())
            }
            (_, Some(outcome)) => CallState::Ended(outcome.clone()),
            // An answer that has only begun may break off like the last.
            (Some(request), None) if Some(request.time) > self.last_answer => {
                CallState::BackingOff(request.message.clone())
            }
            _ => CallState::Working,
        }
    }

    fn finish_step(&mut self, step: &Value, transcript: &mut Transcript) {
        let reason = text_of(&step["reason"]);
        let is_broken = reason == "unknown";
        self.broken_steps = if is_broken { self.broken_steps + 1 } else { 0 };
        self.step_outcome = match reason {
            "tool-calls" => None,
            _ if is_broken => Some(Outcome::ServerFailed(BROKEN_STEP.to_owned())),
            reason if UNFINISHED.contains(&reason) => Some(Outcome::Failed(format!(
                "the model's answer was cut off ({reason})"
            ))),
            _ => Some(Outcome::Done),
        };

        let tokens = tokens_of(&step["tokens"]);
        let cost = dollars(&step["cost"]).unwrap_or_default();
        self.has_unknown_cost |= cost == 0.0 && tokens.total() > 0;

        let so_far = transcript.usage;
        let spent = so_far.dollars.unwrap_or_default() + cost;
        transcript.set_usage(Usage {
            tokens: so_far.tokens + tokens,
            dollars: (!self.has_unknown_cost).then_some(spent),
        });
    }
}

/// A tool call is reported once, when it has ended.
fn read_tool_call(call: &Value, transcript: &mut Transcript) {
    let tool = text_of(&call["tool"]);
    let state = &call["state"];
    let target = target_of(&state["input"]);

    let patched = state["metadata"]["files"][0]["filePath"].as_str();
    transcript.act(tool, patched.unwrap_or(target));

    let error = text_of(&state["error"]);
    if error.starts_with(DENIED_START) && tool == "bash" {
        transcript.deny(tool, target, MissingRule::ForCommand);
    } else if [DENIED_START, UNASKED_START, OBJECTION_START]
        .iter()
        .any(|start| error.starts_with(start))
    {
        transcript.deny(tool, target, MissingRule::None);
    }
}

fn outcome_of(error: &Value) -> Outcome {
    let name = text_of(&error["name"]);
    let details = &error["data"];
    let message = details["message"].as_str().unwrap_or(name);
    let response = text_of(&details["responseBody"]);
    let status = details["statusCode"].as_u64();
    let has_lost_server = details["isRetryable"] == true || has_any(message, &SERVER_PHRASES);

    if name == "ProviderAuthError" {
        Outcome::NotLoggedIn(message.to_owned())
    } else if has_any(response, &QUOTA_PHRASES) {
        Outcome::quota_spent(message)
    } else if status.is_none() && has_lost_server {
        Outcome::ServerFailed(message.to_owned())
    } else {
        Outcome::of_request(status, message)
    }
}

/// Reads a line such as `timestamp=… message="stream error" small=false error.error="AI_APICallError: …"`.
fn failed_request(line: &str) -> Option<FailedRequest> {
    let (time, fields) = line.strip_prefix("timestamp=")?.split_once(' ')?;
    let (fields, error) = fields.split_once(" error.error=")?;
    // A small request is one of OpenCode's own, which the task does not wait for.
    if !fields.contains(r#"message="stream error""#) || fields.contains("small=true") {
        return None;
    }

    Some(FailedRequest {
        time: humantime::parse_rfc3339(time).ok()?,
        message: error.trim_matches('"').to_owned(),
    })
}

fn tokens_of(tokens: &Value) -> Tokens {
    Tokens {
        input: count(&tokens["input"]),
        output: count(&tokens["output"]).saturating_add(count(&tokens["reasoning"])),
        cache_read: count(&tokens["cache"]["read"]),
        cache_write: count(&tokens["cache"]["write"]),
    }
}
