//! What ties the pieces of the work together: which needs which, and which must share a task.

use std::collections::{BTreeMap, BTreeSet};

use super::facts::{Facts, Role};
use super::pieces::Piece;
use super::words::{likeness, words_of};
use crate::author::suggest::layouts::is_index;
use crate::author::suggest::tree::{is_within, shared_segments};
use crate::imports::{ImportGraph, Package};
use crate::paths::split_last;
use crate::repo::kinds;

/// The weight of a need that the code shows. Any other weight is the chance that the need will arise.
pub const CERTAIN: f64 = f64::INFINITY;

/// How many of a feature's files import each of its new sources.
const USERS_OF_NEW_SOURCE: f64 = 1.3;
/// How much likelier each of these makes an import, against 1 for any two files of a language.
const NEARBY: f64 = 2.0;
const USES_THE_FOLDER: f64 = 8.0;
const SAME_WORDS: f64 = 6.0;
/// How many sources a test imports that no code shows yet, since one of the two files is new.
const UNSEEN_IMPORTS_OF_TEST: f64 = 0.5;
/// The chance that a test needs the change to a source which it reaches only through others.
const TEST_NEEDS_REACHED: f64 = 0.2;
/// The chance that a further source needs what is added to the manifest of its package.
const NEEDS_MANIFEST: f64 = 0.2;
/// The chance that a further test needs the change to a fixture, or to what runs the tests.
const NEEDS_FIXTURE: f64 = 0.3;
/// The chance that any test needs the change to a template or a data file which no code names.
const NEEDS_DATA: f64 = 0.1;
/// A new test reaches its code through an index file if more than this share of the tests beside it do.
const MOST_TESTS: f64 = 0.5;
/// How many shared folders count for as much as the same name, in finding the nearest file.
const FOLDERS_PER_NAME: f64 = 3.0;

/// Pieces are known by their positions.
#[derive(Default)]
pub struct Links {
    /// How surely the first piece needs the second to be done.
    pub needs: BTreeMap<(usize, usize), f64>,
    pub same_task: Vec<(usize, usize)>,
}

/// A piece, with what is needed to link it.
struct Node<'a> {
    at: usize,
    piece: &'a Piece,
    file: &'a str,
    folder: &'a str,
    language: Option<&'a str>,
    words: BTreeSet<String>,
    package: Option<Package>,
    /// How surely it uses each file of the repository.
    uses: BTreeMap<String, f64>,
}

impl Links {
    pub fn new(pieces: &[Piece], facts: &Facts<'_>) -> Self {
        let nodes = pieces.iter().enumerate();
        let nodes: Vec<Node<'_>> = nodes.map(|(at, it)| Node::new(at, it, facts)).collect();
        let with_role = |role| Vec::from_iter(nodes.iter().filter(|it| it.piece.role == role));
        let (sources, tests) = (with_role(Role::Source), with_role(Role::Test));

        let mut links = Self::default();
        for node in &nodes {
            for other in &nodes {
                links.need(node, other, node.use_of(other));
                if node.is_inseparable_from(other, facts) {
                    links.same_task.push((node.at, other.at));
                }
            }
        }
        for node in &nodes {
            match node.piece.role {
                Role::Source | Role::Other if node.piece.is_migration() => {
                    links.add_migration(node, &tests)
                }
                Role::Source if node.piece.is_new => links.add_new_source(node, &sources, &tests),
                Role::Test => links.add_test(node, &sources, facts),
                Role::Manifest => links.add_manifest(node, &sources),
                Role::Fixture | Role::Other => links.add_data(node, &sources, &tests, facts),
                Role::Generated => links.add_generated(node, &nodes),
                _ => {}
            }
        }
        links.join_settings(&with_role(Role::Other));
        links
    }

    /// Puts each piece with all that may need it. Work that changes a piece breaks its users until they have followed.
    pub fn join_users(&mut self) {
        self.same_task.extend(self.needs.keys());
    }

    fn need(&mut self, node: &Node<'_>, other: &Node<'_>, weight: f64) {
        if weight > 0.0 && node.at != other.at {
            *self.needs.entry((node.at, other.at)).or_default() += weight;
        }
    }

    /// Puts a piece in the task of the nearest of some others.
    fn join(&mut self, node: &Node<'_>, others: &[&Node<'_>]) {
        self.same_task
            .extend(node.nearest(others).map(|other| (node.at, other.at)));
    }

    /// The hidden settings of tools, such as CI's, are too little work for an agent each.
    fn join_settings(&mut self, others: &[&Node<'_>]) {
        let is_joined = |at: usize| self.same_task.iter().any(|&(a, b)| a == at || b == at);
        let mut settings = others.to_vec();
        settings.retain(|it| it.file.starts_with('.') && !is_joined(it.at));

        let pairs = settings.windows(2).map(|pair| (pair[0].at, pair[1].at));
        self.same_task.extend(pairs);
    }

    /// Some source will import a new one. An index file above it that the tests go through has to export it.
    fn add_new_source(&mut self, source: &Node<'_>, sources: &[&Node<'_>], tests: &[&Node<'_>]) {
        let users = source.in_its_language(sources);
        for index in &users {
            let is_entry =
                is_index(index.file) && tests.iter().any(|it| it.use_of(index) == CERTAIN);
            if is_entry && is_within(source.file, index.folder) {
                self.need(index, source, CERTAIN);
            }
        }

        let total: f64 = users.iter().map(|user| user.affinity(source)).sum();
        for user in users {
            self.need(
                user,
                source,
                USERS_OF_NEW_SOURCE * user.affinity(source) / total,
            );
        }
    }

    /// Nothing imports a migration, and any test may need the schema that it makes.
    fn add_migration(&mut self, migration: &Node<'_>, tests: &[&Node<'_>]) {
        for test in tests {
            self.need(test, migration, 1.0);
        }
    }

    /// A test goes with the source that has its name, or else with one that it imports. With neither, it follows the
    /// nearest one that it reaches.
    fn add_test(&mut self, test: &Node<'_>, sources: &[&Node<'_>], facts: &Facts<'_>) {
        let sources = test.in_its_language(sources);
        let reach = facts.reaches(test.file);
        let those = |is_one: &dyn Fn(&Node<'_>) -> bool| {
            Vec::from_iter(sources.iter().copied().filter(|it| is_one(it)))
        };
        let namesakes = those(&|it| it.words == test.words);
        let imported = those(&|it| test.use_of(it) == CERTAIN);
        let reached = those(&|it| reach.iter().any(|file| it.piece.entry.holds(file)));

        for source in &reached {
            self.need(
                test,
                source,
                TEST_NEEDS_REACHED / (reached.len() as f64).sqrt(),
            );
        }

        // An old test seldom takes up a new source, unless their names and places are alike.
        let unseen = those(&|it| it.piece.is_new || test.piece.is_new);
        let doubt = if test.piece.is_new {
            1.0
        } else {
            FOLDERS_PER_NAME * SAME_WORDS
        };
        let total: f64 = unseen.iter().map(|it| test.affinity(it)).sum();
        for source in unseen {
            self.need(
                test,
                source,
                UNSEEN_IMPORTS_OF_TEST * test.affinity(source) / (total + doubt),
            );
        }

        if !namesakes.is_empty() {
            self.join(test, &namesakes);
        } else if !imported.is_empty() {
            // An index file only passes on what is tested.
            let direct = those(&|it| test.use_of(it) == CERTAIN && !is_index(it.file));
            self.join(
                test,
                if direct.is_empty() {
                    &imported
                } else {
                    &direct
                },
            );
        } else if let Some(subject) = test.nearest(&reached).or(test.nearest(&sources)) {
            self.need(test, subject, CERTAIN);
        }
    }

    /// A manifest goes with the largest source of its package, which is the likeliest to need a new dependency.
    fn add_manifest(&mut self, manifest: &Node<'_>, sources: &[&Node<'_>]) {
        let mut users = sources.to_vec();
        users.retain(|it| is_within(it.file, manifest.folder));
        for user in &users {
            self.need(user, manifest, NEEDS_MANIFEST / users.len() as f64);
        }

        let largest = users
            .iter()
            .max_by(|a, b| a.piece.lines.total_cmp(&b.piece.lines));
        self.same_task
            .extend(largest.map(|user| (manifest.at, user.at)));
    }

    /// Nobody writes a generated file by hand, so it goes with what it is likeliest to be made from.
    fn add_generated(&mut self, generated: &Node<'_>, nodes: &[Node<'_>]) {
        let is_schema =
            |it: &Node<'_>| it.piece.role == Role::Other && it.words.is_subset(&generated.words);
        let has_schema = nodes.iter().any(is_schema);
        let origins = nodes.iter().filter(|it| {
            it.piece.role == Role::Other || it.piece.role == Role::Source && !has_schema
        });
        self.join(generated, &Vec::from_iter(origins));
    }

    /// No import shows what reads a fixture, a template or a config. It goes with the code that has its name.
    fn add_data(
        &mut self,
        data: &Node<'_>,
        sources: &[&Node<'_>],
        tests: &[&Node<'_>],
        facts: &Facts<'_>,
    ) {
        let mut readers = [sources, tests].concat();
        readers.retain(|it| facts.quotes_name_of(it.file, data.file));
        for reader in &readers {
            self.need(reader, data, CERTAIN);
        }

        if !readers.is_empty() {
            self.join(data, &readers);
        } else if data.piece.role == Role::Fixture {
            self.join(data, if tests.is_empty() { sources } else { tests });
        }

        let is_for_tests = data.piece.role == Role::Fixture || kinds::is_test_runner(data.file);
        let chance = if is_for_tests {
            NEEDS_FIXTURE
        } else {
            NEEDS_DATA
        };
        for test in tests {
            self.need(test, data, chance / tests.len() as f64);
        }
    }
}

impl<'a> Node<'a> {
    fn new(at: usize, piece: &'a Piece, facts: &Facts<'_>) -> Self {
        let file = piece.main_file();
        let mut uses = BTreeMap::new();
        if piece.is_new && ImportGraph::can_read(file) {
            // What only some of its neighbours import, a new file seldom does.
            let usual = facts.usual_imports(file).into_iter();
            uses.extend(usual.map(|(path, share)| {
                let is_entry = piece.role == Role::Test && share > MOST_TESTS && is_index(&path);
                (path, if is_entry { CERTAIN } else { share * share })
            }));
        }
        for used in piece.files.iter().flat_map(|file| facts.uses(file)) {
            uses.insert(used, CERTAIN);
        }

        Self {
            at,
            piece,
            file,
            folder: split_last(file).0,
            language: piece.language(),
            words: words_of(piece.path()),
            package: facts.package(file),
            uses,
        }
    }

    /// How surely this piece uses the other. Between whole folders, a dependency in a manifest counts as an import.
    fn use_of(&self, other: &Self) -> f64 {
        if !other.piece.is_folder {
            return self.uses.get(other.file).copied().unwrap_or(0.0);
        }
        if self.depends_on_package_of(other) {
            return CERTAIN;
        }
        let inside = self
            .uses
            .iter()
            .filter(|(file, _)| other.piece.entry.holds(file));
        inside.map(|(_, weight)| weight).sum()
    }

    fn depends_on_package_of(&self, other: &Self) -> bool {
        let packages = self.package.as_ref().zip(other.package.as_ref());
        packages.is_some_and(|(own, its)| own.depends_on.contains(&its.folder))
    }

    /// Whether two tasks could not each build and test one of the two files.
    fn is_inseparable_from(&self, other: &Self, facts: &Facts<'_>) -> bool {
        if self.folder == other.folder && self.piece.is_migration() && other.piece.is_migration() {
            return true;
        }
        if self.piece.is_folder
            || other.piece.is_folder
            || self.language.is_none()
            || self.language != other.language
        {
            return false;
        }

        // Nothing says how these use each other.
        let are_sources = self.piece.role == Role::Source && other.piece.role == Role::Source;
        let are_unread = !ImportGraph::can_read(self.file) && self.package == other.package;
        let are_new = self.piece.is_new && other.piece.is_new;
        let are_one_new_part =
            are_new && are_sources && self.folder == other.folder && self.uses.is_empty();

        // A Go package or a Rust crate compiles whole, so a changed signature breaks it until its callers follow.
        let compile_together = match self.language {
            Some("go") => self.folder == other.folder,
            Some("rs") => self.package == other.package && self.use_of(other) == CERTAIN,
            _ => false,
        };
        let parent = facts.parent_module(self.file).filter(|_| self.piece.is_new);
        let is_declared_there = parent == Some(other.file)
            || are_new && parent.is_some() && parent == facts.parent_module(other.file);
        let has_its_types = self
            .file
            .strip_suffix(".pyi")
            .or(self.file.strip_suffix(".d.ts"))
            == Some(other.file.rsplit_once('.').unwrap_or_default().0);

        are_unread || are_one_new_part || compile_together || is_declared_there || has_its_types
    }

    fn in_its_language<'n>(&self, nodes: &[&'n Self]) -> Vec<&'n Self> {
        let others = nodes.iter().filter(|it| it.at != self.at);
        others
            .filter(|it| it.language == self.language && !it.piece.is_migration())
            .copied()
            .collect()
    }

    /// How likely this file is to import the other, against 1 for any two files.
    fn affinity(&self, other: &Self) -> f64 {
        let mut used_folders = self.uses.keys().map(|file| split_last(file).0);
        let by_place = if self.folder == other.folder || self.folder == split_last(other.folder).0 {
            NEARBY
        } else if used_folders.any(|folder| folder == other.folder) {
            USES_THE_FOLDER
        } else {
            1.0
        };
        by_place * (1.0 + SAME_WORDS * likeness(&self.words, &other.words))
    }

    /// The one whose name and folder are most like this one's, and of those the largest.
    fn nearest<'n>(&self, others: &[&'n Self]) -> Option<&'n Self> {
        let nearness = |other: &Self| {
            let folders = shared_segments(self.folder, other.folder)
                + usize::from(self.folder == other.folder);
            FOLDERS_PER_NAME * likeness(&self.words, &other.words) + folders as f64
        };
        others.iter().copied().max_by(|a, b| {
            let by_size = a.piece.lines.total_cmp(&b.piece.lines);
            nearness(a).total_cmp(&nearness(b)).then(by_size)
        })
    }
}
