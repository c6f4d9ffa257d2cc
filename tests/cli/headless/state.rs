//! The saved state of a run: earlier versions, newer ones, and damage.

use super::*;

const STATE: &str = ".git/teamplan/t/run.json";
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

#[test]
fn a_state_that_cannot_be_read_is_kept_until_a_restart() {
    let newer = VERSION_1.replace(r#""version": 1"#, r#""version": 99"#);
    for (state, problem) in [
        (newer.as_str(), "it has version 99"),
        (&VERSION_1[..99], "EOF"),
        ("{}", "missing field"),
    ] {
        let team = Team::new(&[TEAMMATES, CHAIN]);
        team.write(STATE, state);
        assert_says(
            &team.go(&[]).failure(2),
            &[problem, "`--restart` starts afresh"],
        );
        assert_eq!(team.read(STATE), state);
        team.assert_ended(
            &team.go(&["--restart"]),
            0,
            "one done, two done, three done",
        );
    }
}
