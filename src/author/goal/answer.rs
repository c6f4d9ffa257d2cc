//! Reads the model's answer, and holds its paths against the repository.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Findings;
use crate::author::push_new;
use crate::author::suggest::WorkPaths;
use crate::author::unwritable::Unwritable;
use crate::base::escape::is_unprintable;
use crate::base::text::{backticked, one_line, shorten};
use crate::check::project::Project;
use crate::paths::{PathEntry, nfc, split_list};
use crate::repo::Repo;

pub const MOST_FILES: usize = 200;
pub const MOST_SLICES: usize = 10;
const LONGEST_TEXT: usize = 1000;
/// How many `{` are tried as the start of the answer. Each takes a pass over the rest of the reply.
const MOST_OPENINGS: usize = 20;

/// The answer as it is asked for. Any other key, such as a `verify`, is dropped here.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub slices: Vec<ProposedSlice>,
    /// Files in no slice. If there are no slices, these are cut as named paths are.
    pub files: Vec<Change>,
    /// The names and signatures on which the slices must agree.
    pub shared: Vec<String>,
    pub questions: Vec<String>,
}

#[derive(Deserialize)]
pub struct ProposedSlice {
    pub id: String,
    pub subject: String,
    pub files: Vec<Change>,
    /// The ids of the slices that it waits on.
    #[serde(default)]
    pub after: Vec<String>,
    /// Picked among those that the project declares.
    #[serde(default)]
    pub commands: Vec<String>,
}

#[derive(Deserialize)]
pub struct Change {
    pub path: String,
    change: String,
    #[serde(default)]
    new: bool,
    /// The names in the file that are removed, or whose callers have to change.
    #[serde(default)]
    pub breaks: Vec<String>,
}

impl Answer {
    /// Each path of the answer is from the root, and is one file that an agent may write.
    pub fn read(reply: &str, project: &Project) -> Result<Self, Findings> {
        let mut answer: Self =
            find_json(reply, &["slices", "files"]).map_err(|finding| vec![finding])?;
        let listed = answer.changes().count();
        if !(1..=MOST_FILES).contains(&listed) {
            let finding = format!("it lists {listed} files, and must list 1 to {MOST_FILES}");
            return Err(vec![finding]);
        }

        let unwritable = Unwritable::new(project);
        let mut findings = Vec::new();
        let in_slices = answer.slices.iter_mut().flat_map(|slice| &mut slice.files);
        for file in in_slices.chain(&mut answer.files) {
            match file.checked_path(&project.repo, &unwritable) {
                Ok(path) => file.path = path,
                Err(problem) => findings.push(format!("{} {problem}", backticked(&file.path))),
            }
        }
        if findings.is_empty() {
            Ok(answer)
        } else {
            Err(findings)
        }
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        let in_slices = self.slices.iter().flat_map(|slice| &slice.files);
        in_slices.chain(&self.files)
    }

    /// The work, with the files of the answer.
    pub fn add_to(&self, mut work: WorkPaths) -> WorkPaths {
        for change in self.changes() {
            push_new(&mut work.files, change.path.clone());
        }
        work
    }
}

/// A text of the model's, as one line of a plan.
pub fn as_line(text: &str) -> String {
    shorten(&one_line(text), LONGEST_TEXT).into_owned()
}

impl Change {
    /// The line that tells an agent of the change.
    pub fn line(&self) -> String {
        format!("- {}: {}", backticked(&self.path), as_line(&self.change))
    }

    /// The path from the root, or the end of a sentence that says what is wrong with it.
    fn checked_path(&self, repo: &Repo, unwritable: &Unwritable) -> Result<String, &'static str> {
        let path = file_entry(&self.path, repo, unwritable)?.text;

        if !self.new && !repo.has(&path) {
            Err("does not exist; correct the path, or mark it `\"new\": true`")
        } else if self.change.trim().is_empty() {
            Err("has an empty `change`")
        } else {
            Ok(path)
        }
    }
}

/// The entry for a path that the user did not type, or the end of a sentence that says what is wrong with it.
///
/// The entry goes into a write set, so it must be one file and no more.
pub fn file_entry(
    written: &str,
    repo: &Repo,
    unwritable: &Unwritable,
) -> Result<PathEntry, &'static str> {
    const NOT_A_FILE: &str = "is not the path of one file; list each file by itself";

    let written = nfc(written.trim()).replace('\\', "/");
    if written.ends_with('/') || written.contains(is_unprintable) {
        return Err(NOT_A_FILE);
    }

    let Ok(Some(resolved)) = repo.resolve_path(&repo.root().join(&written)) else {
        return Err("is no place in the repository");
    };

    let entry = plain_entry(&resolved.path, repo).ok_or(NOT_A_FILE)?;
    if unwritable.holds(&entry) {
        Err("is protected, so no agent may change it; leave it out")
    } else if repo.is_folder(&resolved.path) == Some(true) {
        Err("is a folder; list the files in it that will change")
    } else {
        Ok(entry)
    }
}

/// The entry for a path, if a plan would read it as that path alone.
fn plain_entry(path: &str, repo: &Repo) -> Option<PathEntry> {
    let entry = PathEntry::parse_in(path, &|path| repo.has(path)).ok()?;
    let is_plain = !entry.negated
        && !path.contains(['*', '?', '{', '}'])
        && split_list(path).len() == 1
        && entry.globs.iter().all(|glob| glob.text() == path);
    is_plain.then_some(entry)
}

/// Models put sentences and code fences around their JSON, and may write a draft first. So the answer
/// is the object that holds the last use of the first of `keys` that the reply has.
pub fn find_json<T: DeserializeOwned>(reply: &str, keys: &[&str]) -> Result<T, String> {
    let mut finding = None;
    let key = keys
        .iter()
        .find_map(|key| reply.rfind(&format!("\"{key}\":")));
    let key = key.unwrap_or(0);

    for (start, _) in reply[..key].rmatch_indices('{').take(MOST_OPENINGS) {
        let mut values = serde_json::Deserializer::from_str(&reply[start..]).into_iter();
        match values.next() {
            Some(Ok(answer)) if start + values.byte_offset() > key => return Ok(answer),
            Some(Err(cause)) if finding.is_none() => {
                finding = Some(format!("its JSON cannot be read: {cause}"));
            }
            _ => {}
        }
    }

    let finding = finding.unwrap_or_else(|| format!("it has no JSON object with `{}`", keys[0]));
    Err(shorten(&finding, LONGEST_TEXT).into_owned())
}
