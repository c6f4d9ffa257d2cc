//! Reads the config, and holds the rules and models that it names to those that exist.

use toml::Spanned;

use super::rules::Rule;
use crate::base::error::Result;
use crate::base::finding::Severity;
use crate::base::source::Source;
use crate::base::text::{backticked, backticked_list, nearest};
use crate::plan::config::{self, Config};
use crate::plan::profile::RuntimeProfile;
use crate::plan::runtimes::RuntimeId;

pub fn read_config(file: &Source) -> Result<Config> {
    let config: Config = config::read_toml(file)?;

    for id in config.rules.keys() {
        if find_rule(file, id)?.is_fixed() {
            let problem = format!("the level of {} is fixed", backticked(id.get_ref()));
            return Err(config::error_at(file, id.span().start, &problem));
        }
    }
    for id in &config.unwaivable {
        find_rule(file, id)?;
    }
    check_tiers(file, &config)?;
    check_priced_models(file, &config)?;

    Ok(config)
}

fn find_rule(file: &Source, id: &Spanned<String>) -> Result<&'static Rule> {
    let rule = Rule::require(id.get_ref());
    rule.map_err(|problem| config::error_at(file, id.span().start, &problem.to_string()))
}

/// Each key under `[models.RUNTIME]` is a tier, and has a model.
fn check_tiers(file: &Source, config: &Config) -> Result<()> {
    if config.models.is_empty() {
        return Ok(());
    }

    let client = RuntimeProfile::new(None);
    for (key, model) in config.models.values().flatten() {
        let tier = key.get_ref();
        let problem = if !is_short_name(tier, &client) {
            unknown_model(tier, &client)
        } else if model.trim().is_empty() {
            format!("`{tier}` needs the name of a model")
        } else {
            continue;
        };
        return Err(config::error_at(file, key.span().start, &problem));
    }
    Ok(())
}

/// A price under a misspelt name would be dropped without a word. Any name goes where a plan may use any model.
fn check_priced_models(file: &Source, config: &Config) -> Result<()> {
    if config.prices.is_empty() {
        return Ok(());
    }
    let severity = Rule::find("unknown-model").and_then(|rule| rule.severity(config));
    if severity != Some(Severity::Error) {
        return Ok(());
    }

    let client = RuntimeProfile::new(None);
    for key in config.prices.keys() {
        let name = key.get_ref();
        if is_slip(name, &client) && !is_of_another_runtime(name, config) {
            let problem = unknown_model(name, &client);
            return Err(config::error_at(file, key.span().start, &problem));
        }
    }
    Ok(())
}

fn is_short_name(name: &str, client: &RuntimeProfile) -> bool {
    let mut models = client.models.iter();
    models.any(|model| model.eq_ignore_ascii_case(name))
}

/// Whether a name is like a short name, and is none. Any other may be a model that a plan names outright.
fn is_slip(name: &str, client: &RuntimeProfile) -> bool {
    !is_short_name(name, client) && meant_model(name, client).is_some()
}

/// Whether a name is that of a runtime, a model that `[models]` names, or one with its provider before it.
fn is_of_another_runtime(name: &str, config: &Config) -> bool {
    let others = config.models.iter().filter(|(it, _)| !it.is_default());
    let mut mapped = others.flat_map(|(_, tiers)| tiers.values());

    mapped.any(|model| model.trim().eq_ignore_ascii_case(name))
        || name.contains('/')
        || RuntimeId::find(name).is_some()
}

fn meant_model<'a>(name: &str, client: &'a RuntimeProfile) -> Option<&'a str> {
    let models = client.models.iter().map(String::as_str);
    client.short_name(name).or_else(|| nearest(name, models))
}

fn unknown_model(name: &str, client: &RuntimeProfile) -> String {
    let help = match meant_model(name, client) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("write {}", backticked_list(&client.models, "or")),
    };

    format!("{} is not a model's short name; {help}", backticked(name))
}
