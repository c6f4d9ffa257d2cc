//! Finds the agent files of the project and of the user.

use std::path::Path;

use ignore::WalkBuilder;

use super::{AGENTS, user_folder};
use crate::base::source::Source;
use crate::paths::{child, split_last};
use crate::repo::Repo;

/// How many folders deep to look in the index. Links are followed, and may form a loop.
const DEEPEST_STAGED: usize = 6;

pub struct AgentFile {
    /// The file's path from the root, or an absolute one for a file of the user's.
    pub name: String,
    pub source: Source,
}

impl AgentFile {
    pub fn stem(&self) -> &str {
        split_last(&self.name).1.trim_end_matches(".md")
    }
}

/// The one that wins comes first: a nearer folder, with the user's last, and within a folder the later file name.
pub fn by_precedence(repo: &Repo) -> Vec<AgentFile> {
    let mut files = Vec::new();
    if !repo.visible {
        return files;
    }

    // The client looks in each folder up to the top of the checkout.
    for levels_up in 0..=repo.root_from_top().iter().count() {
        let folder = "../".repeat(levels_up) + AGENTS;
        let by_name = match repo.index {
            Some(_) => read_staged(repo, &folder, DEEPEST_STAGED),
            None => read_from_disk(repo, &repo.root.join(folder)),
        };
        files.extend(by_name.into_iter().rev());
    }
    if let Some(user) = user_folder() {
        files.extend(read_from_disk(repo, &user.join("agents")).into_iter().rev());
    }
    files
}

fn read_from_disk(repo: &Repo, folder: &Path) -> Vec<AgentFile> {
    let mut files = Vec::new();
    if !folder.is_dir() {
        return files;
    }

    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .build();

    for item in walk.flatten() {
        let path = item.path();
        let is_file = item.file_type().is_some_and(|kind| kind.is_file());
        if is_file
            && path.extension() == Some("md".as_ref())
            && let Ok(source) = Source::read(path)
        {
            let name = repo.relative(path);
            let name = name.unwrap_or_else(|| path.display().to_string());
            files.push(AgentFile { name, source });
        }
    }
    files
}

fn read_staged(repo: &Repo, folder: &str, depth_left: usize) -> Vec<AgentFile> {
    let mut files = Vec::new();
    for item in repo.list(folder).iter() {
        let name = child(folder, &item.name);
        if name.ends_with(".md") {
            let source = repo.read(&name).ok().flatten();
            files.extend(source.map(|source| AgentFile { name, source }));
        } else if depth_left > 0 {
            files.extend(read_staged(repo, &name, depth_left - 1));
        }
    }
    files
}
