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
    for (name, schema) in ALL.iter() {
        if *name == arguments.name {
            output::print(schema)?;
        }
    }
    Ok(Exit::Success)
}
