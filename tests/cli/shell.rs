//! The `shell` script, and with it the checks that both scripts make, against a client that records its arguments.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{BINARY, Run, Scratch, project_path};

const PLAN: &str = "team_name: t
lead: {model: opus, agent_type: general-purpose}
allowed_tools: ['Bash(make a, b)']
teammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/}]
";

struct Team(Scratch);

impl Team {
    fn new(files: &[(&str, &str)], options: &[&str]) -> Self {
        let team = Self(Scratch::repo(files));
        team.0
            .run(
                &[
                    &["emit", files[0].0, "--format", "shell", "-o", "team.sh"],
                    options,
                ]
                .concat(),
            )
            .success();
        team.client("echo '2.1.358 (Claude Code)'");
        team
    }

    fn of(plan: &str) -> Self {
        Self::new(&[("t.team.yaml", plan)], &[])
    }

    /// Installs a client that answers `--version` with a command, and else prints its folder and its arguments.
    fn client(&self, version: &str) {
        let file = self.0.home.join("the client");
        let script = format!("#!/bin/sh\nif [ \"$1\" = --version ]; then {version}; exit; fi\n");
        fs::write(&file, script + "printf '%s\\0' \"$(pwd -P)\" \"$@\"\n").unwrap();
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn start_at(&self, script: &Path, folder: &Path, arguments: &[&str]) -> Run {
        let mut command = self.0.command(script);
        command
            .env("TEAMPLAN_BIN", BINARY)
            .env("CLAUDE_BIN", self.0.home.join("the client"))
            .env("BASH_COMPAT", "32");
        Run::of(command.current_dir(folder).args(arguments), "")
    }

    fn start(&self, arguments: &[&str]) -> Run {
        self.start_at(&self.0.root.join("team.sh"), &self.0.root, arguments)
    }

    /// What the hook in a launch's settings says of a write.
    fn guard(&self, launch: &[String], name: &str, path: &str) -> Run {
        let settings: Value = serde_json::from_str(&launch[3]).unwrap();
        let hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap();
        let input = json!({"file_path": Path::new(&launch[0]).join(path)});
        let event = json!({"hook_event_name": "PreToolUse", "agent_type": name, "tool_name": "Write", "tool_input": input});
        Run::of(self.0.command("sh").args(["-c", hook]), event.to_string())
    }
}

/// The client's folder, then its arguments.
fn launched(run: Run) -> Vec<String> {
    run.success()
        .split_terminator('\0')
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_lead_gets_the_runbook_the_guard_and_what_follows_the_dashes() {
    let team = Team::of(PLAN);
    let launch = launched(team.start(&["--", "--verbose", "two words", "--help"]));
    assert!(
        launch[1].starts_with("# Runbook for the team `t`")
            && launch[1].contains("\"subagent_type\": \"a\"")
    );
    assert_eq!([&launch[2], &launch[4]], ["--settings", "--agents"]);
    assert_eq!(
        serde_json::from_str::<Value>(&launch[5]).unwrap()["b"]["model"],
        "sonnet"
    );

    let own = [
        "--model=opus",
        "--agent=general-purpose",
        "--allowedTools=Bash(make a, b)",
    ];

    assert_eq!(
        launch[6..],
        [own, ["--verbose", "two words", "--help"]].concat()
    );
    assert_eq!(
        team.0.git(&["status", "--porcelain", "--ignored"]),
        "?? team.sh\n"
    );
}

#[test]
fn help_and_a_dry_run_start_nothing_and_write_nothing() {
    let team = Team::of(PLAN);
    assert!(
        team.start(&["--help"])
            .success()
            .starts_with("Usage: team.sh [--dry-run] [-- CLAUDE-CODE-ARGUMENTS]\n")
    );

    let shown = team.start(&["--dry-run"]).success();
    assert!(shown.contains("--model=opus") && shown.contains("# Runbook") && !shown.contains('\0'));
    assert!(
        team.start(&["--verbose"])
            .failure(2)
            .contains("unknown argument `--verbose`")
    );
    assert!(!team.0.root.join(".git/teamplan").exists());
}

#[test]
fn it_runs_from_any_folder_of_a_clone_with_other_line_ends() {
    let files = [
        ("app/plans/t.team.yaml", PLAN),
        ("app/own.toml", "max_teammates = 4\n"),
        ("docs/x", ""),
    ];
    let team = Team::new(&files, &["--root", "app", "--config", "app/own.toml"]);
    team.0.commit();
    let clone = team.0.home.join("a clone's $HOME");
    team.0.git(&["clone", "-q", ".", clone.to_str().unwrap()]);
    fs::write(
        clone.join(files[0].0),
        format!("\u{feff}{}", PLAN.replace('\n', "\r\n")),
    )
    .unwrap();

    for folder in [&clone.join("docs"), &team.0.home] {
        let launch = launched(team.start_at(&clone.join("team.sh"), folder, &[]));
        assert_eq!(Path::new(&launch[0]), clone.join("app"));
        assert_eq!(team.guard(&launch, "a", "a/x").success(), "");
        assert!(
            team.guard(&launch, "a", "b/x")
                .success()
                .contains("belongs to `b`")
        );
    }

    assert!(clone.join(".git/teamplan/t").is_dir());
}

#[test]
fn later_edits_stop_the_next_launch_and_do_not_reach_the_running_guard() {
    let pattern = "id = 'P'\nslug = 'own'\nuse_when = 'Ever'\nsize = {min = 2, max = 2}
        roles = [{name = 'a', exclusive_write = ['a/']}, {name = 'b', subagent_type = 'helper'}]";
    let agent = "---\nname: helper\ndescription: Helps\ntools: Read\n---\n";
    let plan = "team_name: t\npattern: P\nprotected: [a/secret/]\n";
    let config = "max_teammates = 4";
    let files = [
        ("t.team.yaml", plan),
        ("teamplan.toml", config),
        (".teamplan/patterns/p.toml", pattern),
        (".claude/agents/h.md", agent),
    ];
    let edits = [
        (plan.replace("secret", "other"), "a", "a/secret/x"),
        ("protected = []".to_owned(), "a", "a/MEMORY.md"),
        (pattern.replace("'a/'", "'a/', 'c/'"), "a", "c/x"),
        (agent.replace("Read", "Write"), "b", ".agents/b.md"),
    ];
    let team = Team::new(&files, &[]);
    let launch = launched(team.start(&[]));

    for ((file, text), (edited, name, path)) in files.into_iter().zip(edits) {
        team.0.write(file, edited);
        assert!(
            team.guard(&launch, name, path)
                .success()
                .contains("\"deny\""),
            "{file}"
        );
        assert!(
            team.start(&[])
                .failure(2)
                .contains("has changed since this script was emitted"),
            "{file}"
        );

        team.0.write(file, text);
    }

    for (file, _) in files {
        fs::remove_file(team.0.root.join(file)).unwrap();
    }
    assert_eq!(team.guard(&launch, "a", "a/x").success(), "");
    assert!(
        team.start(&[])
            .failure(2)
            .contains("cannot find the plan `./t.team.yaml`")
    );

    let copy = fs::read_dir(team.0.root.join(".git/teamplan/t"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    fs::write(
        &copy,
        fs::read_to_string(&copy)
            .unwrap()
            .replacen("\"version\":1", "\"version\":2", 1),
    )
    .unwrap();
    let refusal = team.guard(&launch, "a", "a/x");

    assert!(
        refusal.code == 2 && refusal.stderr.contains("reads version 1, not 2"),
        "{refusal:?}"
    );
}

#[test]
fn a_client_that_cannot_run_the_plan_is_refused() {
    let team = Team::of(&PLAN.replace("name: a,", "name: a, effort: low,"));
    for (version, reason) in [
        (
            "echo 2.1.177",
            "is 2.1.177, which speaks another dialect; emit it again with `--client 2.1.177`",
        ),
        ("echo 2.1.250", "which ignores `effort`"),
        ("echo rubbish", "printed `rubbish`, which is no version"),
        ("echo broken; exit 3", "failed (exit status: 3): `broken`"),
    ] {
        team.client(version);
        let error = team.start(&["--dry-run"]).failure(2);
        assert!(error.contains(reason), "{error}");
    }

    team.client("echo 'A wrapper speaks'; echo '2.2.0 (Claude Code)'");
    team.start(&[]).success();
    fs::remove_file(team.0.home.join("the client")).unwrap();
    assert!(
        team.start(&[])
            .failure(2)
            .contains("install it, or set `CLAUDE_BIN` to it")
    );
}

#[test]
#[ignore = "slow"]
fn a_client_that_hangs_is_given_up_on() {
    let team = Team::of(PLAN);
    team.client("sleep 600");
    assert!(team.start(&[]).failure(2).contains("gave no answer"));
}

#[test]
fn worktrees_need_a_clean_tree() {
    let team = Team::of(&PLAN.replace("name: a,", "name: a, isolation: worktree,"));
    team.0
        .git(&["worktree", "add", "-q", ".claude/worktrees/kept"]);
    assert!(launched(team.start(&[]))[3].contains(r#""worktree":{"baseRef":"head"}"#));

    team.0.write("mine.txt", "");
    assert!(
        team.start(&[])
            .failure(2)
            .ends_with("needs a clean tree; commit, stash or remove `mine.txt`\n")
    );
}

#[test]
fn hostile_text_reaches_the_client_unchanged_and_runs_nothing() {
    let plan = fs::read_to_string(project_path("tests/formats/hostile.team.yaml")).unwrap();
    let file = "-it's $(touch ran)\n`touch ran`.team.yaml";
    let team = Team::new(&[(&format!("./{file}"), &plan)], &[]);
    team.start(&["--dry-run"]).success();
    let launch = launched(team.start(&[]));
    let sequence = team
        .0
        .pipe(&["emit", "-", "--format", "json"], &plan)
        .json();
    let blocks = launch[1]
        .split("\n```json\n")
        .skip(1)
        .map(|block| block.split_once("\n```\n").unwrap().0);
    let calls: Vec<Value> = blocks
        .map(|block| serde_json::from_str(block).unwrap())
        .collect();

    assert_eq!(calls[0], sequence["steps"][1]["input"]);
    let text = calls[0]["subject"].as_str().unwrap();
    assert!(
        text.contains("\nEND_OF_TEXT\n") && calls[4]["prompt"].as_str().unwrap().contains(text)
    );
    assert_eq!(
        launch[7],
        r#"--allowedTools=Bash(echo '$(touch ran)' `touch ran` "x" \)"#
    );
    assert_eq!(team.0.git(&["status", "--porcelain"]), "?? team.sh\n");
}

#[test]
fn a_long_runbook_goes_in_a_file_and_long_definitions_are_refused() {
    let long = "word ".repeat(30_000);
    let team = Team::of(&format!("{PLAN}description: {long}"));
    let launch = launched(team.start(&[]));
    assert!(
        fs::read_to_string(launch[1].split_once("follow it: ").unwrap().1)
            .unwrap()
            .contains(long.trim())
    );

    team.0.write(
        "t.team.yaml",
        PLAN.replace("name: a,", &format!("name: a, description: {long},")),
    );
    assert!(
        team.0
            .run(&["emit", "t.team.yaml", "--format", "shell"])
            .failure(2)
            .contains("from one argument")
    );
    assert!(
        team.0
            .pipe(&["emit", "-", "--format", "shell"], PLAN)
            .failure(2)
            .contains("standard input")
    );
}

#[test]
fn nothing_starts_with_the_guard_turned_off() {
    let team = Team::of(PLAN);
    for argument in ["--bare", "--safe-mode", "--settings={}"] {
        assert!(
            team.start(&["--", argument])
                .failure(2)
                .contains("cannot be passed on")
        );
    }

    team.0.write(
        team.0.home.join(".claude/settings.json"),
        r#"{"disableAllHooks": true}"#,
    );
    let run = team.start(&[]);
    assert!(
        run.code == 0 && run.stderr.contains("is overridden for this team"),
        "{run:?}"
    );

    team.0.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": false}"#,
    );
    team.start(&[]).success();
}

#[test]
fn what_a_copied_agent_goes_without_is_named() {
    let agent =
        "---\nname: wary\ndescription: Helps\ntools: Read\nmaxTurns: 3\nskills: [review]\n---\n";
    let plan = PLAN.replace(
        "{name: b, exclusive_write: b/}",
        "{name: b, subagent_type: wary}",
    );
    let scratch = Scratch::repo(&[
        ("app/t.team.yaml", &plan),
        (".claude/agents/wary.md", agent),
    ]);
    let run = scratch.run(&[
        "emit",
        "app/t.team.yaml",
        "--root",
        "app",
        "--format",
        "shell",
    ]);

    assert!(
        run.stderr
            .contains("copies the agent `wary` without its `maxTurns` and `skills`"),
        "{}",
        run.stderr
    );
    assert!(run.stdout.contains("`teamplan audit t.team.yaml --root .`"));
}

#[test]
fn a_team_of_the_same_name_stops_a_client_that_would_join_it() {
    let plan = "team_name: login\nteammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/}]";

    for (version, code) in [("2.1.177", 2), ("2.1.358", 0)] {
        let team = Team::new(&[("t.team.yaml", plan)], &["--client", version]);
        team.client(&format!("echo {version}"));
        team.start(&[]).success();

        team.0
            .write(team.0.home.join(".claude/teams/login/config.json"), "{}");
        assert_eq!(team.start(&[]).code, code, "{version}");
    }
}

#[test]
fn a_warning_is_shown_again_before_the_start() {
    let team = Team::of(
        "{team_name: t, verify: make | tail, teammates: [{name: a, exclusive_write: a/}]}",
    );
    assert!(
        team.start(&["--dry-run"])
            .stderr
            .contains("verify-cannot-fail")
    );
}
