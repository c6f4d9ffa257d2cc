//! Finds a repository's code, and parts it into frontend and backend.

use super::Survey;
use crate::author::suggest::entry::{DraftEntry, any_holds, outermost};
use crate::author::suggest::layouts::{KNOWN, extension, has};
use crate::author::suggest::work::is_placeholder;
use crate::paths::child;
use crate::plan::enums::RepoArea;

/// A kind of source is common if one file in this many is of it.
const COMMON: usize = 4;

impl Survey {
    /// Code that is not found to be frontend is backend.
    pub(super) fn find_sides(&mut self) {
        let mut code = self.find_code();
        let mut backend = self.in_product(RepoArea::Backend);

        let mut frontend = self.in_product(RepoArea::Frontend);
        frontend.retain(|entry| entry.guess.is_none() || self.is_for_browser(entry));
        frontend.extend(self.frontend_by_sources(&backend));
        let frontend = outermost(frontend);

        backend.extend(self.packages_within(&frontend));
        backend.retain(|entry| frontend.iter().all(|other| other.text() != entry.text()));
        let other_code: Vec<DraftEntry> = code
            .iter()
            .flat_map(|entry| self.outside_frontend(entry, &frontend, &backend))
            .collect();
        backend.extend(other_code);
        code.extend(frontend.iter().chain(&backend).cloned());

        self.areas.insert(RepoArea::Code, outermost(code));
        self.areas.insert(RepoArea::Frontend, frontend);
        self.areas.insert(RepoArea::Backend, outermost(backend));
    }

    /// A backend may lie inside a frontend, and a frontend inside a backend. The inner one decides.
    pub(super) fn is_frontend(&self, path: &str) -> bool {
        let frontend = depth_in(self.area(RepoArea::Frontend), path);
        frontend.is_some() && frontend > depth_in(self.area(RepoArea::Backend), path)
    }

    /// The top folders that have sources, or else the kinds of source that lie at the root.
    fn find_code(&self) -> Vec<DraftEntry> {
        let tops = self.sources.subfolders("");
        let mut code: Vec<DraftEntry> = tops.into_iter().map(DraftEntry::folder).collect();
        code.extend(self.in_product(RepoArea::Code));

        if code.is_empty() {
            for file in self.sources.all() {
                code.push(DraftEntry::wildcard("", &format!("*.{}", extension(file))));
            }
        }
        code
    }

    /// The top folders and packages whose sources show them to be a frontend.
    fn frontend_by_sources(&self, backend: &[DraftEntry]) -> Vec<DraftEntry> {
        let manifests = self.root_manifests();
        let has_other_language = manifests.iter().any(|name| *name != "package.json")
            && is_common(self.sources.all(), |file| !KNOWN.is_browser_source(file));

        let mut folders = self.sources.subfolders("");
        folders.extend(self.packages.iter().map(String::as_str));

        let mut frontend = Vec::new();
        for folder in folders {
            let sources = self.sources.under(folder);
            let is_one_thing = self.packages.has(folder) || self.packages.under(folder).is_empty();
            let why = if is_one_thing && is_common(sources, |file| KNOWN.is_component(file)) {
                "it is full of components"
            } else if has_other_language
                && is_all_for_browser(sources)
                && !any_holds(backend, &child(folder, ""))
            {
                "it is the JavaScript of a project in another language"
            } else {
                continue;
            };
            frontend.push(DraftEntry::folder(folder).guessed(why));
        }
        frontend
    }

    /// The packages inside a frontend that no browser runs, such as a desktop app's crate.
    fn packages_within(&self, frontend: &[DraftEntry]) -> Vec<DraftEntry> {
        let packages = self.packages.iter();
        packages
            .filter(|package| any_holds(frontend, &child(package, "")))
            .filter(|package| !self.sources.under(package).is_empty())
            .map(|package| DraftEntry::folder(package))
            .filter(|package| !self.is_for_browser(package))
            .collect()
    }

    /// A `client/` of Go files is a library, whatever its name suggests.
    fn is_for_browser(&self, entry: &DraftEntry) -> bool {
        let sources = entry.held_in(&self.sources).count();
        if sources == 0 {
            return entry
                .held_in(&self.files)
                .any(|file| has(&KNOWN.pages, extension(file)));
        }

        let for_browser = entry
            .held_in(&self.sources)
            .filter(|file| KNOWN.is_browser_source(file) || is_placeholder(file))
            .count();
        for_browser * 2 >= sources
    }

    /// What is left of a code entry for the backend.
    ///
    /// A `!` entry cannot be undone, so a folder that holds a frontend that holds a backend gives way to its subfolders.
    fn outside_frontend(
        &self,
        entry: &DraftEntry,
        frontend: &[DraftEntry],
        backend: &[DraftEntry],
    ) -> Vec<DraftEntry> {
        if frontend.iter().any(|outer| outer.covers(entry)) {
            return Vec::new();
        }

        let has_nested_sides = frontend
            .iter()
            .filter(|middle| entry.covers(middle))
            .any(|middle| backend.iter().any(|inner| middle.covers(inner)));
        if !has_nested_sides {
            return vec![entry.clone()];
        }

        let subfolders = self.sources.subfolders(&entry.base);
        subfolders
            .into_iter()
            .map(DraftEntry::folder)
            .flat_map(|folder| self.outside_frontend(&folder, frontend, backend))
            .collect()
    }
}

/// How particular the innermost entry that holds a path is. `None` if none holds it.
fn depth_in(entries: &[DraftEntry], path: &str) -> Option<impl Ord + use<>> {
    entries
        .iter()
        .filter(|entry| entry.holds(path))
        .map(|entry| (entry.shape, entry.base.len()))
        .max()
}

fn is_common(sources: &[String], is_of_kind: fn(&str) -> bool) -> bool {
    let count = sources.iter().filter(|file| is_of_kind(file)).count();
    count > 0 && count * COMMON >= sources.len()
}

fn is_all_for_browser(sources: &[String]) -> bool {
    !sources.is_empty() && sources.iter().all(|file| KNOWN.is_browser_source(file))
}
