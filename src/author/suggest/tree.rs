//! A sorted list of paths, in which all that is under a folder is one run.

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

    pub fn has(&self, path: &str) -> bool {
        self.0
            .binary_search_by(|known| known.as_str().cmp(path))
            .is_ok()
    }

    pub fn starting(&self, prefix: &str) -> &[String] {
        let rest = &self.0[self.0.partition_point(|path| path.as_str() < prefix)..];
        &rest[..rest.partition_point(|path| path.starts_with(prefix))]
    }

    pub fn under(&self, folder: &str) -> &[String] {
        self.starting(&child(folder, ""))
    }

    /// The folders right inside a folder.
    pub fn subfolders(&self, folder: &str) -> Vec<&str> {
        let start = child(folder, "").len();
        let paths = self.under(folder).iter();
        let mut folders: Vec<&str> = paths
            .filter_map(|path| Some(&path[..start + path[start..].find('/')?]))
            .collect();
        folders.dedup();
        folders
    }

    /// Every folder that holds a path, each ending in `/`.
    pub fn folders(&self) -> Self {
        let (mut folders, mut previous) = (Vec::new(), "");
        for path in &self.0 {
            let above = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
            folders.extend(
                above
                    .filter(|folder| !previous.starts_with(folder))
                    .map(str::to_owned),
            );
            previous = path;
        }
        Self(folders)
    }
}

/// Whether a path is a folder, or lies under it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
