//! OpenSpec and Kiro.

use super::{import, import_text};
use crate::support::Scratch;

const CHANGE: &str = "openspec/changes/add-cards";
const SPEC: &str = ".kiro/specs/cards";

fn with_list(folder: &str, list: &str) -> Scratch {
    Scratch::repo(&[(&format!("{folder}/tasks.md"), list)])
}

#[test]
fn steps_that_name_no_file_become_one_task_under_each_heading() {
    let scratch = with_list(
        CHANGE,
        "## 1. Cards\n- [x] 1.1 Add the model\n- [ ] 1.2 Add the expiry\n- [ ] 1.3 Refuse an old card\n\
         - [ ] 1.4 Add the total in src/total.js\n## 2. Page\n- [ ] 2.1 Show the balance\n",
    );
    let imported = import(&scratch, &["."]);

    assert_eq!(imported.plan.team_name, "add-cards");
    assert_eq!(imported.order(), "1.2 1.4<1.2 2.1<1.4");
    assert_eq!(imported.task("1.4").files, ["src/total.js"]);

    let joined = &imported.task("1.2").description;
    assert!(
        joined.starts_with("1.2 Add the expiry\n\n1.3 Refuse an old card"),
        "{joined}"
    );
    assert_eq!(
        import(&scratch, &[CHANGE, "--all"]).ids(),
        ["1.1", "1.4", "2.1"]
    );
}

#[test]
fn the_design_gives_the_files_that_the_steps_do_not() {
    let scratch = with_list(
        CHANGE,
        "## 1. Cards\n- [ ] 1.1 Add `CardStore`\n## 2. Page\n- [ ] 2.1 Show a card, using `CardStore`\n",
    );
    scratch.write(
        format!("{CHANGE}/proposal.md"),
        "## Impact\n- Affected code: `src/card_store.py`, `web/page.js`, `.git/config.ini`\n",
    );
    let imported = import(&scratch, &[CHANGE]);

    assert_eq!(imported.task("1.1").files, ["src/card_store.py"]);
    assert_eq!(imported.task("2.1").files, [""; 0]);
    assert_eq!(
        imported.entries_of("2.1"),
        ["src/card_store.py", "web/page.js"]
    );
}

#[test]
fn a_parent_is_no_task_and_its_steps_are_told_what_it_says() {
    let scratch = with_list(
        SPEC,
        "# Plan\n- [ ] 1. Set up\n- [ ] 2. Cards\n  - Amounts are in cents\n\
         - [ ] 2.1 Add the model\n  - _Files: src/card.js_\n  - _Requirements: 1.1, 3.2_\n  \
         - [ ]* 2.2 Test it in test/card.js\n- [ ] 3. Tidy up\n",
    );
    let imported = import(&scratch, &[SPEC]);

    assert_eq!(imported.order(), "1 2.1<1 2.2<2.1 3<2.2");
    assert_eq!(imported.task("2.1").files, ["src/card.js"]);
    assert!(
        imported
            .task("2.2")
            .description
            .contains("Amounts are in cents")
    );
}

#[test]
fn steps_run_at_once_in_a_wave_or_a_marked_run() {
    let list = |mark: &str| {
        format!(
            "- [ ] 1. Cards\n- [ ] 1.1 {mark} Add a/1.js\n- [ ] 1.2 {mark} Add b/2.js\n\
             - [ ] 1.3 Add c/3.js\n- [ ] 2. Checkpoint\n"
        )
    };
    let waves = "```json\n{\"waves\": [{\"id\": 0, \"tasks\": [\"1.1\", \"1.3\"]}, {\"id\": 1, \"tasks\": [\"1.2\"]}]}\n```";

    assert_eq!(import_text(list("")).order(), "1.1 1.2<1.1 1.3<1.2 2<1.3");
    assert_eq!(
        import_text(list("(P)")).order(),
        "1.1 1.2 1.3<1.1,1.2 2<1.3"
    );
    assert_eq!(
        import_text(list("") + waves).order(),
        "1.1 1.3 1.2<1.1,1.3 2<1.2"
    );
}

#[test]
fn no_step_is_lost_for_a_missing_or_repeated_number() {
    let scratch = with_list(
        CHANGE,
        "- [ ] 1.1 Add a.js\n- [ ] 1.1 Add b.js\n- [ ] Add c.js\n",
    );
    assert_eq!(
        import(&scratch, &[CHANGE]).order(),
        "1.1 1.1-L2<1.1 L3<1.1-L2"
    );
}

#[test]
fn a_step_for_a_person_is_a_question() {
    for (step, is_question) in [
        ("Manually test the page in a browser", true),
        ("Get approval from the security team", true),
        ("Create a pull request", true),
        ("Deploy to production", true),
        ("Write a manual test plan", false),
        ("Create a pull request template", false),
        ("Ask the user model for its cards", false),
    ] {
        let imported = import_text(format!("- [ ] 1.1 Add the page\n- [ ] 1.2 {step}\n"));
        let last = imported.plan.tasks.last().unwrap();

        assert_eq!(imported.ids().len(), 1 + usize::from(is_question), "{step}");
        assert_eq!(
            last.question.as_ref().is_some_and(|it| it.contains(step)),
            is_question
        );
    }
}
