//! The table in `docs/runtimes.md` says what the profiles hold and what `check` does.

use std::fs;

use toml::{Table, Value};

use crate::support::{Scratch, project_path};

/// The rows of the page's table, with the heading first.
fn rows() -> Vec<Vec<String>> {
    let page = fs::read_to_string(project_path("docs/runtimes.md")).unwrap();
    let (_, section) = page.split_once("## What each honours\n\n").unwrap();

    let mut rows = Vec::new();
    for line in section.lines().take_while(|line| line.starts_with('|')) {
        let cells = line.trim_matches('|').split('|');
        rows.push(cells.map(|cell| cell.trim().replace('`', "")).collect());
    }
    rows.remove(1);
    rows
}

fn profiles() -> Vec<Value> {
    let text = fs::read_to_string(project_path("src/plan/profiles/runtimes.toml")).unwrap();
    let table: Table = toml::from_str(&text).unwrap();
    table["runtimes"].as_array().unwrap().clone()
}

/// A value as a cell has it.
fn cell(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(", "),
        _ => value.as_str().unwrap().replace("0.0.0", "any"),
    }
}

/// Whether `check` lets a teammate on a runtime have what a row's label asks for.
fn is_honoured(runtime: &str, label: &str) -> bool {
    let (top, keys) = match label {
        "max_cost without a price" => ("max_cost: 5", ""),
        "The tools of an agent file" => ("", "subagent_type: reader"),
        keys => ("", keys),
    };
    let plan = format!(
        "team_name: t\nworkspace: private\nruntime: {runtime}\n{top}\nteammates: [{{name: a, {keys}}}]"
    );

    let scratch = Scratch::new();
    let agent = "---\nname: reader\ndescription: Reads\ntools: Read\n---\n";
    scratch.write(".claude/agents/reader.md", agent);
    let found = scratch
        .pipe(&["check", "-", "--format", "short"], plan)
        .stdout;

    assert!(!found.contains("plan-shape"), "{label}: {found}");
    !found.contains("[runtime-ignores]") && !found.contains("[unpriced-budget]")
}

#[test]
fn each_cell_is_true() {
    let profiles = profiles();
    let rows = rows();
    assert!(rows.len() > 10);

    for row in rows {
        let (label, cells) = row.split_first().unwrap();
        assert_eq!(cells.len(), profiles.len(), "{label}");

        let field = match label.as_str() {
            "" => Some("name"),
            "Program" => Some("title"),
            "Found on PATH, or by" => Some("variable"),
            "Oldest version" => Some("oldest"),
            "Versions tried" => Some("tried"),
            _ => None,
        };
        for (said, profile) in cells.iter().zip(&profiles) {
            let runtime = cell(&profile["name"]);
            match field {
                Some(field) => assert_eq!(*said, cell(&profile[field]), "{runtime}"),
                None => assert_eq!(
                    said.starts_with("yes"),
                    is_honoured(&runtime, label),
                    "{runtime}: {label}"
                ),
            }
        }
    }
}

#[test]
fn the_schemas_list_every_runtime() {
    let names: Vec<String> = profiles().iter().map(|it| cell(&it["name"])).collect();

    for (schema, pointer) in [
        ("plan", "/properties/runtime/enum"),
        ("plan", "/definitions/teammate/properties/runtime/enum"),
        ("config", "/properties/models/propertyNames/enum"),
    ] {
        let schema = Scratch::new().run(&["schema", schema]).json();
        assert_eq!(schema.pointer(pointer), Some(&names.clone().into()));
    }
}
