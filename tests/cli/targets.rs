//! What each format, runtime and version of the client makes of a plan, and what keeps the guard on.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::Value;

use crate::guard::{decision, write_event};
use crate::support::{BINARY, Run, Scratch};

const PLAN: &str = "t.team.yaml";
/// Records its arguments and its environment in the home folder, and as a task's agent writes a file.
const CLIENT: &str = r#"#!/bin/sh
if [ "$1" = --version ]; then echo "${CLIENT_VERSION:-2.1.358} (Claude Code)"; exit; fi
cat >/dev/null
printf '%s\n' "$@" >"$HOME/arguments"
env >"$HOME/environment"
if [ -n "$TEAMPLAN_TASK" ]; then mkdir -p a && echo $$ >a/one; fi
echo '{"type": "result", "is_error": false, "result": "Done."}'
"#;

/// A plan with `top` among its keys, and `keys` among those of its only teammate with work.
fn plan(top: &str, keys: &str) -> String {
    format!(
        "team_name: t\n{top}
teammates: [{{name: a, exclusive_write: a/, {keys}}}, {{name: b, subagent_type: Explore, runtime: claude}}]
tasks: [{{id: one, subject: Build one, owner: a}}]
allow: [{{rule: idle-teammate, reason: It stands by.}}]\n"
    )
}

fn project(plan: &str) -> Scratch {
    let scratch = Scratch::repo(&[(PLAN, plan)]);
    let client = scratch.home.join("client");
    fs::write(&client, CLIENT).unwrap();
    fs::set_permissions(&client, fs::Permissions::from_mode(0o755)).unwrap();
    scratch
}

/// The fence lets nothing be made in a folder above the worktrees, so they must not lie in the client's home.
fn state_home(scratch: &Scratch) -> PathBuf {
    scratch.home.with_file_name("state")
}

/// `teamplan run`, which finds the client by a relative `CLAUDE_BIN`.
fn run(scratch: &Scratch, variables: &[(&str, &str)], options: &[&str]) -> Run {
    let mut command = scratch.command(BINARY);
    command.args(["run", PLAN]).args(options);
    command.env("CLAUDE_BIN", "../home/client");
    command.env("XDG_STATE_HOME", state_home(scratch));
    Run::of(command.envs(variables.iter().copied()), "")
}

/// The value that the client was given for an option.
fn given(scratch: &Scratch, option: &str) -> String {
    let arguments = fs::read_to_string(scratch.home.join("arguments")).unwrap();
    let mut rest = arguments.lines().skip_while(|line| *line != option);
    rest.nth(1).expect(option).to_owned()
}

fn check(plan: &str, options: &[&str]) -> Run {
    let arguments = [&["check", "-", "--format", "short"], options].concat();
    Scratch::new().pipe(&arguments, plan)
}

#[test]
fn an_isolated_overlap_passes_where_the_target_makes_worktrees() {
    let plan = "team_name: t
teammates: [{name: a, exclusive_write: src/}, {name: b, exclusive_write: src/, isolation: worktree}]";

    for (format, client, code) in [
        ("headless", "2.1.74", 0),
        ("shell", "2.1.177", 1),
        ("shell", "2.1.358", 0),
        ("workflow", "2.1.358", 1),
        ("managed-agents", "2.1.358", 1),
    ] {
        let checked = check(plan, &["--target", format, "--client", client]);
        let emitted = project(plan).run(&["emit", PLAN, "--format", format, "--client", client]);
        assert_eq!(
            [checked.code, emitted.code],
            [code; 2],
            "{format} on {client}"
        );
    }

    let old_client = [("CLIENT_VERSION", "2.1.177")];
    run(&project(plan), &old_client, &["--dry-run"]).success();
}

#[test]
fn a_waiver_for_one_target_is_not_unused_on_another() {
    let plan = "team_name: t
timeout: 5m
teammates: [{name: a, exclusive_write: a/, mode: acceptEdits}, {name: b, exclusive_write: b/}]
allow: [{rule: client-ignores, reason: Known.}, {rule: format-ignores, reason: Known.}]";

    for options in [&[][..], &["--target", "headless"], &["--target", "shell"]] {
        check(plan, &[options, &["--strict"]].concat()).success();
    }
}

#[test]
fn an_effort_that_the_client_refuses_is_never_sent() {
    let scratch = project(&plan("", "effort: xhigh"));
    let old_client = [("CLIENT_VERSION", "2.1.74")];

    let refusal = run(&scratch, &old_client, &[]).failure(2);
    assert!(refusal.contains("has no effort `xhigh`"), "{refusal}");

    let lowered = run(&scratch, &old_client, &["--client", "2.1.74"]);
    assert!(
        lowered
            .stderr
            .contains("runs at `high`; write `high`, or plan for a newer client\n"),
        "{lowered:?}"
    );
    assert_eq!(given(&scratch, "--effort"), "high");
}

#[test]
fn a_run_asks_for_the_pinned_model_else_the_mapped_one() {
    for (keys, expected) in [
        ("model: claude-sonnet-4-5", "claude-sonnet-4-5"),
        ("model: sonnet", "house-model"),
        ("model: haiku", "haiku"),
    ] {
        let scratch = project(&plan("", keys));
        scratch.write("teamplan.toml", "models.claude.Sonnet = 'house-model'");
        scratch.run(&["check", "--fix"]).success();

        run(&scratch, &[], &[]);
        assert_eq!(given(&scratch, "--model"), expected);
    }
}

#[test]
fn nothing_in_the_environment_or_the_settings_turns_the_guard_of_a_lead_off() {
    let variables = [
        ("CLAUDE_CODE_SAFE_MODE", "1"),
        ("CLAUDE_CODE_SIMPLE", "1"),
        ("CLAUDECODE", "1"),
    ];

    let scratch = project(&plan("", ""));
    let settings = r#"{"disableAllHooks": true, "env": {"CLAUDE_CODE_SIMPLE": "1"}}"#;
    scratch.write(scratch.home.join(".claude/settings.json"), settings);
    scratch
        .run(&["emit", PLAN, "--format", "shell", "-o", "team.sh"])
        .success();

    let mut script = scratch.command("bash");
    script.arg("team.sh").envs(variables);
    script.env("TEAMPLAN_BIN", BINARY);
    script.env("XDG_STATE_HOME", state_home(&scratch));
    let run = Run::of(script.env("CLAUDE_BIN", scratch.home.join("client")), "");
    assert_eq!(run.stderr.matches("is overridden").count(), 2, "{run:?}");

    let environment = fs::read_to_string(scratch.home.join("environment")).unwrap();
    for (name, _) in variables {
        assert!(!environment.contains(name), "{name}");
    }

    let settings: Value = serde_json::from_str(&given(&scratch, "--settings")).unwrap();
    assert_eq!(settings["disableAllHooks"], false);
    assert_eq!(settings["env"]["CLAUDE_CODE_SAFE_MODE"], "0");
    assert_eq!(settings["env"]["CLAUDE_CODE_SIMPLE"], "0");
}

#[test]
fn a_new_script_notices_a_change_of_model_in_an_agent_file() {
    let scratch = project(&plan("", "subagent_type: helper"));
    let agent = "---\nname: helper\ndescription: Helps\nmodel: inherit\n---\n";
    scratch.write(".claude/agents/helper.md", agent);
    let script = scratch
        .run(&["emit", PLAN, "--format", "headless"])
        .success();
    let (_, rest) = script.split_once("--fingerprint ").unwrap();
    let options = ["--dry-run", "--fingerprint", &rest[..16]];

    run(&scratch, &[], &options).success();
    scratch.write(".claude/agents/helper.md", agent.replace("inherit", "opus"));
    assert!(
        run(&scratch, &[], &options)
            .failure(2)
            .contains("has changed")
    );
}

#[test]
fn only_a_run_takes_another_runtime() {
    let scratch = project(&plan("workspace: private", "runtime: codex"));
    for format in [
        "text",
        "json",
        "markdown",
        "shell",
        "workflow",
        "managed-agents",
    ] {
        let refusal = scratch.run(&["emit", PLAN, "--format", format]).failure(1);
        assert!(
            refusal.contains("cannot run a teammate on Codex"),
            "{refusal}"
        );
    }

    let script = scratch
        .run(&["emit", PLAN, "--format", "headless"])
        .success();
    assert!(script.contains("sonnet on codex"), "{script}");
}

#[test]
fn the_guard_of_a_run_keeps_a_task_that_has_left_its_worktree_out_of_the_checkout() {
    let scratch = project(&plan("workspace: private", ""));
    run(&scratch, &[], &[]).success();

    let state = fs::read_dir(scratch.root.join(".git/teamplan/t")).unwrap();
    let mut files = state.map(|entry| entry.unwrap().path().display().to_string());
    let frozen = files.find(|file| file.ends_with(".frozen.json")).unwrap();
    let worktree = scratch.home.join("worktree");
    scratch.git(&["worktree", "add", "--detach", worktree.to_str().unwrap()]);

    for (plan, folder, expected) in [
        (&*frozen, &scratch.root, "deny"),
        (&*frozen, &worktree, "silent"),
        // A session that the user starts as one teammate works in the checkout.
        (PLAN, &scratch.root, "silent"),
    ] {
        let event = write_event(&scratch, "", folder.join("a/new").to_str().unwrap());
        let answer = decision(scratch.pipe(&["guard", plan, "--teammate", "a"], event.to_string()));
        assert!(answer.starts_with(expected), "{plan}: {answer}");
    }
}

#[test]
fn a_teammate_is_priced_by_the_model_that_its_runtime_is_asked_for() {
    let prices = "[prices]\ngpt-large = {input = 1, output = 1}\ngemini = {input = 1, output = 1}";
    let config = format!("models.codex.sonnet = 'gpt-large'\n{prices}");

    for (keys, priced_as, has_price) in [
        ("runtime: codex", "gpt-large", true),
        ("runtime: codex, model: haiku", "codex", false),
        ("runtime: codex, model: gpt-small", "gpt-small", false),
        ("runtime: gemini", "gemini", true),
    ] {
        let scratch = Scratch::new();
        scratch.write("teamplan.toml", &config);

        let unlimited = plan("workspace: private", keys);
        let shown = scratch
            .pipe(&["show", "-", "--format", "json"], unlimited)
            .json();
        let cost = &shown["cost"]["agents"][0];
        assert_eq!(cost["model"], priced_as);
        assert_eq!(cost["dollars"].is_number(), has_price, "{keys}");

        let limited = plan("workspace: private\nmax_cost: 5", keys);
        assert_eq!(scratch.pipe(&["check", "-"], limited).code == 0, has_price);
    }
}

#[test]
fn a_plan_shown_as_yaml_keeps_its_runtimes() {
    let scratch = Scratch::new();
    let written = plan(
        "workspace: private\nruntime: opencode",
        "model: vendor/claude-opus-5",
    );
    let shown = scratch
        .pipe(&["show", "-", "--format", "yaml"], written)
        .success();

    let again = scratch
        .pipe(&["show", "-", "--format", "json"], shown)
        .json();
    let teammates = &again["teammates"];
    assert_eq!(teammates[0]["runtime"], "opencode");
    assert_eq!(teammates[0]["model"], "vendor/claude-opus-5");
    assert_eq!(teammates[1]["runtime"], "claude");
}

#[test]
fn a_mistake_in_the_models_of_the_config_is_placed() {
    for (config, message) in [
        (
            "[models.codx]",
            "1:9: there is no runtime `codx`; did you mean `codex`?",
        ),
        (
            "[models.codex]\nsonet = 'x'",
            "2:1: `sonet` is not a model's short name",
        ),
        (
            "[models.codex]\nopus = ' '",
            "2:1: `opus` needs the name of a model",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write("teamplan.toml", config);

        let error = scratch.pipe(&["check", "-"], plan("", "")).failure(2);
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_script_for_other_runtimes_needs_no_claude_code() {
    let scratch = project(&plan("workspace: private", "runtime: codex"));
    let emit = ["emit", PLAN, "--format", "headless", "-o", "team.sh"];
    scratch.run(&emit).success();

    // It stands in for teamplan too, and so records what the script hands on.
    let mut script = scratch.command("bash");
    script
        .arg("work/team.sh")
        .current_dir(scratch.root.join(".."));
    script.env("TEAMPLAN_BIN", "home/client");
    script.env("CLAUDE_BIN", "no-such-client");
    Run::of(script.env("CODEX_BIN", "home/client"), "").success();

    let environment = fs::read_to_string(scratch.home.join("environment")).unwrap();
    let absolute = format!("CODEX_BIN={}", scratch.home.join("client").display());
    assert!(environment.contains(&absolute), "{environment}");
}
