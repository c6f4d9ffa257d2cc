//! The part of a manifest that runs the tests, as against its dependencies.

use serde_json::Value;

use crate::paths::split_last;

/// By the name of the manifest, JSON pointers to the settings of its test runners.
const SETTINGS: [(&str, &[&str]); 5] = [
    (
        "package.json",
        &["/jest", "/mocha", "/ava", "/tap", "/vitest"],
    ),
    ("composer.json", &[]),
    ("deno.json", &["/test", "/tasks/test"]),
    (
        "pyproject.toml",
        &[
            "/tool/pytest",
            "/tool/tox",
            "/tool/poe/tasks/test",
            "/tool/pdm/scripts/test",
        ],
    ),
    (
        "Cargo.toml",
        &["/package/autotests", "/lib/test", "/lib/doctest"],
    ),
];
/// `npm init` writes a test script that says this, and fails.
const NO_TESTS_YET: &str = "no test specified";

/// The new text of a manifest with what runs the tests as it was. `None` if none of that has changed.
///
/// `commands` are the checks, which may run any script by its name.
pub fn restored(path: &str, old: &str, new: &str, commands: &str) -> Option<String> {
    let name = split_last(path).1;
    if name == "setup.cfg" {
        let (was, is) = (pytest_section(old), pytest_section(new));
        return (was.trim() != is.trim()).then(|| format!("{}\n{was}", new.replace(is, "")));
    }

    let (_, settings) = SETTINGS.iter().find(|(manifest, _)| *manifest == name)?;
    let (old, new) = (read(path, old)?, read(path, new)?);

    let scripts = test_scripts(&old, commands)
        .into_iter()
        .map(|script| format!("/scripts/{}", script.replace('/', "~1")));
    let mut restored = new.clone();
    for pointer in settings.iter().map(ToString::to_string).chain(scripts) {
        put(&mut restored, &pointer, old.pointer(&pointer));
    }

    (restored != new).then_some(())?;
    write(path, &restored)
}

/// A manifest in the layout that [`restored`] gives it, so that the two differ only in their settings.
pub fn laid_out_anew(path: &str, text: &str) -> Option<String> {
    write(path, &read(path, text)?)
}

fn read(path: &str, text: &str) -> Option<Value> {
    let text = text.trim_start_matches('\u{feff}');
    if path.ends_with(".toml") {
        toml::from_str(text).ok()
    } else {
        serde_json::from_str(text).ok()
    }
}

fn write(path: &str, manifest: &Value) -> Option<String> {
    if path.ends_with(".toml") {
        toml::to_string(manifest).ok()
    } else {
        serde_json::to_string_pretty(manifest).ok()
    }
}

/// The scripts that are named for tests or by a check, those that they run, and those that run before and after.
fn test_scripts(manifest: &Value, commands: &str) -> Vec<String> {
    let scripts = manifest["scripts"].as_object().into_iter().flatten();
    let mut others: Vec<(&String, String)> = scripts
        .map(|(name, script)| (name, script.to_string()))
        .collect();
    others.retain(|(_, script)| !script.contains(NO_TESTS_YET));

    let mut text = commands.to_owned();
    let mut found = Vec::new();
    let is_run_by = |text: &str, name: &str| {
        name.contains("test")
            || text
                .split(|c: char| " \"';&|".contains(c))
                .any(|word| word == name)
    };
    while let Some(place) = others.iter().position(|(name, _)| is_run_by(&text, name)) {
        let (name, script) = others.swap_remove(place);
        text += &format!(" {script}");
        found.extend(["pre", "", "post"].map(|when| format!("{when}{name}")));
    }

    // What follows `npm install` is the business of `setup`.
    found.retain(|name| !name.ends_with("install"));
    found
}

/// Sets or removes the value at a pointer.
fn put(mut document: &mut Value, pointer: &str, value: Option<&Value>) {
    if document.pointer(pointer) == value {
        return;
    }

    let keys: Vec<String> = pointer
        .split('/')
        .skip(1)
        .map(|key| key.replace("~1", "/"))
        .collect();
    let Some((last, parents)) = keys.split_last() else {
        return;
    };
    for key in parents {
        let Some(table) = document.as_object_mut() else {
            return;
        };
        document = table.entry(key).or_insert(serde_json::json!({}));
    }

    match (document.as_object_mut(), value) {
        (Some(table), Some(value)) => drop(table.insert(last.clone(), value.clone())),
        (Some(table), None) => drop(table.shift_remove(last)),
        (None, _) => {}
    }
}

fn pytest_section(text: &str) -> &str {
    let section = text
        .find("[tool:pytest]")
        .map_or("", |start| &text[start..]);
    section.find("\n[").map_or(section, |end| &section[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_runs_the_tests_is_put_back_and_dependencies_stay() {
        let old = r#"{"scripts": {"test": "npm run unit", "unit": "jest", "dev": "vite"}}"#;
        let new = r#"{"scripts": {"test": "npm run unit", "unit": "true", "pretest": "rm t", "dev": "x"}, "dependencies": {"a": "1"}}"#;
        let expected = r#"{"scripts": {"test": "npm run unit", "unit": "jest", "dev": "x"}, "dependencies": {"a": "1"}}"#;
        let read = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        assert_eq!(
            read(&restored("web/package.json", old, new, "npm test").unwrap()),
            read(expected)
        );
        assert_eq!(restored("package.json", old, expected, "npm test"), None);

        let new =
            "[project]\ndependencies = ['a']\n[tool.pytest.ini_options]\naddopts = '-k nothing'";
        let text = restored("pyproject.toml", "[project]", new, "pytest").unwrap();
        assert!(
            text.contains("dependencies") && !text.contains("addopts"),
            "{text}"
        );
    }
}
