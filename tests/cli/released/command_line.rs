//! Commands, flags, exit codes, rule ids and JSON fields, as each release's `surface` in `fixtures/saved` lists them.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::saved::recording::{RELEASES, Release};
use crate::support::{Run, Scratch};

/// Runs teamplan on a line of arguments, which may end in `< FILE`.
fn call(scratch: &Scratch, line: &str) -> Run {
    let (arguments, input) = match line.split_once(" < ") {
        Some((arguments, file)) => (arguments, scratch.read(file)),
        None => (line, String::new()),
    };
    let arguments: Vec<&str> = arguments.split(' ').collect();
    scratch.pipe(&arguments, input)
}

/// Each field of a document with its type, such as `.findings[].line: number`. Each is also listed without a type,
/// which is all that a `null` promises.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for item in value.as_array().into_iter().flatten() {
        found.extend(fields(item, &format!("{path}[]")));
    }
    for (key, field) in value.as_object().into_iter().flatten() {
        let path = format!("{path}.{key}");
        found.extend(fields(field, &path));
        found.extend(type_name(field).map(|name| format!("{path}: {name}")));
        found.insert(path);
    }
    found
}

fn type_name(value: &Value) -> Option<&'static str> {
    match value {
        Value::Null => None,
        Value::Bool(_) => Some("boolean"),
        Value::Number(_) => Some("number"),
        Value::String(_) => Some("string"),
        Value::Array(_) => Some("array"),
        Value::Object(_) => Some("object"),
    }
}

/// Each line that the file of this name has in any release, once.
fn lines_of_every_release(name: &str) -> BTreeSet<String> {
    let texts = RELEASES.map(|release| release.read(name));
    let lines = texts.iter().flat_map(|text| text.lines());
    lines.map(str::to_owned).collect()
}

#[test]
fn every_command_flag_and_value_is_accepted() {
    let scratch = Scratch::new();

    // `--help` ends a call only once all that stands before it has been accepted.
    for unknown in [
        "nothing",
        "check --nothing",
        "check --format nothing",
        "schema nothing",
    ] {
        call(&scratch, &format!("{unknown} --help")).failure(2);
    }

    for line in lines_of_every_release("surface/flags.txt") {
        let run = call(&scratch, &format!("{line} --help"));
        assert_eq!(run.code, 0, "teamplan {line}: {}", run.stderr);
    }
}

#[test]
fn every_call_keeps_its_exit_code_and_its_json_fields() {
    for release in RELEASES {
        assert_calls_hold(release);
    }
}

fn assert_calls_hold(release: Release) {
    let scratch = release.repository("surface/project");
    for changed in ["src/new.txt", "stray.txt", "Cargo.lock"] {
        scratch.write(changed, "");
    }

    for line in release.read("surface/calls.txt").lines() {
        let (code, rest) = line.split_once(' ').unwrap();
        let (output, arguments) = rest.split_once(' ').unwrap();
        let run = call(&scratch, arguments);
        assert_eq!(run.code.to_string(), code, "teamplan {arguments}: {run:?}");
        if output == "-" {
            continue;
        }

        let released = release.read(&format!("surface/json/{output}.json"));
        let released = fields(&serde_json::from_str(&released).unwrap(), "");
        let today = fields(&run.json(), "");
        let mut lost: Vec<&String> = released.difference(&today).collect();

        // The released schema lets a role be null, and it is for every team that is cut from named paths.
        lost.retain(|field| *field != ".split[].role: string");
        assert!(lost.is_empty(), "teamplan {arguments} has lost {lost:#?}");
    }
}

#[test]
fn every_rule_id_is_known() {
    let scratch = Scratch::new();
    for rule in lines_of_every_release("surface/rules.txt") {
        scratch.run(&["explain", &rule]).success();
    }
}
