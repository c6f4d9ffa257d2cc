//! `emit`: the sequence in each dialect, and when there is none.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::fixtures::{self, Fixture};
use crate::support::{Scratch, assert_fits_schema};

fn fixture(name: &str) -> Fixture {
    fixtures::all()
        .into_iter()
        .find(|fixture| fixture.name == format!("{name}.team.yaml"))
        .unwrap()
}

fn sequence(plan: &str, client: &str) -> Value {
    Scratch::new()
        .pipe(&["emit", "-", "--format", "json", "--client", client], plan)
        .json()
}

fn steps(sequence: &Value) -> &[Value] {
    sequence["steps"].as_array().unwrap()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|item| item.as_str().unwrap())
        .collect()
}

fn outline_step(step: &Value) -> String {
    let who = ["name", "to", "recipient", "taskId"]
        .iter()
        .find_map(|key| step["input"][key].as_str());
    let words = [step["phase"].as_str(), step["tool"].as_str(), who]
        .into_iter()
        .flatten()
        .chain(strings(&step["after"]));
    words.collect::<Vec<_>>().join(" ")
}

/// Each step after the task list, as "phase tool who after".
fn outline(sequence: &Value) -> Vec<String> {
    steps(sequence)
        .iter()
        .filter(|step| step["phase"] != "tasks")
        .map(outline_step)
        .collect()
}

#[test]
fn the_full_example_prints_as_its_snapshot() {
    let example = fixture("full-example");
    insta::assert_snapshot!(example.run(&example.scratch(), &["emit"]).success());
}

fn first_input(sequence: &Value, tool: &str) -> Option<Value> {
    steps(sequence)
        .iter()
        .find(|step| step["tool"] == tool)
        .map(|step| step["input"].clone())
}

/// The inputs that differ by dialect: to create the team, spawn, send a message and delete the team.
fn dialect_inputs(plan: &str, client: &str) -> Value {
    let sequence = sequence(plan, client);
    let mut spawn = first_input(&sequence, "Agent").unwrap();
    spawn.as_object_mut().unwrap().retain(|key, _| {
        !["prompt", "description", "name", "subagent_type"].contains(&key.as_str())
    });
    json!([
        first_input(&sequence, "TeamCreate"),
        spawn,
        first_input(&sequence, "SendMessage"),
        first_input(&sequence, "TeamDelete")
    ])
}

#[test]
fn each_dialect_gets_its_own_calls() {
    let plan = "team_name: t\ndescription: Go\nteammates:
      - {name: a, exclusive_write: a/, model: claude-opus-5, mode: plan, effort: low, run_in_background: true}
      - {name: b, exclusive_write: b/}";
    let create = json!({"team_name": "t", "description": "Go"});
    let reason = "Every task is complete.";
    let old_spawn =
        json!({"team_name": "t", "model": "opus", "mode": "plan", "run_in_background": true});
    let addressed = json!({"to": "a", "message": {"type": "shutdown_request", "reason": reason}});

    assert_eq!(
        dialect_inputs(plan, "2.1.74"),
        json!([create, old_spawn, {"type": "shutdown_request", "recipient": "a", "content": reason}, {}])
    );
    assert_eq!(
        dialect_inputs(plan, "2.1.177"),
        json!([create, old_spawn, addressed, {}])
    );
    assert_eq!(
        dialect_inputs(plan, "2.1.358"),
        json!([null, {"model": "opus", "effort": "low"}, addressed, null])
    );
}

#[test]
fn a_worktree_teammate_is_merged_before_its_dependents_start() {
    let plan = fixture("worktree-teammate").text;
    let newest = sequence(&plan, "2.1.358");
    assert_eq!(newest["settings"], json!({"worktree": {"baseRef": "head"}}));

    let expected = "setup | setup | spawn Agent api | spawn a | spawn Agent ui a | merge | merge TaskUpdate ${b} \
        | wake SendMessage api b | spawn c | spawn Agent ui c | merge | merge TaskUpdate ${d} | shutdown a b c d \
        | shutdown SendMessage api a c";
    assert_eq!(outline(&newest).join(" | "), expected);

    let expected = "setup | setup TeamCreate | spawn Agent api | spawn Agent ui a | wake SendMessage api b | wake SendMessage ui c";
    assert_eq!(
        outline(&sequence(&plan, "2.1.177"))[..6].join(" | "),
        expected
    );
}

fn position(created: &[String], id: &str) -> usize {
    created.iter().position(|known| known == id).expect(id)
}

#[test]
fn every_sound_plan_gives_a_sequence_that_can_be_followed() {
    let mut all_steps = Vec::new();
    let all = fixtures::all().into_iter();
    for fixture in all.filter(fixtures::Fixture::can_be_emitted) {
        let sequence = fixture
            .run(
                &fixture.scratch(),
                &["emit", "--format", "json", "--confirm-size"],
            )
            .json();
        let mut created = Vec::new();
        let mut owners = BTreeSet::new();
        let mut spawned = BTreeSet::new();

        for step in steps(&sequence) {
            let input = &step["input"];
            created.extend(step["bind"].as_str().map(|id| format!("${{{id}}}")));
            if let Some(task) = input["taskId"].as_str() {
                assert!(
                    strings(&input["addBlockedBy"])
                        .iter()
                        .all(|blocker| position(&created, blocker) < position(&created, task)),
                    "{step}"
                );
            }
            owners.extend(input["owner"].as_str());
            spawned.extend(input["name"].as_str());
            assert!(
                input["to"]
                    .as_str()
                    .is_none_or(|name| spawned.contains(name)),
                "{step}"
            );
            assert!(
                input["summary"]
                    .as_str()
                    .is_none_or(|summary| (5..=10).contains(&summary.split(' ').count())),
                "{step}"
            );
        }

        assert_eq!(owners, spawned, "{}", fixture.name);
        all_steps.extend_from_slice(steps(&sequence));
    }

    let mut whole = sequence(&fixture("worktree-teammate").text, "2.1.358");
    whole["steps"] = all_steps.into();
    assert_fits_schema("sequence", &whole);
}

#[test]
fn plan_text_reaches_the_calls_as_written() {
    let text = "Say \"$(id)\" and `x` {{ y }} ${a}\n```\nEOF";
    let metadata = "{version: 1.10, n: 2, ok: true, quoted: '3', list: [~]}";
    let plan = format!(
        "team_name: t\nteammates: [{{name: a, exclusive_write: a/, prompt: {0}}}]\ntasks: [{{id: 01, subject: {0}, owner: a, metadata: {metadata}}}]",
        json!(text)
    );
    let sequence = sequence(&plan, "2.1.358");
    let [create, link, spawn, ..] = steps(&sequence) else {
        panic!("{sequence}")
    };

    assert_eq!(
        (&create["input"]["subject"], &link["input"]["taskId"]),
        (&json!(text), &json!("${01}"))
    );
    assert_eq!(
        create["input"]["metadata"],
        json!({"version": "1.10", "n": 2, "ok": true, "quoted": "3", "list": [null]})
    );
    assert!(spawn["input"]["prompt"].as_str().unwrap().contains(text));
}

#[test]
fn an_evaluator_gets_the_rubric_and_not_the_implementers_prompt() {
    let plan = fixture("evaluator-good")
        .text
        .replace("name: api,", "name: api, prompt: SECRET,")
        .replace("id: a,", "id: a, description: SECRET,");
    let sequence = sequence(&plan, "2.1.358");
    let spawn = steps(&sequence)
        .iter()
        .find(|step| step["input"]["name"] == "grader")
        .unwrap();
    let prompt = spawn["input"]["prompt"].as_str().unwrap();

    assert!(
        prompt.contains("| Errors are handled | 1.0 | 0.8 |")
            && prompt.contains("`src/api/**`")
            && !prompt.contains("SECRET"),
        "{prompt}"
    );
}

#[test]
fn there_is_no_sequence_from_a_plan_with_an_error_or_an_unconfirmed_size() {
    for (name, reason) in [
        ("cycle-self", "error[task-cycle]"),
        ("size-5", "pass `--confirm-size`"),
    ] {
        let fixture = fixture(name);
        let scratch = fixture.scratch();
        scratch.write("out.txt", "mine");
        assert!(fixture.run(&scratch, &["emit"]).failure(1).contains(reason));
        assert!(
            fixture
                .run(&scratch, &["emit", "-o", "out.txt"])
                .failure(1)
                .contains(reason)
        );
        assert_eq!(scratch.read("out.txt"), "mine");
    }
}

#[test]
fn output_goes_to_a_file_but_never_over_the_plan() {
    let fixture = fixture("catalog-a");
    let scratch = fixture.scratch();
    scratch.write("out.md", "old");
    assert_eq!(
        fixture
            .run(&scratch, &["emit", "--format", "markdown", "-o", "out.md"])
            .success(),
        ""
    );
    assert_eq!(
        scratch.read("out.md"),
        fixture
            .run(&scratch, &["emit", "--format", "markdown"])
            .success()
    );
    assert!(
        fixture
            .run(&scratch, &["emit", "-o", "./plan.team.yaml"])
            .failure(2)
            .contains("the plan itself")
    );
    assert!(
        fixture
            .run(&scratch, &["emit", "-o", "no/such/folder"])
            .failure(2)
            .contains("cannot write `no/such/folder`")
    );
    assert_eq!(scratch.read(fixtures::FILE), fixture.text);
}

#[test]
fn no_plan_is_written_over() {
    let plan = "{team_name: a, pattern: A}";
    let scratch = Scratch::repo(&[("a.team.yaml", plan)]);
    for command in ["emit", "show"] {
        assert!(
            scratch
                .pipe(&[command, "-", "-o", "a.team.yaml"], plan)
                .failure(2)
                .contains("it is a plan")
        );
    }

    assert_eq!(scratch.read("a.team.yaml"), plan);
}
