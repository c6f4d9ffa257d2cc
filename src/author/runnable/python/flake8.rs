//! Keeps flake8 out of the environment that `setup` makes. It reads `.venv` by default.

use crate::author::read;
use crate::author::runnable::ini;
use crate::author::runnable::steps::Step;
use crate::base::escape::quote;
use crate::paths::child;
use crate::repo::Repo;

const CONFIGS: [&str; 4] = ["setup.cfg", "tox.ini", ".flake8", "pyproject.toml"];

/// A call of flake8 that leaves `.venv` out. The option for that replaces the project's own, so it is given both.
pub fn without_environment(step: &Step, repo: &Repo) -> String {
    const OPTION: &str = "--extend-exclude";
    if let Some((before, after)) = step.text.split_once(OPTION) {
        return format!(
            "{before}{OPTION}=.venv,{}",
            after.trim_start_matches(['=', ' '])
        );
    }
    if step.text.contains("config") {
        return step.text.clone();
    }

    let configured = configured_exclusions(&step.folder, repo).unwrap_or_default();
    let lines = configured.lines().filter_map(|line| line.split('#').next());
    let items = lines.flat_map(|line| line.split([',', ' ', '\t']));

    let mut excluded = vec![".venv"];
    excluded.extend(
        items
            .map(|it| it.trim_matches(['[', ']', '"', '\'']))
            .filter(|it| !it.is_empty()),
    );
    format!("{} {OPTION} {}", step.text, quote(&excluded.join(",")))
}

fn configured_exclusions(folder: &str, repo: &Repo) -> Option<String> {
    CONFIGS.iter().find_map(|name| {
        let text = read(repo, &child(folder, name)).replace("[tool.flake8]", "[flake8]");
        let section = ini::section(&text, "[flake8]")?;
        ini::value(section, &["extend-exclude", "extend_exclude"]).map(str::to_owned)
    })
}
