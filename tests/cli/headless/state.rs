//! The saved state of a run: earlier versions, newer ones, damage, and who may read it.

use super::*;

const STATE: &str = ".git/teamplan/t/run.json";
const FACTS: &str = ".git/teamplan/t/facts.jsonl";
const VERSION_1: &str = include_str!("../../../fixtures/saved/version-1/run.json");

#[test]
fn a_state_of_version_1_resumes() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.write(STATE, VERSION_1);
    let run = team.go(&[]);
    team.assert_ended(&run, 0, "one done, two done, three done");
    assert_eq!(team.started(), "two three");
    assert_says(
        &team.prompt("two", 1),
        &[
            "The types are in a/types.",
            "failed: the verify command",
            "- No error handling.",
        ],
    );
    assert_eq!(team.status()["cost"], 2.5);
    assert_says(&run.stdout, &["1m 36s"]);
}

/// `one` is done, and `two` has failed once.
fn half_finished() -> Team {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.part("two", "[ $try -gt 1 ] || exit 1").go(&[]);
    team
}

/// Whether some file of the team's state folder, at any depth, has just this text.
fn is_kept(team: &Team, text: &str) -> bool {
    team.write(team.home.join("sought"), text);
    let search = r"find .git/teamplan -type f -exec cmp -s ~/sought {} \; -print";
    !team.sh(search).is_empty()
}

#[test]
#[ignore = "slow"]
fn a_torn_last_fact_is_dropped() {
    let tears: [fn(&str) -> String; 3] = [
        |facts| facts[..facts.len() - 1].to_owned(),
        |facts| facts[..facts.len() - 20].to_owned(),
        |facts| format!("{facts}\0\0\0\0"),
    ];
    for tear in tears {
        let team = half_finished();
        team.write(FACTS, tear(&team.read(FACTS)));
        assert_eq!(team.statuses(), "one done, two failed, three blocked");

        team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
        assert_eq!(team.started(), "one two two three");
    }
}

#[test]
fn a_state_that_is_damaged_or_newer_is_named_and_never_overwritten() {
    let team = half_finished();
    let facts = team.read(FACTS);
    let lines: Vec<&str> = facts.split_inclusive('\n').collect();

    for (file, text, problem) in [
        (
            FACTS,
            facts.replacen("report of one", "report of two", 1),
            "was changed",
        ),
        (FACTS, facts.replacen(lines[2], "", 1), "line 3"),
        (
            FACTS,
            facts.replacen(lines[2], &lines[2].repeat(2), 1),
            "line 4",
        ),
        (FACTS, facts.replacen(lines[2], "\0\0\0\n", 1), "line 3"),
        (FACTS, format!("{facts}rubbish\n"), "is not a fact"),
        (STATE, r#"{"version": 99}"#.to_owned(), "it has version 99"),
        (STATE, VERSION_1[..99].to_owned(), "EOF"),
        (STATE, "{}".to_owned(), "missing field"),
    ] {
        let sound = team.read(file);
        team.write(file, &text);

        for command in ["run", "status", "report", "clean"] {
            assert_says(
                &team.run(&[command, PLAN]).failure(2),
                &[file, problem, "`--restart`"],
            );
        }
        assert_eq!(team.read(file), text);
        team.write(file, sound);
    }

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.started(), "one two two three");
}

#[test]
#[ignore = "slow"]
fn a_restart_sets_a_damaged_or_newer_state_aside() {
    for (file, text) in [(FACTS, "rubbish\n"), (STATE, r#"{"version": 99}"#)] {
        let team = half_finished();
        team.write(file, text);

        team.assert_ended(&team.go(&["--restart"]), 0, CHAIN_DONE);
        assert!(is_kept(&team, text), "{file}");
    }
}

#[test]
fn a_restart_keeps_a_state_that_cannot_be_read_and_the_work_that_it_told_of() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.part("two", "if [ $try = 1 ]; then write b/begun; exit 1; fi")
        .go(&[]);
    let damaged = format!("rubbish\n{}", team.read(FACTS));
    team.write(FACTS, &damaged);

    team.assert_ended(&team.go(&["--restart"]), 0, CHAIN_DONE);
    assert!(is_kept(&team, &damaged));
    assert_eq!(team.landed(), "a/one a/three b/two");
    assert_ne!(
        team.git(&["log", "--glob=refs/teamplan", "--", "b/begun"]),
        ""
    );
}

#[test]
fn a_state_that_has_lost_one_of_its_two_files_loses_no_more() {
    for (lost, other) in [(FACTS, STATE), (STATE, FACTS)] {
        let team = half_finished();
        let text = team.read(other);
        fs::remove_file(team.root.join(lost)).unwrap();

        let run = team.go(&[]);
        assert!(
            team.read(other).starts_with(&text),
            "{other} is overwritten"
        );
        assert!(run.code == 0 || run.stderr.contains(lost), "{}", run.stderr);
        assert_eq!(team.started().matches("one").count(), 1);
    }
}

#[test]
fn only_their_owner_can_read_the_worktrees_and_the_state() {
    let team = Team::with_files(&[TEAMMATES, PAIR], &[(".worktreeinclude", "*.local\n")]);
    team.write("keys.local", "secret");
    let open_to_others = r#"find "$XDG_STATE_HOME" .git/teamplan -type d ! -perm -010 ! -perm -001 -prune -o -type f -print"#;

    team.sh("umask 000; bash run.sh");
    assert!(team.worktree("one").join("keys.local").exists());
    assert_eq!(team.sh(open_to_others), "");

    // An earlier release made these folders for everyone to read.
    team.sh(r#"chmod -R go+rX "$XDG_STATE_HOME" .git/teamplan; bash run.sh --redo one"#);
    assert_eq!(team.sh(open_to_others), "");
}
