//! Python's `import` and `from … import`, wherever in a file they stand.

use std::cell::OnceCell;

use ruff_python_ast::Stmt;
use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};

use super::Import;
use super::sources::Sources;
use crate::base::source::Source;
use crate::paths::{child, folders_above, split_last, upwards};

const PACKAGE_MARK: &str = "__init__.py";
const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

#[derive(Default)]
pub struct Resolver {
    /// The folders that installing the repository's projects would put on Python's path.
    project_roots: OnceCell<Vec<String>>,
}

/// One name that a statement imports.
struct Request {
    /// The number of leading dots.
    level: usize,
    /// The module's name, with slashes for its dots.
    module: String,
    /// What follows `import` in a `from` statement. It may be a module too.
    member: Option<String>,
    /// The name that the member gets in the importing module, from which others can import it in turn.
    binds: Option<String>,
    line: usize,
}

struct Collector<'a> {
    source: &'a Source,
    requests: Vec<Request>,
}

impl Resolver {
    pub fn imports(&self, sources: &Sources<'_>, file: &str) -> Vec<Import> {
        let requests = sources.parse(file, parse).unwrap_or_default();
        let roots = self.roots_for(sources, file);

        let mut imports = Vec::new();
        for request in requests {
            let target = match request.level.checked_sub(1) {
                Some(up) => folders_above(file)
                    .nth(up)
                    .and_then(|package| request.find(sources, package)),
                None => roots.iter().find_map(|root| request.find(sources, root)),
            };
            if let Some(target) = target {
                imports.push(Import::new(target, request.line).re_exporting(request.binds));
            }
        }
        imports
    }

    /// Where an absolute import may start, likeliest first.
    fn roots_for(&self, sources: &Sources<'_>, file: &str) -> Vec<String> {
        let outside = folders_above(file).filter(|folder| !is_in_package(sources, folder));
        let mut roots: Vec<String> = outside.flat_map(roots_in).collect();

        let projects = self.project_roots.get_or_init(|| project_roots(sources));
        roots.extend_from_slice(projects);
        roots.retain(|root| !sources.has(&child(root, PACKAGE_MARK)) || root.is_empty());
        roots
    }
}

impl Request {
    fn find(&self, sources: &Sources<'_>, root: &str) -> Option<String> {
        let module = child(root, &self.module);
        let module = module.trim_end_matches('/');

        let submodule = self.member.as_ref().map(|member| child(module, member));
        submodule
            .and_then(|submodule| module_file(sources, &submodule))
            .or_else(|| module_file(sources, module))
    }
}

impl<'a> StatementVisitor<'a> for Collector<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Import(import) => {
                for alias in &import.names {
                    self.requests.push(Request {
                        level: 0,
                        module: alias.name.replace('.', "/"),
                        member: None,
                        binds: None,
                        line: self.source.position(alias.range.start().into()).0,
                    });
                }
            }
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().map_or("", |name| name.as_str());
                for alias in &import.names {
                    self.requests.push(Request {
                        level: import.level as usize,
                        module: module.replace('.', "/"),
                        member: Some(alias.name.to_string()),
                        binds: Some(alias.asname.as_ref().unwrap_or(&alias.name).to_string()),
                        line: self.source.position(import.range.start().into()).0,
                    });
                }
            }
            _ => walk_stmt(self, statement),
        }
    }
}

fn parse(source: &Source) -> Option<Vec<Request>> {
    let parsed = ruff_python_parser::parse_module(source.text()).ok()?;

    let requests = Vec::new();
    let mut collector = Collector { source, requests };
    collector.visit_body(&parsed.syntax().body);
    Some(collector.requests)
}

/// As in Python, a package wins over a module of the same name.
fn module_file(sources: &Sources<'_>, module: &str) -> Option<String> {
    sources.first_of([
        child(module, PACKAGE_MARK),
        format!("{module}.py"),
        child(module, "__init__.pyi"),
        format!("{module}.pyi"),
    ])
}

/// Inside a package, `import logging` never means the `logging.py` beside the importer.
fn is_in_package(sources: &Sources<'_>, folder: &str) -> bool {
    for above in upwards(folder).filter(|above| !above.is_empty()) {
        if MANIFESTS.iter().any(|it| sources.has(&child(above, it))) {
            return false;
        }
        if sources.has(&child(above, PACKAGE_MARK)) {
            return true;
        }
    }
    false
}

fn project_roots(sources: &Sources<'_>) -> Vec<String> {
    let manifests = MANIFESTS.into_iter().flat_map(|name| sources.named(name));
    let mut folders: Vec<&str> = manifests.map(|file| split_last(file).0).collect();
    folders.retain(|folder| !sources.has(&child(folder, PACKAGE_MARK)));
    folders.sort_by_key(|folder| (folder.len(), *folder));
    folders.dedup();
    folders.into_iter().flat_map(roots_in).collect()
}

/// A folder, and those in it where a project may keep its packages.
fn roots_in(folder: &str) -> [String; 3] {
    [
        folder.to_owned(),
        child(folder, "src"),
        child(folder, "lib"),
    ]
}
