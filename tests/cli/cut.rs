//! `new` and `suggest` where paths are named, and the work is cut into slices.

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

        // A crate compiles whole, so a changed signature needs its callers in the same task.
        let is_rust = order.ends_with(".rs");
        assert_eq!(
            plan.task(mail) == plan.task(report),
            is_rust,
            "{}",
            plan.text
        );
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
    assert!(plan.text.contains("`till` uses `ledger`"), "{}", plan.text);
}

#[test]
fn a_test_shares_a_task_with_its_source_and_that_task_runs_it() {
    let scratch = Scratch::repo(&SHOP);
    scratch.write("src/report/index.js", "export { chart } from './chart.js';");
    scratch.write(
        "test/figures.test.js",
        "import { chart } from '../src/report/index.js';",
    );
    scratch.write("test/old.test.js", "import '../src/mail/send.js';");
    let plan = Plan::new(
        &scratch,
        &format!("{SHOP_WORK} test/send.test.js test/figures.test.js"),
    );

    for (source, test) in [
        ("src/mail/send.js", "test/send.test.js"),
        ("src/report/chart.js", "test/figures.test.js"),
    ] {
        assert_eq!(plan.task(source), plan.task(test));
        assert!(
            plan.task(source)["verify"].as_str().unwrap().contains(test),
            "{}",
            plan.text
        );
    }
    assert!(
        plan.task("src/mail/send.js")["verify"]
            .as_str()
            .unwrap()
            .contains("test/old.test.js")
    );
    assert_eq!(plan.owner("test/old.test.js"), None);
}

#[test]
fn stubs_templates_and_generated_files_go_with_their_code() {
    let scratch = Scratch::repo(&[
        ("pyproject.toml", "[project]\nname = 'shop'"),
        ("shop/__init__.py", ""),
        ("shop/order.py", ""),
        ("shop/order.pyi", ""),
        ("shop/mail.py", "render('mail/receipt.html')"),
        ("templates/mail/receipt.html", ""),
        ("proto/price.proto", ""),
        ("gen/price.pb.go", ""),
    ]);
    let pairs = [
        ("shop/order.py", "shop/order.pyi"),
        ("shop/mail.py", "templates/mail/receipt.html"),
        ("proto/price.proto", "gen/price.pb.go"),
    ];
    let plan = Plan::new(&scratch, &pairs.map(|(a, b)| format!("{a} {b}")).join(" "));

    assert_eq!(plan.tasks.len(), pairs.len(), "{}", plan.text);
    for (code, companion) in pairs {
        assert_eq!(plan.task(code), plan.task(companion));
    }
}

#[test]
fn only_named_paths_and_the_manifest_have_an_owner() {
    let scratch = Scratch::repo(&SHOP);
    let plan = Plan::new(&scratch, "src/mail/send.js src/report/chart.js");
    for (path, _) in SHOP {
        let is_given = ["package.json", "src/mail/send.js", "src/report/chart.js"].contains(&path);
        assert_eq!(plan.owner(path).is_some(), is_given, "{path}");
    }
}

#[test]
fn a_path_that_no_plan_can_give_out_is_in_no_task() {
    let scratch = Scratch::repo(&SHOP);
    let plan = Plan::new(&scratch, &format!("{SHOP_WORK} .agents/ann.md MEMORY.md"));

    assert!(!plan.text.contains(".md"), "{}", plan.text);
}

#[test]
fn subjects_follow_the_style_of_the_commits() {
    let scratch = Scratch::repo(&SHOP);
    for subject in ["feat: add carts", "fix(mail): send once"] {
        scratch.git(&["commit", "--allow-empty", "--message", subject]);
    }
    let plan = Plan::new(&scratch, "src/mail/send.js src/report/chart.js");
    assert_eq!(
        plan.task("src/mail/send.js")["subject"],
        "feat: build gift cards (mail)"
    );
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
fn work_that_changes_what_exists_keeps_each_file_with_its_users() {
    let scratch = Scratch::repo(&SHOP);
    let plan = Plan::new(&scratch, &format!("--description=Rename {SHOP_WORK}"));

    assert_eq!(plan.tasks.len(), 1);
    assert!(plan.text.contains("`Rename`"), "{}", plan.text);
}

#[test]
fn a_new_path_with_no_extension_is_a_folder_unless_only_files_have_its_name() {
    let scratch = Scratch::repo(&SHOP);
    let plan = Plan::new(&scratch, "Dockerfile LICENSE src/Profile");

    for entry in ["Dockerfile", "LICENSE", "src/Profile/**"] {
        assert!(plan.task(entry).is_object());
    }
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
}

#[test]
fn work_that_does_not_divide_gets_a_plan_for_one_agent() {
    for (last, work) in [
        ("", "a.js b.js c.js"),
        ("import './a.js';", "a.js b.js c.js"),
        ("", "a.js b.js c.js CHANGELOG.md"),
        ("", "a.js"),
    ] {
        let scratch = Scratch::repo(&[
            ("a.js", "import './b.js';"),
            ("b.js", "import './c.js';"),
            ("c.js", last),
        ]);
        for file in ["a.js", "b.js", "c.js"] {
            scratch.write(file, scratch.read(file) + &"\n".repeat(8000));
        }
        assert_eq!(suggest(&scratch, work)["pattern"], Value::Null);

        let plan = Plan::new(&scratch, work);
        assert_eq!(plan.tasks.len(), 1);
        assert!(
            plan.text.starts_with("# One agent does better"),
            "{}",
            plan.text
        );
        scratch
            .pipe(&["check", "--strict", "-"], &plan.text)
            .success();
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
fn sources_whose_imports_are_not_read_stay_together_and_the_plan_says_so() {
    let scratch = Scratch::repo(&[("a/cart.rb", ""), ("b/user.rb", "")]);
    let plan = Plan::new(&scratch, "a/cart.rb b/user.rb");

    assert_eq!(plan.tasks.len(), 1);
    assert!(plan.text.contains("imports of `.rb` files are not read"));
}

#[test]
fn new_modules_of_one_parent_share_a_task_and_so_do_migrations() {
    let scratch = Scratch::repo(&[
        ("Cargo.toml", "[package]\nname = 'shop'"),
        ("src/lib.rs", "mod pay; mod report;"),
        ("src/pay/mod.rs", "mod card;"),
        ("src/pay/card.rs", "use crate::report::Line;"),
        ("src/report.rs", "pub struct Line;"),
        ("db/0001_start.sql", ""),
    ]);
    let plan = Plan::new(
        &scratch,
        "src/pay/gift.rs src/pay/coupon.rs db/0002_gifts.sql db/0003_uses.sql",
    );

    assert_eq!(plan.task("src/pay/gift.rs"), plan.task("src/pay/coupon.rs"));
    assert_eq!(
        plan.task("db/0002_gifts.sql"),
        plan.task("db/0003_uses.sql")
    );
    assert_ne!(plan.task("src/pay/gift.rs"), plan.task("db/0002_gifts.sql"));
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

#[cfg(unix)]
#[test]
fn a_pipe_with_the_name_of_a_file_is_not_read() {
    let scratch = Scratch::repo(&SHOP);
    let mut mkfifo = scratch.command("mkfifo");
    let pipes = ["Makefile", "src/pipe.js", "old.team.yaml"].map(|it| scratch.root.join(it));
    assert!(mkfifo.args(pipes).status().unwrap().success());

    let work = ["suggest", "src/pipe.js", "src/data.json"];
    scratch.run(&work).success();
}

#[test]
fn a_folder_outside_git_gets_the_same_plan() {
    let bare = Scratch::new();
    for (path, text) in SHOP {
        bare.write(path, text);
    }
    assert_eq!(
        Plan::new(&bare, SHOP_WORK).text,
        Plan::new(&Scratch::repo(&SHOP), SHOP_WORK).text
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

#[test]
fn hidden_settings_that_no_code_names_share_one_task() {
    let scratch = Scratch::repo(&SHOP);
    let configs = ".github/a.yml .github/b.yml .lint.toml";
    let plan = Plan::new(&scratch, &format!("{SHOP_WORK} {configs}"));

    let has_configs = |task: &&Value| task["files"].to_string().contains("ml\"");
    assert_eq!(plan.tasks.iter().filter(has_configs).count(), 1);
}

#[test]
fn a_new_module_goes_with_the_index_through_which_its_test_will_reach_it() {
    let scratch = Scratch::repo(&[
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("src/index.js", "export { old } from './old.js';"),
        ("src/old.js", "export const old = 1;"),
        ("test/old.test.js", "import { old } from '../src/index.js';"),
        ("tools/a.js", ""),
    ]);
    let work = "src/index.js src/card.js test/card.test.js tools/a.js docs/cards.md";
    let plan = Plan::new(&scratch, work);

    assert_eq!(plan.task("src/index.js"), plan.task("test/card.test.js"));
    assert_eq!(plan.task("src/index.js"), plan.task("src/card.js"));
}
