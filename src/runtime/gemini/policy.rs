//! The policy that holds Gemini CLI to what a call may do. With no user present, it denies every write and command that no
//! rule allows.
//!
//! Its shell does not look at the paths in a command, so the rules for everyday commands do. They are regular expressions on
//! the command as JSON spells it. Gemini CLI holds a list or a pipeline to them as a whole, and then each of its parts.
//! It skips an expression in which a repeated group follows any of `*+?{` inside brackets, so those signs are written in hex.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::runtime::Call;
use crate::runtime::access::{
    self, LEAVING_REDIRECTION, NOT_READING, READING_COMMANDS, ToolAccess,
};

pub const SHELL: &str = "run_shell_command";
const WRITE_TOOLS: [&str; 2] = ["write_file", "replace"];

/// The lowest priority, so that each rule of the user's comes first. Among equals, the earlier rule wins.
const BELOW_THE_USER: u32 = 0;
const ABOVE_THE_USER: u32 = 999;

/// What parts two words or two paths. A `$` before a quote is the end of a regular expression, and no variable.
const GAP: &str = r#"[ '=,\x7b<>|&;]|\\["n]|\$'|\$\\""#;
/// A character that neither parts words, nor leads to another folder, nor makes the shell expand something. After a backslash
/// it may be any that does not lead away, as in the regular expression `a\|b`.
const PLAIN: &str = r#"[^ '=,\x7b<>|&;"\\/.~$`]|\\\\[^/.~"\\]"#;
/// The end of a command, or the operator before the next one.
const END: &str = r#"(?:"| *(?:[&|;]|\d?>|\\n))"#;

/// The text of the policy's file. `kept` are rules of the user's that have to rank above these.
pub fn of_call(call: &Call<'_>, kept: &[toml::Table]) -> String {
    let access = ToolAccess::of(call);

    // An agent that leaves plan mode with no user present gets every tool.
    let mut withheld = vec!["enter_plan_mode"];
    if call.is_read_only() {
        withheld.extend(WRITE_TOOLS.iter().chain(&[SHELL]));
    }

    let mut rules: Vec<Value> = kept.iter().map(|rule| json!(rule)).collect();
    rules.push(json!({"toolName": withheld, "decision": "deny", "priority": ABOVE_THE_USER}));
    if !call.is_read_only() {
        rules.push(allow_tools(json!(WRITE_TOOLS)));
        rules.push(allow_tools(json!("activate_skill")));
        rules.extend(shell_rules(&access, call.folder));
    }
    if access.allows_tool("WebFetch") {
        rules.push(allow_tools(json!("web_fetch")));
    }
    for (server, tool) in access.mcp_tools() {
        let mut rule = allow_tools(json!(tool));
        rule["mcpName"] = json!(server);
        rules.push(rule);
    }
    toml::to_string(&json!({"rule": rules})).expect("the rules hold no null")
}

fn allow_tools(names: Value) -> Value {
    json!({"toolName": names, "decision": "allow", "priority": BELOW_THE_USER})
}

fn shell_rules(access: &ToolAccess, worktree: &Path) -> Vec<Value> {
    if access.allows_any_command() {
        let mut rule = shell_rule("allow", ".*");
        rule["allowCommandSubstitution"] = json!(true);
        return vec![rule];
    }

    let mut rules = vec![shell_rule("deny", &format!(".*{LEAVING_REDIRECTION}"))];
    for pattern in access.command_patterns() {
        rules.push(shell_rule("allow", &regex_of(&pattern)));
    }
    // `cd` with no argument goes to the home.
    for pattern in NOT_READING.iter().chain(&["cd"]) {
        rules.push(shell_rule("deny", &regex_of(pattern)));
    }

    let mut folders = vec![worktree.components().collect(), PathBuf::from("/dev/null")];
    let writing = [access.file_commands(), &["cd"]].concat();
    rules.push(shell_rule("allow", &within(&writing, &folders)));

    // Each cache has a rule of its own, since Gemini CLI skips one that is too long.
    rules.push(shell_rule("allow", &within(&READING_COMMANDS, &folders)));
    for cache in access::package_caches() {
        folders.truncate(2);
        folders.extend(from_home(&cache));
        folders.push(cache);
        rules.push(shell_rule("allow", &within(&READING_COMMANDS, &folders)));
    }
    rules
}

fn shell_rule(decision: &str, regex: &str) -> Value {
    json!({
        "toolName": SHELL,
        "commandRegex": regex,
        "decision": decision,
        "priority": BELOW_THE_USER,
        "allowRedirection": true,
    })
}

/// A path as it is written with `~`.
fn from_home(path: &Path) -> Option<PathBuf> {
    Some(Path::new("~").join(path.strip_prefix(env::home_dir()?).ok()?))
}

/// Matches one of some commands, if each of its words is a relative path without `..`, or lies in one of the folders.
fn within(commands: &[&str], folders: &[PathBuf]) -> String {
    let folders: Vec<String> = folders
        .iter()
        .map(|it| literal(&it.to_string_lossy()))
        .collect();
    let folders = folders.join("|");
    let commands = commands.join("|");

    // No piece starts with a slash or a tilde, unless it is one of the folders, and none has two dots in a row.
    let piece = format!(r"(\.|\b\\\\\.|)(({PLAIN})(/|~|)|{GAP})|\./|({folders})(/|{GAP})");
    format!(r#"({commands})("|({GAP})({piece})*({folders}|\.|)")"#)
}

fn regex_of(pattern: &str) -> String {
    let (start, arguments) = match pattern.strip_suffix(" *") {
        Some(start) => (start, r"( [^\x00]*|)"),
        None => (pattern, ""),
    };
    let parts: Vec<String> = start.split('*').map(literal).collect();
    format!("{}{arguments}{END}", parts.join(r"[^\x00]*"))
}

/// Matches a text as JSON spells it.
fn literal(text: &str) -> String {
    let quoted = json!(text).to_string();
    let escape = |c: char| match c {
        '/' | '-' | '_' => c.to_string(),
        _ if c.is_ascii_punctuation() => format!(r"\x{:02x}", c as u32),
        _ => c.to_string(),
    };
    quoted[1..quoted.len() - 1].chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    fn is_match(regex: &str, command: &str) -> bool {
        let regex = Regex::new(&format!("^\"(?:{regex})")).unwrap();
        regex.is_match(&json!(command).to_string())
    }

    #[test]
    fn an_everyday_command_stays_in_its_folders() {
        let regex = within(&["rm", "grep"], &["/pool/0".into()]);
        for command in [
            "rm -rf a/b .cache ./c a/.d",
            "rm '/pool/0/a b' \"x\" src/{a,b}.rs *.log",
            r"grep -rn 'a\|b\.c$' . 2>&1 | head",
        ] {
            assert!(is_match(&regex, command), "{command}");
        }
        for command in [
            "rm /etc/x",
            "rm '/pool/01/a'",
            "rm /pool/0/../1",
            "rm a ../b",
            "rm a/../..",
            "rm ~/a",
            "rm \"$HOME/a\"",
            "rm {a,/b}",
            r"rm \/a",
            "rm `pwd`",
            "grep 'a|b' --file=/secret",
            "rmdir a",
        ] {
            assert!(!is_match(&regex, command), "{command}");
        }
    }

    #[test]
    fn a_pattern_allows_the_bare_command_and_no_longer_name() {
        let regex = regex_of("npm run lint *");
        for command in ["npm run lint", "npm run lint -- a", "npm run lint|tail"] {
            assert!(is_match(&regex, command), "{command}");
        }
        assert!(!is_match(&regex, "npm run lint:publish"));
        assert!(!is_match(&regex_of("make"), "make deploy"));
    }
}
