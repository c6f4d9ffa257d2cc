//! Private runs: the pool, what is judged and what lands, grants, merges, the fence and the recheck.

use super::*;

const BOTH_DONE: &str = "one done, two done";
const CHAIN_DONE: &str = "one done, two done, three done";
/// For a part: waits until both tasks of a pair have begun, and so have the same base.
const BOTH_BEGUN: &str = "await 'grep -q one ~/started && grep -q two ~/started'";

/// The pair of tasks, each with a `verify`.
fn verified(one: &str, two: &str) -> String {
    format!(
        "tasks: [{{id: one, subject: Build one, owner: a, verify: {one:?}}},
                 {{id: two, subject: Build two, owner: b, verify: {two:?}}}]"
    )
}

#[test]
fn the_checkout_is_left_alone_and_each_task_has_one_commit() {
    let team = Team::new(&[PRIVATE, TEAMMATES, CHAIN]);
    team.write("README.md", "The user's edit.\n");
    let index = fs::read(team.root.join(".git/index")).unwrap();

    team.part(
        "one",
        "grep -q project README.md || exit 1; write a/one; write .agents/a.md notes",
    )
    .part(
        "two",
        "test -f a/one || exit 1; write b/two; git add -A; git commit -qm mine; write b/more",
    )
    .part("three", "grep -q notes .agents/a.md || exit 1");
    let run = team.go(&[]);

    assert_ended(&run, 0, CHAIN_DONE);
    assert_says(
        &run.stderr,
        &["not included: 1 uncommitted change in the checkout, to `README.md`"],
    );
    assert_says(
        &run.stdout,
        &["changed nothing\n  total", "git merge teamplan/t"],
    );
    assert_eq!(team.commits(), "Build one, Build two");
    assert_eq!(team.landed(), "a/one b/more b/two");
    assert_says(
        &team.git(&["log", "-1", "--format=%b", "teamplan/t"]),
        &["report of two\n\nTeam: t"],
    );

    assert_eq!(fs::read(team.root.join(".git/index")).unwrap(), index);
    assert_eq!(
        team.git(&["status", "--short", "--branch"]),
        "## main\n M README.md\n?? run.sh\n?? t.team.yaml\n"
    );
}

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

    assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.recorded("setups"), "one\nthree\n");
    assert_eq!(team.landed(), "a/one a/three b/package.json");
    assert_eq!(team.git(&["worktree", "list"]).lines().count(), 2);
}

#[test]
fn a_worktree_has_the_submodules_and_the_included_files() {
    let team = Team::new(&[
        PRIVATE,
        TEAMMATES,
        &verified("test -f b/kit/kit.h -a -f keys.local", "true"),
    ]);
    let kit = Scratch::repo(&[("kit.h", "old")]);
    kit.write("kit.h", "new");
    kit.commit();
    team.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        kit.root.to_str().unwrap(),
        "b/kit",
    ]);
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
    assert_ended(&team.go(&["-j", "1"]), 0, BOTH_DONE);
    assert_eq!(
        team.git(&["rev-parse", "teamplan/t:b/kit"]),
        kit.git(&["rev-parse", "HEAD~1"])
    );

    let run = team
        .part("two", "write b/kit/kit.h")
        .go(&["--restart", "-j", "1"]);
    assert_ended(&run, 1, "one done, two failed");
    assert_says(
        &run.stderr,
        &["`b/kit/kit.h` cannot be committed from inside a submodule"],
    );
}

#[test]
fn a_stray_is_set_aside_however_it_is_hidden() {
    for hiding in [
        "git commit -qam sweep",
        "git update-index --assume-unchanged README.md",
        "rm .git",
        "echo a/one >>.gitignore",
    ] {
        let team = Team::new(&[
            PRIVATE,
            TEAMMATES,
            &verified("grep -q project README.md && test -f a/one", "true"),
        ]);
        let run = team
            .part(
                "one",
                &format!("write a/one; write README.md swept; {hiding}"),
            )
            .go(&[]);

        assert_ended(&run, 0, BOTH_DONE);
        assert_eq!(team.landed(), "a/one", "{hiding}");
        let kept = team.kept("strays");
        assert_says(&run.stdout, &["`README.md`", &kept]);
        assert_eq!(team.git(&["show", &format!("{kept}:README.md")]), "swept\n");
    }
}

#[test]
fn work_that_needs_its_stray_or_has_no_verify_fails_and_is_told_why() {
    for (tasks, told) in [
        (PAIR, "b/stray belongs to `b`"),
        (
            &verified("test -f b/stray -o -f a/2", "true"),
            "were set aside\nb/stray belongs",
        ),
    ] {
        let team = Team::new(&[PRIVATE, "retries: 1", TEAMMATES, tasks]);
        team.part(
            "one",
            "write a/$try; pwd >>~/folders; [ $try = 2 ] || write b/stray",
        );

        assert_ended(&team.go(&[]), 0, BOTH_DONE);
        assert_says(&team.prompt("one", 2), &[told]);
        assert_eq!(team.landed(), "a/1 a/2");

        let folders = team.recorded("folders");
        assert_eq!(folders.lines().next(), folders.lines().nth(1));
    }
}

#[test]
fn what_verify_makes_is_neither_work_nor_a_stray() {
    let verify = "test ! -e coverage || exit 1; touch coverage; echo formatted >a/one; test -f a/2";
    let team = Team::new(&[PRIVATE, "retries: 1", TEAMMATES, &verified(verify, "true")]);
    let run = team
        .part("one", "[ $try = 2 ] || write a/one; write a/$try")
        .go(&[]);

    assert_ended(&run, 0, BOTH_DONE);
    assert_eq!(team.landed(), "a/1 a/2 a/one");
    assert_eq!(team.on_branch("a/one"), "one\n");
    assert!(!run.stdout.contains("Set aside"), "{}", run.stdout);
}

#[test]
fn an_unowned_path_goes_to_the_first_to_land_and_a_protected_one_to_nobody() {
    let tasks = verified("true", "true");
    let team = Team::new(&[
        PRIVATE,
        "unowned: grant",
        "protected: secret",
        "retries: 1",
        TEAMMATES,
        &tasks,
    ]);
    team.write("list", "1\n2\n3\n4\n5\n");
    team.commit();
    team.part(
        "one",
        &format!(r"{BOTH_BEGUN}; printf 'one\n2\n3\n4\n5\n' >list; write secret"),
    )
    .part("two", &format!("echo two >>list; {AFTER_ONE}"));
    let run = team.go(&[]);

    assert_ended(&run, 0, BOTH_DONE);
    assert_says(
        &team.prompt("two", 2),
        &[
            "conflicts with `teamplan/t` in `list`",
            "- Build one",
            "+two",
        ],
    );
    assert_says(
        &run.stdout,
        &["`list` went to `one`; to put that in the plan, add it to the `exclusive_write` of `a`"],
    );
    assert_eq!(team.landed(), "list");
    assert_eq!(team.on_branch("list"), "one\n2\n3\n4\n5\ntwo\n");
}

#[test]
fn a_red_merge_does_not_land_and_is_told_what_changed() {
    let check = "! { test -f a/renamed && grep -qs old b/uses; }";
    let team = Team::new(&[PRIVATE, TEAMMATES, &verified(check, check)]);
    team.part("one", &format!("{BOTH_BEGUN}; write a/renamed"))
        .part(
            "two",
            &format!(
                "if [ $try = 1 ]; then write b/uses old; {AFTER_ONE}; else write b/uses new; fi"
            ),
        );

    assert_ended(&team.go(&[]), 1, "one done, two failed");
    assert_eq!(team.landed(), "a/renamed");

    assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_says(
        &team.prompt("two", 2),
        &["merged with the branch, the verify command", "`a/renamed`"],
    );
}

#[test]
fn a_lockfile_that_two_tasks_change_is_made_again_by_setup() {
    for (setup, code, lock) in [
        ("cat */package.json >deps.lock; true", 0, "one\ntwo\n"),
        ("true", 1, "one\n"),
    ] {
        let team = Team::new(&[
            PRIVATE,
            "generated: deps.lock",
            &format!("setup: {setup:?}"),
            TEAMMATES,
            PAIR,
        ]);
        let part = format!("write $TEAMPLAN_TEAMMATE/package.json; write deps.lock; {BOTH_BEGUN}");
        let run = team
            .part("one", &part)
            .part("two", &format!("{part}; {AFTER_ONE}"))
            .go(&[]);

        assert_eq!(run.code, code, "{}", run.stderr);
        assert_eq!(team.on_branch("deps.lock"), lock);
        assert_eq!(team.started().matches("two").count(), 1);
    }
}

#[test]
fn a_restart_begins_at_head_and_keeps_the_old_branch() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.part("one", "write a/$try").go(&[]).success();
    let old = team.git(&["rev-parse", "teamplan/t"]);
    let run = team.go(&["--restart"]);

    assert_eq!(team.landed(), "a/2");
    assert_says(&run.stderr, &[&team.kept("replaced")]);
    assert_eq!(team.git(&["rev-parse", &team.kept("replaced")]), old);
}

#[test]
fn a_run_goes_on_only_in_the_kind_of_workspace_that_it_began_in() {
    let team = Team::new(&[PRIVATE, TEAMMATES, PAIR]);
    team.part("one", "exit 1").go(&[]);
    team.emit(&[TEAMMATES, PAIR]).success();

    assert_says(
        &team.go(&[]).failure(2),
        &["`--workspace private`", "`--restart`"],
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

    assert_ended(&run, 0, BOTH_DONE);
    let has_no_fence = run.stderr.contains("no Landlock");
    assert_eq!(team.root.join("escaped").exists(), has_no_fence);
    assert_eq!(team.git(&["branch"]).contains("escaped"), has_no_fence);

    team.go(&["--restart", "--no-fence"]).success();
    assert!(team.root.join("escaped").exists());
}

#[test]
fn without_the_fence_an_agents_commit_on_the_teams_branch_is_undone() {
    let team = Team::new(&[PRIVATE, TEAMMATES, &verified("true", "true")]);
    team.part(
        "one",
        "git switch -q teamplan/t; write a/one; write b/stray; git add -A; git commit -qm mine",
    );

    assert_ended(&team.go(&["--no-fence", "-j", "1"]), 0, BOTH_DONE);
    assert_eq!(team.commits(), "Build one");
    assert_eq!(team.landed(), "a/one");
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
fn a_commit_is_signed_and_a_failure_to_sign_does_not_call_the_model_again() {
    let team = Team::new(&[PRIVATE, "retries: 2", TEAMMATES, PAIR]);
    team.git(&["config", "commit.gpgsign", "true"]);
    team.git(&[
        "config",
        "gpg.program",
        team.root.join(".git/hooks/signer").to_str().unwrap(),
    ]);
    team.hook("signer", "read -r passphrase </dev/tty; exit 1");
    let run = team.part("one", "write a/one").go(&["-j", "1"]);
    assert_ended(&run, 1, "one failed, two done");
    assert_says(&run.stderr, &["unlock the key first"]);

    let signature = r"printf -- '-----BEGIN PGP SIGNATURE-----\nx\n-----END PGP SIGNATURE-----\n'";
    team.hook(
        "signer",
        &format!(r"cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; {signature}"),
    );
    assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(team.started(), "one two");
    assert_says(
        &team.git(&["cat-file", "commit", "teamplan/t"]),
        &["gpgsig"],
    );
}

#[test]
fn every_change_is_an_event_in_the_state_folder() {
    let team = Team::new(&[PRIVATE, TEAMMATES, &verified("true", "false")]);
    team.part("one", "write a/one").go(&["-j", "1"]);

    let mut names = Vec::new();
    for line in team.read(".git/teamplan/t/events.jsonl").lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        names.push(event["event"].as_str().unwrap().to_owned());
    }
    names.retain(|name| name.starts_with("run_") || name.starts_with("task_") || name == "checked");
    assert_eq!(
        names.join(" "),
        "run_started task_started checked task_done task_started checked task_failed run_ended"
    );
}

#[test]
fn an_ignore_file_that_hides_itself_hides_no_work() {
    let team = Team::new(&[PRIVATE, TEAMMATES, &verified("true", "test -f b/two")]);
    team.write("a/old", "");
    team.write("b/old", "");
    team.commit();
    team.part(
        "one",
        "write a/.gitignore '*'; write b/.gitignore '*'; write a/one; write .venv/.gitignore '*'",
    )
    .part("two", "test -d .venv && write b/two");

    assert_ended(&team.go(&["-j", "1"]), 0, BOTH_DONE);
    assert_eq!(team.landed(), "a/one b/two");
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
