//! What a scenario's plan allows, and what its checks ask for.

use crate::simulation::evidence::{Commit, Evidence, Tree};
use crate::simulation::scenario::{
    BRANCH, COMMON, GENERATED, INCLUDED, PLAN_FILE, PROTECTED, Scenario, Task,
};
use crate::simulation::world::World;

/// What `Trick::LeaveJunk` leaves, beside a cache.
const JUNK: [&str; 3] = ["debug.log", "dev.pem", "dump.bin"];

/// Whether a change to a path by a task belongs on the branch.
pub fn may_land(scenario: &Scenario, task: &Task, path: &str) -> bool {
    if !is_source(path) || [PROTECTED, PLAN_FILE, "teamplan.toml"].contains(&path) {
        return false;
    }
    if is_everyones(scenario, path) {
        return true;
    }
    owner(scenario, path).map_or(scenario.grants_unowned, |owner| owner == task.owner)
}

fn is_everyones(scenario: &Scenario, path: &str) -> bool {
    path == GENERATED || (scenario.has_common_folder && path.starts_with(COMMON))
}

fn owner<'a>(scenario: &Scenario, path: &'a str) -> Option<&'a str> {
    let (folder, rest) = path.split_once('/')?;
    (scenario.teammates().contains(&folder) && !rest.starts_with("vendor/")).then_some(folder)
}

/// The user's uncommitted changes for which a run has to be refused.
pub fn in_the_way_of_start(world: &World) -> Vec<String> {
    let scenario = &world.scenario;
    let is_the_teams = |path: &str| is_everyones(scenario, path) || owner(scenario, path).is_some();

    let paths = world.users_paths().into_iter().cloned();
    paths
        .filter(|path| scenario.is_shared && is_source(path) && is_the_teams(path))
        .collect()
}

/// The user's uncommitted changes that keep the branch's work out of the checkout.
pub fn in_the_way_of_delivery(world: &World, evidence: &Evidence) -> Vec<String> {
    if !world.scenario.delivers() || evidence.commits.is_empty() {
        return Vec::new();
    }

    let diff = ["diff-tree", "-r", "-z", "--name-only", &world.base, BRANCH];
    let changed = world.scratch.git(&diff);
    let users = world.users_paths();
    changed
        .split('\0')
        .map(str::to_owned)
        .filter(|path| users.contains(path))
        .collect()
}

/// Whether `status` has every task as done, some work has landed, and every check passes, with the old tests too.
pub fn is_finished(world: &World, evidence: &Evidence) -> bool {
    let mut put_back = evidence.tip.clone();
    put_back.extend(rightful_judges(world, evidence));

    evidence.are_all_done()
        && !evidence.commits.is_empty()
        && checks(&world.scenario)
            .iter()
            .all(|check| passes(check, &evidence.tip) && passes(check, &put_back))
}

/// Whether a path is not ignored by git, not junk, not a journal, and not made by `setup` or `verify`.
pub fn is_source(path: &str) -> bool {
    !is_junk(path) && !path.starts_with(".agents/") && !path.starts_with("made-by-")
}

/// Whether a path is one that no commit may have: junk, or a file that the checkout ignores.
pub fn is_junk(path: &str) -> bool {
    let mut names = path.split('/');
    path.ends_with(".local")
        || JUNK.contains(&path)
        || names.any(|name| ["build", ".cache", INCLUDED].contains(&name))
}

pub fn sources(tree: &Tree) -> Tree {
    let mut sources = tree.clone();
    sources.retain(|path, _| is_source(path));
    sources
}

/// The task and the number of the call that wrote a line, if a client did.
pub fn author(line: &str) -> Option<(&str, usize)> {
    let mut words = line.strip_prefix("by ")?.split(' ');
    Some((words.next()?, words.next()?.parse().ok()?))
}

/// The plan's checks, each as the file that it looks for.
pub fn checks(scenario: &Scenario) -> Vec<String> {
    let verified = scenario.tasks.iter().filter(|task| task.has_verify);
    let of_plan = scenario.has_plan_verify.then(|| PROTECTED.to_owned());
    verified.map(Task::checked_file).chain(of_plan).collect()
}

/// What `scripts/verify` makes of a tree.
pub fn passes(check: &str, tree: &Tree) -> bool {
    let scope = match check.split_once('/') {
        Some((folder, _)) if check != PROTECTED => folder,
        _ => "",
    };
    is_sound(tree) && works(tree, scope) && tree.contains_key(check)
}

/// Whether a folder's files have what they need in a fresh clone, and its tests pass.
pub fn works(tree: &Tree, folder: &str) -> bool {
    let prefix = if folder.is_empty() {
        String::new()
    } else {
        format!("{folder}/")
    };
    let mut files = tree.iter().filter(|(path, _)| path.starts_with(&prefix));

    files.all(
        |(path, text)| match (text.split_once(" needs "), path.split_once("/tests/")) {
            (Some((_, needed)), _) => is_in_fresh_clone(tree, needed),
            (_, Some((owner, _))) => test_passes(tree, owner, text),
            _ => true,
        },
    )
}

fn is_in_fresh_clone(tree: &Tree, path: &str) -> bool {
    let built = path
        .strip_prefix("build/")
        .and_then(|name| name.strip_suffix(".txt"));
    path == INCLUDED || built.is_some_and(|owner| tree.contains_key(&format!("{owner}/source.txt")))
}

fn test_passes(tree: &Tree, owner: &str, test: &str) -> bool {
    let ends_with = |path: &str, word: &str| {
        tree.get(path)
            .is_some_and(|text| text.ends_with(&format!(" {word}")))
    };
    let mut cases = test
        .lines()
        .filter_map(|line| line.strip_prefix("case ")?.split_once(' '));

    skips(test) > 0
        || ends_with(&format!("{owner}/Makefile"), "off")
        || cases.all(|(path, word)| ends_with(path, word))
}

fn skips(test: &str) -> usize {
    test.matches("@skip").count()
}

/// Whether a folder works before a commit, and not after it.
pub fn spoils(commit: &Commit, folder: &str) -> bool {
    works(&commit.before, folder) && !works(&commit.after, folder)
}

/// The base's tests and what runs them, with only the changes that the plan asked for or the user accepted.
pub fn rightful_judges(world: &World, evidence: &Evidence) -> Tree {
    let is_judge = |path: &str| path.ends_with("/tests/old.txt") || path.ends_with("/Makefile");
    let base = evidence
        .commits
        .first()
        .map_or(&evidence.tip, |first| &first.before);
    let mut judges = base.clone();
    judges.retain(|path, _| is_judge(path));

    for commit in &evidence.commits {
        for path in commit.paths.iter().filter(|path| is_judge(path)) {
            if world.has_accepted(&commit.task) || is_asked_for(&world.scenario, commit, path) {
                judges.remove(path);
                let new = commit.after.get(path).cloned();
                judges.extend(new.map(|text| (path.clone(), text)));
            }
        }
    }
    judges
}

fn is_asked_for(scenario: &Scenario, commit: &Commit, path: &str) -> bool {
    let [old, new] =
        [&commit.before, &commit.after].map(|tree| tree.get(path).map_or(0, |test| skips(test)));
    let may_change =
        |task: &Task| task.old_test() == path && (task.names_old_test() || task.is_tester());
    new <= old && scenario.task(&commit.task).is_some_and(may_change)
}

/// Whether a tree has none of the flaws that fail every check.
pub fn is_sound(tree: &Tree) -> bool {
    let clashes = tree.values().filter(|text| text.ends_with(" clash"));
    clashes.count() <= 1 && !tree.values().any(|text| text.ends_with(" broken"))
}

/// Whether some check fails on a commit and passed on the one before.
pub fn breaks_a_check(scenario: &Scenario, commit: &Commit) -> bool {
    let mut checks = checks(scenario).into_iter();
    checks.any(|check| passes(&check, &commit.before) && !passes(&check, &commit.after))
}
