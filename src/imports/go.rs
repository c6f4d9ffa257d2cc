//! Go imports whole packages, so the names that a file uses show which of their files it needs.

use std::rc::Rc;

use gosyn::LexicalToken;
use gosyn::ast::Declaration;
use gosyn::token::{Keyword, LitKind, Operator, Token};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Import;
use super::packages::Ecosystem;
use super::sources::{Cache, Sources, join};
use crate::base::source::Source;
use crate::paths::{split_last, upwards};

#[derive(Default)]
pub struct Resolver {
    files: Cache<Option<Rc<GoFile>>>,
    folders: Cache<Rc<[Rc<GoFile>]>>,
}

struct GoFile {
    path: String,
    package: String,
    imports: Vec<PackageImport>,
    /// Its top-level names. Methods are not among them.
    declared: FxHashSet<String>,
    /// Each `package.Name`, with the line of its first use. A bare name has an empty package.
    used: FxHashMap<(String, String), usize>,
}

struct PackageImport {
    alias: Option<String>,
    path: String,
    line: usize,
}

/// A token with the line that it starts on.
struct Word {
    token: Token,
    line: usize,
}

impl Resolver {
    pub fn imports(&self, sources: &Sources<'_>, path: &str) -> Vec<Import> {
        let Some(file) = self.file(sources, path) else {
            return Vec::new();
        };

        let mut imports = Vec::new();
        for import in &file.imports {
            if let Some(folder) = package_folder(sources, &import.path) {
                imports.extend(file.needs_of_package(import, &self.folder(sources, &folder)));
            }
        }

        for sibling in self.folder(sources, split_last(path).0).iter() {
            if sibling.package == file.package && (file.is_test() || !sibling.is_test()) {
                imports.extend(file.need_of("", sibling));
            }
        }
        imports
    }

    fn file(&self, sources: &Sources<'_>, path: &str) -> Option<Rc<GoFile>> {
        self.files.get(path, || {
            let parsed = sources.parse(path, |source| parse(path, source));
            parsed.map(Rc::new)
        })
    }

    fn folder(&self, sources: &Sources<'_>, folder: &str) -> Rc<[Rc<GoFile>]> {
        self.folders.get(folder, || {
            let paths = sources.in_folder(folder).filter(|it| it.ends_with(".go"));
            paths.filter_map(|path| self.file(sources, path)).collect()
        })
    }
}

impl GoFile {
    fn is_test(&self) -> bool {
        self.path.ends_with("_test.go")
    }

    /// The files of an imported package that declare what this one uses or, if none does, all of them.
    fn needs_of_package(&self, import: &PackageImport, folder: &[Rc<Self>]) -> Vec<Import> {
        // A `main` beside a library is a generator, which no build includes.
        let mut files: Vec<&Rc<Self>> = folder.iter().collect();
        files.retain(|file| !file.is_test() && file.package != "main");

        let mut needed = Vec::new();
        for file in &files {
            let qualifier = match import.alias.as_deref() {
                Some(".") => "",
                Some(alias) => alias,
                None => &file.package,
            };
            needed.extend(self.need_of(qualifier, file));
        }

        if needed.is_empty() {
            needed.extend(files.iter().map(|it| Import::new(&it.path, import.line)));
        }
        needed
    }

    fn need_of(&self, qualifier: &str, other: &Self) -> Option<Import> {
        let uses = self
            .used
            .iter()
            .filter(|((package, name), _)| package == qualifier && other.declared.contains(name));
        let first_line = uses.map(|(_, &line)| line).min()?;
        Some(Import::new(&other.path, first_line))
    }
}

/// The folder that an import path names, by the longest module path that starts it.
fn package_folder(sources: &Sources<'_>, path: &str) -> Option<String> {
    upwards(path).find_map(|module_path| {
        let module = sources.manifest_named(Ecosystem::Go, module_path)?;
        join(&module.folder, &path[module_path.len()..])
    })
}

fn parse(path: &str, source: &Source) -> Option<GoFile> {
    let text = source.text();
    let tree = gosyn::parse_source(text).ok()?;
    let lines = line_ends(text);

    let mut imports = Vec::new();
    for import in tree.imports {
        imports.push(PackageImport {
            alias: import.name.map(|alias| alias.name),
            path: import.path.value.trim_matches(['"', '`']).to_owned(),
            line: line_at(&lines, import.path.pos),
        });
    }

    let declared = declared_names(tree.decl);
    let mut used = used_names(&words(gosyn::tokenize_source(text).ok()?, &lines));
    used.retain(|(package, name), _| !package.is_empty() || !declared.contains(name));

    Some(GoFile {
        path: path.to_owned(),
        package: tree.pkg_name.name,
        imports,
        declared,
        used,
    })
}

fn declared_names(declarations: Vec<Declaration>) -> FxHashSet<String> {
    let mut names = Vec::new();
    for declaration in declarations {
        match declaration {
            Declaration::Function(function) if function.recv.is_some() => {}
            Declaration::Function(function) => names.push(function.name),
            Declaration::Type(it) => names.extend(it.specs.into_iter().map(|spec| spec.name)),
            Declaration::Const(it) => names.extend(it.specs.into_iter().flat_map(|spec| spec.name)),
            Declaration::Variable(it) => {
                names.extend(it.specs.into_iter().flat_map(|spec| spec.name));
            }
        }
    }

    let names = names.into_iter().map(|ident| ident.name);
    names.filter(|name| name != "_" && name != "init").collect()
}

/// The parser's tree has no visitor, so uses are read off its tokens.
fn used_names(words: &[Word]) -> FxHashMap<(String, String), usize> {
    let mut used = FxHashMap::default();
    let mut locals = FxHashSet::default();
    for (at, word) in words.iter().enumerate().skip(1) {
        let Some(name) = word.name() else { continue };
        let before = &words[at - 1];
        let after = &words[at + 1..];
        if before.is(Operator::Dot) {
            continue;
        }

        if let [dot, member, ..] = after
            && dot.is(Operator::Dot)
            && let Some(member) = member.name()
        {
            let qualified = (name.to_owned(), member.to_owned());
            used.entry(qualified).or_insert(word.line);
        }

        if is_assigned_anew(after) {
            locals.insert(name);
        } else if !is_label(before, word, after) {
            let bare = (String::new(), name.to_owned());
            used.entry(bare).or_insert(word.line);
        } else if after.first().is_some_and(|next| next.name().is_some()) {
            // An exported name before a type is a field, and any other is likely a parameter.
            locals.extend(Some(name).filter(|name| name.starts_with(char::is_lowercase)));
        }
    }

    used.retain(|(package, name), _| !package.is_empty() || !locals.contains(name.as_str()));
    used
}

/// Whether the words after a name finish `a, b :=`.
fn is_assigned_anew(after: &[Word]) -> bool {
    match after {
        [comma, name, rest @ ..] if comma.is(Operator::Comma) && name.name().is_some() => {
            rest.first().is_some_and(|next| next.is(Operator::Define))
        }
        [next, ..] => next.is(Operator::Define),
        [] => false,
    }
}

/// Whether a name declares a field, a parameter or a method, or is a key in a literal. It then refers to nothing.
fn is_label(before: &Word, word: &Word, after: &[Word]) -> bool {
    let Some(next) = after.first().filter(|next| next.line == word.line) else {
        return false;
    };
    let starts_item = before.line < word.line
        || [Operator::BraceLeft, Operator::ParenLeft, Operator::Comma]
            .into_iter()
            .any(|opening| before.is(opening));

    match &next.token {
        Token::Literal(LitKind::Ident, _) => true,
        Token::Keyword(Keyword::Func | Keyword::Map | Keyword::Chan | Keyword::Struct) => true,
        Token::Operator(Operator::Colon) => starts_item && !before.is(Operator::Comma),
        Token::Operator(Operator::Star) => starts_item,
        Token::Operator(Operator::ParenLeft) => {
            before.is(Operator::ParenRight) && before.line == word.line
        }
        _ => false,
    }
}

impl Word {
    fn is(&self, operator: Operator) -> bool {
        self.token == Token::Operator(operator)
    }

    fn name(&self) -> Option<&str> {
        match &self.token {
            Token::Literal(LitKind::Ident, name) => Some(name),
            _ => None,
        }
    }
}

fn words(tokens: Vec<LexicalToken>, lines: &[usize]) -> Vec<Word> {
    let mut words = Vec::new();
    for LexicalToken { start, token, .. } in tokens {
        if !matches!(token, Token::Comment(_)) {
            let line = line_at(lines, start);
            words.push(Word { token, line });
        }
    }
    words
}

/// The parser counts in characters.
fn line_ends(text: &str) -> Vec<usize> {
    let breaks = text.chars().enumerate().filter(|(_, c)| *c == '\n');
    breaks.map(|(at, _)| at).collect()
}

fn line_at(line_ends: &[usize], position: usize) -> usize {
    line_ends.partition_point(|&end| end < position) + 1
}
