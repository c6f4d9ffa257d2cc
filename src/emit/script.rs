//! What a script has to know to find its plan again, in any clone of the repository.

use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::check::ResolvedPlan;
use crate::os::files::real_path;
use crate::run::fingerprint::fingerprint;

/// The context of `script.sh`, which expects it under the name `frame`.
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
}

impl ScriptHeader {
    pub fn new(plan: &ResolvedPlan) -> Result<Self> {
        let (project, root) = (&plan.project, plan.project.repo.root());
        let file = plan.source.path().ok_or_else(|| {
            Error::new("a script reads its plan again when it runs, so the plan cannot come from standard input")
        })?;
        let from_root = |file: &Path| {
            Path::new(".")
                .join(file.strip_prefix(root).unwrap_or(file))
                .display()
                .to_string()
        };
        Ok(Self {
            team: plan.team.name.value.clone(),
            root: project.repo.root_from_top().display().to_string(),
            plan: from_root(&real_path(file)?),
            config: project.config_file.as_deref().map(from_root),
            client: project.client.version.to_string(),
            fingerprint: fingerprint(plan),
        })
    }
}
