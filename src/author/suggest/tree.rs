//! A sorted list of paths, in which everything under one folder lies side by side.

use crate::paths::child;

#[derive(Default)]
pub struct Tree(Vec<String>);

impl FromIterator<String> for Tree {
    fn from_iter<I: IntoIterator<Item = String>>(paths: I) -> Self {
        let mut paths: Vec<String> = paths.into_iter().collect();
        paths.sort();
        paths.dedup();
        Self(paths)
    }
}

impl Tree {
    pub fn all(&self) -> &[String] {
        &self.0
    }

    pub fn iter(&self) -> std::slice::Iter<'_, String> {
        self.0.iter()
    }

    pub fn has(&self, path: &str) -> bool {
        self.get(path).is_some()
    }

    /// The tree's own copy of a path.
    pub fn get(&self, path: &str) -> Option<&str> {
        let found = self.0.binary_search_by(|known| known.as_str().cmp(path));
        Some(&self.0[found.ok()?])
    }

    pub fn starting_with(&self, prefix: &str) -> &[String] {
        let start = self.0.partition_point(|path| path.as_str() < prefix);
        let rest = &self.0[start..];
        let length = rest.partition_point(|path| path.starts_with(prefix));
        &rest[..length]
    }

    pub fn under(&self, folder: &str) -> &[String] {
        self.starting_with(&child(folder, ""))
    }

    /// The paths right inside a folder.
    pub fn right_inside(&self, folder: &str) -> Vec<&str> {
        let name_start = child(folder, "").len();
        let mut found = Vec::new();
        let mut rest = self.under(folder);
        while let Some(path) = rest.first() {
            let passed = match path[name_start..].find('/') {
                Some(slash) => self.starting_with(&path[..=name_start + slash]).len(),
                None => {
                    found.push(path.as_str());
                    1
                }
            };
            rest = &rest[passed..];
        }
        found
    }

    /// The folders right inside a folder.
    pub fn subfolders(&self, folder: &str) -> Vec<&str> {
        let name_start = child(folder, "").len();
        let mut folders = Vec::new();
        for path in self.under(folder) {
            if let Some(name_length) = path[name_start..].find('/') {
                folders.push(&path[..name_start + name_length]);
            }
        }

        folders.dedup();
        folders
    }

    /// Every folder that holds a path, each ending in `/`.
    pub fn folders(&self) -> Self {
        let mut folders = Vec::new();
        let mut previous = "";
        for path in &self.0 {
            for (slash, _) in path.match_indices('/') {
                let folder = &path[..=slash];
                if !previous.starts_with(folder) {
                    folders.push(folder.to_owned());
                }
            }
            previous = path;
        }
        Self(folders)
    }
}

/// Whether `path` is `folder` itself, or lies under it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// How many names two paths start with alike.
pub fn shared_segments(one: &str, other: &str) -> usize {
    let pairs = one.split('/').zip(other.split('/'));
    pairs.take_while(|(a, b)| a == b).count()
}
