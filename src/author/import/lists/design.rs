//! The proposal and the design beside a list of OpenSpec or Kiro, which name the files that its steps do not.

use std::collections::{BTreeMap, BTreeSet};

use super::markdown::Document;
use super::words::Word;
use super::{Format, ListedTask, limits, path_text, sentence};
use crate::base::text::letters;
use crate::check::project::Project;
use crate::paths::split_last;
use crate::repo::kinds;

const DOCUMENTS: [&str; 3] = ["proposal.md", "design.md", "requirements.md"];

/// Files by the [`letters`] of their names: `cardstore` for `src/card_store.py`.
type FilesByName = BTreeMap<String, String>;

pub struct Design {
    /// The paths from the root of the documents that are in the repository.
    pub documents: Vec<String>,
    /// The files that the documents name with a folder, as they are written.
    pub paths: Vec<String>,
}

impl Design {
    /// A document that cannot be read names no file, since the list holds without it.
    pub fn beside(tasks: &[ListedTask], format: Format, project: &Project) -> Self {
        let mut documents = Vec::new();
        if let (Format::OpenSpec | Format::Kiro, Some(list)) = (format, &tasks[0].place.path) {
            documents.extend(DOCUMENTS.map(|name| list.with_file_name(name)));
            documents.retain(|file| file.is_file());
        }
        let readable = documents.iter().flat_map(|file| Document::read(file));
        let mut texts: BTreeSet<String> = readable.map(|it| it.all_prose()).collect();
        // A parent's text is the design of its steps.
        let parents: BTreeSet<&String> = tasks.iter().map(|task| &task.parent_text).collect();
        texts.extend(parents.into_iter().cloned());

        let paths = texts.iter().flat_map(|text| sentence::all_paths(text));
        let paths = paths.filter(|path| path.contains('/') && path_text::is_file(path));
        let paths: BTreeSet<String> = paths.collect();
        let documents = documents
            .iter()
            .filter_map(|file| project.path_from_root(file));
        Self {
            documents: documents.collect(),
            paths: paths.into_iter().take(limits::WIDE_PATHS).collect(),
        }
    }

    /// Gives a task that names no file those of the design whose names it says to write: "Add `CardStore`".
    pub fn add_files(&self, tasks: &mut [ListedTask]) {
        let files = self.files_by_name();
        // In another language, a name that is to be written cannot be told from one that is only used.
        let is_english = |task: &ListedTask| !task.text.contains(sentence::is_foreign_letter);
        for task in tasks
            .iter_mut()
            .filter(|task| !task.names_a_file() && !task.is_for_person && is_english(task))
        {
            let mut written =
                sentence::written_paths_and_names(&task.text, |word| file_of(word, &files));
            written
                .paths
                .retain(|path| path.is_stated && self.paths.contains(&path.text));
            task.paths.extend(written.paths);
            task.may_write_more = true;
        }
    }

    /// A name that two files have stands for neither, and a test has the name of what it tests.
    fn files_by_name(&self) -> FilesByName {
        let mut files = FilesByName::new();
        let mut repeated = BTreeSet::new();
        for path in self.paths.iter().filter(|path| !kinds::is_test(path)) {
            let (stem, _) = split_last(path).1.rsplit_once('.').unwrap_or_default();
            let name: String = letters(&stem.replace('.', "")).collect();
            if files.insert(name.clone(), path.clone()).is_some() {
                repeated.insert(name);
            }
        }
        files.retain(|name, _| !name.is_empty() && !repeated.contains(name));
        files
    }
}

/// The file of a name from the code, which a plain word such as "store" is not.
fn file_of(word: &Word, files: &FilesByName) -> Option<String> {
    let name = word.text.trim_matches(|c: char| !c.is_alphanumeric());
    let is_compound = name.chars().skip(1).any(|c| c.is_uppercase() || c == '_');
    let file = files.get(&String::from_iter(letters(name)))?;
    (word.is_code || is_compound).then(|| file.clone())
}
