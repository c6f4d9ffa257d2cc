//! What a run makes of the user's checkout when it starts: what it refuses, and what it says that agents will not see.

use super::*;

const OLD: [(&str, &str); 1] = [("a/old", "old\n")];

/// The notes that a run has printed before its first call.
fn notes_before_any_call(team: &Team) -> String {
    let printed = team.go(&["--format", "json"]).success();

    let mut notes = String::new();
    for line in printed.lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        if event["event"] == "task_started" {
            break;
        }
        notes.extend(event["message"].as_str());
    }
    notes
}

#[test]
fn a_shared_run_is_refused_for_any_uncommitted_change_in_the_teams_paths() {
    for (change, path) in [
        ("echo mine >a/old", "`a/old`"),
        ("echo mine >a/old; git add a", "`a/old`"),
        ("echo mine >a/old; git add a; echo old >a/old", "`a/old`"),
        (
            "echo mine >a/old; git update-index --assume-unchanged a/old",
            "`a/old`",
        ),
        ("rm a/old", "`a/old`"),
        ("git mv a/old moved", "`a/old`"),
        ("chmod +x a/old", "`a/old`"),
        ("mkdir b; echo mine >b/new", "`b/new`"),
        ("echo mine >deps.lock", "`deps.lock`"),
    ] {
        let team = Team::with_files(&["generated: deps.lock", TEAMMATES, PAIR], &OLD);
        team.sh(change);
        let before = team.uncommitted();

        assert_says(&team.go(&[]).failure(2), &[path, "commit or stash"]);
        assert_eq!(team.started(), "", "{change}");
        assert_eq!(team.uncommitted(), before, "{change}");
        assert_eq!(team.git(&["branch"]), "* main\n", "{change}");
    }
}

#[test]
#[ignore = "slow"]
fn a_refusal_holds_for_a_dry_run_and_a_restart_and_each_way_out_that_it_names_works() {
    for (way_out, options) in [
        ("git commit -qam mine", &[][..]),
        ("git stash -q", &[]),
        ("true", &["--workspace", "private"]),
    ] {
        let team = Team::with_files(&[TEAMMATES, PAIR], &OLD);
        team.write("a/old", "mine\n");
        for option in ["--dry-run", "--restart"] {
            assert_says(&team.go(&[option]).failure(2), &["`a/old`"]);
        }

        team.sh(way_out);
        let run = team.run(&[&["run", PLAN], options].concat());
        team.assert_ended(&run, 0, BOTH_DONE);
    }
}

#[test]
fn a_change_outside_the_teams_paths_stays_and_is_named_before_any_call() {
    let team = Team::new(&[TEAMMATES, PAIR]);
    team.sh("echo mine >README.md; echo mine >notes; git add notes");
    team.part(
        "one",
        "grep -q project README.md && test ! -e notes || exit 1",
    );

    let notes = notes_before_any_call(&team);
    assert_says(
        &notes,
        &["only what is committed", "`README.md` and `notes`"],
    );
    assert_eq!(
        team.uncommitted(),
        "M README.md, A  notes, ?? a/one, ?? b/two"
    );
}

#[test]
#[ignore = "slow"]
fn ignored_dependencies_are_named_before_any_call_unless_the_worktrees_get_them() {
    for (setup, included, folder, is_named) in [
        ("", "", "node_modules", true),
        ("", "", "a/node_modules", true),
        ("", "", ".venv", true),
        ("setup: 'true'", "", "node_modules", false),
        ("", "node_modules\n", "node_modules", false),
        ("", "", "build", false),
    ] {
        let files = [
            (".gitignore", "node_modules\n.venv\nbuild\n"),
            (".worktreeinclude", included),
            ("a/old", ""),
        ];
        let team = Team::with_files(&[setup, TEAMMATES, PAIR], &files);
        team.write(format!("{folder}/kit/index"), "");

        let notes = notes_before_any_call(&team);
        assert_eq!(
            notes.contains("only what is committed"),
            is_named,
            "{notes}"
        );
        assert_eq!(notes.contains(folder), is_named, "{notes}");
    }
}

#[test]
fn what_a_run_has_put_into_the_checkout_does_not_count_until_the_user_changes_it() {
    let team = Team::with_files(&[TEAMMATES, PAIR], &OLD);
    team.part("one", "write a/one; rm a/old").go(&[]).success();
    team.git(&["add", "b"]);

    let more = PAIR.replace("}]", "}, {id: three, subject: Build three, owner: a}]");
    team.emit(&[TEAMMATES, &more]).success();
    team.part("three", "append a/one");
    assert!(!notes_before_any_call(&team).contains("uncommitted"));
    assert_eq!(team.read("a/one"), "one\nthree\n");

    team.write("a/one", "mine\n");
    let refusal = team.go(&["--restart"]).failure(2);
    assert!(
        refusal.contains("`a/one`") && !refusal.contains("b/two"),
        "{refusal}"
    );
    assert_eq!(team.read("a/one"), "mine\n");
}

#[test]
fn an_edit_after_a_kill_is_the_users() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.part("one", "write a/one; kill -s KILL $(run_id); hang");
    assert_eq!(team.go(&[]).code, -1);

    team.write("a/one", "mine\n");
    assert_says(&team.go(&[]).failure(2), &["`a/one`"]);
}

#[test]
fn a_private_run_leaves_a_change_in_the_teams_paths_alone() {
    let team = Team::with_files(&[PRIVATE, TEAMMATES, PAIR], &OLD);
    team.write("a/old", "mine\n");

    team.assert_ended(&team.part("one", "write a/old").go(&[]), 0, BOTH_DONE);
    assert_eq!(team.on_branch("a/old"), "one\n");
    assert_eq!(team.read("a/old"), "mine\n");
    assert_eq!(team.uncommitted(), "M a/old");
}

#[test]
fn a_branch_in_the_way_of_the_teams_is_named_and_left_alone() {
    for name in ["teamplan", "teamplan/t/more"] {
        let team = Team::new(&[TEAMMATES, PAIR]);
        team.git(&["branch", name]);

        for options in [&[][..], &["--dry-run"], &["--restart"]] {
            assert_says(&team.go(options).failure(2), &[&format!("branch `{name}`")]);
        }
        team.git(&["branch", "-m", name, "mine"]);
        team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    }
}

#[test]
fn a_branch_of_the_teams_name_that_no_run_made_is_never_lost() {
    let team = Team::new(&[TEAMMATES, PAIR]);
    team.git(&["branch", "teamplan/t"]);
    team.commit_by_hand("notes");

    assert_says(&team.go(&[]).failure(2), &["commits that `HEAD` lacks"]);
    team.assert_ended(&team.go(&["--restart"]), 0, BOTH_DONE);
    assert_eq!(team.kept_file("replaced", "notes"), "the user's\n");
}

#[test]
fn no_finding_asks_for_a_private_run_or_for_isolation() {
    let overlap = TEAMMATES.replace("b/}", "[a/, b/]}");
    let on_codex = TEAMMATES.replace("b/}", "b/, runtime: codex}");
    let waiver = "allow: [{rule: write-overlap, reason: They change different lines.}]";
    let team = Team::new(&[TEAMMATES, PAIR]);

    for (settings, teammates, code) in [
        ("unowned: grant", TEAMMATES, 0),
        ("", &on_codex, 0),
        ("", &overlap, 1),
        (waiver, &overlap, 0),
    ] {
        let emitted = team.emit(&[settings, teammates, PAIR]);
        let printed = emitted.stdout + &emitted.stderr;

        assert_eq!(emitted.code, code, "{printed}");
        assert!(
            !printed.contains("private") && !printed.contains("isolation"),
            "{printed}"
        );
    }
    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
}
