//! The JSON of `run` and `status`, as the schemas of the second release describe it. The first had neither.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::saved::recording::SECOND;
use crate::saved::runs::version_2::PRIVATE;
use crate::saved::runs::{PLAN, status};
use crate::saved::stand_in;
use crate::support::Scratch;

fn released_schema(name: &str) -> Value {
    serde_json::from_str(&SECOND.read(&format!("surface/json/schema-{name}.json"))).unwrap()
}

/// The part of a schema of events that describes each event, by the event's name.
fn events_of(schema: &Value) -> BTreeMap<&str, &Value> {
    let mut events = BTreeMap::new();
    for event in schema["oneOf"].as_array().unwrap() {
        let name = event["properties"]["event"]["const"].as_str().unwrap();
        events.insert(name, event);
    }
    events
}

#[track_caller]
fn assert_fits(schema: &Value, value: &Value) {
    if let Err(fault) = jsonschema::draft7::validate(schema, value) {
        panic!("{fault}: {value}");
    }
}

/// No one run has every event, so this goes by today's schema, to which other tests hold today's runs.
#[test]
fn every_event_keeps_its_fields() {
    let released = released_schema("events");
    let today = Scratch::new().run(&["schema", "events"]).json();
    let today = events_of(&today);

    for (name, released) in events_of(&released) {
        let event = today
            .get(name)
            .unwrap_or_else(|| panic!("`{name}` is gone"));
        let required = event["required"].as_array().cloned().unwrap_or_default();

        for field in released["required"].as_array().unwrap() {
            assert!(required.contains(field), "`{name}` has lost {field}");
            let field = field.as_str().unwrap();
            let types = [event, released].map(|schema| &schema["properties"][field]["type"]);
            assert_eq!(types[0], types[1], "`{field}` of `{name}`");
        }
    }
}

#[test]
fn the_events_and_the_status_of_a_run_fit_the_released_schemas() {
    let scratch = PRIVATE.restore();
    assert_fits(&released_schema("status"), &status(&scratch));
    let lines = stand_in::teamplan(&scratch, &["run", PLAN, "--format", "json"]).success();
    assert_fits(&released_schema("status"), &status(&scratch));

    // The released schema tells programs to skip the events that they do not know.
    let schema = released_schema("events");
    let known = events_of(&schema);
    let mut events: Vec<Value> = Vec::new();
    for line in lines.lines() {
        events.push(serde_json::from_str(line).unwrap());
    }
    events.retain(|event| known.contains_key(event["event"].as_str().unwrap()));
    for event in &events {
        assert_fits(&schema, event);
    }

    let last = |name: &str| events.iter().rfind(|event| event["event"] == name).unwrap();
    assert_eq!(last("run_started")["skipped"], json!(["routes"]));
    assert_eq!(last("task_done")["task"], "pay");
    assert_eq!(last("run_ended")["is_success"], true);
}
