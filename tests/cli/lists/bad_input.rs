use super::spec_kitty::feature;
use super::{import, import_text};
use crate::support::Scratch;

#[test]
fn a_list_that_cannot_be_a_plan_is_refused_with_its_place() {
    for (list, cause) in [
        (
            &b"# Notes\n- [ ] Buy milk\n"[..],
            "<stdin>:1: the file has no",
        ),
        (b"```\n- [ ] T1 Add a.py\n```\n", "outside any code fence"),
        (
            b"- [ ] T1 Add a.py\n\n- [ ] T1 Add b.py\n",
            "<stdin>:3: `T1` is also the id of the task at <stdin>:1",
        ),
        (b"### Task 1: A\n### Task 1: B\n", "<stdin>:2: `1` is also"),
        (
            b"---\nwork_package_id:\n---\n",
            "<stdin>:1: the task has no id",
        ),
        (
            b"---\nwork_package_id: WP01, WP02\n---\n",
            "<stdin>:1: the id `WP01, WP02` has a comma",
        ),
        (b"- [x] T1 Add a.py\n", "`--all` imports those too"),
        (
            b"- [ ] T1 Add a.py\n- [ ] T2 Caf\xe9\n",
            "<stdin>:2: the file is not UTF-8",
        ),
    ] {
        let message = Scratch::new().pipe(&["import", "-"], list).failure(2);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_dependency_that_cannot_be_met_is_refused_with_its_place() {
    for (packages, cause) in [
        (
            ["", "dependencies: [WP07]"],
            "WP02-part.md:4: `WP02` depends on `WP07`, which is not in the list",
        ),
        (
            ["dependencies: [WP02]", "dependencies: [WP01]"],
            "a cycle: `WP01` → `WP02` → `WP01`",
        ),
        (
            ["", "dependencies: [WP01"],
            "WP02-part.md:4: `dependencies` cannot be read",
        ),
    ] {
        let message = feature(&packages).run(&["import", "."]).failure(2);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_sentence_that_names_a_missing_task_gets_a_warning() {
    let imported = import_text("- [ ] T1 Add a.py\n- [ ] T2 Add b.py (depends on T9)\n");
    assert!(imported.warnings()[0].starts_with("<stdin>:2: `T2` depends on `T9`, which is not in"));
}

#[test]
fn a_task_with_no_text_gets_a_warning() {
    let imported = import_text("- [ ] T1 Add a.py\n- [ ] T2\n");
    assert_eq!(
        imported.warnings(),
        ["<stdin>:2: `T2` does not say what to do"]
    );
}

#[test]
fn a_box_among_the_tasks_is_never_dropped_unsaid() {
    let imported =
        import_text("- [ ] T1 Add a.py\n  - [ ] A step\n- [ ] Add b.py\n## Review\n- [ ] Ask\n");
    assert_eq!(
        imported.warnings(),
        ["<stdin>:3: this line is not of the form `- [ ] T001 …`, so it was not imported"]
    );
}

#[test]
fn a_path_outside_the_project_or_protected_is_never_given_by_name() {
    let imported = import_text(
        "- [ ] T1 Add ../other/a.py\n- [ ] T2 Add src/a.py and .git/hooks/pre-commit.sh\n",
    );

    assert_eq!(imported.task("T1").files, [""; 0]);
    assert_eq!(imported.task("T2").files, ["src/a.py"]);
    assert!(imported.warnings()[0].contains("no path in this repository"));
    assert!(imported.warnings()[1].contains("which is protected"));
}

#[test]
fn a_folder_that_is_protected_by_its_bare_name_is_never_given() {
    let scratch = Scratch::repo(&[
        ("teamplan.toml", "protected = ['vendor']"),
        ("vendor/a.ts", ""),
        ("tasks.md", "- [ ] T1 Update vendor/a.ts and src/b.ts\n"),
    ]);

    let imported = import(&scratch, &["tasks.md"]);
    assert_eq!(imported.task("T1").files, ["src/b.ts"]);
}

#[test]
fn brackets_in_a_protected_name_protect_only_that_name() {
    let list = "- [ ] T1 Update app/team-[id]/a.ts and app/team-d/b.ts\n";
    let scratch = Scratch::repo(&[
        ("teamplan.toml", "protected = ['app/team-[id]/**']"),
        ("app/team-[id]/a.ts", ""),
        ("app/team-d/b.ts", ""),
        ("tasks.md", list),
    ]);

    let imported = import(&scratch, &["tasks.md"]);
    assert_eq!(imported.task("T1").files, ["app/team-d/b.ts"]);
}

#[test]
fn nothing_is_overwritten() {
    let list = "- [ ] T1 Add a.py\n";
    let scratch = Scratch::repo(&[("tasks.md", list)]);

    let message = scratch.run(&["import", ".", "-o", "tasks.md"]).failure(2);
    assert!(message.contains("it exists"), "{message}");
    assert_eq!(scratch.read("tasks.md"), list);
}
