//! `run --format json`, `status`, `logs`, `report` and `clean`, and what `show` learns from a run.

use std::io::{BufRead, BufReader};

use serde_json::json;

use super::*;

/// For a part: the lines in which the client says something, and then runs a command.
fn says_and_runs(text: &str, command: &str) -> String {
    let content = json!([
        {"type": "text", "text": text},
        {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": command}},
    ]);
    let line = json!({"type": "assistant", "message": {"content": content}});
    format!("cat <<'END'\n{line}\nEND\n")
}

/// "running: one done, two running".
fn in_words(status: &Value) -> String {
    let of_run = status["status"].as_str().unwrap();
    format!("{of_run}: {}", task_statuses(status))
}

#[test]
fn json_is_one_event_on_each_line() {
    let tasks = "tasks: [{id: one, subject: Build one, owner: a, verify: test -f a/x}]";
    let team = Team::new(&[PRIVATE, "retries: 1", "verify: 'true'", TEAMMATES, tasks]);
    let talk = says_and_runs("##[error]\u{1b}[2J", "ls");
    team.part(
        "one",
        &format!("{talk}write b/stray; [ $try = 1 ] || write a/x"),
    );

    let run = team.go(&["--format", "json"]);

    for line in run.stdout.lines() {
        assert_fits_schema("events", &serde_json::from_str(line).unwrap());
    }
    for kind in
        "run_started task_started said action spent checked task_retried task_done run_ended"
            .split(' ')
    {
        assert!(
            !events(&run, kind).is_empty(),
            "no {kind} in {}",
            run.stdout
        );
    }
    assert!(!run.stdout.contains("##[") && !run.stdout.contains('\u{1b}'));
    assert_says(&run.stderr, &["1 of 1 done"]);
}

#[test]
fn status_follows_a_run_through_a_kill_and_a_failure() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    assert_says(&team.run(&["status", PLAN]).success(), &["no run"]);
    assert_eq!(
        in_words(&team.status()),
        "no_run: one waiting, two waiting, three waiting"
    );

    team.part("one", "write a/x");
    team.part(
        "two",
        &format!("{}hang", says_and_runs("Testing.", "npm test")),
    );
    let mut run = team.spawn();
    team.hung();
    wait_until(|| team.run(&["status", PLAN]).stdout.contains("Bash npm test"));
    assert_eq!(
        in_words(&team.status()),
        "running: one done, two running, three waiting"
    );
    assert_says(&team.run(&["clean", PLAN]).failure(2), &["already running"]);

    kill("KILL", &run.id().to_string());
    run.wait().unwrap();
    wait_until(|| team.status()["status"] == "stopped");
    assert_eq!(
        in_words(&team.status()),
        "stopped: one done, two stopped, three waiting"
    );

    team.part("two", "exit 3");
    team.go(&[]);
    let after = team.status();
    assert_eq!(
        in_words(&after),
        "failed: one done, two failed, three blocked"
    );
    assert_eq!(after["tasks"][0]["cost"], 0.25);
    assert_eq!(after["tasks"][2]["cost"], Value::Null);
}

#[test]
fn status_names_a_closing_check_that_outlasts_another() {
    // Each passes at once on a task's own work. At the close, the slow one waits until the test lets it go.
    let slow = "test ! -f b/two || for _ in $(seq 600); do test -f ~/go && break; sleep 0.1; done";
    let tasks = format!(
        "tasks: [{{id: one, subject: Build one, owner: a, verify: {slow:?}}},
                 {{id: two, subject: Build two, owner: b, blocked_by: one}}]"
    );
    let team = Team::new(&[PRIVATE, "verify: test -f README.md", TEAMMATES, &tasks]);
    let mut run = team.spawn();

    let events = team.root.join(".git/teamplan/t/events.jsonl");
    wait_until(|| {
        let events = fs::read_to_string(&events).unwrap_or_default();
        let mut closing = events
            .lines()
            .skip_while(|it| !it.contains("check_started"));
        closing.any(|event| event.contains(r#""checked""#))
    });
    let during = team.run(&["status", PLAN]).success();
    team.write(team.home.join("go"), "");

    assert!(run.wait().unwrap().success());
    assert_says(&during, &["checking the result: test ! -f b/two"]);
}

#[test]
fn status_needs_only_the_name_of_a_plan() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.go(&[]);

    assert_says(
        &team.run(&["status", PLAN]).success(),
        &["2 done · last run "],
    );
    assert_says(
        &team.run(&["status", "t"]).failure(2),
        &["did you mean `t.team.yaml`?"],
    );

    team.write(PLAN, "team_name: t\nteammates: oops\n");
    assert_eq!(in_words(&team.status()), "succeeded: one done, two done");

    team.write(PLAN, "<<: {team_name: other}\ntasks: []\nteam_name: t\n");
    assert_eq!(team.status()["team"], "t");

    team.write(PLAN, "team_name: ../t\npattern: A\n");
    assert_says(&team.run(&["clean", PLAN]).stderr, &["bad-name"]);
}

#[test]
fn logs_show_each_try_as_text() {
    let verify = r#"verify: 'printf "\033[31mno a/x\033[0m\n::error::oh\n"; test -f a/x'"#;
    let tasks = format!("tasks: [{{id: one, subject: Build one, owner: a, {verify}}}]");
    let team = Team::new(&[PRIVATE, "retries: 1", TEAMMATES, &tasks]);
    let talk = says_and_runs("Looking.\u{7}", "ls a");
    team.part(
        "one",
        &format!("{talk}echo '{{broken'; [ $try = 1 ] || write a/x"),
    );
    team.go(&[]).success();

    let call = |number| {
        format!(
            "Call {number}: the agent (claude, sonnet)\n  Looking.\\u{{7}}\n  ▸ Bash ls a\n  report of one\n\n\
             Call {number}: verify\n  no a/x\n  \\u{{3a}}:error::oh\n"
        )
    };
    assert_eq!(
        team.run(&["logs", PLAN, "one"]).success(),
        format!("{}\n{}", call(1), call(2))
    );
    assert_says(
        &team.run(&["logs", PLAN, "oen"]).failure(2),
        &["did you mean `one`?"],
    );

    team.go(&["--restart"]).success();
    assert_eq!(team.run(&["logs", PLAN, "one"]).success(), call(3));
}

#[test]
fn logs_follow_a_task_from_before_its_start_to_its_end() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    team.part("one", r#"await '[ -e "$HOME/begin" ]'"#);
    let talk = says_and_runs("Halfway.", "ls");
    team.part("two", &format!(r#"{talk}await '[ -e "$HOME/end" ]'"#));
    let run = team.spawn();
    wait_until(|| team.started() == "one");

    let mut logs = team.command(BINARY);
    logs.args(["logs", PLAN, "two", "--follow"]);
    let mut logs = logs.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(logs.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);

    team.write(team.home.join("begin"), "");
    assert!(lines.any(|line| line == "  Halfway."));
    team.write(team.home.join("end"), "");
    assert_eq!(lines.last().unwrap(), "  report of two");

    assert!(logs.wait().unwrap().success());
    assert!(run.wait_with_output().unwrap().status.success());
}

#[test]
fn the_report_has_each_tasks_work_and_keeps_its_words_as_text() {
    let goal = "description: Add <b>login</b> | [now](x)";
    let tasks = "tasks: [{id: one, subject: Build one, owner: a, verify: test -f a/x}]";
    let team = Team::new(&[
        PRIVATE,
        "unowned: grant",
        "verify: 'true'",
        goal,
        TEAMMATES,
        tasks,
    ]);
    team.part(
        "one",
        r"write a/x; write b/stray; write new.txt; say='```\n<script>x</script>'",
    );
    team.go(&[]).success();

    let markdown = team.run(&["report", PLAN]).success();
    assert_says(
        &markdown,
        &[
            r"Add \<b\>login\</b\> \| \[now\](x)",
            "1 of 1 task done, on the branch `teamplan/t`",
            "cost: $0.25",
            "`true` passed.",
            "## one: Build one\n\n````text\n```\n<script>x</script>\n````\n",
            "- Files: `a/x`, `new.txt`\n",
            "- Check: `test -f a/x` passed\n",
            "- Granted `new.txt`",
            "as outside its paths: `b/stray`\n",
        ],
    );

    let page = team.run(&["report", PLAN, "--format", "html"]).success();
    assert_says(
        &page,
        &[
            "<h2>The run</h2>",
            "title=\"one: done, ",
            "against 20m planned",
        ],
    );
    assert!(!page.contains("<b>login") && !page.contains("<script>x"));
}

#[test]
fn clean_spares_work_that_has_not_landed_and_never_drops_a_commit() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.part("one", "write a/x");
    team.part("two", "write b/half; exit 1");
    team.go(&[]);
    let worktree = team.worktree("two");
    let logs = team.root.join(".git/teamplan/t/logs");

    let said = team.run(&["clean", PLAN]).success();
    assert_says(
        &said,
        &["Spared the work of task `two`", "Removed 1 worktree"],
    );
    assert!(worktree.join("b/half").exists());
    assert!(logs.join("two").exists());
    assert!(!logs.join("one").exists());

    let there = worktree.to_str().unwrap();
    team.git(&["-C", there, "add", "."]);
    team.git(&["-C", there, "commit", "--message", "By hand"]);
    team.run(&["clean", PLAN, "--force"]).success();

    assert!(!worktree.exists() && !logs.exists());
    assert_says(
        &team.run(&["clean", PLAN]).success(),
        &["nothing more to remove"],
    );
    assert_eq!(team.git(&["worktree", "list"]).lines().count(), 1);
    assert_eq!(team.kept_file("cleaned", "b/half"), "two\n");
    assert_says(&team.run(&["report", PLAN]).success(), &["report of one"]);

    team.part("two", "write b/y");
    team.go(&[]).success();
    assert_eq!(team.landed(), "a/x b/y");
}

#[test]
fn show_learns_times_and_costs_from_a_finished_run() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    let planned = team.run(&["show", PLAN, "--format", "json"]).json();
    assert_eq!(planned["cost"]["agents"][2]["dollars"], 0.0, "no lead");
    team.go(&[]).success();

    assert_says(
        &team.run(&["show", PLAN]).success(),
        &["learned from 2 tasks of 1 finished run"],
    );

    // No test can wait for minutes, so the times come from a state that an earlier release could have saved.
    let call = json!({"runtime": "claude", "model": "sonnet", "folder": "", "logs": "logs/one/1"});
    let done =
        |seconds| json!({"stage": "done", "seconds": seconds, "cost": 0.25, "calls": [call]});
    let state = json!({"version": 2, "baseline": {}, "tasks": {"one": done(60), "two": done(240)}});
    fs::remove_dir_all(team.root.join(".git/teamplan")).unwrap();
    team.write(".git/teamplan/t/run.json", state.to_string());

    let tasks = "tasks:
  - {id: one, subject: As before, owner: a}
  - {id: new, subject: Harder, owner: b, complexity: high}
  - {id: two, subject: Stated, owner: a, estimate: 9m}";
    team.write(PLAN, format!("team_name: t\n{TEAMMATES}\n{tasks}\n"));
    let shown = team.run(&["show", PLAN, "--format", "json"]).json();
    assert_fits_schema("show", &shown);

    let lengths = |shown: &serde_json::Value| {
        let tasks = shown["tasks"].as_array().unwrap().iter();
        let seconds = |task: &serde_json::Value, key: &str| task[key].as_u64().unwrap();
        Vec::from_iter(tasks.map(|it| seconds(it, "end_seconds") - seconds(it, "start_seconds")))
    };
    assert_eq!(lengths(&shown), [60, 480, 540]);
    assert_eq!(shown["cost"]["agents"][0]["dollars"], 1.0);
    assert_says(
        &team.run(&["show", PLAN]).success(),
        &["learned from 2 tasks of 1 finished run"],
    );

    let unlearned = team
        .run(&["show", PLAN, "--format", "json", "--no-repo"])
        .json();
    assert_eq!(lengths(&unlearned), [20 * 60, 40 * 60, 9 * 60]);
    assert_eq!(
        team.run(&["show", PLAN, "--format", "yaml"])
            .success()
            .matches("estimate")
            .count(),
        1
    );
}

#[test]
fn every_change_is_an_event_in_the_state_folder() {
    let team = Team::new(&[PRIVATE, TEAMMATES, &verified("true", "false")]);
    team.part("one", "write a/one").go(&["-j", "1"]);

    let mut names = Vec::new();
    for line in team.read(".git/teamplan/t/events.jsonl").lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        names.push(event["event"].as_str().unwrap().to_owned());
    }
    names.retain(|name| name.starts_with("run_") || name.starts_with("task_") || name == "checked");
    assert_eq!(
        names.join(" "),
        "run_started task_started checked task_done task_started checked task_failed run_ended"
    );
}

#[test]
fn the_total_cost_keeps_a_task_that_the_plan_has_lost() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.part("two", "exit 1").go(&[]);
    let before = team.status()["cost"].clone();
    assert_eq!(before, 0.25);

    let only_two = "tasks: [{id: two, subject: Build two, owner: b}]";
    team.emit(&[PRIVATE, TEAMMATES, only_two]);
    team.go(&[]);
    assert_eq!(team.status()["tasks"].as_array().unwrap().len(), 1);
    assert_eq!(team.status()["cost"], before);
}
