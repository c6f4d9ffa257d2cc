//! Scripts that the second release emitted, and the copies of their plans that it froze for the guard.

use super::emitted;
use super::recording::SECOND;
use crate::support::Scratch;

fn project_with(script: &str) -> Scratch {
    emitted::project_with(SECOND, script)
}

#[test]
fn each_shell_script_starts_a_lead_under_the_guard() {
    for (script, client, teammate) in [
        ("plain.shell", "2.1.358", "api"),
        ("flags.shell", "2.1.177", "api"),
        ("custom.shell", "2.1.358", "api"),
        ("built-in.shell", "2.1.358", "backend-impl"),
    ] {
        emitted::assert_starts_guarded_lead(&project_with(script), client, teammate, "src/api/x");
    }
}

#[test]
#[ignore = "slow"]
fn each_headless_script_does_each_task_once_and_leaves_the_work_in_the_checkout() {
    for (script, client, tasks, file) in [
        (
            "plain.headless",
            "2.1.358",
            "page routes",
            "src/ui/page.txt",
        ),
        (
            "flags.headless",
            "2.1.177",
            "page routes",
            "src/ui/page.txt",
        ),
        (
            "custom.headless",
            "2.1.358",
            "guide page review routes",
            "docs/guide.txt",
        ),
        (
            "built-in.headless",
            "2.1.358",
            "backend frontend types",
            "src/api/backend.txt",
        ),
    ] {
        let scratch = project_with(script);
        emitted::assert_does_tasks(&scratch, client, tasks);
        assert!(scratch.root.join(file).is_file(), "{script}");
    }
}

#[test]
fn the_script_of_a_private_plan_leaves_the_work_on_the_branch() {
    let scratch = project_with("private.headless");
    emitted::assert_does_tasks(&scratch, "2.1.358", "page routes");

    let files = scratch.git(&["diff", "--name-only", "main", "teamplan/private"]);
    assert_eq!(files, "src/api/routes.txt\nsrc/ui/page.txt\n");
    assert!(!scratch.root.join("src").exists());
}

#[test]
fn a_script_refuses_a_plan_that_has_changed() {
    for script in ["custom.shell", "custom.headless"] {
        emitted::assert_refuses_changes(&project_with(script));
    }
}

#[test]
fn a_frozen_plan_guards_without_its_sources() {
    for (plan, teammate, path, expected) in [
        ("custom", "api", "src/api/x", false),
        ("custom", "ui", "src/ui/x", false),
        ("custom", "writer", "docs/x", false),
        ("custom", "api", "src/ui/x", true),
        ("custom", "api", "src/api/secrets/x", true),
        ("custom", "reviewer", "docs/x", true),
        ("flags", "ui", "src/ui/x", false),
        ("flags", "ui", "src/ui/vendor/x", true),
    ] {
        let is_denied = emitted::frozen_plan_denies(SECOND, plan, teammate, path);
        assert_eq!(is_denied, expected, "{plan}: {teammate}, {path}");
    }
}
