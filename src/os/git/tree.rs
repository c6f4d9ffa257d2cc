//! Compares, edits and merges trees in git's object store. No checkout or index of the user's is touched.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};

use super::caller::cannot_run;
use super::{Git, TreeId};
use crate::base::error::{Error, Result};
use crate::base::text::backticked;

const ABSENT_MODE: &str = "000000";
const LINK_MODE: &str = "120000";
pub const SUBMODULE_MODE: &str = "160000";

/// What a tree has at a path: a file, a link or a submodule.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Entry {
    mode: String,
    pub id: String,
}

/// What a path held before and after. `None` is nothing.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Change {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

/// The change at each path, from the top of the tree.
pub type Changes = BTreeMap<String, Change>;

/// Changes that were carried over to another tree.
#[derive(Default)]
pub struct Rebased {
    pub changes: Changes,
    /// The paths at which that tree's side stays.
    pub conflicts: BTreeSet<String>,
}

/// An index that lasts as long as this value.
pub struct ScratchIndex {
    pub git: Git,
    _folder: TempDir,
}

impl Entry {
    fn new(mode: &str, id: &str) -> Option<Self> {
        (mode != ABSENT_MODE).then(|| Self {
            mode: mode.to_owned(),
            id: id.to_owned(),
        })
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE_MODE
    }

    pub fn is_link(&self) -> bool {
        self.mode == LINK_MODE
    }

    pub fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

impl Change {
    pub fn reversed(&self) -> Self {
        Self {
            old: self.new.clone(),
            new: self.old.clone(),
        }
    }

    pub fn is_of_submodule(&self) -> bool {
        self.old.iter().chain(&self.new).any(Entry::is_submodule)
    }
}

/// What undoes some changes.
pub fn reversed(changes: &Changes) -> Changes {
    changes
        .iter()
        .map(|(path, change)| (path.clone(), change.reversed()))
        .collect()
}

/// Adds later changes to earlier ones. A path that ends as it began drops out.
pub fn accumulate(earlier: &mut Changes, later: Changes) {
    for (path, mut change) in later {
        if let Some(first) = earlier.remove(&path) {
            change.old = first.old;
        }
        if change.old != change.new {
            earlier.insert(path, change);
        }
    }
}

/// Refuses a path whose name git gave in bytes that are no text.
pub fn ensure_text(path: &str) -> Result<()> {
    if path.contains(char::REPLACEMENT_CHARACTER) {
        let path = backticked(path);
        return Err(Error::new(format!("{path} has a name that is not UTF-8")));
    }
    Ok(())
}

/// Wherever these take a tree, a commit will do.
impl Git {
    pub fn diff_trees(&self, old: &str, new: &str) -> Result<Changes> {
        if old == new {
            return Ok(Changes::new());
        }
        self.raw_diff(&["diff-tree", "-r"], &[old, new])
    }

    /// What the index holds, as changes to a tree.
    pub fn diff_index(&self, tree: &str) -> Result<Changes> {
        self.raw_diff(&["diff-index", "--cached"], &[tree])
    }

    fn raw_diff(&self, command: &[&str], trees: &[&str]) -> Result<Changes> {
        let options = ["-z", "--no-renames", "--ignore-submodules=none"];
        let fields = self.fields(&[command, &options, trees, &["--"]].concat())?;

        let mut changes = Changes::new();
        for pair in fields.chunks_exact(2) {
            let words: Vec<&str> = pair[0].trim_start_matches(':').split(' ').collect();
            if let [old_mode, new_mode, old_id, new_id, _status] = words[..] {
                let old = Entry::new(old_mode, old_id);
                let new = Entry::new(new_mode, new_id);
                changes.insert(pair[1].clone(), Change { old, new });
            }
        }
        Ok(changes)
    }

    /// Every path of a tree but its folders.
    pub fn entries(&self, tree: &str) -> Result<BTreeMap<String, Entry>> {
        let mut entries = BTreeMap::new();
        for field in self.fields(&["ls-tree", "-r", "-z", "--full-tree", tree])? {
            if let Some((details, path)) = field.split_once('\t')
                && let [mode, _kind, id] = details.split(' ').collect::<Vec<_>>()[..]
                && let Some(entry) = Entry::new(mode, id)
            {
                entries.insert(path.to_owned(), entry);
            }
        }
        Ok(entries)
    }

    /// What a file or a link holds.
    pub fn text_of(&self, entry: &Entry) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(&["cat-file", "blob", &entry.id])?).into_owned())
    }

    /// The change that gives a file this text, and leaves its mode.
    pub fn change_of_text(&self, old: &Entry, text: &str) -> Result<Change> {
        let file = NamedTempFile::new().map_err(cannot_run)?;
        fs::write(&file, text).map_err(cannot_run)?;
        let id = self.store_blob(file.path())?;
        Ok(Change {
            old: Some(old.clone()),
            new: Entry::new(&old.mode, &id),
        })
    }

    /// The patch between two trees, at these paths. `options` go to `git diff-tree`.
    pub fn patch<'a>(
        &self,
        [old, new]: [&'a str; 2],
        options: &[&'a str],
        paths: impl IntoIterator<Item = &'a String>,
    ) -> Result<String> {
        let mut diff = [
            &["--literal-pathspecs", "diff-tree", "-p"],
            options,
            &[old, new, "--"],
        ]
        .concat();
        diff.extend(paths.into_iter().map(String::as_str));
        self.line(&diff)
    }

    /// An index that holds a tree, or else nothing.
    pub fn scratch_index(&self, tree: Option<&str>) -> Result<ScratchIndex> {
        let folder = TempDir::new().map_err(cannot_run)?;
        let git = self.clone().with_index(&folder.path().join("index"));

        git.run(&["read-tree", tree.unwrap_or("--empty")])?;
        Ok(ScratchIndex {
            git,
            _folder: folder,
        })
    }

    /// The tree that has the new side of each change, and is otherwise `tree`.
    pub fn apply(&self, tree: &str, changes: &Changes) -> Result<TreeId> {
        let index = self.scratch_index(Some(tree))?;
        index.git.stage(changes)?;
        index.git.write_tree()
    }

    /// The tree of what the index holds.
    pub fn write_tree(&self) -> Result<TreeId> {
        self.line(&["write-tree"]).map(TreeId)
    }

    /// Puts paths in the index as they are on the disk. Those that are gone leave it.
    pub fn stage_files(&self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let mut paths = paths.into_iter().peekable();
        if paths.peek().is_none() {
            return Ok(());
        }

        let update = [
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
        ];
        self.feed(&update, paths).map(drop)
    }

    /// Puts the new side of each change in the index.
    pub fn stage(&self, changes: &Changes) -> Result<()> {
        // Removals go first, so that a file can take the place of a folder.
        let mut removals = Vec::new();
        let mut additions = Vec::new();
        for (path, change) in changes {
            ensure_text(path)?;
            match (&change.old, &change.new) {
                (_, Some(new)) => additions.push(format!("{} {}\t{path}", new.mode, new.id)),
                (Some(old), None) => removals.push(format!("0 {}\t{path}", old.id)),
                (None, None) => {}
            }
        }

        let lines = removals.iter().chain(&additions);
        self.feed(&["update-index", "-z", "--index-info"], lines)?;
        Ok(())
    }

    /// Carries changes over to a tree that has since had the changes of `theirs`.
    ///
    /// It goes path by path and follows no rename, so that a change never moves to a path that was not judged.
    pub fn rebase(&self, ours: &Changes, theirs: &Changes) -> Result<Rebased> {
        let mut rebased = Rebased::default();

        for (path, change) in ours {
            let carried = match theirs.get(path) {
                Some(other) if other.new == change.new => continue,
                _ if change.new.is_some() && is_in_the_way(theirs, path) => None,
                Some(other) => self.merge_change(path, change, other.new.as_ref())?,
                None => Some(change.clone()),
            };

            match carried {
                Some(change) if change.old == change.new => {}
                Some(change) => drop(rebased.changes.insert(path.clone(), change)),
                None => drop(rebased.conflicts.insert(path.clone())),
            }
        }
        Ok(rebased)
    }

    /// The same change, made to what the path holds `now`. `None` if the two conflict.
    fn merge_change(
        &self,
        path: &str,
        change: &Change,
        now: Option<&Entry>,
    ) -> Result<Option<Change>> {
        let (Some(old), Some(new), Some(now)) = (&change.old, &change.new, now) else {
            return Ok(None);
        };
        let sides = [new, old, now];
        if !sides.iter().all(|side| side.is_file()) {
            return Ok(None);
        }

        let mode = if new.mode == old.mode {
            &now.mode
        } else {
            &new.mode
        };
        let merged = self.merge_text(path, sides)?.map(|id| Change {
            old: Some(now.clone()),
            new: Entry::new(mode, &id),
        });
        Ok(merged)
    }

    /// The id of the merged file. The sides are ours, the base and theirs.
    fn merge_text(&self, path: &str, sides: [&Entry; 3]) -> Result<Option<String>> {
        let mut arguments = vec!["merge-file", "--quiet"];
        let attribute = self.fields(&["check-attr", "-z", "merge", "--", path])?;
        match attribute.last().map(String::as_str) {
            Some("union") => arguments.push("--union"),
            Some("unspecified" | "set" | "text") => {}
            _ => return Ok(None),
        }

        let folder = TempDir::new().map_err(cannot_run)?;
        let files = ["ours", "base", "theirs"].map(|name| folder.path().join(name));
        for (file, side) in files.iter().zip(sides) {
            let bytes = self.run(&["cat-file", "blob", &side.id])?;
            fs::write(file, bytes).map_err(|cause| Error::file("write", file, cause))?;
        }

        let names = files.each_ref().map(|file| file.to_string_lossy());
        arguments.extend(names.iter().map(|name| &**name));
        if !self.succeeds(&arguments)? {
            return Ok(None);
        }
        self.store_blob(&files[0]).map(Some)
    }

    /// Stores a file's bytes as they are, and gives their id.
    fn store_blob(&self, file: &Path) -> Result<String> {
        self.line(&["hash-object", "-w", "--no-filters", &file.to_string_lossy()])
    }
}

/// Whether `theirs` leaves a file where `path` needs a folder, or a folder where it is a file.
fn is_in_the_way(theirs: &Changes, path: &str) -> bool {
    let mut above = Path::new(path).ancestors().skip(1).flat_map(Path::to_str);
    let has_file_above =
        above.any(|folder| theirs.get(folder).is_some_and(|other| other.new.is_some()));

    // `0` is the character after `/`.
    let mut below = theirs.range(format!("{path}/")..format!("{path}0"));
    has_file_above || below.any(|(_, other)| other.new.is_some())
}
