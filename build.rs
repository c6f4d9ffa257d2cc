//! Lists the patterns, the rules, the adapters and the templates, so that adding one needs no registry entry.
//! It also links the binary so that it starts sooner.

use std::path::Path;
use std::process::Command;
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

    link_for_a_quick_start();
    Ok(())
}

/// Most of the time of a small `check` or of a guard call goes to loading the binary.
/// A build for another system, with another linker or with `TEAMPLAN_PLAIN_LINK` set is linked in rustc's usual way.
fn link_for_a_quick_start() {
    println!("cargo::rerun-if-env-changed=TEAMPLAN_PLAIN_LINK");

    let target = env::var("TARGET").unwrap_or_default();
    let is_native = env::var("HOST").is_ok_and(|host| host == target);
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|all| all.contains("crt-static"));
    let is_usual_build = is_native && !is_static && env::var_os("RUSTC_LINKER").is_none();
    if !target.ends_with("-linux-gnu")
        || !is_usual_build
        || env::var_os("TEAMPLAN_PLAIN_LINK").is_some()
    {
        return;
    }

    // At a fixed address, the loader need not rewrite the 20,000 pointers in the binary's tables.
    println!("cargo::rustc-link-arg-bins=-no-pie");

    // With the unwinder inside the binary, `libgcc_s` is not loaded.
    if compiler_has("libgcc_eh.a") {
        println!(
            "cargo::rustc-link-arg-bins=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive"
        );
    }
}

/// Whether the C compiler, which drives the linker, has a library. For one that it lacks, it prints the bare name.
fn compiler_has(library: &str) -> bool {
    let asked = Command::new("cc")
        .arg(format!("-print-file-name={library}"))
        .output();
    asked.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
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
