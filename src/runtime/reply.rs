//! What a call reports, while it runs and at its end. All text in it is the agent's, and has to be escaped to be shown.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::{Session, Usage};

#[derive(Clone, Debug, PartialEq)]
pub enum AgentEvent {
    Said(String),
    /// A tool was called. Both fields are one short line.
    Action {
        tool: String,
        target: String,
    },
    /// The program has refused a call of a tool.
    Denied {
        call: String,
        /// The rules that `allowed_tools` lacks for it. There are none if something else has refused it.
        rules: Vec<String>,
    },
    /// All that this call has used so far.
    Usage(Usage),
    /// The program has met a rate limit or a server that fails, and tries again by itself.
    RateLimited,
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub outcome: Outcome,
    /// The agent's last message.
    pub text: String,
    /// Of this call alone, even if it resumed a session.
    pub usage: Usage,
    pub session: Option<Session>,
}

/// How a call ended. A parser gives the program's own words, and a [`Reply`] has a sentence made of them.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Done,
    Failed(String),
    /// The model's server turns requests away for now.
    RateLimited(String),
    /// The model's server has failed, or cannot be reached.
    ServerFailed(String),
    /// A plan's allowance or an account's credit is used up.
    QuotaSpent {
        message: String,
        resets_at: Option<SystemTime>,
    },
    /// There is no login or key, or the server refuses it.
    NotLoggedIn(String),
    BudgetSpent,
    /// The program does not have the session that it was to resume.
    SessionLost,
    /// The run was stopped.
    Stopped,
}

impl Outcome {
    /// The outcome of a request that failed, with its HTTP status if that is known.
    pub(super) fn of_request(status: Option<u64>, message: &str) -> Self {
        let message = message.to_owned();
        match status {
            Some(401) => Self::NotLoggedIn(message),
            Some(402) => Self::quota_spent(&message),
            // There are too many requests, of this user's or of everyone's.
            Some(429 | 503 | 529) => Self::RateLimited(message),
            Some(408 | 500..600) => Self::ServerFailed(message),
            _ => Self::Failed(message),
        }
    }

    /// Whether the same request may well succeed after a short wait.
    pub(super) fn is_temporary(&self) -> bool {
        matches!(self, Self::RateLimited(_) | Self::ServerFailed(_))
    }

    /// A spent quota that names no time at which it lifts.
    pub(super) fn quota_spent(message: &str) -> Self {
        Self::QuotaSpent {
            message: message.to_owned(),
            resets_at: None,
        }
    }
}

/// A field that holds a time, as seconds since 1970.
pub(super) fn time_of(field: &Value) -> Option<SystemTime> {
    let seconds = u32::try_from(field.as_u64()?).ok()?;
    Some(UNIX_EPOCH + Duration::from_secs(seconds.into()))
}

/// Whether a message has one of some phrases, which are in lower case.
pub(super) fn has_any(message: &str, phrases: &[&str]) -> bool {
    let message = message.to_lowercase();
    phrases.iter().any(|phrase| message.contains(phrase))
}

/// The HTTP status that directly follows a phrase, for programs that give it only in prose.
pub(super) fn status_after(phrase: &str, message: &str) -> Option<u64> {
    message.split(phrase).skip(1).find_map(|rest| {
        let rest = rest.trim_start_matches([':', ' ']);
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok()
    })
}
