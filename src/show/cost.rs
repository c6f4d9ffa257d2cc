//! A cost estimate, from the minutes of work and the figures in `cost.toml`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Learned;
use super::roster::{Lead, Member};
use super::timing::Totals;
use crate::base::text::{self, backticked, thousands};
use crate::check::Checked;
use crate::plan::config::{Config, Price};
use crate::plan::enums::Complexity;
use crate::plan::profile::{DEFAULT_MODEL, LEAD};
use crate::team::schedule::{STARTING, default_duration};

/// The contents of `cost.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    date: String,
    prices: BTreeMap<String, Price>,
    usage: AssumedUsage,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct AssumedUsage {
    input_tokens_per_minute: u32,
    output_tokens_per_minute: u32,
    /// The share of input that is read from the prompt cache.
    cached_percent: u32,
    /// What cached input costs, against other input, where a price does not say.
    cached_price_percent: u32,
    /// Uncached input for each agent that is started.
    startup_tokens: u32,
    lead_minutes_per_task: u32,
    lead_minutes_per_teammate: u32,
}

/// Sums are in dollars, and leave out the `unpriced` models.
#[derive(Serialize)]
pub struct Estimate<'a> {
    #[serde(rename = "team_dollars")]
    pub team: f64,
    #[serde(rename = "one_agent_dollars")]
    pub one_agent: Option<f64>,
    pub max_cost: Option<f64>,
    /// The roster in order, then the lead.
    pub agents: Vec<AgentCost<'a>>,
    prices_date: String,
    prices: BTreeMap<&'a str, Rate>,
    pub unpriced: BTreeSet<&'a str>,
    usage: AssumedUsage,
    /// Whether finished runs have gone into the times and the cost.
    learned: bool,
    pub assumptions: Vec<String>,
}

#[derive(Serialize)]
pub struct AgentCost<'a> {
    name: &'a str,
    model: &'a str,
    pub dollars: Option<f64>,
}

#[derive(Serialize)]
struct Rate {
    #[serde(flatten)]
    price: Price,
    /// The price is from the project's config, and not the list price.
    configured: bool,
}

/// Puts a price on work: what work on its model has cost before, else the project's own price, else the list price.
struct Pricing<'a> {
    table: Table,
    config: &'a Config,
    learned: Option<&'a Learned>,
}

impl<'a> Estimate<'a> {
    pub fn new(
        checked: &'a Checked,
        members: &[Member<'a>],
        time: &Totals,
        learned: Option<&Learned>,
    ) -> Self {
        let team = &checked.plan.team;
        let table = toml::from_str(include_str!("cost.toml"));
        let pricing = Pricing {
            table: table.expect("every test of `show` reads the table"),
            config: &checked.plan.project.config,
            learned,
        };
        let spawned: Vec<&Member<'a>> = members.iter().filter(|member| member.tasks > 0).collect();
        let lead_model = Lead::new(team).model.unwrap_or(DEFAULT_MODEL);
        let has_lead = !team.target.is_headless();
        let lead_minutes = if has_lead {
            pricing.lead_minutes(team.tasks.len(), spawned.len())
        } else {
            0.0
        };

        let work = members
            .iter()
            .map(|it| (it.name, it.priced_as, it.tasks, busy_minutes(it)));
        let mut agents = Vec::new();
        for (name, model, starts, minutes) in work.chain([(LEAD, lead_model, 1, lead_minutes)]) {
            agents.push(AgentCost {
                name,
                model,
                dollars: pricing.dollars(model, starts, minutes),
            });
        }

        let models = spawned.iter().map(|it| it.priced_as).chain([lead_model]);
        let prices = models.filter_map(|model| Some((model, pricing.rate(model)?)));
        let prices = prices.collect();
        let unpriced = agents.iter().filter(|agent| agent.dollars.is_none());

        let mut assumptions = match learned {
            Some(learned) => learned.assumptions(agents.iter().map(|it| it.model).collect()),
            None => vec![time_assumption()],
        };
        let usage = &pricing.table.usage;
        assumptions.extend(usage.assumptions(has_lead.then_some(lead_model)));
        assumptions.extend(price_sources(&prices, &pricing.table.date));

        Self {
            team: to_cents(agents.iter().filter_map(|agent| agent.dollars).sum()),
            one_agent: pricing.one_agent(&spawned, time),
            max_cost: team.settings.max_cost,
            unpriced: unpriced.map(|agent| agent.model).collect(),
            agents,
            prices_date: pricing.table.date,
            prices,
            usage: pricing.table.usage,
            learned: learned.is_some(),
            assumptions,
        }
    }
}

impl Pricing<'_> {
    fn rate(&self, model: &str) -> Option<Rate> {
        let own = self.config.price_of(model);
        let listed = self.table.prices.get(model).copied();

        Some(Rate {
            price: own.or(listed)?,
            configured: own.is_some(),
        })
    }

    /// `None` for work on a model that has no price. No work is free on any model.
    fn dollars(&self, model: &str, starts: usize, minutes: f64) -> Option<f64> {
        if minutes == 0.0 {
            return Some(0.0);
        }

        if let Some(rate) = self.learned.and_then(|learned| learned.rates.get(model)) {
            return Some(to_cents(rate * minutes));
        }

        let rate = self.rate(model)?;
        Some(self.table.usage.dollars(rate.price, starts, minutes))
    }

    fn lead_minutes(&self, tasks: usize, teammates: usize) -> f64 {
        let usage = &self.table.usage;
        f64::from(usage.lead_minutes_per_task) * tasks as f64
            + f64::from(usage.lead_minutes_per_teammate) * teammates as f64
    }

    /// What one agent would cost that starts once and does each teammate's work on that teammate's
    /// model. On any single model, the comparison would be of models and not of plans.
    fn one_agent(&self, spawned: &[&Member<'_>], time: &Totals) -> Option<f64> {
        let share = time.one_agent.div_duration_f64(time.work);
        let mut sum = 0.0;
        for (position, member) in spawned.iter().enumerate() {
            let starts = usize::from(position == 0);
            sum += self.dollars(member.priced_as, starts, busy_minutes(member) * share)?;
        }
        Some(to_cents(sum))
    }
}

impl AssumedUsage {
    fn dollars(&self, price: Price, starts: usize, minutes: f64) -> f64 {
        let cached = f64::from(self.cached_percent) / 100.0;
        let usual_discount = f64::from(self.cached_price_percent) / 100.0;
        let cached_price = price.cached.unwrap_or(price.input * usual_discount);

        let read = f64::from(self.input_tokens_per_minute) * minutes;
        let startup = f64::from(self.startup_tokens) * starts as f64;
        let input = startup + read * (1.0 - cached);
        let output = f64::from(self.output_tokens_per_minute) * minutes;

        to_cents((input * price.input + read * cached * cached_price + output * price.output) / 1e6)
    }

    /// The figures behind an estimate, in sentences.
    fn assumptions(&self, lead_model: Option<&str>) -> Vec<String> {
        let lead = match lead_model {
            Some(model) => format!(
                "The lead works {}m per task and {}m per teammate, on {}.",
                self.lead_minutes_per_task,
                self.lead_minutes_per_teammate,
                backticked(model),
            ),
            None => "A headless run has no lead to pay for.".to_owned(),
        };

        vec![
            format!(
                "A minute of work writes {} tokens and reads {}; starting an agent reads {}.",
                thousands(self.output_tokens_per_minute.into()),
                thousands(self.input_tokens_per_minute.into()),
                thousands(self.startup_tokens.into()),
            ),
            format!(
                "Of a minute's reading {}% is cached, at {}% of the price if none is given. Waiting is free.",
                self.cached_percent, self.cached_price_percent,
            ),
            lead,
            format!(
                "Each task starts an agent, which reads the code for the first {}.",
                text::duration(STARTING)
            ),
            "One agent starts once and does the tasks in a row, on the same models, with no lead."
                .to_owned(),
        ]
    }
}

fn time_assumption() -> String {
    let low = text::duration(default_duration(Some(Complexity::Low)));
    let medium = text::duration(default_duration(Some(Complexity::Medium)));
    let high = text::duration(default_duration(Some(Complexity::High)));
    format!(
        "A task takes its `estimate`, else {medium} \
         ({low} at low complexity, {high} at high), with no retry."
    )
}

/// A sentence for the list prices that were used, and one for the project's own.
fn price_sources(prices: &BTreeMap<&str, Rate>, list_date: &str) -> Vec<String> {
    let list = format!("List prices of {list_date}");
    let mut sentences = Vec::new();
    for (source, is_configured) in [(list.as_str(), false), ("Your `[prices]`", true)] {
        let rates = prices
            .iter()
            .filter(|(_, rate)| rate.configured == is_configured);
        let quotes = Vec::from_iter(rates.map(|(model, rate)| quote(model, rate.price))).join(", ");
        if !quotes.is_empty() {
            sentences.push(format!("{source}, per million tokens in/out: {quotes}."));
        }
    }
    sentences
}

fn quote(model: &str, price: Price) -> String {
    let cached = price.cached.map(|cached| format!(" (cached ${cached})"));
    let cached = cached.unwrap_or_default();
    format!("{model} ${}/${}{cached}", price.input, price.output)
}

fn busy_minutes(member: &Member<'_>) -> f64 {
    member.busy.as_secs_f64() / 60.0
}

fn to_cents(dollars: f64) -> f64 {
    // An empty sum of floats is negative zero.
    (dollars.abs() * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::profile::RuntimeProfile;

    #[test]
    fn every_model_of_the_newest_client_has_a_price() {
        let table: Table = toml::from_str(include_str!("cost.toml")).unwrap();
        let mut models = RuntimeProfile::new(None).models;
        models.sort();
        assert_eq!(table.prices.into_keys().collect::<Vec<_>>(), models);
    }
}
