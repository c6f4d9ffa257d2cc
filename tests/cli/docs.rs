//! The examples in the README and the manual. `UPDATE_DOCS=1 cargo test docs` rewrites stale output.

use std::fs;
use std::path::PathBuf;

use crate::support::{BINARY, Run, Scratch, project_path};

fn pages() -> Vec<(PathBuf, String)> {
    let manual = fs::read_dir(project_path("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files = manual
        .filter(|file| file.extension().is_some_and(|extension| extension == "md"))
        .chain([project_path("README.md")]);
    files
        .map(|file| (file.clone(), fs::read_to_string(file).unwrap()))
        .collect()
}

/// The fenced blocks of one language.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("\n```{language}\n"))
        .skip(1)
        .filter_map(|rest| Some(&rest[..=rest.find("\n```")?]))
        .collect()
}

/// Whether the output is what a page shows, where a line of `…` stands for any lines.
fn is_shown(output: &str, shown: &str) -> bool {
    let pieces: Vec<&str> = shown.split("…\n").collect();
    let [first, middle @ .., last] = &pieces[..] else {
        return output == shown;
    };
    let rest = middle
        .iter()
        .fold(output.strip_prefix(first), |rest, piece| {
            Some(rest?.split_once(piece)?.1)
        });
    rest.is_some_and(|rest| rest.ends_with(last))
}

#[test]
fn commands_on_the_examples_print_what_is_shown() {
    let scratch = Scratch::repo(&[]);
    for file in fs::read_dir(project_path("examples"))
        .unwrap()
        .map(|entry| entry.unwrap())
        .filter(|entry| entry.path().is_file())
    {
        scratch.write(
            PathBuf::from("examples").join(file.file_name()),
            fs::read(file.path()).unwrap(),
        );
    }

    let mut tried = 0;
    for (file, page) in pages() {
        let mut updated = page.clone();
        for block in blocks(&page, "console") {
            let (command, shown) = block.split_once('\n').unwrap();
            let Some(arguments) = command.strip_prefix("$ teamplan ") else {
                continue;
            };
            let run = Run::of(
                scratch
                    .command(BINARY)
                    .args(shlex::split(arguments).unwrap()),
                "",
            );
            let output = run.stderr + &run.stdout;
            if !is_shown(&output, shown) {
                assert!(
                    std::env::var_os("UPDATE_DOCS").is_some(),
                    "{}: `{command}` prints\n{output}",
                    file.display()
                );
                updated =
                    updated.replace(&format!("{block}```"), &format!("{command}\n{output}```"));
                fs::write(&file, &updated).unwrap();
            }
            tried += 1;
        }
    }

    assert!(tried > 0);
}

#[test]
fn plans_configs_and_patterns_are_sound() {
    let mut tried = 0;
    for (file, page) in pages() {
        for plan in blocks(&page, "yaml")
            .into_iter()
            .filter(|block| block.lines().any(|line| line.starts_with("team_name:")))
        {
            let run = Scratch::new().pipe(&["check", "-", "--strict"], plan);
            assert_eq!(run.code, 0, "{}: {}", file.display(), run.stdout);
            tried += 1;
        }

        let is_ours = ["plan.md", "patterns.md"]
            .iter()
            .any(|name| file.ends_with(name));

        for toml in blocks(&page, "toml").into_iter().filter(|_| is_ours) {
            let scratch = Scratch::new();
            let id = toml
                .strip_prefix("id = ")
                .and_then(|rest| rest.lines().next());
            scratch.write(
                if id.is_some() {
                    ".teamplan/patterns/own.toml"
                } else {
                    "teamplan.toml"
                },
                toml,
            );
            scratch
                .pipe(
                    &["check", "-", "--strict"],
                    format!("team_name: t\npattern: {}", id.unwrap_or("A")),
                )
                .success();
        }
    }

    assert!(tried > 0);
}

#[test]
fn the_rules_page_is_what_explain_prints() {
    let file = project_path("docs/rules.md");
    let printed = Scratch::new().run(&["explain", "--all"]).success();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, &printed).unwrap();
    }

    assert!(
        fs::read_to_string(file).unwrap() == printed,
        "run `UPDATE_DOCS=1 cargo test docs`"
    );
}
