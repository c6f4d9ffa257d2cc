//! Runs the stages in order: from a source, through its team, to a report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checked_config::read_config;
use super::report::Report;
use super::rules::{self, RatedFinding};
use super::{Checked, ResolvedPlan};
use crate::base::error::{Error, Result};
use crate::base::finding::{Finding, Severity};
use crate::base::limits;
use crate::base::source::Source;
use crate::base::yaml;
use crate::os::files::{real_path, working_directory};
use crate::paths::{self, Glob, PathEntry, PathSet, StepBudget};
use crate::plan;
use crate::plan::config::{self, Config};
use crate::plan::enums::Workspace;
use crate::plan::patterns::Catalog;
use crate::plan::profile::{BUILT_IN_TYPES, RuntimeProfile, Version};
use crate::plan::runtimes::RuntimeId;
use crate::plan::target::Format;
use crate::repo::Repo;
use crate::team::ownership::Ownership;
use crate::team::{self, ResolveContext, Team};

/// Looking one of a task's `files` up on the disk and in a write set, in automaton steps.
const FILE_STEPS: usize = 60;

/// Where to find the repository and the config, and which client to plan for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The Claude Code version to plan for. The default is the config's, else the newest known.
    pub client: Option<String>,
    /// The folder that paths are relative to. The default is the git root above the plan, else the working directory.
    pub root: Option<PathBuf>,
    /// Look at no file but the plan and an explicit `config`.
    pub no_repo: bool,
    /// The config file. The default is `teamplan.toml` at the root.
    pub config: Option<PathBuf>,
    /// Takes the place of the plan's `workspace`.
    pub(crate) workspace: Option<Workspace>,
    /// Parse the code, and hold its imports against the order of the tasks.
    pub(crate) reads_imports: bool,
    /// Takes the place of the plan's `runtime`, and not of a teammate's.
    pub(crate) runtime: Option<RuntimeId>,
    /// The format to judge the plan for.
    pub(crate) format: Option<Format>,
}

/// A repository with its config, patterns and client: all that a plan is checked against.
#[derive(Clone, Debug)]
pub struct Project {
    pub(crate) repo: Arc<Repo>,
    pub(crate) config: Arc<Config>,
    pub(crate) client: Arc<RuntimeProfile>,
    pub(crate) catalog: Arc<Catalog>,
    /// The `--config` file, as an absolute path.
    pub(crate) config_file: Option<PathBuf>,
    pub(crate) options: Options,
}

impl Options {
    /// The same options, for a command that judges a plan for one format.
    pub(crate) fn for_format(&self, format: Format) -> Self {
        Self {
            format: Some(format),
            ..self.clone()
        }
    }

    /// The root for the plans in a folder, with no symbolic link in it.
    pub(crate) fn root_for(&self, folder: &Path) -> Result<PathBuf> {
        if let Some(root) = &self.root {
            let root = real_path(root)?;
            if !root.is_dir() {
                return Err(Error::file("use", &root, "the root is not a folder"));
            }
            return Ok(root);
        }

        if !self.no_repo
            && let Some(checkout) = Repo::checkout_above(&real_path(folder)?)
        {
            return Ok(checkout.to_owned());
        }

        working_directory()
    }
}

impl Project {
    /// The flags with which `run` replaced keys of the plan, each after a space.
    pub(crate) fn run_flags(&self) -> String {
        let options = &self.options;
        let workspace = options.workspace.map(|kind| format!(" --workspace {kind}"));
        let runtime = options.runtime.map(|name| format!(" --runtime {name}"));
        workspace.into_iter().chain(runtime).collect()
    }

    /// Opens the project that holds a folder, usually the plan's.
    ///
    /// # Errors
    ///
    /// An option, the config or one of the project's patterns is wrong, or cannot be read.
    pub fn open(folder: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let root = options.root_for(folder.as_ref())?;
        Self::in_repo(Repo::new(root, !options.no_repo), options)
    }

    /// A project at `/repo` that sees no disk.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn without_disk() -> Self {
        let repo = Repo::new("/repo".into(), false);
        Self::in_repo(repo, &Options::default()).expect("there is no config")
    }

    pub(crate) fn in_repo(repo: Repo, options: &Options) -> Result<Self> {
        let file = options.config.as_deref();
        let config = file.map(|file| repo.read_named(file)).transpose()?;
        Self::configured(repo, config, options)
    }

    /// `given_config` is the text of `options.config`.
    pub(crate) fn configured(
        repo: Repo,
        given_config: Option<Source>,
        options: &Options,
    ) -> Result<Self> {
        let config_source = match given_config {
            Some(given) => Some(given),
            None => repo.read(config::FILE_NAME)?,
        };
        let config = match &config_source {
            Some(source) => read_config(source)?,
            None => Config::default(),
        };

        let patterns = read_patterns(&repo, &config)?;
        let version = match &options.client {
            Some(version) => Some(Version::parse(version)?),
            None => config.client,
        };
        let client = RuntimeProfile::new(version);
        if options.format == Some(Format::Workflow) && !client.workflows {
            return Err(Error::new(format!(
                "Claude Code {} is not known to run workflows; emit `headless` instead",
                client.version
            )));
        }

        let config_file = options
            .config
            .as_deref()
            .map(|file| real_path(file).unwrap_or_else(|_| file.to_owned()));

        Ok(Self {
            repo: repo.into(),
            config: config.into(),
            client: client.into(),
            catalog: Catalog::new(&patterns)?.into(),
            config_file,
            options: options.clone(),
        })
    }

    /// Finds everything that is wrong with a plan.
    pub fn check(&self, source: Source) -> Report {
        let source = Arc::new(source);
        let mut read_errors = Vec::new();
        let Some(plan) = self.resolve(&source, &mut read_errors) else {
            return Report::of_read_errors(&source, read_errors);
        };

        let budget = StepBudget::default();
        let ownership = &plan.ownership;
        let overlaps = ownership.overlaps(&plan.team, &budget, &mut read_errors);
        let generated = ownership.generated_overlaps(&plan.team, &budget, &mut read_errors);
        let handoffs = ownership.handoffs(&overlaps, &generated);

        let plan_path = self.path_of(&source).unwrap_or_default();
        let mut context = rules::Context::new(self, &plan.team, ownership, &overlaps, &budget);
        context.plan_folder = paths::split_last(&plan_path).0;
        context.plan_text = source.text();
        context.generated_overlaps = &generated;
        context.handoffs = &handoffs;

        let mut findings: Vec<RatedFinding> = Vec::new();
        findings.extend(read_errors.into_iter().map(rules::rate_read_error));
        findings.extend(rules::check(&context));

        let is_sound = findings.iter().all(|it| it.severity < Severity::Error);
        let pattern = plan.team.pattern.as_ref().map(|pattern| pattern.id.clone());
        let checked = is_sound.then_some(Checked {
            plan,
            overlaps,
            handoffs,
        });
        Report::new(&source, findings, pattern.as_deref(), checked)
    }

    /// The name of each agent type that a teammate can have.
    pub(crate) fn agent_types(&self) -> Vec<&str> {
        let mut names = BUILT_IN_TYPES.map(|(name, _)| name).to_vec();
        names.extend(self.repo.agents().iter().map(|agent| agent.name.as_str()));
        names.extend(self.config.agent_types.keys().map(String::as_str));
        names
    }

    /// A plan's `team_name` if it is a valid one, whatever else is wrong with the plan.
    pub(crate) fn team_name(source: &Source) -> Option<String> {
        let tree = yaml::parse(source, &mut Vec::new())?;
        let written = tree.field(plan::Key::TeamName.name())?;
        let name = written.value.text()?.trim();

        plan::profile::is_name(name).then(|| name.to_owned())
    }

    /// The team, as far as it can be read. It is whole only if no read error was added.
    pub(crate) fn resolve(
        &self,
        source: &Arc<Source>,
        read_errors: &mut Vec<Finding>,
    ) -> Option<ResolvedPlan> {
        let tree = yaml::parse(source, read_errors)?;
        let repo = Arc::clone(&self.repo);
        let path_exists = Box::new(move |path: &str| repo.has(path));
        let mut plan = plan::read(&tree, path_exists, read_errors)?;
        // Resolving can then use the tree's memory.
        drop(tree);

        plan.settings.workspace = self.options.workspace.or(plan.settings.workspace);
        if let Some(runtime) = self.options.runtime {
            let name_span = plan.team_name.as_ref().map(|name| name.span);
            plan.settings.runtime = Some(name_span.unwrap_or_default().holding(runtime));
        }

        let context = ResolveContext {
            catalog: &self.catalog,
            client: &self.client,
            format: self.options.format,
            config: &self.config,
            repo: &self.repo,
        };
        let mut team = Team::resolve(plan, context, read_errors);

        let mut ownership =
            Ownership::new(&team, &self.always_protected(source.path()), &self.repo);
        if self.config.is_unwaivable(rules::WRITE_OVERLAP.id) {
            ownership.exempt = PathSet::default();
        }
        self.assign_unowned(&mut team, &ownership);

        Some(ResolvedPlan {
            project: self.clone(),
            source: Arc::clone(source),
            team,
            ownership,
        })
    }

    fn assign_unowned(&self, team: &mut Team, ownership: &Ownership) {
        let budget = StepBudget::default();

        team::assign_unowned(team, &self.client, |owner, task| {
            let files = &task.details.files;
            // Running out of work here only makes a poorer choice, which `unowned-file` then judges.
            if budget.spend(files.len() * FILE_STEPS).is_err() {
                return true;
            }

            let unowned = ownership.unowned_files(owner, files, &self.repo, &budget);
            unowned.is_empty()
        });
    }

    /// The path of a plan from the root, if it is a file under the root.
    pub(crate) fn path_of(&self, source: &Source) -> Option<String> {
        self.path_from_root(source.path()?)
    }

    pub(crate) fn path_from_root(&self, file: &Path) -> Option<String> {
        let absolute = std::path::absolute(file).ok()?;
        let resolved = self.repo.resolve_path(&absolute).ok()??;
        Some(resolved.path)
    }

    /// What no plan can give out: the config's `protected`, and the files that say what a team may do.
    pub(crate) fn always_protected(&self, plan_file: Option<&Path>) -> Vec<PathEntry> {
        let mut entries = self.config.protected();

        // The config is read without the repository, which alone can say that brackets are part of a name.
        for entry in entries.iter_mut().filter(|entry| entry.text.contains('[')) {
            if let Ok(read_again) = PathEntry::parse_in(&entry.text, &|path| self.repo.has(path)) {
                *entry = read_again;
            }
        }
        if !self.config.protects_own_files() {
            return entries;
        }

        for file in [plan_file, self.config_file.as_deref()] {
            if let Some(path) = file.and_then(|file| self.path_from_root(file)) {
                let glob = Glob::literal(&path);
                entries.push(entry_of(path, glob));
            }
        }

        for folder in &self.config.pattern_folders {
            if let Some(path) = self.path_from_root(&self.repo.root().join(folder)) {
                let glob = Glob::starting(&paths::child(&path, ""), "**");
                entries.push(entry_of(paths::child(&path, "**"), glob));
            }
        }
        entries
    }
}

fn entry_of(text: String, glob: Glob) -> PathEntry {
    PathEntry {
        text,
        negated: false,
        globs: vec![glob.into()],
    }
}

/// The texts of the project's own patterns.
fn read_patterns(repo: &Repo, config: &Config) -> Result<Vec<Source>> {
    let mut patterns = Vec::new();
    let mut bytes = 0;

    for folder in &config.pattern_folders {
        for item in repo.list(folder).iter() {
            if !item.is_folder
                && item.name.ends_with(".toml")
                && let Some(pattern) = repo.read(&paths::child(folder, &item.name))?
            {
                bytes += pattern.text().len();
                if bytes > limits::TOML_BYTES {
                    return Err(Error::new(format!(
                        "{}: a project's patterns may hold {} MiB in all",
                        pattern.name(),
                        limits::TOML_BYTES >> 20
                    )));
                }
                patterns.push(pattern);
            }
        }
    }
    Ok(patterns)
}
