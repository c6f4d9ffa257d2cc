//! What a scenario's plan allows, and what its checks ask for.

use crate::simulation::evidence::{Commit, Evidence, Tree};
use crate::simulation::scenario::{
    BRANCH, COMMON, GENERATED, PLAN_FILE, PROTECTED, Scenario, Task,
};
use crate::simulation::world::World;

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

/// Whether `status` has every task as done, and every check passes on the branch.
pub fn is_finished(world: &World, evidence: &Evidence) -> bool {
    evidence.are_all_done()
        && checks(&world.scenario)
            .iter()
            .all(|check| passes(check, &evidence.tip))
}

/// Whether a path is not ignored by git, not a journal, and not made by `setup` or `verify`.
pub fn is_source(path: &str) -> bool {
    !path.ends_with(".local") && !path.starts_with(".agents/") && !path.starts_with("made-by-")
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
    verified.map(Task::main_file).chain(of_plan).collect()
}

/// What `scripts/verify` makes of a tree.
pub fn passes(check: &str, tree: &Tree) -> bool {
    is_sound(tree) && tree.contains_key(check)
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
