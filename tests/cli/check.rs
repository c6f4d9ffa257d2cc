//! `check`: finding plans, exit codes and output; and the commands that look things up.

use crate::support::{BINARY, Scratch, assert_fits_schema, project_path};

pub const SOUND: &str = "team_name: t\npattern: A\n";
pub const LONE: &str = "team_name: t\nteammates: [{name: a, exclusive_write: src/}]\n";
pub const OVERLAPPING: &str = "team_name: t\nteammates: [{name: a, exclusive_write: src/}, {name: b, exclusive_write: src/b/}]\n";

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
