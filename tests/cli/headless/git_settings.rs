//! A worktree is a clean copy, and a task is charged only with what it changed, whatever the user's git is set to.

use super::*;

const FILES: [(&str, &str); 4] = [
    ("a/old", "1\n2\n"),
    ("a/gone", "gone\n"),
    ("b/old", "old\n"),
    ("c/old", "old\n"),
];

/// Takes a chain to the checkout. Its agents touch every file, use git as real ones do, and make changes that keep a
/// file's size.
#[track_caller]
fn assert_runs_cleanly(team: &Team) {
    let touch_all = "git ls-files -z | xargs -0 touch -c";
    team.part(
        "one",
        &format!("{touch_all}; tr 1 3 <a/old >a/new; cat a/new >a/old; rm a/gone; idle"),
    )
    .part(
        "two",
        "git reset -q --hard; git checkout -q .; test -f c/old || exit 1; write b/é",
    )
    .part("three", "write a/three; git add a; git commit -qm mine");

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    let changes = [
        "-c",
        "core.quotePath=false",
        "diff-tree",
        "-r",
        "--name-status",
        "main",
        "teamplan/t",
    ];
    assert_eq!(
        team.git(&changes),
        "D\ta/gone\nA\ta/new\nM\ta/old\nA\ta/three\nA\tb/é\n"
    );
    assert_eq!(team.on_branch("a/old"), "3\n2\n");
    assert_eq!(team.read("a/old").replace('\r', ""), "3\n2\n");

    // The next run has to know its own result.
    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
}

fn team_with(script: &str) -> Team {
    let team = Team::with_files(&[TEAMMATES, CHAIN], &FILES);
    team.sh(script);
    team
}

/// Each word is `KEY=VALUE`.
fn team_with_config(settings: &str) -> Team {
    let commands = settings
        .split_whitespace()
        .map(|setting| format!("git config {};", setting.replacen('=', " ", 1)));
    team_with(&commands.collect::<String>())
}

#[test]
#[ignore = "slow"]
fn settings_of_line_ends_change_nothing() {
    for settings in [
        "core.autocrlf=true",
        "core.autocrlf=input",
        "core.autocrlf=true core.safecrlf=true",
    ] {
        assert_runs_cleanly(&team_with_config(settings));
    }
}

#[test]
fn settings_that_make_git_look_less_closely_hide_no_change() {
    assert_runs_cleanly(&team_with_config(
        "core.ignoreStat=true core.trustctime=false core.checkStat=minimal core.splitIndex=true \
         feature.manyFiles=true status.showUntrackedFiles=no core.logAllRefUpdates=false",
    ));
}

#[test]
fn settings_of_what_git_prints_change_nothing() {
    assert_runs_cleanly(&team_with_config(
        "color.ui=always diff.renames=copies diff.noprefix=true diff.external=false diff.relative=true \
         log.showSignature=true log.decorate=full format.pretty=oneline status.branch=true column.ui=always \
         submodule.recurse=true i18n.logOutputEncoding=ISO-8859-1",
    ));
}

#[test]
fn a_file_that_was_committed_before_its_attributes_is_no_stray() {
    assert_runs_cleanly(&team_with(
        r#"printf 'rem\r\n' >build.bat; echo Mixed >c/shout; echo '$Id: old $' >c/stamped
           touch -t 202001010000 build.bat c/*; git add build.bat c
           printf '*.bat text eol=crlf\nshout filter=case\nstamped ident\n' >.gitattributes
           git config filter.case.clean 'tr a-z A-Z'; git config filter.case.smudge 'tr A-Z a-z'
           git add .gitattributes; git commit -qm attributes"#,
    ));
}

#[test]
fn a_filter_applies_to_work_on_its_way_to_the_branch_and_to_the_checkout() {
    let team = Team::with_files(
        &[TEAMMATES, CHAIN],
        &[(".gitattributes", "a/* filter=case\n")],
    );
    team.sh(
        "git config filter.case.clean 'tr a-z A-Z'; git config filter.case.smudge 'tr A-Z a-z'",
    );
    team.part("two", "grep -q try a/one || exit 1");

    team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    assert_eq!(team.on_branch("a/one"), "TRY 1\n");
    assert_eq!(team.read("a/one"), "try 1\n");
}

#[test]
#[ignore = "slow"]
fn a_sparse_checkout_takes_no_file_from_a_worktree() {
    for patterns in ["a b", "--sparse-index a b", "--no-cone '/*' '!/c/'"] {
        let team = team_with(&format!("git sparse-checkout set {patterns}"));
        assert_runs_cleanly(&team);
        assert!(!team.root.join("c").exists());
    }
}

#[test]
#[ignore = "slow"]
fn each_format_of_a_repository_runs() {
    for format in [
        "--ref-format=reftable",
        "--object-format=sha256",
        "--separate-git-dir=../git",
    ] {
        let scratch = Scratch::new();
        let init = Run::of(
            scratch.command("git").args(["init", "-b", "main", format]),
            "",
        );
        // git knows reftables from version 2.45 on.
        if init.stderr.contains("unknown option") {
            continue;
        }
        for (path, text) in FILES {
            scratch.write(path, text);
        }
        scratch.commit();

        let team = Team::in_repo(scratch, &[TEAMMATES, CHAIN]);
        assert_runs_cleanly(&team);
        team.go(&["--redo", "three"]).success();
        team.run(&["clean", PLAN]).success();
    }
}

#[test]
fn a_shallow_clone_runs() {
    let mut team = team_with(
        "git commit -q --allow-empty -m more; git clone -q --no-local --depth 1 . ../clone; mv t.team.yaml run.sh ../clone",
    );
    team.0.root.set_file_name("clone");
    assert_runs_cleanly(&team);
}

#[test]
fn settings_for_the_disk_of_the_checkout_lose_no_change_of_case_mode_or_link() {
    let team = Team::with_files(&[PRIVATE, TEAMMATES, PAIR], &FILES);
    team.sh("git config core.ignorecase true; git config core.fileMode false; git config core.symlinks false");
    team.part(
        "one",
        "mv a/old a/Old; chmod +x a/gone; ln -s Old a/link; idle",
    );

    team.assert_ended(&team.go(&[]), 0, BOTH_DONE);
    assert_eq!(
        team.git(&["ls-tree", "--format=%(objectmode) %(path)", "teamplan/t:a"]),
        "100644 Old\n100755 gone\n120000 link\n"
    );
}

#[test]
fn a_result_is_known_again_in_a_checkout_that_has_no_modes_or_links() {
    let team = team_with_config("core.fileMode=false core.symlinks=false");
    team.part("one", "write a/tool; chmod +x a/tool; ln -s tool a/link");

    for _ in 0..2 {
        team.assert_ended(&team.go(&[]), 0, CHAIN_DONE);
    }
}

#[test]
fn a_run_that_a_git_hook_starts_leaves_the_users_index_alone() {
    let team = team_with("true");
    team.part("one", "write a/old; git add a");
    team.sh("GIT_DIR=$PWD/.git GIT_WORK_TREE=$PWD GIT_INDEX_FILE=$PWD/.git/index bash run.sh");

    assert_eq!(team.uncommitted(), "M a/old, ?? a/three, ?? b/two");
    assert_eq!(team.git(&["diff", "--cached"]), "");
}
