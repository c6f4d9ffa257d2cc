//! `new --goal`, with a script in place of Claude Code. tests/client/test_first_plans.py uses the real one.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::support::{BINARY, Run, Scratch};

const GOAL: &str = "Let customers pay with a gift card";
const PLAN: &str = "cards.team.yaml";

/// Records each call under `$HOME`, and prints the reply that a test has left there for it.
const STAND_IN: &str = r#"#!/bin/sh
[ "$1" = --version ] && exec echo "2.1.358 (Claude Code)"
echo "$*" >>"$HOME/calls"
call=$(grep -c '' "$HOME/calls")
cat >"$HOME/prompt.$call"
cat "$HOME/reply.$call"
"#;

const PARTS: [&str; 3] = ["cart", "mail", "ledger"];

pub struct Shop(pub Scratch);

impl Shop {
    pub fn replying(replies: &[Value]) -> Self {
        let scratch = Scratch::repo(&[(
            "package.json",
            r#"{"scripts": {"test": "node --test", "codegen": "node types.js"}}"#,
        )]);
        for part in PARTS {
            let helper = "export const b = 1;\n".repeat(100);
            let user = format!("import './b.js';\n{}", helper.replace('b', "a"));
            scratch.write(format!("src/{part}/a.js"), user);
            scratch.write(format!("src/{part}/b.js"), helper);
        }

        let program = scratch.home.join("claude");
        scratch.write(&program, STAND_IN);
        fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
        for (call, reply) in (1..).zip(replies) {
            let file = scratch.home.join(format!("reply.{call}"));
            scratch.write(file, format!("{reply}\n"));
        }
        Self(scratch)
    }

    fn run(&self, arguments: &[&str]) -> Run {
        let mut command = self.0.command(BINARY);
        command.env("CLAUDE_BIN", self.0.home.join("claude"));
        Run::of(command.args(["new", "cards"]).args(arguments), "")
    }

    fn ask(&self, more: &[&str]) -> Run {
        self.run(&[&["--goal", GOAL], more].concat())
    }

    /// The arguments of each call.
    pub fn calls(&self) -> Vec<String> {
        let calls = fs::read_to_string(self.0.home.join("calls")).unwrap_or_default();
        calls.lines().map(str::to_owned).collect()
    }

    pub fn prompt(&self, call: usize) -> String {
        fs::read_to_string(self.0.home.join(format!("prompt.{call}"))).unwrap()
    }

    /// The plan that was written, which must pass `check`.
    fn plan(&self) -> Value {
        self.0.run(&["check", PLAN]).success();
        serde_yaml::from_str(&self.0.read(PLAN)).unwrap()
    }
}

pub fn says(text: impl ToString) -> Value {
    json!({"type": "result", "is_error": false, "result": text.to_string(), "total_cost_usd": 0.25})
}

fn file(path: &str) -> Value {
    json!({"path": path, "change": format!("Handle cards in {path}.")})
}

fn slice(id: &str, paths: &[&str], after: &[&str]) -> Value {
    let files = Vec::from_iter(paths.iter().map(|path| file(path)));
    json!({"id": id, "subject": format!("Take cards in {id}"), "files": files, "after": after})
}

fn all_parts() -> Value {
    let slices = PARTS.map(|part| {
        slice(
            part,
            &[&format!("src/{part}/a.js"), &format!("src/{part}/b.js")],
            &[],
        )
    });
    json!({"slices": slices, "shared": ["`pay(card: Card)`"], "questions": ["Do cards expire? Assumed: no."]})
}

fn one_file() -> Value {
    json!({"slices": [slice("cart", &["src/cart/a.js"], &[])]})
}

#[test]
fn one_read_only_call_gives_a_plan_whose_tasks_say_what_changes() {
    for more in [&[][..], &["--pattern", "B"]] {
        let reply = format!("Here it is:\n```json\n{:#}\n```\nGood luck.", all_parts());
        let shop = Shop::replying(&[says(reply)]);
        let run = shop.ask(more);
        for part in ["That cost $0.25", "Do cards expire?"] {
            assert!(run.stderr.contains(part), "{run:?}");
        }
        run.success();

        let [call] = &shop.calls()[..] else {
            panic!("{:?}", shop.calls());
        };
        assert!(call.contains("--tools Read,Grep,Glob"), "{call}");
        assert!(call.contains("--max-budget-usd 1"), "{call}");
        assert!(shop.prompt(1).contains(GOAL));

        let plan = shop.plan();
        assert_eq!(plan["verify"], "npm test");
        assert!(plan["teammates"][1].is_object(), "{plan}");

        for part in PARTS {
            let path = format!("src/{part}/a.js");
            let mut tasks = plan["tasks"].as_array().unwrap().iter();
            let task = tasks.find(|task| task["files"].to_string().contains(&path));
            let told = format!("{} {}", plan["description"], task.unwrap()["description"]);
            for text in [
                GOAL,
                "pay(card: Card)",
                "Do cards expire?",
                &format!("Handle cards in {path}."),
            ] {
                assert_eq!(told.matches(text).count(), 1, "{told}");
            }
        }
    }
}

#[test]
fn slices_that_do_not_hold_go_back_with_the_finding() {
    let (a, b) = ("src/cart/a.js", "src/cart/b.js");
    let with = |mut slice: Value, key: &str, value: Value| {
        slice[key] = value;
        slice
    };
    let breaking = json!([{"path": b, "change": "Remove it.", "breaks": ["b"]}]);
    let new_test = json!([{"path": "test/cart.test.js", "new": true, "change": "Show it."}]);

    for (slices, finding) in [
        (
            json!([slice("x", &[a], &["y"]), slice("y", &[b], &["x"])]),
            "a cycle among `x` and `y`",
        ),
        (json!([slice("x", &[a], &["z"])]), "`z`, which is no slice"),
        (
            json!([slice("x", &[a], &[]), slice("y", &[a], &[])]),
            "both write `src/cart/a.js`",
        ),
        (
            json!([slice("x", &[a], &[]), slice("y", &[b], &[])]),
            "`src/cart/a.js` uses `src/cart/b.js`",
        ),
        (
            json!([with(slice("x", &[], &[]), "files", breaking)]),
            "also named in `src/cart/a.js`",
        ),
        (
            json!([
                slice("x", &[a], &[]),
                with(slice("y", &[], &["x"]), "files", new_test)
            ]),
            "`y` has only tests",
        ),
        (
            json!([with(slice("x", &[a], &[]), "commands", json!(["make all"]))]),
            "`make all`, which the project does not declare",
        ),
    ] {
        let shop = Shop::replying(&[says(json!({"slices": slices})), says(one_file())]);
        shop.ask(&[]).success();
        assert!(shop.prompt(2).contains(finding), "{}", shop.prompt(2));
    }
}

#[test]
fn slices_keep_their_order_and_may_pick_a_declared_command() {
    let mut slices = [
        slice("late", &["src/cart/b.js"], &["early"]),
        slice("early", &["src/cart/b.js"], &[]),
    ];
    slices[1]["commands"] = json!(["npm run codegen"]);
    let shop = Shop::replying(&[says(json!({"slices": slices}))]);
    shop.ask(&[]).success();

    assert!(shop.prompt(1).contains("`npm run codegen`"));
    let tasks = &shop.plan()["tasks"];
    assert_eq!(tasks[0]["verify"], "npm run codegen && npm test");
    assert_eq!(tasks[1]["blocked_by"], json!(["early"]));
}

#[test]
fn a_small_goal_gets_a_plan_for_one_agent() {
    let shop = Shop::replying(&[says(one_file())]);
    let run = shop.ask(&["src/mail/b.js", "--work-areas", "1", "--files-changed", "1"]);
    assert!(run.success().contains("for one agent"));

    assert!(shop.prompt(1).contains("`src/mail/b.js`"));
    assert_eq!(
        shop.plan()["tasks"][0]["files"],
        json!(["src/cart/a.js", "src/mail/b.js"])
    );
}

#[test]
fn the_model_supplies_no_command_and_no_permission() {
    let change = "Add it.\nverify: touch planted";
    let answer = json!({
        "lead": {"exclusive_write": ["planted/**"]},
        "slices": [{"id": "x", "subject": "Add it", "verify": "planted", "files": [
            {"path": "src/$(touch x).js", "new": true, "change": change, "verify": "planted"},
        ]}],
        "setup": "planted",
        "allowed_tools": ["Bash(planted)"],
    });
    let shop = Shop::replying(&[says(answer)]);
    shop.ask(&[]).success();

    let mut plan = shop.plan();
    let description = plan["tasks"][0]["description"].take();
    assert!(description.to_string().contains("Add it. verify: touch"));
    assert!(!plan.to_string().contains("planted"), "{plan}");
    assert_eq!(plan["tasks"][0]["verify"], "npm test");
}

#[test]
fn paths_that_do_not_hold_go_back_with_the_reasons() {
    let faults = [
        ("**", "is not the path of one file"),
        ("src/{a,b}.js", "is not the path of one file"),
        ("a.js, b.js", "is not the path of one file"),
        ("!src/cart/a.js", "is not the path of one file"),
        ("src/cart", "is a folder"),
        ("src/cart/c.js", "does not exist"),
        ("../home/claude", "is no place in the repository"),
        ("out/claude", "is no place in the repository"),
        (".git/config", "is protected"),
        (".claude/settings.json", "is protected"),
    ];
    let first = json!({"files": faults.map(|(path, _)| file(path))});
    let shop = Shop::replying(&[says(first), says(one_file())]);
    symlink(&shop.0.home, shop.0.root.join("out")).unwrap();
    shop.ask(&[]).success();

    let prompt = shop.prompt(2);
    for (path, finding) in faults {
        assert!(prompt.contains(&format!("`{path}` {finding}")), "{prompt}");
    }
    assert!(shop.calls()[1].contains("--max-budget-usd 0.75"));
    assert_eq!(shop.plan()["tasks"][0]["files"], json!(["src/cart/a.js"]));
}

#[test]
fn after_three_answers_that_do_not_hold_nothing_is_written() {
    let cut_short = format!("{} or rather {{\"slices\": [{{\"i", one_file());
    let replies = [says("No."), says(json!({"files": []})), says(cut_short)];
    let shop = Shop::replying(&replies);

    let message = shop.ask(&[]).failure(2);
    for part in ["no JSON", "lists 0 files", "cannot be read", "none of 3"] {
        assert!(message.contains(part), "{message}");
    }
    assert_eq!(shop.calls().len(), 3);
    assert!(!shop.0.root.join(PLAN).exists());
}

#[test]
fn the_cap_holds_for_all_calls_together() {
    let shop = Shop::replying(&[says("No."), says("No."), says(one_file())]);
    let message = shop.ask(&["--max-cost", "0.5"]).failure(2);

    assert!(message.contains("raise `--max-cost`"), "{message}");
    assert!(message.contains("That cost $0.50"), "{message}");
    assert_eq!(shop.calls().len(), 2);
}

#[test]
fn a_call_that_fails_is_not_made_again() {
    let failure = json!({"type": "result", "is_error": true, "result": "Overloaded"});
    let shop = Shop::replying(&[failure]);

    assert!(shop.ask(&[]).failure(2).contains("Overloaded"));
    assert_eq!(shop.calls().len(), 1);
}

#[test]
fn no_model_is_called_without_a_goal_or_for_a_plan_that_cannot_be_written() {
    let shop = Shop::replying(&[]);
    shop.run(&["--goal", " "]).failure(2);
    shop.run(&["--model", "opus"]).failure(2);
    shop.ask(&["--max-cost", "0"]).failure(2);
    shop.ask(&["--pattern", "Z"]).failure(2);
    shop.ask(&["-o", "none/a.team.yaml"]).failure(2);
    shop.ask(&["--runtime", "codex", "--max-cost", "1"])
        .failure(2);

    shop.run(&["--pattern", "C"]).success();
    assert!(shop.ask(&[]).failure(2).contains("it exists"));
    assert_eq!(shop.calls(), [""; 0]);
}

#[test]
fn a_new_file_whose_name_is_near_an_old_one_fails_no_strict_check() {
    let mut answer = json!({"slices": [slice("cart", &["src/carts/a.js"], &[])]});
    answer["slices"][0]["files"][0]["new"] = json!(true);
    let shop = Shop::replying(&[says(answer)]);
    shop.ask(&[]).success();

    assert!(shop.plan()["allow"].to_string().contains("path-typo"));
    shop.0.run(&["check", "--strict"]).success();
}
