//! Reads what the model says will change, and holds it against the repository.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Findings;
use crate::author::suggest::WorkPaths;
use crate::author::unwritable::Unwritable;
use crate::base::escape::is_unprintable;
use crate::base::text::{backticked, one_line, shorten};
use crate::check::project::Project;
use crate::paths::{PathEntry, nfc, split_list};
use crate::repo::Repo;

pub const MOST_FILES: usize = 200;
const LONGEST_CHANGE: usize = 600;
/// How many `{` are tried as the start of the answer. Each takes a pass over the rest of the reply.
const MOST_OPENINGS: usize = 20;

/// What changes in each file, by its path from the root.
pub type Changes = BTreeMap<String, String>;

/// The answer as it is asked for. Any other key, such as a command, is dropped here.
#[derive(Deserialize)]
struct Written {
    files: Vec<WrittenFile>,
}

#[derive(Deserialize)]
struct WrittenFile {
    path: String,
    change: String,
    #[serde(default)]
    new: bool,
}

pub fn read(reply: &str, project: &Project) -> Result<Changes, Findings> {
    let files = find_json(reply).map_err(|finding| vec![finding])?.files;
    if !(1..=MOST_FILES).contains(&files.len()) {
        let listed = files.len();
        let finding = format!("it lists {listed} files, and must list 1 to {MOST_FILES}");
        return Err(vec![finding]);
    }

    let unwritable = Unwritable::new(project);
    let mut changes = Changes::new();
    let mut findings = Vec::new();
    for file in &files {
        match file.checked_path(&project.repo, &unwritable) {
            Ok(path) => {
                let change = changes.entry(path).or_default();
                let joined = one_line(&format!("{change} {}", file.change));
                *change = shorten(&joined, LONGEST_CHANGE).into_owned();
            }
            Err(problem) => findings.push(format!("{} {problem}", backticked(&file.path))),
        }
    }

    if findings.is_empty() {
        Ok(changes)
    } else {
        Err(findings)
    }
}

/// The work, with the files of an answer.
pub fn add_to_work(changes: &Changes, mut work: WorkPaths, repo: &Repo) -> WorkPaths {
    for file in changes.keys() {
        if work.files.contains(file) {
            continue;
        }
        if repo.is_folder(file).is_none() {
            work.missing.push(file.clone());
        }
        work.files.push(file.clone());
    }
    work
}

impl WrittenFile {
    /// The path from the root, or the end of a sentence that says what is wrong with it.
    ///
    /// The path becomes an entry of a write set, so it must be one file and no more.
    fn checked_path(&self, repo: &Repo, unwritable: &Unwritable) -> Result<String, &'static str> {
        const NOT_A_FILE: &str = "is not the path of one file; list each file by itself";

        let written = nfc(self.path.trim()).replace('\\', "/");
        if written.ends_with('/') || written.contains(is_unprintable) {
            return Err(NOT_A_FILE);
        }

        let resolved = repo.resolve_path(&repo.root().join(&written));
        let Ok(Some(resolved)) = resolved else {
            return Err("is no place in the repository");
        };
        let path = resolved.path;

        let entry = plain_entry(&path).ok_or(NOT_A_FILE)?;
        if unwritable.holds(&entry) {
            return Err("is protected, so no agent may change it; leave it out");
        }

        match repo.is_folder(&path) {
            Some(true) => Err("is a folder; list the files in it that will change"),
            None if !self.new => {
                Err("does not exist; correct the path, or mark it `\"new\": true`")
            }
            _ if self.change.trim().is_empty() => Err("has an empty `change`"),
            _ => Ok(path),
        }
    }
}

/// The entry for a path, if a plan would read it as that path alone.
fn plain_entry(path: &str) -> Option<PathEntry> {
    let entry = PathEntry::parse(path).ok()?;
    let is_plain = !entry.negated
        && !path.contains(['*', '?', '{', '}'])
        && split_list(path).len() == 1
        && entry.globs.iter().all(|glob| glob.text() == path);
    is_plain.then_some(entry)
}

/// Models put sentences and code fences around their JSON, and may write a draft first. So the answer
/// is the object that holds the last `"files":` of the reply.
fn find_json(reply: &str) -> Result<Written, String> {
    let mut finding = None;
    let key = reply.rfind("\"files\":").unwrap_or(0);

    for (start, _) in reply[..key].rmatch_indices('{').take(MOST_OPENINGS) {
        let mut values = serde_json::Deserializer::from_str(&reply[start..]).into_iter();
        match values.next() {
            Some(Ok(written)) if start + values.byte_offset() > key => return Ok(written),
            Some(Err(cause)) if finding.is_none() => {
                finding = Some(format!("its JSON cannot be read: {cause}"));
            }
            _ => {}
        }
    }

    let finding = finding.unwrap_or_else(|| "it has no JSON object with `files`".to_owned());
    Err(shorten(&finding, LONGEST_CHANGE).into_owned())
}
