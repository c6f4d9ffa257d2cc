//! What a scenario's plan allows, and what its checks ask for.

use crate::simulation::evidence::{Commit, Tree};
use crate::simulation::scenario::{COMMON, GENERATED, PLAN_FILE, PROTECTED, Scenario, Task};

/// Whether a change to a path by a task belongs on the branch.
pub fn may_land(scenario: &Scenario, task: &Task, path: &str) -> bool {
    if !is_source(path) || [PROTECTED, PLAN_FILE, "teamplan.toml"].contains(&path) {
        return false;
    }
    if path == GENERATED || (scenario.has_common_folder && path.starts_with(COMMON)) {
        return true;
    }

    let (folder, rest) = path.split_once('/').unwrap_or_default();
    let is_owned = scenario.teammates().contains(&folder) && !rest.starts_with("vendor/");
    if is_owned {
        folder == task.owner
    } else {
        scenario.grants_unowned
    }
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
