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
use crate::repo::{Repo, Snapshot};

pub(super) const ENDING: &str = ".frozen.json";

#[derive(Serialize, Deserialize)]
pub struct FrozenPlan {
    version: FormatVersion,
    root: PathBuf,
    client: String,
    plan: File,
    /// The `--config` file. The default one is in the snapshot.
    config: Option<File>,
    snapshot: Snapshot,
}

#[derive(Serialize, Deserialize)]
struct File {
    path: PathBuf,
    text: String,
}

impl FrozenPlan {
    /// The copy, and the project and plan that it is a copy of.
    pub fn capture(path: &Path, options: &Options) -> Result<(Self, Project, Source)> {
        let (source, config) = (
            Arc::new(Source::read(path)?),
            options.config.as_ref().map(Source::read).transpose()?,
        );
        let root = options.root_for(folder_of(path))?;
        let copy = |source: &Source| -> Result<File> {
            Ok(File {
                path: real_path(source.path().unwrap_or(path))?,
                text: source.text().to_owned(),
            })
        };
        let (plan, config_copy) = (copy(&source)?, config.as_ref().map(copy).transpose()?);
        if [&root, &plan.path]
            .iter()
            .any(|path| path.to_str().is_none())
        {
            return Err(Error::file("use", &plan.path, "its path is not Unicode"));
        }
        let project = Project::configured(
            Repo::remembering(root.clone(), Snapshot::default()),
            config,
            options,
        )?;
        // For what it asks the repository. The caller's check reports the faults.
        project.resolve(&source, &mut Vec::new());
        let (client, snapshot) = (project.client.version.to_string(), project.repo.snapshot());
        let source = Arc::into_inner(source).expect("the resolved plan is dropped");
        Ok((
            Self {
                version: FormatVersion,
                root,
                client,
                plan,
                config: config_copy,
                snapshot,
            },
            project,
            source,
        ))
    }

    pub fn is_at(path: &Path) -> bool {
        path.as_os_str()
            .as_encoded_bytes()
            .ends_with(ENDING.as_bytes())
    }

    pub fn load(path: &Path) -> Result<(Project, Source)> {
        let bytes = fs::read(path).map_err(|cause| Error::file("read", path, cause))?;
        let frozen: Self =
            serde_json::from_slice(&bytes).map_err(|cause| Error::file("read", path, cause))?;
        let source =
            |file: File| Source::new(file.path.display().to_string(), file.text).at(&file.path);
        let config = frozen.config.as_ref().map(|file| file.path.clone());
        let options = Options {
            client: Some(frozen.client),
            config,
            ..Options::default()
        };
        let repo = Repo::remembering(frozen.root, frozen.snapshot);
        Ok((
            Project::configured(repo, frozen.config.map(source), &options)?,
            source(frozen.plan),
        ))
    }
}
