//! Holds `src/` to the layers in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

/// Lowest first. A folder imports only from the layers before its own.
const LAYERS: [&[&str]; 12] = [
    &["base"],
    &["paths", "os"],
    &["plan"],
    &["repo"],
    &["team", "imports"],
    &["check"],
    &["fix", "enforce", "prompt"],
    &["runtime"],
    &["launch"],
    &["run", "author", "show", "lsp"],
    &["emit", "watch"],
    &["cli"],
];

/// The same for what is directly in `run/`.
const RUN_LAYERS: [&[&str]; 7] = [
    &["model"],
    &["engine", "store", "outline", "request"],
    &["workspace", "notes"],
    &["jobs", "migration"],
    &["start", "announce"],
    &["driver", "clean", "preview"],
    &["mod"],
];

/// What the model and the engine must not name, so that they can be played with no clock, disk or thread.
const IMPURE: [&str; 7] = [
    "::now(",
    "std::fs",
    "std::thread",
    "std::process",
    "std::env",
    "files::",
    "Git",
];

fn layer_of(folder: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&folder))
}

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(source_files(&path));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            files.push(path);
        }
    }
    files
}

/// What a file in `folder` uses and may not. Its unit tests may use anything.
fn forbidden_imports(folder: &str, text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let own_layer = layer_of(folder).unwrap_or_else(|| panic!("`{folder}` is in no layer"));

    let mut forbidden = Vec::new();
    for line in code.lines() {
        if line.trim_start().starts_with("//") {
            continue;
        }
        for path in line.split("crate::").skip(1) {
            let used = path.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            let is_below = layer_of(used).is_some_and(|layer| layer < own_layer);
            if used != folder && !is_below {
                forbidden.push(line.trim().to_owned());
            }
        }
        if folder != "cli" && line.contains("clap::") {
            forbidden.push(line.trim().to_owned());
        }
    }
    forbidden
}

#[test]
fn each_folder_imports_only_from_below() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");

    let mut faults = Vec::new();
    for file in source_files(&source) {
        let name = file.strip_prefix(&source).unwrap();
        let top = name.iter().next().unwrap().to_str().unwrap();
        if ["lib.rs", "main.rs", "fuzz.rs"].contains(&top) || name.ends_with("tests.rs") {
            continue;
        }
        for import in forbidden_imports(top, &fs::read_to_string(&file).unwrap()) {
            faults.push(format!("{}: {import}", name.display()));
        }
    }

    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The parts of `run/` that a line of one of its files names. `depth` is how many `super`s lead from that file to `run`.
fn parts_of_run(line: &str, depth: usize) -> Vec<&str> {
    let upward = format!("use {}", "super::".repeat(depth));
    let paths = line
        .split("crate::run::")
        .skip(1)
        .chain(line.strip_prefix(&upward));

    let mut parts = Vec::new();
    for path in paths {
        let group = path
            .strip_prefix('{')
            .map_or(vec![path], |group| group.split(", ").collect());
        parts.extend(
            group
                .iter()
                .map(|name| name.split(|c: char| !c.is_alphanumeric()).next().unwrap()),
        );
    }
    parts
}

#[test]
fn the_parts_of_the_runner_import_only_from_below_and_the_engine_is_pure() {
    let run = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/run");
    let layer = |part: &str| RUN_LAYERS.iter().position(|layer| layer.contains(&part));

    let mut faults = Vec::new();
    for file in source_files(&run) {
        let name = file.strip_prefix(&run).unwrap().with_extension("");
        let part = name.iter().next().unwrap().to_str().unwrap();
        let own = layer(part).unwrap_or_else(|| panic!("`run/{part}` is in no layer"));
        let depth = name.iter().filter(|&it| it != "mod").count();
        let is_pure = ["model", "engine"].contains(&part);

        for line in fs::read_to_string(&file).unwrap().lines() {
            let mut used = parts_of_run(line, depth).into_iter();
            let reaches_up =
                used.any(|used| used != part && layer(used).is_some_and(|it| it >= own));
            if reaches_up || is_pure && IMPURE.iter().any(|word| line.contains(word)) {
                faults.push(format!("{}: {line}", name.display()));
            }
        }
    }

    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_import_from_above_or_beside_is_found() {
    let text = "use crate::base::text;\nuse crate::run::state;\nuse crate::show::page;\n\
                use crate::emit::Format;\nuse clap::Args;\n";

    assert_eq!(
        forbidden_imports("run", text),
        [
            "use crate::show::page;",
            "use crate::emit::Format;",
            "use clap::Args;"
        ]
    );
}
