//! `teamplan completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Exit, output};
use crate::base::error::Result;

#[derive(Args)]
pub struct Arguments {
    /// The shell to complete for
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(
        arguments.shell,
        &mut Cli::command(),
        "teamplan",
        &mut script,
    );
    output::print_raw(&script)?;
    Ok(Exit::Success)
}
