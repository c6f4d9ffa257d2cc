//! What starts when, what the client is given, and how a run closes.

use serde_json::json;

use super::*;

#[test]
fn a_chain_runs_in_order_and_closes() {
    let team = Team::new(&["verify: test -f b/two && touch leftover", TEAMMATES, CHAIN]);
    team.part("one", "write a/one; write .agents/a.md")
        .part("two", "write b/two");
    let run = team.go(&[]);
    team.assert_ended(&run, 0, "one done, two done, three done");
    assert_eq!(team.started(), "one two three");
    assert_says(
        &run.stderr,
        &[
            "] `one` started (a, sonnet): Build one\n",
            "] `three` is done and on the branch\n",
        ],
    );

    // The lines with a cost also have a time, which varies.
    insta::assert_snapshot!(
        run.stdout
            .lines()
            .filter(|line| !line.contains('$'))
            .collect::<Vec<_>>()
            .join("\n")
    );

    assert_says(&run.stdout, &[" $0.25 ", " $0.75\n"]);
    assert_eq!(team.git(&["log", "--format=%D"]), "HEAD -> main\n");
    assert_eq!(team.uncommitted(), "?? a/one, ?? a/three, ?? b/two");
    team.assert_ended(&team.go(&[]), 0, "one done, two done, three done");
}

#[test]
fn the_script_is_this() {
    insta::assert_snapshot!(Team::new(&[TEAMMATES, CHAIN]).read("run.sh"));
}

#[test]
fn a_report_reaches_those_who_build_on_it_and_is_capped() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.part("two", "say=$(printf 'é%.0s' $(seq 9000))")
        .go(&[])
        .success();
    insta::assert_snapshot!(team.prompt("two", 1));

    let last = team.prompt("three", 1);
    assert_eq!(
        (last.matches('é').count(), last.contains("report of one")),
        (8000, true)
    );
}

#[test]
fn a_task_starts_while_an_unrelated_one_still_runs() {
    let team = Team::new(&[
        TEAMMATES,
        "tasks: [{id: slow, subject: Build, owner: a}, {id: one, subject: Build, owner: b},
                 {id: two, subject: Build, owner: b, blocked_by: one}]",
    ]);
    team.part("slow", "await 'grep -q two ~/started'");

    team.assert_ended(&team.go(&[]), 0, "slow done, one done, two done");
}

#[test]
fn one_job_runs_the_most_urgent_task_first_and_alone() {
    let team = Team::new(&[
        TEAMMATES,
        "tasks: [{id: alone, subject: Build, owner: a}, {id: needed, subject: Build, owner: b},
                 {id: last, subject: Build, owner: b, blocked_by: needed}]",
    ]);
    let run = team.go(&["--jobs", "1", "--format", "json"]);

    let mut steps = Vec::new();
    for line in run.stdout.lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        if event["event"] == "task_started" || event["event"] == "task_done" {
            steps.push(event["task"].clone());
        }
    }
    assert_eq!(
        steps,
        ["needed", "needed", "alone", "alone", "last", "last"]
    );
    assert_says(
        &team.go(&["--jobs"]).failure(2),
        &["`--jobs` needs a number"],
    );
    assert_says(&team.go(&["--jobs=0"]).failure(2), &["invalid value '0'"]);
}

fn main_options(team: &Team, task: &str) -> [String; 6] {
    [
        "--model",
        "--permission-mode",
        "--effort",
        "--tools",
        "--allowedTools",
        "--max-turns",
    ]
    .map(|name| team.option(task, name).unwrap_or_default())
}

#[test]
fn each_call_has_its_owners_model_mode_tools_and_permissions() {
    let team = Team::new(&[r#"
allowed_tools: ["Bash(npm test *)"]
teammates:
  - {name: a, model: claude-opus-5-6, effort: high, exclusive_write: ["app/[id]/", "lib/*.{c,h}"], allowed_tools: WebFetch}
  - {name: reader, subagent_type: Explore, model: haiku, mode: acceptEdits}
tasks:
  - {id: one, subject: Build, owner: a, verify: "(ls)"}
  - {id: two, subject: Research, owner: reader}"#]);
    team.part("one", "write lib/one.c")
        .go(&["--", "--max-turns", "5 or so"])
        .success();
    let rules = "Edit(/*),Edit(/*/**),WebFetch";

    assert_eq!(
        main_options(&team, "one"),
        ["claude-opus-5-6", "dontAsk", "high", "", rules, "5 or so"]
    );
    assert_eq!(
        main_options(&team, "two"),
        [
            "haiku",
            "acceptEdits",
            "",
            "Read,Grep,Glob,WebFetch,WebSearch",
            "",
            "5 or so"
        ]
    );

    let settings: Value = serde_json::from_str(&team.option("one", "--settings").unwrap()).unwrap();
    let script = format!(
        "Bash(sh '{}/.git/teamplan/t/verify/one.sh')",
        team.root.display()
    );

    let allowed = settings["permissions"]["allow"].as_array().unwrap();
    for rule in ["Bash(rm *)", "Bash(npm test *)", r"Bash(\(ls\))", &script] {
        assert!(allowed.contains(&json!(rule)), "{rule}");
    }
    assert_says(
        &team.go(&["--", "--settings={}"]).failure(2),
        &["`--settings` cannot be passed on"],
    );
}

fn hook_answer(team: &Team, hook: &str, path: &str) -> String {
    let worktree = team.worktree("one");
    let input = json!({"file_path": worktree.join(path)});
    let event = json!({"hook_event_name": "PreToolUse", "cwd": worktree, "tool_name": "Write", "tool_input": input});
    Run::of(team.command("sh").args(["-c", hook]), event.to_string()).success()
}

#[test]
fn the_guard_keeps_to_the_plan_as_it_was_at_launch() {
    let team = Team::new(&[TEAMMATES, PAIR]);
    team.go(&[]).success();
    team.write(
        PLAN,
        "{team_name: t, teammates: [{name: a, exclusive_write: '**'}]}",
    );
    let settings: Value = serde_json::from_str(&team.option("one", "--settings").unwrap()).unwrap();
    let hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();

    assert_eq!(hook_answer(&team, hook, "a/x"), "");
    assert_says(
        &hook_answer(&team, hook, "b/x"),
        &["deny", "belongs to `b`"],
    );
}

#[test]
fn a_failed_verify_is_tried_again_and_told_why() {
    let tasks = "tasks: [{id: one, subject: Build, owner: a, verify: 'cat a/needed'}]";
    let team = Team::new(&["retries: 2", TEAMMATES, tasks]);
    team.part("one", "[ $try = 1 ] || write a/needed");
    team.assert_ended(&team.go(&[]), 0, "one done");
    assert_eq!(team.started(), "one one");
    assert!(!team.prompt("one", 1).contains("tried before"));
    assert_says(
        &team.prompt("one", 2),
        &[
            "The last try failed: the verify command `cat a/needed` failed",
            "No such file",
        ],
    );
}

#[test]
fn a_failure_blocks_its_dependents_and_no_other_task() {
    let other = "  - {id: other, subject: Build, owner: b}";
    let team = Team::new(&["retries: 1", TEAMMATES, CHAIN, other]);
    team.part("one", "[ $try = 3 ] || exit 1");
    team.assert_ended(
        &team.go(&["-j", "1"]),
        1,
        "one failed, two blocked, three blocked, other done",
    );
    assert_eq!(team.started(), "one one other");
    team.assert_ended(
        &team.go(&[]),
        0,
        "one done, two done, three done, other done",
    );
    assert_eq!(team.started(), "one one other one two three");
}

#[test]
fn a_denied_call_is_reported_and_fails_nothing() {
    let team = Team::new(&[TEAMMATES, PAIR]);
    let denials = json!([{"tool_name": "Bash", "tool_input": {"command": "make"}}]);
    team.part(
        "one",
        &format!(
            "echo '{}'; exit",
            json!({"is_error": false, "permission_denials": denials})
        ),
    );
    let run = team.go(&[]);

    team.assert_ended(&run, 0, "one done, two done");
    assert_says(&run.stderr, &["`one` was denied Bash `make`"]);
    assert_says(&run.stdout, &["`Bash(make *)`, for `one`"]);
}

#[test]
fn no_task_starts_once_the_budget_is_spent() {
    let team = Team::new(&["max_cost: 0.5", TEAMMATES, CHAIN]);
    for _ in 0..2 {
        let run = team.go(&[]);
        team.assert_ended(&run, 1, "one done, two done, three waiting");
        assert_says(&run.stdout, &["The `max_cost` of $0.50 is spent"]);
    }

    team.emit(&["max_cost: 1", TEAMMATES, CHAIN]).success();
    team.assert_ended(&team.go(&[]), 0, "one done, two done, three done");
    assert_eq!(team.started(), "one two three");
    assert_says(&team.prompt("three", 1), &["report of two"]);
}

#[test]
fn a_failed_closing_verify_fails_the_run() {
    let team = Team::new(&["verify: echo broken; false", TEAMMATES, PAIR]);
    let run = team.go(&[]);
    team.assert_ended(&run, 1, "one done, two done");
    assert_says(&run.stdout, &["failed (exit status: 1)\n  broken\n"]);
    assert_eq!(team.uncommitted(), "");
}

#[test]
fn a_dry_run_starts_nothing_and_writes_nothing() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    assert_says(
        &team.go(&["--dry-run"]).success(),
        &["`two` (b): Build two\n  after: `one`\n", " --model sonnet "],
    );
    assert_says(&team.go(&["--help"]).success(), &["--jobs N", "--restart"]);
    assert_eq!(
        (
            team.started().as_str(),
            team.root.join(".git/teamplan").exists()
        ),
        ("", false)
    );

    assert_eq!(team.git(&["for-each-ref"]).lines().count(), 1);

    team.part("two", "exit 1").go(&[]);
    assert_says(
        &team.go(&["--dry-run"]).success(),
        &["Build one\n  skipped: done in an earlier run\n"],
    );
}

#[test]
fn what_a_run_cannot_honour_is_said_or_refused() {
    let team = Team::new(&[TEAMMATES]);
    let notes = team
        .emit(&["lead: {model: opus}", "setup: make", TEAMMATES])
        .stderr;
    assert_says(&notes, &["note: a headless run has no lead"]);

    let refused = team.emit(&[
        "teammates: [{name: a, exclusive_write: a/, mode: plan}, {name: b, exclusive_write: b/}]",
    ]);
    assert_says(&refused.failure(1), &["`a` has `mode: plan`"]);

    let direct = Run::of(
        team.shell().args([
            "-c",
            r#""$TEAMPLAN_BIN" run t.team.yaml --claude "$CLAUDE_BIN""#,
        ]),
        "",
    );

    assert_says(&direct.failure(1), &["`a` has `mode: plan`"]);
}

#[test]
fn paths_that_the_client_keeps_to_itself_are_named() {
    let team = Team::new(&[TEAMMATES]);
    let notes = team
        .emit(&[&TEAMMATES.replace("a/}", "[a/, .vscode/, '!.idea/']}")])
        .stderr;
    assert_says(
        &notes,
        &["note: Claude Code asks before each write to `.vscode/`, and"],
    );
}

#[test]
#[ignore = "slow"]
fn a_check_has_its_tasks_variables_each_time_that_it_runs() {
    let note = "echo $TEAMPLAN_TEAMMATE/$TEAMPLAN_TASK/${TEAMPLAN_SLOT:+slot}/${TEAMPLAN_PORT:+port} >>~/seen";
    for verify in [note, "sh check.sh"] {
        let team = Team::with_files(
            &[TEAMMATES, &verified(verify, verify)],
            &[("check.sh", note)],
        );
        team.assert_ended(&team.go(&["-j", "1"]), 0, BOTH_DONE);

        // Each runs before its task lands, on the result, and for evidence.
        assert_eq!(
            team.recorded("seen"),
            "a/one/slot/port\nb/two/slot/port\n".repeat(3)
        );
    }
}
