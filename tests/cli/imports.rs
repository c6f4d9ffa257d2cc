//! `check --imports`. The findings themselves are in `fixtures/import-order`.

use crate::support::Scratch;

const FILE: &str = "plan.team.yaml";
const TEAM: &str = "\
team_name: login
teammates:
  - {name: api, exclusive_write: [api/**]}
  - {name: web, exclusive_write: [web/**]}
tasks:
  - {id: route, owner: api, subject: Add the route, files: [api/login.ts]}
  - {id: words, owner: web, subject: Add the words, files: [web/words.json]}
";
const PAGE: &str = "  - {id: page, owner: web, subject: Add the page, files: [web/page.ts]";

fn project(more: &str) -> Scratch {
    Scratch::repo(&[
        ("api/login.ts", "export const login = 1;\n"),
        ("web/page.ts", "\nimport { login } from '../api/login';\n"),
        (FILE, &format!("{TEAM}{more}")),
    ])
}

fn findings(scratch: &Scratch, flags: &[&str]) -> Vec<String> {
    let mut arguments = vec!["check", FILE, "--format", "json"];
    arguments.extend(flags);

    let document = scratch.run(&arguments).json();
    let findings = document["findings"].as_array().unwrap().iter();
    findings
        .filter(|it| it["rule"] == "import-order" || it["rule"] == "unused-allow")
        .map(|it| it["message"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn only_the_flag_reads_the_code() {
    let scratch = project(&format!("{PAGE}}}\n"));

    assert_eq!(findings(&scratch, &[]), [""; 0]);
    assert_eq!(
        findings(&scratch, &["--imports"]),
        [
            "task `page` does not wait on task `route`, but `web/page.ts:2` imports its `api/login.ts`"
        ]
    );
}

#[test]
fn a_wait_through_another_task_is_enough() {
    let middle = "  - {id: types, owner: api, subject: Name the types, blocked_by: [route]}\n";
    let scratch = project(&format!("{middle}{PAGE}, blocked_by: [types]}}\n"));

    assert_eq!(findings(&scratch, &["--imports"]), [""; 0]);
}

#[test]
fn the_fix_adds_the_edge_however_the_blockers_are_written() {
    for (before, after) in [
        ("", ", blocked_by: [\"route\"]"),
        (", blocked_by: []", ", blocked_by: [\"route\"]"),
        (", blocked_by: words", ", blocked_by: [words, route]"),
        (", blocked_by: [words]", ", blocked_by: [words, route]"),
    ] {
        let scratch = project(&format!("{PAGE}{before}}}\n"));

        scratch
            .run(&["check", FILE, "--imports", "--unsafe-fixes"])
            .success();

        assert_eq!(scratch.read(FILE), format!("{TEAM}{PAGE}{after}}}\n"));
    }
}

#[test]
fn the_fix_writes_out_an_alias_once() {
    let scratch = project(&format!("{PAGE}, blocked_by: *words}}\n"));
    let plan = scratch.read(FILE).replace("id: words", "id: &words words");
    scratch.write(FILE, &plan);

    scratch
        .run(&["check", FILE, "--imports", "--unsafe-fixes"])
        .success();

    let mended = plan.replace("*words", r#"["words", "route"]"#);
    assert_eq!(scratch.read(FILE), mended);
}

#[test]
fn a_waiver_is_not_unused_without_the_flag() {
    let waiver = "allow:\n  - {rule: import-order, reason: The route keeps its shape}\n";
    let scratch = project(&format!("{PAGE}}}\n{waiver}"));

    assert_eq!(findings(&scratch, &[]), [""; 0]);
    assert!(findings(&scratch, &["--imports"])[0].starts_with("waived: "));
}

#[test]
fn source_that_cannot_be_read_is_counted() {
    let scratch = project(&format!("{PAGE}}}\n"));
    scratch.write("web/page.ts", "import {{{ from");
    scratch.write("api/login.ts", b"\0\x01\x02");

    assert_eq!(
        findings(&scratch, &["--imports"]),
        ["the imports of 2 files were not read"]
    );
}
