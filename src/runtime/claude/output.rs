//! Reads what `claude -p --output-format stream-json` prints, or a lone result.

use std::collections::BTreeSet;
use std::time::SystemTime;

use serde_json::Value;

use crate::enforce::guard::OBJECTION_START;
use crate::runtime::reply::{has_any, status_after, time_of};
use crate::runtime::transcript::{CallState, MissingRule, items_of, target_of, text_of};
use crate::runtime::usage::{count, dollars};
use crate::runtime::{Outcome, Parser, Tokens, Transcript, Usage};

/// Parts of an older client's messages, in lower case, for a request that got no whole answer. It names no cause for these.
const LOST_PHRASES: [&str; 5] = [
    "unable to connect to api",
    "api error: terminated",
    "socket connection was closed",
    "request timed out",
    "in json at position",
];

/// How the client begins its answer to a call that it denies. Older clients have no event for that.
const DENIAL_START: &str = "Permission to ";
/// Parts of that answer, in lower case, when nothing has allowed the call. Otherwise a rule has denied it.
const UNASKED_PHRASES: [&str; 2] = ["don't ask mode", "requested permissions"];

#[derive(Default)]
pub struct Output {
    /// The ids of the calls whose denial has been told. The result lists them again.
    denied_calls: BTreeSet<String>,
    /// A message comes once for each of its blocks, with the same usage.
    counted_message: String,
    /// The client's name for the cause, if the last message was its own report of a request that failed.
    request_error: String,
    quota: Option<SpentQuota>,
}

struct SpentQuota {
    resets_at: Option<SystemTime>,
}

impl Parser for Output {
    fn event(&mut self, event: &Value, transcript: &mut Transcript) {
        transcript.name_session(&event["session_id"]);

        match text_of(&event["type"]) {
            "assistant" => self.read_message(event, transcript),
            "user" => self.read_tool_results(event, transcript),
            "system" => match text_of(&event["subtype"]) {
                "permission_denied" => {
                    let id = text_of(&event["tool_use_id"]);
                    self.deny(id, text_of(&event["message"]), transcript);
                }
                // A further turn begins.
                "init" => transcript.state = CallState::Working,
                "api_retry" => read_retry(event, transcript),
                _ => {}
            },
            "rate_limit_event" => self.quota = spent_quota(&event["rate_limit_info"]),
            "result" | "" if is_result(event) => self.read_result(event, transcript),
            _ => {}
        }
    }
}

impl Output {
    fn read_message(&mut self, event: &Value, transcript: &mut Transcript) {
        let message = &event["message"];
        let is_subagent = event["parent_tool_use_id"].is_string();
        transcript.hear_answer();
        if !is_subagent {
            transcript.state = CallState::Working;
            text_of(&event["error"]).clone_into(&mut self.request_error);
        }

        for block in items_of(&message["content"]) {
            match text_of(&block["type"]) {
                "text" if !is_subagent => transcript.say(text_of(&block["text"])),
                "tool_use" => transcript.open_call(&block["id"], &block["name"], &block["input"]),
                _ => {}
            }
        }

        let id = text_of(&message["id"]);
        if id.is_empty() || id != self.counted_message {
            id.clone_into(&mut self.counted_message);
            let usage = transcript.usage;
            let tokens = usage.tokens + tokens_of(&message["usage"]);
            transcript.set_usage(Usage { tokens, ..usage });
        }
    }

    fn read_tool_results(&mut self, event: &Value, transcript: &mut Transcript) {
        for block in items_of(&event["message"]["content"]) {
            let id = text_of(&block["tool_use_id"]);
            let answer = text_of(&block["content"]);
            // The output of a command that fails may hold any text.
            let is_objection = answer.contains(OBJECTION_START) && !answer.starts_with("Exit code");
            if block["is_error"] == true && (answer.starts_with(DENIAL_START) || is_objection) {
                self.deny(id, answer, transcript);
            }
            transcript.open_calls.remove(id);
        }
    }

    /// `answer` is what the model is told.
    fn deny(&mut self, id: &str, answer: &str, transcript: &mut Transcript) {
        if let Some((tool, target)) = transcript.open_calls.remove(id) {
            self.denied_calls.insert(id.to_owned());
            if has_any(answer, &UNASKED_PHRASES) {
                deny_unasked(&tool, &target, transcript);
            } else {
                transcript.deny(&tool, &target, MissingRule::None);
            }
        }
    }

    fn read_result(&mut self, result: &Value, transcript: &mut Transcript) {
        transcript.conclude(text_of(&result["result"]));
        read_usage(result, transcript);
        for denial in items_of(&result["permission_denials"]) {
            let tool = denial["tool_name"].as_str().unwrap_or("a tool");
            if !self.denied_calls.contains(text_of(&denial["tool_use_id"])) {
                deny_unasked(tool, target_of(&denial["tool_input"]), transcript);
            }
        }

        transcript.end(self.outcome(result));
    }

    /// `subtype` is `success` after a request that failed, and older clients leave `is_error` false for a spent budget.
    fn outcome(&self, result: &Value) -> Outcome {
        let subtype = text_of(&result["subtype"]);
        let error_subtype = Some(subtype).filter(|subtype| subtype.starts_with("error"));
        if result["is_error"] != true && error_subtype.is_none() {
            return Outcome::Done;
        }

        let mut parts = Vec::from_iter(error_subtype);
        parts.extend(items_of(&result["errors"]).iter().map(text_of));
        parts.push(text_of(&result["result"]).trim());
        parts.retain(|part| !part.is_empty());
        let message = parts.join(": ");

        if subtype == "error_max_budget_usd" {
            Outcome::BudgetSpent
        } else if message.contains("No conversation found with session ID") {
            Outcome::SessionLost
        } else {
            self.outcome_of_request(result, message)
        }
    }

    /// Newer clients name the cause in the result, and older ones only in the message before it, or in prose.
    fn outcome_of_request(&self, result: &Value, message: String) -> Outcome {
        let status = result["api_error_status"].as_u64();
        let status = status.or_else(|| status_after("API Error", &message));

        let outcome = match (text_of(&result["api_error"]), self.request_error.as_str()) {
            ("no_credential", _) | (_, "authentication_failed") => Outcome::NotLoggedIn(message),
            ("usage_limit_reached", _) | (_, "billing_error") => Outcome::quota_spent(&message),
            ("connection_failed" | "unexpected_response", _) => Outcome::ServerFailed(message),
            (_, "rate_limit") => Outcome::RateLimited(message),
            _ if status.is_some() => Outcome::of_request(status, &message),
            (_, "server_error") => Outcome::ServerFailed(message),
            _ if has_any(&message, &LOST_PHRASES) => Outcome::ServerFailed(message),
            _ => Outcome::Failed(message),
        };

        match (outcome, &self.quota) {
            (Outcome::RateLimited(message) | Outcome::QuotaSpent { message, .. }, Some(quota)) => {
                let resets_at = quota.resets_at;
                Outcome::QuotaSpent { message, resets_at }
            }
            (outcome, _) => outcome,
        }
    }
}

/// Tells of a call that nothing has allowed. No rule opens a write, since a writer's worktree is open already.
fn deny_unasked(tool: &str, target: &str, transcript: &mut Transcript) {
    let reading = format!("Read(/{target})");
    let missing = match tool {
        "Bash" => MissingRule::ForCommand,
        "Read" if target.starts_with('/') => MissingRule::Named(&reading),
        "WebFetch" | "WebSearch" | "Skill" => MissingRule::Named(tool),
        _ if tool.starts_with("mcp__") => MissingRule::Named(tool),
        _ => MissingRule::None,
    };
    transcript.deny(tool, target, missing);
}

/// A request that got no answer has no status.
fn read_retry(retry: &Value, transcript: &mut Transcript) {
    let message = match retry["error_status"].as_u64() {
        None => "its requests get no answer".to_owned(),
        Some(status) if Outcome::of_request(Some(status), "").is_temporary() => {
            format!("its requests end in status {status}")
        }
        Some(_) => return,
    };

    transcript.back_off(&message);
}

fn is_result(event: &Value) -> bool {
    match &event["is_error"] {
        Value::Bool(_) => true,
        Value::Null => event["result"].is_string(),
        _ => false,
    }
}

/// `None` while requests are let through, be it on paid usage beyond the plan's.
fn spent_quota(info: &Value) -> Option<SpentQuota> {
    let is_spent = info["status"] == "rejected" && info["isUsingOverage"] != true;
    let resets_at = time_of(&info["resetsAt"]);
    is_spent.then_some(SpentQuota { resets_at })
}

/// `usage` is of this call's main agent. `modelUsage` and the cost count subagents too and, in a resumed session, the
/// earlier calls, unless the client is an old one or was killed before it saved them.
fn read_usage(result: &Value, transcript: &mut Transcript) {
    let of_main_agent = tokens_of(&result["usage"]);
    let of_models = tokens_of_models(&result["modelUsage"]);
    let reported = Usage {
        tokens: of_models.unwrap_or(of_main_agent),
        dollars: dollars(&result["total_cost_usd"]),
    };
    transcript.totals = reported;

    let earlier = transcript.earlier_totals;
    let least_tokens = (earlier.tokens + of_main_agent).total();
    let counts_earlier_calls = reported.dollars >= earlier.dollars
        && of_models.is_none_or(|tokens| tokens.total() >= least_tokens);
    if !counts_earlier_calls {
        transcript.set_usage(reported);
        return;
    }

    let earlier_dollars = earlier.dollars.unwrap_or_default();
    transcript.set_usage(Usage {
        tokens: of_models.map_or(of_main_agent, |tokens| tokens - earlier.tokens),
        dollars: reported.dollars.map(|total| total - earlier_dollars),
    });
}

fn tokens_of(usage: &Value) -> Tokens {
    Tokens {
        input: count(&usage["input_tokens"]),
        output: count(&usage["output_tokens"]),
        cache_read: count(&usage["cache_read_input_tokens"]),
        cache_write: count(&usage["cache_creation_input_tokens"]),
    }
}

fn tokens_of_models(models: &Value) -> Option<Tokens> {
    let each = models.as_object()?.values().map(|usage| Tokens {
        input: count(&usage["inputTokens"]),
        output: count(&usage["outputTokens"]),
        cache_read: count(&usage["cacheReadInputTokens"]),
        cache_write: count(&usage["cacheCreationInputTokens"]),
    });
    Some(each.fold(Tokens::default(), |sum, tokens| sum + tokens))
}
