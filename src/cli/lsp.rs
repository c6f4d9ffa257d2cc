//! `teamplan lsp`

use std::io;

use clap::Args;

use super::Exit;
use crate::base::error::{Error, Result};
use crate::check::project::Options;
use crate::lsp;

#[derive(Args)]
pub struct Arguments {
    /// Some editors always pass this. There is no other transport
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
}

pub fn run(options: &Options) -> Result<Exit> {
    let was_shut_down = lsp::serve(io::stdin(), io::stdout().lock(), options)
        .map_err(|cause| Error::new(format!("lost the editor: {cause}")))?;

    // The protocol asks for 1 when the editor leaves without a shutdown.
    Ok(Exit::success_if(was_shut_down))
}
