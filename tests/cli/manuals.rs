//! `completions` and `man`

use crate::support::{Run, Scratch};

#[test]
fn each_shell_gets_the_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(
            Scratch::new()
                .run(&["completions", shell])
                .success()
                .contains("together"),
            "{shell}"
        );
    }

    assert!(
        Scratch::new()
            .run(&["completions", "csh"])
            .failure(2)
            .contains("possible values: bash")
    );
}

#[test]
fn bash_completes_a_format() {
    let scratch = Scratch::new();
    let typed = "COMP_WORDS=(teamplan check --format sa); COMP_CWORD=3; _teamplan teamplan sa --format; echo $COMPREPLY";
    let script = scratch.run(&["completions", "bash"]).success() + typed;
    assert_eq!(
        Run::of(&mut scratch.command("bash"), script).success(),
        "sarif\n"
    );
}

#[test]
fn there_is_a_page_for_the_program_and_for_each_command() {
    let scratch = Scratch::new();
    scratch.run(&["man", "-o", "share/man1"]).success();
    assert_eq!(
        scratch.read("share/man1/teamplan.1"),
        scratch.run(&["man"]).success()
    );
    assert!(
        scratch
            .read("share/man1/teamplan.1")
            .contains("teamplan\\-check(1)")
    );
    assert!(
        scratch
            .read("share/man1/teamplan-check.1")
            .contains("\\-\\-staged")
    );
    assert!(
        scratch
            .run(&["man", "-o", "share/man1/teamplan.1"])
            .failure(2)
            .starts_with("error: cannot write to")
    );
}

#[test]
fn each_commands_help_opens_with_its_line_in_the_list() {
    let scratch = Scratch::new();
    let help = scratch.run(&["--help"]).success();
    let list = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .take_while(|line| !line.starts_with("  help"));

    for (command, about) in list.map(|line| line.trim().split_once(' ').unwrap()) {
        assert_eq!(
            scratch.run(&[command, "--help"]).success().lines().next(),
            Some(about.trim())
        );
    }
}
