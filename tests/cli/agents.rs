//! Agent files are read as Claude Code reads them. Each expected value here was seen on 2.1.358.

use serde_json::{Value, json};

use crate::support::Scratch;

const FILE: &str = ".claude/agents/helper.md";

fn agent_file(name: &str, fields: &str) -> String {
    format!("---\nname: {name}\n{fields}\n---\nHelp.\n")
}

fn with_helper(fields: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(FILE, agent_file("helper", fields));
    scratch
}

/// A plan whose teammate `a` has these keys.
fn write_plan(scratch: &Scratch, keys: &str) {
    let plan =
        format!("team_name: t\nteammates: [{{name: a, {keys}}}, {{name: b, exclusive_write: b/}}]");
    scratch.write("t.team.yaml", plan);
}

fn findings(scratch: &Scratch, keys: &str) -> String {
    write_plan(scratch, keys);
    scratch.run(&["check", "--format", "short"]).stdout
}

/// What the client is told of the teammate `a`.
fn definition(scratch: &Scratch, keys: &str) -> Value {
    write_plan(scratch, keys);
    let run = scratch.run(&["guard", "t.team.yaml", "--print", "agents"]);
    run.json()["a"].clone()
}

#[test]
fn an_agent_writes_if_the_client_leaves_it_a_write_tool() {
    for (fields, writes) in [
        ("", true),
        ("tools: *", true),
        ("tools: Read, Grep", false),
        ("tools: [Read, Edit]", true),
        ("tools: Read Write Edit", true),
        ("tools:\n  - Read Write", true),
        ("tools: NotebookEdit", true),
        ("tools: Read, MultiEdit", false),
        ("tools: read, write", false),
        ("tools:", false),
        ("tools: ''", false),
        ("tools: Read\ntools: Write", true),
        ("tools: Read\nmemory: project", true),
        ("tools: Read\nmemory: false", false),
        ("tools: Read\nmemory: Project", false),
        ("disallowedTools: Write", true),
        ("disallowedTools: Write Edit\nmemory: user", false),
        ("disallowedTools: Write(docs/**), Edit(docs/**)", false),
    ] {
        let scratch = with_helper(&format!("description: Helps\n{fields}"));
        let found = findings(&scratch, "subagent_type: helper, exclusive_write: a/");

        assert_eq!(found.is_empty(), writes, "{fields}: {found}");
        assert_eq!(found.contains("read-only-writes"), !writes, "{fields}");
    }
}

#[test]
fn the_copy_has_the_tools_one_by_one_and_no_memory_that_the_client_refuses() {
    let scratch = with_helper("description: Helps\ntools: Read Bash(git log, x),Grep\nmemory: no");
    let copy = definition(&scratch, "subagent_type: helper");

    assert_eq!(copy["tools"], json!(["Read", "Bash(git log, x)", "Grep"]));
    assert_eq!(copy.get("memory"), None);
}

#[test]
fn front_matter_that_the_client_loads_is_loaded() {
    for fields in [
        "description: Helps\ntools:\n\t- Read",
        "description: Use when: asked. <example>Context: x\\nuser: \"hi\"</example>\ntools: [Read]",
        "description: @team `review`\ntools: Read",
        "description: [x] does y\ntools: Read",
        "description: Use it\nuser: \"one\"\nassistant: \"two\"\nuser: \"three\"\ntools: Read",
        "description: Use it: now\n<example>Context: x</example>\ntools: Read",
        "description: Use it\n\tand more\ntools: Read",
    ] {
        for line_end in ["\n", "\r\n"] {
            let scratch = Scratch::new();
            let text = agent_file("helper", fields).replace('\n', line_end);
            scratch.write(FILE, format!("\u{feff}{text}"));

            let keys = "subagent_type: helper, model: haiku";
            assert_eq!(findings(&scratch, keys), "", "{fields}");
            assert_eq!(definition(&scratch, keys)["tools"], json!(["Read"]));
        }
    }
}

#[test]
fn a_file_that_the_client_skips_is_named_with_its_fault() {
    let broken = agent_file("helper", "description: Helps\nand more\ntools: Read");
    let undescribed = agent_file("helper", "tools: Read");
    let renamed = agent_file("aide", "description: Helps");
    let cut_short = agent_file("helper", "description: a --- b\ntools: Read");

    for (text, level, cause) in [
        (broken.as_str(), "error", "has broken YAML at line"),
        (&undescribed, "error", "has no `description`"),
        ("---\ndescription: Helps\n---\n", "error", "has no `name`"),
        ("\n---\nname: helper\n---\n", "error", "does not start with"),
        (&renamed, "error", "calls its agent `aide`"),
        (&cut_short, "warning", "has `---` in line 3"),
    ] {
        let scratch = Scratch::new();
        scratch.write(FILE, text);
        let found = findings(&scratch, "subagent_type: helper");

        assert!(
            found.contains(&format!("{level}[unknown-agent-type]"))
                && found.contains(&format!("`{FILE}` {cause}")),
            "{found}"
        );
    }
}

#[test]
fn the_model_is_the_teammates_else_the_files_else_the_roles() {
    for (in_file, keys, expected) in [
        ("opus", "", "opus"),
        ("Opus", "role: documenter", "opus"),
        ("claude-opus-4-1", "", "opus"),
        ("opus[1m]", "", "opus"),
        ("opus", "model: haiku", "haiku"),
        ("inherit", "role: documenter", "haiku"),
        ("inherit", "", "sonnet"),
    ] {
        let scratch = with_helper(&format!("description: Helps\nmodel: {in_file}"));
        let plan = format!(
            "team_name: t\npattern: E\nteammates: [{{name: a, subagent_type: helper, exclusive_write: a/, {keys}}}, {{name: coder}}, {{name: tester}}]\n\
             allow: [{{rule: pattern-order, reason: Only models matter.}}]"
        );

        let shown = scratch
            .pipe(&["show", "-", "--format", "json"], plan)
            .json();
        assert_eq!(
            shown["teammates"][0]["model"], expected,
            "{in_file}, {keys}"
        );
    }
}

#[test]
fn a_model_that_the_client_lacks_is_a_warning_that_names_the_file() {
    let scratch = with_helper("description: Helps\nmodel: gpt-large");
    let keys = "subagent_type: helper, exclusive_write: a/";
    let found = findings(&scratch, keys);

    assert!(
        found.contains("warning[unknown-model]") && found.contains(FILE),
        "{found}"
    );
    assert_eq!(definition(&scratch, keys)["model"], "sonnet");
    assert_eq!(findings(&scratch, &format!("{keys}, model: sonnet")), "");
}

#[test]
fn a_file_takes_the_place_of_the_built_in_type_of_its_name() {
    let scratch = Scratch::new();
    let writer = agent_file("'Plan'", "description: Plans\ntools: Write");
    scratch.write(scratch.home.join(".claude/agents/mine.md"), writer);
    assert_eq!(
        findings(&scratch, "subagent_type: plan, exclusive_write: a/"),
        ""
    );

    // Only the very name does.
    scratch.write(FILE, agent_file("explore", "description: Looks"));
    let found = findings(&scratch, "subagent_type: Explore, exclusive_write: a/");
    assert!(found.contains("read-only-writes"), "{found}");

    let reader = agent_file("general-purpose", "description: Reads\ntools: Read");
    scratch.write(FILE, reader);
    assert!(findings(&scratch, "exclusive_write: a/").contains("read-only-writes"));
}

#[test]
fn of_two_files_with_one_name_the_projects_later_one_wins() {
    let scratch = Scratch::new();
    for (file, tool) in [
        (scratch.root.join(".claude/agents/a/z.md"), "Read"),
        (scratch.root.join(".claude/agents/b.md"), "Grep"),
        (scratch.home.join(".claude/agents/c.md"), "Glob"),
    ] {
        let fields = format!("description: Helps\ntools: {tool}");
        scratch.write(file, agent_file("helper", &fields));
    }

    let copy = definition(&scratch, "subagent_type: helper");
    assert_eq!(copy["tools"], json!(["Grep"]));
}

#[test]
fn the_rarer_built_in_types_are_known() {
    let scratch = Scratch::new();
    assert_eq!(
        findings(&scratch, "subagent_type: claude, exclusive_write: a/"),
        ""
    );

    let copy = definition(&scratch, "subagent_type: statusline-setup");
    assert_eq!(copy["tools"], json!(["Read", "Edit"]));
}
