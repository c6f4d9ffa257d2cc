//! Runs in which `b` works on a stand-in for Codex, which plays back what the real program printed.

use serde_json::json;

use super::*;

const MIXED: &str =
    "teammates: [{name: a, exclusive_write: a/}, {name: b, runtime: codex, exclusive_write: b/}]";

/// `work` is a shell script, in which `$STREAMS` is the folder of the recordings.
fn run_with_codex(team: &Team, version: &str, work: &str) -> Run {
    let program = team.home.join("codex");
    let script =
        format!("#!/bin/sh\n[ \"$1\" = --version ] && exec echo codex-cli {version}\n{work}\n");
    team.write(&program, script);
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();

    let mut shell = team.shell();
    shell.env("CODEX_BIN", program);
    shell.env("STREAMS", project_path("tests/streams/codex"));
    Run::of(shell.arg("run.sh"), "")
}

#[test]
fn a_program_that_is_missing_or_too_old_is_named_before_any_task_starts() {
    let team = Team::new(&[PRIVATE, MIXED, PAIR]);
    let install = "`npm install -g @openai/codex`";

    let mut shell = team.shell();
    shell.env("CODEX_BIN", team.home.join("nowhere"));
    shell.args(["-c", r#""$TEAMPLAN_BIN" run t.team.yaml"#]);
    let missing = Run::of(&mut shell, "").stderr;
    assert!(
        missing.contains("cannot be run") && missing.contains(install),
        "{missing}"
    );

    let old = run_with_codex(&team, "0.20.0", "").stderr;
    assert!(
        old.contains("is Codex 0.20.0") && old.contains(install),
        "{old}"
    );
    assert_eq!(team.started(), "");
}

#[test]
fn a_priced_call_has_a_cost_and_a_huge_line_is_skipped() {
    let team = Team::new(&[PRIVATE, MIXED, PAIR]);
    team.write(
        "teamplan.toml",
        "[prices]\ncodex = { input = 100, output = 1000 }\n",
    );
    team.emit(&[PRIVATE, MIXED, PAIR]).success();

    let work =
        r#"mkdir b; echo two >b/two; head -c 9000000 /dev/zero; echo; cat "$STREAMS/done.jsonl""#;
    let closing = run_with_codex(&team, "0.177.3", work).stdout;
    assert!(
        closing.contains("2 of 2 done") && closing.contains("$0.60"),
        "{closing}"
    );
    assert_eq!(team.landed(), "a/one b/two");
}

#[test]
fn exit_code_0_is_no_success_without_the_end_of_the_stream() {
    let team = Team::new(&[PRIVATE, MIXED, PAIR]);
    let work = r#"mkdir -p b; echo two >b/two; cat "$STREAMS/stopped.jsonl""#;

    let progress = run_with_codex(&team, "0.177.3", work).stderr;
    assert!(
        progress.contains("`two` failed: Codex printed"),
        "{progress}"
    );
    assert_eq!(team.landed(), "a/one");
}

#[test]
fn settings_that_cannot_be_read_or_kept_stop_the_run_before_any_call() {
    for (file, text) in [
        (".claude/settings.json", r#"{"permissions": {"deny": ["#),
        (
            ".claude/settings.json",
            r#"{"permissions": {"deny": "Bash"}}"#,
        ),
        (".codex/config.toml", "sandbox_mode = "),
        (".codex/config.toml", r#"sandbox_mode = "read-only""#),
    ] {
        let team = Team::new(&[PRIVATE, MIXED, PAIR]);
        team.write(team.home.join(file), text);

        assert_says(&run_with_codex(&team, "0.177.3", "").failure(2), &[file]);
        assert_eq!(team.started(), "");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_login_that_the_fence_would_break_is_named_at_once() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.write(
        team.home.join(".claude/.credentials.json"),
        r#"{"claudeAiOauth": {}}"#,
    );
    let run_old_client = |option: &str| {
        let mut shell = team.shell();
        shell.env("STAND_IN_VERSION", "2.1.74");
        Run::of(shell.args(["run.sh", option]), "")
    };

    assert_says(
        &run_old_client("--wait").failure(2),
        &[".claude.lock", "--no-fence"],
    );
    assert_eq!(team.started(), "");
    run_old_client("--no-fence").success();
}

#[test]
fn a_denial_is_told_once_and_while_the_agent_still_works() {
    let call = json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "go vet ./..."}});
    let lines = [
        json!({"type": "assistant", "message": {"content": [call]}}),
        json!({"type": "system", "subtype": "permission_denied", "tool_use_id": "1", "message": "don't ask mode"}),
    ];
    let result = json!({"is_error": false, "permission_denials": [{"tool_use_id": "1", "tool_name": "Bash"}]});

    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.write(
        team.home.join("stream"),
        format!("{}\n{}\n", lines[0], lines[1]),
    );
    let events = team.root.join(".git/teamplan/t/events.jsonl");
    let wait = format!("await 'grep -q denied \"{}\"'", events.display());
    team.part(
        "one",
        &format!("cat ~/stream; {wait}; write a/one; echo '{result}'; exit"),
    );

    let printed = team.go(&["--format", "json"]).success();
    let events = printed
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let rules: Vec<Value> = events
        .filter(|it| it["event"] == "denied")
        .map(|it| it["rules"].clone())
        .collect();
    assert_eq!(rules, [json!(["Bash(go vet *)"])]);
}
