//! The ignored files that `.worktreeinclude` brings into each worktree.

use super::*;

const LIST: [(&str, &str); 1] = [(".worktreeinclude", "*.local\n")];

#[test]
fn links_stay_links_and_programs_stay_programs() {
    let check = "test -L kit.local/bin/tool -a -L kit.local/folder -a -L dangling.local && kit.local/bin/tool";
    let team = Team::with_files(&[TEAMMATES, &verified(check, "true")], &LIST);
    team.sh("mkdir -p kit.local/bin kit.local/lib; echo true >kit.local/lib/tool; chmod +x kit.local/lib/tool
             ln -s ../lib/tool kit.local/bin/tool; ln -s lib kit.local/folder; ln -s nowhere dangling.local");

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.landed(), "a/one b/two");
}

#[test]
fn each_task_has_a_fresh_copy_with_what_setup_has_made_of_it() {
    let setup = "setup: test -f env.local && echo set up >>env.local";
    let team = Team::with_files(&[setup, TEAMMATES, CHAIN], &LIST);
    team.write("env.local", "the user's\n");
    let note = "cat env.local >>~/seen";
    team.part("one", &format!("{note}; echo spoiled >env.local"))
        .part("two", &format!("{note}; rm env.local"))
        .part("three", note);

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.recorded("seen"), "the user's\nset up\n".repeat(3));
    assert_eq!(team.read("env.local"), "the user's\n");
}

#[test]
fn a_check_does_not_pass_on_an_agents_change_to_a_copy() {
    let team = Team::with_files(&[TEAMMATES, &verified("grep on env.local", "true")], &LIST);
    team.write("env.local", "no\n");

    let run = team.part("one", "echo on >env.local").go(&[]);
    team.assert_ended(&run, 1, "one failed, two done");
}

/// The copies that a second try finds, after the user has typed a script. The first had `first` and `second`.
fn copies_after(script: &str) -> String {
    let team = Team::with_files(&[PRIVATE, TEAMMATES, CHAIN], &LIST);
    team.sh("echo old >first.local; echo old >second.local");
    team.part("one", "grep '' *.local /dev/null >~/seen; exit 1")
        .go(&[]);

    team.sh(script);
    team.go(&[]);
    team.recorded("seen")
}

#[test]
fn the_copies_follow_what_the_user_has_changed_removed_or_added() {
    assert_eq!(
        copies_after("echo new >first.local; rm second.local; echo new >third.local"),
        "first.local:new\nthird.local:new\n"
    );
}

#[test]
fn a_copy_goes_when_the_user_takes_its_file_off_the_list() {
    assert_eq!(
        copies_after("echo first.local >.worktreeinclude"),
        "first.local:old\n"
    );
}

#[test]
fn the_list_may_be_saved_on_windows_and_brings_no_file_that_could_pass_for_work() {
    let list = [(".worktreeinclude", "\u{feff}env.local\r\nnotes\r\n")];
    let team = Team::with_files(&[TEAMMATES, PAIR], &list);
    team.sh("touch env.local other.local notes");
    team.part(
        "one",
        "test -f env.local -a ! -e other.local -a ! -e notes || exit 1",
    );

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.landed(), "a/one b/two");
}
