//! Finds TCP ports for tasks to listen on.

use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Mutex, PoisonError};

/// The port that a run has handed to each of its worktrees.
#[derive(Default)]
pub struct Ports(Mutex<BTreeMap<usize, u16>>);

impl Ports {
    /// A port that is free now. A worktree keeps its port while it stays free, since `setup` may have written it down.
    pub fn of(&self, worktree: usize) -> io::Result<u16> {
        let mut taken = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&port) = taken.get(&worktree)
            && TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok()
        {
            return Ok(port);
        }

        // A port that another worktree has may not be bound yet. It stays bound here, so that the system offers another.
        let mut refused = Vec::new();
        loop {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            let port = listener.local_addr()?.port();
            if taken.values().all(|&other| other != port) {
                taken.insert(worktree, port);
                return Ok(port);
            }
            refused.push(listener);
        }
    }
}
