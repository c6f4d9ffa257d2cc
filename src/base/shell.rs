//! Reads the shell commands of a plan, such as `verify`.

use rable::{Node, NodeKind};

/// A longer command is not read, since the parser recurses.
const LONGEST_COMMAND: usize = 2000;

/// Programs that run the command which follows them.
const WRAPPERS: [&str; 8] = [
    "command", "env", "exec", "nice", "nohup", "time", "timeout", "xvfb-run",
];
/// Programs that run the file which is their first argument.
const INTERPRETERS: [&str; 14] = [
    ".", "bash", "bun", "dash", "node", "perl", "php", "python", "python3", "ruby", "sh", "source",
    "tsx", "zsh",
];

/// One program with its arguments, unquoted.
#[derive(Debug, PartialEq)]
pub struct Invocation {
    /// The folder that an earlier `cd` has led to, from where the command starts.
    pub folder: String,
    pub program: String,
    pub arguments: Vec<String>,
}

/// The syntax of a command. Empty if it cannot be read.
pub fn parse(command: &str) -> Vec<Node> {
    if command.len() > LONGEST_COMMAND {
        return Vec::new();
    }
    rable::parse(command, false).unwrap_or_default()
}

/// The command with a backslash before each `#` that begins a word and has more of it behind, such as `#412`. A shell
/// takes a bare one for the start of a comment.
pub fn with_escaped_hashes(command: &str) -> String {
    let mut pieces = command.split(" #");
    let mut escaped = pieces.next().unwrap_or_default().to_owned();

    for piece in pieces {
        let begins_a_word = piece.starts_with(|c: char| !c.is_whitespace())
            && escaped.len() <= LONGEST_COMMAND
            && shlex::split(&escaped).is_some();
        escaped += if begins_a_word { " \\#" } else { " #" };
        escaped += piece;
    }
    escaped
}

/// Each program that a command may start, in order.
pub fn invocations(command: &str) -> Vec<Invocation> {
    let mut found = Vec::new();
    let mut folder = String::new();
    for node in parse(command) {
        collect(&node, &mut folder, &mut found);
    }
    found
}

fn collect(node: &Node, folder: &mut String, found: &mut Vec<Invocation>) {
    let parts: Vec<&Node> = match &node.kind {
        NodeKind::Command { words, .. } => return add(words, folder, found),
        NodeKind::Subshell { body, .. } => return collect(body, &mut folder.clone(), found),
        NodeKind::Pipeline { commands, .. } => commands.iter().collect(),
        NodeKind::List { items } => items.iter().map(|item| &item.command).collect(),
        NodeKind::If {
            condition,
            then_body,
            else_body,
            ..
        } => [condition, then_body]
            .into_iter()
            .chain(else_body)
            .map(Box::as_ref)
            .collect(),
        NodeKind::While {
            condition, body, ..
        }
        | NodeKind::Until {
            condition, body, ..
        } => vec![condition, body],
        NodeKind::For { body, .. } | NodeKind::BraceGroup { body, .. } => vec![body],
        NodeKind::Negation { pipeline } | NodeKind::Time { pipeline, .. } => vec![pipeline],
        _ => Vec::new(),
    };
    for part in parts {
        collect(part, folder, found);
    }
}

fn add(words: &[Node], folder: &mut String, found: &mut Vec<Invocation>) {
    let mut words = words.iter().map(unquoted).peekable();
    let is_wrapper = |word: &String| WRAPPERS.contains(&word.as_str());
    let is_setting = |word: &String| {
        word.contains('=') || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    while words.next_if(is_wrapper).is_some() {
        while words.next_if(is_setting).is_some() {}
    }

    let Some(program) = words.next() else {
        return;
    };
    let invocation = Invocation {
        folder: folder.clone(),
        program,
        arguments: words.collect(),
    };
    match invocation.arguments.first() {
        Some(target) if invocation.program == "cd" => *folder = invocation.path_of(target),
        _ => found.push(invocation),
    }
}

/// A word without its quotes. A variable in it stays as it is written.
pub fn unquoted(word: &Node) -> String {
    let NodeKind::Word { value, .. } = &word.kind else {
        return String::new();
    };
    shlex::split(value).map_or_else(|| value.clone(), |parts| parts.join(" "))
}

impl Invocation {
    /// A word of this invocation as a path from where the whole command starts.
    pub fn path_of(&self, word: &str) -> String {
        if word.starts_with('/') {
            return word.to_owned();
        }

        let mut parts = Vec::new();
        for part in self.folder.split('/').chain(word.split('/')) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        parts.join("/")
    }

    /// The file that this executes: the program if that is a path, or what an interpreter is given.
    pub fn script(&self) -> Option<String> {
        let name = self.program.rsplit('/').next()?;
        if !INTERPRETERS.contains(&name) {
            let is_path = self.program.contains('/');
            return is_path.then(|| self.path_of(&self.program));
        }

        // These options run a text or a module, or only read the file.
        let first = self.arguments.iter().position(|it| !it.starts_with('-'))?;
        let mut options = self.arguments[..first].iter();
        let runs_file =
            !options.any(|option| ["-c", "-m", "-n", "--check"].contains(&option.as_str()));
        runs_file.then(|| self.path_of(&self.arguments[first]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_what_is_executed_and_not_what_is_read() {
        for (command, expected) in [
            (
                "sh check.sh data.txt && grep -q ok out.txt",
                &["check.sh"][..],
            ),
            (
                "CI=1 timeout 60 './my tests/run' | tee log",
                &["my tests/run"],
            ),
            (
                "(cd web && bash -e ../ci/t.sh) && python3 t.py",
                &["ci/t.sh", "t.py"],
            ),
            (
                "python3 -m py_compile a.py; sh -n b.sh; node --check c.js",
                &[],
            ),
            ("if . ./env.sh; then cat x.sh; fi", &["env.sh"]),
            ("sh 'unclosed", &[]),
        ] {
            let scripts: Vec<String> = invocations(command)
                .iter()
                .filter_map(Invocation::script)
                .collect();
            assert_eq!(scripts, expected, "{command}");
        }
    }
}
