use super::import;
use crate::support::Scratch;

const FEATURE: &str = "kitty-specs/cards";

/// A feature with a package for each set of keys, numbered from 1.
pub fn feature(packages: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for (number, keys) in (1..).zip(packages) {
        let id = format!("WP0{number}");
        let text = format!("---\nwork_package_id: {id}\ntitle: Part {number}\n{keys}\n---\nDo it.");
        scratch.write(format!("{FEATURE}/tasks/{id}-part.md"), text);
    }

    scratch.write(format!("{FEATURE}/tasks/README.md"), "# Packages");
    scratch.write(format!("{FEATURE}/tasks.md"), "- [ ] T001 A summary");
    scratch
}

#[test]
fn packages_run_as_their_dependencies_allow() {
    let scratch = feature(&[
        "dependencies: [WP03]\nowned_files: [web/**]",
        "dependencies: []\nowned_files: [docs/**]",
        "owned_files: [api/**]\ncreate_intent: [db/cards.sql]",
    ]);
    let imported = import(&scratch, &[FEATURE]);

    assert_eq!(imported.order(), "WP02 WP03 WP01<WP03");
    assert_eq!(imported.task("WP03").files, ["api/**", "db/cards.sql"]);
    assert_eq!(imported.task("WP01").subject, "Part 1");
    assert_eq!(imported.warnings(), [""; 0]);

    for source in ["tasks", "tasks.md"] {
        let again = import(&scratch, &[&format!("{FEATURE}/{source}")]);
        assert_eq!(again.text, imported.text);
    }
}

#[test]
fn a_glob_collides_with_a_file_that_it_holds() {
    let scratch = feature(&["owned_files: [api/**]", "owned_files: [api/cards.py]"]);
    let imported = import(&scratch, &[FEATURE]);

    assert_eq!(imported.order(), "WP01 WP02<WP01");
    assert!(imported.warnings()[0].contains("`WP01` and `WP02` both write `api/cards.py`"));
}

#[test]
fn the_status_file_says_what_is_finished_before_a_package_does() {
    let scratch = feature(&["lane: done", "lane: planned", "lane: done", ""]);
    scratch.write(
        format!("{FEATURE}/status.json"),
        r#"{"work_packages": {"WP02": {"lane": "done"}, "WP03": {"lane": "doing"},
            "WP04": {"lane": "approved"}, "WP09": {"lane": "planned"}}}"#,
    );
    assert_eq!(import(&scratch, &[FEATURE]).ids(), ["WP03", "WP04"]);
}

#[test]
fn a_package_that_may_touch_anything_runs_alone() {
    for keys in ["owned_files: []", "scope: codebase-wide\nowned_files: [b/]"] {
        let scratch = feature(&["owned_files: [a/]", keys]);
        assert_eq!(import(&scratch, &[FEATURE]).order(), "WP01 WP02<WP01");
    }
}

#[test]
fn a_quoted_or_renamed_list_of_dependencies_keeps_its_order() {
    for keys in [
        "dependencies: '[WP01]'",
        "dependencies: '[]'\ndepends_on: [WP01]",
    ] {
        let scratch = feature(&[
            "owned_files: [a/**]",
            &format!("owned_files: [b/**]\n{keys}"),
        ]);
        assert_eq!(
            import(&scratch, &[FEATURE]).order(),
            "WP01 WP02<WP01",
            "{keys}"
        );
    }
}
