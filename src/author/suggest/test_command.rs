//! The command that runs a repository's tests, where that is plain.

use super::layouts::{KNOWN, TestCommand};
use super::survey::Survey;
use crate::base::escape::quote;
use crate::paths::child;
use crate::repo::Repo;

/// More packages than this have some runner of their own, which is not plain.
const MOST_PACKAGES: usize = 3;

/// That of the root, or else those of the few packages right inside it.
pub fn find(survey: &Survey, repo: &Repo) -> Option<String> {
    let mut commands: Vec<String> = in_folder("", survey, repo)
        .into_iter()
        .map(str::to_owned)
        .collect();
    let tops: Vec<&String> = survey
        .packages
        .all()
        .iter()
        .filter(|folder| !folder.contains('/'))
        .collect();
    if commands.is_empty() && tops.len() <= MOST_PACKAGES {
        for folder in tops {
            let place = quote(&if folder.starts_with('-') {
                format!("./{folder}")
            } else {
                folder.clone()
            });
            commands.extend(
                in_folder(folder, survey, repo)
                    .iter()
                    .map(|run| format!("(cd {place} && {run})")),
            );
        }
    }
    (!commands.is_empty()).then(|| commands.join(" && "))
}

fn in_folder(folder: &str, survey: &Survey, repo: &Repo) -> Vec<&'static str> {
    let is_there = |name: &String| survey.files.has(&child(folder, name));
    let holds = |row: &&TestCommand| {
        let text = || repo.read(&child(folder, &row.file)).ok().flatten();
        is_there(&row.file)
            && (row.beside.is_empty() || row.beside.iter().any(is_there))
            && !row.unless.iter().any(is_there)
            && text().is_some_and(|source| source.text().contains(&row.mentions))
    };
    let by_file = KNOWN.test_commands.chunk_by(|a, b| a.file == b.file);
    let mut commands: Vec<&str> = by_file
        .filter_map(|rows| rows.iter().find(holds)?.run.as_deref())
        .collect();
    commands.dedup();
    commands
}
