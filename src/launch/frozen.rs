//! A plan, with all that resolving it read from the disk. It resolves to the same team whatever is edited later.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::fingerprint::{self, first_fingerprint};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::check::ResolvedPlan;
use crate::check::project::{Options, Project};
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

/// A frozen plan, with the project and the text that it is a copy of.
pub struct Capture {
    pub frozen: FrozenPlan,
    pub project: Project,
    pub source: Source,
    pub reading: Reading,
}

/// How agent files are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Current,
    /// As the first release did, for a script that it emitted.
    First,
}

impl Capture {
    fn passes(&self) -> bool {
        self.project.check(self.source.clone()).checked.is_some()
    }

    fn resolve(&self) -> Option<ResolvedPlan> {
        let source = Arc::new(self.source.clone());
        self.project.resolve(&source, &mut Vec::new())
    }
}

impl FrozenPlan {
    /// `emitted` is the fingerprint in the script that starts the team, if there is one. A script that matches only by
    /// the first reading of agent files gets the team that it was emitted for.
    pub fn capture(path: &Path, options: &Options, emitted: Option<&str>) -> Result<Capture> {
        let current = Self::capture_by(Reading::Current, path, options)?;
        let Some(emitted) = emitted else {
            return Ok(current);
        };
        if current
            .resolve()
            .is_some_and(|plan| fingerprint::matches(&plan, emitted))
        {
            return Ok(current);
        }

        let first = Self::capture_by(Reading::First, path, options)?;
        let is_as_emitted = first
            .resolve()
            .is_some_and(|plan| first_fingerprint(&plan) == emitted);

        // If the plan has changed, that is what to say, and not an error that only the new reading finds.
        let hides_change = !current.passes() && first.passes();
        Ok(if is_as_emitted || hides_change {
            first
        } else {
            current
        })
    }

    fn capture_by(reading: Reading, path: &Path, options: &Options) -> Result<Capture> {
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
        let mut repo = Repo::remembering(root.clone(), Snapshot::default());
        if reading == Reading::First {
            repo = repo.with_first_reading();
        }
        let project = Project::configured(repo, config, options)?;
        let source = Arc::new(source);
        project.resolve(&source, &mut Vec::new());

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
        Ok(Capture {
            frozen,
            project,
            source: Arc::into_inner(source).expect("the resolved plan is dropped"),
            reading,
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
