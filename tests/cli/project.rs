//! What a project adds to a check: its config, its patterns and its agents.

use serde_json::{Value, json};

use crate::check::{LONE, OVERLAPPING, SOUND};
use crate::support::{Run, Scratch, assert_fits_schema, schema_faults};

fn severity_and_rule(found: &Value) -> String {
    format!(
        "{} {}",
        found["severity"].as_str().unwrap(),
        found["rule"].as_str().unwrap()
    )
}

fn rules(run: &Run) -> Vec<String> {
    run.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(severity_and_rule)
        .collect()
}

fn check(scratch: &Scratch, plan: &str) -> Run {
    scratch.write("t.team.yaml", plan);
    scratch.run(&["check", "t.team.yaml", "--format", "json"])
}

/// The findings of a plan under a config, which must fit its schema.
fn rules_under(scratch: &Scratch, config: &str, plan: &str) -> Vec<String> {
    scratch.write("teamplan.toml", format!("\u{feff}{config}"));
    assert_fits_schema("config", &toml::from_str(config).unwrap());

    rules(&check(scratch, plan))
}

#[test]
fn the_config_sets_levels_limits_and_the_client() {
    let scratch = Scratch::repo(&[]);
    let waived = format!("{OVERLAPPING}allow: [{{rule: write-overlap, reason: agreed}}]");
    let memory = "team_name: t\nteammates: [{name: a, exclusive_write: MEMORY.md}, {name: b, exclusive_write: db/a.sql}]";
    assert_eq!(
        rules_under(
            &scratch,
            "version = 1\n[rules]\nwrite-overlap = 'warning'",
            OVERLAPPING
        ),
        ["warning write-overlap"]
    );
    assert_eq!(
        rules_under(&scratch, "rules.team-too-small = 'error'", LONE),
        ["error team-too-small"]
    );
    assert_eq!(rules_under(&scratch, "", &waived), ["note write-overlap"]);
    assert_eq!(
        rules_under(&scratch, "unwaivable = ['write-overlap']", &waived),
        ["error write-overlap", "warning unused-allow"]
    );
    assert_eq!(
        rules_under(
            &scratch,
            "client = '2.1.74'",
            &format!("{SOUND}lead: {{model: fable}}")
        ),
        ["error unknown-model"]
    );
    assert_eq!(
        rules_under(
            &scratch,
            "protected = ['db/']\nprices.opus = { input = 1, output = 2.5 }",
            memory
        ),
        ["error protected-path"]
    );
    assert!(
        check(&scratch, memory)
            .stdout
            .contains("`db/a.sql` is protected")
    );

    scratch.write("teamplan.toml", "rules.team-too-small = 'error'");
    scratch.write("lenient.toml", "rules.team-too-small = 'off'");
    assert_eq!(scratch.pipe(&["check", "-", "--no-repo"], LONE).code, 0);
    assert_eq!(
        scratch
            .pipe(
                &["check", "-", "--strict", "--config", "lenient.toml"],
                LONE
            )
            .code,
        0
    );
}

#[test]
fn a_bad_config_is_refused_with_its_place() {
    let scratch = Scratch::new();
    for (config, message, breaks_schema) in [
        (
            "max_teammates = 11",
            "teamplan.toml:1:17: `max_teammates` is from 1 to 10",
            true,
        ),
        (
            "\nmax_team = 3",
            "teamplan.toml:2:1: unknown field `max_team`",
            true,
        ),
        ("max_teammates = '2'", "as a number with no quotes", true),
        ("version = 2", "reads version 1, not 2", true),
        (
            "rules.idle-teammate = 'loud'",
            "unknown variant `loud`",
            true,
        ),
        (
            "[rules]\nwrite-overlaps = 'off'",
            "teamplan.toml:2:1: there is no rule `write-overlaps`; did you mean `write-overlap`?",
            false,
        ),
        (
            "rules.task-cycle = 'off'",
            "the level of `task-cycle` is fixed",
            false,
        ),
        ("unwaivable = ['zzz']", "there is no rule `zzz`", false),
        ("protected = ['../x']", "`../x` has a `..` segment", false),
        (
            "protected = ['a/', '!a/b']",
            "cannot hold a `!` entry",
            false,
        ),
    ] {
        scratch.write("teamplan.toml", config);
        let error = scratch.pipe(&["check", "-"], SOUND).failure(2);
        assert!(error.contains(message), "{error}");
        assert_eq!(
            !schema_faults("config", &toml::from_str(config).unwrap()).is_empty(),
            breaks_schema,
            "{config}"
        );
    }
}

#[test]
fn a_no_break_space_in_a_config_is_named() {
    let scratch = Scratch::new();
    scratch.write("teamplan.toml", "max_teammates =\u{a0}2");

    let error = scratch.pipe(&["check", "-"], SOUND).failure(2);
    assert!(error.contains("the line has a no-break space"), "{error}");
}

const OWN_PATTERN: &str = r#"
id = "R"
slug = "review-first"
use_when = "Always."
size = { min = 2, max = 2 }
roles = [{ name = "maker", exclusive_write = ["lib/"] }, { name = "critic", subagent_type = "Plan", prompt = "Be kind." }]
tasks = [
  { id = "look", subject = "Look", role = "critic", kind = "review" },
  { id = "make", subject = "Make", role = "maker", kind = "implement", blocked_by = ["look"] },
]
"#;

#[test]
fn a_project_adds_patterns_which_no_teammate_may_write() {
    let scratch = Scratch::repo(&[(".teamplan/patterns/r.toml", OWN_PATTERN)]);
    assert_eq!(
        rules(&check(&scratch, "team_name: t\npattern: review_first\n")),
        [""; 0]
    );
    assert!(
        scratch
            .run(&["emit", "t.team.yaml"])
            .success()
            .contains("Be kind.")
    );
    assert!(
        scratch
            .run(&["patterns"])
            .success()
            .contains("R review-first, for 2 teammates")
    );
    assert!(
        scratch
            .run(&["owner", "t.team.yaml", ".teamplan/patterns/r.toml"])
            .success()
            .contains("is protected")
    );

    for (from, to, message) in [
        ("\"R\"", "\"a\"", "another pattern is already called `a`"),
        ("min = 2", "min = 3", "`size` needs"),
        (
            "role = \"maker\"",
            "role = \"baker\"",
            "task `make` is for `baker`, which is not a role",
        ),
        (
            "[\"look\"]",
            "[\"make\"]",
            "task `make` waits on `make`, which is not a task above it",
        ),
        (
            "id = \"make\"",
            "id = \"look\"",
            "task `look` is defined twice",
        ),
        (
            "name = \"critic\"",
            "name = \"maker\"",
            "two roles are called `maker`",
        ),
        (
            "name =",
            "optional = true, name =",
            "a role that is not optional",
        ),
        ("kind =", "sort =", "all that is wrong with it:\n  /tasks/0"),
    ] {
        scratch.write(".teamplan/patterns/r.toml", OWN_PATTERN.replace(from, to));
        let error = scratch.run(&["check"]).failure(2);
        assert!(
            error.starts_with("error: .teamplan/patterns/r.toml") && error.contains(message),
            "{error}"
        );
    }
}

#[test]
fn a_pattern_that_is_not_found_says_where_it_was_looked_for() {
    let scratch = Scratch::repo(&[
        ("patterns/r.toml", OWN_PATTERN),
        ("t.team.yaml", "team_name: t\npattern: R\n"),
    ]);

    for (folders, ending) in [
        ("['paterns']", "are looked for in `paterns`"),
        ("[]", "(code-test-docs)"),
    ] {
        scratch.write("teamplan.toml", format!("pattern_folders = {folders}"));
        let findings = scratch.run(&["check"]).stdout;
        assert!(
            findings.lines().any(|line| line.ends_with(ending)),
            "{findings}"
        );
    }
}

fn agent_file(name: &str, tools: &str) -> String {
    format!("---\nname: {name}\ndescription: Helps\n{tools}\n---\nHelp.\n")
}

fn rules_for_type(scratch: &Scratch, name: &str) -> Vec<String> {
    let teammates = json!([{"name": "a", "subagent_type": name, "exclusive_write": "a/"}, {"name": "b", "exclusive_write": "b/"}]);
    rules(&check(
        scratch,
        &json!({"team_name": "t", "teammates": teammates}).to_string(),
    ))
}

#[test]
fn custom_agents_are_found_by_name_in_the_project_then_at_home() {
    let scratch = Scratch::repo(&[(
        ".claude/agents/deep/any.md",
        &agent_file("code-reviewer", "tools: Read, Grep"),
    )]);
    scratch.write(
        "../home/.claude/agents/a.md",
        agent_file("code-reviewer", ""),
    );
    scratch.write("../home/.claude/agents/b.md", agent_file("builder", ""));

    assert!(
        rules_for_type(&scratch, "Code_Reviewer").contains(&"error read-only-writes".to_owned())
    );
    assert_eq!(rules_for_type(&scratch, "builder"), [""; 0]);
    assert_eq!(
        rules_for_type(&scratch, "any"),
        ["error unknown-agent-type"]
    );
}

#[test]
fn a_config_entry_with_a_comma_is_refused() {
    let scratch = Scratch::repo(&[("teamplan.toml", "protected = ['secrets/,infra/']")]);
    assert!(
        scratch
            .pipe(&["check", "-"], "{team_name: a, pattern: A}")
            .failure(2)
            .contains("has a comma")
    );
}
