//! git and CI as they are: odd checkouts, inherited variables, hidden changes, and pre-commit's filters.

use std::fs;

use crate::audit::stray;
use crate::support::{BINARY, Run, Scratch, project_path};

const FILE: &str = "t.team.yaml";
const PLAN: &str = "\
team_name: t
teammates:
  - {name: api, exclusive_write: [api/**]}
  - {name: web, exclusive_write: [web/**]}
";

fn overlap() -> String {
    PLAN.replace("web/**", "api/**")
}

fn repo() -> Scratch {
    Scratch::repo(&[
        (FILE, PLAN),
        ("a.md", "a\n"),
        ("b.md", "b\n"),
        ("c.md", "c\n"),
    ])
}

fn audit(repo: &Scratch, arguments: &[&str]) -> Run {
    repo.run(&[&["audit", FILE, "--format", "json"], arguments].concat())
}

#[test]
fn a_dot_git_that_holds_no_repository_is_passed_over() {
    let repo = Scratch::repo(&[("teamplan.toml", "max_teammates = 1")]);
    fs::create_dir_all(repo.root.join("empty/.git")).unwrap();
    repo.write("hooks-only/.git/hooks/pre-commit", "");
    repo.write("empty-file/.git", "");

    for folder in ["empty", "hooks-only", "empty-file"] {
        let plan = format!("{folder}/{FILE}");
        repo.write(&plan, PLAN);
        let run = repo.run(&["check", &plan]);
        assert!(run.stdout.contains("team-too-large"), "{folder}: {run:?}");
    }
}

#[test]
fn a_checkout_of_another_user_is_named_as_the_cause() {
    let repo = repo();
    for arguments in [
        &["check", "--staged"][..],
        &["audit", FILE],
        &["audit", FILE, "--staged"],
        &["audit", FILE, "--base", "main"],
    ] {
        let mut command = repo.command(BINARY);
        command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
        let error = Run::of(command.args(arguments), "").failure(2);

        assert_eq!(error.lines().count(), 1, "{error}");
        assert!(error.contains("`git config --global --add safe.directory "));
    }
}

#[test]
fn the_variables_of_another_repository_redirect_nothing() {
    let other = Scratch::repo(&[("other.md", "")]);
    let git_folder = other.root.join(".git");
    let repo = repo();
    repo.write("a.md", "changed");
    repo.write("deep/u.team.yaml", overlap());
    repo.git(&["add", "deep"]);

    for arguments in [
        &["audit", FILE][..],
        &["audit", FILE, "--staged"],
        &["check", "--staged", "--together"],
    ] {
        let mut command = repo.command(BINARY);
        command
            .env("GIT_DIR", &git_folder)
            .env("GIT_WORK_TREE", &other.root)
            .env("GIT_INDEX_FILE", git_folder.join("index"))
            .env("GIT_OBJECT_DIRECTORY", git_folder.join("objects"))
            .env("GIT_LITERAL_PATHSPECS", "1");

        let alone = repo.run(arguments);
        assert_eq!(alone.code, 1, "{alone:?}");
        assert_eq!(Run::of(command.args(arguments), ""), alone);
    }
}

#[cfg(unix)]
#[test]
fn a_run_hands_no_inherited_repository_to_its_agents_or_commands() {
    use std::os::unix::fs::PermissionsExt;

    let is_clean = r#"test -z "$GIT_DIR$GIT_WORK_TREE$GIT_INDEX_FILE""#;
    let repo = Scratch::repo(&[(FILE, &format!("{PLAN}verify: '{is_clean}'\n"))]);
    let other = Scratch::repo(&[("other.md", "")]);

    let client = repo.home.join("claude");
    let script = format!(
        r#"#!/bin/sh
[ "$1" = --version ] && echo '2.1.358 (Claude Code)' && exit
cat >/dev/null
{is_clean} || exit 1
mkdir -p "$TEAMPLAN_TEAMMATE" && echo new >"$TEAMPLAN_TEAMMATE/new"
echo '{{"type": "result", "is_error": false, "result": "done"}}'
"#
    );
    fs::write(&client, script).unwrap();
    fs::set_permissions(&client, fs::Permissions::from_mode(0o755)).unwrap();

    let mut run = repo.command(BINARY);
    run.env("GIT_DIR", other.root.join(".git"))
        .env("GIT_WORK_TREE", &other.root)
        .env("GIT_INDEX_FILE", other.root.join(".git/index"));
    Run::of(run.args(["run", FILE, "--claude"]).arg(&client), "").success();

    assert_eq!(repo.read("api/new") + &repo.read("web/new"), "new\nnew\n");
    assert_eq!(other.git(&["status", "--porcelain"]), "");
    assert!(!other.root.join(".git/teamplan").exists());
}

#[test]
fn an_index_outside_the_git_folder_is_read() {
    let repo = repo();
    let index = repo.home.join("index");
    repo.write(FILE, overlap());
    let mut add = repo.command("git");
    Run::of(add.env("GIT_INDEX_FILE", &index).args(["add", "."]), "").success();

    let mut check = repo.command(BINARY);
    check.env("GIT_INDEX_FILE", &index);
    assert_eq!(Run::of(check.args(["check", "--staged"]), "").code, 1);
    assert_eq!(repo.run(&["check", "--staged"]).code, 0);
}

#[test]
fn the_audit_sees_what_git_was_told_not_to_look_at() {
    for (mark, after_deletion) in [
        ("--assume-unchanged", &["a.md", "c.md"][..]),
        ("--skip-worktree", &["a.md"]),
    ] {
        let repo = repo();
        repo.git(&["update-index", mark, "a.md", "b.md", "c.md"]);
        repo.git(&["config", "core.ignoreStat", "true"]);
        let marks = repo.git(&["ls-files", "-v"]);

        repo.write("a.md", "z\n");
        repo.write("b.md", "b\n");
        assert_eq!(stray(&audit(&repo, &[])), ["a.md"]);

        fs::remove_file(repo.root.join("c.md")).unwrap();
        assert_eq!(stray(&audit(&repo, &[])), after_deletion);
        assert_eq!(repo.git(&["ls-files", "-v"]), marks);
    }
}

#[test]
fn advice_on_a_changed_plan_can_be_followed() {
    let repo = Scratch::repo(&[]);
    repo.git(&["switch", "-qc", "work"]);
    repo.write(FILE, PLAN);
    assert!(
        audit(&repo, &["--base", "main"])
            .stdout
            .contains("so commit it if")
    );
    repo.git(&["add", FILE]);
    assert!(audit(&repo, &["--staged"]).stdout.contains("`--no-verify`"));

    repo.commit();
    audit(&repo, &["--base", "main"]).success();
    repo.git(&["tag", "planned"]);

    repo.write(FILE, PLAN.replace("web/**", "www/**"));
    repo.commit();
    let edit = repo.git(&["rev-parse", "--short", "HEAD"]);
    for base in ["main", "planned"] {
        let run = audit(&repo, &["--base", base]);
        assert_eq!(stray(&run), [FILE]);
        assert!(run.stdout.contains(&format!("`--base {}`", edit.trim())));
    }
    audit(&repo, &["--base", edit.trim()]).success();
}

/// The files that the published hook finds fault with, when pre-commit hands it these names.
fn refused_by_hook(repo: &Scratch, names: &[&str]) -> Vec<String> {
    let hooks = fs::read_to_string(project_path(".pre-commit-hooks.yaml")).unwrap();
    let entry = hooks
        .lines()
        .find_map(|line| line.strip_prefix("  entry: teamplan "));
    let mut arguments: Vec<&str> = entry.unwrap().split(' ').collect();
    arguments.extend(["--format", "json"]);
    arguments.extend(names);

    let report = repo.run(&arguments).json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .filter(|finding| finding["rule"] == "write-overlap")
        .map(|finding| finding["file"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_pre_commit_hook_leaves_excluded_plans_alone() {
    for config in [
        "exclude: ^samples/\nrepos: []",
        "repos: [{hooks: [{id: other, exclude: .}, {id: teamplan-check, exclude: ^samples/}]}]",
        "repos: [{hooks: [{id: teamplan-check, files: '^(?!samples/)'}]}]",
        "exclude: |\n  (?x)^(\n    vendor/.* |  # not ours\n    samples/.*\n  )$\n",
    ] {
        let repo = Scratch::repo(&[(".pre-commit-config.yaml", config)]);
        repo.write("samples/bad.team.yaml", overlap());
        repo.write(FILE, overlap());
        repo.git(&["add", "."]);
        assert_eq!(refused_by_hook(&repo, &[FILE]), [FILE]);

        repo.commit();
        assert_eq!(refused_by_hook(&repo, &[]), [""; 0]);

        repo.write("teamplan.toml", "");
        repo.git(&["add", "."]);
        assert_eq!(refused_by_hook(&repo, &[]), [FILE], "{config}");
    }
}
