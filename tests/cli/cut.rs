//! `new` and `suggest` where imports or history say how to cut the work.

use serde_json::Value;

use crate::support::{Scratch, assert_fits_schema};

/// A model, and two users of it that know nothing of each other.
const SHOP: [(&str, &str); 7] = [
    ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
    ("src/model/order.js", "export class Order {}"),
    (
        "src/mail/receipt.js",
        "import { Order } from '../model/order.js';",
    ),
    ("src/mail/send.js", "import './receipt.js';"),
    (
        "src/report/sales.js",
        "import { Order } from '../model/order.js';",
    ),
    ("src/report/chart.js", "import './sales.js';"),
    ("tools/release.js", ""),
];
const SHOP_WORK: &str = "src/model/order.js src/mail/receipt.js src/mail/send.js src/report/sales.js src/report/chart.js";

/// A plan that passes a strict check.
struct Plan<'a> {
    scratch: &'a Scratch,
    text: String,
    tasks: Vec<Value>,
}

impl<'a> Plan<'a> {
    #[track_caller]
    fn new(scratch: &'a Scratch, work: &str) -> Self {
        let mut arguments = vec!["new", "gift-cards", "-o", "-"];
        arguments.extend(work.split_whitespace());
        let run = scratch.run(&arguments);
        assert_eq!(run.stderr, "");

        let text = run.success();
        let shown = scratch
            .pipe(&["show", "-", "--format", "json"], &text)
            .json();
        let tasks = shown["tasks"].as_array().unwrap().clone();
        Self {
            scratch,
            text,
            tasks,
        }
    }

    fn owner(&self, path: &str) -> Option<String> {
        let arguments = ["owner", "-", "--format", "json", path];
        let answer = self.scratch.pipe(&arguments, &self.text).json();
        answer["paths"][0]["owners"][0]["name"]
            .as_str()
            .map(str::to_owned)
    }

    #[track_caller]
    fn task(&self, entry: &str) -> &Value {
        let mut tasks = self.tasks.iter();
        let found = tasks.find(|task| task["files"].as_array().unwrap().contains(&entry.into()));
        found.unwrap_or_else(|| panic!("no task has {entry} in\n{}", self.text))
    }

    /// Whether the first entry's task is the second's, or waits on it.
    fn follows(&self, entry: &str, other: &str) -> bool {
        self.reaches(self.task(entry), self.task(other))
    }

    fn reaches(&self, task: &Value, other: &Value) -> bool {
        let blockers = task["blocked_by"].as_array().unwrap();
        let mut earlier = self.tasks.iter().filter(|it| blockers.contains(&it["id"]));
        task == other || earlier.any(|blocker| self.reaches(blocker, other))
    }
}

fn suggest(scratch: &Scratch, work: &str) -> Value {
    let mut arguments = vec!["suggest", "--format", "json"];
    arguments.extend(work.split_whitespace());
    let suggestion = scratch.run(&arguments).json();
    assert_fits_schema("suggestion", &suggestion);
    suggestion
}

/// Commits a change to the files, five times.
fn change_together(scratch: &Scratch, files: &str) {
    for _ in 0..5 {
        for file in files.split_whitespace() {
            scratch.write(file, scratch.read(file) + "\n");
        }
        scratch.commit();
    }
}

#[test]
fn what_others_import_comes_first_and_its_users_work_side_by_side() {
    let scratch = Scratch::repo(&SHOP);
    let plan = Plan::new(&scratch, SHOP_WORK);

    assert!(plan.follows("src/mail/send.js", "src/model/order.js"));
    assert!(plan.follows("src/report/chart.js", "src/model/order.js"));
    assert!(!plan.follows("src/mail/send.js", "src/report/chart.js"));
    assert!(!plan.follows("src/report/chart.js", "src/mail/send.js"));
    assert_ne!(
        plan.owner("src/mail/send.js"),
        plan.owner("src/report/chart.js")
    );
    assert_eq!(plan.owner("tools/release.js"), None);
    insta::assert_snapshot!(plan.text);
}

#[test]
fn suggest_describes_the_plan_that_new_writes() {
    let scratch = Scratch::repo(&SHOP);
    let plan = Plan::new(&scratch, SHOP_WORK);
    let suggestion = suggest(&scratch, SHOP_WORK);

    for teammate in suggestion["split"].as_array().unwrap() {
        let path = teammate["exclusive_write"][0].as_str().unwrap();
        assert_eq!(plan.owner(path).as_deref(), teammate["name"].as_str());
    }

    let arguments: Vec<&str> = ["suggest"]
        .into_iter()
        .chain(SHOP_WORK.split(' '))
        .collect();
    insta::assert_snapshot!(scratch.run(&arguments).success());
}

#[test]
fn a_new_plan_emits_in_every_format() {
    let scratch = Scratch::repo(&SHOP);
    scratch.write("a.team.yaml", Plan::new(&scratch, SHOP_WORK).text);
    for format in "text json markdown shell headless workflow managed-agents".split(' ') {
        scratch
            .run(&["emit", "a.team.yaml", "--format", format])
            .success();
    }
}

#[test]
fn imports_order_the_tasks_in_python_go_and_rust() {
    let python = [
        ("pyproject.toml", "[project]\nname = 'shop'"),
        ("shop/__init__.py", ""),
        ("shop/order.py", "class Order: pass"),
        ("shop/mail.py", "from shop.order import Order"),
        ("shop/report.py", "from .order import Order"),
    ];
    let go = [
        ("go.mod", "module example.test/shop"),
        ("doc.go", "package shop"),
        ("order/order.go", "package order\ntype Order struct{}"),
        (
            "mail/mail.go",
            "package mail\nimport \"example.test/shop/order\"\nvar _ order.Order",
        ),
        (
            "report/report.go",
            "package report\nimport \"example.test/shop/order\"\nvar _ order.Order",
        ),
    ];
    let rust = [
        ("Cargo.toml", "[package]\nname = 'shop'"),
        ("src/lib.rs", "mod order; mod mail; mod report;"),
        ("src/order.rs", "pub struct Order;"),
        ("src/mail.rs", "use crate::order::Order;"),
        ("src/report.rs", "use super::order::Order;"),
    ];

    for files in [python, go, rust] {
        let scratch = Scratch::repo(&files);
        let [.., (order, _), (mail, _), (report, _)] = files;
        let plan = Plan::new(&scratch, &format!("{order} {mail} {report}"));

        assert!(
            plan.follows(mail, order) && plan.follows(report, order),
            "{}",
            plan.text
        );
        assert_ne!(plan.owner(mail), plan.owner(report));
    }
}

#[test]
fn a_manifest_orders_packages_where_no_import_does() {
    let user = r#"{"dependencies": {"ledger": "*"}}"#;
    let scratch = Scratch::repo(&[
        (
            "package.json",
            r#"{"workspaces": ["ledger", "till", "web"]}"#,
        ),
        ("ledger/package.json", r#"{"name": "ledger"}"#),
        ("ledger/index.js", ""),
        ("till/package.json", user),
        ("till/index.js", ""),
        ("web/package.json", user),
        ("web/index.js", ""),
    ]);
    let plan = Plan::new(&scratch, "ledger till web");

    assert!(plan.follows("till/**", "ledger/**") && plan.follows("web/**", "ledger/**"));
    assert!(plan.text.contains("depends on"), "{}", plan.text);
}

#[test]
fn a_new_test_waits_for_its_namesake_or_else_for_all_the_code() {
    let scratch = Scratch::repo(&SHOP);
    let plan = Plan::new(
        &scratch,
        &format!("{SHOP_WORK} test/send.test.js test/flow.test.js"),
    );

    assert!(plan.follows("test/send.test.js", "src/mail/send.js"));
    for source in SHOP_WORK.split(' ') {
        assert!(plan.follows("test/flow.test.js", source), "{}", plan.text);
    }
}

#[test]
fn tests_are_not_run_while_code_that_they_may_reach_is_unfinished() {
    let scratch = Scratch::repo(&SHOP);
    scratch.write("test/pages.test.js", "import '../src/model/order.js';");
    let plan = Plan::new(&scratch, &format!("{SHOP_WORK} test/pages.test.js"));

    assert!(!plan.follows("test/pages.test.js", "src/mail/send.js"));
    assert_eq!(
        plan.task("test/pages.test.js")["verify"],
        "node --check test/pages.test.js"
    );
}

#[test]
fn a_freshly_imported_python_library_gets_a_plan_that_tests_its_own_source() {
    let scratch = Scratch::repo(&[("README.md", "")]);
    change_together(&scratch, "README.md");
    for (path, text) in [
        ("pyproject.toml", "[project]\nname = 'shop'"),
        ("tests/__init__.py", ""),
        ("src/shop/__init__.py", ""),
        ("src/shop/order.py", ""),
        ("src/shop/order.pyi", ""),
        ("src/shop/setup.py", ""),
        ("src/shop/mail.py", "import shop.order"),
        ("src/shop/report.py", "import shop.order"),
    ] {
        scratch.write(path, text);
    }
    for number in 0..10 {
        scratch.write(format!("legal/{number}.txt"), "");
    }
    scratch.commit();
    let plan = Plan::new(
        &scratch,
        "src/shop/order.py src/shop/mail.py src/shop/report.py",
    );

    assert_eq!(
        plan.task("src/shop/order.pyi"),
        plan.task("src/shop/order.py")
    );
    assert_eq!(plan.owner("legal/0.txt"), None);
    assert!(plan.owner("pyproject.toml").is_some());
    assert!(plan.text.contains("env PYTHONPATH=src python3 -m unittest"));
}

#[test]
fn a_lone_folder_is_cut_where_it_branches() {
    let scratch = Scratch::repo(&SHOP);
    let plan = Plan::new(&scratch, "src");
    assert!(plan.follows("src/mail/**", "src/model/**"));
    assert_ne!(
        plan.owner("src/mail/new.js"),
        plan.owner("src/report/new.js")
    );
}

#[test]
fn a_cycle_shares_a_task() {
    let scratch = Scratch::repo(&SHOP);
    scratch.write("src/mail/receipt.js", "import './send.js';");
    let plan = Plan::new(&scratch, SHOP_WORK);

    assert_eq!(
        plan.task("src/mail/receipt.js"),
        plan.task("src/mail/send.js")
    );
    assert!(plan.text.contains("in a cycle"), "{}", plan.text);
}

#[test]
fn a_chain_or_a_ring_is_left_to_one_agent() {
    for (last, cause) in [
        ("", "would wait on each other"),
        ("import './a.js';", "in a cycle"),
    ] {
        let scratch = Scratch::repo(&[
            ("a.js", "import './b.js';"),
            ("b.js", "import './c.js';"),
            ("c.js", last),
        ]);
        let suggestion = suggest(&scratch, "a.js b.js c.js");
        assert_eq!(suggestion["pattern"], Value::Null);

        let refusal = scratch
            .run(&["new", "x", "a.js", "b.js", "c.js"])
            .failure(2);
        assert!(
            refusal.contains("one agent") && refusal.contains(cause),
            "{refusal}"
        );
    }
}

#[test]
fn the_sizing_factors_bound_the_team() {
    let scratch = Scratch::repo(&SHOP);
    scratch.write("src/mail/receipt.js", "");
    scratch.write("src/report/sales.js", "");

    for (factors, most) in [("", 3), ("--work-areas 2", 2), ("--work-areas 1", 0)] {
        let suggestion = suggest(&scratch, &format!("{SHOP_WORK} {factors}"));
        assert_eq!(
            suggestion["split"].as_array().unwrap().len(),
            most,
            "{factors}"
        );
    }
}

#[test]
fn history_pairs_files_and_brings_in_others_in_any_language() {
    let names =
        "a/cart.rb a/user.rb b/basket.rb b/person.rb config/routes.rb other/mailer.rb .ci/run";
    let files: Vec<(&str, &str)> = names.split(' ').map(|name| (name, "")).collect();
    let scratch = Scratch::repo(&files);
    change_together(&scratch, "a/cart.rb b/basket.rb config/routes.rb .ci/run");
    change_together(&scratch, "a/user.rb b/person.rb");
    let plan = Plan::new(&scratch, "a/cart.rb a/user.rb b/basket.rb b/person.rb");

    assert_eq!(plan.owner("a/cart.rb"), plan.owner("b/basket.rb"));
    assert_eq!(plan.owner("a/user.rb"), plan.owner("b/person.rb"));
    assert_ne!(plan.owner("a/cart.rb"), plan.owner("a/user.rb"));
    assert!(plan.owner("config/routes.rb").is_some());
    assert_eq!(
        (plan.owner("other/mailer.rb"), plan.owner(".ci/run")),
        (None, None)
    );
    assert!(plan.text.contains("imports of `.rb` files are not read"));
}

#[test]
fn a_new_module_goes_with_its_declaration_and_migrations_with_each_other() {
    let scratch = Scratch::repo(&[
        ("Cargo.toml", "[package]\nname = 'shop'"),
        ("src/lib.rs", "mod pay; mod report;"),
        ("src/pay/mod.rs", "mod card;"),
        ("src/pay/card.rs", "use crate::report::Line;"),
        ("src/report.rs", "pub struct Line;"),
        ("db/0001_start.sql", ""),
        ("db/0002_users.sql", ""),
    ]);
    let plan = Plan::new(
        &scratch,
        "src/pay/gift.rs src/report.rs db/0003_gifts.sql db/0004_uses.sql",
    );

    assert!(plan.follows("src/pay/mod.rs", "src/pay/gift.rs"));
    assert_eq!(plan.owner("src/pay/mod.rs"), plan.owner("src/pay/gift.rs"));
    assert_eq!(
        plan.task("db/0003_gifts.sql"),
        plan.task("db/0004_uses.sql")
    );
}

#[test]
fn source_that_cannot_be_read_is_counted_and_still_gets_an_owner() {
    let scratch = Scratch::repo(&SHOP);
    scratch.write("bad/broken.js", "import { from ((");
    scratch.write("bad/huge.js", "let a;\n".repeat(100_000));
    scratch.write("bad/minified.js", "a();".repeat(1000));
    scratch.write("bad/binary.js", b"\0\xff\xfe\x01");
    let bad = "bad/broken.js bad/huge.js bad/minified.js bad/binary.js";
    let plan = Plan::new(&scratch, &format!("{SHOP_WORK} {bad}"));

    assert!(
        plan.text.contains("minified or binary: 4 source files"),
        "{}",
        plan.text
    );
    assert!(bad.split(' ').all(|file| plan.owner(file).is_some()));
    assert!(plan.follows("src/mail/send.js", "src/model/order.js"));
}

#[test]
fn a_shallow_clone_and_a_folder_outside_git_are_cut_by_imports_alone() {
    let origin = Scratch::repo(&SHOP);
    let expected = Plan::new(&origin, SHOP_WORK).text;
    change_together(&origin, "package.json tools/release.js");
    assert_ne!(Plan::new(&origin, SHOP_WORK).text, expected);

    let shallow = Scratch::new();
    let address = format!("file://{}", origin.root.display());
    shallow.git(&["clone", "-q", "--depth", "1", &address, "."]);
    assert_eq!(Plan::new(&shallow, SHOP_WORK).text, expected);

    let bare = Scratch::new();
    for (path, text) in SHOP {
        bare.write(path, text);
    }
    assert_eq!(Plan::new(&bare, SHOP_WORK).text, expected);
}

#[test]
fn with_neither_imports_nor_history_the_layout_decides_and_the_plan_says_so() {
    let scratch = Scratch::repo(&[("lib/cart/a.rb", ""), ("lib/billing/a.rb", "")]);
    let plan = Plan::new(&scratch, "lib/cart lib/billing");
    assert!(
        plan.text
            .contains("# Cut by folder names, as no imports or history were found")
    );
}

#[test]
fn many_named_files_keep_the_order_of_their_imports() {
    let scratch = Scratch::new();
    let mut files = Vec::new();
    for number in 0..70 {
        let file = format!("f{number}.js");
        scratch.write(&file, format!("import './f{}.js';", number / 8));
        files.push(file);
    }

    let plan = Plan::new(&scratch, &files.join(" "));
    for (number, file) in files.iter().enumerate() {
        assert!(
            plan.follows(file, &files[number / 8]),
            "{file} in\n{}",
            plan.text
        );
    }
}
