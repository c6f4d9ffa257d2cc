//! The runs of the second release, which `fixtures/saved/record-runs` played.
//!
//! There, a call that finished cost $1.25, one that failed $0.50, and one that was cut short $0.75.

use std::fs;

use super::LeftAs::{Done, Failed, Passed, Stopped, Waiting};
use super::{
    BRANCH, Changes, Destination, LeftAs, PLAN, SavedRun, assert_holds, is_in_some_file,
    start_script,
};
use crate::saved::recording::{self, SECOND};
use crate::saved::stand_in;
use crate::support::Scratch;

const JOURNAL: &str = "the journal of api\n";

/// What `routes`, `page` and `pay` come to in every run. `pay.txt` is made from `page.txt`, and that from two of the
/// release's files.
const BASKET: Changes = &[
    ("api/routes.txt", Some("the routes\n")),
    ("api/old.txt", None),
    ("ui/draft.txt", Some("half a page\n")),
    (
        "ui/index.txt",
        Some("the home page\na link to the basket\n"),
    ),
    ("ui/old.txt", None),
    ("ui/page.txt", Some("the routes\nhalf a page\n")),
    ("api/pay.txt", Some("the routes\nhalf a page\n")),
];

/// `routes` has a grant and a stray, `prices` has an open conflict, and `guide` could not land.
pub const PRIVATE: SavedRun = SavedRun {
    name: "private",
    tasks: &[
        ("routes", Done),
        ("prices", Failed),
        ("guide", Passed),
        ("page", Failed),
        ("pay", Waiting),
    ],
    spent: 4.25,
    destination: Destination::Branch,
    work: &[
        BASKET,
        &[
            ("db/draft.txt", Some("half the prices\n")),
            ("db/prices.txt", Some("half the prices\n")),
            ("docs/guide.txt", Some("the guide\n")),
            (
                "shop.conf",
                Some("the setting of routes\nthe setting of prices\n"),
            ),
        ],
    ],
    ..SHARED_CHECKOUT
};

/// It was killed just after the branch had moved to the commit of `prices`. `guide` was being done again for `--redo`,
/// and `page` was being mended for `grade`.
const PRIVATE_KILLED: SavedRun = SavedRun {
    name: "private-killed",
    status: "stopped",
    tasks: &[
        ("guide", Stopped),
        ("routes", Done),
        ("prices", Passed),
        ("page", Stopped),
        ("grade", Waiting),
        ("pay", Waiting),
    ],
    spent: 8.75,
    users_files: &[],
    work: &[
        BASKET,
        &[
            ("api/prices.txt", Some("the prices\n")),
            ("docs/draft.txt", Some("half a guide\n")),
            ("docs/guide.txt", Some("half a guide\n")),
            ("ui/total.txt", Some("half a total\n")),
        ],
    ],
    ..PRIVATE
};

const PRIVATE_FINISHED: SavedRun = SavedRun {
    name: "private-finished",
    destination: Destination::Branch,
    ..SHARED_FINISHED
};

const SHARED_CHECKOUT: SavedRun = SavedRun {
    release: SECOND,
    name: "shared-checkout",
    status: "failed",
    tasks: &[("routes", Done), ("page", Failed), ("pay", Waiting)],
    spent: 1.75,
    users_files: &["README.txt", "todo.txt"],
    destination: Destination::Checkout,
    work: &[BASKET],
};

/// The user's `ui/mine.txt` lies in the paths of the task that was cut short.
const SHARED_KILLED: SavedRun = SavedRun {
    name: "shared-killed",
    status: "stopped",
    tasks: &[("routes", Done), ("page", Stopped), ("pay", Waiting)],
    spent: 2.0,
    users_files: &["README.txt", "todo.txt", "ui/mine.txt"],
    ..SHARED_CHECKOUT
};

const SHARED_FINISHED: SavedRun = SavedRun {
    name: "shared-finished",
    status: "succeeded",
    tasks: &[("routes", Done), ("page", Done), ("pay", Done)],
    spent: 3.75,
    ..SHARED_CHECKOUT
};

const SHARED_WORKTREES: SavedRun = SavedRun {
    name: "shared-worktrees",
    users_files: &[],
    destination: Destination::Branch,
    ..SHARED_CHECKOUT
};

/// `api` has a worktree, and `ui` works in the checkout. Each has a task whose commit could not be signed.
const SHARED_MIXED: SavedRun = SavedRun {
    name: "shared-mixed",
    tasks: &[
        ("routes", Done),
        ("logo", Done),
        ("prices", Passed),
        ("menu", Passed),
        ("page", Failed),
        ("pay", Waiting),
    ],
    spent: 5.5,
    work: &[
        BASKET,
        &[
            ("api/prices.txt", Some("the prices\n")),
            ("ui/logo.txt", Some("the logo\n")),
            ("ui/menu.txt", Some("the menu\n")),
        ],
    ],
    ..SHARED_WORKTREES
};

/// Restores a run, reads it with each command, takes it to the end, and reads it again.
fn read_and_finish(run: &SavedRun) -> Scratch {
    let scratch = run.restore();
    run.assert_status_is_as_left(&scratch);
    assert_words_are_shown(run, &scratch);

    run.finish(&scratch);
    assert_words_are_shown(run, &scratch);
    assert_history_is_handed_on(run, &scratch);
    scratch
}

/// `logs` and `report` must show what the release's agents said.
fn assert_words_are_shown(run: &SavedRun, scratch: &Scratch) {
    for task in run.tasks_left(|left_as| left_as != Waiting) {
        let logs = scratch.run(&["logs", PLAN, task]).success();
        assert_holds(&logs, &format!("The release began {task}."));
    }

    let report = scratch.run(&["report", PLAN]).success();
    for task in run.tasks_left(|left_as| left_as == Done) {
        assert_holds(&report, &format!("The release finished {task}."));
    }
}

/// `pay` must get its owner's journal, and the report of each task that the release finished but `logo`, which it does
/// not wait on directly.
fn assert_history_is_handed_on(run: &SavedRun, scratch: &Scratch) {
    if !run.tasks_left(LeftAs::needs_agent).contains(&"pay") {
        return assert!(is_in_some_file(scratch, JOURNAL));
    }

    assert_eq!(stand_in::journal(scratch, "pay"), JOURNAL);
    let prompt = stand_in::prompt(scratch, "pay");
    for task in run.tasks_left(|left_as| !left_as.needs_agent()) {
        if task != "logo" {
            assert_holds(&prompt, &format!("The release finished {task}."));
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_private_run_resumes_with_its_failure_and_its_conflict() {
    let scratch = read_and_finish(&PRIVATE);

    let prompt = |task| stand_in::prompt(&scratch, task);
    assert_holds(&prompt("page"), "The release could not finish page.");
    assert_holds(&prompt("prices"), "the setting of prices");

    assert_eq!(scratch.git(&["branch", "--show-current"]), "main\n");
    assert_eq!(scratch.git(&["ls-tree", BRANCH, ".agents"]), "");
}

#[test]
fn the_report_of_a_private_run_names_its_grant_its_stray_and_its_failure() {
    let scratch = PRIVATE.restore();
    let strays = "refs/teamplan/shop/strays";
    let kept_in = scratch.git(&["for-each-ref", "--format=%(refname)", strays]);
    let kept_in = kept_in.trim();
    let stray = scratch.git(&["show", &format!("{kept_in}:ui/stray.txt")]);
    assert_eq!(stray, "a stray of routes\n");

    let report = scratch.run(&["report", PLAN]).success();
    for part in [
        "shop.conf",
        "ui/stray.txt",
        kept_in,
        "The release could not finish page.",
    ] {
        assert_holds(&report, part);
    }
}

#[test]
#[ignore = "slow"]
fn work_that_was_judged_outlives_a_deleted_pool() {
    let scratch = PRIVATE.restore();
    fs::remove_dir_all(recording::pool(&scratch)).unwrap();
    PRIVATE.finish(&scratch);
}

#[test]
fn a_killed_private_run_resumes_with_its_note_and_its_objections() {
    let scratch = read_and_finish(&PRIVATE_KILLED);

    let prompt = |task| stand_in::prompt(&scratch, task);
    assert_holds(&prompt("guide"), "Keep it to one page.");
    assert_holds(&prompt("page"), "The total is missing.");

    // The release landed `routes`, `page` and `prices`. `guide`, `page` and `pay` have added a commit each.
    let commits = scratch.git(&["rev-list", "--count", &format!("main..{BRANCH}")]);
    assert_eq!(commits, "6\n");
}

#[test]
fn a_call_that_was_cut_short_in_a_worktree_resumes_its_session() {
    let scratch = PRIVATE_KILLED.restore();
    start_script(&scratch).success();

    for task in ["guide", "page"] {
        let session = stand_in::option(&scratch, task, "--resume");
        assert_eq!(session, Some(format!("session-of-{task}")));
    }
}

#[test]
fn a_finished_private_run_stays_finished() {
    read_and_finish(&PRIVATE_FINISHED);
}

#[test]
fn a_run_in_a_shared_checkout_resumes_beside_the_users_changes() {
    let scratch = read_and_finish(&SHARED_CHECKOUT);
    assert_eq!(scratch.read("ui/notes.local"), "notes that git ignores\n");
}

/// A runner may refuse to start until the user has committed their file. It must then take the rest for the team's.
#[test]
#[ignore = "slow"]
fn a_killed_run_in_a_shared_checkout_tells_the_users_file_from_the_teams() {
    let scratch = SHARED_KILLED.restore();
    SHARED_KILLED.assert_status_is_as_left(&scratch);
    assert_words_are_shown(&SHARED_KILLED, &scratch);

    let first = start_script(&scratch);
    if first.code == 2 {
        assert_holds(&first.stderr, "ui/mine.txt");
        assert_eq!(stand_in::started(&scratch), [""; 0]);
        scratch.git(&["add", "ui/mine.txt"]);
        scratch.git(&["commit", "-q", "-m", "Add my file"]);
    } else {
        first.success();
    }

    SHARED_KILLED.finish(&scratch);
    assert_history_is_handed_on(&SHARED_KILLED, &scratch);
}

#[test]
fn a_finished_run_in_a_shared_checkout_stays_finished() {
    read_and_finish(&SHARED_FINISHED);
}

#[test]
fn a_shared_run_with_worktrees_resumes_on_its_branch() {
    read_and_finish(&SHARED_WORKTREES);
}

#[test]
fn a_run_in_both_the_checkout_and_a_worktree_resumes_on_its_branch() {
    read_and_finish(&SHARED_MIXED);
}

/// The limit is ten cents less than was spent, so nothing starts only if every call is counted, the killed ones too.
#[test]
#[ignore = "slow"]
fn what_was_spent_counts_against_a_limit() {
    for run in [PRIVATE, PRIVATE_KILLED, SHARED_CHECKOUT, SHARED_MIXED] {
        run.assert_limit_starts(run.spent - 0.1, &[]);
    }
}
