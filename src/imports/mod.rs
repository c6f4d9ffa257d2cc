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
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

pub use packages::{Package, entries, python_name, strings};
pub use sources::read_file;

use self::sources::{Cache, Sources};
use crate::base::source::Source;
use crate::base::text::pattern;
use crate::repo::Repo;

const EVERY_NAME: &str = "*";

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
    /// The imported file, from the root.
    pub target: String,
    pub kind: ImportKind,
    /// Where the importing file first names it, from 1.
    pub line: usize,
    /// The target's names that others can import from the importing file. [`EVERY_NAME`] stands for all.
    pub re_exports: Vec<String>,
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

    /// The files that a file imports, but for modules that it only declares.
    pub fn direct_uses(&self, file: &str) -> Vec<String> {
        let imports = self.imports_of(file);
        let uses = imports.iter().filter(|it| it.kind == ImportKind::Use);
        uses.map(|import| import.target.clone()).collect()
    }

    /// The files that a file uses: those that it imports, and those whose names it takes through them.
    pub fn used_by(&self, file: &str) -> Vec<String> {
        let mut used = self.direct_uses(file);
        if used.is_empty() || matches!(Language::of(file), Some(Language::Go)) {
            return used;
        }

        // The text counts, and not only the `import` statement, since `shop.Order` uses `Order` too.
        let source = self.sources.read(file);
        let text = source.as_ref().map_or("", Source::text);
        let names: FxHashSet<&str> = identifiers(text).chain([EVERY_NAME]).collect();

        let mut next = 0;
        while let Some(index) = used.get(next) {
            for import in self.imports_of(index).iter() {
                let is_used = import.re_exports.iter().any(|it| names.contains(&**it));
                if is_used && import.target != file && !used.contains(&import.target) {
                    used.push(import.target.clone());
                }
            }
            next += 1;
        }
        used
    }

    /// Whether a file's text has one of the names as a whole word.
    pub fn mentions(&self, file: &str, names: &[&str]) -> bool {
        let source = self.sources.read(file);
        source.is_some_and(|it| identifiers(it.text()).any(|word| names.contains(&word)))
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
        imports.retain(|import| import.target != file);

        let mut merged: Vec<Import> = Vec::new();
        let mut positions: FxHashMap<String, usize> = FxHashMap::default();
        for import in imports {
            match positions.get(&import.target) {
                Some(&first) => merged[first].re_exports.extend(import.re_exports),
                None => {
                    positions.insert(import.target.clone(), merged.len());
                    merged.push(import);
                }
            }
        }
        merged
    }
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9A-Za-z_$[^\x00-\x7F]]+"));
    IDENTIFIER.find_iter(text).map(|found| found.as_str())
}

impl Import {
    fn new(target: impl Into<String>, line: usize) -> Self {
        Self {
            target: target.into(),
            kind: ImportKind::Use,
            line,
            re_exports: Vec::new(),
        }
    }

    fn re_exporting(mut self, name: Option<String>) -> Self {
        self.re_exports.extend(name);
        self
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
