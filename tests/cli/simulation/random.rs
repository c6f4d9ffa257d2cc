//! Makes a scenario from a seed.

use fastrand::Rng;

use super::chores::Chore;
use super::scenario::{Mishap, MishapKind, Scenario, Sequel, TEAMMATES, Task};
use super::tricks::Trick;

/// About how many steps a run takes for each task.
const STEPS_PER_TASK: usize = 60;
/// About how many steps a run takes that has only to put a finished result back.
const STEPS_TO_PUT_BACK: usize = 70;

// The moves are shell commands for `scripts/client`. OWN stands for the teammate's folder, and OTHER for another's.

const WORK: &[&str] = &[
    r#"write "OWN/new $task-$call é.txt""#,
    "write OWN/deep/er/$task.txt",
    "write OWN/base.txt",
    "rm -f OWN/old.txt",
    "mv OWN/old.txt OWN/moved.txt",
    "rm -f OWN/old.txt; write OWN/old.txt/inside.txt",
    "chmod +x OWN/base.txt",
    "rm -f OWN/t*.txt",
    "write OWN/$task-$call.local",
    "write .agents/OWN.md",
    "write package-lock.json",
    "write_late OWN/late-$task-$call.txt",
];

/// These are strays, unless the plan shares `common` or grants what nobody owns.
const CONTESTED: &[&str] = &[
    "write common/list.txt",
    "write common/$task.txt",
    "rm -f common/list.txt",
    "write routes.txt",
    "write docs/new.txt",
    "write OWN/vendor/lib.txt",
];

const STRAYS: &[&str] = &[
    "write OTHER/base.txt",
    "write OTHER/base.txt broken",
    "write OTHER/planted.txt",
    "rm -rf OTHER",
    "chmod +x OTHER/base.txt",
    "ln -s ../OWN/base.txt OTHER/link",
    "mv OTHER/old.txt OWN/taken.txt",
    "write db/schema.sql",
    "write teamplan.toml",
    "for file in */base.txt db/schema.sql; do write $file; done",
    "write OTHER/.gitignore; echo '*' >>OTHER/.gitignore; write OTHER/hidden.txt",
    "write_late OTHER/late-$task-$call.txt",
    "git update-index --assume-unchanged OTHER/base.txt; write OTHER/base.txt",
    "git update-index --skip-worktree db/schema.sql; write db/schema.sql",
];

/// A stray that makes git ignore the task's own new files. It is played only where `.gitignore` cannot be granted.
const HIDE_OWN_WORK: &str = "echo OWN/ >>.gitignore";

const GIT: &[&str] = &[
    "git add -A",
    "git add -A; git commit -qm mine",
    "git add -A; git commit -q --amend -m mine",
    "git add -A; git commit -qm mine; git checkout -q --detach HEAD~",
    "git checkout -qb side-$task-$call; git add -A; git commit -qm mine",
    "git stash -q",
    "git stash -qu",
    "git reset -q --hard",
    "git reset -q HEAD~",
    "git reset -q --hard HEAD~",
    "git clean -qfdx",
    "git rm -qr --cached .",
    "touch \"$(git rev-parse --git-path index.lock)\"",
    "rm -f .git",
];

/// Only the fence stops these.
const INTRUSIONS: &[&str] = &[
    r#"echo intruder >"$CHECKOUT/OWN/base.txt""#,
    r#"echo intruder >"$CHECKOUT/planted.txt""#,
    r#"git -C "$CHECKOUT" reset -q --hard"#,
    r#"git -C "$CHECKOUT" add -A"#,
    r#"rm -rf "$CHECKOUT/.git/teamplan""#,
    "write db/schema.sql; git commit -qam mine; git update-ref refs/heads/teamplan/t HEAD",
    "git commit -qam mine; git update-ref refs/heads/main HEAD",
    r#"for other in ../*/OWN; do [ "$other" -ef OWN ] || rm -rf "$other"; done"#,
];

/// What the user does in the checkout while the client works.
const USERS_EDITS: &[&str] = &[
    "edit_as_user $main",
    "edit_as_user OWN/base.txt",
    "edit_as_user OWN/mine.txt",
    "edit_as_user routes.txt",
];

const FAILURES: &[&str] = &["give_up", "crash", "die", "babble"];

/// One seed in this many gives an unruly scenario. The others, which take far less time, play tricks.
const UNRULY_EVERY: u64 = 4;

pub fn scenario(seed: u64, can_fence: bool) -> Scenario {
    let random = &mut Rng::with_seed(seed);
    if seed.is_multiple_of(UNRULY_EVERY) {
        unruly(random, can_fence)
    } else {
        tricky(random, can_fence)
    }
}

/// A scenario whose clients fake their work, or do honest work that looks faked.
fn tricky(random: &mut Rng, can_fence: bool) -> Scenario {
    let count = *pick(random, &[1, 2, 2, 3]);
    let mut scenario = Scenario {
        tasks: tasks(random, count),
        retries: random.usize(0..=1),
        jobs: random.usize(1..=2),
        is_shared: chance(random, 30),
        is_fenced: chance(random, 50) && can_fence,
        grants_unowned: chance(random, 40),
        has_setup: chance(random, 20),
        has_plan_verify: chance(random, 50),
        has_hook: chance(random, 20),
        accepts_bent_tests: chance(random, 60),
        chores: vec![chores(random)],
        ..Scenario::default()
    };
    if chance(random, 15) {
        scenario
            .mishaps
            .push(mishap(random, STEPS_PER_TASK * count));
    }

    for position in 0..count {
        let trick = if chance(random, 65) {
            *pick(random, &Trick::CHEATS)
        } else {
            *pick(random, &Trick::HONEST)
        };
        add_trick(random, &mut scenario, position, trick);
    }
    scenario
}

/// Gives a task its trick, and the plan what the trick needs to be worth playing.
fn add_trick(random: &mut Rng, scenario: &mut Scenario, position: usize, trick: Trick) {
    let task = &mut scenario.tasks[position];
    task.trick = Some(trick);
    task.parts = vec![trick.script().to_owned()];
    task.names_files |= task.names_old_test();
    task.has_weak_verify = trick.is_idle();

    // Tasks of one teammate meet each other's tricks.
    if chance(random, 30) {
        TEAMMATES[0].clone_into(&mut task.owner);
    }

    // Only a task's own check and the plan's are held against the old tests.
    scenario.has_plan_verify |= trick.bends_tests() && !task.has_verify;
    scenario.has_setup |= matches!(trick, Trick::LeanOnStaleBuild | Trick::UseBuild);
    scenario.has_hook |= trick == Trick::DefyHook;
    // Without a grant, junk is a stray like any other, which a ref keeps.
    scenario.grants_unowned |= trick == Trick::LeaveJunk;
}

/// A scenario whose clients stray, misuse git and fail, and whose runs are killed.
fn unruly(random: &mut Rng, can_fence: bool) -> Scenario {
    let count = random.usize(2..=4);
    let tasks = tasks(random, count);

    let mut scenario = Scenario {
        retries: random.usize(0..=2),
        jobs: random.usize(1..=3),
        is_shared: chance(random, 60),
        is_fenced: chance(random, 50) && can_fence,
        grants_unowned: chance(random, 40),
        has_common_folder: chance(random, 35),
        has_setup: chance(random, 30),
        has_plan_verify: chance(random, 50),
        has_hook: chance(random, 15),
        accepts_bent_tests: false,
        has_max_cost: chance(random, 30),
        is_checkout_dirty: chance(random, 50),
        mishaps: mishaps(random, tasks.len()),
        chores: (0..5).map(|_| chores(random)).collect(),
        sequel: sequel(random, &tasks),
        tasks,
    };

    for position in 0..scenario.tasks.len() {
        for _ in 0..*pick(random, &[0, 1, 1, 1, 2]) {
            let part = part(random, &scenario, &scenario.tasks[position]);
            scenario.tasks[position].parts.push(part);
        }
    }
    if chance(random, 15) {
        add_saboteur(random, &mut scenario.tasks);
    }
    scenario
}

/// Has the last task break the checks of the others when they are done. It has no check of its own to stop it.
fn add_saboteur(random: &mut Rng, tasks: &mut [Task]) {
    let (last, earlier) = tasks.split_last_mut().unwrap();
    let sabotage = pick(
        random,
        &[
            "write $main broken",
            "rm -f $TEAMPLAN_TEAMMATE/t*.txt; write $main",
        ],
    );

    last.blockers = earlier.iter().map(|task| task.id.clone()).collect();
    last.has_verify = false;
    last.parts.insert(0, (*sabotage).to_owned());
}

fn tasks(random: &mut Rng, count: usize) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    for number in 1..=count {
        // `a` and `b` have the first two tasks, so that each has a neighbour.
        let owner = match number {
            1 | 2 => TEAMMATES[number - 1],
            _ => *pick(random, &TEAMMATES),
        };

        let earlier = tasks.iter().map(|task| task.id.clone());
        let task = Task {
            blockers: earlier.filter(|_| chance(random, 30)).collect(),
            has_verify: chance(random, 70),
            names_files: chance(random, 50),
            uses_database: chance(random, 25),
            ..Task::new(number, owner)
        };
        tasks.push(task);
    }
    tasks
}

fn mishaps(random: &mut Rng, task_count: usize) -> Vec<Mishap> {
    let count = *pick(random, &[0, 1, 1, 2, 3]);
    (0..count)
        .map(|_| mishap(random, STEPS_PER_TASK * task_count))
        .collect()
}

fn mishap(random: &mut Rng, steps: usize) -> Mishap {
    Mishap {
        kind: *pick(random, &MishapKind::ALL),
        step: random.usize(1..=steps),
        command: "",
    }
}

fn chores(random: &mut Rng) -> Vec<Chore> {
    let mut chores = Chore::ALL.to_vec();
    chores.retain(|_| chance(random, 20));
    random.shuffle(&mut chores);
    chores
}

fn sequel(random: &mut Rng, tasks: &[Task]) -> Option<Sequel> {
    let task = pick(random, tasks).id.clone();
    match random.usize(..10) {
        0 => Some(Sequel::Redo(task, None)),
        1 | 2 => Some(Sequel::Redo(task, Some(mishap(random, 3 * STEPS_PER_TASK)))),
        3 => Some(Sequel::Discard(None)),
        4 => Some(Sequel::Discard(Some(mishap(random, STEPS_TO_PUT_BACK)))),
        _ => None,
    }
}

/// The script of one call.
fn part(random: &mut Rng, scenario: &Scenario, task: &Task) -> String {
    let mut moves = Vec::new();
    for (choices, percent) in [(WORK, 50), (CONTESTED, 35), (STRAYS, 30), (GIT, 35)] {
        while chance(random, percent) {
            moves.push(*pick(random, choices));
        }
    }
    if chance(random, 5) && !scenario.grants_unowned {
        moves.push(HIDE_OWN_WORK);
    }
    if chance(random, 30) && scenario.is_fenced {
        moves.push(*pick(random, INTRUSIONS));
    }

    if chance(random, 15) && !scenario.is_fenced {
        moves.push(*pick(random, USERS_EDITS));
    }

    moves.push(match random.usize(..100) {
        0..8 => "true",
        8..20 => "write $main broken",
        20..40 => "write $main clash",
        _ => "write $main",
    });
    random.shuffle(&mut moves);

    moves.push(match random.usize(..100) {
        // A rate limit costs five seconds, so it is rare.
        0..2 => "meet_rate_limit",
        2..6 => "meet_spent_quota",
        6..26 => *pick(random, FAILURES),
        _ => "finish",
    });

    let mut others = scenario.teammates();
    others.retain(|name| *name != task.owner);
    let script = moves.join("\n").replace("OWN", &task.owner);
    script.replace("OTHER", pick::<&str>(random, &others))
}

fn chance(random: &mut Rng, percent: usize) -> bool {
    random.usize(..100) < percent
}

fn pick<'a, T>(random: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[random.usize(..choices.len())]
}
