//! The language server. It has one thread, and answers each message before it reads the next.

mod assist;
mod document;
mod editor;
mod findings;
mod protocol;
mod server;
mod transport;
mod uri;
mod vocabulary;

use std::fmt::Display;
use std::io::{self, BufReader, Read, Write};

use crate::base::escape::printable;
use crate::base::text::shorten;
use crate::check::project::Options;
use server::Server;
use transport::Incoming;

/// Large enough to hold several edits of a large plan, so that the server can tell that more are waiting.
const INPUT_BUFFER_BYTES: usize = 1 << 20;
const LONGEST_LOG_LINE: usize = 200;

/// Serves one editor until it leaves, and says whether it asked for a shutdown first.
pub fn serve(input: impl Read, mut output: impl Write, options: &Options) -> io::Result<bool> {
    let mut input = BufReader::with_capacity(INPUT_BUFFER_BYTES, input);
    let mut server = Server::new(options);

    while let Some(message) = transport::read(&mut input)? {
        match message {
            Incoming::Request { id, method, params } => {
                server.publish(&mut output)?;
                transport::respond(&mut output, id, server.answer(&method, params))?;
            }
            Incoming::Notification { method, .. } if method == "exit" => break,
            Incoming::Notification { method, params } => {
                if let Err(cause) = server.take_note(&method, params) {
                    log_skipped(&cause);
                }
            }
            Incoming::Response => {}
            Incoming::Invalid { id, refusal } => transport::respond(&mut output, id, Err(refusal))?,
        }

        // While further keystrokes are waiting, a check would be out of date before it was shown.
        if input.buffer().is_empty() {
            server.publish(&mut output)?;
        }
    }
    Ok(server.is_shut_down())
}

/// Editors keep a server's standard error as its log.
fn log_skipped(cause: &impl Display) {
    let cause = cause.to_string();
    let cause = shorten(&cause, LONGEST_LOG_LINE);
    writeln!(io::stderr(), "skipped a message: {}", printable(&cause)).ok();
}
