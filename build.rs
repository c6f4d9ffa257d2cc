//! Lists the patterns, the rules, the adapters and the templates, so that adding one needs no registry entry.

use std::path::Path;
use std::{env, error, fs, io};

/// In the order that the manual gives them.
const RULE_FAMILIES: [&str; 7] = [
    "reading",
    "headcount",
    "fit",
    "support",
    "ownership",
    "tasks",
    "retired",
];
const FOLDERS_WITH_TEMPLATES: [&str; 6] = ["author", "emit", "prompt", "run", "show", "watch"];

fn main() -> Result<(), Box<dyn error::Error>> {
    let out = env::var("OUT_DIR")?;
    let out = Path::new(&out);

    write_slice(&out.join("patterns.rs"), &patterns()?)?;
    write_slice(&out.join("rules.rs"), &rules()?)?;
    write_slice(&out.join("adapters.rs"), &adapters()?)?;
    write_slice(&out.join("templates.rs"), &templates()?)?;

    // The limits on nesting assume the 8 MiB of stack that Linux and macOS give, and Windows gives 1.
    if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }

    Ok(())
}

fn patterns() -> io::Result<Vec<String>> {
    let mut items = Vec::new();
    for file in file_names("patterns")? {
        if let Some(name) = file.strip_suffix(".toml") {
            items.push(named_text(name, &format!("patterns/{file}")));
        }
    }
    Ok(items)
}

fn rules() -> io::Result<Vec<String>> {
    let mut items = Vec::new();
    for family in RULE_FAMILIES {
        for file in file_names(&format!("src/check/rules/{family}"))? {
            if let Some(rule) = file.strip_suffix(".rs").filter(|name| *name != "mod") {
                items.push(format!("({family}::TITLE, &{family}::{rule}::RULE)"));
            }
        }
    }
    Ok(items)
}

/// Each row of the table of runtimes has a module of its name.
fn adapters() -> io::Result<Vec<String>> {
    let table = "src/plan/profiles/runtimes.toml";
    println!("cargo::rerun-if-changed={table}");

    let mut items = Vec::new();
    for line in fs::read_to_string(table)?.lines() {
        if let Some(name) = line.strip_prefix("name = ") {
            items.push(format!("&{}::Adapter", name.trim_matches('"')));
        }
    }
    Ok(items)
}

fn templates() -> io::Result<Vec<String>> {
    let mut items = Vec::new();
    for owner in FOLDERS_WITH_TEMPLATES {
        let folder = format!("src/{owner}/templates");
        for file in file_names(&folder)? {
            let name = file.strip_suffix(".jinja").unwrap_or(&file);
            items.push(named_text(name, &format!("{folder}/{file}")));
        }
    }
    Ok(items)
}

/// Rust source for a pair of a name and the text of a file.
fn named_text(name: &str, path: &str) -> String {
    format!(r#"("{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{path}")))"#)
}

fn write_slice(file: &Path, items: &[String]) -> io::Result<()> {
    fs::write(file, format!("&[{}]", items.join(", ")))
}

/// Sorted, and without the hidden files that editors leave.
fn file_names(folder: &str) -> io::Result<Vec<String>> {
    println!("cargo::rerun-if-changed={folder}");

    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') {
            names.push(name);
        }
    }

    names.sort();
    Ok(names)
}
