//! Runs the stages in order: from a source, through its team, to a report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::report::Report;
use super::rules::{self, RatedFinding, Rule};
use super::{Checked, ResolvedPlan};
use crate::base::error::{Error, Result};
use crate::base::finding::{Finding, Severity};
use crate::base::source::Source;
use crate::base::text::{backticked, backticked_list, nearest};
use crate::base::yaml;
use crate::os::files::{real_path, working_directory};
use crate::paths::{self, Budget, Glob, PathEntry, PathSet};
use crate::plan::config::{self, Config};
use crate::plan::patterns::Catalog;
use crate::plan::profile::{RuntimeProfile, Version};
use crate::plan::{self};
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
}

impl Options {
    /// The root for the plans in a folder, with no symbolic link in it.
    pub(crate) fn root_for(&self, folder: &Path) -> Result<PathBuf> {
        if let Some(root) = &self.root {
            let root = real_path(root)?;
            return if root.is_dir() {
                Ok(root)
            } else {
                Err(Error::file("use", &root, "the root is not a folder"))
            };
        }
        let checkout = if self.no_repo {
            None
        } else {
            Repo::checkout_above(&real_path(folder)?).map(Path::to_owned)
        };
        checkout.map_or_else(working_directory, Ok)
    }
}

impl Project {
    /// Opens the project that holds a folder, usually the plan's.
    ///
    /// # Errors
    ///
    /// An option, the config or one of the project's patterns is wrong, or cannot be read.
    pub fn open(folder: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Self::in_repo(
            Repo::new(options.root_for(folder.as_ref())?, !options.no_repo),
            options,
        )
    }

    pub(crate) fn in_repo(repo: Repo, options: &Options) -> Result<Self> {
        let config = options
            .config
            .as_ref()
            .map(|file| repo.read_named(file))
            .transpose()?;
        Self::configured(repo, config, options)
    }

    /// `config` is the text of `options.config`.
    pub(crate) fn configured(
        repo: Repo,
        config: Option<Source>,
        options: &Options,
    ) -> Result<Self> {
        let config = match config {
            Some(given) => Some(given),
            None => repo.read(config::FILE_NAME)?,
        };
        let config = config
            .as_ref()
            .map(read_config)
            .transpose()?
            .unwrap_or_default();
        let mut patterns = Vec::new();
        for folder in &config.pattern_folders {
            for item in repo
                .list(folder)
                .iter()
                .filter(|item| !item.is_folder && item.name.ends_with(".toml"))
            {
                patterns.extend(repo.read(&paths::child(folder, &item.name))?);
            }
        }
        let version = options
            .client
            .as_deref()
            .map(Version::parse)
            .transpose()?
            .or(config.client);
        Ok(Self {
            repo: repo.into(),
            config: config.into(),
            client: RuntimeProfile::new(version).into(),
            catalog: Catalog::new(&patterns)?.into(),
            config_file: options
                .config
                .as_deref()
                .map(|file| real_path(file).unwrap_or_else(|_| file.to_owned())),
        })
    }

    /// Finds everything that is wrong with a plan.
    pub fn check(&self, source: Source) -> Report {
        let (source, mut faults) = (Arc::new(source), Vec::new());
        let Some(plan) = self.resolve(&source, &mut faults) else {
            return Report::of_read_errors(&source, faults);
        };
        let budget = Budget::default();
        let overlaps = plan
            .ownership
            .overlaps(&plan.team, &self.client, &budget, &mut faults);
        let context = rules::Context {
            team: &plan.team,
            ownership: &plan.ownership,
            overlaps: &overlaps,
            client: &self.client,
            config: &self.config,
            repo: &self.repo,
            plan_folder: &self
                .path_of(&source)
                .map(|path| paths::split_last(&path).0.to_owned())
                .unwrap_or_default(),
            budget: &budget,
            advice_budget: Budget::default(),
            walked: 0.into(),
        };
        let judged: Vec<RatedFinding> = faults
            .into_iter()
            .map(rules::rate_read_error)
            .chain(rules::check(&context))
            .collect();
        let is_sound = judged
            .iter()
            .all(|judged| judged.severity < Severity::Error);
        let pattern = plan.team.pattern.as_ref().map(|pattern| pattern.id.clone());
        Report::new(
            &source,
            judged,
            pattern.as_deref(),
            is_sound.then_some(Checked { plan, overlaps }),
        )
    }

    /// The team, as far as it can be read. It is whole only if no fault was added.
    pub(crate) fn resolve(
        &self,
        source: &Arc<Source>,
        faults: &mut Vec<Finding>,
    ) -> Option<ResolvedPlan> {
        let plan = plan::read(&yaml::parse(source, faults)?, faults)?;
        let world = ResolveContext {
            catalog: &self.catalog,
            client: &self.client,
            config: &self.config,
            repo: &self.repo,
        };
        let mut team = Team::resolve(plan, world, faults);
        let mut ownership = Ownership::new(&team, &self.always_protected(source), &self.repo);
        if self.config.is_unwaivable(rules::WRITE_OVERLAP.id) {
            ownership.exempt = PathSet::default();
        }
        // Running out of work here only makes a poorer choice, which `unowned-file` then judges.
        let budget = Budget::default();
        let covers_files = |owner, task: &team::Task| {
            let files = &task.details.files;
            budget.spend(files.len() * FILE_STEPS).is_err()
                || ownership
                    .unowned_files(owner, files, &self.repo, &budget)
                    .is_empty()
        };
        team::assign_unowned(&mut team, &self.client, covers_files);
        Some(ResolvedPlan {
            project: self.clone(),
            source: Arc::clone(source),
            team,
            ownership,
        })
    }

    /// The path of a plan from the root, if it is a file under the root.
    pub(crate) fn path_of(&self, source: &Source) -> Option<String> {
        self.path_from_root(source.path()?)
    }

    fn path_from_root(&self, file: &Path) -> Option<String> {
        Some(
            self.repo
                .resolve_path(&std::path::absolute(file).ok()?)
                .ok()??
                .path,
        )
    }

    fn always_protected(&self, source: &Source) -> Vec<PathEntry> {
        let mut entries = self.config.protected();
        if self.config.protects_own_files() {
            let entry = |text: String, glob: Glob| PathEntry {
                text,
                negated: false,
                globs: vec![glob.into()],
            };
            let files = [source.path(), self.config_file.as_deref()]
                .into_iter()
                .flatten()
                .filter_map(|file| self.path_from_root(file));
            entries.extend(files.map(|path| entry(path.clone(), Glob::literal(&path))));
            let folders = self
                .config
                .pattern_folders
                .iter()
                .filter_map(|folder| self.path_from_root(&self.repo.root().join(folder)));
            entries.extend(folders.map(|path| {
                entry(
                    paths::child(&path, "**"),
                    Glob::starting(&paths::child(&path, ""), "**"),
                )
            }));
        }
        entries
    }
}

/// The config, with its rule ids held to the rules and its prices to the models.
fn read_config(file: &Source) -> Result<Config> {
    let config: Config = config::read_toml(file)?;
    let levelled = config.rules.keys().map(|id| (id, true));
    for (id, sets_level) in levelled.chain(config.unwaivable.iter().map(|id| (id, false))) {
        let name = backticked(id.get_ref());
        let problem = match (Rule::find(id.get_ref()), Rule::nearest(id.get_ref())) {
            (Some(rule), _) if sets_level && rule.is_fixed() => {
                format!("the level of {name} is fixed")
            }
            (Some(_), _) => continue,
            (None, Some(meant)) => format!("there is no rule {name}; did you mean `{meant}`?"),
            (None, None) => format!("there is no rule {name}; `teamplan explain` lists them"),
        };
        return Err(config::error_at(file, id.span().start, &problem));
    }
    check_priced_models(file, &config)?;
    Ok(config)
}

/// A price under a misspelt name would be dropped without a word. Any name goes where a plan may use any model.
fn check_priced_models(file: &Source, config: &Config) -> Result<()> {
    let is_enforced = || {
        Rule::find("unknown-model").and_then(|rule| rule.severity(config)) == Some(Severity::Error)
    };
    if config.prices.is_empty() || !is_enforced() {
        return Ok(());
    }
    let client = RuntimeProfile::new(None);
    let is_known = |name: &str| {
        client
            .models
            .iter()
            .any(|model| model.eq_ignore_ascii_case(name))
    };
    let Some(unknown) = config.prices.keys().find(|name| !is_known(name.get_ref())) else {
        return Ok(());
    };
    let name = unknown.get_ref();
    let meant = client
        .short_name(name)
        .or_else(|| nearest(name, client.models.iter().map(String::as_str)));
    let help = meant.map_or_else(
        || format!("write {}", backticked_list(&client.models, "or")),
        |it| format!("did you mean `{it}`?"),
    );
    Err(config::error_at(
        file,
        unknown.span().start,
        &format!("{} is not a model's short name; {help}", backticked(name)),
    ))
}
