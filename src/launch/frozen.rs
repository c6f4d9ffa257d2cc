//! A plan, with all that resolving it read from the disk. It resolves to the same team whatever is edited later.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::fingerprint;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::check::project::{Options, Project};
use crate::check::report::Report;
use crate::os::files::{folder_of, real_path};
use crate::plan::config::FormatVersion;
use crate::plan::enums::Workspace;
use crate::plan::runtimes::RuntimeId;
use crate::plan::target::Format;
use crate::repo::{Repo, Snapshot};

/// How the name of a frozen plan's file ends.
pub(super) const ENDING: &str = ".frozen.json";

#[derive(Serialize, Deserialize)]
pub struct FrozenPlan {
    version: FormatVersion,
    root: PathBuf,
    client: String,
    plan: FrozenFile,
    /// The `--config` file. The default one is in the snapshot.
    config: Option<FrozenFile>,
    snapshot: Snapshot,
    /// What the command chose. The first release saved none of these.
    format: Option<Format>,
    workspace: Option<Workspace>,
    runtime: Option<RuntimeId>,
}

#[derive(Serialize, Deserialize)]
struct FrozenFile {
    path: PathBuf,
    text: String,
}

impl FrozenPlan {
    /// Checks a plan, and keeps all that resolving it asks of the disk. `emitted` is the fingerprint in the script that
    /// starts the team, if there is one, and a plan that no longer has it is refused.
    pub fn capture(
        path: &Path,
        options: &Options,
        emitted: Option<&str>,
    ) -> Result<(Self, Report)> {
        let source = Source::read(path)?;
        let config = options.config.as_ref().map(Source::read).transpose()?;
        let root = options.root_for(folder_of(path))?;

        let frozen_plan = FrozenFile::of(&source)?;
        let frozen_config = config.as_ref().map(FrozenFile::of).transpose()?;
        if root.to_str().is_none() || frozen_plan.path.to_str().is_none() {
            let cause = "its path is not Unicode";
            return Err(Error::file("use", &frozen_plan.path, cause));
        }

        // Resolving fills the snapshot with what it asks of the repository. The check below reports any mistake.
        let repo = Repo::remembering(root.clone(), Snapshot::default());
        let project = Project::configured(repo, config, options)?;
        let source = Arc::new(source);
        if let Some(plan) = project.resolve(&source, &mut Vec::new())
            && let Some(emitted) = emitted
        {
            fingerprint::ensure_unchanged(&plan, emitted)?;
        }

        let frozen = Self {
            version: FormatVersion,
            root,
            client: project.client.version.to_string(),
            plan: frozen_plan,
            config: frozen_config,
            snapshot: project.repo.snapshot(),
            format: options.format,
            workspace: options.workspace,
            runtime: options.runtime,
        };
        let source = Arc::into_inner(source).expect("the resolved plan is dropped");
        Ok((frozen, project.check(source)))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every path is Unicode")
    }

    /// Whether a path is that of a frozen plan, going by its name.
    pub fn is_at(path: &Path) -> bool {
        let name = path.as_os_str().as_encoded_bytes();
        name.ends_with(ENDING.as_bytes())
    }

    /// `format` takes the place of the one that it was frozen for.
    pub fn load(path: &Path, format: Option<Format>) -> Result<(Project, Source)> {
        let bytes = fs::read(path).map_err(|cause| Error::file("read", path, cause))?;
        let frozen: Self =
            serde_json::from_slice(&bytes).map_err(|cause| Error::file("read", path, cause))?;

        let options = Options {
            client: Some(frozen.client),
            config: frozen.config.as_ref().map(|file| file.path.clone()),
            format: format.or(frozen.format),
            workspace: frozen.workspace,
            runtime: frozen.runtime,
            ..Options::default()
        };
        let repo = Repo::remembering(frozen.root, frozen.snapshot.closed());
        let config = frozen.config.map(FrozenFile::into_source);
        let project = Project::configured(repo, config, &options)?;

        Ok((project, frozen.plan.into_source()))
    }
}

impl FrozenFile {
    fn of(source: &Source) -> Result<Self> {
        let path = source.path().expect("the source was read from a file");
        Ok(Self {
            path: real_path(path)?,
            text: source.text().to_owned(),
        })
    }

    fn into_source(self) -> Source {
        Source::new(self.path.display().to_string(), self.text).at(&self.path)
    }
}
