//! The worktrees of the pool: what they hold, when they are set up, and what is closed to those who work there.

use super::*;

#[test]
fn one_worktree_serves_a_chain_and_is_set_up_again_for_a_new_manifest() {
    let setup = "setup: echo $TEAMPLAN_TASK >>~/setups; mkdir -p deps.local; touch prepared";
    let team = Team::new(&[PRIVATE, setup, TEAMMATES, CHAIN]);
    team.part("one", "write a/one; write deps.local/cache")
        .part(
            "two",
            "test -f deps.local/cache && test -f prepared || exit 1; write b/package.json",
        )
        .part("three", "write a/three");

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    // The trial and the close, which runs in a new worktree, have no task.
    assert_eq!(team.recorded("setups"), "\ntwo\n\n");
    assert_eq!(team.landed(), "a/one a/three b/package.json");
    assert_eq!(team.recorded("one.folder"), team.recorded("three.folder"));
}

#[test]
#[ignore = "slow"]
fn a_worktree_has_the_submodules_and_the_included_files() {
    let team = Team::new(&[
        PRIVATE,
        TEAMMATES,
        &verified("test -f b/kit/kit.h -a -f keys.local", "true"),
    ]);
    let kit = team.add_submodule("b/kit");
    team.git(&[
        "config",
        "-f",
        ".gitmodules",
        "submodule.b/kit.ignore",
        "all",
    ]);
    team.write(".worktreeinclude", "keys.local\n");
    team.write("keys.local", "secret");
    team.commit();

    team.part("two", "git -C b/kit checkout -q HEAD~1");
    team.assert_ended(&team.go(&["-j", "1"]), 0, BOTH_DONE);
    assert_eq!(
        team.git(&["rev-parse", "teamplan/t:b/kit"]),
        kit.git(&["rev-parse", "HEAD~1"])
    );

    let run = team
        .part("two", "write b/kit/kit.h")
        .go(&["--restart", "-j", "1"]);
    team.assert_ended(&run, 1, "one done, two failed");
    assert_says(
        &run.stderr,
        &["`b/kit/kit.h` cannot be committed from inside a submodule"],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_fence_closes_the_checkout_and_the_refs_to_the_agent_and_to_verify() {
    let escape = r#"touch "$(cat ~/checkout)/escaped"; git branch escaped; mktemp"#;
    let team = Team::new(&[PRIVATE, TEAMMATES, &verified(escape, "true")]);
    team.write(team.home.join("checkout"), team.root.to_str().unwrap());
    let run = team
        .part("one", &format!("write a/one; {escape} >&2"))
        .go(&[]);

    team.assert_ended(&run, 0, BOTH_DONE);
    let has_no_fence = run.stderr.contains("no Landlock");
    assert_eq!(team.root.join("escaped").exists(), has_no_fence);
    assert_eq!(team.git(&["branch"]).contains("escaped"), has_no_fence);

    team.go(&["--restart", "--no-fence"]).success();
    assert!(team.root.join("escaped").exists());
}

#[test]
fn tasks_that_use_one_resource_take_turns_and_others_get_their_own_slot_and_port() {
    let note = "echo $TEAMPLAN_SLOT >>~/slots; echo $TEAMPLAN_PORT >>~/ports";
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    for task in ["one", "two"] {
        team.part(task, &format!("{note}; {BOTH_BEGUN}"));
    }
    team.go(&[]).success();
    for name in ["slots", "ports"] {
        let numbers: Vec<u32> = team
            .recorded(name)
            .lines()
            .map(|line| line.parse().unwrap())
            .collect();
        assert_ne!(numbers[0], numbers[1]);
    }

    let team = Team::new(&[PRIVATE, &TEAMMATES.replace("/}", "/, uses: db}"), PAIR]);
    let progress = team.go(&[]).stderr;
    assert!(progress.find("`one` is done").unwrap() < progress.find("`two` started").unwrap());
}

#[test]
fn the_checkouts_virtual_environment_and_a_shared_build_folder_are_not_used() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    let environment = team.root.join("env.local");
    team.write("env.local/pyvenv.cfg", "");
    let part = format!(
        r#"echo "$PATH $VIRTUAL_ENV" >>~/paths; echo "$CARGO_TARGET_DIR" >>~/targets; {BOTH_BEGUN}"#
    );
    team.part("one", &part).part("two", &part);

    let activate = r#"PATH=$VIRTUAL_ENV/bin:$PATH bash run.sh"#;
    let mut shell = team.shell();
    shell
        .env("VIRTUAL_ENV", &environment)
        .env("CARGO_TARGET_DIR", team.home.join("target"));
    Run::of(shell.args(["-c", activate]), "").success();

    let paths = team.recorded("paths");
    assert_says(&paths, &["t.0/env.local/bin:", "t.1/env.local\n"]);
    assert!(!paths.contains(environment.to_str().unwrap()), "{paths}");
    assert_says(&team.recorded("targets"), &["/t.0\n", "/t.1\n"]);
}

#[test]
fn a_root_below_the_top_of_the_checkout_is_the_root_in_a_worktree_too() {
    let team = Team::new(&[TEAMMATES, CHAIN]);
    team.write("app/main", "");
    team.commit();
    team.git(&["mv", PLAN, "app"]);
    team.run(&[
        "emit",
        "app/t.team.yaml",
        "--root",
        "app",
        "--format",
        "headless",
        "-o",
        "run.sh",
    ])
    .success();
    team.commit();
    team.part("two", "test -f a/one || exit 1");

    team.go(&[]).success();
    assert_eq!(team.landed(), "app/a/one app/a/three app/b/two");
    assert_eq!(
        team.uncommitted(),
        "?? app/a/one, ?? app/a/three, ?? app/b/two"
    );
}

#[test]
fn a_run_does_not_start_inside_a_tasks_worktree() {
    let team = Team::new(&[TEAMMATES, PAIR]);
    team.commit();
    team.part("two", "exit 1").go(&[]);
    let inside = Run::of(
        team.shell().arg("run.sh").current_dir(team.worktree("two")),
        "",
    );

    assert_says(&inside.failure(2), &["this is the worktree of a task"]);
}

#[test]
fn a_folder_that_nobody_may_write_is_cleaned_away() {
    let setup =
        "setup: mkdir -p cache.local/kit && touch cache.local/kit/file && chmod -R a-w cache.local";
    let team = Team::new(&[setup, TEAMMATES, CHAIN]);
    team.go(&[]).success();

    // Root may write anywhere, unless it gives that right up.
    team.sh(r#"[ "$(id -u)" != 0 ] || as_user=$(command -v setpriv >/dev/null && echo setpriv --bounding-set=-dac_override || true)
               $as_user "$TEAMPLAN_BIN" clean t.team.yaml"#);
    assert!(!team.worktree("one").exists());
}
