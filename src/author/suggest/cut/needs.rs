//! The imports between pieces: those that exist, and those that are likely to be written.

use std::collections::{BTreeMap, BTreeSet};

use super::facts::{Facts, Role};
use super::links::{LEAST_LINK, Link};
use super::pieces::{Change, Piece};
use super::words::words_of;
use crate::imports::ImportGraph;
use crate::paths::split_last;

/// The imports of a file that is less likely to change are not read.
const LEAST_CHANCE: f64 = 0.01;
/// No import that is only expected is surer than this.
const SUREST_GUESS: f64 = 0.9;
/// How many of a feature's files import each of its new sources, and how many of them a new test imports.
const USERS_OF_NEW_SOURCE: f64 = 1.3;
const SUBJECTS_OF_NEW_TEST: f64 = 1.2;
/// How much likelier each of these makes an import, against 1 for any two files of a language.
const NEARBY: f64 = 3.0;
const USES_THE_FOLDER: f64 = 4.0;
const SAME_WORDS: f64 = 6.0;
/// The chance that a new file imports a changed one that nothing beside it imports.
const NEW_IMPORTS_ANY: f64 = 0.015;

/// That one piece needs another to be done first.
pub struct Need {
    pub link: Link,
    /// The surest of its causes.
    pub cause: Cause,
    pub importer: String,
    pub imported: String,
    pub surest: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// One named file imports another.
    Import,
    /// A manifest says so, and no import shows which files are meant.
    Manifest,
    /// A named test, whose imports are not known, is there for a named source.
    Subject,
    /// The import exists, but one of the two files may not change.
    ImportOfGuess,
    /// The import is yet to be written.
    Expected,
}

impl Need {
    pub fn is_certain(&self) -> bool {
        matches!(self.cause, Cause::Import | Cause::Manifest | Cause::Subject)
    }
}

/// A change, with what is needed to guess its imports.
struct Node<'a> {
    piece: usize,
    change: &'a Change,
    folder: &'a str,
    language: Option<&'a str>,
    words: Vec<String>,
    /// For a new file, the share of the files beside it that import each path. Else 1 for each of its imports.
    imports: BTreeMap<&'a str, f64>,
    imported_folders: BTreeSet<&'a str>,
}

#[derive(Default)]
struct Needs(BTreeMap<(usize, usize), Need>);

pub fn find(pieces: &[Piece<'_>], facts: &Facts<'_>) -> Vec<Need> {
    let mut nodes = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        for change in piece.changes.iter().filter(|it| it.chance >= LEAST_CHANCE) {
            nodes.push(Node::new(at, change, facts));
        }
    }

    let mut needs = Needs::default();
    needs.add_imports(&nodes);
    needs.add_manifests(&nodes, facts);
    for node in nodes.iter().filter(|node| node.language.is_some()) {
        match node.change.role {
            Role::Source if node.change.is_new => needs.add_new_source(node, &nodes),
            Role::Test => needs.add_test(node, &nodes, facts),
            _ => {}
        }
    }

    let mut needs: Vec<Need> = needs.0.into_values().collect();
    needs.retain(|need| need.link.weight >= LEAST_LINK);
    needs
}

impl<'a> Node<'a> {
    fn new(piece: usize, change: &'a Change, facts: &'a Facts<'_>) -> Self {
        let (folder, _) = split_last(&change.file);
        let language = facts.language(&change.file);

        let models = facts.models_for(&change.file);
        let mut imports = BTreeMap::new();
        for imported in models.iter().flat_map(|model| facts.imports(model)) {
            *imports.entry(imported).or_default() += 1.0 / models.len() as f64;
        }

        Self {
            piece,
            change,
            folder,
            language,
            words: words_of(&change.file),
            imported_folders: imports.keys().map(|file| split_last(file).0).collect(),
            imports,
        }
    }

    fn is_certain(&self) -> bool {
        self.change.is_certain()
    }

    fn is_named_source(&self) -> bool {
        self.is_certain() && self.change.role == Role::Source
    }

    fn may_import(&self, other: &Self) -> bool {
        !std::ptr::eq(self, other)
            && self.language == other.language
            && other.change.role != Role::Test
            && self.change.role != Role::Generated
    }

    fn is_named_after(&self, other: &Self) -> bool {
        !self.words.is_empty() && self.words == other.words
    }

    /// How likely this file is to import the other, against 1 for any two files.
    fn affinity(&self, other: &Self) -> f64 {
        let shared = self.words.iter().filter(|it| other.words.contains(it));
        let most = self.words.len().max(other.words.len()).max(1);
        let mut affinity = 1.0 + SAME_WORDS * shared.count() as f64 / most as f64;

        if self.folder == other.folder || split_last(other.folder).0 == self.folder {
            affinity *= NEARBY;
        } else if self.imported_folders.contains(other.folder) {
            affinity *= USES_THE_FOLDER;
        }
        affinity
    }
}

impl Needs {
    /// `chance` is that of the import, given that both files change.
    fn add(&mut self, from: &Node<'_>, to: &Node<'_>, chance: f64, cause: Cause) {
        if from.piece == to.piece {
            return;
        }

        let need = self.0.entry((from.piece, to.piece)).or_insert(Need {
            link: Link {
                from: from.piece,
                to: to.piece,
                weight: 0.0,
            },
            cause,
            importer: String::new(),
            imported: String::new(),
            surest: 0.0,
        });
        let weight = chance * from.change.chance * to.change.chance;
        need.link.weight += weight;
        if weight > need.surest {
            need.surest = weight;
            need.cause = cause;
            need.importer.clone_from(&from.change.file);
            need.imported.clone_from(&to.change.file);
        }
    }

    /// The imports that exist, and those that a new file is likely to share with the files beside it.
    fn add_imports(&mut self, nodes: &[Node<'_>]) {
        let by_file: BTreeMap<&str, &Node<'_>> = nodes
            .iter()
            .map(|it| (it.change.file.as_str(), it))
            .collect();
        for from in nodes {
            for (file, &share) in &from.imports {
                let Some(to) = by_file.get(file) else {
                    continue;
                };
                if from.change.is_new {
                    self.add(from, to, share * SUREST_GUESS, Cause::Expected);
                } else if from.is_certain() && to.is_certain() {
                    self.add(from, to, 1.0, Cause::Import);
                } else {
                    self.add(from, to, 1.0, Cause::ImportOfGuess);
                }
            }
        }
    }

    /// Where one package depends on another and no import shows how, all its sources wait on all the other's.
    fn add_manifests(&mut self, nodes: &[Node<'_>], facts: &Facts<'_>) {
        let mut packages: BTreeMap<String, Vec<&Node<'_>>> = BTreeMap::new();
        for node in nodes.iter().filter(|it| it.is_named_source()) {
            if let Some(package) = facts.package(&node.change.file) {
                packages.entry(package).or_default().push(node);
            }
        }

        for users in packages.values() {
            let dependencies = facts.dependencies(&users[0].change.file);
            for used in dependencies.iter().filter_map(|it| packages.get(it)) {
                let imports = users.iter().flat_map(|user| user.imports.keys());
                let imported: BTreeSet<&str> = imports.copied().collect();
                if used
                    .iter()
                    .any(|it| imported.contains(it.change.file.as_str()))
                {
                    continue;
                }
                for from in one_for_each_piece(users) {
                    for to in one_for_each_piece(used) {
                        self.add(from, to, 1.0, Cause::Manifest);
                    }
                }
            }
        }
    }

    /// Somebody will use a new source, and it may use any other.
    fn add_new_source(&mut self, source: &Node<'_>, nodes: &[Node<'_>]) {
        let users: Vec<&Node<'_>> = nodes
            .iter()
            .filter(|user| user.change.role == Role::Source && user.may_import(source))
            .collect();
        let weight = |user: &&Node<'_>| user.affinity(source) * user.change.chance;
        let total: f64 = users.iter().map(weight).sum();
        for user in users {
            let chance = USERS_OF_NEW_SOURCE * user.affinity(source) / (total + NEARBY);
            self.add(user, source, chance.min(SUREST_GUESS), Cause::Expected);
        }

        let existing = nodes.iter().filter(|it| !it.change.is_new);
        for used in existing.filter(|it| source.may_import(it)) {
            self.add(source, used, NEW_IMPORTS_ANY, Cause::Expected);
        }
    }

    /// A test has a subject. One whose imports were read may still come to import a new file.
    fn add_test(&mut self, test: &Node<'_>, nodes: &[Node<'_>], facts: &Facts<'_>) {
        let was_read = !test.change.is_new && ImportGraph::can_read(&test.change.file);
        if test.is_certain() && !was_read {
            for subject in named_subjects(test, nodes, facts) {
                self.add(test, subject, 1.0, Cause::Subject);
            }
        }

        let subjects: Vec<&Node<'_>> = nodes
            .iter()
            .filter(|it| test.may_import(it) && (it.change.is_new || !was_read))
            .collect();
        let weight = |subject: &&Node<'_>| test.affinity(subject) * subject.change.chance;
        let total: f64 = subjects.iter().map(weight).sum();
        let doubt = if was_read { NEARBY * SAME_WORDS } else { 1.0 };

        for subject in subjects {
            let chance = if test.is_named_after(subject) {
                1.0
            } else {
                SUBJECTS_OF_NEW_TEST * test.affinity(subject) / (total + doubt)
            };
            self.add(test, subject, chance.min(SUREST_GUESS), Cause::Expected);
        }
    }
}

/// The named sources that have a test's name, or else those of its package, or else all in its language.
fn named_subjects<'a, 'n>(
    test: &Node<'n>,
    nodes: &'a [Node<'n>],
    facts: &Facts<'_>,
) -> Vec<&'a Node<'n>> {
    let mut sources: Vec<&Node<'_>> = nodes.iter().collect();
    sources.retain(|it| it.is_named_source() && test.may_import(it));

    let package = facts.package(&test.change.file);
    let mut near = sources.clone();
    near.retain(|it| facts.package(&it.change.file) == package);
    if !near.is_empty() {
        sources = near;
    }

    if sources.iter().any(|it| test.is_named_after(it)) {
        sources.retain(|it| test.is_named_after(it));
    }
    sources
}

fn one_for_each_piece<'a, 'n>(nodes: &[&'a Node<'n>]) -> Vec<&'a Node<'n>> {
    let mut nodes = nodes.to_vec();
    nodes.dedup_by_key(|node| node.piece);
    nodes
}
