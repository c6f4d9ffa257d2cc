//! A plan from a task list of spec-kit, OpenSpec, Kiro, Task Master, GSD, Spec Kitty or superpowers.
//!
//! `find` tells the format, and that format's reader gives a [`TaskList`], which holds only what the
//! list says. `steps` joins small steps into tasks, `resolve` turns the paths into entries, `order` decides
//! what waits for what, `owners` groups the tasks into teammates, and `plan` puts these together.

mod boxes;
mod collisions;
mod design;
mod find;
mod found_files;
mod front_matter;
mod gsd;
mod limits;
mod markdown;
mod mentions;
mod numbered;
mod order;
mod owners;
mod path_text;
mod plan;
mod resolve;
mod sentence;
mod spec_kit;
mod spec_kitty;
mod steps;
mod superpowers;
mod task_master;
mod words;
mod writes;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

#[cfg(any(test, fuzzing))]
pub use find::in_sources;
pub use find::{in_file, in_folder};
pub use plan::ListOptions;

use self::markdown::Document;
use crate::base::error::Error;
use crate::base::text::{backticked, pattern};
use crate::check::project::Project;

/// What is said of a file in which no task was found.
pub const UNKNOWN_FORMAT: &str = "the list's format is unknown; `import` reads spec-kit (`- [ ] T001 …`), \
    OpenSpec and Kiro (`- [ ] 1.1 …`), superpowers (`### Task 1: …`), Task Master's `tasks.json`, \
    GSD's `NN-MM-PLAN.md` and Spec Kitty's `WPnn` files, outside any code fence";

pub struct TaskList {
    format: Format,
    /// The feature's name, from the list's folder or file.
    name: String,
    title: Option<String>,
    tasks: Vec<ListedTask>,
    warnings: Vec<String>,
}

impl TaskList {
    fn new(format: Format, name: String, tasks: Vec<ListedTask>) -> Self {
        Self {
            format,
            name,
            title: None,
            tasks,
            warnings: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
enum Format {
    #[strum(to_string = "spec-kit")]
    SpecKit,
    #[strum(to_string = "GSD")]
    Gsd,
    #[strum(to_string = "Spec Kitty")]
    SpecKitty,
    #[strum(to_string = "superpowers")]
    Superpowers,
    OpenSpec,
    Kiro,
    #[strum(to_string = "Task Master")]
    TaskMaster,
}

impl Format {
    fn with_article(self) -> String {
        let article = if self == Self::OpenSpec { "an" } else { "a" };
        format!("{article} {self}")
    }

    /// Whether the format has no field for files, so that they are picked out of sentences.
    fn has_paths_in_sentences(self) -> bool {
        !matches!(self, Self::Gsd | Self::SpecKitty | Self::Superpowers)
    }
}

#[derive(Default)]
struct ListedTask {
    id: String,
    place: Place,
    subject: String,
    /// All that the list says of the task.
    text: String,
    /// The headings that the task stands under, outermost first.
    headings: Vec<String>,
    /// The id of the heading or the task of which this one is a step. Only steps of one parent are joined.
    parent: Option<String>,
    /// What the parent says beyond its title.
    parent_text: String,
    is_done: bool,
    is_for_person: bool,
    /// A task waits for every task of an earlier stage.
    stage: usize,
    depends_on: Vec<Dependency>,
    /// The ids of earlier tasks that the list's notes put before this one, whatever its marks say.
    noted_after: BTreeSet<String>,
    paths: Vec<ListedPath>,
    /// The task may write more than its `paths`. So may any task that has none.
    may_write_more: bool,
    /// A file beside the list, in which the task is told to record its work.
    record: Option<String>,
    /// What the user should know if the task is imported.
    warnings: Vec<String>,
}

/// A path that a task writes, as the list gives it.
struct ListedPath {
    text: String,
    /// False if a sentence has the path without saying to write it. It then adds to the order, and holds the task to nothing.
    is_stated: bool,
}

impl ListedPath {
    fn stated(text: String) -> Self {
        Self {
            text,
            is_stated: true,
        }
    }
}

struct Dependency {
    id: String,
    place: Place,
}

/// A line of a list.
#[derive(Clone, Default)]
struct Place {
    /// The file, as messages name it.
    name: String,
    /// `None` for standard input.
    path: Option<PathBuf>,
    line: usize,
}

impl ListedTask {
    /// Takes the paths of a task's sentences.
    fn add_sentences(&mut self, prose: &str) {
        let written = sentence::written_paths(prose);
        self.paths = written.paths;
        self.may_write_more = written.may_write_more;
    }

    /// Whether the list says of any path that the task writes it.
    fn names_a_file(&self) -> bool {
        self.paths.iter().any(|path| path.is_stated)
    }

    /// Takes the paths of a key of the front matter that lists files. If they cannot be read, they are not known.
    fn add_entries(&mut self, document: &Document, key: &'static str) {
        let Some(files) = front_matter::field(document, key) else {
            return;
        };
        match files.values() {
            Ok(entries) => {
                let paths = entries.iter().map(|entry| path_text::of_entry(entry));
                self.paths.extend(paths.map(ListedPath::stated));
            }
            Err(_) => {
                let id = backticked(&self.id);
                let warning = format!("the files of {id} cannot be read as YAML, so it runs alone");
                self.warnings.push(warning);
                self.may_write_more = true;
            }
        }
    }

    fn warn_of_outside_dependency(&mut self, dependency: &str) {
        self.warnings.push(format!(
            "{} depends on {}, which is outside this import; see that it is finished first",
            backticked(&self.id),
            backticked(dependency),
        ));
    }
}

impl Place {
    /// `None` unless the file is in the repository.
    fn path_from_root(&self, project: &Project) -> Option<String> {
        project.path_from_root(self.path.as_ref()?)
    }

    fn error(&self, message: impl fmt::Display) -> Error {
        Error::new(self.message(message))
    }

    fn message(&self, message: impl fmt::Display) -> String {
        format!("{self}: {message}")
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.name, self.line)
    }
}

/// Whether a word is among those of a text, in any letter case.
fn is_among(word: &str, words: &str) -> bool {
    let word = word.to_lowercase();
    words.split(' ').any(|known| known == word)
}

/// The numbers in an id, by which ids sort: `2-10` comes after `2-9`, and `02` equals `2`.
fn numbers_in(id: &str) -> Vec<u64> {
    let runs = id.split(|c: char| !c.is_ascii_digit());
    runs.filter_map(|digits| digits.parse().ok()).collect()
}
