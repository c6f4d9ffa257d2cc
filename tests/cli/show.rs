//! `teamplan show`. Chromium, Graphviz and Mermaid judge its drawings in `tests/show/`.

use serde_json::{Value, json};

use crate::fixtures::{self, FILE, Fixture};
use crate::support::{BINARY, Run, Scratch, assert_fits_schema};

const FORMATS: [&str; 6] = ["text", "yaml", "json", "mermaid", "dot", "html"];
const CHECKOUT: &str = include_str!("../show/checkout.team.yaml");
const PAIR: &str =
    "team_name: t\nteammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/}]\n";
/// `big` waits for no task, only for its owner. One owner and all kinds are guesses, and `c` has no work.
const QUEUED: &str = "
team_name: queued
max_cost: 5
teammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/}, {name: c, subagent_type: Explore}]
tasks:
  - {id: first, subject: Build it, owner: a, estimate: 1h}
  - {id: big, subject: Build more, owner: a, estimate: 8h}
  - {id: last, subject: Fix it, blocked_by: first, complexity: low}";

fn show(plan: &str, format: &str) -> String {
    Scratch::new()
        .pipe(&["show", "-", "--format", format], plan)
        .success()
}

fn overview(plan: &str, config: &str) -> Value {
    let scratch = Scratch::new();
    scratch.write("teamplan.toml", config);
    let overview = serde_json::from_str(
        &scratch
            .pipe(&["show", "-", "--format", "json"], plan)
            .success(),
    )
    .unwrap();

    assert_fits_schema("show", &overview);
    overview
}

fn sound_fixtures() -> Vec<(Fixture, Scratch)> {
    let sound: Vec<_> = fixtures::all()
        .into_iter()
        .filter(Fixture::can_be_emitted)
        .map(|it| (it.scratch(), it))
        .collect();

    assert!(sound.len() > 50);
    sound
        .into_iter()
        .map(|(scratch, fixture)| (fixture, scratch))
        .collect()
}

/// The plan's findings, sequence, time and cost.
fn meaning(fixture: &Fixture, scratch: &Scratch) -> (Vec<String>, String, Value, Value) {
    let sequence = fixture
        .run(scratch, &["emit", "--format", "json", "--confirm-size"])
        .success();
    let overview = fixture.run(scratch, &["show", "--format", "json"]).json();
    (
        fixture.essences(scratch),
        sequence,
        overview["time"].clone(),
        overview["cost"].clone(),
    )
}

/// Puts the plan's `yaml` in its place, and returns that.
#[track_caller]
fn assert_reads_back(fixture: &Fixture, scratch: &Scratch) -> String {
    let before = meaning(fixture, scratch);
    let yaml = fixture
        .run(scratch, &["show", "--format", "yaml"])
        .success();
    scratch.write(FILE, &yaml);

    assert_eq!(
        meaning(fixture, scratch),
        before,
        "{}\n{yaml}",
        fixture.name
    );

    yaml
}

fn reads_back(plan: &str) -> Value {
    let fixture = Fixture {
        folder: String::new(),
        name: String::new(),
        text: plan.to_owned(),
    };
    serde_yaml::from_str(&assert_reads_back(&fixture, &fixture.scratch())).unwrap()
}

#[test]
fn each_format_prints_as_its_snapshot() {
    for format in ["text", "yaml", "mermaid", "dot"] {
        let plans = ["{team_name: login, pattern: C}", CHECKOUT, QUEUED];
        insta::assert_snapshot!(
            format,
            plans.map(|plan| show(plan, format)).join("\n=====\n")
        );
    }
}

#[test]
#[ignore = "slow"]
fn yaml_of_every_sound_fixture_reads_back_as_the_same_team() {
    for (fixture, scratch) in sound_fixtures() {
        // Those findings are about comments, which `show` leaves out.
        if fixture.folder == "cut-text" {
            continue;
        }

        assert_fits_schema(
            "plan",
            &serde_yaml::from_str(&assert_reads_back(&fixture, &scratch)).unwrap(),
        );
    }
}

#[test]
fn yaml_keeps_every_key() {
    let plan = r#"{
        "version": 1, "team_name": "all", "description": "Two\nlines", "pattern": "D",
        "sizing": {"files_changed": 9, "work_areas": 2, "complexity": "high", "time_pressure": "tight"},
        "shared_read": [], "protected": ["p.txt"], "generated": ["g.lock"], "allowed_tools": ["Bash(a, b)"],
        "setup": "make", "verify": "make test", "max_cost": 2.5, "retries": 0, "timeout": "1h 30m",
        "allow": [{"rule": "pinned-model", "reason": "audited", "for": ["a"]}],
        "lead": {"model": "opus", "agent_type": "Plan", "exclusive_write": ["l.txt"]},
        "teammates": [
            {"name": "a", "subagent_type": "general-purpose", "model": "claude-sonnet-5", "description": "Do the work",
             "prompt": "Be brief.", "exclusive_write": ["a/", "!a/{x,y}.rs"], "shared_read": ["**/*.md"],
             "mode": "acceptEdits", "isolation": "worktree", "effort": "max", "run_in_background": false,
             "allowed_tools": ["WebFetch"]},
            {"name": "c", "subagent_type": "Explore", "model": "haiku"},
            {"name": "b", "role": "db-specialist", "subagent_type": "Plan", "model": "opus",
             "description": "Grade the work", "exclusive_write": []}],
        "tasks": [
            {"id": "1", "subject": "Do", "description": "All", "active_form": "Doing", "owner": "a", "kind": "test",
             "complexity": "high", "security": true, "files": ["a/z.rs"], "verify": "true", "estimate": "1m 500ms",
             "retries": 2, "timeout": "5m",
             "metadata": {"<<": {"a": null}, "n": [1, 1.5, 1e+21, 1e-7, true, "true", "1", "01", "", {}, []]}},
            {"id": "2", "subject": "Grade", "owner": "b", "kind": "evaluate", "blocked_by": ["1"],
             "rubric": [{"criterion": "Works", "weight": 2.0, "threshold": 0.5}]}]}"#;

    assert_eq!(
        reads_back(plan),
        serde_json::from_str::<Value>(plan).unwrap()
    );
}

#[test]
fn yaml_keeps_ids_as_typed_and_guesses_as_guesses() {
    let tasks = "tasks:
      - {id: 01, subject: Read it, owner: a}
      - {id: 1.10, subject: Build it, kind: implement, blocked_by: 01}
      - {id: 'null', subject: Do, owner: a, blocked_by: [1.10, 01]}
      - {id: no, subject: Do, owner: b, blocked_by: ['null']}";
    let tasks = &reads_back(&format!("{PAIR}{tasks}"))["tasks"];

    assert_eq!(
        tasks[0],
        json!({"id": "01", "subject": "Read it", "owner": "a", "x-guessed-kind": "research"})
    );
    assert_eq!(
        tasks[1],
        json!({"id": "1.10", "subject": "Build it", "x-assigned-owner": "b", "kind": "implement", "blocked_by": ["01"]})
    );
}

#[test]
fn yaml_keeps_the_edges_of_an_id_with_a_comma() {
    reads_back(&format!(
        "{PAIR}tasks:
      - {{id: early, subject: One, owner: a, blocks: end}}
      - {{id: 'x, y', subject: Two, owner: a, blocks: end}}
      - {{id: end, subject: End, owner: b, blocked_by: named}}
      - {{id: 'z,', subject: Three, owner: a, blocks: end}}
      - {{id: named, subject: Four, owner: a}}"
    ));
}

#[test]
fn yaml_of_a_pattern_gains_no_finding_from_its_reading_list() {
    reads_back("# files: src/configs/a.ts src/type/b.ts\n{team_name: t, pattern: E}");
}

#[test]
fn yaml_of_a_projects_own_pattern_reads_back() {
    let fixture = Fixture {
        folder: String::new(),
        name: String::new(),
        text: "{team_name: t, pattern: own}".into(),
    };
    let scratch = fixture.scratch();
    let pattern = "id = 'X'\nslug = 'own'\nuse_when = 'Always.'\nsize = {min = 1, max = 2}
        [[roles]]\nname = 'one'\nprompt = '''\n  Be brief.\n'''\nexclusive_write = ['src/**']
        [[tasks]]\nid = 'work'\nsubject = 'Work '\ndescription = '''\nAll of it.\n'''\nrole = 'one'\nkind = 'docs'";
    scratch.write(".teamplan/patterns/own.toml", pattern);

    assert!(assert_reads_back(&fixture, &scratch).contains("  - prompt\n"));
}

fn ascii_escape(c: char) -> String {
    if c.is_ascii() {
        c.to_string()
    } else {
        format!("\\u{:04x}", u32::from(c))
    }
}

#[test]
fn no_format_passes_on_what_a_terminal_would_obey() {
    let text = "a\x1b[2J\r\u{85}\u{9b}\u{2028} \u{202e}\\0\u{2066}0041\n\t#b\u{feff}";
    let mut plan: Value = serde_yaml::from_str(PAIR).unwrap();
    plan["description"] = text.into();
    plan["teammates"][0]["description"] = text.into();
    plan["tasks"] = json!([{"id": text, "subject": text, "description": text, "verify": text, "owner": "a"},
        {"id": "next", "subject": "Do", "owner": "b", "blocked_by": [text], "metadata": {text: text}}]);
    let plan: String = plan.to_string().chars().map(ascii_escape).collect();

    for format in FORMATS {
        assert!(!show(&plan, format).contains([
            '\x1b', '\r', '\u{85}', '\u{9b}', '\u{2028}', '\u{202e}', '\u{2066}'
        ]));
    }

    assert_eq!(reads_back(&plan)["description"], text);
}

fn task_by_id<'a>(tasks: &'a [Value], id: &Value) -> &'a Value {
    tasks.iter().find(|task| task["id"] == *id).unwrap()
}

/// Whether two tasks have one owner, use one resource, or have owners that hand a path over.
fn take_turns(overview: &Value, first: &Value, second: &Value) -> bool {
    let owners = [&first["owner"], &second["owner"]];
    let is_their_handoff = |shared: &Value| {
        let sharers = shared["owners"].as_array().unwrap();
        shared["how"] == "handoff" && owners.iter().all(|owner| sharers.contains(owner))
    };
    let mut shared_paths = overview["shared_paths"].as_array().unwrap().iter();
    let mut resources = first["uses"].as_array().unwrap().iter();

    owners[0] == owners[1]
        || resources.any(|name| second["uses"].as_array().unwrap().contains(name))
        || shared_paths.any(is_their_handoff)
}

#[test]
#[ignore = "slow"]
fn every_sound_fixture_has_a_whole_schedule_and_a_critical_path_with_no_gap() {
    for (fixture, scratch) in sound_fixtures() {
        let overview = fixture.run(&scratch, &["show", "--format", "json"]).json();
        assert_fits_schema("show", &overview);

        let tasks = overview["tasks"].as_array().unwrap();
        for (at, task) in tasks.iter().enumerate() {
            let rivals = tasks[..at]
                .iter()
                .filter(|earlier| take_turns(&overview, earlier, task));
            let earlier = task["blocked_by"]
                .as_array()
                .unwrap()
                .iter()
                .map(|id| task_by_id(tasks, id))
                .chain(rivals);
            let ready = earlier
                .map(|earlier| earlier["end_seconds"].as_u64().unwrap())
                .max();
            assert_eq!(
                task["start_seconds"],
                ready.unwrap_or(0),
                "{}",
                fixture.name
            );
        }

        let end = overview["critical_path"]
            .as_array()
            .unwrap()
            .iter()
            .map(|id| task_by_id(tasks, id))
            .fold(&json!(0), |now, task| {
                assert_eq!(task["start_seconds"], *now, "{}", fixture.name);
                &task["end_seconds"]
            })
            .clone();

        assert_eq!(end, overview["time"]["team_seconds"], "{}", fixture.name);
        assert!(
            fixture
                .run(&scratch, &["show", "--format", "html"])
                .success()
                .ends_with("</html>\n")
        );
    }
}

#[test]
fn the_critical_path_follows_a_busy_owner() {
    let overview = overview(QUEUED, "");
    assert_eq!(overview["critical_path"], json!(["first", "big"]));

    let time = json!({"team_seconds": 32400, "one_agent_seconds": 32_640, "longest_chain_seconds": 28800,
        "speedup": 1.01, "exceeds_working_day": true});
    assert_eq!(overview["time"], time);

    let idle = overview["teammates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|teammate| &teammate["idle_seconds"]);

    assert_eq!(idle.collect::<Vec<_>>(), [0, 31800, 32400]);
}

fn estimated_task(estimate: &str, owner: &str) -> String {
    format!("{{id: {owner}, subject: Do, owner: {owner}, estimate: {estimate}}}")
}

#[test]
fn managed_agents_is_named_only_past_a_working_day() {
    for (estimate, is_named) in [("8h", false), ("8h 1s", true)] {
        let plan = format!(
            "{PAIR}tasks: [{}, {}]",
            estimated_task(estimate, "a"),
            estimated_task(estimate, "b")
        );

        for format in ["text", "json", "html"] {
            assert_eq!(
                show(&plan, format).contains("--format managed-agents"),
                is_named,
                "{estimate} {format}"
            );
        }
    }
}

/// What the first agent, the team and one agent alone would cost.
fn dollars(cost: &Value) -> Value {
    json!([
        cost["agents"][0]["dollars"],
        cost["team_dollars"],
        cost["one_agent_dollars"]
    ])
}

#[test]
fn cost_follows_from_the_stated_figures_and_the_configs_prices() {
    // In 20 minutes a teammate pays for 25,000 + 20 × 15,000 tokens in, 20 × 135,000 cached and 40,000 out.
    // The lead works for 6. One agent reads the code once, and so works for 37.
    let listed = &overview(PAIR, "[prices]\nopus = {input = 1, output = 1}")["cost"];
    assert_eq!(
        (dollars(listed), &listed["prices_date"]),
        (json!([1.32, 3.07, 2.39]), &json!("2026-11"))
    );

    let own = &overview(PAIR, "[prices]\nSonnet = {input = 0, output = 100}")["cost"];
    assert_eq!(dollars(own), json!([4.0, 9.2, 7.4]));
    assert_eq!(
        own["prices"],
        json!({"sonnet": {"input": 0.0, "output": 100.0, "configured": true}})
    );
    assert!(!own["assumptions"].to_string().contains("List prices"));
}

#[test]
fn cutting_the_same_work_finer_brings_no_speed_up() {
    // Each task takes 3m to start, and both plans have 24m of work beside that.
    let speedup = |count: usize, minutes: usize| {
        let mut plan = "team_name: t\nteammates: [{name: a, exclusive_write: a/}, {name: b, exclusive_write: b/}]\ntasks:\n".to_owned();
        for (at, owner) in (0..count).zip(["a", "b"].iter().cycle()) {
            plan +=
                &format!("- {{id: t{at}, subject: Build, owner: {owner}, estimate: {minutes}m}}\n");
        }
        overview(&plan, "")["time"]["speedup"].clone()
    };
    assert_eq!([speedup(2, 15), speedup(8, 6)], [1.8, 1.13]);
}

#[test]
fn a_model_without_a_price_is_not_taken_for_free() {
    let plan = PAIR.replace("name: a,", "name: a, model: local,");
    let config = "rules.unknown-model = 'off'\n";
    let unpriced = overview(&plan, config);
    assert_eq!(unpriced["cost"]["agents"][0]["dollars"], Value::Null);
    assert!(
        unpriced["remarks"]
            .to_string()
            .contains("leaves out all work on `local`")
    );

    let priced = overview(
        &plan,
        &format!("{config}prices.local = {{input = 0, output = 25}}"),
    );
    assert_eq!(priced["cost"]["agents"][0]["dollars"], 1.0);
}

#[test]
fn a_bad_price_is_refused_at_its_place() {
    let range = "a price is a number from 0 to 1000000, in dollars per million tokens";
    for (line, place, message) in [
        ("opus = {input = -1, output = 1}", 17, range),
        ("opus = {input = nan, output = 1}", 17, range),
        ("opus = {input = 1, output = inf}", 29, range),
        ("opus = {input = '$4', output = 1}", 17, range),
        ("opus = {input = 1}", 8, "missing field `output`"),
        (
            "opus = 4",
            8,
            "invalid type: integer `4`, expected a price such as `{ input = 2, output = 10 }`",
        ),
        (
            "sonet = {input = 1, output = 1}",
            1,
            "`sonet` is not a model's short name; did you mean `sonnet`?",
        ),
        (
            "claude-opus-5 = {input = 1, output = 1}",
            1,
            "`claude-opus-5` is not a model's short name; did you mean `opus`?",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write("teamplan.toml", format!("[prices]\n{line}"));
        assert_eq!(
            scratch.pipe(&["show", "-"], PAIR).failure(2),
            format!("error: teamplan.toml:2:{place}: {message}\n")
        );
    }
}

#[test]
fn a_handoff_runs_from_whoever_writes_first() {
    let plan = "
        team_name: t
        teammates: [{name: late, exclusive_write: src/a.rs}, {name: early, exclusive_write: src/}]
        tasks:
          - {id: look, subject: Look, kind: research, owner: late}
          - {id: draft, subject: Draft, kind: implement, owner: early, blocked_by: look}
          - {id: polish, subject: Polish, kind: refactor, owner: late, blocked_by: draft}";
    let expected = json!([{"owners": ["early", "late"], "example": "src/a.rs", "how": "handoff"}]);

    assert_eq!(overview(plan, "")["shared_paths"], expected);
}

/// Whether the page has an ignored file, a tracked one and a new one.
fn names_files(page: String) -> [bool; 3] {
    ["secret.txt", "known.rs", "<i>new</i>"].map(|text| page.contains(text))
}

#[test]
fn the_page_names_no_file_that_is_ignored_or_that_it_was_told_not_to_read() {
    let scratch = Scratch::repo(&[
        (".gitignore", "secret.txt"),
        ("secret.txt", ""),
        ("a/known.rs", ""),
        (FILE, PAIR),
    ]);

    assert_eq!(
        names_files(scratch.run(&["show", FILE, "--format", "html"]).success()),
        [false, true, true]
    );
    assert_eq!(
        names_files(
            scratch
                .run(&["show", FILE, "--format", "html", "--no-repo"])
                .success()
        ),
        [false; 3]
    );
}

#[test]
fn the_shortest_and_the_longest_estimates_are_shown() {
    for (estimate, shown) in [("1ns", "1s"), ("3650days", "87600h")] {
        let plan =
            format!("{PAIR}tasks: [{{id: only, subject: Do, owner: a, estimate: {estimate}}}]");
        for format in ["text", "mermaid", "dot", "html"] {
            let text = show(&plan, format);
            assert!(text.contains(shown) && !text.contains("NaN"), "{text}");
        }
    }
}

#[test]
fn a_plan_with_an_error_shows_nothing_and_no_plan_is_overwritten() {
    let scratch = Scratch::new();
    scratch.write("page.html", "kept");
    scratch.write(FILE, PAIR);

    for format in FORMATS {
        let run = scratch.pipe(
            &["show", "-", "--format", format, "-o", "page.html"],
            PAIR.replace("b/", "a/"),
        );
        assert!(run.failure(1).contains("write-overlap"));
    }

    assert!(
        scratch
            .run(&["show", FILE, "--format", "yaml", "-o", FILE])
            .failure(2)
            .contains("the plan itself")
    );
    assert_eq!(
        [scratch.read("page.html"), scratch.read(FILE)],
        ["kept", PAIR]
    );
    assert_eq!(
        scratch
            .run(&["show", FILE, "--format", "html", "-o", "page.html"])
            .success(),
        ""
    );
    assert_eq!(
        scratch.read("page.html"),
        scratch.run(&["show", FILE, "--format", "html"]).success()
    );
}

/// Shows a chain of tasks in a stack of the given size.
#[cfg(unix)]
fn assert_shows_chain(tasks: usize, stack_kibibytes: usize, total_time: &str) {
    let mut plan = format!("{PAIR}tasks:\n- {{id: 0, subject: Do, owner: a}}\n");
    for id in 1..tasks {
        let owner = ["a", "b"][id % 2];
        let blocker = id - 1;
        plan += &format!("- {{id: {id}, subject: Do, owner: {owner}, blocked_by: {blocker}}}\n");
    }

    // Only the page adds a walk of the graph to what all formats share.
    let script = format!("ulimit -s {stack_kibibytes}; exec \"$0\" show - --format $1");
    let scratch = Scratch::new();
    let [text, page] = ["text", "html"].map(|format| {
        let mut shell = scratch.command("sh");
        Run::of(shell.args(["-c", &script, BINARY, format]), &plan).success()
    });

    assert!(text.contains(total_time));
    assert!(page.contains("first 1,000 tasks") && page.len() < 2 << 20);
}

/// The stack has as many bytes for each task as the usual one has for the longest chain.
#[cfg(unix)]
#[test]
fn a_long_chain_does_not_overflow_a_small_stack() {
    assert_shows_chain(10_000, 819, "3333h 20m");
}

#[cfg(unix)]
#[test]
#[ignore = "slow"]
fn the_longest_chain_does_not_overflow_the_stack() {
    assert_shows_chain(100_000, 8192, "33333h 20m");
}
