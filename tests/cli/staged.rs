//! `check --staged`, `audit --staged`, and the plain git hook.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{BINARY, Run, Scratch, assert_fits_schema, project_path};

const SOUND: &str = "\
team_name: login
teammates:
  - {name: api, exclusive_write: [src/api/**]}
  - {name: ui, exclusive_write: [src/ui/**]}
";
const OVERLAP: &str = "\
team_name: login
teammates:
  - {name: api, exclusive_write: [src/**]}
  - {name: ui, exclusive_write: [src/ui/**]}
";
const PATTERN: &str = "\
id = 'P'
slug = 'pair'
use_when = 'Two halves'
size = {min = 2, max = 2}
roles = [{name = 'api', exclusive_write = ['src/api/**']}, {name = 'ui', exclusive_write = ['src/ui/**']}]
";
const AGENT: &str = "---\nname: builder\ndescription: Builds\n---\n";
const SILENT: Run = Run {
    code: 0,
    stdout: String::new(),
    stderr: String::new(),
};

/// Stages one text and leaves another in the working tree.
fn stage(repo: &Scratch, path: &str, staged: impl AsRef<[u8]>, unstaged: &str) {
    repo.write(path, staged);
    repo.git(&["add", "--", path]);
    repo.write(path, unstaged);
}

fn check(repo: &Scratch, arguments: &[&str]) -> Run {
    repo.run(&[&["check", "--staged"], arguments].concat())
}

fn file_and_rule(found: &Value) -> String {
    format!(
        "{} {}",
        found["file"].as_str().unwrap(),
        found["rule"].as_str().unwrap()
    )
}

/// The number of plans checked, and each finding as `file rule`.
fn found(repo: &Scratch, arguments: &[&str]) -> (u64, Vec<String>) {
    let output = check(repo, &[&["--format", "json"], arguments].concat()).json();
    (
        output["summary"]["files"].as_u64().unwrap(),
        output["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(file_and_rule)
            .collect(),
    )
}

fn overlap_in(file: &str) -> Vec<String> {
    vec![format!("{file} write-overlap")]
}

#[test]
fn the_index_decides_and_not_the_working_tree() {
    let repo = Scratch::repo(&[]);
    stage(&repo, "a.team.yaml", OVERLAP, SOUND);
    assert_eq!(
        (check(&repo, &[]).code, found(&repo, &[])),
        (1, (1, overlap_in("a.team.yaml")))
    );

    stage(&repo, "a.team.yaml", SOUND, OVERLAP);
    assert_eq!(check(&repo, &[]).success(), "checked 1 plan: no findings\n");
}

#[test]
fn a_commit_that_touches_no_plan_passes_silently() {
    let repo = Scratch::repo(&[("old.team.yaml", OVERLAP), ("gone.team.yaml", OVERLAP)]);
    repo.write("untracked.team.yaml", OVERLAP);
    repo.write("announced.team.yaml", OVERLAP);
    repo.git(&["add", "--intent-to-add", "announced.team.yaml"]);
    repo.git(&["rm", "-q", "gone.team.yaml"]);
    stage(&repo, "Cargo.toml", "", "");

    for format in ["human", "short", "github"] {
        assert_eq!(check(&repo, &["--format", format, "--together"]), SILENT);
    }
    assert_fits_schema("findings", &check(&repo, &["--format", "json"]).json());
    assert_eq!(
        check(&repo, &["--format", "sarif"]).json()["runs"][0]["results"],
        json!([])
    );

    stage(&repo, "teamplan.toml", "", "");
    assert_eq!(found(&repo, &[]), (1, overlap_in("old.team.yaml")));
}

#[test]
fn the_first_commit_is_checked_in_either_object_format() {
    for format in ["sha1", "sha256"] {
        let repo = Scratch::new();
        repo.git(&["init", "-q", "--object-format", format]);
        assert_eq!(check(&repo, &[]), SILENT);

        stage(&repo, "plans/é 1.team.yml", OVERLAP, OVERLAP);
        assert_eq!(found(&repo, &[]), (1, overlap_in("plans/é 1.team.yml")));

        repo.commit();
        assert_eq!(
            found(&repo, &["plans/é 1.team.yml"]),
            (1, overlap_in("plans/é 1.team.yml"))
        );
    }
}

#[test]
fn a_staged_config_has_every_plan_checked_against_it() {
    let off = "[rules]\nwrite-overlap = 'off'";
    let repo = Scratch::repo(&[
        ("a.team.yaml", OVERLAP),
        ("b/b.team.yaml", SOUND),
        ("teamplan.toml", off),
    ]);
    stage(&repo, "teamplan.toml", "", off);

    assert_eq!(found(&repo, &[]), (2, overlap_in("a.team.yaml")));
    assert_eq!(found(&repo, &["b"]), (1, vec![]));

    repo.git(&["rm", "-qf", "--cached", "teamplan.toml"]);
    assert_eq!(found(&repo, &[]), (2, overlap_in("a.team.yaml")));

    stage(&repo, "teamplan.toml", "nonsense", off);
    assert!(
        check(&repo, &[])
            .failure(2)
            .starts_with("error: teamplan.toml:1:")
    );

    repo.git(&["reset", "-q", "--hard"]);
    stage(&repo, "ci/rules.conf", "", off);
    assert_eq!(check(&repo, &[]), SILENT);
    assert_eq!(
        found(&repo, &["--config", "ci/rules.conf"]),
        (2, overlap_in("a.team.yaml"))
    );
}

#[test]
fn patterns_come_from_the_index() {
    let config = "pattern_folders = ['./team/patterns/']";
    let files = [
        ("a.team.yaml", "{team_name: a, pattern: pair}"),
        ("teamplan.toml", config),
    ];
    let repo = Scratch::repo(&[files[0], files[1], ("team/patterns/pair.toml", PATTERN)]);
    stage(
        &repo,
        "team/patterns/pair.toml",
        PATTERN.replace("src/api/", "src/"),
        PATTERN,
    );

    assert_eq!(found(&repo, &[]), (1, overlap_in("a.team.yaml")));
    repo.git(&["rm", "-qf", "--cached", "team/patterns/pair.toml"]);
    assert_eq!(found(&repo, &[]).1, ["a.team.yaml unknown-pattern"]);
}

#[test]
fn agents_come_from_the_index() {
    let plan = SOUND.replace("name: api", "name: api, subagent_type: builder");
    let repo = Scratch::repo(&[
        ("a.team.yaml", &plan),
        (".claude/agents/web/builder.md", AGENT),
    ]);

    assert_eq!(found(&repo, &["a.team.yaml"]), (1, vec![]));
    stage(
        &repo,
        ".claude/agents/web/builder.md",
        AGENT.replace("Builds", "Builds\ntools: Read"),
        AGENT,
    );

    assert_eq!(
        found(&repo, &[]).1,
        ["a.team.yaml cheaper-model", "a.team.yaml read-only-writes"]
    );
}

/// Whatever is staged, the answer is the one that a checkout of the commit gives.
#[test]
fn folders_and_witnesses_are_those_of_the_commit() {
    let plan = "\
team_name: login
teammates:
  - {name: api, exclusive_write: [src/**, Kept, Emptied, Added, WasFile, WasFolder, componets/**]}
  - {name: qa, exclusive_write: ['**/*.test.ts']}
";
    let before = [
        "Kept/a",
        "Kept/b",
        "Emptied/deep/a",
        "WasFile",
        "WasFolder/a",
        "src/a/a.test.ts",
        "src/b/b.test.ts",
    ];
    let repo = Scratch::repo(&before.map(|path| (path, "")));
    repo.git(&[
        "rm",
        "-qr",
        "Kept/a",
        "Emptied",
        "WasFile",
        "WasFolder",
        "src/a",
    ]);

    for path in ["Added/deep/a", "WasFile/a", "WasFolder", "components/a"] {
        repo.write(path, "");
    }
    repo.write("a.team.yaml", plan);
    repo.git(&["add", "-A"]);
    let expected = repo.run(&["check"]);

    assert!(
        expected
            .stdout
            .contains("`src/b/b.test.ts` (and 4 more pairs"),
        "{expected:?}"
    );
    assert!(expected.stdout.contains("path-typo"), "{expected:?}");

    for folder in ["Kept", "Added", "WasFile", "src", "components"] {
        fs::remove_dir_all(repo.root.join(folder)).unwrap();
    }
    repo.write("Emptied/untracked", "");
    assert_eq!(check(&repo, &[]), expected);
}

#[test]
fn links_are_followed_in_the_index() {
    let repo = Scratch::repo(&[
        ("shared/pair.toml", PATTERN),
        ("shared/plan.yaml", "{team_name: a, pattern: pair}"),
    ]);
    fs::create_dir(repo.root.join(".teamplan")).unwrap();
    symlink("../shared", repo.root.join(".teamplan/patterns")).unwrap();
    symlink("shared/plan.yaml", repo.root.join("a.team.yaml")).unwrap();
    repo.commit();
    stage(
        &repo,
        "shared/pair.toml",
        PATTERN.replace("src/api/", "src/"),
        PATTERN,
    );

    assert_eq!(found(&repo, &[]), (1, overlap_in("a.team.yaml")));
}

#[test]
fn a_plan_is_found_from_any_folder_and_in_any_encoding() {
    let repo = Scratch::repo(&[("src/a.ts", "")]);
    let text = format!("\u{feff}{}", OVERLAP.replace('\n', "\r\n"));
    stage(
        &repo,
        "plans/a.team.yaml",
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
        "",
    );
    fs::remove_dir_all(repo.root.join("plans")).unwrap();
    let run = Run::of(
        repo.command(BINARY)
            .current_dir(repo.root.join("src"))
            .args(["check", "--staged", "--format", "short"]),
        "",
    );

    assert!(
        run.stdout
            .starts_with("../plans/a.team.yaml:4:34: error[write-overlap]"),
        "{run:?}"
    );
}

#[test]
fn together_compares_a_changed_plan_with_the_unchanged_ones() {
    let repo = Scratch::repo(&[("a.team.yaml", SOUND)]);
    let other = "{team_name: b, teammates: [{name: x, exclusive_write: [src/ui/b.ts]}, {name: y, model: haiku}]}";
    stage(&repo, "b.team.yaml", other, "");
    assert_eq!(found(&repo, &[]), (1, vec![]));
    assert_eq!(
        found(&repo, &["--together"]),
        (2, overlap_in("b.team.yaml"))
    );
}

#[test]
fn what_cannot_be_read_from_the_index_is_an_error() {
    assert!(
        check(&Scratch::new(), &[])
            .failure(2)
            .contains("is not in a git repository")
    );

    let repo = Scratch::repo(&[("a.team.yaml", SOUND), ("src/api/a.ts", "")]);
    repo.write("new.team.yaml", SOUND);
    assert!(
        check(&repo, &["new.team.yaml"])
            .failure(2)
            .contains("it is not in git's index; `git add` it")
    );
    assert!(
        check(&repo, &["-"])
            .failure(2)
            .contains("standard input is not in git's index")
    );
    assert!(
        check(&repo, &[".", "../home"])
            .failure(2)
            .contains("it is outside the index")
    );

    let tree = repo.git(&["rev-parse", "HEAD:src/api"]);
    fs::remove_file(
        repo.root
            .join(format!(".git/objects/{}/{}", &tree[..2], tree[2..].trim())),
    )
    .unwrap();
    stage(
        &repo,
        "a.team.yaml",
        SOUND.replace("src/api/**", "src/api/a.ts"),
        "",
    );

    assert!(check(&repo, &[]).failure(2).contains(tree.trim()));
}

#[test]
fn a_plan_in_conflict_is_an_error() {
    let repo = Scratch::repo(&[("a.team.yaml", SOUND)]);
    for (start, name) in [("side", "one"), ("other", "two")] {
        repo.git(&["checkout", "-q", "-b", start, "main"]);
        repo.write("a.team.yaml", SOUND.replace("login", name));
        repo.commit();
    }

    assert_eq!(
        Run::of(repo.command("git").args(["merge", "side"]), "").code,
        1
    );
    assert!(
        check(&repo, &[])
            .failure(2)
            .contains("it has a merge conflict")
    );
}

/// Runs a `git commit` whose hook sees `path` as its `PATH`.
fn commit(repo: &Scratch, path: &str, arguments: &[&str]) -> Run {
    Run::of(
        repo.command("git")
            .env("PATH", path)
            .args(arguments)
            .arg("-qmx"),
        "",
    )
}

/// `git commit -a` and `git commit PATH` give the hook an index of their own, and a worktree has its own too.
#[test]
fn the_plain_hook_judges_what_git_is_about_to_commit() {
    let repo = Scratch::repo(&[("a.team.yaml", SOUND), ("notes.md", "")]);
    fs::create_dir_all(repo.root.join(".git/hooks")).unwrap();
    symlink(
        project_path("hooks/pre-commit"),
        repo.root.join(".git/hooks/pre-commit"),
    )
    .unwrap();
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );

    repo.write("a.team.yaml", OVERLAP);
    for arguments in [["commit", "-a"], ["commit", "a.team.yaml"]] {
        assert!(
            commit(&repo, &path, &arguments)
                .failure(1)
                .contains("write-overlap")
        );
    }

    stage(&repo, "a.team.yaml", OVERLAP, SOUND);
    assert!(
        commit(&repo, &path, &["commit"])
            .failure(1)
            .contains("write-overlap")
    );

    repo.write("notes.md", "changed");
    assert_eq!(commit(&repo, &path, &["commit", "notes.md"]), SILENT);

    repo.git(&["worktree", "add", "-q", "../tree"]);
    repo.write("../tree/a.team.yaml", OVERLAP);
    assert!(
        commit(&repo, &path, &["-C", "../tree", "commit", "-a"])
            .failure(1)
            .contains("write-overlap")
    );

    repo.write("../tree/a.team.yaml", SOUND.replace("login", "mended"));
    commit(&repo, &path, &["-C", "../tree", "commit", "-a"]).success();
}

fn strays(repo: &Scratch, plan: &str) -> Vec<String> {
    let run = repo.run(&[
        "audit",
        plan,
        "--staged",
        "--teammate",
        "api",
        "--format",
        "json",
    ]);
    let audit = run.json();
    let paths = audit["stray"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stray| stray["path"].as_str().unwrap().to_owned());

    assert_eq!(run.code, i32::from(paths.len() > 0));
    paths.collect()
}

#[test]
fn audit_holds_only_staged_files_to_the_staged_plan() {
    let repo = Scratch::repo(&[("a.team.yaml", SOUND), ("src/ui/old.ts", "old")]);
    stage(&repo, "src/api/a.ts", "", "");
    repo.write("src/ui/untracked.ts", "");
    repo.write(
        "a.team.yaml",
        SOUND.replace("src/ui/", "web/").replace("src/api/", "src/"),
    );

    assert_eq!(strays(&repo, "a.team.yaml"), [""; 0]);
    repo.git(&["mv", "src/ui/old.ts", "src/api/moved.ts"]);
    assert_eq!(strays(&repo, "a.team.yaml"), ["src/ui/old.ts"]);

    repo.write("untracked.team.yaml", SOUND);
    assert_eq!(strays(&repo, "untracked.team.yaml"), ["src/ui/old.ts"]);
}

#[test]
fn audit_does_not_blame_a_merge_for_what_it_brings_in() {
    let repo = Scratch::repo(&[("a.team.yaml", SOUND)]);
    repo.git(&["checkout", "-q", "-b", "ui"]);
    repo.write("src/ui/theirs.ts", "");
    repo.commit();
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-commit", "ui"]);
    stage(&repo, "src/ui/slipped-in.ts", "", "");

    assert_eq!(strays(&repo, "a.team.yaml"), ["src/ui/slipped-in.ts"]);
}

#[test]
fn a_commit_that_removes_what_a_plan_names_has_that_plan_checked() {
    let plan = format!("{SOUND}protected: [src/api/schema.sql]\n");
    let paths = [
        "src/api/schema.sql",
        "src/api/a.ts",
        "src/ui/b.ts",
        "src/ui/c.ts",
    ];
    let mut files = paths.map(|path| (path, path)).to_vec();
    files.extend([
        ("a.team.yaml", plan.as_str()),
        ("other.team.yaml", "teammates: 3"),
    ]);
    let repo = Scratch::repo(&files);

    for (change, offered) in [
        (
            "mv src/api/schema.sql src/api/structure.sql",
            Some("`src/api/structure.sql`"),
        ),
        ("mv src/ui src/web", Some("`src/web/**`")),
        ("rm -q src/api/schema.sql", Some("remove")),
        ("mv src/ui/b.ts src/ui/d.ts", None),
        ("rm -q src/api/a.ts", None),
    ] {
        repo.git(&change.split(' ').collect::<Vec<_>>());
        match offered {
            Some(offered) => {
                assert_eq!(
                    found(&repo, &[]),
                    (1, vec!["a.team.yaml removed-path".to_owned()])
                );
                let report = check(&repo, &["--format", "json"]).json();
                assert!(
                    report["findings"][0]["help"]
                        .as_str()
                        .unwrap()
                        .contains(offered),
                    "{report}"
                );
            }
            None => assert_eq!(check(&repo, &[]), SILENT, "{change}"),
        }
        repo.git(&["reset", "-q", "--hard"]);
    }

    repo.git(&["mv", "src/api/schema.sql", "src/api/structure.sql"]);
    stage(
        &repo,
        "a.team.yaml",
        plan.replace(".sql", ".sql, src/api/structure.sql"),
        "",
    );
    assert_eq!(found(&repo, &[]), (1, vec![]));
}
