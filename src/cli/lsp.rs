//! `teamplan lsp`

use std::io;

use clap::Args;

use super::Exit;
use crate::base::error::{Error, Result};
use crate::check::project::Options;

#[derive(Args)]
pub struct Arguments {
    /// Some editors always pass this. There is no other transport
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
}

pub fn run(options: &Options) -> Result<Exit> {
    let served = crate::lsp::serve(io::stdin(), io::stdout().lock(), options);
    let was_shut_down = served.map_err(|cause| Error::new(format!("lost the editor: {cause}")))?;
    // The protocol asks for 1 when the editor leaves without a shutdown.
    Ok(if was_shut_down {
        Exit::Success
    } else {
        Exit::Failure
    })
}
