//! Which paths of a repository are its code, its tests, its frontend, and so on.

use std::collections::{BTreeMap, BTreeSet};

use super::entry::{DraftEntry, Shape, any_holds, outermost};
use super::layouts::{KNOWN, Layout, extension, has};
use super::tree::{Tree, is_within};
use super::work::Work;
use crate::paths::{Glob, PathEntry, child, split_last};
use crate::plan::enums::RepoArea;
use crate::repo::Repo;

/// A rule that finds more paths than this is written as a wildcard.
const MOST_LISTED: usize = 2;
/// A kind of source is common if one in this many is of it.
const COMMON: usize = 4;

#[derive(Default)]
pub struct Survey {
    pub files: Tree,
    /// Each ends in `/`.
    pub folders: Tree,
    /// The source files that are not tests, docs or examples.
    pub sources: Tree,
    /// The folders below the root that have a manifest.
    pub packages: Tree,
    /// Each layout that applies, with a folder at which its rules start.
    layouts: Vec<(&'static Layout, String)>,
    aside: Vec<DraftEntry>,
    parts: BTreeMap<RepoArea, Vec<DraftEntry>>,
}

impl Survey {
    /// The paths of the work count as being there, though some are yet to be made.
    pub fn new(repo: &Repo, work: &Work) -> Self {
        let files: Tree = repo
            .files(&KNOWN.skipped)
            .chain(work.files.iter().cloned())
            .chain(work.seeds())
            .collect();
        let mut survey = Self {
            folders: files.folders(),
            files,
            ..Self::default()
        };
        survey.aside = survey.claims(&KNOWN.aside, &|_| true);
        // Tests go first, so that a fixture is not taken for a package.
        survey.layouts = survey.find_layouts(|layout| layout.markers.is_empty());
        for part in [RepoArea::Docs, RepoArea::Tests] {
            survey.parts.insert(
                part,
                outermost(survey.by_rule(part, &|path| survey.is_product(path))),
            );
        }
        survey.layouts = survey.find_layouts(|_| true);

        let product = survey
            .files
            .all()
            .iter()
            .filter(|file| survey.is_product(file));
        let is_source = |file: &str| KNOWN.is_source(file) || Work::is_seed(file);
        let (sources, others): (Vec<&String>, Vec<&String>) =
            product.partition(|file| is_source(file));
        let manifests = others.into_iter().filter_map(|file| file.rsplit_once('/'));
        survey.packages = manifests
            .filter(|(_, name)| has(&KNOWN.manifests, name))
            .map(|(folder, _)| folder.to_owned())
            .collect();
        survey.sources = sources.into_iter().cloned().collect();

        survey.find_sides();
        for part in [
            RepoArea::Types,
            RepoArea::Database,
            RepoArea::Api,
            RepoArea::Security,
        ] {
            let is_wanted = |path: &str| {
                survey.is_product(path) && (part == RepoArea::Types || !survey.is_frontend(path))
            };
            survey
                .parts
                .insert(part, outermost(survey.by_rule(part, &is_wanted)));
        }
        survey
    }

    /// Empty for features, which are not one set of paths.
    pub fn part(&self, part: RepoArea) -> &[DraftEntry] {
        self.parts.get(&part).map_or(&[], Vec::as_slice)
    }

    /// Whether a file, or a folder that ends in `/`, is of a part.
    pub fn is_of(&self, part: RepoArea, path: &str) -> bool {
        match part {
            RepoArea::Tests | RepoArea::Docs => any_holds(self.part(part), path),
            RepoArea::Frontend => self.is_frontend(path) && self.is_product(path),
            RepoArea::Backend => {
                any_holds(self.part(part), path) && !self.is_frontend(path) && self.is_product(path)
            }
            _ => any_holds(self.part(part), path) && self.is_product(path),
        }
    }

    pub fn layout_names(&self) -> BTreeSet<&'static str> {
        self.layouts
            .iter()
            .filter_map(|(layout, _)| layout.name.as_deref())
            .collect()
    }

    /// The manifests at the root, which every teammate's work may touch.
    pub fn manifests(&self) -> Vec<&'static str> {
        KNOWN
            .manifests
            .iter()
            .map(String::as_str)
            .filter(|name| self.files.has(name))
            .collect()
    }

    pub fn lockfiles(&self) -> Vec<DraftEntry> {
        self.claims(&KNOWN.lockfiles, &|path| self.is_product(path))
    }

    /// The folders that the layouts name as features.
    pub fn named_features(&self) -> Vec<DraftEntry> {
        self.by_rule(RepoArea::Feature, &|path| self.is_product(path))
    }

    fn is_product(&self, path: &str) -> bool {
        ![
            &self.aside,
            self.part(RepoArea::Tests),
            self.part(RepoArea::Docs),
        ]
        .iter()
        .any(|claims| any_holds(claims, path))
    }

    /// A backend may lie inside a frontend, and a frontend inside a backend. The inner one decides.
    fn is_frontend(&self, path: &str) -> bool {
        let innermost = |part| {
            let holding = self.part(part).iter().filter(|claim| claim.holds(path));
            holding.map(|claim| (claim.shape, claim.base.len())).max()
        };
        innermost(RepoArea::Frontend)
            .is_some_and(|frontend| Some(frontend) > innermost(RepoArea::Backend))
    }

    fn find_layouts(&self, is_wanted: fn(&Layout) -> bool) -> Vec<(&'static Layout, String)> {
        let mut found = Vec::new();
        for layout in KNOWN.layouts.iter().filter(|layout| is_wanted(layout)) {
            let marked = layout.markers.iter().flat_map(|marker| {
                let folders = self
                    .files
                    .all()
                    .iter()
                    .filter_map(move |file| file.strip_suffix(marker.as_str()));
                folders.filter(|folder| {
                    folder.is_empty() || (folder.ends_with('/') && self.is_product(folder))
                })
            });
            let starts = marked.map(|folder| {
                if layout.from_root {
                    ""
                } else {
                    folder.trim_end_matches('/')
                }
            });
            let starts: BTreeSet<&str> = starts
                .chain(layout.markers.is_empty().then_some(""))
                .collect();
            found.extend(starts.into_iter().map(|start| (layout, start.to_owned())));
        }
        found
    }

    /// The code, and its two sides. What is not found to be frontend is backend.
    fn find_sides(&mut self) {
        let by_rule = |part| self.by_rule(part, &|path| self.is_product(path));
        let tops = self.sources.subfolders("");
        let mut code: Vec<DraftEntry> = tops
            .iter()
            .copied()
            .map(DraftEntry::folder)
            .chain(by_rule(RepoArea::Code))
            .collect();
        if code.is_empty() {
            code.extend(
                self.sources
                    .all()
                    .iter()
                    .map(|file| DraftEntry::wild("", &format!("*.{}", extension(file)))),
            );
        }

        let mut backend = by_rule(RepoArea::Backend);
        let drawn = self.frontend_by_sources(&tops, &backend);
        let is_for_browser =
            |claim: &DraftEntry| claim.guess.is_none() || self.is_for_browser(claim);
        let frontend = outermost(
            by_rule(RepoArea::Frontend)
                .into_iter()
                .filter(is_for_browser)
                .chain(drawn)
                .collect(),
        );

        backend.retain(|claim| frontend.iter().all(|other| other.text() != claim.text()));
        let rest: Vec<DraftEntry> = code
            .iter()
            .flat_map(|claim| self.beside_frontend(claim, &frontend, &backend))
            .collect();
        backend.extend(rest);
        code.extend(frontend.iter().chain(&backend).cloned());
        self.parts.extend([
            (RepoArea::Code, outermost(code)),
            (RepoArea::Frontend, frontend),
        ]);
        self.parts.insert(RepoArea::Backend, outermost(backend));
    }

    /// The top folders and packages whose sources show them to be a frontend.
    fn frontend_by_sources(&self, tops: &[&str], backend: &[DraftEntry]) -> Vec<DraftEntry> {
        let is_common = |sources: &[String], is_kind: &dyn Fn(&str) -> bool| {
            let count = sources.iter().filter(|file| is_kind(file)).count();
            count > 0 && count * COMMON >= sources.len()
        };
        let has_other_language = self.manifests().iter().any(|name| *name != "package.json")
            && is_common(self.sources.all(), &|file| !KNOWN.is_browser_source(file));
        let judge = |folder: &str| {
            let sources = self.sources.under(folder);
            let is_one_thing = self.packages.has(folder) || self.packages.under(folder).is_empty();
            let is_scripts =
                || !sources.is_empty() && sources.iter().all(|file| KNOWN.is_browser_source(file));
            if is_one_thing && is_common(sources, &|file| KNOWN.is_component(file)) {
                Some(DraftEntry::folder(folder).guessed("it is full of components"))
            } else if has_other_language && is_scripts() && !any_holds(backend, &child(folder, ""))
            {
                Some(
                    DraftEntry::folder(folder)
                        .guessed("it is the JavaScript of a project in another language"),
                )
            } else {
                None
            }
        };
        tops.iter()
            .copied()
            .chain(self.packages.all().iter().map(String::as_str))
            .filter_map(judge)
            .collect()
    }

    /// A `client/` of Go files is a library, whatever its name suggests.
    fn is_for_browser(&self, claim: &DraftEntry) -> bool {
        let held = |tree: &Tree, is_kind: fn(&str) -> bool| {
            tree.under(&claim.base)
                .iter()
                .filter(|file| is_kind(file) && claim.holds(file))
                .count()
        };
        match held(&self.sources, |_| true) {
            0 => held(&self.files, |file| has(&KNOWN.pages, extension(file))) > 0,
            all => {
                held(&self.sources, |file| {
                    KNOWN.is_browser_source(file) || Work::is_seed(file)
                }) * 2
                    >= all
            }
        }
    }

    /// A `!` entry cannot be undone, so a folder is opened up where it holds a frontend that holds a backend.
    fn beside_frontend(
        &self,
        claim: &DraftEntry,
        frontend: &[DraftEntry],
        backend: &[DraftEntry],
    ) -> Vec<DraftEntry> {
        let is_nest = |middle: &DraftEntry| {
            claim.covers(middle) && backend.iter().any(|inner| middle.covers(inner))
        };
        if frontend.iter().any(|other| other.covers(claim)) {
            Vec::new()
        } else if frontend.iter().any(is_nest) {
            let inside = self
                .sources
                .subfolders(&claim.base)
                .into_iter()
                .map(DraftEntry::folder);
            inside
                .flat_map(|folder| self.beside_frontend(&folder, frontend, backend))
                .collect()
        } else {
            vec![claim.clone()]
        }
    }

    /// Folders go first, so that the files in `tests/` do not also give a wildcard for tests beside the code.
    fn by_rule(&self, part: RepoArea, is_wanted: &dyn Fn(&str) -> bool) -> Vec<DraftEntry> {
        let folders = self.by_layouts(part, true, is_wanted);
        let files = self.by_layouts(part, false, &|path| {
            is_wanted(path) && !any_holds(&folders, path)
        });
        [folders, files].concat()
    }

    fn by_layouts(
        &self,
        part: RepoArea,
        of_folders: bool,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<DraftEntry> {
        let mut claims = Vec::new();
        for (layout, start) in &self.layouts {
            let rules = layout
                .parts
                .get(&part)
                .into_iter()
                .flatten()
                .flat_map(|entry| &entry.globs);
            let rules = rules.filter(|rule| rule.text().ends_with("**") == of_folders);
            let found = rules.flat_map(|rule| self.claims_of(start, rule, is_wanted));
            claims.extend(found.map(|claim| {
                if layout.guess {
                    claim.guessed("from its name")
                } else {
                    claim
                }
            }));
        }
        claims
    }

    fn claims(&self, rules: &[PathEntry], is_wanted: &dyn Fn(&str) -> bool) -> Vec<DraftEntry> {
        rules
            .iter()
            .flat_map(|rule| &rule.globs)
            .flat_map(|glob| self.claims_of("", glob, is_wanted))
            .collect()
    }

    /// The paths that one rule finds, or a wildcard for them.
    fn claims_of(
        &self,
        start: &str,
        rule: &Glob,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<DraftEntry> {
        if rule.text() == "**" {
            return vec![DraftEntry::folder(start)];
        }
        let folder_rule = rule
            .text()
            .strip_suffix("/**")
            .map(|folder| Glob::new(folder.to_owned()));
        let (tree, glob) = folder_rule
            .as_ref()
            .map_or((&self.files, rule), |glob| (&self.folders, glob));
        let (skipped, end) = (child(start, "").len(), usize::from(folder_rule.is_some()));
        let matches = |path: &&String| {
            path.get(skipped..path.len() - end)
                .is_some_and(|path| glob.matches(path))
                && is_wanted(path)
        };
        let candidates = tree.starting(&child(start, glob.prefix())).iter();
        let found: Vec<&str> = candidates
            .filter(matches)
            .map(|path| &path[..path.len() - end])
            .collect();

        let is_deep = rule.text().contains("**/");
        let is_kind_of_file = folder_rule.is_none() && split_last(rule.text()).1.contains('*');
        let is_wild = is_kind_of_file || (is_deep && found.len() > MOST_LISTED);
        let Some(first) = found.first().filter(|_| is_wild) else {
            return found
                .into_iter()
                .map(if folder_rule.is_some() {
                    DraftEntry::folder
                } else {
                    DraftEntry::file
                })
                .collect();
        };
        let top = first[skipped..]
            .find('/')
            .map(|slash| &first[..skipped + slash]);
        let shared = top.filter(|top| {
            rule.text().starts_with("**/") && found.iter().all(|path| is_within(path, top))
        });
        let fixed = rule.folder();
        let wildcards = rule.text()[fixed.len()..].trim_start_matches('/');
        let base = if fixed.is_empty() {
            shared.unwrap_or(start).to_owned()
        } else {
            child(start, fixed)
        };
        vec![DraftEntry::wild(&base, wildcards)]
    }

    /// The folders right inside the root that a team might write.
    pub fn top_folders(&self) -> impl Iterator<Item = &DraftEntry> {
        let claims = [RepoArea::Code, RepoArea::Tests, RepoArea::Docs]
            .into_iter()
            .flat_map(|part| self.part(part));
        claims.filter(|claim| claim.shape == Shape::Folder && !claim.base.contains('/'))
    }
}
