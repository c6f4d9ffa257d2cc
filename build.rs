//! Lists the files in `patterns/` and in each family of `src/rules/`, so that adding one needs no registry entry.

use std::path::Path;
use std::{env, error, fs, io};

fn main() -> Result<(), Box<dyn error::Error>> {
    let out = env::var("OUT_DIR")?;
    let write = |name: &str, items: Vec<String>| {
        fs::write(
            Path::new(&out).join(name),
            format!("&[{}]", items.join(", ")),
        )
    };

    let pattern = |stem: &str| {
        format!(
            r#"("{stem}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/patterns/{stem}.toml")))"#
        )
    };
    write(
        "patterns.rs",
        stems("patterns", "toml")?
            .iter()
            .map(|stem| pattern(stem))
            .collect(),
    )?;

    let mut rules = Vec::new();
    for family in ["reading", "headcount", "fit", "ownership", "tasks"] {
        let modules = stems(&format!("src/rules/{family}"), "rs")?
            .into_iter()
            .filter(|stem| stem != "mod");
        rules.extend(modules.map(|rule| format!("({family}::TITLE, &{family}::{rule}::RULE)")));
    }
    Ok(write("rules.rs", rules)?)
}

fn stems(folder: &str, extension: &str) -> io::Result<Vec<String>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut stems = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        stems.extend(
            name.strip_suffix(&format!(".{extension}"))
                .filter(|stem| !stem.starts_with('.'))
                .map(str::to_owned),
        );
    }
    stems.sort();
    Ok(stems)
}
