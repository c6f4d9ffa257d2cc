//! What a script has to know to find its plan again, in any clone of the repository.

use std::path::Path;

use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::check::ResolvedPlan;
use crate::launch::fingerprint::fingerprint;
use crate::os::files::real_path;
use crate::os::platform::with_slashes;
use crate::plan::runtimes::RuntimeId;

/// What `script.sh`, which both scripts extend, expects under the name `header`.
pub fn header(plan: &ResolvedPlan) -> Result<Value> {
    let project = &plan.project;
    let root = project.repo.root();
    let config = project.config_file.as_deref();
    let file = plan.source.path().ok_or_else(|| {
        Error::new("a script reads its plan again when it runs, so the plan cannot come from standard input")
    })?;

    // A team that runs wholly on other runtimes does without Claude Code. A variable names the program of each.
    let mut runtimes = plan.team.runtimes();
    let needs_claude = runtimes.remove(&RuntimeId::default()) || runtimes.is_empty();
    let other_variables: Vec<_> = runtimes.iter().map(|it| &it.info().variable).collect();

    Ok(json!({
        "team": plan.team.name.value,
        "root": with_slashes(project.repo.root_from_top()),
        "plan": from_root(root, &real_path(file)?),
        "config": config.map(|config| from_root(root, config)),
        "client": project.client.version.to_string(),
        "fingerprint": fingerprint(plan),
        "needs_claude": needs_claude,
        "other_variables": other_variables,
    }))
}

/// `./PATH` for a file under the root, and the absolute path for any other.
fn from_root(root: &Path, file: &Path) -> String {
    let path = file.strip_prefix(root).unwrap_or(file);
    with_slashes(&Path::new(".").join(path))
}
