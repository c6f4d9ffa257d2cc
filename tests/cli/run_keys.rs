//! `workspace`, `unowned`, `recheck` and `uses`, outside a run: what `check`, `show` and the guard make of them.

use serde_json::{Value, json};

use crate::guard::{FILE, decision, write_event};
use crate::support::{Scratch, assert_fits_schema};

const PLAN: &str = "\
team_name: t
workspace: private
unowned: grant
protected: [db/schema.sql]
generated: [Cargo.lock]
lead: {exclusive_write: [package.json]}
teammates:
  - {name: api, exclusive_write: [api/**, '!api/old/**'], uses: test-db}
  - {name: ui, exclusive_write: [ui/**]}
  - {name: scout, subagent_type: Explore}
tasks:
  - {id: routes, subject: Build, owner: api, estimate: 30m, verify: 'true', recheck: false}
  - {id: flow, subject: Build, owner: ui, estimate: 20m, uses: [browser, TEST_DB]}
  - {id: page, subject: Build, owner: ui, estimate: 10m}
  - {id: look, subject: Read, owner: scout, estimate: 5m}
";

fn repo() -> Scratch {
    Scratch::repo(&[(FILE, PLAN)])
}

/// The guard's answer to a teammate of a headless run.
fn headless_write(scratch: &Scratch, teammate: &str, event: &Value) -> String {
    decision(scratch.pipe(&["guard", FILE, "--teammate", teammate], event.to_string()))
}

#[test]
fn the_written_out_plan_keeps_the_keys() {
    let written = repo().run(&["show", FILE, "--format", "yaml"]).success();
    let plan: Value = serde_yaml::from_str(&written).unwrap();

    assert_fits_schema("plan", &plan);
    assert_eq!(plan["workspace"], "private");
    assert_eq!(plan["unowned"], "grant");
    assert_eq!(plan["teammates"][0]["uses"], json!(["test-db"]));
    assert_eq!(plan["tasks"][0]["recheck"], false);
    assert_eq!(plan["tasks"][1]["uses"], json!(["browser", "TEST_DB"]));
}

#[test]
fn tasks_take_turns_at_a_resource_and_others_go_ahead() {
    let scratch = repo();
    let overview = scratch.run(&["show", FILE, "--format", "json"]).json();
    assert_fits_schema("show", &overview);

    let mut starts = Vec::new();
    for task in overview["tasks"].as_array().unwrap() {
        let minute = task["start_seconds"].as_u64().unwrap() / 60;
        starts.push((task["id"].as_str().unwrap(), minute));
    }
    assert_eq!(
        starts,
        [("routes", 0), ("page", 0), ("look", 0), ("flow", 30)]
    );
    assert_eq!(overview["critical_path"], json!(["routes", "flow"]));

    let text = scratch.run(&["show", FILE]).success();
    assert!(text.contains("once TEST_DB is free"), "{text}");
    assert!(text.contains("wait for their turn at `TEST_DB`"), "{text}");
}

#[test]
fn the_guard_leaves_only_unowned_paths_to_the_runner() {
    let scratch = repo();
    for (teammate, path, expected) in [
        ("api", "routes.ts", "silent"),
        ("ui", "api/old/a.ts", "silent"),
        ("api", "ui/a.ts", "deny"),
        ("api", "package.json", "deny"),
        ("api", "db/schema.sql", "deny"),
        ("api", "teamplan.toml", "deny"),
        ("api", "Cargo.lock", "deny"),
        ("api", ".agents/nobody.md", "deny"),
        ("scout", "routes.ts", "deny"),
    ] {
        let answer = headless_write(&scratch, teammate, &write_event(&scratch, "", path));
        assert!(answer.starts_with(expected), "{path}: {answer}");
        assert!(!answer.contains("tell the lead"), "{answer}");
    }
}

#[test]
fn under_a_lead_an_unowned_path_stays_closed() {
    let scratch = repo();
    let event = write_event(&scratch, "api", "routes.ts");

    let answer = decision(scratch.pipe(&["guard", FILE], event.to_string()));
    assert!(answer.starts_with("deny"), "{answer}");
}

#[test]
fn a_task_in_a_workspace_is_kept_out_of_the_checkout() {
    let scratch = repo();
    let workspace = scratch.home.join("workspace");
    scratch.git(&["worktree", "add", "--detach", workspace.to_str().unwrap()]);

    for (folder, expected) in [(&workspace, "silent"), (&scratch.root, "deny")] {
        let mut event = write_event(&scratch, "", folder.join("api/a.ts").to_str().unwrap());
        event["cwd"] = json!(workspace);

        let answer = headless_write(&scratch, "api", &event);
        assert!(answer.starts_with(expected), "{answer}");
    }
}

#[test]
fn a_format_with_a_lead_names_the_keys_that_it_ignores() {
    let run = repo().run(&["emit", FILE, "--format", "markdown"]);

    assert_eq!(run.code, 0, "{}", run.stderr);
    for key in ["`workspace: private`", "`unowned: grant`", "`uses`"] {
        let note = format!("ignores {key}; `headless` honours it");
        assert!(run.stderr.contains(&note), "{}", run.stderr);
    }
}

/// The findings of `check --strict`, and whether it passed.
fn strict_check(scratch: &Scratch, options: &[&str]) -> (Value, bool) {
    let run = scratch.run(&[&["check", "--strict", "--format", "json"], options].concat());
    (run.json()["findings"].take(), run.code == 0)
}

#[test]
fn a_run_takes_every_key_whatever_its_workspace() {
    for workspace in ["", "workspace: shared", "workspace: private"] {
        for keys in ["unowned: grant", "runtime: codex", "setup: make"] {
            let plan = format!(
                "team_name: t\nverify: make test\n{workspace}\n{keys}
teammates: [{{name: a, exclusive_write: a/}}, {{name: b, exclusive_write: b/}}]"
            );
            let scratch = Scratch::repo(&[(FILE, &plan)]);
            scratch.write("teamplan.toml", "models.codex.sonnet = 'gpt-large'");

            for options in [&[][..], &["--target", "headless"]] {
                assert_eq!(strict_check(&scratch, options), (json!([]), true), "{plan}");
            }
        }
    }
}

#[test]
fn a_retired_rule_can_still_be_named() {
    for rule in ["grant-needs-private", "runtime-needs-private"] {
        let plan = format!("team_name: t\npattern: A\nallow: [{{rule: {rule}, reason: Old.}}]");
        let scratch = Scratch::repo(&[(FILE, &plan)]);
        scratch.run(&["explain", rule]).success();

        for config in [
            String::new(),
            format!("unwaivable = ['{rule}']"),
            format!("rules.{rule} = 'error'"),
        ] {
            scratch.write("teamplan.toml", &config);
            assert_eq!(strict_check(&scratch, &[]), (json!([]), true), "{config}");
        }
    }
}

#[test]
fn an_overlap_is_offered_a_waiver_for_a_run_and_a_worktree_under_a_lead() {
    let unwaivable = "unwaivable = ['write-overlap']";

    for (keys, target, config, offered) in [
        ("", None, "", Some("isolation")),
        ("workspace: private", Some("shell"), "", Some("isolation")),
        ("", Some("headless"), "", Some("allow")),
        ("workspace: shared", None, "", Some("allow")),
        ("workspace: private", None, "", Some("allow")),
        ("unowned: grant", None, "", Some("allow")),
        ("workspace: private", None, unwaivable, None),
    ] {
        let plan = format!(
            "team_name: t\n{keys}
teammates: [{{name: a, exclusive_write: src/}}, {{name: b, exclusive_write: src/b/}}]\n"
        );
        let scratch = Scratch::repo(&[(FILE, &plan), ("teamplan.toml", config)]);
        let options = target.map_or(Vec::new(), |format| vec!["--target", format]);

        let (findings, _) = strict_check(&scratch, &options);
        let mut findings = findings.as_array().unwrap().iter();
        let overlap = findings.find(|it| it["rule"] == "write-overlap").unwrap();
        let help = overlap["help"].as_str().unwrap();
        for word in ["isolation", "allow"] {
            assert_eq!(help.contains(word), offered == Some(word), "{plan}{help}");
        }

        if offered == Some("allow") {
            let waiver = help.split('`').find(|it| it.starts_with('{')).unwrap();
            scratch.write(FILE, format!("{plan}allow: [{waiver}]"));
            assert!(strict_check(&scratch, &options).1, "{plan}{waiver}");
        }
    }
}

#[test]
fn a_private_plan_is_judged_for_the_headless_run() {
    let plan = "\
team_name: t
workspace: private
teammates:
  - {name: api, exclusive_write: [src/**], mode: acceptEdits, effort: low}
  - {name: ui, exclusive_write: [src/ui/**], isolation: worktree}
";
    // This client spawns no worktree, and the run needs none from it.
    let old_client = ["--client", "2.1.177"];
    let scratch = Scratch::repo(&[(FILE, plan)]);

    let report = scratch.run(&[&["check", FILE], &old_client[..]].concat());
    let report = report.success();
    assert!(report.contains("merge-overlap"), "{report}");
    assert!(!report.contains("client-ignores"), "{report}");

    let emitted = scratch.run(&[&["emit", FILE], &old_client[..]].concat());
    assert_eq!(emitted.code, 1);
    assert!(
        emitted.stderr.contains("with the format `headless`"),
        "{}",
        emitted.stderr
    );

    let overlapping = plan.replace(", isolation: worktree", "");
    let refused = scratch.pipe(&["check", "-"], overlapping);
    assert_eq!(refused.code, 1);
    assert!(
        refused.stdout.contains("write-overlap"),
        "{}",
        refused.stdout
    );
}
