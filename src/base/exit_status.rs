//! Works out whether a shell command can fail, without running it. Whatever is not understood is taken to be able to.

use std::slice;

use rable::{ListOperator, Node, NodeKind};

use super::shell::{parse, unquoted};

/// Programs that check nothing.
const CHORES: [&str; 9] = [
    ":", "cd", "echo", "export", "printf", "rm", "set", "sleep", "true",
];
/// Programs that pass on whatever a pipe gives them.
const FILTERS: [&str; 9] = [
    "cat", "cut", "head", "less", "more", "tail", "tee", "tr", "wc",
];
/// Programs that, at the start of a pipe, are there for their output.
const VIEWERS: [&str; 5] = ["du", "find", "git", "grep", "ls"];
/// Commands of the shell that can end it with any status.
const EXITS: [&str; 6] = [".", "eval", "exec", "exit", "source", "trap"];
/// How many ends are cut off a command in the search for one that can fail.
const MOST_CUTS: usize = 8;

/// Where an exit status comes from.
enum Status {
    /// Something that can fail.
    Check,
    /// This program, which passes.
    Passes(String),
    /// This program, which passes at the end of a pipe from a check.
    Hides(String),
}

#[derive(Clone, Copy, Default)]
struct Shell {
    errexit: bool,
    pipefail: bool,
    /// Whether a failure may have ended the shell by now.
    may_have_exited: bool,
}

/// The program, such as `tail` or `echo`, whose exit status a command has in place of that of a check.
pub fn masking_program(command: &str) -> Option<String> {
    // Most commands are one program, and are not worth parsing.
    let may_mask = command.contains(['|', ';', '\n'])
        || ["echo", "printf", "true"]
            .iter()
            .any(|name| command.contains(name))
        || [":", "exit 0"].contains(&command);
    if !may_mask {
        return None;
    }

    match Shell::default().script(&parse(command)) {
        Status::Check => None,
        Status::Passes(program) | Status::Hides(program) => Some(program),
    }
}

/// The longest start of a command that can fail, under `set -e` if it has several statements.
pub fn unmasked(command: &str) -> Option<String> {
    let operators = command.rmatch_indices(['|', ';', '&', '\n']);
    let starts = operators.map(|(at, _)| command[..at].trim_end());
    let whole = starts.filter(|start| !start.ends_with(['|', ';', '&', '>', '<', '\\']));

    for start in [command].into_iter().chain(whole.take(MOST_CUTS)) {
        let nodes = parse(start);
        let mut shell = Shell::default();
        shell.script(&nodes);

        let needs_errexit = has_several_statements(&nodes) && !shell.errexit;
        let candidate = match (needs_errexit, start.contains('\n')) {
            (true, true) => format!("set -e\n{start}"),
            (true, false) => format!("set -e; {start}"),
            (false, _) => start.to_owned(),
        };
        let nodes = parse(&candidate);
        if !nodes.is_empty() && matches!(Shell::default().script(&nodes), Status::Check) {
            return Some(candidate);
        }
    }
    None
}

fn has_several_statements(nodes: &[Node]) -> bool {
    let [only] = nodes else {
        return !nodes.is_empty();
    };
    let NodeKind::List { items } = &only.kind else {
        return false;
    };

    let mut operators = items.iter().rev().skip(1).map(|item| item.operator);
    let mut commands = items.iter().map(|item| slice::from_ref(&item.command));
    operators.any(|operator| operator == Some(ListOperator::Semi))
        || commands.any(has_several_statements)
}

impl Shell {
    /// The status with which a shell of its own ends, once it has run some statements.
    fn script(&mut self, nodes: &[Node]) -> Status {
        self.may_have_exited = false;
        let statements = nodes.iter().map(|node| (node, Some(ListOperator::Semi)));

        match self.list(statements) {
            Status::Passes(_) if self.may_have_exited => Status::Check,
            status => status,
        }
    }

    fn subshell(mut self, node: &Node) -> Status {
        self.script(slice::from_ref(node))
    }

    /// Each command comes with the operator behind it.
    fn list<'a>(
        &mut self,
        mut commands: impl Iterator<Item = (&'a Node, Option<ListOperator>)>,
    ) -> Status {
        let Some((first, mut operator)) = commands.next() else {
            return Status::Check;
        };

        let mut status = self.run(first);
        for (command, next_operator) in commands {
            status = self.join(status, operator, command);
            operator = next_operator;
        }
        status
    }

    fn join(&mut self, before: Status, operator: Option<ListOperator>, command: &Node) -> Status {
        let can_fail = matches!(before, Status::Check);
        match operator {
            Some(ListOperator::Or) if can_fail => return self.run(command),
            Some(ListOperator::Or) => return before,
            Some(ListOperator::Semi) => self.may_have_exited |= can_fail && self.errexit,
            _ => {}
        }

        let is_conditional = operator == Some(ListOperator::And);
        match (before, self.run(command)) {
            (Status::Check, Status::Passes(_)) if is_conditional => Status::Check,
            (hidden @ Status::Hides(_), Status::Passes(_)) => hidden,
            (_, after) => after,
        }
    }

    fn run(&mut self, node: &Node) -> Status {
        match &node.kind {
            NodeKind::Command { .. } => self.command(&words(node)),
            NodeKind::List { items } => {
                self.list(items.iter().map(|item| (&item.command, item.operator)))
            }
            NodeKind::Pipeline { commands, .. } => self.pipeline(commands),
            NodeKind::Subshell { body, .. } => self.subshell(body),
            NodeKind::BraceGroup { body, .. } | NodeKind::For { body, .. } => self.run(body),
            NodeKind::Time { pipeline, .. } => self.run(pipeline),
            NodeKind::If {
                condition,
                then_body,
                else_body,
                ..
            } => {
                self.run(condition);
                let otherwise = else_body.as_ref().map(|body| self.run(body));
                match (self.run(then_body), otherwise) {
                    (_, Some(Status::Check)) => Status::Check,
                    (status, _) => status,
                }
            }
            NodeKind::Negation { .. } | NodeKind::ConditionalExpr { .. } => Status::Check,
            _ => self.may_exit(),
        }
    }

    fn pipeline(&mut self, commands: &[Node]) -> Status {
        let Some((last, earlier)) = commands.split_last() else {
            return Status::Check;
        };
        let program = match self.subshell(last) {
            Status::Check if runs_one_of(last, &FILTERS) => words(last).remove(0),
            Status::Passes(program) => program,
            status => return status,
        };

        let mut checks = earlier
            .iter()
            .filter(|it| matches!(self.subshell(it), Status::Check))
            .peekable();
        if self.pipefail && checks.peek().is_some() {
            Status::Check
        } else if checks.all(|it| runs_one_of(it, &VIEWERS) || runs_one_of(it, &FILTERS)) {
            Status::Passes(program)
        } else {
            Status::Hides(program)
        }
    }

    fn command(&mut self, words: &[String]) -> Status {
        // `${NAME:?}` ends the shell if the variable is empty.
        let tests_variable = |word: &String| word.contains("${") && word.contains('?');
        if words.iter().any(tests_variable) {
            return self.may_exit();
        }

        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words[..] {
            ["exit", "0"] => Status::Passes("exit 0".to_owned()),
            ["set", ref options @ ..] => {
                self.set(options);
                Status::Passes("set".to_owned())
            }
            ["bash" | "dash" | "sh" | "zsh", ref options @ .., script]
                if has_flag(options, 'c') =>
            {
                let mut inner = Self::default();
                inner.set(options);
                inner.script(&parse(script))
            }
            [program, ..] if CHORES.contains(&program) => Status::Passes(program.to_owned()),
            [program, ..] if EXITS.contains(&program) => self.may_exit(),
            _ => Status::Check,
        }
    }

    /// An option counts from where it is named, even if it is turned off again.
    fn set(&mut self, options: &[&str]) {
        self.errexit |= has_flag(options, 'e') || options.contains(&"errexit");
        self.pipefail |= options.contains(&"pipefail");
    }

    fn may_exit(&mut self) -> Status {
        self.may_have_exited = true;
        Status::Check
    }
}

/// The program and arguments of a simple command. Any other has none.
fn words(node: &Node) -> Vec<String> {
    match &node.kind {
        NodeKind::Command { words, .. } => words.iter().map(unquoted).collect(),
        _ => Vec::new(),
    }
}

fn runs_one_of(node: &Node, programs: &[&str]) -> bool {
    words(node)
        .first()
        .is_some_and(|program| programs.contains(&program.as_str()))
}

fn has_flag(options: &[&str], letter: char) -> bool {
    let mut letters = options.iter().filter_map(|option| option.strip_prefix('-'));
    letters.any(|letters| !letters.starts_with('-') && letters.contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_masked_check_is_found_and_mended() {
        for (command, program, mended) in [
            ("t 2>&1 | tail -n 20", "tail", Some("t 2>&1")),
            (
                "cd web && t | tee log && echo ok",
                "tee",
                Some("cd web && t"),
            ),
            (
                "build && t | grep -v é | head",
                "head",
                Some("build && t | grep -v é"),
            ),
            ("t | tail || exit 1", "tail", Some("t")),
            ("t || true", "true", Some("t")),
            ("t && echo ok || echo 'a | b'", "echo", Some("t && echo ok")),
            ("t; echo done", "echo", Some("set -e; t; echo done")),
            ("t; exit 0", "exit 0", Some("set -e; t; exit 0")),
            ("a\nb | tail # short\n", "tail", Some("set -e\na\nb")),
            ("set -e; t | tail", "tail", Some("set -e; t")),
            ("set -e; t || :", ":", Some("set -e; t")),
            ("bash -c 't | tail'", "tail", None),
            ("(t || exit 1) | cat", "cat", Some("(t || exit 1)")),
            ("if t; then echo ok; else echo bad; fi", "echo", None),
            ("cd web && echo ok", "echo", None),
            ("echo checking #412 && t", "echo", None),
            ("true", "true", None),
        ] {
            assert_eq!(
                masking_program(command).as_deref(),
                Some(program),
                "{command}"
            );
            assert_eq!(unmasked(command).as_deref(), mended, "{command}");
        }
    }

    #[test]
    fn a_command_that_can_fail_is_left_alone() {
        for command in [
            "t && echo ok",
            "echo start; t",
            "t | grep -q ok",
            "t | tee log && grep -q ok log",
            "t || { echo bad; exit 1; }",
            "t || (echo bad; false)",
            "t || exit 1; echo ok",
            "t > log; code=$?; tail log; exit $code",
            "set -eu; t; echo ok",
            "set -e\nt\necho ok",
            "set -euo pipefail; t | tail",
            "bash -o pipefail -c 't | tail'",
            "sh -ec 't; echo ok'",
            "t && (stop-server || true)",
            "t && git status --short | head",
            "! t | tail",
            "if t; then echo bad; exit 1; fi; echo ok",
            "for f in *.sh; do sh -n $f || exit 1; done; echo ok",
            "case $A in b) exit 1;; esac; echo ok",
            "test \"$(t | tail -n 1)\" = true",
            "echo \"${PORT:?}\"",
            "t 'unclosed | tail",
        ] {
            assert_eq!(masking_program(command), None, "{command}");
        }
    }
}
