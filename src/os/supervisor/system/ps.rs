//! Outside Linux no process can adopt orphans, so `ps` searches for them. One that has cleared its environment is missed.

use std::env;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::Sender;

use super::Process;

pub fn own_binary() -> io::Result<PathBuf> {
    env::current_exe()
}

pub fn adopt_orphans() -> bool {
    false
}

/// Sends the status of a child when it exits.
pub fn reap(mut child: Child, exit: &Sender<ExitStatus>) {
    if let Ok(status) = child.wait() {
        exit.send(status).ok();
    }
}

/// Every process that has not ended. Those with `variable` set to `value` are marked.
pub fn processes(variable: &str, value: &str) -> Vec<Process> {
    // `e` puts the environment after the command, and `ww` keeps the line whole.
    let mut ps = Command::new("ps");
    ps.arg("axeww").stdout(Stdio::piped()).stderr(Stdio::null());
    for column in ["pid=", "ppid=", "pgid=", "stat=", "command="] {
        ps.args(["-o", column]);
    }

    let Ok(ps) = ps.spawn() else {
        return Vec::new();
    };
    let ps_id = ps.id();
    let Ok(output) = ps.wait_with_output() else {
        return Vec::new();
    };

    let mark = format!("{variable}={value}");
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(|line| read_line(line, &mark))
        .filter(|process| process.id != ps_id)
        .collect()
}

fn read_line(line: &str, mark: &str) -> Option<Process> {
    let mut words = line.split_whitespace();
    let id = words.next()?.parse().ok()?;
    let parent = words.next()?.parse().ok()?;
    let group = words.next()?.parse().ok()?;
    let is_zombie = words.next()?.starts_with('Z');

    (!is_zombie).then(|| Process {
        id,
        parent,
        group,
        is_marked: words.any(|word| word == mark),
        ignores_interrupt: false,
    })
}
