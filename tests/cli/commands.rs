//! The `setup`, `verify` and `allowed_tools` that a new plan takes from the project.

use serde_json::Value;

use crate::support::Scratch;

const WORKFLOW: &str = ".github/workflows/ci.yml";

/// The plan for a list with one task, which names no file, and what `import` said.
fn plan_of(files: &[(&str, &str)]) -> (Value, String) {
    let run = Scratch::repo(files).pipe(&["import", "-"], "- [ ] T001 Add the total\n");
    let said = run.stderr.clone();
    let text = run.success();
    (serde_yaml::from_str(&text).unwrap(), said + &text)
}

fn allowed(files: &[(&str, &str)]) -> Vec<String> {
    let rules: Vec<String> =
        serde_json::from_value(plan_of(files).0["allowed_tools"].take()).unwrap();
    let commands = rules
        .iter()
        .map(|rule| rule["Bash(".len()..rule.len() - 1].to_owned());
    commands.collect()
}

/// A workflow with one step for each line.
fn workflow(lines: &[&str]) -> String {
    let steps = Vec::from_iter(lines.iter().map(|line| serde_json::json!({"run": line})));
    serde_json::json!({"on": ["pull_request"], "jobs": {"check": {"steps": steps}}}).to_string()
}

#[test]
fn the_projects_tools_are_allowed_and_nothing_that_publishes() {
    let manifest = r#"{"scripts": {
        "test": "vitest run", "lint": "eslint .", "codegen": "node scripts/types.js", "dev": "vite", "release": "np",
        "build": "tsc && npm run ship", "ship": "npm publish",
        "format": "prettier -w .", "postformat": "git push",
        "build:docs": "sh scripts/docs.sh", "check": "run-s build:*"
    }}"#;
    let files = [
        ("package.json", manifest),
        (
            "scripts/types.js",
            "// Run before a release.\nlines.push(1);",
        ),
        ("scripts/docs.sh", "mkdocs gh-deploy"),
    ];
    assert_eq!(
        allowed(&files).join(", "),
        "npm test *, npm run test *, npm run lint *, npm run codegen *, npx vitest *, npx tsc *, npx eslint *, \
        npx prettier *, npm install *"
    );
}

#[test]
fn a_script_does_not_publish_by_having_a_checker_read_one_that_does() {
    let manifest = r#"{"scripts": {
        "lint": "eslint tools/ship.js", "lint:all": "eslint tools/ship.js && node tools/ship.js",
        "lint:more": "eslint . ; node tools/ship.js", "lint:own": "tools/lint all"
    }}"#;
    let files = [
        ("package.json", manifest),
        ("tools/ship.js", "run('npm publish')"),
        ("tools/lint", "git push"),
    ];
    assert_eq!(
        allowed(&files),
        ["npm run lint *", "npx eslint *", "npm install *"]
    );
}

#[test]
fn a_recipe_takes_no_arguments_where_one_could_publish() {
    let recipes = "SEND = twine upload\ntest:\n\t./check\nbuild: dist\n\tcc --release a.c\n";
    assert_eq!(
        allowed(&[("Makefile", recipes)]),
        ["make test *", "make build *"]
    );

    let recipes = format!("{recipes}dist:\n\t$(SEND) a.out\n");
    assert_eq!(allowed(&[("Makefile", &recipes)]), ["make test"]);
}

#[test]
fn setup_installs_the_test_runner_wherever_the_project_lists_it() {
    let extra = "[project]\nname = 'a'\n[project.optional-dependencies]\ndocs = ['sphinx']\ndev = ['pytest-cov>=4']";
    let poetry = "[tool.poetry.group.qa]\noptional = true\ndependencies = {pytest = '*'}";
    let old = "setup(extras_require={'testing': ['pytest', 'mock']})";
    let pip = "python3 -m venv .venv && .venv/bin/pip install";
    for (files, ending) in [
        (
            &[("pyproject.toml", extra), ("uv.lock", "")][..],
            "uv sync --extra dev".to_owned(),
        ),
        (
            &[("pyproject.toml", poetry)],
            "poetry lock) && poetry install --with qa".to_owned(),
        ),
        (&[("pyproject.toml", extra)], format!("{pip} -e '.[dev]'")),
        (&[("setup.py", old)], format!("{pip} -e '.[testing]'")),
        (
            &[
                ("setup.py", "setup()"),
                ("tox.ini", "[testenv]\ndeps =\n  pytest\n  six"),
            ],
            format!("{pip} -e . pytest six"),
        ),
        (
            &[("requirements.txt", "flask"), ("tests/conftest.py", "")],
            format!("{pip} pytest -r requirements.txt"),
        ),
    ] {
        let plan = plan_of(files).0;
        assert!(plan["setup"].as_str().unwrap().ends_with(&ending), "{plan}");
        assert!(
            plan["verify"].as_str().unwrap().ends_with("pytest"),
            "{plan}"
        );
    }
}

#[test]
fn the_lists_of_a_setup_script_are_found_wherever_it_builds_them() {
    for (script, ending) in [
        (
            "setup(tests_require=['pytest'], extras_require={'dev': ['pytest', 'six']})",
            "-e '.[dev]'",
        ),
        (
            "setup(entry_points={'pytest11': ['pytest_a = a']}, extras_require={'dev': ['pytest==8']})",
            "-e '.[dev]'",
        ),
        (
            "EXTRAS = {'tests': ['coverage[toml]', 'pytest']}\nsetup(extras_require=EXTRAS)",
            "-e '.[tests]'",
        ),
        (
            "wanted = [\n  # it's [new]\n  'pytest',\n]\nsetup(extras_require={'qa': wanted})",
            "-e '.[qa]'",
        ),
        (
            "more = {}\nmore['dev'] = ['pytest']\nsetup(extras_require=more)",
            "-e '.[dev]'",
        ),
        (
            "setup(keywords=['pytest', 'x'], tests_require=['pytest>=7,<9', 'six'])",
            "-e . 'pytest>=7,<9' six",
        ),
        (
            "setup(setup_requires=['pytest-runner'], test_suite='tests')",
            "-e . pytest",
        ),
    ] {
        let plan = plan_of(&[("setup.py", script), ("tests/conftest.py", "")]).0;
        assert!(plan["setup"].as_str().unwrap().ends_with(ending), "{plan}");
    }
}

#[test]
fn setup_installs_the_optional_features_that_the_tests_cover() {
    let manifest = "[project]\nname = 'shop'\ndependencies = ['click']\n[project.optional-dependencies]\n\
        all = ['shop[pdf]', 'PyYAML', 'click']\nyaml = ['PyYAML>=6']\npdf = ['reportlab']\ngpu = ['torch']";
    let test = "import click\nimport os\nfrom shop import a\nimport yaml\ntry:\n    import torch\nexcept: pass";
    let files = [
        ("pyproject.toml", manifest),
        ("src/shop/__init__.py", ""),
        ("tests/test_a.py", test),
        (
            "tox.ini",
            "[testenv]\nextras =\n  full: pdf\n[testenv:slow]\nextras = gpu",
        ),
    ];
    let plan = plan_of(&files).0;
    assert!(
        plan["setup"]
            .as_str()
            .unwrap()
            .ends_with("-e '.[pdf,yaml]' pytest"),
        "{plan}"
    );
}

#[test]
fn setup_installs_every_extra_where_the_project_tests_with_all() {
    let manifest = "[project.optional-dependencies]\npdf = ['reportlab']\n[tool.uv]\ndev-dependencies = ['pytest']";
    let ci = workflow(&["uv run -p 3.12 --all-extras pytest"]);
    let recipe = "test *args=\"-k a:b\":\n  uv run --all-extras pytest {{args}}";
    for sign in [(WORKFLOW, ci.as_str()), ("justfile", recipe)] {
        let plan = plan_of(&[("pyproject.toml", manifest), ("uv.lock", ""), sign]).0;
        assert_eq!(plan["setup"], "uv sync --extra pdf");
    }

    let ci = workflow(&["uv sync --all-extras --no-extra pdf"]);
    let plan = plan_of(&[
        ("pyproject.toml", manifest),
        ("uv.lock", ""),
        (WORKFLOW, &ci),
    ])
    .0;
    assert_eq!(plan["setup"], "uv sync");
}

#[test]
fn flake8_is_kept_out_of_the_environment_that_setup_makes() {
    let config =
        "[testenv:flake8]\n[flake8]\nextend-exclude =\n  # not ours\n  old, *_pb2.py\n[other]";
    for (call, config, expected) in [
        ("flake8", "", "flake8 --extend-exclude .venv"),
        (
            "flake8 .",
            config,
            "flake8 . --extend-exclude '.venv,old,*_pb2.py'",
        ),
        (
            "flake8 --extend-exclude old .",
            config,
            "flake8 --extend-exclude=.venv,old .",
        ),
        ("flake8 --config ci.cfg", "", "flake8 --config ci.cfg"),
    ] {
        let ci = workflow(&["pip install flake8", call]);
        let plan = plan_of(&[
            ("setup.py", "setup()"),
            ("tox.ini", config),
            (WORKFLOW, &ci),
        ])
        .0;
        assert!(
            plan["verify"].as_str().unwrap().ends_with(expected),
            "{plan}"
        );
    }
}

#[test]
fn the_tests_are_run_as_the_project_runs_them() {
    let ci = workflow(&["go test -race -v -tags=sqlite ./..."]);
    let watching = r#"{"scripts": {"test": "jest --watch"}}"#;
    for (files, expected) in [
        (
            &[
                ("go.mod", ""),
                ("Makefile", "test:\n\tgo test -short ./..."),
            ][..],
            "make test",
        ),
        (
            &[("go.mod", ""), ("Makefile", "test:\n\tgotestsum")],
            "go test ./...",
        ),
        (
            &[("go.mod", ""), (WORKFLOW, &ci)],
            "go test -tags=sqlite ./...",
        ),
        (&[("Cargo.toml", "[workspace]")], "cargo test --workspace"),
        (&[("package.json", watching)], "npx jest"),
        (
            &[("Shop.sln", ""), ("src/Shop.csproj", "")],
            "dotnet test Shop.sln",
        ),
        (&[("justfile", "test:\n  ctest")], "just test"),
    ] {
        assert_eq!(plan_of(files).0["verify"], expected);
    }
}

#[test]
fn verify_has_the_checks_of_ci_that_a_fresh_clone_can_run() {
    let manifest = r#"{"scripts": {
        "test": "jest", "ci": "npm run lint && npm test", "lint": "eslint .", "types": "tsc", "fix": "eslint --fix .", "format": "prettier ."
    }}"#;
    let ci = workflow(&[
        "npm ci",
        "npm run ci",
        "npm run fix",
        "npm run format -- --check",
        "npx tsc -p $CONFIG",
        "npm publish",
    ]);
    let plan = plan_of(&[("package.json", manifest), (WORKFLOW, &ci)]).0;
    assert_eq!(
        plan["verify"],
        "npm test && npm run lint && npm run format -- --check"
    );

    let manifest = "[dependency-groups]\ntests = ['pytest']\ntyping = ['mypy']";
    let ci = workflow(&["uv run --locked tox -e typing", "flake8 src"]);
    let tox = "[testenv:typing]\ncommands = mypy src {posargs}";
    let (plan, said) = plan_of(&[
        ("pyproject.toml", manifest),
        ("uv.lock", ""),
        ("tox.ini", tox),
        (WORKFLOW, &ci),
    ]);
    assert_eq!(plan["setup"], "uv sync --group tests --group typing");
    assert_eq!(plan["verify"], "uv run pytest && uv run mypy src");
    assert!(said.contains("flake8 src"), "{said}");
}

#[test]
fn a_check_that_the_test_script_runs_is_not_run_twice() {
    let manifest = r#"{"scripts": {"test": "npm run lint && jest", "lint": "eslint ."}}"#;
    let ci = workflow(&["npm run lint"]);
    let plan = plan_of(&[("package.json", manifest), (WORKFLOW, &ci)]).0;
    assert_eq!(plan["verify"], "npm test");
}

#[test]
fn tox_with_no_environment_named_runs_those_of_its_list() {
    let tox = "[tox]\nenvlist = py,\n  style\n[testenv]\ndeps = pytest\n\
        [testenv:style]\ndeps = flake8\ncommands = flake8\n[testenv:types]\ndeps = mypy\ncommands = mypy src";
    let ci = workflow(&["tox"]);
    let plan = plan_of(&[("pyproject.toml", ""), ("tox.ini", tox), (WORKFLOW, &ci)]).0;

    let verify = plan["verify"].as_str().unwrap();
    assert!(
        verify.ends_with("pytest && .venv/bin/flake8 --extend-exclude .venv"),
        "{verify}"
    );
}

#[test]
fn a_check_that_ci_lets_fail_or_runs_on_a_timer_is_not_taken() {
    let ci = "on: push\njobs:\n  a: {steps: [run: cargo fmt --check]}\n  b: {continue-on-error: true, steps: [run: cargo clippy]}";
    let timed = "on: schedule\njobs:\n  a: {steps: [run: cargo clippy --tests]}";
    let files = [
        ("Cargo.toml", ""),
        (WORKFLOW, ci),
        (".github/workflows/timed.yml", timed),
    ];
    assert_eq!(
        plan_of(&files).0["verify"],
        "cargo test && cargo fmt --check"
    );
}

#[test]
fn a_plan_without_tests_comes_with_a_warning() {
    let (plan, said) = plan_of(&[
        ("package.json", "{not json"),
        (WORKFLOW, "- ]["),
        ("Makefile", "\t:"),
    ]);
    assert_eq!(plan["verify"], Value::Null);
    assert!(said.matches("NO TEST COMMAND").count() == 2, "{said}");
}
