use super::import;
use crate::support::Scratch;

const PHASE: &str = ".planning/phases/03-cards";

fn write_plan(scratch: &Scratch, phase: &str, id: &str, keys: &str) {
    let body = format!("<objective>\nBuild part {id}.\n\nPurpose: cards.\n</objective>\n");
    let text = format!("---\nphase: 03-cards\n{keys}\n---\n\n{body}");
    scratch.write(format!("{phase}/{id}-PLAN.md"), text);
}

fn phase(plans: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (id, keys) in plans {
        write_plan(&scratch, PHASE, id, keys);
    }
    scratch
}

#[test]
fn waves_follow_each_other_and_a_shared_file_is_named() {
    let scratch = phase(&[
        ("03-01", "wave: 1\nfiles_modified: [db/cards.sql]"),
        ("03-02", "wave: 2\nfiles_modified: [api/a.ts, index.ts]"),
        ("03-03", "wave: 2\nfiles_modified:\n- index.ts (NEW)"),
        ("03-04", "wave: 2\nfiles_modified: [web/a.ts]"),
    ]);
    let imported = import(&scratch, &[PHASE]);

    assert_eq!(
        imported.order(),
        "03-01 03-02<03-01 03-03<03-02 03-04<03-01"
    );
    assert_eq!(imported.plan.team_name, "03-cards");
    assert_eq!(imported.task("03-02").subject, "Build part 03-02.");

    let [warning] = imported.warnings()[..] else {
        panic!("{}", imported.messages);
    };
    assert!(warning.contains("03-02-PLAN.md:1: `03-02` and `03-03` both write `index.ts`"));
}

#[test]
fn a_plan_with_a_summary_is_finished() {
    let scratch = phase(&[
        ("03-01", "wave: 1\nfiles_modified: [a.ts]"),
        ("03-02", "wave: 2\ndepends_on: [03-01]"),
    ]);
    scratch.write(format!("{PHASE}/03-01-SUMMARY.md"), "");

    assert_eq!(import(&scratch, &[PHASE]).order(), "03-02");
    assert_eq!(import(&scratch, &[PHASE, "--all"]).ids().len(), 2);
}

#[test]
fn a_dependency_is_known_under_each_of_its_spellings() {
    for entry in ["03-01", "01", "\"1\"", "03-01-PLAN", "3-1", "schema"] {
        let keys = format!("wave: 1\nfiles_modified: [b.ts]\ndepends_on: [{entry}]");
        let scratch = phase(&[
            ("03-01-schema", "wave: 1\nfiles_modified: [a.ts]"),
            ("03-02", &keys),
        ]);
        assert_eq!(
            import(&scratch, &[PHASE]).order(),
            "03-01 03-02<03-01",
            "{entry}"
        );
    }
}

#[test]
fn phases_follow_each_other_and_one_alone_names_what_it_lacks() {
    let scratch = phase(&[("03-01", "wave: 1\ndepends_on: [02-01]")]);
    write_plan(&scratch, ".planning/phases/02-base", "02-01", "wave: 4");
    scratch.write(".planning/config.json", "{}");

    assert_eq!(
        import(&scratch, &[".planning"]).order(),
        "02-01 03-01<02-01"
    );
    assert!(
        import(&scratch, &[PHASE]).warnings()[0].contains("`02-01`, which is outside this import")
    );
}

#[test]
fn what_a_plan_does_not_say_is_never_taken_as_safe() {
    for keys in [
        "files_modified: [b.ts]",
        "wave: 1\nfiles_modified: []",
        "wave: 1\nfiles_modified: [b.ts",
        "wave: 1\nfiles_modified: [b.ts, ~/.config/b]",
    ] {
        let scratch = phase(&[
            ("03-01", "wave: 1\nfiles_modified: [a.ts]"),
            ("03-02", keys),
        ]);
        assert_eq!(
            import(&scratch, &[PHASE]).order(),
            "03-01 03-02<03-01",
            "{keys}"
        );
    }
}

#[test]
fn a_broken_key_does_not_cost_the_others() {
    let keys = "wave: 1\ntruths:\n  - a: b: \"c\nfiles_modified: [b.ts]\nautonomous: false";
    let imported = import(&phase(&[("03-01", keys)]), &[PHASE]);

    assert_eq!(imported.task("03-01").files, ["b.ts"]);
    assert!(imported.warnings()[0].contains("expects a person"));
}

#[test]
fn a_paused_plan_is_not_finished() {
    let scratch = phase(&[("03-01", "wave: 1"), ("03-02", "wave: 2")]);
    for (summary, order) in [
        ("---\nstatus: paused\n---", "03-01 03-02<03-01"),
        ("**Status:** Partial", "03-01 03-02<03-01"),
        ("---\nstatus: complete\n---", "03-02"),
    ] {
        scratch.write(format!("{PHASE}/03-01-SUMMARY.md"), summary);
        assert_eq!(import(&scratch, &[PHASE]).order(), order, "{summary}");
    }
}

#[test]
fn a_checkpoint_is_a_question_before_or_after_its_plan() {
    let scratch = phase(&[("03-02", "wave: 2")]);
    scratch.write(
        format!("{PHASE}/03-01-PLAN.md"),
        r#"---
phase: 03-cards
wave: 1
---
<task type="checkpoint:decision"><decision>Which bank?</decision></task>
<task type="auto">Call the bank</task>
<task type="checkpoint:human-verify">Pay with a real card</task>"#,
    );
    let imported = import(&scratch, &[PHASE]);

    assert_eq!(
        imported.order(),
        "03-01-before 03-01<03-01-before 03-01-after<03-01 03-02<03-01-after"
    );
    let question = |id| imported.task(id).question.clone().unwrap_or_default();
    assert!(question("03-01-before").ends_with("Which bank?"));
    assert!(question("03-01-after").ends_with("Pay with a real card"));
    assert_eq!(question("03-01"), "");
}
