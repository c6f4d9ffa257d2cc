//! The agent program that `--goal` or `--find-files` asks, and what it has cost so far.

use std::path::Path;
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::text::{dollars, duration, thousands};
use crate::plan::profile::DEFAULT_MODEL;
use crate::plan::runtimes::RuntimeId;
use crate::runtime::{self, Agent, Outcome, Question};

/// The dollars that all calls together may spend, unless `--max-cost` says otherwise.
const USUAL_CAP: f64 = 1.0;
/// The longest that one call may take.
const TIMEOUT: Duration = Duration::from_secs(10 * 60);

pub struct Model {
    pub(super) runtime: RuntimeId,
    agent: Agent,
    /// `None` is the program's own choice.
    name: Option<String>,
    /// `None` if the program does not say what it spends.
    cap: Option<f64>,
    dollars_spent: Option<f64>,
    tokens_spent: u64,
}

impl Model {
    pub fn find(runtime: RuntimeId, name: Option<&str>, cap: Option<f64>) -> Result<Self> {
        let info = runtime.info();
        if cap.is_some() && !info.reports_dollars {
            return Err(Error::new(format!(
                "{} does not report its cost, so `--max-cost` cannot hold it",
                info.title
            )));
        }

        let agent = Agent::find(runtime::adapter(runtime), None)?;
        agent.prepare()?;

        // Left to itself, Claude Code would take its dearest model.
        let name = name.or(runtime.is_default().then_some(DEFAULT_MODEL));
        Ok(Self {
            runtime,
            agent,
            name: name.map(str::to_owned),
            cap: info.reports_dollars.then_some(cap.unwrap_or(USUAL_CAP)),
            dollars_spent: None,
            tokens_spent: 0,
        })
    }

    /// A sentence that says who is asked for what, and within what limit.
    pub fn announcement(&self, what: &str) -> String {
        let title = &self.runtime.info().title;
        let limit = match self.cap {
            Some(cap) => format!("may spend {}", dollars(cap)),
            None => format!(
                "reports no cost, so a call is held to {}",
                duration(TIMEOUT)
            ),
        };
        format!("Asking {title} for {what}. It only reads, and {limit}.")
    }

    /// What all calls have cost, if the program said.
    pub fn cost(&self) -> Option<String> {
        let tokens = format!("{} tokens", thousands(self.tokens_spent));
        let tokens = (self.tokens_spent > 0).then_some(tokens);
        self.dollars_spent.map(dollars).or(tokens)
    }

    /// The last message of one read-only call.
    pub fn ask(&mut self, prompt: &str, folder: &Path) -> Result<String> {
        let spent = self.dollars_spent.unwrap_or(0.0);
        let budget = self.cap.map(|cap| cap - spent);
        if budget.is_some_and(|left| left <= 0.0) {
            return Err(out_of_money());
        }

        let reply = self.agent.ask(&Question {
            prompt,
            folder,
            model: self.name.as_deref(),
            budget,
            timeout: Some(TIMEOUT),
        })?;

        self.tokens_spent = self.tokens_spent.saturating_add(reply.usage.tokens.total());
        if let Some(cost) = reply.usage.dollars {
            self.dollars_spent = Some(spent + cost);
        }

        match reply.outcome {
            Outcome::Done => Ok(reply.text),
            Outcome::BudgetSpent => Err(out_of_money()),
            Outcome::Failed(message)
            | Outcome::RateLimited(message)
            | Outcome::ServerFailed(message)
            | Outcome::NotLoggedIn(message)
            | Outcome::QuotaSpent { message, .. } => Err(Error::new(message)),
            Outcome::Stopped | Outcome::SessionLost => {
                Err(Error::new("the call was stopped before it gave an answer"))
            }
        }
    }
}

fn out_of_money() -> Error {
    Error::new(
        "the cap on the cost was reached before an answer held; \
         raise `--max-cost`, or name some of the paths yourself",
    )
}
