//! `import`. tests/client/test_import.py reads the folders that the real client writes.

use serde_json::{Value, json};

use crate::support::Scratch;

const TEAM: &str = "../home/.claude/teams/login";
const TASKS: &str = "../home/.claude/tasks/login";
const TEXT: &str = "Say: \"no\" # twice\n\n  - *then* stop\u{7f}\u{85}";

fn team() -> Scratch {
    let scratch = Scratch::new();
    let members = json!([
        {"name": "team-lead", "agentType": "team-lead", "model": "claude-opus-5-6[1m]"},
        {"name": "scout", "agentType": "Explore", "model": "haiku", "prompt": "Look.\n\n  Then: report."},
        {"name": "api", "agentType": "general-purpose", "planModeRequired": true},
    ]);
    let config = json!({"team_name": "login", "description": "Add login", "members": members});
    scratch.write(format!("{TEAM}/config.json"), format!("\u{feff}{config}"));

    for task in [
        json!({"id": "1", "subject": "Research sessions", "owner": "scout", "blocks": ["2", "10"]}),
        json!({"id": "2", "subject": "Build it", "description": TEXT, "owner": "api", "blockedBy": ["1"]}),
        json!({"id": "3", "subject": "api", "metadata": {"_internal": true}}),
        json!({"id": "10", "subject": "Test it", "owner": "qa", "metadata": {"ticket": [7]}}),
    ] {
        scratch.write(
            format!("{TASKS}/{}.json", task["id"].as_str().unwrap()),
            task.to_string(),
        );
    }

    scratch
}

fn errors(scratch: &Scratch, plan: &str) -> Vec<String> {
    let report = scratch
        .pipe(&["check", "-", "--format", "json"], plan)
        .json();
    let errors = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] == "error");
    errors
        .map(|finding| finding["rule"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_team_fails_its_check_until_its_paths_are_filled_in() {
    let scratch = team();
    let run = scratch.run(&["import", "login"]);
    assert_eq!(
        run.stderr,
        "`TODO` marks 4 gaps to fill in; then run `teamplan check`\n"
    );

    let plan = run.success();
    insta::assert_snapshot!(plan);
    assert_eq!(errors(&scratch, &plan), ["bad-path", "bad-path"]);

    let filled = plan
        .replacen(r#"[""]"#, "[src/**]", 1)
        .replacen(r#"[""]"#, "[tests/**]", 1);
    let sequence = scratch
        .pipe(&["emit", "-", "--format", "json"], filled)
        .json();
    let build = sequence["steps"]
        .as_array()
        .unwrap()
        .iter()
        .find(|step| step["bind"] == "2")
        .unwrap();

    assert_eq!(
        build["input"]["description"],
        Value::from(format!("{}\n\nPlan task: 2", TEXT.trim()))
    );

    for source in [TEAM.to_owned(), format!("{TEAM}/config.json")] {
        assert_eq!(scratch.run(&["import", &source]).success(), plan);
    }
}

#[test]
fn a_half_written_team_is_refused_or_marked() {
    let scratch = team();
    scratch.write(format!("{TASKS}/1.json"), r#"{"id": "1", "subj"#);
    assert!(
        scratch
            .run(&["import", TEAM])
            .failure(2)
            .contains("1.json`: it is only half written")
    );

    std::fs::remove_file(scratch.root.join(TASKS).join("1.json")).unwrap();
    let plan = scratch.run(&["import", TEAM]).success();
    assert!(
        plan.contains("# TODO: task `1` is not in the task list"),
        "{plan}"
    );
    assert!(errors(&scratch, &plan).contains(&"unknown-task".to_owned()));

    std::fs::remove_dir_all(scratch.root.join(TASKS)).unwrap();
    assert!(
        scratch
            .run(&["import", TEAM])
            .success()
            .contains("# TODO: no tasks were found")
    );

    for (config, cause) in [
        ("", "it is only half written"),
        (r#"{"name": "login"}"#, "missing field `members`"),
        (
            r#"{"name": "login", "members": [{"name": "team-lead"}]}"#,
            "the team has no teammates",
        ),
    ] {
        scratch.write(format!("{TEAM}/config.json"), config);
        assert!(
            scratch.run(&["import", TEAM]).failure(2).contains(cause),
            "{config}"
        );
    }

    assert!(
        scratch
            .run(&["import", "."])
            .failure(2)
            .contains("it has no `config.json`")
    );
    assert!(
        scratch
            .run(&["import", "logout"])
            .failure(2)
            .contains("no such team")
    );
}

#[test]
fn import_overwrites_nothing_and_writes_nothing_in_its_source() {
    let scratch = team();
    scratch
        .run(&["import", "login", "-o", "a.team.yaml", "--name", "again"])
        .success();
    assert!(
        scratch
            .run(&["import", "login", "-o", "a.team.yaml"])
            .failure(2)
            .contains("it exists")
    );
    assert!(scratch.read("a.team.yaml").contains("team_name: again\n"));

    for folder in [TEAM, TASKS] {
        let message = scratch
            .run(&["import", "login", "-o", &format!("{folder}/a.team.yaml")])
            .failure(2);
        assert!(
            message.contains("it is inside the team's folders"),
            "{message}"
        );
    }
}

#[test]
fn an_ownership_map_keeps_its_paths_however_it_is_saved() {
    let map = "ownership_map:\n  ui:\n    exclusive_write:\n      - web/**\n    shared_read:\n      - *.d.ts\n  \
        qa:\n    exclusive_write:\n      - **/*.test.ts\n";
    let scratch = Scratch::new();
    scratch.write("split.yaml", map);
    let plan = scratch.run(&["import", "split.yaml"]).success();

    insta::assert_snapshot!(plan);
    assert_eq!(errors(&scratch, &plan), ["write-overlap"]);

    let utf16 = format!("\u{feff}{}", map.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let nested = format!("design:\n  {}", map.replace('\n', "\n  "));

    for saved in [
        utf16,
        format!("# Notes: a\n\n```yaml\n{map}```\nThe end.\n").into_bytes(),
        nested.into_bytes(),
    ] {
        assert_eq!(
            scratch
                .pipe(&["import", "-", "--name", "split"], saved)
                .success(),
            plan
        );
    }
}

#[test]
fn a_map_that_is_not_understood_is_never_passed() {
    let scratch = Scratch::new();
    let plan = scratch
        .pipe(
            &["import", "-"],
            "ownership_map: {a: {writes: [src]}, b: [lib]}",
        )
        .success();

    assert!(plan.contains("the source also has `writes`"), "{plan}");
    assert_eq!(errors(&scratch, &plan), ["bad-path"]);

    for (map, cause) in [
        ("", "has no `ownership_map`"),
        (
            "ownership_map: [a]",
            "<stdin>:1:16: `ownership_map` must map",
        ),
        ("ownership_map: {}", "names no teammate"),
        ("ownership_map: {a: [{b: c}]}", "this must be a path"),
        (
            "```\nownership_map: {}\n```\n```\nownership_map: {}\n```",
            "has 2 blocks",
        ),
    ] {
        let message = scratch.pipe(&["import", "-"], map).failure(2);
        assert!(message.contains(cause), "{map}: {message}");
    }
}

#[test]
fn a_maps_own_shared_read_is_no_teammate() {
    let map = "Notes\n~~~yaml\nownership_map: {a: [src], b: [lib], shared_read: [types]}\n~~~\n";
    let plan = Scratch::new()
        .pipe(&["import", "-", "--name", "on"], map)
        .success();
    assert!(
        plan.contains("team_name: \"on\"\nshared_read: [types]\n")
            && !plan.contains("name: shared_read"),
        "{plan}"
    );
}
