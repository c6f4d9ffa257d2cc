//! What is known of a call from its output so far. Each parser fills one in.

use std::collections::BTreeMap;
use std::mem;
use std::path::Path;

use serde_json::Value;

use super::access::ToolAccess;
use super::{AgentEvent, Call, Outcome, Reply, Session, Usage};
use crate::base::text::{backticked, one_line, shorten};
use crate::plan::config::Price;

/// In characters, for a tool's name, its target and a session's id.
const LONGEST_LABEL: usize = 200;
const MOST_DENIALS: usize = 100;

/// The fields in which tools say what a call is aimed at, the most telling first.
const TARGET_FIELDS: [&str; 11] = [
    "file_path",
    "filePath",
    "notebook_path",
    "command",
    "url",
    "pattern",
    "query",
    "path",
    "dir_path",
    "skill",
    "description",
];

#[derive(Default)]
pub struct Transcript {
    /// The events that have not been taken yet.
    events: Vec<AgentEvent>,
    folder: String,
    session_id: Option<String>,
    last_message: String,
    /// What this call has used, as the program reports it. [`Self::set_usage`] changes it.
    pub(super) usage: Usage,
    price: Option<Price>,
    /// What the program had reported for the session before this call.
    pub(super) earlier_totals: Usage,
    /// What it has reported for the session by now, for the next call to take out of its own totals.
    pub(super) totals: Usage,
    /// The tool and the target of each call that has no result yet, by its id.
    pub(super) open_calls: BTreeMap<String, (String, String)>,
    denial_count: usize,
    access: ToolAccess,
    pub(super) state: CallState,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum CallState {
    #[default]
    Working,
    /// A request has failed with this message, and the program means to try again at a time that it has not named.
    Retrying(String),
    /// A request has failed with this message, and the program tries again a few times before it gives up.
    BackingOff(String),
    /// Requests fail with this message, and the program repeats them with no pause and no end.
    Stuck(String),
    Ended(Outcome),
}

/// What `allowed_tools` lacks for a call that was denied.
pub(super) enum MissingRule<'a> {
    /// A rule for the shell command that is the call's target.
    ForCommand,
    Named(&'a str),
    /// No rule would help, as when the guard or the user's own settings have refused the call.
    None,
}

impl Transcript {
    pub(super) fn of_call(call: &Call<'_>) -> Self {
        let price = call.teammate().and_then(|teammate| teammate.price);
        Self {
            access: ToolAccess::of(call),
            ..Self::begin(call.folder, call.resume, price)
        }
    }

    pub(super) fn begin(folder: &Path, resumed: Option<&Session>, price: Option<Price>) -> Self {
        let totals = resumed.map(|session| session.totals).unwrap_or_default();
        Self {
            price,
            folder: folder.to_string_lossy().into_owned(),
            session_id: resumed.map(|session| session.id.clone()),
            earlier_totals: totals,
            totals,
            ..Self::default()
        }
    }

    /// Takes the session's id from a field. It goes on a later command line, so it must not pass for an option.
    pub(super) fn name_session(&mut self, field: &Value) {
        let Some(id) = field.as_str() else {
            return;
        };
        let is_plain = id.len() <= LONGEST_LABEL
            && id.starts_with(|c: char| c.is_ascii_alphanumeric())
            && id.chars().all(|c| c.is_ascii_graphic());

        if is_plain {
            self.session_id = Some(id.to_owned());
        }
    }

    pub(super) fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }

    pub(super) fn say(&mut self, text: &str) {
        let text = text.trim();
        if !text.is_empty() {
            text.clone_into(&mut self.last_message);
            self.events.push(AgentEvent::Said(text.to_owned()));
        }
    }

    /// Takes the text as the last message, which the stream may have had already.
    pub(super) fn conclude(&mut self, text: &str) {
        if text.trim() != self.last_message {
            self.last_message.clear();
            self.say(text);
        }
    }

    pub(super) fn act(&mut self, tool: &str, target: &str) {
        self.events.push(AgentEvent::Action {
            tool: label(tool),
            target: label(&self.without_folder(target)),
        });
    }

    /// As [`Self::act`], for a call whose result comes later under the same id.
    pub(super) fn open_call(&mut self, id: &Value, tool: &Value, input: &Value) {
        let (tool, target) = (text_of(tool), target_of(input));
        self.act(tool, target);
        let call = (tool.to_owned(), target.to_owned());
        self.open_calls.insert(text_of(id).to_owned(), call);
    }

    pub(super) fn deny(&mut self, tool: &str, target: &str, missing: MissingRule<'_>) {
        self.denial_count += 1;
        if self.denial_count > MOST_DENIALS {
            return;
        }

        let call = match label(&self.without_folder(target)).as_str() {
            "" => label(tool),
            target => format!("{} {}", label(tool), backticked(target)),
        };
        let rules = match missing {
            MissingRule::ForCommand => self.access.missing_rules(target),
            MissingRule::Named(rule) => vec![rule.to_owned()],
            MissingRule::None => Vec::new(),
        };
        let rules = rules.iter().map(|rule| label(rule)).collect();
        self.events.push(AgentEvent::Denied { call, rules });
    }

    /// The program has met a rate limit or a server that fails, and will try again.
    pub(super) fn announce_retry(&mut self) {
        self.events.push(AgentEvent::RateLimited);
    }

    /// The server has turned a request away or failed it, and the program is to try again after a short wait.
    pub(super) fn back_off(&mut self, message: &str) {
        if !matches!(self.state, CallState::Ended(_)) {
            self.announce_retry();
            self.state = CallState::BackingOff(message.to_owned());
        }
    }

    /// The model has answered, so no request is failing any more.
    pub(super) fn hear_answer(&mut self) {
        if matches!(self.state, CallState::BackingOff(_)) {
            self.state = CallState::Working;
        }
    }

    /// With the cost from the config's prices, if the program reports none.
    pub(super) fn priced_usage(&self) -> Usage {
        self.usage.priced(self.price)
    }

    /// `usage` is all that this call has used so far.
    pub(super) fn set_usage(&mut self, usage: Usage) {
        if usage != self.usage {
            self.usage = usage;
            self.events.push(AgentEvent::Usage(self.priced_usage()));
        }
    }

    pub(super) fn end(&mut self, outcome: Outcome) {
        self.state = CallState::Ended(outcome);
    }

    pub(super) fn take_events(&mut self) -> Vec<AgentEvent> {
        mem::take(&mut self.events)
    }

    pub(super) fn into_reply(self, outcome: Outcome) -> Reply {
        let id = self
            .session_id()
            .filter(|_| outcome != Outcome::SessionLost);
        Reply {
            session: id.map(|id| Session::new(id.to_owned(), Path::new(&self.folder), self.totals)),
            usage: self.priced_usage(),
            outcome,
            text: self.last_message,
        }
    }

    /// A text with its paths given from the agent's folder, since the folder's own would fill the line.
    fn without_folder(&self, text: &str) -> String {
        let folder = self.folder.trim_end_matches('/');
        if folder.is_empty() {
            return text.to_owned();
        }
        text.replace(&format!("{folder}/"), "")
            .replace(&format!("{folder}\\"), "")
    }
}

/// What the input of a tool call is aimed at, or nothing.
pub(super) fn target_of(input: &Value) -> &str {
    let target = TARGET_FIELDS.iter().find_map(|field| input[field].as_str());
    target.unwrap_or_default()
}

/// A field's text. One that is missing or has another type is empty.
pub(super) fn text_of(field: &Value) -> &str {
    field.as_str().unwrap_or_default()
}

/// A field's items. One that is missing or has another type has none.
pub(super) fn items_of(field: &Value) -> &[Value] {
    field.as_array().map_or(&[], Vec::as_slice)
}

fn label(text: &str) -> String {
    one_line(&shorten(text.trim_start(), LONGEST_LABEL))
}
