//! `check --format github` and `--format sarif`. tests/packages holds the SARIF to the published schema.

use serde_json::{Value, json};

use crate::support::{BINARY, Run, Scratch};

const OVERLAP: &str = "\
team_name: login
teammates:
  - {name: api, exclusive_write: [src/é😀/**]}
  - {name: qa, exclusive_write: [src/é😀/a.ts]}
";

#[test]
fn github_marks_the_entry_and_cites_the_other() {
    let repo = Scratch::repo(&[("login.team.yaml", OVERLAP)]);
    let run = repo.run(&["check", "--format", "github"]);
    let (command, _help) = run.stdout.split_once("%0Ahelp: ").unwrap();
    assert_eq!(
        command,
        "::error file=login.team.yaml,line=4,col=34,endColumn=45,title=teamplan (write-overlap)::\
         `api` and `qa` may both write `src/é😀/a.ts`%0Alogin.team.yaml:3:35: `api` writes this"
    );
    assert_eq!((run.code, run.stdout.lines().count()), (1, 1));
}

#[test]
fn github_has_a_command_for_each_level_and_none_for_a_sound_plan() {
    let repo = Scratch::repo(&[("login.team.yaml", OVERLAP)]);
    for (level, start) in [("warning", "::warning file="), ("note", "::notice file=")] {
        repo.write(
            "teamplan.toml",
            format!("[rules]\nwrite-overlap = '{level}'"),
        );
        assert!(
            repo.run(&["check", "--format", "github"])
                .success()
                .starts_with(start)
        );
    }

    repo.write("teamplan.toml", "[rules]\nwrite-overlap = 'off'");
    assert_eq!(repo.run(&["check", "--format", "github"]).success(), "");
}

#[test]
fn no_text_or_file_name_starts_an_annotation() {
    let name = "a,line=9::100%0A\n::error::b.team.yaml";
    let plan = r#"{team_name: t, pattern: "%0A\r\n::stop-commands::x\e[2J\N\L"}"#;
    let run = Scratch::repo(&[(name, plan)]).run(&["check", "--format", "github"]);
    let (properties, text) = run
        .stdout
        .strip_prefix("::error ")
        .unwrap()
        .split_once("::")
        .unwrap();

    assert!(
        properties
            .starts_with("file=a%2Cline=9%3A%3A100%250A%0A%3A%3Aerror%3A%3Ab.team.yaml,line=1,"),
        "{run:?}"
    );
    assert!(
        text.contains("`%250A%0D%0A::stop-commands::x\\u{1b}[2J"),
        "{text}"
    );
    assert_eq!(
        text.matches(|c: char| c.is_control() || c == '\u{2028}')
            .collect::<String>(),
        "\n"
    );
}

#[test]
fn no_finding_or_error_gives_the_runner_a_command() {
    let plan = "team_name: t\npattern: \"##[error]x\"\nprotected: *.md\n";
    let repo = Scratch::repo(&[("::error::##[error].team.yaml", plan)]);
    let missing = "a\n  ::error::##[error].team.yaml";

    for arguments in [
        &["check"][..],
        &["check", "--format", "short"],
        &["check", "--format", "github", missing],
        &["check", "--fix"],
        &["emit", "::error::##[error].team.yaml"],
    ] {
        let run = repo.run(arguments);
        let log = run.stdout + &run.stderr;
        assert!(log.contains(r"#\u{23}[error]"), "{log}");
        assert!(
            !log.contains("##[") && log.lines().all(|line| !line.trim_start().starts_with("::")),
            "{log}"
        );
    }
}

#[test]
fn annotations_stay_commands_when_a_fix_takes_the_output() {
    let run = Scratch::new().pipe(&["check", "--fix", "--format", "github", "-"], OVERLAP);
    assert_eq!(run.stdout, OVERLAP);
    assert!(run.stderr.starts_with("::error file="), "{run:?}");
}

fn check_from_web(repo: &Scratch, format: &str, path: &str) -> Run {
    Run::of(
        repo.command(BINARY)
            .current_dir(repo.root.join("web"))
            .args(["check", "--format", format, path]),
        "",
    )
}

#[test]
fn files_are_named_from_the_top_of_the_checkout() {
    let repo = Scratch::repo(&[("web/my plans/é#1.team.yaml", OVERLAP)]);
    for path in [".", "../web/my plans", repo.root.to_str().unwrap()] {
        assert!(
            check_from_web(&repo, "github", path)
                .stdout
                .starts_with("::error file=web/my plans/é#1.team.yaml,")
        );

        let location =
            &check_from_web(&repo, "sarif", path).json()["runs"][0]["results"][0]["locations"][0];
        assert_eq!(
            location["physicalLocation"]["artifactLocation"]["uri"],
            "web/my%20plans/%C3%A9%231.team.yaml"
        );
    }
}

fn sarif_place(line: u32, start: u32, end: u32) -> Value {
    let region =
        json!({"startLine": line, "startColumn": start, "endLine": line, "endColumn": end});
    json!({"artifactLocation": {"uri": "login.team.yaml"}, "region": region})
}

#[test]
fn sarif_has_the_rule_and_both_places() {
    let run = Scratch::repo(&[("login.team.yaml", OVERLAP)]).run(&["check", "--format", "sarif"]);
    let log = run.json();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(
        (run.code, &log["version"], &result["level"]),
        (1, &json!("2.1.0"), &json!("error"))
    );
    assert_eq!(
        result["locations"],
        json!([{"physicalLocation": sarif_place(4, 34, 45)}])
    );
    assert_eq!(
        result["relatedLocations"],
        json!([{"id": 1, "physicalLocation": sarif_place(3, 35, 44), "message": {"text": "`api` writes this"}}])
    );
    assert!(
        result["message"]["text"]
            .as_str()
            .unwrap()
            .contains("\n[`api` writes this](1)\nhelp: ")
    );

    let rule =
        &log["runs"][0]["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!([&rule["id"], &result["ruleId"]], ["write-overlap"; 2]);
    assert!(
        rule["help"]["markdown"]
            .as_str()
            .unwrap()
            .contains("`src/api/x.test.ts`")
    );
}

#[test]
fn plan_text_is_no_link_or_placeholder_in_sarif() {
    let plan = "{team_name: t, pattern: '[see {0}](https://example.com)'}";
    let log = Scratch::new()
        .pipe(&["check", "--format", "sarif", "-"], plan)
        .json();
    let message = log["runs"][0]["results"][0]["message"]["text"]
        .as_str()
        .unwrap();

    assert!(
        message.starts_with(r"there is no pattern `\[see {{0}}\](https://example.com)`"),
        "{message}"
    );
}
