//! What differs between systems. Signals are in `unix` or `windows`, and the search for processes in `linux` or `ps`.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod ps;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use ps::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[derive(Clone, Copy)]
pub enum Signal {
    Interrupt,
    Terminate,
    Kill,
}

/// A process that has not ended.
pub struct Process {
    pub id: u32,
    pub parent: u32,
    /// The leader of its process group.
    pub group: u32,
    /// Whether its environment holds the variable and the value that were searched for.
    pub is_marked: bool,
    /// Whether it is known to ignore SIGINT, as a shell's background job does.
    pub ignores_interrupt: bool,
}
