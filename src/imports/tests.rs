use std::fs;

use tempfile::TempDir;

use super::*;

struct Project {
    _folder: TempDir,
    repo: Repo,
    files: Vec<String>,
}

impl Project {
    fn new(contents: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in contents {
            let file = folder.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }

        let mut files: Vec<String> = contents.iter().map(|it| it.0.to_owned()).collect();
        files.sort();
        Self {
            repo: Repo::new(folder.path().canonicalize().unwrap(), true),
            _folder: folder,
            files,
        }
    }

    fn graph(&self) -> ImportGraph<'_> {
        ImportGraph::new(&self.repo, &self.files)
    }

    /// Each import as `line:target`, with `mod` before a mere declaration.
    fn imports(&self, file: &str) -> Vec<String> {
        let mut imports = self.graph().imports_of(file).to_vec();
        imports.sort_by_key(|import| (import.line, import.target.clone()));

        let mut described = Vec::new();
        for Import {
            target, kind, line, ..
        } in imports
        {
            let mark = if kind == ImportKind::Use { "" } else { "mod " };
            described.push(format!("{mark}{line}:{target}"));
        }
        described
    }
}

#[test]
fn scripts_resolve_paths_aliases_and_workspaces() {
    let main = "\u{feff}import a from './a.js';\r\n\
        export * from './b';\n\
        import type { C } from '@/c';\n\
        const d = () => import('@shop/ui/button');\n\
        const e = require('@shop/ui');\n\
        import './f.css?inline';\n\
        import g from '#g';\n\
        // import no from './no';\n\
        const text = \"import no from './no'\"; import react from 'react';";
    let project = Project::new(&[
        (
            "base.json",
            r#"{"compilerOptions": {"paths": {"@/*": ["app/src/*"],}}} // c"#,
        ),
        ("app/tsconfig.json", r#"{"extends": "../base"}"#),
        ("app/package.json", r##"{"imports": {"#g": "./src/g.ts"}}"##),
        ("app/src/main.ts", main),
        ("app/src/a.ts", ""),
        ("app/src/b/index.tsx", ""),
        ("app/src/c.d.ts", ""),
        ("app/src/f.css", ""),
        ("app/src/g.ts", ""),
        ("app/src/no.ts", ""),
        (
            "app/src/Page.vue",
            "<p/>\n<script lang=\"ts\">\nimport './a'\n</script>",
        ),
        (
            "ui/package.json",
            r#"{"name": "@shop/ui", "exports": {".": {"import": "./dist/index.js"}, "./*": "./dist/*.js"}}"#,
        ),
        ("ui/src/index.ts", ""),
        ("ui/src/button.tsx", ""),
    ]);

    let expected = [
        "1:app/src/a.ts",
        "2:app/src/b/index.tsx",
        "3:app/src/c.d.ts",
        "4:ui/src/button.tsx",
        "5:ui/src/index.ts",
        "6:app/src/f.css",
        "7:app/src/g.ts",
    ];
    assert_eq!(project.imports("app/src/main.ts"), expected);
    assert_eq!(project.imports("app/src/Page.vue"), ["3:app/src/a.ts"]);
}

#[test]
fn python_resolves_relative_and_absolute_imports_and_no_namesake_of_the_library() {
    let views = "import logging\nfrom . import forms, VERSION\nfrom ..db.models import User\n\
        def late():\n    import billing.tax\n'''\nimport shop.no\n'''\n";
    let project = Project::new(&[
        ("src/shop/__init__.py", ""),
        ("src/shop/no.py", ""),
        ("src/shop/web/__init__.py", ""),
        ("src/shop/web/logging.py", ""),
        ("src/shop/web/forms.py", ""),
        ("src/shop/web/views.py", views),
        ("src/shop/db/models.py", ""),
        ("libs/billing/pyproject.toml", ""),
        ("libs/billing/billing/tax.py", ""),
        ("tests/test_views.py", "from shop.web import views"),
    ]);

    let expected = [
        "2:src/shop/web/__init__.py",
        "2:src/shop/web/forms.py",
        "3:src/shop/db/models.py",
        "5:libs/billing/billing/tax.py",
    ];
    assert_eq!(project.imports("src/shop/web/views.py"), expected);
    assert_eq!(
        project.imports("tests/test_views.py"),
        ["1:src/shop/web/views.py"]
    );
}

#[test]
fn go_leads_to_the_files_that_declare_the_names_in_use() {
    let main = "package main\nimport (\n\"fmt\"\n\"example.com/shop/db\"\n_ \"example.com/shop/driver\"\n)\n\
        func main() {\nlimit := db.Open()\nfmt.Println(serve(limit))\n}\n";
    let project = Project::new(&[
        ("go.mod", "module example.com/shop\n"),
        ("main.go", main),
        (
            "serve.go",
            "package main\nfunc serve(int) int { return 0 }\n",
        ),
        ("limit.go", "package main\nvar limit = 1\n"),
        ("db/open.go", "package db\nfunc Open() int { return 0 }\n"),
        ("db/close.go", "package db\nfunc Close() {}\n"),
        ("driver/a.go", "package driver\n"),
        ("driver/a_test.go", "package driver\n"),
    ]);

    let expected = ["5:driver/a.go", "8:db/open.go", "9:serve.go"];
    assert_eq!(project.imports("main.go"), expected);
}

#[test]
fn rust_follows_modules_aliases_macros_and_crates() {
    let till = "use crate::money::{self, Cents};\nuse books::entry::Entry;\nmod drawer;\n\
        fn f() { println!(\"{}\", money::tax::RATE); }\n\
        mod tests { use super::*; use super::super::Shop; }\n";
    let project = Project::new(&[
        (
            "shop/Cargo.toml",
            "[package]\nname = 'my-shop'\n[dependencies]\nbooks = { package = 'ledger', path = '../ledger' }",
        ),
        (
            "shop/src/lib.rs",
            "mod money;\n#[path = \"odd.rs\"]\nmod even;\npub mod till;",
        ),
        ("shop/src/odd.rs", ""),
        ("shop/src/money/mod.rs", "pub mod tax;"),
        ("shop/src/money/tax.rs", ""),
        ("shop/src/till.rs", till),
        ("shop/src/till/drawer.rs", ""),
        ("shop/tests/till.rs", "use my_shop::till::Till;"),
        ("ledger/Cargo.toml", "[package]\nname = 'ledger'"),
        ("ledger/src/lib.rs", "pub mod entry;"),
        ("ledger/src/entry.rs", ""),
    ]);

    let expected = [
        "1:shop/src/money/mod.rs",
        "2:ledger/src/entry.rs",
        "mod 3:shop/src/till/drawer.rs",
        "4:shop/src/money/tax.rs",
        "5:shop/src/lib.rs",
    ];
    assert_eq!(project.imports("shop/src/till.rs"), expected);
    assert_eq!(
        project.imports("shop/src/lib.rs")[1],
        "mod 3:shop/src/odd.rs"
    );
    assert_eq!(
        project.imports("shop/tests/till.rs"),
        ["1:shop/src/till.rs"]
    );
}

#[test]
fn manifests_state_which_packages_depend_on_which() {
    let project = Project::new(&[
        (
            "a/package.json",
            r#"{"dependencies": {"b": "*", "react": "19"}}"#,
        ),
        ("b/package.json", r#"{"name": "b"}"#),
        (
            "c/pyproject.toml",
            "[project]\ndependencies = ['My_Lib[x]>=1']",
        ),
        ("d/pyproject.toml", "[project]\nname = 'my-lib'"),
        ("e/go.mod", "module x/e\nrequire (\n\tx/f v1.0.0\n)\n"),
        ("f/go.mod", "module x/f"),
        (
            "g/Cargo.toml",
            "[target.'cfg(unix)'.dependencies]\nh.workspace = true",
        ),
        ("h/Cargo.toml", "[package]\nname = 'h'"),
    ]);

    let graph = project.graph();
    for (file, needed) in [("a/x/y", "b"), ("c/y", "d"), ("e/y", "f"), ("g/y", "h")] {
        assert_eq!(graph.package_of(file).unwrap().depends_on, [needed]);
    }
    assert_eq!(graph.package_of("loose.txt"), None);
}

#[test]
fn source_that_cannot_be_read_is_skipped_and_counted() {
    let huge = "import './ok';\n".repeat(50_000);
    let minified = "import './ok';".repeat(1000);
    let nested = "fn f() {\n".repeat(5000);
    let mut project = Project::new(&[
        ("ok.ts", "import './new'; import './cycle';"),
        ("cycle.ts", "import './ok';"),
        ("huge.ts", &huge),
        ("minified.js", &minified),
        ("binary.ts", "import './ok';\0"),
        ("broken.ts", "import './ok'; function ("),
        ("broken.py", "def ("),
        ("broken.go", "func ("),
        ("nested.rs", &nested),
    ]);
    project.files.push("new.ts".to_owned());
    project.files.sort();

    let graph = project.graph();
    let edges: usize = project
        .files
        .iter()
        .map(|it| graph.imports_of(it).len())
        .sum();
    assert_eq!((edges, graph.skipped()), (3, 7));
}

#[test]
fn a_file_uses_the_modules_whose_names_it_takes_through_an_index() {
    let project = Project::new(&[
        (
            "js/index.ts",
            "export { a } from './a'; export { b } from './b'; export * from './c';
             import * as d from './d'; import * as e from './e'; export { d as D, e };",
        ),
        ("js/d.ts", ""),
        ("js/e.ts", ""),
        ("js/a.ts", ""),
        ("js/b.ts", ""),
        ("js/c.ts", ""),
        ("user.ts", "import { a, D } from './js';"),
        (
            "py/__init__.py",
            "from .a import A\nfrom .b import B as Other",
        ),
        ("py/a.py", ""),
        ("py/b.py", ""),
        ("user.py", "import py\npy.Other()"),
    ]);
    let graph = project.graph();

    assert_eq!(
        graph.used_by("user.ts"),
        ["js/index.ts", "js/a.ts", "js/c.ts", "js/d.ts"]
    );
    assert_eq!(graph.used_by("user.py"), ["py/__init__.py", "py/b.py"]);
}
