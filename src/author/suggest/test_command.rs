//! The command that runs a repository's tests, where that is plain.

use super::layouts::{KNOWN, TestCommand};
use super::survey::Survey;
use crate::base::escape::quote;
use crate::paths::child;
use crate::repo::Repo;

/// A repository with more packages than this has some runner of its own, which is not plain.
const MOST_PACKAGES: usize = 3;

/// The root's command, or else those of the few packages right inside it.
pub fn find(survey: &Survey, repo: &Repo) -> Option<String> {
    let at_root = in_folder("", survey, repo);
    if !at_root.is_empty() {
        return Some(at_root.join(" && "));
    }

    let packages = survey.packages.all().iter();
    let tops: Vec<&String> = packages.filter(|folder| !folder.contains('/')).collect();
    if tops.len() > MOST_PACKAGES {
        return None;
    }

    let mut commands = Vec::new();
    for folder in tops {
        let dot = if folder.starts_with('-') { "./" } else { "" };
        let place = quote(&format!("{dot}{folder}"));
        for command in in_folder(folder, survey, repo) {
            commands.push(format!("(cd {place} && {command})"));
        }
    }
    (!commands.is_empty()).then(|| commands.join(" && "))
}

fn in_folder(folder: &str, survey: &Survey, repo: &Repo) -> Vec<&'static str> {
    let mut commands = Vec::new();
    for rows in KNOWN.test_commands.chunk_by(|a, b| a.file == b.file) {
        if let Some(row) = rows.iter().find(|row| applies(row, folder, survey, repo)) {
            commands.extend(row.run.as_deref());
        }
    }

    commands.dedup();
    commands
}

fn applies(row: &TestCommand, folder: &str, survey: &Survey, repo: &Repo) -> bool {
    let file = child(folder, &row.file);
    let has_files = survey.files.has(&file)
        && (row.beside.is_empty() || has_any(&row.beside, folder, survey))
        && !has_any(&row.unless, folder, survey);
    if !has_files {
        return false;
    }

    let source = repo.read(&file).ok().flatten();
    source.is_some_and(|source| source.text().contains(&row.mentions))
}

fn has_any(names: &[String], folder: &str, survey: &Survey) -> bool {
    let mut paths = names.iter().map(|name| child(folder, name));
    paths.any(|path| survey.files.has(&path))
}
