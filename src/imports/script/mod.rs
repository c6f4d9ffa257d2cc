//! Finds the file behind a TypeScript or JavaScript import: by its path, an alias, or a package of the workspace.
//!
//! It looks only at the project's own files, so it needs no `node_modules` and no build.

mod aliases;
mod parse;

use std::rc::Rc;

use self::aliases::{Aliases, mapped};
use super::Import;
use super::packages::{Ecosystem, Manifest, entries, strings};
use super::sources::{Cache, Sources, join};
use crate::paths::{child, folders_above, split_last};

const CONFIGS: [&str; 2] = ["tsconfig.json", "jsconfig.json"];
/// What an import may leave off, in TypeScript's order.
const ENDINGS: [&str; 12] = [
    ".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".json", ".vue",
    ".svelte",
];
/// TypeScript has an import name the file that the compiler will write.
const COMPILED_FROM: [(&str, &[&str]); 4] = [
    (".js", &[".ts", ".tsx"]),
    (".jsx", &[".tsx"]),
    (".mjs", &[".mts"]),
    (".cjs", &[".cts"]),
];
const ENTRY_FIELDS: [&str; 4] = ["source", "types", "module", "main"];

#[derive(Default)]
pub struct Resolver {
    aliases: Cache<Rc<Aliases>>,
}

impl Resolver {
    pub fn imports(&self, sources: &Sources<'_>, file: &str) -> Vec<Import> {
        let requests = sources.parse(file, |source| parse::requests(file, source));

        let mut imports = Vec::new();
        for request in requests.unwrap_or_default() {
            // Bundlers take options after a `?`.
            let specifier = request.specifier.split('?').next().unwrap_or_default();
            if let Some(target) = self.resolve(sources, file, specifier) {
                imports.push(Import::new(target, request.line).re_exporting(request.re_exports));
            }
        }
        imports
    }

    fn resolve(&self, sources: &Sources<'_>, file: &str, specifier: &str) -> Option<String> {
        if matches!(specifier.split('/').next(), Some("." | "..")) {
            let path = join(split_last(file).0, specifier)?;
            let names_folder = matches!(split_last(specifier).1, "" | "." | "..");
            let as_file = file_at(sources, &path).filter(|_| !names_folder);
            return as_file.or_else(|| folder_entry(sources, &path));
        }

        for path in self.aliases_for(sources, file).expand(specifier) {
            if let Some(found) = file_at(sources, &path).or_else(|| folder_entry(sources, &path)) {
                return Some(found);
            }
        }

        if specifier.starts_with('#') {
            let own = sources.manifest_above(Ecosystem::Npm, file)?;
            let targets = mapped(&own.fields["imports"], specifier);
            return targets.iter().find_map(|it| source_of(sources, &own, it));
        }

        let (name, inside) = split_package(specifier);
        let package = sources.manifest_named(Ecosystem::Npm, name)?;
        package_file(sources, &package, inside)
    }

    fn aliases_for(&self, sources: &Sources<'_>, file: &str) -> Rc<Aliases> {
        let configs = folders_above(file).flat_map(|it| CONFIGS.map(|name| child(it, name)));
        let Some(config) = sources.first_of(configs) else {
            return Rc::default();
        };

        self.aliases
            .get(&config, || Rc::new(Aliases::read(sources, &config)))
    }
}

/// `@scope/name/a/b` is the package `@scope/name` and the path `a/b` in it.
fn split_package(specifier: &str) -> (&str, &str) {
    let slashes_in_name = usize::from(specifier.starts_with('@'));
    match specifier.match_indices('/').nth(slashes_in_name) {
        Some((slash, _)) => (&specifier[..slash], &specifier[slash + 1..]),
        None => (specifier, ""),
    }
}

fn file_at(sources: &Sources<'_>, path: &str) -> Option<String> {
    let mut candidates = Vec::new();
    for (compiled, written) in COMPILED_FROM {
        if let Some(stem) = path.strip_suffix(compiled) {
            candidates.extend(written.iter().map(|ending| format!("{stem}{ending}")));
        }
    }

    candidates.push(path.to_owned());
    candidates.extend(ENDINGS.map(|ending| format!("{path}{ending}")));
    candidates.extend(path.strip_suffix(".js").map(|stem| format!("{stem}.d.ts")));
    sources.first_of(candidates)
}

fn index_of(sources: &Sources<'_>, folder: &str) -> Option<String> {
    file_at(sources, &child(folder, "index"))
}

fn folder_entry(sources: &Sources<'_>, folder: &str) -> Option<String> {
    match sources.manifest_in(Ecosystem::Npm, folder) {
        Some(package) => package_file(sources, &package, ""),
        None => index_of(sources, folder),
    }
}

/// The file that a package gives for a path inside it, which is empty for the package itself.
fn package_file(sources: &Sources<'_>, package: &Manifest, inside: &str) -> Option<String> {
    let exports = &package.fields["exports"];
    let subpath = child(".", inside);
    let mut targets = mapped(exports, subpath.trim_end_matches('/'));

    if inside.is_empty() {
        if entries(exports).all(|(key, _)| !key.starts_with('.')) {
            targets.extend(strings(exports).into_iter().map(str::to_owned));
        }
        let fields = ENTRY_FIELDS.map(|field| package.fields[field].as_str());
        targets.extend(fields.into_iter().flatten().map(str::to_owned));
        targets.extend(["index", "src/index"].map(str::to_owned));
    } else {
        targets.extend([inside.to_owned(), child("src", inside)]);
    }

    targets
        .iter()
        .find_map(|it| source_of(sources, package, it))
}

/// A manifest often names what a build will write, such as `dist/a.js`, whose source is `src/a.ts`.
fn source_of(sources: &Sources<'_>, package: &Manifest, target: &str) -> Option<String> {
    let target = join("", target)?;
    let mut paths = vec![target.clone()];
    if let Some((_, below_output)) = target.split_once('/') {
        let stem = below_output.trim_end_matches(".d.ts");
        let stem = stem.trim_end_matches(".mjs").trim_end_matches(".cjs");
        paths.push(child("src", stem));
    }

    paths.iter().find_map(|path| {
        let path = join(&package.folder, path)?;
        file_at(sources, &path).or_else(|| index_of(sources, &path))
    })
}
