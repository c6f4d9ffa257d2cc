//! The language server. It has one thread, and answers each message before it reads the next.

mod assist;
mod document;
mod editor;
mod findings;
mod server;
mod vocabulary;

use std::fmt::Display;
use std::io::{self, BufReader, ErrorKind, Read, Write};

use lsp_server::Message;

use crate::base::escape::printable;
use crate::base::text::shorten;
use crate::check::project::Options;
use server::Server;

/// Large enough to hold several edits of a large plan, so that the server can tell that more are waiting.
const INPUT_BUFFER_BYTES: usize = 1 << 20;
const LONGEST_LOG_LINE: usize = 200;

/// Serves one editor until it leaves, and says whether it asked for a shutdown first.
pub fn serve(input: impl Read, mut output: impl Write, options: &Options) -> io::Result<bool> {
    let mut input = BufReader::with_capacity(INPUT_BUFFER_BYTES, input);
    let mut server = Server::new(options);

    loop {
        match Message::read(&mut input) {
            Ok(Some(Message::Request(request))) => {
                server.publish(&mut output)?;
                Message::from(server.respond(request)).write(&mut output)?;
            }
            Ok(Some(Message::Notification(notification))) if notification.method != "exit" => {
                if let Err(cause) = server.take_note(notification) {
                    log_skipped(&cause);
                }
            }
            Ok(Some(Message::Response(_))) => {}
            Ok(Some(Message::Notification(_)) | None) => return Ok(server.is_shut_down()),
            Err(cause) if cause.kind() == ErrorKind::InvalidData => log_skipped(&cause),
            Err(cause) => return Err(cause),
        }

        // While further keystrokes are waiting, a check would be out of date before it was shown.
        if input.buffer().is_empty() {
            server.publish(&mut output)?;
        }
    }
}

/// Editors keep a server's standard error as its log.
fn log_skipped(cause: &impl Display) {
    let cause = cause.to_string();
    let cause = shorten(&cause, LONGEST_LOG_LINE);
    writeln!(io::stderr(), "skipped a message: {}", printable(&cause)).ok();
}
