//! Which of a project's files import which. A file is parsed only when something asks about it.

mod go;
mod packages;
mod python;
mod rust;
mod script;
mod sources;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use rustc_hash::FxHashSet;

pub use packages::Package;

use self::sources::{Cache, Sources};
use crate::repo::Repo;

pub struct ImportGraph<'a> {
    sources: Sources<'a>,
    scripts: script::Resolver,
    python: python::Resolver,
    go: go::Resolver,
    rust: rust::Resolver,
    imports: Cache<Rc<[Import]>>,
}

/// One file's use of another.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// From the root.
    pub target: String,
    pub kind: ImportKind,
    /// Where the importing file first names it, from 1.
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ImportKind {
    Use,
    /// Rust's `mod x;`, which says where a module is and uses nothing of it.
    Declaration,
}

#[derive(Clone, Copy)]
enum Language {
    Script,
    Python,
    Go,
    Rust,
}

impl<'a> ImportGraph<'a> {
    /// `files` is sorted. It may name files that do not exist yet: those import nothing, and can be imported.
    pub fn new(repo: &'a Repo, files: &'a [String]) -> Self {
        Self {
            sources: Sources::new(repo, files),
            scripts: script::Resolver::default(),
            python: python::Resolver::default(),
            go: go::Resolver::default(),
            rust: rust::Resolver::default(),
            imports: Cache::default(),
        }
    }

    /// Whether a file is, by its name, in a language whose imports are read.
    pub fn can_read(file: &str) -> bool {
        Language::of(file).is_some()
    }

    /// The project's own files that a file imports, each once. Empty for a file that is skipped.
    pub fn imports_of(&self, file: &str) -> Rc<[Import]> {
        self.imports.get(file, || self.read_imports(file).into())
    }

    /// The package whose manifest is nearest above a file.
    pub fn package_of(&self, file: &str) -> Option<Package> {
        self.sources.package_of(file)
    }

    /// How many of the files asked about so far did not parse, or were huge, minified or binary.
    pub fn skipped(&self) -> usize {
        self.sources.skipped()
    }

    fn read_imports(&self, file: &str) -> Vec<Import> {
        let sources = &self.sources;
        let mut imports = match Language::of(file) {
            Some(Language::Script) => self.scripts.imports(sources, file),
            Some(Language::Python) => self.python.imports(sources, file),
            Some(Language::Go) => self.go.imports(sources, file),
            Some(Language::Rust) => self.rust.imports(sources, file),
            None => Vec::new(),
        };

        // Of a module that is both declared and used, the first use is kept.
        imports.sort_by_key(|import| (import.kind, import.line));
        let mut seen = FxHashSet::default();
        imports.retain(|import| import.target != file && seen.insert(import.target.clone()));
        imports
    }
}

impl Import {
    fn new(target: impl Into<String>, line: usize) -> Self {
        Self {
            target: target.into(),
            kind: ImportKind::Use,
            line,
        }
    }
}

impl Language {
    fn of(file: &str) -> Option<Self> {
        match file.rsplit_once('.')?.1 {
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => Some(Self::Script),
            "vue" | "svelte" => Some(Self::Script),
            "py" | "pyi" => Some(Self::Python),
            "go" => Some(Self::Go),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}
