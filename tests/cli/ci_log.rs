//! No command lets a plan's text reach a CI log as a command, and what a program reads keeps its value.

use std::fs::File;

use crate::support::{BINARY, Run, Scratch};

const FILE: &str = "t.team.yaml";
const TEXT: &str = "a ##[error]b ###vso[task.complete]\n::error::c\n  ::stop-commands::d";
const PLAN: &str = r###"team_name: t
x-text: &text "a ##[error]b ###vso[task.complete]\n::error::c\n  ::stop-commands::d"
description: *text
allowed_tools: ["Bash(echo '##[error]')"]
teammates:
  - {name: api, exclusive_write: [api/**], prompt: *text}
  - {name: web, exclusive_write: [web/**]}
tasks:
  - {id: one, subject: "::error::##[error]", description: *text, owner: api, kind: implement, verify: *text}
  - {id: two, subject: Build the page, owner: web, kind: implement}
"###;

#[track_caller]
fn assert_no_command(run: &Run) {
    for line in run.stdout.lines().chain(run.stderr.lines()) {
        assert!(!line.trim_start().starts_with("::"), "{line}");
        assert!(!line.contains("##[") && !line.contains("##vso["), "{line}");
    }
}

#[test]
fn text_for_a_person_has_a_visible_escape() {
    let repo = Scratch::repo(&[(FILE, PLAN)]);
    repo.write("::error::##[error]", "");

    for arguments in [
        &["show", FILE][..],
        &["emit", FILE],
        &["emit", FILE, "--format", "markdown"],
        &["emit", FILE, "--format", "shell"],
        &["emit", FILE, "--format", "headless"],
        &["owner", FILE, "::error::##[error]"],
        &["audit", FILE],
    ] {
        let run = repo.run(arguments);
        assert!(
            run.stdout.contains(r"#\u{23}[error]"),
            "{arguments:?}: {run:?}"
        );
        assert_no_command(&run);
    }
}

/// The file of `-o` gets no escape on the way out, so where the two agree, the format's own escapes did the work.
#[test]
fn a_document_is_the_same_in_a_log_as_in_a_file() {
    let repo = Scratch::repo(&[(FILE, PLAN)]);
    for [command, format] in [
        ["show", "json"],
        ["show", "yaml"],
        ["show", "html"],
        ["show", "dot"],
        ["show", "mermaid"],
        ["emit", "json"],
        ["emit", "workflow"],
        ["emit", "managed-agents"],
    ] {
        let run = repo.run(&[command, FILE, "--format", format]);
        assert_no_command(&run);

        repo.run(&[command, FILE, "--format", format, "-o", "out"])
            .success();
        assert_eq!(run.success(), repo.read("out"), "{format}");
    }
}

#[test]
fn json_and_yaml_read_back_the_same() {
    let repo = Scratch::repo(&[(FILE, PLAN)]);
    let json = repo.run(&["show", FILE, "--format", "json"]).json();
    assert_eq!(json["description"], TEXT);

    let yaml = repo.run(&["show", FILE, "--format", "yaml"]).success();
    let again = repo.pipe(&["show", "-", "--format", "json"], yaml).json();
    assert_eq!(again["description"], TEXT);

    // The guard writes its answer on one line, without the escapes of the other JSON.
    let event = serde_json::json!({
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "cwd": repo.root,
        "tool_input": {"file_path": repo.root.join("web/##[error]")},
    });
    let run = repo.pipe(&["guard", FILE, "--teammate", "api"], event.to_string());
    assert_no_command(&run);
    assert!(run.json().to_string().contains("web/##[error]"));
}

#[cfg(unix)]
#[test]
fn a_word_of_a_script_keeps_its_value() {
    let name = "##[error]\n  ::error::.team.yaml";
    let repo = Scratch::repo(&[(name, PLAN)]);
    let run = repo.run(&["emit", name, "--format", "headless"]);
    assert_no_command(&run);

    let (_, from_plan) = run.stdout.split_once("\nplan=").unwrap();
    let (word, _) = from_plan.split_once("\nstamp=").unwrap();
    let mut shell = repo.command("sh");
    assert_eq!(
        Run::of(&mut shell, format!("printf %s {word}")).success(),
        format!("./{name}")
    );
}

#[test]
fn a_diff_or_a_mended_plan_is_exact_where_it_is_kept() {
    let faulty =
        "team_name: t\npattern: A\ndescription: |\n  ::error::##[error]\nprotected: *.md\n";
    let mended = faulty.replace("*.md", "\"*.md\"");
    let repo = Scratch::repo(&[(FILE, faulty)]);

    assert_no_command(&repo.run(&["check", "--diff"]));
    let mut to_file = repo.command(BINARY);
    to_file.stdout(File::create(repo.root.join("out")).unwrap());
    to_file.args(["check", "--diff"]).output().unwrap();
    assert!(repo.read("out").contains("\n   ::error::##[error]\n"));

    assert_eq!(
        repo.pipe(&["check", "--fix", "-"], faulty).success(),
        mended
    );
    let mut in_ci = repo.command(BINARY);
    let run = Run::of(
        in_ci.env("CI", "true").args(["check", "--fix", "-"]),
        faulty,
    );
    assert_no_command(&run);
    assert!(run.stderr.contains("redirect to a file"));
}
