//! `check`: finding plans, exit codes, the config, and what a project adds.

use serde_json::{Value, json};

use crate::support::{BINARY, Run, Scratch, assert_fits_schema, project_path, schema_faults};

const SOUND: &str = "team_name: t\npattern: A\n";
const LONE: &str = "team_name: t\nteammates: [{name: a, exclusive_write: src/}]\n";
const OVERLAPPING: &str = "team_name: t\nteammates: [{name: a, exclusive_write: src/}, {name: b, exclusive_write: src/b/}]\n";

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

#[test]
fn a_folder_is_searched_as_git_would() {
    let scratch = Scratch::repo(&[
        (".gitignore", "build/\n"),
        ("b.team.yml", LONE),
        (".claude/a.team.yaml", LONE),
        ("other.yaml", "["),
    ]);
    scratch.write("build/c.team.yaml", "[");
    scratch.write(".claude/worktrees/agent-1/b.team.yml", "[");
    let expected = "\
.claude/a.team.yaml:2:1: warning[team-too-small]: the team has only one teammate
b.team.yml:2:1: warning[team-too-small]: the team has only one teammate
";

    assert_eq!(
        scratch.run(&["check", "--format", "short"]).success(),
        expected
    );
    assert_eq!(
        scratch
            .run(&["check", "--format", "short", ".", "b.team.yml"])
            .success(),
        expected
    );
}

#[test]
fn the_exit_code_says_what_is_at_fault() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.run(&["check"]).failure(2),
        "error: there is no `*.team.yaml` or `*.team.yml` under `.`\n"
    );
    assert_eq!(
        scratch.pipe(&["check", "-", "--strict"], SOUND).success(),
        "checked 1 plan: no findings\n"
    );
    assert_eq!(scratch.pipe(&["check", "-"], LONE).code, 0);
    assert_eq!(scratch.pipe(&["check", "-", "--strict"], LONE).code, 1);
    assert_eq!(scratch.pipe(&["check", "-"], OVERLAPPING).code, 1);
    assert!(
        scratch
            .pipe(&["check", "-", "--client", "new"], SOUND)
            .failure(2)
            .contains("not a Claude Code version")
    );
    assert!(
        scratch
            .pipe(&["check", "-", "--root", "nowhere"], SOUND)
            .failure(2)
            .contains("cannot read `nowhere`")
    );

    let partly = scratch.pipe(&["check", "missing.team.yaml", "-"], OVERLAPPING);
    assert!(
        partly.code == 2
            && partly.stderr.contains("missing.team.yaml")
            && partly.stdout.contains("write-overlap")
    );
}

#[test]
fn a_file_that_is_no_plan_gets_a_finding_that_names_the_cause() {
    let scratch = Scratch::new();
    for (bytes, cause) in [
        (&b""[..], "the plan is empty"),
        (b"# only a comment\n", "the plan is empty"),
        (b"- a\n- b\n", "a plan is a mapping, and this is a list"),
        (
            b"team_name: caf\xe9\npattern: A\n",
            "1:15: error[yaml-syntax]: the file is not UTF-8 text",
        ),
        (b"t\0e\0a\0m\0", "the file is not UTF-8 text"),
        (
            b"team_name: t\n<<<<<<< HEAD\npattern: A\n=======\npattern: B\n>>>>>>> other\n",
            "merge conflict",
        ),
        (
            "team_name: t\nteammates:\n\u{a0}\u{a0}- name: a\n".as_bytes(),
            "no-break space",
        ),
        (
            b"team_name: t\nteammates: &a [*a]\n",
            "no anchor `&a` is complete",
        ),
    ] {
        let run = scratch.pipe(&["check", "-", "--format", "short"], bytes);
        assert!(
            run.code == 1 && run.stdout.contains(cause),
            "{cause}: {run:?}"
        );
    }
}

#[test]
fn plan_text_cannot_drive_the_terminal() {
    let plan = "team_name: \"a\\e[2J\\nb\"\npattern: A # \u{9b}31m \u{202e}\n\"k\\e]0;x\\a\": 1\n";
    for format in ["human", "short", "json"] {
        let run = Scratch::new().pipe(&["check", "-", "--format", format], plan);
        assert!(
            run.code == 1 && !run.stdout.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
            "{run:?}"
        );
    }
}

#[test]
fn human_output_cuts_long_lines_and_long_lists() {
    let padding = "é".repeat(45_000);
    let plan = format!("{{team_name: t, x-a: {padding}, pattern: Z, x-b: {padding}}}");
    let printed = Scratch::new().pipe(&["check", "-"], plan).stdout;
    assert!(
        printed.len() < 1500
            && printed.contains("[<stdin>:1:45032]")
            && printed.contains("é, pattern: Z, x-b: é"),
        "{printed}"
    );

    let plan = SOUND.to_owned()
        + &(0..203)
            .map(|key| format!("k{key}: 1\n"))
            .collect::<String>();
    let printed = Scratch::new().pipe(&["check", "-"], plan).stdout;

    assert_eq!(printed.matches("error[plan-shape]").count(), 200);
    assert!(
        printed
            .ends_with("<stdin> has 3 more findings; `--format short` lists them all\n\nchecked 1 plan: 203 errors\n")
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let scratch = Scratch::new();
    scratch.write("t.team.yaml", SOUND);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = scratch
        .command(BINARY)
        .args(["emit", "t.team.yaml"])
        .stdout(writer)
        .output()
        .unwrap();

    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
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
fn in_a_monorepo_entries_start_at_the_root() {
    let plan = "team_name: t\nteammates: [{name: a, exclusive_write: src/a/}, {name: b, exclusive_write: src/new/}]";
    let scratch = Scratch::repo(&[("apps/web/src/a/a.ts", ""), ("apps/web/t.team.yaml", plan)]);
    let printed = scratch.run(&["check", "--format", "short"]).success();
    assert_eq!(
        printed,
        "apps/web/t.team.yaml:2:40: warning[path-typo]: `src/a` does not exist, but `apps/web/src/a` does\n"
    );
    assert_eq!(
        scratch
            .run(&["check", "--format", "short", "--root", "apps/web"])
            .success(),
        ""
    );
}

#[test]
fn look_up_commands_answer_or_say_what_there_is() {
    let scratch = Scratch::new();
    insta::assert_snapshot!(
        ["", "a", "pipeline"]
            .map(|id| scratch
                .run(&["patterns", id][..1 + usize::from(!id.is_empty())])
                .success())
            .join("\n")
    );
    assert!(
        scratch
            .run(&["patterns", "Z"])
            .failure(2)
            .contains("write `A` (frontend-backend), ")
    );
    assert!(
        scratch
            .run(&["explain", "task-cycle"])
            .success()
            .starts_with("task-cycle\n\nLevel: error, fixed.")
    );
    assert!(
        scratch
            .run(&["explain", "task-cycles"])
            .failure(2)
            .contains("did you mean `task-cycle`?")
    );
    assert_eq!(scratch.run(&["schema"]).json()["title"], "teamplan plan");

    for file in std::fs::read_dir(project_path("schemas"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let name = file
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".schema.json");

        assert_eq!(
            scratch.run(&["schema", name]).success(),
            std::fs::read_to_string(&file).unwrap()
        );
    }

    for file in std::fs::read_dir(project_path("patterns")).unwrap() {
        assert_fits_schema(
            "pattern",
            &toml::from_str(&std::fs::read_to_string(file.unwrap().path()).unwrap()).unwrap(),
        );
    }
}

#[test]
fn an_ignore_file_above_the_checkout_hides_no_plan() {
    let scratch = Scratch::repo(&[("plans/a.team.yaml", "{team_name: a, pattern: A}")]);
    scratch.write("../.gitignore", "*\n");
    assert!(scratch.run(&["check"]).success().contains("checked 1 plan"));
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

#[test]
fn what_a_paste_leaves_behind_is_named() {
    for (plan, cause) in [
        (
            "```yaml\nteam_name: a\npattern: A\n```\n",
            "inside a Markdown code fence",
        ),
        (
            "team_name:\u{a0}a\npattern: A\n",
            "1:11: error[yaml-syntax]: a no-break space follows this colon",
        ),
    ] {
        let found = Scratch::new()
            .pipe(&["check", "-", "--format", "short"], plan)
            .stdout;
        assert!(found.contains(cause), "{found}");
    }
}
