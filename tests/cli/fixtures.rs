//! Every plan in `fixtures/`, against what its comments expect.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, Scratch, assert_fits_schema, project_path, schema_faults, utf16};

pub const FILE: &str = "plan.team.yaml";

pub struct Fixture {
    pub folder: String,
    pub name: String,
    pub text: String,
}

fn sorted_names(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project_path(folder)).into_iter().flatten();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

pub fn all() -> Vec<Fixture> {
    let mut fixtures = Vec::new();
    for folder in sorted_names("fixtures") {
        for name in sorted_names(&format!("fixtures/{folder}"))
            .into_iter()
            .filter(|name| name.ends_with(".team.yaml"))
        {
            let text =
                fs::read_to_string(project_path(&format!("fixtures/{folder}/{name}"))).unwrap();
            fixtures.extend(text.starts_with("# expect: ").then(|| Fixture {
                folder: folder.clone(),
                name,
                text,
            }));
        }
    }

    fixtures
}

/// Each finding, and each place that it cites.
fn places(findings: &[Value]) -> impl Iterator<Item = &Value> {
    findings
        .iter()
        .flat_map(|found| found["related"].as_array().unwrap().iter().chain([found]))
}

impl Fixture {
    pub fn said(&self, key: &str) -> Vec<&str> {
        self.text
            .lines()
            .filter_map(|line| {
                line.strip_prefix("# ")?
                    .strip_prefix(key)?
                    .strip_prefix(": ")
            })
            .collect()
    }

    /// Whether it has no error, takes no flag that only `check` has, and can be handed to a lead.
    pub fn can_be_emitted(&self) -> bool {
        let has_error = self.said("expect").iter().any(|it| it.starts_with("error"));
        let is_for_check = self
            .flags()
            .any(|it| matches!(it, "--target" | "--imports"));
        let has_race = self
            .said("expect")
            .iter()
            .any(|it| it.contains("handoff-race") || it.starts_with("warning send-back-overwrite"));
        !has_error && !is_for_check && !has_race && !self.text.contains("runtime:")
    }

    /// A folder with the plan as [`FILE`], and the files and config that it asks for.
    pub fn scratch(&self) -> Scratch {
        let scratch = Scratch::new();
        self.said("files")
            .iter()
            .flat_map(|files| files.split(' '))
            .for_each(|file| scratch.write(file, "x\n"));
        for source in self.said("source") {
            let (file, text) = source.split_once(": ").unwrap();
            scratch.write(file, text);
        }
        for link in self.said("links").iter().flat_map(|links| links.split(' ')) {
            let (name, target) = link.split_once('>').unwrap();
            std::os::unix::fs::symlink(target, scratch.root.join(name)).unwrap();
        }
        scratch.write("teamplan.toml", self.said("config").join("\n"));
        scratch.write(FILE, &self.text);
        scratch
    }

    /// Runs a command on the plan, with the fixture's flags.
    pub fn run(&self, scratch: &Scratch, arguments: &[&str]) -> Run {
        let is_check = arguments[0] == "check";
        let mut arguments = arguments.to_vec();
        arguments.push(FILE);
        arguments.extend(self.flags().filter(|&flag| is_check || flag != "--imports"));
        scratch.run(&arguments)
    }

    /// What the findings say, whatever the plan's layout.
    pub fn essences(&self, scratch: &Scratch) -> Vec<String> {
        let document = self.run(scratch, &["check", "--format", "json"]).json();
        essences(document["findings"].as_array().unwrap())
    }

    /// The findings of each form of the plan. One process checks them all, since its start costs more than a check.
    fn findings_of_each(&self, forms: &[(&str, Vec<u8>)]) -> Vec<Vec<Value>> {
        let scratch = self.scratch();
        let files: Vec<String> = (0..forms.len())
            .map(|at| format!("form-{at}.team.yaml"))
            .collect();

        for (file, (_, bytes)) in files.iter().zip(forms) {
            scratch.write(file, bytes);
        }

        let mut arguments = vec!["check", "--format", "json"];
        arguments.extend(files.iter().map(String::as_str));
        arguments.extend(self.flags());
        let run = scratch.run(&arguments);
        let document = run.json();

        assert_eq!(run.stderr, "", "{}", self.name);
        assert_eq!(document["summary"]["files"], forms.len(), "{}", self.name);

        files
            .iter()
            .map(|file| findings_in(&document, file))
            .collect()
    }

    fn flags(&self) -> impl Iterator<Item = &str> {
        self.said("flags")
            .into_iter()
            .flat_map(|flags| flags.split(' '))
    }

    fn faults(&self, run: &Run) -> Vec<String> {
        let document = run.json();
        let findings = document["findings"].as_array().unwrap();
        let kinds: Vec<String> = findings
            .iter()
            .map(|found| format!("{} {}", text(&found["severity"]), text(&found["rule"])))
            .collect();
        let expected: Vec<(&str, Option<usize>)> = (self
            .said("expect")
            .into_iter()
            .filter(|line| *line != "clean"))
        .map(|line| {
            line.split_once(" x")
                .map_or((line, None), |(kind, count)| (kind, count.parse().ok()))
        })
        .collect();
        let mut faults = Vec::new();

        for (kind, count) in &expected {
            let times = kinds.iter().filter(|found| found == kind).count();
            faults.extend(
                (times == 0 || count.is_some_and(|count| count != times))
                    .then(|| format!("{kind} appears {times} times")),
            );
        }

        for kind in kinds
            .iter()
            .filter(|kind| expected.iter().all(|(known, _)| known != kind))
        {
            let (level, rule) = kind.split_once(' ').unwrap();
            let is_banned =
                level == "error" || (level == "warning" && self.said("expect").contains(&"clean"));
            faults.extend(
                (is_banned || self.said("absent").contains(&rule))
                    .then(|| format!("unexpected {kind}")),
            );
        }

        let has_error = expected.iter().any(|(kind, _)| kind.starts_with("error"));
        faults.extend((run.code != i32::from(has_error)).then(|| format!("exit {}", run.code)));
        for (line, number) in self.text.lines().zip(1..) {
            let is_missed =
                line.ends_with("# <-") && !places(findings).any(|place| place["line"] == number);
            faults.extend(is_missed.then(|| format!("line {number} is not marked")));
        }

        let words = findings.iter().flat_map(|found| {
            ["message", "help", "witness"].map(|key| text(&found[key]).to_lowercase())
        });
        let words: String = words.collect();
        faults.extend(
            self.said("says")
                .iter()
                .filter(|said| !words.contains(&said.to_lowercase()))
                .map(|said| format!("does not say {said}")),
        );
        faults
            .into_iter()
            .map(|fault| format!("{}/{}: {fault}", self.folder, self.name))
            .collect()
    }
}

/// The findings about one file, as if it were [`FILE`].
fn findings_in(document: &Value, file: &str) -> Vec<Value> {
    document["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["file"] == file)
        .map(|finding| serde_json::from_str(&finding.to_string().replace(file, FILE)).unwrap())
        .collect()
}

fn essences(findings: &[Value]) -> Vec<String> {
    let keys = ["rule", "severity", "teammates", "tasks", "witness"];
    let mut essences: Vec<String> = findings
        .iter()
        .map(|finding| json!(keys.map(|key| &finding[key])).to_string())
        .collect();
    essences.sort();
    essences
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[test]
fn each_gives_the_findings_that_it_expects() {
    let mut faults = Vec::new();
    let mut findings = Vec::new();
    for fixture in all() {
        let run = fixture.run(&fixture.scratch(), &["check", "--format", "json"]);
        faults.extend(fixture.faults(&run));
        findings.push(run.json());
    }

    assert_eq!(faults, [""; 0]);
    let mut whole = findings[0].clone();
    whole["findings"] = findings
        .iter()
        .flat_map(|document| document["findings"].as_array().unwrap().clone())
        .collect();

    assert_fits_schema("findings", &whole);
}

fn printed(fixture: &Fixture) -> String {
    format!(
        "== {}\n{}",
        fixture.name,
        fixture.run(&fixture.scratch(), &["check"]).stdout
    )
}

#[test]
fn each_prints_as_its_snapshot() {
    for fixtures in all().chunk_by(|a, b| a.folder == b.folder) {
        insta::assert_snapshot!(
            fixtures[0].folder.as_str(),
            fixtures.iter().map(printed).collect::<Vec<_>>().join("\n")
        );
    }
}

#[test]
fn each_rule_has_a_fixture() {
    let listed = Scratch::new().run(&["explain"]).success();
    let rules: Vec<&str> = listed
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .collect();
    let fixtures = all();
    let bare: Vec<&&str> = rules
        .iter()
        .filter(|rule| fixtures.iter().all(|fixture| fixture.folder != **rule))
        .collect();

    assert!(!rules.is_empty() && bare.is_empty(), "{bare:?}");
}

#[test]
#[ignore = "slow"]
fn each_gives_the_same_findings_however_it_is_saved() {
    for fixture in all() {
        let text = &fixture.text;
        let crlf = text.replace('\n', "\r\n");
        let forms = [
            ("clean", text.clone().into_bytes()),
            ("BOM", format!("\u{feff}{text}").into_bytes()),
            ("CRLF", crlf.clone().into_bytes()),
            ("UTF-16 LE with CRLF", utf16(&crlf, u16::to_le_bytes)),
            ("UTF-16 BE", utf16(text, u16::to_be_bytes)),
            ("no final line end", text.trim_end().into()),
        ];

        let findings = fixture.findings_of_each(&forms);
        for ((form, _), found) in forms.iter().zip(&findings).skip(1) {
            assert_eq!(found, &findings[0], "{}: {form}", fixture.name);
        }
    }
}

/// Another YAML library reads each plan and writes it back in other forms, so it also checks our reader.
#[test]
#[ignore = "slow"]
fn each_gives_the_same_findings_however_it_is_typed() {
    for fixture in all() {
        if ["yaml-syntax", "plan-shape", "cut-text"].contains(&&*fixture.folder)
            || fixture.name.starts_with("typed-")
        {
            continue;
        }

        let plan = as_json(&fixture.text);
        let forms = [
            ("clean", fixture.text.clone()),
            ("JSON", plan.to_string()),
            (
                "block style after `---`",
                format!("---\n{}", serde_yaml::to_string(&plan).unwrap()),
            ),
            (
                "camelCase",
                serde_json::to_string_pretty(&retyped(&plan, "", &camel_case))
                    .unwrap()
                    .replace("  ", "\t"),
            ),
            (
                "kebab-case",
                serde_yaml::to_string(&retyped(&plan, "", &|key| key.replace('_', "-"))).unwrap(),
            ),
        ]
        .map(|(form, text)| (form, text.into_bytes()));

        let findings = fixture.findings_of_each(&forms);
        for ((form, bytes), found) in forms.iter().zip(&findings).skip(1) {
            let text = String::from_utf8_lossy(bytes);
            assert_eq!(
                essences(found),
                essences(&findings[0]),
                "{}: {form}\n{text}",
                fixture.name
            );
        }
    }
}

fn camel_case(key: &str) -> String {
    let mut words = key.split('_');
    let mut respelt = words.next().unwrap().to_owned();
    for word in words {
        respelt += &word[..1].to_uppercase();
        respelt += &word[1..];
    }

    respelt
}

fn as_json(yaml: &str) -> Value {
    let mut plan: serde_yaml::Value = serde_yaml::from_str(yaml).unwrap();
    plan.apply_merge().unwrap();
    serde_json::to_value(plan).unwrap()
}

fn is_joinable(item: &Value) -> bool {
    item.as_str().is_some_and(|text| {
        text.len() > 1 && text.matches(['{', '[']).count() == text.matches(['}', ']']).count()
    })
}

/// Respells keys, capitalises enumerated values, joins lists into one string, and pads names with spaces.
fn retyped(value: &Value, key: &str, respell: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| (respell(key), retyped(value, key, respell)))
            .collect(),
        Value::Array(items) if items.iter().all(is_joinable) => {
            items.iter().map(text).collect::<Vec<_>>().join(", ").into()
        }
        Value::Array(items) => items
            .iter()
            .map(|item| retyped(item, key, respell))
            .collect(),
        Value::String(text)
            if [
                "kind",
                "model",
                "mode",
                "subagent_type",
                "complexity",
                "isolation",
                "pattern",
            ]
            .contains(&key) =>
        {
            text.to_uppercase().into()
        }
        Value::String(text) => format!(" {text} ").into(),
        other => other.clone(),
    }
}

#[test]
fn the_plan_schema_agrees_with_the_reader() {
    for fixture in all() {
        let is_loose = fixture.name.starts_with("typed-loosely");
        let is_ordinary_shape = ["wrong-values", "missing-keys", "nobody", "shape-every"]
            .iter()
            .any(|name| fixture.name.starts_with(name));
        if fixture.said("expect").contains(&"clean") && !is_loose {
            assert_fits_schema("plan", &as_json(&fixture.text));
        } else if is_ordinary_shape {
            assert_ne!(
                schema_faults("plan", &as_json(&fixture.text)),
                [""; 0],
                "{}",
                fixture.name
            );
        }
    }
}

fn teammate(name: &str, entries: &str) -> Value {
    json!({"name": name, "exclusive_write": entries.split(" ; ").collect::<Vec<_>>()})
}

#[test]
fn each_pair_of_entries_overlaps_as_listed() {
    let scratch = Scratch::new();
    for row in fs::read_to_string(project_path("fixtures/paths.tsv"))
        .unwrap()
        .lines()
    {
        let [first, second, verdict] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let plan = json!({"team_name": "pair", "teammates": [teammate("one", first), teammate("two", second)]});
        let document = scratch
            .pipe(&["check", "-", "--format", "json"], plan.to_string())
            .json();
        let errors = document["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|found| found["severity"] == "error");
        let expected = if verdict == "overlap" {
            &["write-overlap"][..]
        } else {
            &[]
        };

        assert_eq!(
            errors.map(|found| text(&found["rule"])).collect::<Vec<_>>(),
            expected,
            "{row}"
        );
    }
}
