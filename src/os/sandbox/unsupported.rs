//! A system that has no fence.

use std::io;
use std::process::{Child, Command};

use super::Fence;

pub fn is_available() -> bool {
    false
}

pub fn spawn(_fence: &Fence, _command: &mut Command) -> io::Result<Child> {
    Err(io::Error::other("this system has no fence"))
}
