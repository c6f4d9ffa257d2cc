//! A plan, with all that resolving it read from the disk. It resolves to the same team whatever is edited later.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::check::project::{Options, Project};
use crate::os::files::{folder_of, real_path};
use crate::plan::config::FormatVersion;
use crate::plan::enums::Workspace;
use crate::repo::{Repo, Snapshot};

/// How the name of a frozen plan's file ends.
pub(super) const ENDING: &str = ".frozen.json";

#[derive(Serialize, Deserialize)]
pub struct FrozenPlan {
    version: FormatVersion,
    root: PathBuf,
    client: String,
    /// `run --workspace`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    workspace: Option<Workspace>,
    plan: FrozenFile,
    /// The `--config` file. The default one is in the snapshot.
    config: Option<FrozenFile>,
    snapshot: Snapshot,
}

#[derive(Serialize, Deserialize)]
struct FrozenFile {
    path: PathBuf,
    text: String,
}

/// A frozen plan, with the project and the text that it is a copy of.
pub struct Capture {
    pub frozen: FrozenPlan,
    pub project: Project,
    pub source: Source,
}

impl FrozenPlan {
    pub fn capture(path: &Path, options: &Options) -> Result<Capture> {
        let source = Source::read(path)?;
        let config = options.config.as_ref().map(Source::read).transpose()?;
        let root = options.root_for(folder_of(path))?;

        let frozen_plan = FrozenFile::of(&source)?;
        let frozen_config = config.as_ref().map(FrozenFile::of).transpose()?;
        if root.to_str().is_none() || frozen_plan.path.to_str().is_none() {
            let cause = "its path is not Unicode";
            return Err(Error::file("use", &frozen_plan.path, cause));
        }

        // Resolving fills the snapshot with what it asks of the repository. The caller's check reports any mistake.
        let repo = Repo::remembering(root.clone(), Snapshot::default());
        let project = Project::configured(repo, config, options)?;
        let source = Arc::new(source);
        project.resolve(&source, &mut Vec::new());

        let frozen = Self {
            version: FormatVersion,
            root,
            client: project.client.version.to_string(),
            workspace: options.workspace,
            plan: frozen_plan,
            config: frozen_config,
            snapshot: project.repo.snapshot(),
        };
        Ok(Capture {
            frozen,
            project,
            source: Arc::into_inner(source).expect("the resolved plan is dropped"),
        })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every path is Unicode")
    }

    /// Whether a path is that of a frozen plan, going by its name.
    pub fn is_at(path: &Path) -> bool {
        let name = path.as_os_str().as_encoded_bytes();
        name.ends_with(ENDING.as_bytes())
    }

    pub fn load(path: &Path) -> Result<(Project, Source)> {
        let bytes = fs::read(path).map_err(|cause| Error::file("read", path, cause))?;
        let frozen: Self =
            serde_json::from_slice(&bytes).map_err(|cause| Error::file("read", path, cause))?;

        let options = Options {
            client: Some(frozen.client),
            workspace: frozen.workspace,
            config: frozen.config.as_ref().map(|file| file.path.clone()),
            ..Options::default()
        };
        let repo = Repo::remembering(frozen.root, frozen.snapshot);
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
