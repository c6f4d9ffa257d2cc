//! Each task's `verify`, for tasks that are given, so that these hold however the work is cut.

use std::fs;

use super::make_runnable;
use crate::author::draft::{Draft, DraftTask};
use crate::check::project::{Options, Project};

const UV: [(&str, &str); 2] = [
    ("pyproject.toml", "[dependency-groups]\ndev = ['pytest']"),
    ("uv.lock", ""),
];

/// Each task is its files, with `after:N` for a wait on the task at that position.
fn verifies(files: &[(&str, &str)], tasks: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let file = folder.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    let options = Options {
        root: Some(folder.path().to_owned()),
        ..Options::default()
    };

    let mut draft = Draft::default();
    for (at, words) in tasks.iter().enumerate() {
        let words = words.split(' ').map(str::to_owned);
        let (blocked_by, files) = words.partition(|word| word.starts_with("after:"));
        draft.tasks.push(DraftTask {
            id: format!("after:{at}"),
            files,
            blocked_by,
            ..DraftTask::default()
        });
    }
    make_runnable(&mut draft, &Project::open(folder.path(), &options).unwrap());
    draft
        .tasks
        .into_iter()
        .map(|task| task.verify.unwrap_or_default())
        .collect()
}

#[test]
fn a_task_runs_its_tests_and_the_old_ones_that_reach_its_source() {
    let files = [
        ("shop/__init__.py", "from .tax import rate"),
        ("shop/tax.py", "rate = 1"),
        ("shop/mail.py", ""),
        ("shop/cart.py", "from shop.tax import rate"),
        ("tests/test_index.py", "from shop import rate"),
        ("tests/priced/conftest.py", "import shop.tax"),
        ("tests/priced/test_fixture.py", ""),
        ("tests/test_cart.py", "import shop.cart"),
        ("tests/test_mail.py", "import shop.mail, shop.tax"),
        ("tests/test_other.py", ""),
    ];
    let tasks = [
        "shop/tax.py tests/test_tax.py",
        "shop/mail.py tests/test_mail.py",
        "shop/cart.py after:0",
    ];
    assert_eq!(
        verifies(&[&UV[..], &files].concat(), &tasks),
        [
            "uv run pytest tests/test_tax.py tests/test_index.py tests/priced/test_fixture.py",
            "uv run pytest $(ls tests/test_mail.py 2>/dev/null)",
            "uv run pytest tests/test_cart.py",
        ]
    );
}

#[test]
fn a_fixture_brings_the_tests_that_name_it() {
    for fixture in ["tests/data/orders.json", "tests/data/.env"] {
        let test = format!("open('{fixture}')");
        let files = [
            ("a.py", ""),
            (fixture, ""),
            ("tests/test_load.py", &test),
            ("tests/test_other.py", ""),
        ];
        let task = format!("a.py {fixture}");
        let found = verifies(&[&UV[..], &files].concat(), &[&task, "b.py"]);
        assert_eq!(found[0], "uv run pytest tests/test_load.py");
    }
}

#[test]
fn a_manifest_that_only_holds_settings_makes_no_package_inside_another() {
    for inner in [
        ("tests/requirements.txt", "pytest"),
        ("tests/pytest.ini", "[pytest]"),
    ] {
        let files = [&UV[..], &[inner]].concat();
        assert_eq!(
            verifies(&files, &["a.py tests/test_a.py"]),
            ["uv run pytest"]
        );
    }

    let files = [
        ("pyproject.toml", ""),
        ("tests/e2e/requirements.txt", "pytest"),
    ];
    let verify = &verifies(&files, &["tests/e2e/test_a.py"])[0];
    assert!(verify.starts_with("(cd tests/e2e && "), "{verify}");

    let outer = ("package.json", r#"{"scripts": {"test": "sh all.sh"}}"#);
    for (inner, expected) in [
        (r#"{"type": "module"}"#, "npm test"),
        (
            r#"{"scripts": {"test": "sh own.sh"}}"#,
            "(cd src && npm test)",
        ),
    ] {
        let files = [outer, ("src/package.json", inner)];
        assert_eq!(verifies(&files, &["src/a.js src/a.test.js"]), [expected]);
    }
}

#[test]
fn tests_that_come_before_their_code_are_only_compiled() {
    assert_eq!(
        verifies(&UV, &["tests/test_a.py", "a.py after:0"]),
        [
            "uv run python -m compileall -q tests/test_a.py",
            "uv run pytest"
        ]
    );
}

#[test]
fn a_runner_keeps_the_projects_options_but_not_its_choice_of_tests() {
    for (script, expected) in [
        (
            "eslint . && vitest --coverage",
            "npx vitest run test/a.test.js",
        ),
        (
            "cross-env TZ=UTC jest --config test/jest.js",
            "TZ=UTC npx jest --config test/jest.js test/a.test.js",
        ),
        (
            "c8 mocha -r test/setup.js 'test/**/*.js'",
            "npx mocha -r test/setup.js test/a.test.js",
        ),
        (
            "node --import tsx --test test",
            "node --import tsx --test test/a.test.js",
        ),
        ("node run-tests.js", "npm test"),
    ] {
        let manifest = format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
        let files = [("package.json", manifest.as_str()), ("test/setup.js", "")];
        assert_eq!(
            verifies(&files, &["a.js test/a.test.js", "b.js"])[0],
            expected
        );
    }
}

#[test]
fn a_path_that_a_shell_would_read_is_never_in_a_command() {
    let found = verifies(&UV, &["a.py tests/test_$(x).py", "b.py"]);
    assert_eq!(found[0], "uv run pytest");
}

#[test]
fn a_go_task_tests_its_folders_and_those_of_its_users() {
    let files = [
        ("go.mod", "module m"),
        ("store/a.go", "package store\nfunc Get() {}"),
        ("store/b.go", "package store"),
        (
            "web/a_test.go",
            "package web\nimport \"m/store\"\nvar _ = store.Get",
        ),
        ("old/a.go", "package old"),
        ("_demo/main.go", "package main"),
    ];
    assert_eq!(
        verifies(
            &files,
            &[
                "store/a.go _demo/main.go _tool/a_test.go store/testdata/a_test.go",
                "old/a.go"
            ]
        ),
        [
            "go test ./_tool ./store ./web",
            "go test $(ls old/*.go >/dev/null 2>&1 && echo ./old)"
        ]
    );
}

#[test]
fn a_cd_in_a_recipe_ends_with_its_line_unless_it_stands_alone() {
    for recipe in [
        "test:\n\tcd web && echo ok\n\t./ci/test.sh",
        ".ONESHELL:\ntest:\n\tcd ci\n\t./test.sh",
    ] {
        let files = [
            ("go.mod", "module m"),
            ("Makefile", recipe),
            ("ci/test.sh", ""),
        ];
        assert_eq!(verifies(&files, &["a.go"]), ["make test"], "{recipe}");
    }
}

#[test]
fn a_package_is_tested_after_the_siblings_that_it_imports_are_built() {
    let files = [
        ("package.json", "{}"),
        ("pnpm-workspace.yaml", ""),
        (
            "core/package.json",
            r#"{"name": "core", "main": "dist/a.js", "scripts": {"build": "tsup"}}"#,
        ),
        (
            "ui/package.json",
            r#"{"dependencies": {"core": "*"}, "scripts": {"test": "vitest run"}}"#,
        ),
    ];
    assert_eq!(
        verifies(&files, &["ui/a.ts ui/a.test.ts"]),
        ["(cd core && pnpm run build) && (cd ui && pnpm exec vitest run a.test.ts)"]
    );
}

#[test]
fn a_type_check_reads_the_projects_that_its_config_refers_to() {
    let files = [
        (
            "package.json",
            r#"{"scripts": {"typecheck": "tsc --noEmit"}, "devDependencies": {"typescript": "5"}}"#,
        ),
        ("tsconfig.json", r#"{"files": [], "references": []}"#),
        ("yarn.lock", ""),
    ];
    assert_eq!(verifies(&files, &["src/a.ts"]), ["yarn tsc --build"]);
}

#[test]
fn of_the_tests_that_only_reach_a_source_the_nearest_are_named() {
    let far = Vec::from_iter((0..12).map(|it| format!("tests/test_far{it}.py")));
    let mut files = Vec::from_iter(far.iter().map(|it| (it.as_str(), "import cart")));
    files.extend(UV);
    files.extend([
        ("tax.py", ""),
        ("cart.py", "import tax"),
        ("tests/test_near.py", "import tax"),
    ]);

    let verify = &verifies(&files, &["tax.py", "mail.py tests/test_mail.py"])[0];
    assert!(
        verify.starts_with("uv run pytest tests/test_near.py "),
        "{verify}"
    );
    assert_eq!(verify.matches("test_far").count(), 7);
}
