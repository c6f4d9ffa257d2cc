//! Follows a Rust path to the file of the deepest module that it names, in its own crate or another of the workspace.

mod parse;

use std::cell::Cell;
use std::rc::Rc;

use self::parse::{ModuleDeclaration, RustFile};
use super::packages::{Ecosystem, Manifest};
use super::sources::{Cache, Sources, join};
use super::{Import, ImportKind};
use crate::paths::{child, folders_above, split_last};

/// How many `use` items one path may lead through. They can form a loop.
const MOST_HOPS: usize = 64;
/// Cargo makes each file in these a crate of its own.
const TARGET_FOLDERS: [&str; 4] = ["src/bin", "tests", "benches", "examples"];
/// The files whose modules lie beside them, and not in a folder of their name.
const FOLDER_OWNERS: [&str; 3] = ["mod.rs", "lib.rs", "main.rs"];

#[derive(Default)]
pub struct Resolver {
    files: Cache<Rc<RustFile>>,
}

/// A module: a file, or an inline module within one.
#[derive(Clone, PartialEq)]
struct Module {
    file: String,
    within: Vec<String>,
}

/// All that following one path needs.
struct Lookup<'a> {
    resolver: &'a Resolver,
    sources: &'a Sources<'a>,
    hops_left: Cell<usize>,
}

impl Resolver {
    pub fn imports(&self, sources: &Sources<'_>, file: &str) -> Vec<Import> {
        let lookup = Lookup {
            resolver: self,
            sources,
            hops_left: Cell::new(MOST_HOPS),
        };
        let parsed = lookup.parsed(file);

        let mut imports = Vec::new();
        for declaration in &parsed.modules {
            if let Some(target) = lookup.declared_file(file, declaration) {
                imports.push(Import {
                    kind: ImportKind::Declaration,
                    ..Import::new(target, declaration.line)
                });
            }
        }

        for path in &parsed.paths {
            lookup.hops_left.set(MOST_HOPS);
            let from = Module {
                file: file.to_owned(),
                within: path.within.clone(),
            };
            if let Some((module, _)) = lookup.follow(&from, &path.segments) {
                let name = path.binds.clone().filter(|_| path.within.is_empty());
                imports.push(Import::new(module.file, path.line).re_exporting(name));
            }
        }
        imports
    }
}

impl Module {
    fn of_file(file: String) -> Self {
        let within = Vec::new();
        Self { file, within }
    }
}

impl Lookup<'_> {
    fn parsed(&self, file: &str) -> Rc<RustFile> {
        self.resolver.files.get(file, || {
            Rc::new(self.sources.parse(file, parse::parse).unwrap_or_default())
        })
    }

    /// The deepest module that a path names, and whether that is the whole path.
    /// `None` if the first segment names no module of the project.
    fn follow(&self, from: &Module, segments: &[String]) -> Option<(Module, bool)> {
        let (first, rest) = segments.split_first()?;
        let mut module = match first.as_str() {
            "crate" => Module::of_file(self.crate_root(&from.file)),
            name => self
                .member(from, name)
                .or_else(|| self.other_crate(&from.file, name))?,
        };

        for name in rest {
            match self.member(&module, name) {
                Some(inner) => module = inner,
                None => return Some((module, false)),
            }
        }
        Some((module, true))
    }

    /// The module that a name stands for inside another.
    fn member(&self, module: &Module, name: &str) -> Option<Module> {
        match name {
            "self" => Some(module.clone()),
            "super" => self.parent(module),
            // Types and variants are capitalised, and most names are those.
            _ if name.starts_with(char::is_uppercase) => None,
            _ => self
                .submodule(module, name)
                .or_else(|| self.used_module(module, name)),
        }
    }

    fn submodule(&self, module: &Module, name: &str) -> Option<Module> {
        let parsed = self.parsed(&module.file);
        let inner = [&module.within[..], &[name.to_owned()]].concat();

        let mut declarations = parsed.modules.iter();
        if let Some(found) = declarations.find(|it| it.within == module.within && it.name == name) {
            return self.declared_file(&module.file, found).map(Module::of_file);
        }

        let declared_inside = parsed.modules.iter().map(|it| &it.within);
        let mut scopes = declared_inside.chain(parsed.paths.iter().map(|it| &it.within));
        if scopes.any(|within| within.starts_with(&inner)) {
            let file = module.file.clone();
            return Some(Module {
                file,
                within: inner,
            });
        }

        // A macro may declare it, or the task that writes its file will.
        let place = child(&self.folder_of(&module.file), &inner.join("/"));
        let file = self.module_file(&place).filter(|it| *it != module.file);
        file.map(Module::of_file)
    }

    /// The module that a `use` in another gives this name, by itself or through a glob.
    fn used_module(&self, module: &Module, name: &str) -> Option<Module> {
        let parsed = self.parsed(&module.file);
        for path in parsed.paths.iter().filter(|it| it.within == module.within) {
            let is_glob = path.binds.as_deref() == Some("*");
            let is_named = path.binds.as_deref() == Some(name);
            if !(is_glob || is_named) || path.segments[0] == name {
                continue;
            }

            self.hops_left.set(self.hops_left.get().checked_sub(1)?);
            let Some((used, true)) = self.follow(module, &path.segments) else {
                continue;
            };
            if is_named {
                return Some(used);
            }
            if let Some(found) = self.member(&used, name) {
                return Some(found);
            }
        }
        None
    }

    fn parent(&self, module: &Module) -> Option<Module> {
        let mut parent = module.clone();
        if parent.within.pop().is_some() {
            return Some(parent);
        }

        let root = self.crate_root(&module.file);
        let own_folder = self.folder_of(&module.file);
        let folder = split_last(&own_folder).0;
        if folder == split_last(&root).0 {
            return Some(Module::of_file(root));
        }
        self.module_file(folder).map(Module::of_file)
    }

    fn declared_file(&self, file: &str, declaration: &ModuleDeclaration) -> Option<String> {
        let folder = join(&self.folder_of(file), &declaration.within.join("/"))?;
        let Some(stated) = &declaration.file else {
            return self.module_file(&child(&folder, &declaration.name));
        };

        let is_inline = !declaration.within.is_empty();
        let start = if is_inline {
            &folder
        } else {
            split_last(file).0
        };
        self.sources.first_of(join(start, stated))
    }

    fn module_file(&self, place: &str) -> Option<String> {
        let forms = [format!("{place}.rs"), child(place, "mod.rs")];
        self.sources.first_of(forms)
    }

    /// Where the modules that a file declares are.
    fn folder_of(&self, file: &str) -> String {
        let (folder, name) = split_last(file);
        if FOLDER_OWNERS.contains(&name) || self.is_crate_root(file) {
            return folder.to_owned();
        }
        file.trim_end_matches(".rs").to_owned()
    }

    fn is_crate_root(&self, file: &str) -> bool {
        let Some(manifest) = self.manifest_above(file) else {
            return false;
        };

        let folder = split_last(file).0;
        let is_target = TARGET_FOLDERS
            .iter()
            .any(|it| child(&manifest.folder, it) == folder);
        is_target || folder == manifest.folder || self.library(&manifest).as_deref() == Some(file)
    }

    fn crate_root(&self, file: &str) -> String {
        if self.is_crate_root(file) || split_last(file).1 == "main.rs" {
            return file.to_owned();
        }

        let library = self.manifest_above(file).and_then(|it| self.library(&it));
        for folder in folders_above(file) {
            let stated = library.clone().filter(|it| split_last(it).0 == folder);
            let mut roots: Vec<String> = stated.into_iter().collect();
            roots.extend(["lib.rs", "main.rs"].map(|name| child(folder, name)));
            roots.retain(|root| self.sources.has(root));

            // Beside both a library and a program, a module belongs to the one that declares it.
            let below = file[folder.len()..].trim_start_matches('/');
            let top = below.split(['/', '.']).next().unwrap_or_default();
            let declaring = roots.iter().find(|root| self.declares(root, top));
            if let Some(root) = declaring.or(roots.first()) {
                return root.clone();
            }
        }
        file.to_owned()
    }

    fn declares(&self, file: &str, name: &str) -> bool {
        self.parsed(file).modules.iter().any(|it| it.name == name)
    }

    /// The root of a crate of the workspace: a dependency, or the library beside a test or a program.
    fn other_crate(&self, file: &str, name: &str) -> Option<Module> {
        let own = self.manifest_above(file)?;
        let own_name = own.fields["lib"]["name"].as_str().or(own.name.as_deref());

        let manifest = match own.dependencies.get(name) {
            Some(package) => self.sources.manifest_named(Ecosystem::Cargo, package)?,
            None if own_name?.replace('-', "_") == name => Rc::clone(&own),
            None => return None,
        };
        self.library(&manifest).map(Module::of_file)
    }

    fn library(&self, manifest: &Manifest) -> Option<String> {
        let path = manifest.fields["lib"]["path"].as_str();
        let file = join(&manifest.folder, path.unwrap_or("src/lib.rs"));
        self.sources.first_of(file)
    }

    fn manifest_above(&self, file: &str) -> Option<Rc<Manifest>> {
        self.sources.manifest_above(Ecosystem::Cargo, file)
    }
}
