//! The loop of review: amending, accepting, questions and notes.

use super::*;

/// For a part: gives the call a session that a later one can resume.
const SESSION: &str = r#"echo '{"type": "system", "subtype": "init", "session_id": "s-1"}'"#;
const ASK: &str = r"if [ $try = 1 ]; then write a/draft; say='Cents or euros?\n_STEP_QUESTION'; fi";

#[test]
fn an_amendment_is_a_further_commit_in_the_old_session_and_later_tasks_stay() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    team.part("one", SESSION).go(&[]).success();

    let run = team.go(&["--amend", "one", "--note", "--- $(say) {{ more }}"]);
    team.assert_ended(&run, 0, CHAIN_DONE);
    assert_eq!(team.started(), "one two three one");
    assert_eq!(
        team.commits(),
        "Build one, Build two, Build three, Build one"
    );
    team.sh("git log -1 --format=%b teamplan/t | grep -F 'review: --- $(say) {{ more }}'");
    assert_eq!(team.option_of_try("one", 2, "--resume").unwrap(), "s-1");
    assert_says(
        &team.prompt("one", 2),
        &["--- $(say) {{ more }}", "report of one"],
    );
}

#[test]
fn a_path_stands_for_its_last_author_and_after_a_merge_the_work_goes_on_top_of_head() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    team.part("three", "append a/one").go(&[]).success();
    team.sh("git merge -q --squash teamplan/t; git commit -qm Squashed");
    assert_says(
        &team.go(&["--amend", "a/ones", "--note", "x"]).failure(2),
        &["`a/one`"],
    );

    team.sh(r"printf '\033[31mthe log\377' | bash run.sh --amend a/one:12 --note 'Mend this.' --note-file -");
    assert_eq!(
        (team.started(), team.commits()),
        ("one two three three".into(), "Build three".into())
    );
    assert_says(&team.prompt("three", 2), &["Mend this.\n\nthe log"]);
}

#[test]
#[ignore = "slow"]
fn an_amendment_that_changes_nothing_or_breaks_a_later_task_is_no_success() {
    let tasks = verified("true", "! grep -q broken a/one");
    for (part, statuses) in [
        ("idle", "one failed, two done"),
        ("write a/one broken", BOTH_DONE),
    ] {
        let team = Team::new(&[PRIVATE, TEAMMATES, &tasks]);
        team.go(&[]).success();
        team.assert_ended(
            &team.part("one", part).go(&["--amend=one", "--note=More."]),
            1,
            statuses,
        );
    }
}

#[test]
fn accepting_takes_what_the_user_has_mended_with_no_call_and_still_checks_it() {
    let team = Team::new(&[
        PRIVATE,
        "retries: 1",
        TEAMMATES,
        &verified("grep -q good a/one", "true"),
    ]);
    team.go(&["--jobs=1"]);
    let calls = team.started();
    team.assert_ended(&team.go(&["--accept=one"]), 1, "one failed, two done");

    team.write(team.worktree("one").join("a/one"), "good\n");
    team.assert_ended(&team.go(&["--accept=one"]), 0, BOTH_DONE);
    assert_eq!(
        (team.started(), team.on_branch("a/one")),
        (calls, "good\n".into())
    );
}

#[test]
fn a_question_holds_up_only_what_waits_on_it_and_costs_nothing_until_it_is_answered() {
    let tasks = "tasks: [{id: one, subject: Build one, owner: a}, {id: two, subject: Build two, owner: b, blocked_by: one},
                         {id: three, subject: Build three, owner: a}]";
    let team = Team::new(&[PRIVATE, TEAMMATES, tasks]);
    team.part("one", &format!("{SESSION}; {ASK}"));

    for _ in 0..2 {
        let run = team.go(&[]);
        team.assert_ended(&run, 1, "one asking, two waiting, three done");
        assert_says(
            &run.stdout,
            &["Cents or euros?", "teamplan tell t.team.yaml one"],
        );
    }
    assert_eq!(team.status()["tasks"][0]["question"], "Cents or euros?");
    assert_says(
        &team.run(&["tell", PLAN, "three", "x"]).failure(2),
        &["--amend=three"],
    );
    assert_says(
        &team.run(&["tell", PLAN, "onr", "x"]).failure(2),
        &["`one`"],
    );

    team.run(&["tell", PLAN, "one", "Cents."]).success();
    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.started(), "one three one two");
    assert_eq!(team.landed(), "a/draft a/one a/three b/two");
    assert_eq!(team.option_of_try("one", 2, "--resume").unwrap(), "s-1");
    assert_says(&team.prompt("one", 2), &["Cents or euros?", "Cents."]);
}

#[test]
fn a_running_task_is_stopped_and_resumed_with_a_note_and_spends_no_retry() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.part(
        "one",
        &format!("{SESSION}; if [ $try = 1 ]; then write a/draft; hang; fi"),
    );
    team.run(&["tell", PLAN, "two", "Before any run."])
        .success();

    let run = team.spawn();
    let hung = team.hung();
    team.run(&["tell", PLAN, "one", "Use cents."]).success();

    assert!(run.wait_with_output().unwrap().status.success() && have_ended(&hung));
    assert_eq!(team.landed(), "a/draft a/one b/two");
    assert_eq!(team.status()["tasks"][0]["tries"], 1);
    assert_eq!(team.option_of_try("one", 2, "--resume").unwrap(), "s-1");
    assert_says(&team.prompt("one", 2), &["Use cents."]);
    assert_says(&team.prompt("two", 1), &["Before any run."]);
}

#[test]
fn a_redone_task_is_shown_its_earlier_report_and_work() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    team.go(&[]).success();

    team.go(&["--redo=two", "--note=Again."]).success();
    assert_says(
        &team.prompt("two", 2),
        &["report of two", "+try 1", "Again."],
    );
}

#[test]
#[ignore = "slow"]
fn the_closing_report_has_what_is_open_and_the_pull_request_fits() {
    let tasks = (0..12).map(|number| format!("{{id: t{number}, subject: Build it, owner: a}}"));
    let team = Team::new(&[
        PRIVATE,
        TEAMMATES,
        &format!("tasks: [{}]", Vec::from_iter(tasks).join(", ")),
    ]);
    for number in 1..12 {
        team.part(&format!("t{number}"), "say=$(seq -s ' ' 3000)");
    }

    let closing = team
        .part("t0", "say='Done. The lint job in CI will fail.'")
        .go(&[])
        .success();
    assert!(
        closing.contains("The lint job in CI will fail.") && !closing.contains("take it"),
        "{closing}"
    );
    assert!(
        team.read(".git/teamplan/t/handoff.txt")
            .starts_with("NEXUS_TO_LORE_HANDOFF")
    );

    let report = team.run(&["report", PLAN]).success();
    assert!(
        report.len() < 65_536 && report.contains("## t11"),
        "{}",
        report.len()
    );
}

#[test]
#[ignore = "slow"]
fn what_an_owed_hook_rewrites_at_the_close_lands_with_no_call() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    team.hook("pre-commit", "test -f b/two || ! test -f a/a.test.js || exit 1
                             for file in $(git diff --cached --name-only); do sed -i s/untidy/tidy/ $file; done");

    team.assert_ended(
        &team.part("one", "write a/a.test.js untidy").go(&[]),
        0,
        CHAIN_DONE,
    );
    assert_eq!(
        (team.started(), team.on_branch("a/a.test.js")),
        ("one two three".into(), "tidy\n".into())
    );
}

#[test]
fn a_task_for_a_person_is_asked_and_never_called() {
    let tasks = "tasks: [{id: one, subject: Make a key, owner: a, question: Where is the key?},
                         {id: two, subject: Build two, owner: b, blocked_by: one}]";
    let team = Team::new(&[PRIVATE, TEAMMATES, tasks]);
    team.assert_ended(&team.go(&[]), 1, "one asking, two waiting");

    team.run(&["tell", PLAN, "one", "In the vault."]).success();
    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.started(), "two");
    assert_says(
        &team.prompt("two", 1),
        &["Where is the key?", "In the vault."],
    );
}

#[test]
#[ignore = "slow"]
fn a_retry_goes_on_in_its_session_unless_the_agent_crashed() {
    for (first_try, resumes) in [("write a/wrong", true), ("exit 1", false)] {
        let team = Team::new(&[
            "retries: 1",
            TEAMMATES,
            &verified("test -f a/right", "true"),
        ]);
        let part = format!("{SESSION}; if [ $try = 1 ]; then {first_try}; else write a/right; fi");
        team.assert_ended(&team.part("one", &part).go(&[]), 0, BOTH_DONE);

        let arguments = team.recorded("one.2.arguments");
        assert_eq!(arguments.contains("--resume\0s-1"), resumes, "{first_try}");
    }
}
