//! What a script has to know to find its plan again, in any clone of the repository.

use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::check::ResolvedPlan;
use crate::launch::fingerprint::fingerprint;
use crate::os::files::real_path;
use crate::os::platform::with_slashes;
use crate::plan::runtimes::RuntimeId;

/// What `script.sh`, which both scripts extend, expects under the name `header`.
#[derive(Serialize)]
pub struct ScriptHeader {
    team: String,
    /// From the top of the checkout.
    root: String,
    /// From the root, unless it is outside.
    plan: String,
    config: Option<String>,
    client: String,
    fingerprint: String,
    /// False for a team that runs wholly on other runtimes.
    needs_claude: bool,
    /// The variables that name the programs of the team's other runtimes.
    other_variables: Vec<&'static str>,
}

impl ScriptHeader {
    pub fn new(plan: &ResolvedPlan) -> Result<Self> {
        let project = &plan.project;
        let root = project.repo.root();
        let config = project.config_file.as_deref();
        let file = plan.source.path().ok_or_else(|| {
            Error::new("a script reads its plan again when it runs, so the plan cannot come from standard input")
        })?;

        let mut runtimes = plan.team.runtimes();
        let needs_claude = runtimes.remove(&RuntimeId::default()) || runtimes.is_empty();
        let others = runtimes.iter().map(|runtime| runtime.info());

        Ok(Self {
            team: plan.team.name.value.clone(),
            root: with_slashes(project.repo.root_from_top()),
            plan: from_root(root, &real_path(file)?),
            config: config.map(|config| from_root(root, config)),
            client: project.client.version.to_string(),
            fingerprint: fingerprint(plan),
            needs_claude,
            other_variables: others.map(|info| info.variable.as_str()).collect(),
        })
    }
}

/// `./PATH` for a file under the root, and the absolute path for any other.
fn from_root(root: &Path, file: &Path) -> String {
    let path = file.strip_prefix(root).unwrap_or(file);
    with_slashes(&Path::new(".").join(path))
}
