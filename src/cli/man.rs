//! `teamplan man`

use std::fs;
use std::path::PathBuf;

use clap::{Args, CommandFactory};

use super::{Cli, Exit, output};
use crate::base::error::{Error, Result};

#[derive(Args)]
pub struct Arguments {
    /// Write `teamplan.1` and a page for each command to this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();

    if let Some(folder) = &arguments.output {
        fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(command, folder))
            .map_err(|cause| Error::file("write to", folder, cause))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command)
            .render(&mut page)
            .expect("memory takes any write");
        output::print_raw(&page)?;
    }
    Ok(Exit::Success)
}
