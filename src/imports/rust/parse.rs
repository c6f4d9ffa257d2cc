//! The modules that a Rust file declares, and the paths that it writes.

use proc_macro2::{Ident, Spacing, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, ItemMod, ItemUse, Lit, Macro, Meta, UseTree};

use crate::base::source::Source;

#[derive(Default)]
pub struct RustFile {
    pub modules: Vec<ModuleDeclaration>,
    pub paths: Vec<WrittenPath>,
}

/// `mod name;`
pub struct ModuleDeclaration {
    /// The inline modules around it, outermost first.
    pub within: Vec<String>,
    pub name: String,
    /// What its `#[path]` says.
    pub file: Option<String>,
    pub line: usize,
}

pub struct WrittenPath {
    /// The inline modules around it, outermost first.
    pub within: Vec<String>,
    pub segments: Vec<String>,
    /// The name that a `use` gives it, which is `*` for a glob.
    pub binds: Option<String>,
    pub line: usize,
}

#[derive(Default)]
struct Collector {
    within: Vec<String>,
    file: RustFile,
}

pub fn parse(source: &Source) -> Option<RustFile> {
    let tree = syn::parse_file(source.text()).ok()?;

    let mut collector = Collector::default();
    collector.visit_file(&tree);
    Some(collector.file)
}

impl<'a> Visit<'a> for Collector {
    fn visit_item_mod(&mut self, module: &'a ItemMod) {
        if module.content.is_some() {
            self.within.push(name_of(&module.ident));
            visit::visit_item_mod(self, module);
            self.within.pop();
            return;
        }

        self.file.modules.push(ModuleDeclaration {
            within: self.within.clone(),
            name: name_of(&module.ident),
            file: module.attrs.iter().find_map(path_attribute),
            line: module.ident.span().start().line,
        });
    }

    fn visit_item_use(&mut self, item: &'a ItemUse) {
        self.add_use(&mut Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &'a syn::Path) {
        let names: Vec<Ident> = path.segments.iter().map(|it| it.ident.clone()).collect();
        self.add_if_qualified(&names);
        visit::visit_path(self, path);
    }

    /// `pub(in crate::a)` names a module and uses nothing of it.
    fn visit_visibility(&mut self, _: &'a syn::Visibility) {}

    fn visit_macro(&mut self, call: &'a Macro) {
        self.visit_path(&call.path);

        match syn::parse2::<syn::File>(call.tokens.clone()) {
            Ok(items) => self.visit_file(&items),
            Err(_) => self.scan(call.tokens.clone()),
        }
    }
}

impl Collector {
    fn add_use(&mut self, prefix: &mut Vec<Ident>, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => {
                prefix.push(path.ident.clone());
                self.add_use(prefix, &path.tree);
                prefix.pop();
            }
            UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use(prefix, item);
                }
            }
            UseTree::Name(leaf) => self.add_leaf(prefix, &leaf.ident, None),
            UseTree::Rename(leaf) => self.add_leaf(prefix, &leaf.ident, Some(&leaf.rename)),
            UseTree::Glob(_) => self.add(prefix, Some("*".to_owned())),
        }
    }

    fn add_leaf(&mut self, prefix: &[Ident], leaf: &Ident, renamed: Option<&Ident>) {
        let mut names = prefix.to_vec();
        if leaf != "self" {
            names.push(leaf.clone());
        }

        let binds = renamed.or(names.last()).map(name_of);
        self.add(&names, binds);
    }

    /// A macro's arguments need not be Rust, so each run of names joined by `::` is taken for a path.
    fn scan(&mut self, tokens: TokenStream) {
        let mut names = Vec::new();
        let mut is_joined = false;
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    is_joined |= mark.spacing() == Spacing::Joint;
                    continue;
                }
                TokenTree::Ident(name) if is_joined => names.push(name),
                other => {
                    self.add_if_qualified(&names);
                    names.clear();
                    match other {
                        TokenTree::Ident(name) => names.push(name),
                        TokenTree::Group(group) => self.scan(group.stream()),
                        _ => {}
                    }
                }
            }
            is_joined = false;
        }
        self.add_if_qualified(&names);
    }

    /// Outside a `use`, the last name is an item, even where a module has that name too.
    fn add_if_qualified(&mut self, names: &[Ident]) {
        if let [modules @ .., _] = names {
            self.add(modules, None);
        }
    }

    fn add(&mut self, names: &[Ident], binds: Option<String>) {
        let Some(last) = names.last() else { return };

        self.file.paths.push(WrittenPath {
            within: self.within.clone(),
            segments: names.iter().map(name_of).collect(),
            binds,
            line: last.span().start().line,
        });
    }
}

fn name_of(ident: &Ident) -> String {
    ident.unraw().to_string()
}

fn path_attribute(attribute: &Attribute) -> Option<String> {
    if let Meta::NameValue(pair) = &attribute.meta
        && pair.path.is_ident("path")
        && let Expr::Lit(value) = &pair.value
        && let Lit::Str(text) = &value.lit
    {
        return Some(text.value());
    }
    None
}
