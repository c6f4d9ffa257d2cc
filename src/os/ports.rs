//! Finds TCP ports for tasks to listen on.

use std::collections::HashSet;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Mutex, PoisonError};

/// The ports that a run has handed out.
#[derive(Default)]
pub struct Ports(Mutex<HashSet<u16>>);

impl Ports {
    /// A port that is free now, and that was not handed out before, since its task may not have bound it yet.
    pub fn take(&self) -> io::Result<u16> {
        let mut taken = self.0.lock().unwrap_or_else(PoisonError::into_inner);

        // A port that will not do stays bound, so that the system offers another.
        let mut refused = Vec::new();
        loop {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            let port = listener.local_addr()?.port();
            if taken.insert(port) {
                return Ok(port);
            }
            refused.push(listener);
        }
    }
}
