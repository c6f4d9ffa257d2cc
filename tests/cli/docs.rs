//! The examples in the README and the manual. `UPDATE_DOCS=1 cargo test docs` rewrites stale output.

use std::fs;
use std::path::{Path, PathBuf};

use fancy_regex::Regex;

use crate::support::{BINARY, Run, Scratch, project_path};

/// Its commands build on each other, so `first_run.rs` follows them in one shell.
pub const FIRST_RUN: &str = "docs/guide/first-run.md";

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(project_path(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
}

fn pages() -> Vec<(PathBuf, String)> {
    let files = files_in("docs")
        .chain(files_in("docs/guide"))
        .filter(|file| file.extension().is_some_and(|extension| extension == "md"))
        .chain([project_path("README.md")]);
    files
        .map(|file| (file.clone(), fs::read_to_string(file).unwrap()))
        .collect()
}

/// The fenced blocks of one language.
pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("\n```{language}\n"))
        .skip(1)
        .filter_map(|rest| Some(&rest[..=rest.find("\n```")?]))
        .collect()
}

/// Whether the output is what a page shows, where a line of `…` stands for any lines.
pub fn is_shown(output: &str, shown: &str) -> bool {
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
    for file in files_in("examples") {
        scratch.write(
            PathBuf::from("examples").join(file.file_name().unwrap()),
            fs::read(&file).unwrap(),
        );
    }

    let mut tried = 0;
    for (file, page) in pages() {
        if file.ends_with(FIRST_RUN) {
            continue;
        }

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

#[test]
fn the_table_of_commands_has_every_command() {
    let page = fs::read_to_string(project_path("docs/commands.md")).unwrap();
    let help = Scratch::new().run(&["--help"]).success();
    let (_, list) = help.split_once("Commands:\n").unwrap();

    for line in list.lines().take_while(|line| !line.starts_with("  help")) {
        let command = line.split_whitespace().next().unwrap();
        let row = Regex::new(&format!(r"(?m)^\|[^|]*`{command}[ `]")).unwrap();
        assert!(row.is_match(&page).unwrap(), "no row has `{command}`");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)").unwrap();

    let mut broken = Vec::new();
    for (file, page) in pages() {
        for found in link.captures_iter(page.as_str()) {
            let found = found.unwrap();
            let target = match &found[1] {
                "" => file.clone(),
                path => file.with_file_name(path),
            };

            let anchor = &found[2];
            if !target.exists() || !(anchor.is_empty() || has_heading(&target, anchor)) {
                broken.push(format!("{}: {}", file.display(), &found[0]));
            }
        }
    }

    assert_eq!(broken, [""; 0]);
}

/// Whether a page has the heading for which GitHub makes this anchor.
fn has_heading(file: &Path, anchor: &str) -> bool {
    let page = fs::read_to_string(file).unwrap();
    let mut headings = page.lines().filter(|line| line.starts_with('#'));

    headings.any(|heading| {
        let title = heading.trim_start_matches(['#', ' ']);
        let mut slug = title.to_lowercase().replace(' ', "-");
        slug.retain(|letter| letter.is_alphanumeric() || letter == '-' || letter == '_');
        slug == anchor
    })
}
