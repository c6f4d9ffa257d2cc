//! A cost estimate, from the minutes of work and the figures in `cost.toml`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::roster::{Lead, Member};
use crate::base::text::{self, backticked, thousands};
use crate::check::Checked;
use crate::plan::config::Price;
use crate::plan::enums::Complexity;
use crate::plan::profile::LEAD;
use crate::team::schedule::default_duration;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    date: String,
    prices: BTreeMap<String, Price>,
    usage: Usage,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Usage {
    input_tokens_per_minute: u32,
    output_tokens_per_minute: u32,
    /// The share of input that is read from the prompt cache, and what that costs against other input.
    cached_percent: u32,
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
    usage: Usage,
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
    /// It is the config's.
    configured: bool,
}

impl<'a> Estimate<'a> {
    pub fn new(checked: &'a Checked, members: &[Member<'a>]) -> Self {
        let Table {
            date,
            prices: listed,
            usage,
        } = toml::from_str(include_str!("cost.toml"))
            .expect("every test of `show` reads the table");
        let (team, config) = (&checked.plan.team, &checked.plan.project.config);
        let rate = |model: &str| {
            let configured = config
                .prices
                .iter()
                .find(|(name, _)| name.get_ref().eq_ignore_ascii_case(model));
            let price = configured.map(|(_, price)| price).or(listed.get(model));
            price.map(|&price| Rate {
                price,
                configured: configured.is_some(),
            })
        };
        let dollars = |model: &str, starts: u32, minutes: f64| match minutes {
            0.0 => Some(0.0),
            _ => rate(model).map(|rate| usage.dollars(rate.price, starts, minutes)),
        };
        let minutes = |member: &Member<'_>| member.busy.as_secs_f64() / 60.0;

        let lead_model = Lead::new(team).assumed_model();
        let spawned = || members.iter().filter(|member| member.tasks > 0);
        let lead_minutes = f64::from(usage.lead_minutes_per_task) * team.tasks.len() as f64
            + f64::from(usage.lead_minutes_per_teammate) * spawned().count() as f64;
        let work = members
            .iter()
            .map(|member| (member.name, member.model, minutes(member)));
        let agents: Vec<AgentCost<'a>> = work
            .chain([(LEAD, lead_model, lead_minutes)])
            .map(|(name, model, minutes)| AgentCost {
                name,
                model,
                dollars: dollars(model, 1, minutes),
            })
            .collect();
        // Like for like: on any one model, the comparison would be of models and not of plans.
        let alone = spawned()
            .enumerate()
            .map(|(at, member)| dollars(member.model, (at == 0).into(), minutes(member)));
        let models = spawned().map(|member| member.model).chain([lead_model]);
        let mut estimate = Self {
            team: to_cents(agents.iter().filter_map(|agent| agent.dollars).sum()),
            one_agent: alone.sum::<Option<f64>>().map(to_cents),
            max_cost: team.settings.max_cost,
            prices: models
                .filter_map(|model| Some((model, rate(model)?)))
                .collect(),
            unpriced: agents
                .iter()
                .filter(|agent| agent.dollars.is_none())
                .map(|agent| agent.model)
                .collect(),
            agents,
            prices_date: date,
            usage,
            assumptions: Vec::new(),
        };
        estimate.assumptions = estimate.assumptions(lead_model);
        estimate
    }

    fn assumptions(&self, lead_model: &str) -> Vec<String> {
        let Usage {
            cached_percent,
            cached_price_percent,
            lead_minutes_per_task,
            lead_minutes_per_teammate,
            ..
        } = self.usage;
        let [input, output, startup] = [
            self.usage.input_tokens_per_minute,
            self.usage.output_tokens_per_minute,
            self.usage.startup_tokens,
        ]
        .map(|tokens| thousands(tokens.into()));
        let [low, medium, high] = [Complexity::Low, Complexity::Medium, Complexity::High]
            .map(|complexity| text::duration(default_duration(Some(complexity))));
        let prices = |configured: bool, source: &str| {
            let rates = self
                .prices
                .iter()
                .filter(|(_, rate)| rate.configured == configured);
            let rates = rates.map(|(model, Rate { price, .. })| {
                format!("{model} ${}/${}", price.input, price.output)
            });
            let rates = rates.collect::<Vec<_>>().join(", ");
            (!rates.is_empty()).then(|| format!("{source}, per million tokens in/out: {rates}."))
        };
        let lead = backticked(lead_model);
        let usage = [
            format!(
                "A task takes its `estimate`, else {medium} ({low} at low complexity, {high} at high), with no retry."
            ),
            format!(
                "A minute of work writes {output} tokens and reads {input}; starting an agent reads {startup}."
            ),
            format!(
                "Of a minute's reading {cached_percent}% is cached, at {cached_price_percent}% of the price. Waiting is free."
            ),
            format!(
                "The lead works {lead_minutes_per_task}m per task and {lead_minutes_per_teammate}m per teammate, on {lead}."
            ),
            "One agent does the same tasks in a row, on the same models, with no lead.".to_owned(),
        ];
        let sources = [
            prices(false, &format!("List prices of {}", self.prices_date)),
            prices(true, "Your `[prices]`"),
        ];
        usage
            .into_iter()
            .chain(sources.into_iter().flatten())
            .collect()
    }
}

impl Usage {
    fn dollars(&self, price: Price, starts: u32, minutes: f64) -> f64 {
        let [cached, cached_price] =
            [self.cached_percent, self.cached_price_percent].map(|it| f64::from(it) / 100.0);
        let read = f64::from(self.input_tokens_per_minute) * minutes;
        let input =
            f64::from(self.startup_tokens * starts) + read * (1.0 - cached + cached * cached_price);
        let output = f64::from(self.output_tokens_per_minute) * minutes;
        to_cents((input * price.input + output * price.output) / 1e6)
    }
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
