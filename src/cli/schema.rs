//! `teamplan schema`

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::{Exit, output};
use crate::base::error::Result;
use crate::base::schemas::ALL;

#[derive(Args)]
pub struct Arguments {
    /// Which one
    #[arg(default_value = ALL[0].0, value_parser = PossibleValuesParser::new(ALL.iter().map(|(name, _)| name)))]
    name: String,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    ALL.iter()
        .filter(|(name, _)| *name == arguments.name)
        .try_for_each(|(_, schema)| output::print(schema))?;
    Ok(Exit::Success)
}
