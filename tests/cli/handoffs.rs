//! Paths that two owners share: what the guard allows, what the audit passes, and what the agents are told.

use crate::audit::stray;
use crate::guard::{FILE, decision, write_event};
use crate::support::Scratch;

const SHARING_A_LOCKFILE: &str = "\
team_name: t
generated: [app.lock, own.lock]
teammates:
  - {name: api, exclusive_write: [api/, app.lock, own.lock]}
  - {name: web, exclusive_write: [web/, app.lock]}
tasks:
  - {id: a, subject: Build it, owner: api}
";

const SENT_BACK: &str = "\
team_name: t
retries: 1
teammates:
  - {name: api, exclusive_write: src/}
  - {name: web, exclusive_write: src/}
  - {name: judge, subagent_type: Plan}
tasks:
  - {id: a, subject: Build it, owner: api}
  - {id: b, subject: Build more, owner: web, blocked_by: a}
  - {id: c, subject: Grade it, owner: judge, kind: evaluate, blocked_by: [a, b], rubric: [{criterion: c, threshold: 1}]}
";

/// Whether the guard lets a teammate write a path.
pub fn may_write(scratch: &Scratch, teammate: &str, path: &str) -> bool {
    let event = write_event(scratch, teammate, path).to_string();
    decision(scratch.pipe(&["guard", FILE], event)) == "silent"
}

#[test]
fn two_owners_may_write_a_generated_path_only_in_turn() {
    let scratch = Scratch::new();
    let in_turn = "  - {id: b, subject: Build it, owner: web, blocked_by: a}\n";
    let with_a_review =
        format!("{in_turn}  - {{id: c, subject: Look, owner: web, kind: review}}\n");

    for (more_tasks, expected) in [
        ("  - {id: b, subject: Build it, owner: web}\n", false),
        (in_turn, true),
        (&with_a_review, false),
    ] {
        scratch.write(FILE, format!("{SHARING_A_LOCKFILE}{more_tasks}"));

        for teammate in ["api", "web"] {
            let found = may_write(&scratch, teammate, "app.lock");
            assert_eq!(found, expected, "{teammate} with {more_tasks}");
        }
        assert!(may_write(&scratch, "api", "own.lock"));
    }
}

#[test]
fn the_audit_passes_no_protected_path_or_journal_as_generated() {
    let plan = "\
team_name: t
protected: [db/schema.sql]
generated: [db/**, '**/*.md']
teammates: [{name: api, exclusive_write: [api/, db/client.ts]}, {name: web, exclusive_write: [web/, db/client.ts]}]
";
    let scratch = Scratch::repo(&[(FILE, plan)]);
    for path in [
        ".agents/web.md",
        "db/client.ts",
        "db/other.sql",
        "db/schema.sql",
    ] {
        scratch.write(path, "new");
    }

    let of_all = scratch.run(&["audit", FILE, "--format", "json"]);
    assert_eq!(stray(&of_all), ["db/schema.sql"]);

    let of_one = scratch.run(&["audit", FILE, "--format", "json", "--teammate", "api"]);
    assert_eq!(stray(&of_one), [".agents/web.md", "db/schema.sql"]);
}

#[test]
fn the_earlier_owner_and_the_lead_are_told_of_a_send_back() {
    let runbook = Scratch::new()
        .pipe(&["emit", "-", "--format", "markdown"], SENT_BACK)
        .success();

    let warnings = runbook.matches("may have changed the same files").count();
    assert_eq!(warnings, 1, "{runbook}");
    assert!(runbook.contains("sends it back, `web` may have changed"));
    assert!(runbook.contains("**Shared paths.** `api` and `web`"));
}

#[test]
fn edges_that_are_added_together_close_no_cycle() {
    // `x` waits on `z`, and two races each ask for an edge: from `y` to `x`, and from `z` to `y`.
    let plan = "\
team_name: t
teammates:
  - {name: a, exclusive_write: [ab/, a/]}
  - {name: b, exclusive_write: [ab/, bc/]}
  - {name: c, exclusive_write: [bc/, c/]}
tasks:
  - {id: a0, subject: Build it, owner: a}
  - {id: b0, subject: Build it, owner: b, blocked_by: a0}
  - {id: c0, subject: Build it, owner: c, blocked_by: b0}
  - {id: x, subject: Look, kind: review, owner: a, blocked_by: z}
  - {id: y, subject: Look, kind: review, owner: b, blocked_by: c0}
  - {id: z, subject: Look, kind: review, owner: c, blocked_by: c0}
";
    let scratch = Scratch::new();
    scratch.write(FILE, plan);

    assert_eq!(scratch.run(&["check", "--strict"]).code, 1);
    scratch
        .run(&["check", "--unsafe-fixes", "--strict"])
        .success();
}

#[test]
fn a_name_that_becomes_a_folder_gives_no_path_to_two_at_once() {
    let teammates = "\
team_name: t
teammates: [{name: a, exclusive_write: [src/Billing]}, {name: b, exclusive_write: ['**/*.test.ts']}]
";
    let in_turn = "tasks: [{id: x, subject: Build it, owner: a}, {id: y, subject: Build it, owner: b, blocked_by: x}]";
    let waived = "allow: [{rule: write-overlap, reason: they agree}]";
    let scratch = Scratch::new();
    scratch.write("src/Billing/a.ts", "");

    for (rest, is_shared) in [("", false), (in_turn, true), (waived, true)] {
        scratch.write(FILE, format!("{teammates}{rest}"));
        assert_eq!(
            may_write(&scratch, "a", "src/Billing/a.test.ts"),
            is_shared,
            "{rest}"
        );
        assert!(may_write(&scratch, "b", "src/Billing/a.test.ts"));
        assert!(may_write(&scratch, "a", "src/Billing/a.ts"));
    }
}

#[test]
fn only_a_run_takes_a_plan_in_which_two_owners_can_race() {
    let beside_a_verdict = SENT_BACK.replace("[a, b]", "[a]");
    let beside_a_command =
        format!("{SENT_BACK}  - {{id: d, subject: Lint, owner: api, kind: command}}\n");

    for plan in [beside_a_verdict, beside_a_command] {
        let scratch = Scratch::repo(&[(FILE, &plan)]);
        let emit = |format| scratch.run(&["emit", FILE, "--format", format]).code;

        scratch.run(&["check"]).success();
        assert_eq!(
            ["shell", "workflow", "headless"].map(emit),
            [1, 1, 0],
            "{plan}"
        );
        scratch.run(&["check", "--unsafe-fixes"]).success();
        assert_eq!(emit("shell"), 0, "{plan}");
    }
}
