//! `check --together`

use serde_json::{Value, json};

use crate::support::{Run, Scratch, assert_fits_schema};

const LOGIN: &str = "\
team_name: login
teammates:
  - {name: api, exclusive_write: [src/api/**]}
  - {name: ui, exclusive_write: [src/ui/**]}
";
const BILLING: &str = "\
team_name: billing
teammates:
  - {name: docs, exclusive_write: [docs/**]}
  - {name: pay, exclusive_write: [src/api/pay/**]}
";

fn repo(first: &str, second: &str) -> Scratch {
    Scratch::repo(&[("a.team.yaml", first), ("b.team.yaml", second)])
}

fn check(repo: &Scratch, format: &str) -> Run {
    repo.run(&["check", "--together", "--format", format])
}

fn summarise(found: &Value) -> String {
    ["file", "severity", "rule"]
        .map(|key| found[key].as_str().unwrap())
        .join(" ")
}

/// Each finding as `file severity rule`.
fn found(repo: &Scratch) -> Vec<String> {
    check(repo, "json").json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(summarise)
        .collect()
}

#[test]
fn the_human_form_shows_both_files() {
    let repo = repo(LOGIN, BILLING);
    repo.run(&["check"]).success();
    let run = check(&repo, "human");
    assert_eq!(run.code, 1);
    insta::assert_snapshot!(run.stdout, @r#"
      × error[write-overlap]: `login/api` and `billing/pay` may both write `src/api/pay/x`
       ╭─[b.team.yaml:4:35]
     4 │   - {name: pay, exclusive_write: [src/api/pay/**]}
       ·                                   ───────┬──────
       ·                                          ╰── `billing/pay` writes this
       ╰────
       ╭─[a.team.yaml:3:35]
     3 │   - {name: api, exclusive_write: [src/api/**]}
       ·                                   ─────┬────
       ·                                        ╰── `login/api` writes this
       ╰────
      help: add `"!src/api/pay/**"` to the `exclusive_write` of `login/api`
            or give `login/api` `isolation: worktree`

    checked 2 plans: 1 error
    "#);
}

#[test]
fn every_other_form_has_both_places() {
    let repo = repo(LOGIN, BILLING);
    let message = "`login/api` and `billing/pay` may both write `src/api/pay/x`";
    let short =
        format!("b.team.yaml:4:35: error[write-overlap]: {message} (see a.team.yaml:3:35)\n");
    assert_eq!(check(&repo, "short").stdout, short);

    let output = check(&repo, "json").json();
    assert_fits_schema("findings", &output);

    let related = json!([{"file": "a.team.yaml", "line": 3, "column": 35, "label": "`login/api` writes this"}]);
    let finding = &output["findings"][0];
    assert_eq!(
        [&finding["related"], &finding["teammates"]],
        [&related, &json!(["api", "pay"])]
    );

    let github = check(&repo, "github").stdout;
    let starts: Vec<&str> = github
        .lines()
        .filter_map(|line| line.split(",endColumn").next())
        .collect();

    assert_eq!(
        starts,
        [
            "::error file=b.team.yaml,line=4,col=35",
            "::notice file=a.team.yaml,line=3,col=35"
        ]
    );

    let result = &check(&repo, "sarif").json()["runs"][0]["results"][0];
    let files = ["locations", "relatedLocations"]
        .map(|key| &result[key][0]["physicalLocation"]["artifactLocation"]["uri"]);
    assert_eq!(files, ["b.team.yaml", "a.team.yaml"]);
}

#[test]
fn either_plan_can_settle_an_overlap() {
    let carved = LOGIN.replace("src/api/**", "src/api/**, '!src/api/pay/**'");
    assert_eq!(found(&repo(&carved, BILLING)), [""; 0]);
    assert_eq!(found(&repo(BILLING, &carved)), [""; 0]);

    let protecting = format!("{LOGIN}protected: [src/api/pay/**]");
    assert_eq!(found(&repo(&protecting, BILLING)), [""; 0]);
    assert_eq!(found(&repo(BILLING, &protecting)), [""; 0]);
}

#[test]
fn a_generated_path_that_both_plans_have_is_a_warning() {
    let generating = format!("{LOGIN}generated: [src/api/pay/**]");

    for repo in [repo(&generating, BILLING), repo(BILLING, &generating)] {
        assert_eq!(found(&repo), ["b.team.yaml warning write-overlap"]);
        check(&repo, "short").success();
    }
}

#[test]
fn a_worktree_counts_where_the_client_makes_one() {
    let isolated = BILLING.replace("name: pay", "name: pay, isolation: worktree");
    for repo in [repo(LOGIN, &isolated), repo(&isolated, LOGIN)] {
        assert!(found(&repo).contains(&"b.team.yaml note merge-overlap".to_owned()));
        check(&repo, "short").success();
        repo.write("teamplan.toml", "client = '2.1.74'");
        assert!(found(&repo).contains(&"b.team.yaml error write-overlap".to_owned()));
    }
}

fn login_allowing(subjects: &str) -> String {
    format!("{LOGIN}allow: [{{rule: write-overlap, reason: agreed, for: [{subjects}]}}]")
}

#[test]
fn a_waiver_in_either_plan_counts_and_is_not_called_unused() {
    for subjects in ["", "api", "billing/pay", "api, billing/pay"] {
        for repo in [
            repo(&login_allowing(subjects), BILLING),
            repo(BILLING, &login_allowing(subjects)),
        ] {
            assert_eq!(
                found(&repo),
                ["b.team.yaml note write-overlap"],
                "{subjects}"
            );
        }
    }

    // A bare name is the plan's own teammate.
    let unwaived = [
        "a.team.yaml warning unused-allow",
        "b.team.yaml error write-overlap",
    ];

    for subjects in ["ui", "pay", "api, pay"] {
        assert_eq!(
            found(&repo(&login_allowing(subjects), BILLING)),
            unwaived,
            "{subjects}"
        );
    }

    let repo = repo(&login_allowing("api, billing/pay"), BILLING);
    repo.run(&["check", "--strict", "a.team.yaml"]).success();
    repo.write("teamplan.toml", "unwaivable = ['write-overlap']");
    assert_eq!(found(&repo), unwaived);
}

#[test]
fn near_misses_are_warned_of_across_plans() {
    for (entry, rule) in [
        ("src/API/pay.ts", "case-collision"),
        ("db/*_pay.sql", "numbered-files"),
        ("Lib", "ambiguous-path"),
    ] {
        let first = LOGIN.replace("src/ui/**", "db/*_login.sql, L*/ui.ts");
        let repo = repo(
            &first,
            &BILLING.replace("src/api/pay/**", &format!("'{entry}'")),
        );

        for path in ["db/001_a.sql", "db/002_b.sql"] {
            repo.write(path, "");
        }
        assert_eq!(found(&repo), [format!("b.team.yaml warning {rule}")]);
    }
}

#[test]
fn namesakes_share_a_journal() {
    let repo = repo(
        LOGIN,
        &BILLING
            .replace("src/api/pay", "pay")
            .replace("name: docs", "name: ui"),
    );

    assert_eq!(
        check(&repo, "short").success(),
        "b.team.yaml:3:12: warning[write-overlap]: `login/ui` and `billing/ui` both keep their journal in \
         `.agents/ui.md` (see a.team.yaml:4:12)\n"
    );
}

#[test]
fn leads_and_inherited_entries_are_compared() {
    let second = "{team_name: b, lead: {exclusive_write: [src/components/a.ts]}, pattern: B}";
    let output = check(&repo("team_name: a\npattern: A\n", second), "json").json();
    let finding = &output["findings"][0];
    assert_eq!(
        finding["message"],
        "`a/frontend-impl` and `b/team-lead` may both write `src/components/a.ts`"
    );
    assert_eq!(
        finding["related"][0]["label"],
        "`a/frontend-impl` writes `src/components/**` (from pattern A)"
    );
    assert_eq!(
        [&finding["related"][0]["line"], &output["summary"]["errors"]],
        [2, 1]
    );
}

#[test]
fn an_error_in_one_plan_hides_no_overlap_and_is_reported_once() {
    let repo = repo(&LOGIN.replace("src/ui/**", "src/api/ui/**"), BILLING);
    repo.write("c.team.yaml", "teammates: [");
    let expected = [
        "a.team.yaml error write-overlap",
        "b.team.yaml error write-overlap",
        "c.team.yaml error yaml-syntax",
    ];

    assert_eq!(found(&repo), expected);
}

#[test]
fn teams_of_one_name_go_by_their_files() {
    let short = check(&repo(LOGIN, &BILLING.replace("billing", "login")), "short").stdout;
    assert!(
        short.contains("`a.team.yaml/api` and `b.team.yaml/pay` may both write"),
        "{short}"
    );
}

#[test]
fn no_plan_is_compared_with_itself_or_with_another_repository() {
    let here = Scratch::repo(&[("a.team.yaml", LOGIN)]);
    let there = Scratch::repo(&[("b.team.yaml", BILLING)]);
    let run = here.run(&[
        "check",
        "--together",
        "a.team.yaml",
        "../work/a.team.yaml",
        there.root.to_str().unwrap(),
    ]);

    assert_eq!(run.success(), "checked 2 plans: no findings\n");
}

#[test]
fn an_entry_of_one_plan_shows_a_name_in_the_other_to_be_a_folder() {
    let repo = repo(
        &LOGIN.replace("src/api/**", "src/Pay"),
        &BILLING.replace("src/api/pay/**", "src/Pay/tax.ts"),
    );
    assert_eq!(found(&repo), ["b.team.yaml error write-overlap"]);
}

#[test]
fn a_mistake_that_may_hide_a_carve_out_leaves_the_overlap_unsaid() {
    for broken in [
        LOGIN.replace("src/api/**", "src/api/**, '!src/api/pay/{'"),
        format!("{LOGIN}generated: ['src/{{']\n"),
    ] {
        assert_eq!(
            found(&repo(&broken, BILLING)),
            ["a.team.yaml error bad-path"]
        );
    }
}

#[test]
fn the_first_owner_of_the_second_plan_is_compared_too() {
    let repo = repo(
        LOGIN,
        &BILLING
            .replace("docs/**", "src/ui/docs/**")
            .replace("src/api/pay/**", "pay/**"),
    );

    assert_eq!(found(&repo), ["b.team.yaml error write-overlap"]);
}

#[test]
fn a_namesake_in_a_worktree_shares_no_journal() {
    let billing = BILLING.replace(
        "name: pay, exclusive_write: [src/api/pay/**]",
        "name: api, exclusive_write: pay/, isolation: worktree",
    );
    assert_eq!(found(&repo(LOGIN, &billing)), [""; 0]);
}

#[test]
fn an_overlap_with_a_run_is_offered_a_waiver_that_either_plan_can_hold() {
    let as_run = |plan: &str| format!("{plan}workspace: private\nverify: make test\n");

    for (first, second) in [
        (as_run(LOGIN), BILLING.to_owned()),
        (LOGIN.to_owned(), as_run(BILLING)),
    ] {
        let output = check(&repo(&first, &second), "json").json();
        let help = output["findings"][0]["help"].as_str().unwrap();
        assert!(!help.contains("isolation"), "{help}");

        let waiver = help.split('`').find(|it| it.starts_with('{')).unwrap();
        let waived = repo(&format!("{first}allow: [{waiver}]"), &second);
        waived.run(&["check", "--together", "--strict"]).success();
        waived.run(&["check", "--strict"]).success();
    }
}

#[test]
fn a_namesake_in_a_run_shares_no_journal_and_may_keep_its_waiver() {
    let billing = BILLING.replace(
        "pay, exclusive_write: [src/api/pay",
        "api, exclusive_write: [pay",
    );
    let in_run = format!("{billing}workspace: private\nverify: make test\n");
    assert_eq!(found(&repo(LOGIN, &in_run)), [""; 0]);

    let waived = format!("{LOGIN}allow: [{{rule: write-overlap, reason: Only notes.}}]");
    assert_eq!(found(&repo(&waived, &in_run)), [""; 0]);
}
