//! Reads the config, and holds the rules and models that it names to those that exist.

use toml::Spanned;

use super::rules::Rule;
use crate::base::error::Result;
use crate::base::finding::Severity;
use crate::base::source::Source;
use crate::base::text::{backticked, backticked_list, nearest};
use crate::plan::config::{self, Config};
use crate::plan::profile::RuntimeProfile;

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
    check_priced_models(file, &config)?;

    Ok(config)
}

fn find_rule(file: &Source, id: &Spanned<String>) -> Result<&'static Rule> {
    if let Some(rule) = Rule::find(id.get_ref()) {
        return Ok(rule);
    }

    let help = match Rule::nearest(id.get_ref()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "`teamplan explain` lists them".to_owned(),
    };
    let problem = format!("there is no rule {}; {help}", backticked(id.get_ref()));
    Err(config::error_at(file, id.span().start, &problem))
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
        let mut models = client.models.iter();
        if !models.any(|model| model.eq_ignore_ascii_case(name)) {
            let problem = unknown_model(name, &client);
            return Err(config::error_at(file, key.span().start, &problem));
        }
    }
    Ok(())
}

fn unknown_model(name: &str, client: &RuntimeProfile) -> String {
    let models = client.models.iter().map(String::as_str);
    let help = match client.short_name(name).or_else(|| nearest(name, models)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("write {}", backticked_list(&client.models, "or")),
    };

    format!("{} is not a model's short name; {help}", backticked(name))
}
