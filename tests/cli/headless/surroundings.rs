//! What reaches an agent from the user's machine, and what an agent or `setup` cannot change there.

use super::*;

#[test]
fn instructions_that_no_commit_has_reach_each_agent_and_no_check_or_commit() {
    let plan = [
        "workspace: private\nunowned: grant\nverify: test ! -e AGENTS.md -a ! -e specs",
        "description: From `specs/1/tasks.md`.",
        TEAMMATES,
        CHAIN,
    ];
    let team = Team::with_files(
        &plan,
        &[(".gitignore", ".claude/\nspecs/\nCLAUDE.local.md\n")],
    );
    let handed = "AGENTS.md CLAUDE.local.md .claude/rules/a.md a/GEMINI.md specs/1/tasks.md specs/1/api/spec.yaml";
    let private = "specs/2/tasks.md .claude/history.jsonl notes.md";
    for path in [handed, private].join(" ").split(' ') {
        team.write(path, format!("{path} "));
    }

    let look = format!(
        "cat {handed} {private} >>~/seen; echo >>~/seen; echo more >>AGENTS.md; echo more >>a/GEMINI.md"
    );
    let run = team.part("one", &look).part("three", &look).go(&[]);

    team.assert_ended(&run, 0, CHAIN_DONE);
    assert_eq!(team.recorded("seen"), format!("{handed} \n").repeat(2));
    assert_eq!(team.landed(), "a/one a/three b/two");
}

#[test]
fn nothing_is_pushed_to_a_remote_and_fetching_still_works() {
    let push = "for to in origin mirror ~/origin.git ~/origin; do git push -q $to HEAD:refs/heads/new; done; true";
    let team = Team::new(&[
        &format!("setup: '{push}'"),
        TEAMMATES,
        &verified(push, "true"),
    ]);
    team.sh("for name in origin mirror; do git init -q --bare ~/$name.git; done
             git remote add origin ~/origin.git; git remote add mirror ~/origin.git; git remote set-url --push mirror ~/mirror.git");
    let own = "git ls-remote origin && git init -q --bare $TMPDIR/own && git push -q $TMPDIR/own HEAD:refs/heads/new || exit 1";

    team.assert_ended(
        &team.part("one", &format!("{push}; {own}")).go(&[]),
        0,
        BOTH_DONE,
    );
    assert_eq!(
        team.sh("git ls-remote ~/origin.git; git ls-remote ~/mirror.git"),
        ""
    );
}

#[test]
#[ignore = "slow"]
fn setup_changes_neither_the_git_config_nor_the_hooks() {
    let setup = "setup: git config user.name && git config core.editor ed && git config --global core.pager cat \
                 && echo false >$(git rev-parse --git-path hooks)/pre-push";
    for user in ["true", "mkdir ~/hooks; git config core.hooksPath ~/hooks"] {
        let team = Team::new(&[setup, TEAMMATES, PAIR]);
        team.sh(user);
        let look = || team.sh("git config --list; ls $(git rev-parse --git-path hooks) || true");
        let before = look();

        team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
        assert_eq!(look(), before);
    }
}

#[test]
fn setup_installs_beside_the_active_python_environment_and_not_in_it() {
    let setup = "setup: echo mine >$VIRTUAL_ENV/lib/python3.9/site-packages/installed";
    let team = Team::new(&[setup, TEAMMATES, &verified("tool", "true")]);
    team.sh(r#"mkdir -p ~/env/bin ~/env/lib/python3.9/site-packages; cd ~/env; touch pyvenv.cfg; ln -s /bin/sh bin/python
               printf '#!%s\ncat "${0%%/bin/*}"/lib/*/site-packages/* >~/seen\n' ~/env/bin/python >bin/tool; chmod +x bin/tool"#);

    team.sh("VIRTUAL_ENV=~/env PATH=~/env/bin:$PATH bash run.sh");
    let packages = team.home.join("env/lib/python3.9/site-packages");
    assert_eq!(
        team.recorded("seen"),
        format!("mine\n{}\n", packages.display())
    );
    assert_eq!(fs::read_dir(packages).unwrap().count(), 0);
}

#[test]
fn a_prompt_has_the_commands_the_other_tasks_and_all_that_it_builds_on() {
    let team = Team::new(&["allowed_tools: [Bash(make lint *)]", TEAMMATES, CHAIN]);
    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);

    assert_says(
        &team.prompt("one", 1),
        &["`make lint *`", "Build two", "Build three"],
    );
    assert_says(
        &team.prompt("three", 1),
        &["report of one", "report of two"],
    );
}

#[test]
fn a_rule_for_every_command_is_told_as_that() {
    let team = Team::new(&["allowed_tools: [Bash(*)]", TEAMMATES, CHAIN]);
    team.go(&[]).success();
    assert_says(&team.prompt("one", 1), &["You may run any command."]);
}
