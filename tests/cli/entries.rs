//! Entries that mean what their author meant, in `check` and in the guard.

use std::fmt::Write;
use std::os::unix::fs::symlink;

use crate::guard::FILE;
use crate::handoffs::is_granted;
use crate::support::Scratch;

fn plan(first: &str, second: &str) -> String {
    format!(
        "team_name: t\nteammates:\n- {{name: a, exclusive_write: [{first}]}}\n- {{name: b, exclusive_write: [{second}]}}\n"
    )
}

fn findings(scratch: &Scratch, flags: &[&str]) -> String {
    let arguments = [&["check", "--format", "short"], flags].concat();
    scratch.run(&arguments).stdout
}

#[test]
fn brackets_are_part_of_a_name_that_exists() {
    let scratch = Scratch::new();
    for (entry, existing, owned, not_owned) in [
        (
            "t-[group]/*.vue",
            "t-[group]/a.vue",
            "t-[group]/new.vue",
            "t-g/a.vue",
        ),
        (
            "[lang]-[ed]",
            "[lang]-[ed]/a",
            "[lang]-[ed]/[id]/b",
            "l-e/a",
        ),
        (
            "feed[.]xml.{ts,js}",
            "feed[.]xml.ts",
            "feed[.]xml.ts",
            "feed.xml.ts",
        ),
        (
            "d-[[...rest]]/v[0-4]",
            "d-[[...rest]]/a",
            "d-[[...rest]]/v3",
            "d-[[...rest]]/v5",
        ),
    ] {
        scratch.write(existing, "");
        scratch.write(FILE, plan(&format!("'{entry}'"), "b/"));

        assert!(is_granted(&scratch, "a", owned), "{entry}");
        assert!(!is_granted(&scratch, "a", not_owned), "{entry}");
    }
}

#[test]
fn the_config_protects_a_name_with_brackets() {
    let scratch = Scratch::new();
    scratch.write("app/feed[.]xml.ts", "");
    scratch.write("teamplan.toml", "protected = ['app/feed[.]xml.ts']");
    scratch.write(FILE, plan("app/", "b/"));

    assert!(!is_granted(&scratch, "a", "app/feed[.]xml.ts"));
    assert!(is_granted(&scratch, "a", "app/feed.xml.ts"));
}

#[test]
fn a_new_name_may_be_a_folder_where_nobody_else_has_its_paths() {
    let scratch = Scratch::new();
    let second = "'**/*.md', lib/**, '!lib/Shop.API'";
    scratch.write(
        FILE,
        plan("src/Billing, .github, lib/Shop.API, Makefile", second),
    );

    for (teammate, path, expected) in [
        ("a", "src/Billing/Invoice.cs", true),
        ("a", ".github/workflows/ci.yml", true),
        ("a", "lib/Shop.API/Program.cs", true),
        ("b", "lib/Shop.API/Program.cs", false),
        ("a", "src/Billing/notes.md", false),
        ("b", "src/Billing/notes.md", true),
        ("a", "Makefile/x", false),
    ] {
        let found = is_granted(&scratch, teammate, path);
        assert_eq!(found, expected, "{teammate} {path}");
    }
}

#[test]
fn a_staged_link_is_followed_as_it_is_staged() {
    let scratch = Scratch::repo(&[("AGENTS.md", "")]);
    let link = scratch.root.join("CLAUDE.md");
    symlink("AGENTS.md", &link).unwrap();
    scratch.write(FILE, plan("CLAUDE.md", "AGENTS.md"));
    scratch.git(&["add", "-A"]);
    std::fs::remove_file(link).unwrap();

    assert!(findings(&scratch, &["--staged"]).contains("linked-path"));
    assert_eq!(findings(&scratch, &[]), "");
}

#[test]
fn a_file_in_the_wrong_folder_is_found_in_each_form_of_the_index() {
    for (hash, version) in [("sha1", "2"), ("sha1", "4"), ("sha256", "2")] {
        let scratch = Scratch::new();
        scratch.git(&["init", "-q", "--object-format", hash]);
        scratch.write(FILE, plan("tests/refunds.py, tests/twice.py", "tests/cli/"));
        scratch.write("tests/cli/deep/refunds.py", "");
        scratch.write("tests/cli/twice.py", "");
        scratch.write("tests/cli/deep/twice.py", "");
        scratch.write(format!("a/{}/x", "long".repeat(40)), "");
        scratch.git(&["add", "-A"]);

        // An entry with further flags, which git writes in version 3 or later.
        scratch.write("b.txt", "");
        scratch.git(&["add", "--intent-to-add", "b.txt"]);
        scratch.git(&["update-index", "--index-version", version]);

        // A walk would pass over the file, so only the index can give it.
        scratch.write(".gitignore", "deep/\n");

        let found = findings(&scratch, &[]);
        assert_eq!(found.lines().count(), 1, "{hash} {version}: {found}");
        assert!(
            found.contains("`tests/cli/deep/refunds.py` does"),
            "{found}"
        );
    }
}

#[test]
fn every_misspelt_blocker_of_a_large_plan_gets_its_fix_at_once() {
    let mut plan = plan("a/", "b/") + "tasks:\n- {id: t0, subject: Build, owner: b}\n";
    for id in 1..1000 {
        let blocker = id / 2;
        writeln!(
            plan,
            "- {{id: t{id}, subject: Build, owner: a, blocked_by: tt{blocker}}}"
        )
        .unwrap();
    }

    let run = Scratch::new().pipe(&["check", "-", "--format", "json"], plan);
    assert_eq!(run.stdout.matches("did you mean").count(), 999);
}
