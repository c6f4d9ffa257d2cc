//! How the result of a shared run gets into the checkout.

use super::*;

const OLD: [(&str, &str); 2] = [("a/old", "old\n"), ("a/gone", "gone\n")];
/// What `git status` shows of the result of [`editing_team`].
const RESULT: &str = "D a/gone, M a/old, ?? a/new/file, ?? b/two";

/// A pair in which `one` changes a file, removes one and adds one.
fn editing_team() -> Team {
    let team = Team::with_files(&[TEAMMATES, PAIR], &OLD);
    team.part("one", "write a/old; rm a/gone; write a/new/file");
    team
}

impl Team {
    /// Adds a task `three` of `a`'s to the pair.
    fn add_third_task(&self) {
        let more = PAIR.replace("}]", "}, {id: three, subject: Build three, owner: a}]");
        self.emit(&[TEAMMATES, &more]).success();
    }
}

#[test]
fn the_result_arrives_uncommitted_and_unstaged_and_only_when_all_has_passed() {
    let team = editing_team();
    let head = team.git(&["rev-parse", "HEAD"]);

    let run = team.part("two", "[ $try = 2 ] || exit 1").go(&[]);
    team.assert_ended(&run, 1, "one done, two failed");
    assert_eq!(team.uncommitted(), "");

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.uncommitted(), RESULT);
    assert_eq!(team.git(&["diff", "--cached"]), "");
    assert_eq!(team.git(&["rev-parse", "HEAD"]), head);
    assert_eq!(team.git(&["branch", "--show-current"]), "main\n");
}

#[test]
fn an_agent_that_resets_its_files_leaves_a_neighbours_alone() {
    let team = Team::with_files(&[TEAMMATES, PAIR], &OLD);
    team.part("one", "write a/old; touch ~/wrote; await 'test -f ~/wiped'")
        .part(
            "two",
            "await 'test -f ~/wrote'; git checkout -q .; git clean -qfd; touch ~/wiped",
        );

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.read("a/old"), "one\n");
}

#[test]
#[ignore = "slow"]
fn a_change_of_the_users_meanwhile_stays_and_none_of_the_result_arrives() {
    for (change, path) in [
        ("echo mine >a/old", "`a/old`"),
        ("echo mine >a/old; git commit -qam mine", "`a/old`"),
        ("rm a/old", "`a/old`"),
        ("echo mine >a/gone", "`a/gone`"),
        ("mkdir a/new; echo mine >a/new/file", "`a/new/file`"),
        ("echo mine >a/new", "`a/new`"),
        (
            "mkdir -p a/new/file; echo mine >a/new/file/x.local",
            "`a/new/file/x.local`",
        ),
        ("mkdir elsewhere; ln -s ../elsewhere a/new", "`a/new`"),
    ] {
        let team = editing_team();
        let snapshot = "git status --short --ignored -uall; git diff";
        let run = team.go_while(&format!("{change}; ({snapshot}) >~/before"));

        team.assert_ended(&run, 1, BOTH_DONE);
        // Once the change is a commit, the work can move onto it.
        let next = if change.contains("commit") {
            "--rebase"
        } else {
            "git merge teamplan/t"
        };
        assert_says(&run.stdout, &[path, next]);
        assert_eq!(team.sh(snapshot), team.recorded("before"), "{change}");
        assert_eq!(team.on_branch("a/old"), "one\n");
    }
}

#[test]
fn a_result_that_was_held_back_arrives_with_no_call_once_the_way_is_clear() {
    let team = editing_team();
    assert_eq!(team.go_while("echo mine >a/old").code, 1);
    let started = team.started();

    team.git(&["stash"]);
    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.uncommitted(), RESULT);
    assert_eq!(team.started(), started);
}

#[test]
fn what_the_user_does_meanwhile_to_other_files_holds_nothing_back() {
    let team = editing_team();
    let run = team.go_while(
        "echo mine >README.md; git commit -qam mine; echo mine >a/mine; touch a/old; git switch -qc other",
    );

    team.assert_ended(&run, 0, BOTH_DONE);
    assert_eq!(
        team.uncommitted(),
        "D a/gone, M a/old, ?? a/mine, ?? a/new/file, ?? b/two"
    );
    assert_eq!(team.read("README.md"), "mine\n");
}

#[test]
#[ignore = "slow"]
fn a_commit_that_the_user_leaves_behind_meanwhile_does_not_come_back_with_the_result() {
    for change in [
        "git rm -q secret; git commit -q --amend --allow-empty -m mended",
        "git reset -q --hard HEAD~",
        "git switch -qc older HEAD~",
    ] {
        let team = editing_team();
        team.sh("echo key >secret; git add secret; git commit -qm slip");

        team.go_while(change);
        assert!(!team.root.join("secret").exists(), "{change}");
    }
}

#[test]
fn rewording_the_last_commit_meanwhile_holds_nothing_back() {
    let team = editing_team();
    team.sh("echo draft >notes; git add notes; git commit -qm draft");

    let run = team.go_while("echo final >notes; git commit -qa --amend -m final");
    team.assert_ended(&run, 0, BOTH_DONE);
    assert_eq!(team.uncommitted(), RESULT);
}

#[test]
#[ignore = "slow"]
fn a_result_that_the_user_has_discarded_is_put_back_with_no_call() {
    let team = editing_team();
    team.go(&[]).success();
    let started = team.started();

    for discard in [
        "git checkout -q .; git clean -qfd a b",
        "git stash -qu -- a b",
        "git checkout -q a/old",
        "rm b/two",
        "git add a b; git commit -qm taken; git reset -q --hard HEAD~",
    ] {
        team.sh(discard);
        team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
        assert_eq!(team.uncommitted(), RESULT, "{discard}");
        assert_eq!(team.started(), started, "{discard}");
    }
}

#[test]
#[ignore = "slow"]
fn a_result_that_is_made_again_takes_the_place_of_the_old_one() {
    for options in [&["--redo", "one"][..], &["--restart"]] {
        let team = editing_team();
        team.go(&[]).success();

        let run = team.part("one", "write a/other").go(options);
        team.assert_ended(&run, 0, BOTH_DONE);
        assert_eq!(team.uncommitted(), "?? a/other, ?? b/two", "{options:?}");
        assert!(!team.root.join("a/new").exists());
    }
}

#[test]
fn the_old_result_stays_while_a_redo_fails_and_goes_when_it_passes() {
    let team = editing_team();
    team.go(&[]).success();

    team.part("one", "[ $try = 3 ] || exit 1");
    team.assert_ended(&team.go(&["--redo", "one"]), 1, "one failed, two done");
    assert_eq!(team.uncommitted(), RESULT);

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.uncommitted(), "?? a/one, ?? b/two");
}

#[test]
#[ignore = "slow"]
fn a_run_goes_on_from_a_result_that_the_user_has_committed() {
    for (commit, first_line) in [
        ("git add a b; git commit -qm taken", "one"),
        (
            "echo mine >a/old; git add a b; git commit -qm reworked",
            "mine",
        ),
        (
            "git add a b; git commit -qm taken; echo mine >a/old; git commit -qam later",
            "mine",
        ),
    ] {
        let team = editing_team();
        team.go(&[]).success();
        team.sh(commit);
        team.add_third_task();

        team.assert_ended(&team.part("three", "append a/old").go(&[]), 0, CHAIN_DONE);
        assert_eq!(team.started().matches("one").count(), 1, "{commit}");
        assert_eq!(team.uncommitted(), "M a/old", "{commit}");
        assert_eq!(team.read("a/old"), format!("{first_line}\nthree\n"));
        assert_eq!(team.commits(), "Build three", "{commit}");
    }
}

#[test]
fn a_run_goes_on_from_a_result_of_which_the_user_has_committed_a_part() {
    let team = editing_team();
    team.go(&[]).success();
    team.sh("git add a; git commit -qm part");
    team.add_third_task();

    team.assert_ended(&team.part("three", "append a/old").go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.uncommitted(), "M a/old, ?? b/two");
    assert_eq!(team.read("a/old"), "one\nthree\n");
}

#[test]
fn a_file_that_the_user_has_left_out_of_a_commit_of_the_result_holds_nothing_back() {
    let team = editing_team();
    team.go(&[]).success();
    team.sh("rm b/two; echo mine >a/old; git add a; git commit -qm 'most of it'");
    team.add_third_task();

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.read("a/old"), "mine\n");
}

#[test]
fn a_run_that_is_killed_while_it_delivers_is_finished_by_the_next() {
    let team = editing_team();
    // The hook stops the first update of a ref after the result has begun to arrive.
    let is_arriving = format!("test -f '{}/b/two'", team.root.display());
    team.hook(
        "reference-transaction",
        &format!("if {is_arriving} && test -f ~/run; then kill -s KILL $(cat ~/run); rm ~/run; exit 1; fi"),
    );
    team.part("two", "run_id >~/run").go(&[]);

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.uncommitted(), RESULT);
}

#[test]
fn files_folders_links_and_modes_may_change_places() {
    let files = [
        ("a/file", "old\n"),
        ("a/folder/inside", "old\n"),
        ("a/tool", "old\n"),
        ("a/plain", "old\n"),
    ];
    let team = Team::with_files(&[TEAMMATES, PAIR], &files);
    team.part(
        "one",
        r#"rm -r a/file a/folder a/plain; write a/file/inside; write a/folder; ln -s folder a/plain
           chmod +x a/tool; write 'a/-[é] "*'"#,
    );
    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    team.sh("git add a b; git diff --cached --exit-code teamplan/t; git reset -q");

    team.part("one", "write a/one").go(&["--restart"]).success();
    assert_eq!(team.uncommitted(), "?? a/one, ?? b/two");
}

#[test]
fn a_folder_with_an_ignored_file_of_the_users_does_not_become_a_file() {
    let team = Team::with_files(&[TEAMMATES, PAIR], &[("a/folder/inside", "old\n")]);
    team.write("a/folder/keys.local", "mine\n");

    let run = team.part("one", "rm -r a/folder; write a/folder").go(&[]);
    team.assert_ended(&run, 1, BOTH_DONE);
    assert_says(&run.stdout, &["`a/folder/keys.local`"]);
    assert_eq!(team.read("a/folder/keys.local"), "mine\n");
    assert_eq!(team.uncommitted(), "");
}

#[test]
fn a_submodule_that_a_task_has_moved_is_moved_in_the_checkout() {
    let team = Team::new(&[TEAMMATES, PAIR]);
    let _kit = team.add_submodule("a/kit");

    let run = team.part("one", "git -C a/kit checkout -q HEAD~1").go(&[]);
    team.assert_ended(&run, 0, BOTH_DONE);
    assert_eq!(team.read("a/kit/kit.h"), "old\n");
}

#[test]
fn a_shared_run_needs_no_commit_and_no_identity() {
    let scratch = Scratch::new();
    scratch.git(&["init", "-q", "-b", "main"]);
    let config = scratch.home.join(".gitconfig");
    scratch.write(config, "[user]\nuseConfigOnly = true\n");
    let team = Team::in_repo(scratch, &[TEAMMATES, CHAIN]);
    team.run(&["run", PLAN, "--workspace", "private"])
        .failure(2);

    team.part("three", "[ $try = 2 ] && test -f b/two || exit 1")
        .go(&[]);
    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.uncommitted(), "?? a/one, ?? a/three, ?? b/two");

    team.sh("git add a b; git -c user.name=Pat -c user.email=pat@example.com commit -qm first");
    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.uncommitted(), "");
    assert_eq!(team.started(), "one two three three");
}

#[test]
fn a_run_goes_on_after_the_first_commit_of_a_repository() {
    let scratch = Scratch::new();
    scratch.git(&["init", "-q", "-b", "main"]);
    let team = Team::in_repo(scratch, &[TEAMMATES, PAIR]);
    team.go(&[]).success();
    team.commit();
    team.add_third_task();

    team.assert_ended(&team.part("three", "append a/one").go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.uncommitted(), "M a/one");
}

/// A pair whose `two` plays a part in `b/`, which the user's checkout leaves out.
fn deliver_to_sparse_checkout(part: &str) -> Team {
    let files = [("a/old", "old\n"), ("b/old", "old\n"), ("c/old", "old\n")];
    let team = Team::with_files(&[TEAMMATES, PAIR], &files);
    team.git(&["sparse-checkout", "set", "a"]);

    team.assert_ended(&team.part("two", part).go(&[]), 0, BOTH_DONE);
    assert!(!team.root.join("c").exists());
    team
}

#[test]
fn a_change_arrives_where_a_sparse_checkout_leaves_files_out() {
    let team = deliver_to_sparse_checkout("write b/old; write b/new");
    assert_eq!(team.uncommitted(), "M b/old, ?? a/one, ?? b/new");
}

#[test]
fn a_deletion_arrives_where_a_sparse_checkout_leaves_files_out() {
    let team = deliver_to_sparse_checkout("rm b/old; idle");
    assert_eq!(team.uncommitted(), "D b/old, ?? a/one");
}

#[test]
fn a_linked_worktree_with_a_detached_head_gets_the_result_and_the_main_one_none() {
    let mut team = editing_team();
    team.sh("git worktree add -q --detach ../linked; mv t.team.yaml run.sh ../linked");
    let main = team.root.clone();
    team.0.root.set_file_name("linked");

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.uncommitted(), RESULT);
    team.0.root = main;
    assert_eq!(team.uncommitted(), "");
}

#[test]
fn a_run_may_change_where_its_result_goes() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    team.part("two", "[ $try = 2 ] || exit 1").go(&[]);
    team.emit(&[TEAMMATES, CHAIN]).success();

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.started(), "one two two three");
    assert_eq!(team.uncommitted(), "?? a/one, ?? a/three, ?? b/two");
}

#[test]
#[ignore = "slow"]
fn two_teams_share_a_checkout_and_neither_overwrites_the_other() {
    for (others_file, code, result) in [
        ("a/other", 0, "?? a/one, ?? a/other, ?? b/two"),
        ("a/one", 1, "?? a/one"),
    ] {
        let team = Team::new(&[TEAMMATES, PAIR]);
        let other =
            format!("team_name: u\n{TEAMMATES}\ntasks: [{{id: other, subject: Build, owner: a}}]");
        team.write("u.local", other);
        team.part("other", &format!("write {others_file}"));

        let run = team.go_while(r#""$TEAMPLAN_BIN" run u.local"#);
        team.assert_ended(&run, code, BOTH_DONE);
        assert_eq!(team.uncommitted(), result);
        assert_eq!(team.read(others_file), "other\n");
    }
}
