//! Turns "all but these folders" into rules that allow writing. Landlock cannot take a folder out of a rule, so its
//! neighbours get one each.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A device, and the number of an inode on it.
type Inode = (u64, u64);

/// The closed folders of a fence, with no symbolic link in their paths.
pub struct ClosedFolders {
    folders: Vec<PathBuf>,
    /// The folders above them, which can have no rule. Nothing can be made directly in one.
    above: BTreeSet<PathBuf>,
}

impl ClosedFolders {
    pub fn new(folders: &[PathBuf]) -> Self {
        let folders: Vec<PathBuf> = folders.iter().map(|folder| resolve(folder)).collect();

        let mut above = BTreeSet::new();
        let without_files = folders.iter().filter(|folder| !folder.is_file());
        for ancestor in without_files.flat_map(|folder| folder.ancestors()) {
            if !folders.iter().any(|folder| ancestor.starts_with(folder)) {
                above.insert(ancestor.to_owned());
            }
        }

        Self { folders, above }
    }

    /// Whether a path that is not itself closed could still not be made inside the fence.
    pub fn prevent_making(&self, path: &Path) -> bool {
        let path = resolve(path);
        let nearest = path.ancestors().find(|ancestor| ancestor.exists());

        let is_closed = self.folders.iter().any(|folder| path.starts_with(folder));
        let is_missing = nearest != Some(&path);
        is_missing && !is_closed && nearest.is_some_and(|nearest| self.above.contains(nearest))
    }

    /// The files and folders that between them hold all that is not closed.
    pub fn neighbours(&self) -> Vec<PathBuf> {
        if self.folders.is_empty() {
            return vec![PathBuf::from("/")];
        }

        // The entries of a folder that cannot be listed get no rule.
        let listings = self.above.iter().flat_map(fs::read_dir);

        // A rule holds for an inode, whatever its path. So the bind mount of one of these would open it everywhere.
        let withheld = self.above.iter().chain(&self.folders);
        let withheld: BTreeSet<Inode> = withheld.flat_map(fs::metadata).map(inode).collect();

        let mut neighbours = Vec::new();
        for entry in listings.flatten().flatten() {
            let path = entry.path();
            let Ok(metadata) = path.symlink_metadata() else {
                continue;
            };

            // A rule for a link would open its target, which may be closed, and otherwise has a rule of its own.
            let is_link = metadata.is_symlink();
            let is_named = self.above.contains(&path) || self.folders.contains(&path);
            if !is_link && !is_named && !withheld.contains(&inode(metadata)) {
                neighbours.push(path);
            }
        }
        neighbours
    }
}

fn inode(metadata: Metadata) -> Inode {
    (metadata.dev(), metadata.ino())
}

/// A path with the symbolic links resolved in as much of it as exists.
fn resolve(path: &Path) -> PathBuf {
    if let Ok(resolved) = path.canonicalize() {
        return resolved;
    }
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => path.to_owned(),
    }
}
