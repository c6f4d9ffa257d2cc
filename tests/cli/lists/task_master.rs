use serde_json::{Value, json};

use super::{import, import_text};
use crate::support::Scratch;

const LIST: &str = ".taskmaster/tasks/tasks.json";

fn task(id: impl Into<Value>, title: &str, dependencies: Value) -> Value {
    json!({"id": id.into(), "title": title, "details": null, "status": "pending", "dependencies": dependencies})
}

fn with(mut task: Value, key: &str, value: Value) -> Value {
    task[key] = value;
    task
}

fn list(tasks: &[Value]) -> String {
    format!("{:#}", json!({"master": {"tasks": tasks}}))
}

#[test]
fn dependencies_give_the_order_and_finished_tasks_pass_it_on() {
    let imported = import_text(list(&[
        task(1, "Add a/1.js", json!(["4"])),
        with(
            task(2, "Add b/2.js", json!([1])),
            "status",
            json!("cancelled"),
        ),
        task("3", "Add c/3.js", json!([2.0])),
        task(4, "Add d/4.js", json!([])),
        task(5, "Add e/5.js", json!(null)),
    ]));
    assert_eq!(imported.order(), "4 1<4 3<1 5");
}

#[test]
fn subtasks_wait_on_their_siblings_and_on_what_their_task_does() {
    let subtasks = json!([
        task(1, "Add b/1.js", json!([])),
        task(2, "Add c/2.js", json!([])),
        task(3, "Join them", json!([1, "2.2"])),
        task(4, "Tidy up", json!([3])),
    ]);
    let imported = import_text(list(&[
        task(1, "Add a/1.js", json!([])),
        with(task(2, "Cards", json!([1])), "subtasks", subtasks),
        task(3, "Add d/3.js", json!([2])),
    ]));

    assert_eq!(imported.order(), "1 2.1<1 2.2<1 2.3<2.1,2.2 3<2.3");
    assert!(imported.task("2.3").description.contains("2.4 Tidy up"));
}

#[test]
fn code_tests_and_notes_on_progress_name_no_files() {
    let details = "Create src/a.js\n```js\n// in src/b.js\n```\n<info added on 2025-01-01>\nLooked in src/c.js";
    let only = with(task(1, "Cards", json!([])), "details", json!(details));
    let imported = import_text(list(&[with(
        only,
        "testStrategy",
        json!("Look in out/d.txt"),
    )]));

    assert_eq!(imported.task("1").files, ["src/a.js"]);
    assert!(
        imported
            .task("1")
            .description
            .contains("Looked in src/c.js")
    );
}

#[test]
fn the_tag_in_use_is_read() {
    let tagged = |id: u8| json!({"tasks": [task(id, "Add a.js", json!([]))]});
    let tags = json!({"master": tagged(1), "cards": tagged(2)});
    let scratch = Scratch::repo(&[(LIST, &tags.to_string())]);
    assert_eq!(import(&scratch, &["."]).ids(), ["1"]);

    scratch.write(".taskmaster/state.json", r#"{"currentTag": "cards"}"#);
    assert_eq!(import(&scratch, &[".taskmaster"]).ids(), ["2"]);
    assert_eq!(import_text(tagged(3).to_string()).ids(), ["3"]);
}

#[test]
fn a_list_that_cannot_be_a_plan_is_refused() {
    let waiting = |id: u8, on: u8| task(id, &format!("Part {id}"), json!([on]));
    for (text, cause) in [
        (list(&[waiting(1, 2), waiting(2, 1)]), "a cycle"),
        (list(&[waiting(1, 7)]), "`1` depends on `7`"),
        (list(&[task(json!(null), "Cards", json!([]))]), "has no id"),
        (list(&[task(1, "Cards", json!(2))]), "cannot be read"),
        (
            "{\"tasks\": [\n{\"id\": 1,".to_owned(),
            "<stdin>:2: the file cannot be read as JSON",
        ),
        (
            r#"{"tasks": [{"label": "build"}]}"#.to_owned(),
            "format is unknown",
        ),
    ] {
        let message = Scratch::new().pipe(&["import", "-"], text).failure(2);
        assert!(message.contains(cause), "{message}");
    }
}
