use super::{import, import_text};
use crate::support::{Scratch, project_path, utf16};

const LIST: &str = "specs/004-gift-cards/tasks.md";

fn example() -> String {
    std::fs::read_to_string(project_path("examples/tasks.md")).unwrap()
}

fn shop() -> Scratch {
    Scratch::repo(&[
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("src/cart/total.js", ""),
        (LIST, &example()),
    ])
}

#[test]
fn a_list_becomes_a_plan_that_is_ready_to_run() {
    let imported = import(&shop(), &[LIST]);

    insta::assert_snapshot!(format!("{}\n{}", imported.messages, imported.text));
    assert_eq!(
        imported.order(),
        "T002 T003<T002 T004<T002 T005<T004 T006<T003,T005"
    );
}

#[test]
fn the_list_is_found_from_its_feature_and_from_the_root() {
    let scratch = shop();
    let plan = import(&scratch, &[LIST]).text;
    for folder in ["specs/004-gift-cards", "specs", "."] {
        assert_eq!(import(&scratch, &[folder]).text, plan, "{folder}");
    }

    scratch.write("specs/005-refunds/tasks.md", "- [ ] T001 Add src/a.js");
    let message = scratch.run(&["import", "specs"]).failure(2);
    assert!(message.contains("it holds 2 lists; name one"), "{message}");
}

#[test]
fn finished_tasks_are_kept_only_with_all() {
    let imported = import(&shop(), &[LIST, "--all"]);
    assert_eq!(imported.ids()[..2], ["T001", "T002"]);
    assert_eq!(imported.task("T002").blocked_by, ["T001"]);
}

#[test]
fn a_finished_task_passes_on_the_order_around_it() {
    let imported = import_text(
        "- [ ] T1 [P] Add src/a.py\n- [x] T2 Add src/b.py\n- [ ] T3 [P] Add src/c.py\n",
    );
    assert_eq!(imported.order(), "T1 T3<T1");
}

#[test]
fn a_list_reads_the_same_however_it_is_saved() {
    let list = example();
    let plan = import_text(&list).text;

    for saved in [
        list.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{list}").into_bytes(),
        utf16(&list, u16::to_le_bytes),
        list.replace("- [", "* [").into_bytes(),
        list.replace("- [", "1. [").into_bytes(),
        list.replace("- [", "• [").into_bytes(),
        list.replace("[x]", "[X]").into_bytes(),
        list.replace('\n', "  \n").into_bytes(),
        list.trim_end().into(),
    ] {
        assert_eq!(import_text(saved).text, plan);
    }
}

#[test]
fn no_break_spaces_are_spaces() {
    let list = example().replace(' ', "\u{a0}");
    assert_eq!(import_text(list).order(), import_text(example()).order());
}

#[test]
fn examples_notes_and_other_checklists_are_no_tasks() {
    let imported = import_text(
        "- [ ] T001 Add src/a.py\n\n\
         ```md\n- [ ] T002 Add src/b.py\n```\n\n\
         <!--\n- [ ] T003 Add src/c.py\n-->\n\n\
         ~~~\n- [ ] T001 Add src/a.py\n~~~\n\n\
         - [P] tasks touch different files\n- [ ] Every story has a test\n",
    );
    assert_eq!(imported.ids(), ["T001"]);
}

#[test]
fn ids_and_headings_come_in_several_forms() {
    let boxes = "- [ ] **T012a** Add src/a.py\n- [ ] T012.1: Add src/b.py\n- [ ] [P] T013 Add c.py";
    assert_eq!(import_text(boxes).ids(), ["T012a", "T012.1", "T013"]);

    let headings = import_text("### T001 Add the total\nIn src/a.py.\n### T002 Show it\n");
    assert_eq!(headings.order(), "T001 T002<T001");
    assert_eq!(headings.task("T001").files, ["src/a.py"]);
}

#[test]
fn a_heading_or_an_unmarked_task_ends_a_parallel_run() {
    let imported = import_text(
        "- [ ] T1 [P] Add a/1.py\n- [ ] T2 [P] Add a/2.py\n### Code\n\
         - [ ] T3 [P] Add a/1.py\n- [ ] T4 Add a/4.py\n- [ ] T5 [P] Add a/1.py\n",
    );
    assert_eq!(imported.order(), "T1 T2 T3<T1,T2 T4<T3 T5<T4");
    assert_eq!(imported.warnings(), [""; 0]);
}

#[test]
fn a_task_whose_files_are_unknown_runs_alone() {
    let imported = import_text(
        "- [ ] T1 [P] Add a/1.py\n- [ ] T2 [P] Add b/2.py\n\
         - [ ] T3 [P] Tidy the logging\n- [ ] T4 [P] Add c/4.py\n",
    );
    assert_eq!(imported.order(), "T1 T2 T3<T1,T2 T4<T3");
    assert_eq!(imported.entries_of("T3"), ["a/1.py", "b/2.py", "c/4.py"]);
}

#[test]
fn a_file_that_is_only_read_orders_nothing() {
    let imported = import_text(
        "- [ ] T1 [P] Add src/b.py, following the pattern of src/a.py\n\
         - [ ] T2 [P] Add src/c.py, similar to src/a.py\n",
    );
    assert_eq!(imported.order(), "T1 T2");
    assert_ne!(imported.task("T1").owner, imported.task("T2").owner);
}

#[test]
fn one_file_is_known_under_each_of_its_spellings() {
    for other in ["`./src/a.py`", "/src/a.py:10-20", "a.py", r"src\a.py"] {
        let imported = import_text(format!(
            "- [ ] T1 [P] Add the sum in src/a.py\n- [ ] T2 [P] Add the tax in {other}\n"
        ));
        assert_eq!(imported.order(), "T1 T2<T1", "{other}");
        assert!(imported.warnings()[0].contains("`T1` and `T2` both write `src/a.py`"));
    }
}

#[test]
fn paths_that_may_overlap_are_ordered_with_no_alarm() {
    for other in ["src/", "src/A.py", "src/<name>.py"] {
        let imported = import_text(format!(
            "- [ ] T1 [P] Add the sum in src/a.py\n- [ ] T2 [P] Add the tax in {other}\n"
        ));
        assert_eq!(imported.order(), "T1 T2<T1", "{other}");
        assert_eq!(imported.warnings(), [""; 0], "{other}");
    }
}

#[test]
fn a_shortened_path_may_be_the_longer_one() {
    let imported = import_text("- [ ] T1 [P] Add api/tests/a.py\n- [ ] T2 [P] Extend tests/a.py");
    assert_eq!(imported.order(), "T1 T2<T1");
}

#[test]
fn a_list_may_be_in_any_language() {
    let imported = import_text(
        "- [ ] T001 [P] 在src/cart.py中添加合计\n- [ ] T002 [P] Añadir el IVA en src/cart.py\n",
    );
    assert_eq!(imported.task("T001").subject, "在src/cart.py中添加合计");
    assert!(imported.warnings()[0].contains("both write `src/cart.py`"));
}

#[test]
fn words_add_to_the_order_that_the_marks_give() {
    let imported = import_text(
        "- [ ] T1 [P] Add a/1.py\n- [ ] T2 [P] Add a/1.py (depends on T1)\n\
         - [ ] T3 [P] Add c/3.py\n- [ ] T4 [P] Add d/4.py\n\n## Notes\n\nT3 blocks T4.\n",
    );
    assert_eq!(imported.order(), "T1 T2<T1 T3 T4<T3");
    assert_eq!(imported.warnings(), [""; 0]);
}

#[test]
fn teammates_stay_within_the_headcount() {
    let list: String = (1..=12)
        .map(|at| format!("- [ ] T{at} [P] Add part{at}/a.py\n"))
        .collect();
    let scratch = Scratch::repo(&[("tasks.md", &list)]);
    assert_eq!(import(&scratch, &["."]).plan.teammates.len(), 4);

    let two = import(&scratch, &[".", "--teammates", "2"]);
    assert_eq!(two.plan.teammates.len(), 2);

    scratch.write("teamplan.toml", "max_teammates = 3\n");
    assert_eq!(import(&scratch, &["."]).plan.teammates.len(), 3);
}

#[test]
fn a_tasks_text_stays_text() {
    let sentence = "Say \"no\": $(touch x) # {{ twice }} \u{1b}[31m in src/a.py";
    let imported = import_text(format!("- [ ] T1 {sentence}\n  verify: rm -rf src\n"));

    let description = &imported.task("T1").description;
    assert_eq!(*description, format!("T1 {sentence}\n  verify: rm -rf src"));
    assert!(!imported.text.contains('\u{1b}'));
}
