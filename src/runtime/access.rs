//! What an agent may do without asking: a programmer's everyday work, and what the plan adds. Each adapter says it in its
//! program's own terms.

use std::path::PathBuf;

use super::claude::command::VerifyScript;
use super::settings_file::movable_folder;
use super::{Call, Purpose};
use crate::base::shell::{self, Invocation};

/// The commands that a writer may run on the files of its worktree, with any arguments.
pub const FILE_COMMANDS: [&str; 10] = [
    "rm",
    "rmdir",
    "mv",
    "cp",
    "mkdir",
    "touch",
    "chmod",
    "git mv",
    "git rm",
    "git restore",
];

/// The commands that only read, for the programs that have no such list of their own.
#[rustfmt::skip]
pub const READING_COMMANDS: [&str; 29] = [
    "cat", "cut", "diff", "du", "echo", "file", "find", "grep", "head", "ls", "nl", "printf", "pwd", "rg", "sed -n", "sort",
    "stat", "tail", "test", "tr", "true", "wc", "which",
    "git blame", "git diff", "git log", "git ls-files", "git show", "git status",
];

/// The forms of the [`READING_COMMANDS`] that do more than read, as patterns.
pub const NOT_READING: [&str; 5] = [
    "find *-exec*",
    "find *-ok*",
    "find *-delete*",
    "rg *--pre *",
    "rg *--pre=*",
];

/// A regular expression for a redirection that may lead out of the worktree, other than to `/dev`. It reads a command as it
/// is or as JSON spells it, and needs no lookahead, which Gemini CLI lacks.
pub const LEAVING_REDIRECTION: &str =
    r#"(?:[^=-]>| < ) *(?:\\?"|'|)(?:[~$]|\.\./|/(?:[^d]|d[^e]|de[^v]))"#;

/// Where package managers unpack dependencies: the variable that moves a folder, the folder in the home, and its parts that
/// hold packages. Its other parts may hold a registry's token.
const PACKAGE_CACHES: [(&str, &str, &[&str]); 14] = [
    ("BUN_INSTALL", ".bun", &["install/cache"]),
    ("CARGO_HOME", ".cargo", &["registry", "git/checkouts"]),
    ("GEM_HOME", ".gem", &["ruby", "gems"]),
    ("GOMODCACHE", "go/pkg/mod", &[""]),
    ("GOPATH", "go", &["pkg/mod"]),
    ("GRADLE_USER_HOME", ".gradle", &["caches/modules-2"]),
    ("MAVEN_USER_HOME", ".m2", &["repository"]),
    ("NUGET_PACKAGES", ".nuget/packages", &[""]),
    ("PUB_CACHE", ".pub-cache", &["hosted"]),
    ("RUSTUP_HOME", ".rustup", &["toolchains"]),
    ("UV_CACHE_DIR", ".cache/uv", &["archive-v0"]),
    ("POETRY_CACHE_DIR", ".cache/pypoetry", &["virtualenvs"]),
    (
        "XDG_DATA_HOME",
        ".local/share",
        &["virtualenvs", "gem/ruby"],
    ),
    ("YARN_GLOBAL_FOLDER", ".yarn/berry", &["cache"]),
];

/// What the plan allows one call. Rules are in the terms of Claude Code, as `allowed_tools` is.
#[derive(Default)]
pub struct ToolAccess {
    /// Whether the agent may change the files of its worktree. Git judges which of the changes land.
    pub writes: bool,
    /// The rules of `allowed_tools`, and those that allow the task's `verify`.
    pub rules: Vec<String>,
}

impl ToolAccess {
    pub fn of(call: &Call<'_>) -> Self {
        let Purpose::Task(spec) = &call.purpose else {
            return Self::default();
        };
        let team = &spec.plan.team;
        let task = &team.tasks[spec.task];
        let teammate = spec.teammate();

        let mut commands = Vec::from_iter(task.details.verify.clone());
        match VerifyScript::of(task, spec.verify_file.clone()) {
            Some(script) => commands.push(script.command()),
            None => commands.extend(task.details.verify.iter().flat_map(|it| steps_of(it))),
        }

        let mut rules = team.settings.allowed_tools.clone();
        rules.extend(teammate.launch.allowed_tools.iter().cloned());
        rules.extend(commands.iter().map(|command| command_rule(command)));
        Self {
            writes: teammate.can_write(),
            rules,
        }
    }

    /// The commands that the rules allow. `*` is any text, and a last ` *` also stands for no arguments.
    pub fn command_patterns(&self) -> Vec<String> {
        let rules = self.rules.iter();
        rules.filter_map(|rule| command_pattern(rule)).collect()
    }

    pub fn allows_any_command(&self) -> bool {
        self.command_patterns().iter().any(|pattern| pattern == "*")
    }

    pub fn allows_tool(&self, tool: &str) -> bool {
        self.rules.iter().any(|rule| rule == tool)
    }

    /// The [`FILE_COMMANDS`], for a writer.
    pub fn file_commands(&self) -> &'static [&'static str] {
        if self.writes { &FILE_COMMANDS } else { &[] }
    }

    /// The server, and perhaps the one tool of it, that each rule such as `mcp__docs__search` allows.
    pub fn mcp_tools(&self) -> impl Iterator<Item = (&str, &str)> {
        let names = self.rules.iter().filter_map(|it| it.strip_prefix("mcp__"));
        names.map(|name| name.split_once("__").unwrap_or((name, "*")))
    }

    /// The rules that would allow the parts of a command that nothing allows yet.
    pub fn missing_rules(&self, command: &str) -> Vec<String> {
        if self.allows_any_command() {
            return Vec::new();
        }
        let patterns = self.command_patterns();
        let mut allowed: Vec<&str> = patterns
            .iter()
            .filter_map(|it| it.strip_suffix(" *"))
            .collect();
        allowed.extend(READING_COMMANDS.iter().chain(self.file_commands()));

        let mut rules = Vec::new();
        for invocation in shell::invocations(command) {
            let line = format!("{} {} ", invocation.program, invocation.arguments.join(" "));
            let is_allowed = allowed
                .iter()
                .any(|start| line.starts_with(&format!("{start} ")));
            let has_exact_rule = patterns.iter().any(|pattern| pattern == line.trim_end());
            let rule = command_rule(&format!("{} *", name_of(&invocation)));
            if !is_allowed && !has_exact_rule && !rules.contains(&rule) {
                rules.push(rule);
            }
        }
        rules
    }
}

/// The folders of dependencies that this machine has. They are all that is opened for reading outside the worktree.
pub fn package_caches() -> Vec<PathBuf> {
    let mut caches = Vec::new();
    for (variable, in_home, parts) in PACKAGE_CACHES {
        if let Some(folder) = movable_folder(variable, in_home) {
            // Collecting the components drops the slash that an empty part leaves.
            caches.extend(
                parts
                    .iter()
                    .map(|part| folder.join(part).components().collect()),
            );
        }
    }
    caches.retain(|cache: &PathBuf| cache.is_absolute() && cache.is_dir());
    caches.dedup();
    caches
}

/// The commands of a list such as `make && make test`, since some programs judge each by itself.
fn steps_of(list: &str) -> Vec<String> {
    let steps = list.split("&&").flat_map(|part| part.split([';', '\n']));
    let steps = steps
        .map(str::trim)
        .filter(|step| !step.is_empty() && *step != list.trim());
    steps.map(str::to_owned).collect()
}

/// A program with the words that choose what it does, such as `npm run lint` or `go vet`.
fn name_of(invocation: &Invocation) -> String {
    let arguments = invocation.arguments.iter().map(String::as_str);
    let count = match invocation.arguments.first().map(String::as_str) {
        Some("run" | "exec" | "-m") => 2,
        Some(first) if !first.starts_with('-') && !first.contains(' ') => 1,
        _ => 0,
    };

    let mut words = vec![invocation.program.as_str()];
    words.extend(arguments.take(count));
    words.join(" ")
}

/// The rule that allows this shell command.
fn command_rule(command: &str) -> String {
    let escaped = command
        .trim()
        .replace('\\', "\\\\")
        .replace('(', "\\(")
        .replace(')', "\\)");
    format!("Bash({escaped})")
}

/// `None` for a rule about another tool. `Bash(make:*)` is the older spelling of `Bash(make *)`.
fn command_pattern(rule: &str) -> Option<String> {
    if rule == "Bash" {
        return Some("*".to_owned());
    }
    let escaped = rule.strip_prefix("Bash(")?.strip_suffix(')')?;
    let pattern = escaped
        .replace("\\(", "(")
        .replace("\\)", ")")
        .replace("\\\\", "\\");

    Some(match pattern.strip_suffix(":*") {
        Some(start) => format!("{start} *"),
        None => pattern,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denied_command_gets_a_rule_for_each_part_that_lacks_one() {
        let access = ToolAccess {
            writes: true,
            rules: vec!["Bash(npm test:*)".to_owned(), "Bash(make)".to_owned()],
        };
        for (command, expected) in [
            ("npm run lint -- --fix", &["Bash(npm run lint *)"][..]),
            ("cd a && npm test | tail; go vet ./...", &["Bash(go vet *)"]),
            (
                "make && python3 -m pytest -q",
                &["Bash(python3 -m pytest *)"],
            ),
            (
                "gofmt -w . && make all && gofmt -l .",
                &["Bash(gofmt *)", "Bash(make all *)"],
            ),
            ("rm /elsewhere/file", &[]),
        ] {
            assert_eq!(access.missing_rules(command), expected, "{command}");
        }
    }
}
