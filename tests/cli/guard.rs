//! `guard`: each kind of caller and event, and failing closed.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{Run, Scratch};

pub const FILE: &str = "t.team.yaml";
pub const PLAN: &str = "\
team_name: t
protected: [src/api/schema.ts]
generated: [Cargo.lock, teamplan.toml]
lead: {exclusive_write: [package.json]}
teammates:
  - {name: api, model: opus, exclusive_write: [src/api/**, '!src/api/gen/**', café/]}
  - {name: ui, isolation: worktree, exclusive_write: [src/ui/**, src/api/client.ts]}
  - {name: scout, subagent_type: Explore}
tasks:
  - {id: a, subject: Build it, owner: api, verify: 'seq 5000; test -e built'}
  - {id: b, subject: Build it, owner: ui}
  - {id: c, subject: Wait, owner: scout, verify: sleep 600, timeout: 100ms}
";

fn repo() -> Scratch {
    Scratch::repo(&[(FILE, PLAN), ("src/api/a.ts", ""), ("src/ui/b.ts", "")])
}

fn hook(scratch: &Scratch, event: &Value) -> Run {
    scratch.pipe(&["guard", FILE], event.to_string())
}

/// "silent", or the decision and its reason.
pub fn decision(run: Run) -> String {
    if run.code == 0 && run.stdout.is_empty() {
        return "silent".to_owned();
    }
    let output = &serde_json::from_str::<Value>(&run.success()).unwrap()["hookSpecificOutput"];
    assert_eq!(output["hookEventName"], "PreToolUse");

    format!(
        "{}: {}",
        output["permissionDecision"].as_str().unwrap(),
        output["permissionDecisionReason"].as_str().unwrap()
    )
}

fn tool_use(scratch: &Scratch, caller: &str, tool: &str, input: Value) -> Value {
    let caller = Some(caller).filter(|caller| !caller.is_empty());
    json!({"hook_event_name": "PreToolUse", "cwd": scratch.root, "agent_type": caller, "tool_name": tool, "tool_input": input})
}

/// An empty caller is the lead.
pub fn write_event(scratch: &Scratch, caller: &str, path: &str) -> Value {
    tool_use(
        scratch,
        caller,
        "Write",
        json!({"file_path": scratch.root.join(path), "content": "x"}),
    )
}

#[track_caller]
fn assert_decides(scratch: &Scratch, event: &Value, start: &str) {
    let decision = decision(hook(scratch, event));
    assert!(decision.starts_with(start), "{event}\n{decision}");
}

#[test]
fn each_caller_is_held_to_its_own_paths() {
    let scratch = repo();
    for (caller, path, expected) in [
        ("api", "src/api/new/a.ts", "silent"),
        ("API", ".agents/api.md", "silent"),
        ("api", "/tmp/elsewhere.txt", "silent"),
        (
            "api",
            "src/api/gen/a.ts",
            "deny: teamplan: `src/api/gen/a.ts` has no owner: `!src/api/gen/**` takes it from `api`.",
        ),
        (
            "api",
            "src/api/schema.ts",
            "deny: teamplan: `src/api/schema.ts` is protected by `src/api/schema.ts`.",
        ),
        (
            "api",
            "src/api/MEMORY.md",
            "deny: teamplan: `src/api/MEMORY.md` is protected",
        ),
        (
            "api",
            ".agents/ui.md",
            "deny: teamplan: `.agents/ui.md` belongs to `ui`.",
        ),
        (
            "api",
            "package.json",
            "deny: teamplan: `package.json` belongs to `team-lead`.",
        ),
        (
            "api",
            "Cargo.lock",
            "deny: teamplan: `Cargo.lock` has no owner: no entry grants it. Tools generate it",
        ),
        (
            "scout",
            ".agents/scout.md",
            "deny: teamplan: `.agents/scout.md` is the journal of no teammate that writes. You are `scout`, of type `Explore`",
        ),
        ("", "package.json", "silent"),
        ("", "README.md", "silent"),
        (
            "",
            "src/ui/b.ts",
            "ask: teamplan: `src/ui/b.ts` belongs to `ui`",
        ),
        ("", FILE, "ask: teamplan: `t.team.yaml` is protected"),
        (
            "general-purpose",
            "src/ui/b.ts",
            "deny: teamplan: `src/ui/b.ts` belongs to `ui`, and `general-purpose` is not on the team `t`.",
        ),
        ("general-purpose", "/tmp/elsewhere.txt", "silent"),
    ] {
        assert_decides(&scratch, &write_event(&scratch, caller, path), expected);
    }

    let reason = "deny: teamplan: `src/ui/b.ts` belongs to `ui`. You are `api`, and your paths are `src/api/**`, `!src/api/gen/**`, \
        `café/` and `.agents/api.md`. Do not write it another way; tell the lead what should change, and go on with the rest of your task.";
    for (tool, field) in [("Edit", "file_path"), ("NotebookEdit", "notebook_path")] {
        assert_decides(
            &scratch,
            &tool_use(&scratch, "api", tool, json!({field: "src/ui/b.ts"})),
            reason,
        );
    }

    assert_decides(
        &scratch,
        &tool_use(&scratch, "api", "Read", json!({"file_path": "src/ui/b.ts"})),
        "silent",
    );

    let as_ui = write_event(&scratch, "ui", "src/ui/b.ts").to_string();
    assert_eq!(
        decision(scratch.pipe(&["guard", FILE, "--teammate", "api"], &as_ui)),
        reason.replace("tell the lead", "say in your report")
    );
    assert!(
        decision(scratch.pipe(&["guard", FILE, "--teammate", "team-lead"], &as_ui))
            .starts_with("ask")
    );
}

#[test]
fn a_lead_of_a_custom_type_is_told_from_a_subagent_of_that_type() {
    let scratch = Scratch::repo(&[(FILE, &PLAN.replace("lead: {", "lead: {agent_type: Plan, "))]);
    let mut event = write_event(&scratch, "Plan", "README.md");
    assert_decides(&scratch, &event, "silent");

    event["agent_id"] = "a1".into();
    assert_decides(&scratch, &event, "deny");
}

fn link(scratch: &Scratch, target: &str, name: &str) {
    symlink(target, scratch.root.join(name)).unwrap()
}

#[test]
fn a_path_is_judged_where_it_lands() {
    let scratch = repo();
    link(&scratch, "../ui", "src/api/folder");
    link(&scratch, "../ui/not-yet.ts", "src/api/dangling.ts");
    link(&scratch, "../api/a.ts", "src/ui/back.ts");
    link(&scratch, "loop", "src/api/loop");
    link(&scratch, "work", "../alias");

    for (path, expected) in [
        ("src/api/../ui/b.ts", "deny"),
        ("src/ui/missing/../../api/./a.ts", "silent"),
        ("src/api/folder/new.ts", "deny"),
        ("src/api/folder/../new.ts", "deny: teamplan: `src/new.ts`"),
        ("src/api/dangling.ts", "deny: teamplan: `src/ui/not-yet.ts`"),
        ("src/ui/back.ts", "silent"),
        ("../alias/src/ui/b.ts", "deny"),
        ("cafe\u{301}/menu.md", "silent"),
        (".claude/worktrees/agent-1/src/api/a.ts", "silent"),
        (
            ".claude/worktrees/agent-1/src/ui/b.ts",
            "deny: teamplan: `src/ui/b.ts`",
        ),
    ] {
        assert_decides(&scratch, &write_event(&scratch, "api", path), expected);
    }

    assert!(
        hook(&scratch, &write_event(&scratch, "api", "src/api/loop"))
            .failure(2)
            .contains("form a loop")
    );
}

#[test]
fn a_worktree_teammate_is_known_by_its_type_and_kept_in_its_worktree() {
    let scratch = repo();
    for worktree in [
        ".claude/worktrees/agent-1",
        "../linked",
        ".git/teamplan/tree",
    ] {
        scratch.git(&["worktree", "add", "-q", "--detach", worktree]);
        for (path, expected) in [
            (format!("{worktree}/src/api/client.ts"), "silent"),
            (
                "src/ui/b.ts".to_owned(),
                "deny: teamplan: `src/ui/b.ts` belongs to `ui`. Write it only in your own",
            ),
            (
                format!("{worktree}/src/api/a.ts"),
                "deny: teamplan: `src/api/a.ts` belongs to `api`. You are `ui`",
            ),
            (
                "src/api/client.ts".to_owned(),
                "deny: teamplan: `src/api/client.ts` belongs to `api` and `ui`. Write it only in your own",
            ),
        ] {
            let mut event = write_event(&scratch, "general-purpose", &path);
            event["cwd"] = json!(scratch.root.join(worktree));
            assert_decides(&scratch, &event, expected);
        }

        let mut sharing = write_event(&scratch, "api", "src/api/client.ts");
        sharing["cwd"] = json!(scratch.root.join(worktree));
        assert_decides(&scratch, &sharing, "silent");
    }
}

#[test]
fn only_the_lead_spawns_and_only_the_roster() {
    let scratch = repo();
    for (caller, input, expected) in [
        ("", json!({"name": "api", "model": "opus"}), "silent"),
        ("", json!({"name": "api", "subagent_type": "api"}), "silent"),
        (
            "",
            json!({"name": "scout", "subagent_type": "explore", "model": "sonnet"}),
            "silent",
        ),
        (
            "",
            json!({"name": "ui", "model": "sonnet", "isolation": "worktree"}),
            "silent",
        ),
        ("", json!({"subagent_type": "Explore"}), "silent"),
        ("", json!({"subagent_type": "scout"}), "silent"),
        (
            "",
            json!({"subagent_type": "api"}),
            "deny: teamplan: an agent of type `api` needs a `name`",
        ),
        (
            "",
            json!({"isolation": "worktree"}),
            "deny: teamplan: an agent in a worktree needs a `name`",
        ),
        (
            "",
            json!({"name": "extra"}),
            "deny: teamplan: `extra` is not on the roster of `t`. Spawn `api`, `ui` or `scout`.",
        ),
        (
            "",
            json!({"name": "api"}),
            "deny: teamplan: the plan gives `api` `model: opus`.",
        ),
        (
            "",
            json!({"name": "api", "subagent_type": "api", "model": "haiku"}),
            "deny: teamplan: the plan gives `api` `model: opus`.",
        ),
        (
            "",
            json!({"name": "scout", "model": "sonnet"}),
            "deny: teamplan: the plan gives `scout` `subagent_type: Explore`.",
        ),
        (
            "",
            json!({"name": "ui", "model": "sonnet"}),
            "deny: teamplan: the plan gives `ui` `isolation: worktree`.",
        ),
        (
            "",
            json!({"name": "api", "model": "opus", "isolation": "worktree"}),
            "deny: teamplan: the plan gives `api` no `isolation`.",
        ),
        (
            "api",
            json!({"subagent_type": "Explore"}),
            "deny: teamplan: only the lead starts agents",
        ),
    ] {
        assert_decides(
            &scratch,
            &tool_use(&scratch, caller, "Agent", input),
            expected,
        );
    }
}

fn complete(scratch: &Scratch, subject: &str, teammate: Option<&str>, description: &str) -> Run {
    let event = json!({"hook_event_name": "TaskCompleted", "task_id": "7", "task_subject": subject, "teammate_name": teammate, "task_description": description});
    hook(scratch, &event)
}

#[test]
fn a_task_stays_open_until_its_verify_passes() {
    let scratch = repo();
    let reason = complete(&scratch, "Build it", Some("api"), "").failure(2);
    assert!(
        reason.starts_with("teamplan: task `a` stays open")
            && reason.ends_with("4999\n5000\n")
            && reason.len() < 5000,
        "{reason}"
    );
    assert_eq!(complete(&scratch, "Build it", None, "").code, 2);
    assert_eq!(
        complete(&scratch, "Renamed", Some("ui"), "Build it\n\nPlan task: a").code,
        2
    );
    assert_eq!(complete(&scratch, "Build it", Some("ui"), "").success(), "");
    assert_eq!(
        complete(&scratch, "Not in the plan", Some("api"), "").success(),
        ""
    );
    assert!(
        complete(&scratch, "Wait", None, "")
            .failure(2)
            .contains("was stopped after 100ms")
    );

    scratch.write("built", "");
    assert_eq!(
        complete(&scratch, "Build it", Some("api"), "").success(),
        ""
    );
}

fn event_from_api(scratch: &Scratch, name: &str, input: Value) -> String {
    tool_use(scratch, "api", name, input).to_string()
}

#[test]
fn whatever_cannot_be_judged_is_denied() {
    let scratch = repo();
    let fine = write_event(&scratch, "api", "src/api/a.ts").to_string();
    for (event, cause) in [
        (String::new(), "not a hook event"),
        ("{}".to_owned(), "missing field `hook_event_name`"),
        (r#"["PreToolUse"]"#.to_owned(), "not a hook event"),
        (
            r#"{"hook_event_name": "PreToolUse"}"#.to_owned(),
            "no `tool_name`",
        ),
        (
            r#"{"hook_event_name": "TaskCompleted"}"#.to_owned(),
            "no `task_subject`",
        ),
        (
            event_from_api(&scratch, "Write", json!({"file_path": 3})),
            "no `file_path`",
        ),
        (
            event_from_api(&scratch, "Agent", Value::Null),
            "no `tool_input`",
        ),
    ] {
        let error = scratch.pipe(&["guard", FILE], &event).failure(2);
        assert!(
            error.contains("denies this call") && error.contains(cause),
            "{error}"
        );
    }

    assert!(
        scratch
            .pipe(&["guard", "-"], &fine)
            .failure(2)
            .contains("reads the plan from a file")
    );
    assert!(
        scratch
            .pipe(&["guard", "gone.team.yaml"], &fine)
            .failure(2)
            .contains("cannot read `gone.team.yaml`")
    );
    assert!(
        scratch
            .pipe(&["guard", FILE, "--teammate", "apo"], &fine)
            .failure(2)
            .contains("`apo` is not a teammate")
    );

    scratch.write(FILE, PLAN.replace("src/ui/**", "../ui"));
    assert!(
        scratch
            .pipe(&["guard", FILE], &fine)
            .failure(2)
            .contains("t.team.yaml:7:55: error[bad-path]")
    );
}

fn printed(scratch: &Scratch, what: &str) -> Value {
    scratch
        .run(&["guard", "my plans/it's $t.yaml", "--print", what])
        .json()
}

fn run_from_home(scratch: &Scratch, event: &str, command: &str) -> Run {
    Run::of(
        scratch
            .command("sh")
            .args(["-c", command])
            .current_dir(&scratch.home),
        event,
    )
}

#[test]
fn the_printed_settings_run_the_guard_from_any_folder() {
    let scratch = Scratch::repo(&[("my plans/it's $t.yaml", PLAN)]);
    let settings = printed(&scratch, "settings");
    assert_eq!(
        (&settings["teammateMode"], &settings["worktree"]["baseRef"]),
        (&json!("in-process"), &json!("head"))
    );
    assert!(
        settings["hooks"]["TaskCompleted"][0]["hooks"][0]["timeout"]
            .as_u64()
            .unwrap()
            > 600
    );

    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    let event = write_event(&scratch, "api", "my plans/it's $t.yaml").to_string();
    assert!(
        decision(run_from_home(&scratch, &event, command))
            .contains("is protected by `my plans/it's $t.yaml`")
    );
    assert_eq!(
        run_from_home(&scratch, &event, &format!("/gone{command}")).code,
        2
    );

    let agents = printed(&scratch, "agents");
    assert_eq!(
        (&agents["api"]["model"], &agents["api"]["tools"]),
        (&json!("opus"), &Value::Null)
    );
    assert_eq!(
        agents["scout"]["tools"],
        json!(["Read", "Grep", "Glob", "WebFetch", "WebSearch"])
    );
}

fn agent_file(name: &str, fields: &str) -> String {
    format!("---\nname: {name}\ndescription: Helps\n{fields}\n---\nBe {name}.\n")
}

fn copied_fields(agents: &Value, name: &str) -> Value {
    json!(["prompt", "tools", "disallowedTools", "memory"].map(|key| &agents[name][key]))
}

#[test]
fn a_custom_agent_keeps_its_definition_under_the_teammates_name() {
    let scratch = Scratch::repo(&[
        (
            FILE,
            "{team_name: t, teammates: [{name: a, subagent_type: brief}, {name: b, subagent_type: wary}]}",
        ),
        (
            ".claude/agents/1.md",
            &agent_file("brief", "tools: Read, Grep"),
        ),
        (
            ".claude/agents/2.md",
            &agent_file("wary", "disallowedTools: Write, Edit\nmemory: project"),
        ),
    ]);
    let agents = scratch.run(&["guard", FILE, "--print", "agents"]).json();

    assert_eq!(
        copied_fields(&agents, "a"),
        json!([
            "Be brief.\n\nYou are `a`, a teammate on the team `t`.",
            ["Read", "Grep"],
            null,
            null
        ])
    );
    assert_eq!(
        copied_fields(&agents, "b"),
        json!([
            "Be wary.\n\nYou are `b`, a teammate on the team `t`.",
            null,
            ["Write", "Edit"],
            "project"
        ])
    );
}

#[test]
fn worktree_teammates_of_one_type_are_spawned_under_their_own_names() {
    let scratch = Scratch::repo(&[(
        FILE,
        &PLAN
            .replace("model: opus", "isolation: worktree")
            .replace(", subagent_type: Explore", ""),
    )]);

    assert_decides(
        &scratch,
        &tool_use(
            &scratch,
            "",
            "Agent",
            json!({"name": "scout", "model": "sonnet"}),
        ),
        "silent",
    );

    for (agent_type, expected) in [
        (
            "general-purpose",
            "deny: teamplan: the plan gives `ui` `subagent_type: ui`",
        ),
        ("ui", "silent"),
    ] {
        let input = json!({"name": "ui", "subagent_type": agent_type, "model": "sonnet", "isolation": "worktree"});
        assert_decides(&scratch, &tool_use(&scratch, "", "Agent", input), expected);
    }
}

#[test]
fn the_rest_of_the_checkout_is_closed_to_a_team_below_its_top() {
    let scratch = repo();
    for (caller, path, expected) in [
        ("api", "README.md", "deny"),
        ("", "README.md", "silent"),
        ("api", "../x", "silent"),
    ] {
        let event = write_event(&scratch, caller, path).to_string();
        assert!(
            decision(scratch.pipe(&["guard", FILE, "--root", "src"], event)).starts_with(expected),
            "{path}"
        );
    }
}
