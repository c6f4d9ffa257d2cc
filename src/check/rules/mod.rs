//! The rules. Each is one file in the folder of its family, and one `pub mod` line there.

pub mod cross_plan;
mod fit;
mod headcount;
mod ownership;
mod reading;
mod retired;
mod support;
mod tasks;
mod waivers;

use std::cell::Cell;

pub use headcount::CONFIRMATION_SIZE;
pub use headcount::team_needs_confirmation::RULE as TEAM_NEEDS_CONFIRMATION;
pub use ownership::path_typo::RULE as PATH_TYPO;
pub use ownership::removed_path::RULE as REMOVED_PATH;
pub use ownership::write_overlap::RULE as WRITE_OVERLAP;
pub use reading::unused_allow::RULE as UNUSED_ALLOW;
pub use support::format_ignores::RULE as FORMAT_IGNORES;
pub use waivers::accepts_race;

use super::project::Project;
use crate::base::error::Error;
use crate::base::finding::{Finding, ReadError, Severity};
use crate::base::ids::Owner;
use crate::base::text::{backticked, nearest, same_name};
use crate::paths::{Glob, PathSet, StepBudget};
use crate::plan::config::{Config, Level};
use crate::plan::profile::RuntimeProfile;
use crate::repo::{Item, Repo};
use crate::team::ownership::{GeneratedOverlap, Handoff, Overlap, Ownership, Relation};
use crate::team::{Task, Team};

/// Every rule, with the title of its family.
pub const RULES: &[(&str, &Rule)] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));
/// The most files that the rules look at for one plan. They walk only to improve a message or to raise a warning.
const WALKED_FILES: usize = 300_000;

pub struct Rule {
    pub id: &'static str,
    pub level: Level,
    /// One line, which completes "reports …".
    pub summary: &'static str,
    /// Markdown for `explain` and the manual: why it matters, and how to mend it.
    pub docs: &'static str,
    pub kind: RuleKind,
}

/// How a rule finds what it reports, and who may turn it off.
pub enum RuleKind {
    /// Reports what an earlier stage could not read. No config or waiver changes it.
    ReadError(ReadError),
    /// No config or waiver changes it.
    Fixed(fn(&Context<'_>) -> Vec<Finding>),
    /// The usual kind: the config sets its level, and a plan can waive it.
    Team(fn(&Context<'_>) -> Vec<Finding>),
    /// Runs on the waivers, after every other rule.
    Waivers,
    /// Never runs. Its id is still accepted wherever a rule is named.
    Retired,
}

/// All that a rule may look at.
pub struct Context<'a> {
    pub project: &'a Project,
    pub team: &'a Team,
    pub ownership: &'a Ownership,
    pub overlaps: &'a [Overlap],
    pub generated_overlaps: &'a [GeneratedOverlap],
    pub handoffs: &'a [Handoff],
    pub client: &'a RuntimeProfile,
    pub config: &'a Config,
    pub repo: &'a Repo,
    /// Whether the findings are about a run. Of two plans that are compared, one that is meant for a run is enough.
    pub is_about_run: bool,
    /// The folder of the plan's file, from the root.
    pub plan_folder: &'a str,
    /// The text that the plan's spans point into.
    pub plan_text: &'a str,
    pub budget: &'a StepBudget,
    /// For comparisons that only choose the wording of a finding.
    pub advice_budget: StepBudget,
    /// How many files the rules have looked at so far.
    walked: Cell<usize>,
}

/// A finding with its rule and level.
pub struct RatedFinding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub finding: Finding,
}

impl Rule {
    pub fn find(id: &str) -> Option<&'static Self> {
        all().find(|rule| same_name(rule.id, id))
    }

    /// As [`Self::find`], for an id that the user typed.
    pub fn require(id: &str) -> Result<&'static Self, Error> {
        Self::find(id).ok_or_else(|| {
            let hint = match Self::nearest(id) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "`teamplan explain` lists them".to_owned(),
            };
            Error::new(format!("there is no rule {}; {hint}", backticked(id)))
        })
    }

    /// The id that a misspelt one was probably meant to be.
    pub fn nearest(id: &str) -> Option<&'static str> {
        nearest(id, all().map(|rule| rule.id))
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self.kind, RuleKind::ReadError(_) | RuleKind::Fixed(_))
    }

    pub fn is_retired(&self) -> bool {
        matches!(self.kind, RuleKind::Retired)
    }

    /// Whether it says what becomes of the plan in one format or on one runtime, which another may not share.
    pub fn is_about_target(&self) -> bool {
        let rules = [
            &fit::client_ignores::RULE,
            &fit::pinned_model::RULE,
            &support::format_ignores::RULE,
            &support::runtime_ignores::RULE,
            &support::unmapped_tier::RULE,
        ];
        rules.iter().any(|rule| rule.id == self.id)
    }

    /// `None` if the rule is off.
    pub fn severity(&self, config: &Config) -> Option<Severity> {
        self.configured_level(config)
            .unwrap_or(self.level)
            .severity()
    }

    fn configured_level(&self, config: &Config) -> Option<Level> {
        let mut levels = config.rules.iter();
        let (_, level) = levels.find(|(id, _)| same_name(id.get_ref(), self.id))?;
        Some(*level)
    }

    /// Adds what `find` gives to `rated`, unless the rule is off. A finding that says that the rule ran out of work is
    /// filed as that, and any other under this rule.
    fn run(
        &'static self,
        config: &Config,
        rated: &mut Vec<RatedFinding>,
        find: impl FnOnce() -> Vec<Finding>,
    ) {
        let Some(severity) = self.severity(config) else {
            return;
        };

        for finding in find() {
            let severity = match self.configured_level(config) {
                None if finding.is_escalated => Severity::Error,
                _ => severity,
            };
            rated.push(match finding.fault {
                Some(_) => rate_read_error(finding),
                None => RatedFinding {
                    rule: self,
                    severity: severity.min(finding.ceiling.unwrap_or(severity)),
                    finding,
                },
            });
        }
    }

    fn reports(&self, error: ReadError) -> bool {
        matches!(self.kind, RuleKind::ReadError(own) if own == error)
    }
}

impl<'a> Context<'a> {
    pub fn new(
        project: &'a Project,
        team: &'a Team,
        ownership: &'a Ownership,
        overlaps: &'a [Overlap],
        budget: &'a StepBudget,
    ) -> Self {
        Self {
            project,
            team,
            ownership,
            overlaps,
            generated_overlaps: &[],
            handoffs: &[],
            client: &project.client,
            config: &project.config,
            repo: &project.repo,
            is_about_run: team.is_meant_for_run(),
            plan_folder: "",
            plan_text: "",
            budget,
            advice_budget: StepBudget::default(),
            walked: Cell::new(0),
        }
    }

    /// Up to `most` of the files and folders under a folder.
    fn walk(&self, folder: &str, most: usize) -> impl Iterator<Item = Item> {
        let allowed = most.min(WALKED_FILES.saturating_sub(self.walked.get()));
        let items = (allowed > 0).then(|| self.repo.walk(folder).take(allowed));

        items
            .into_iter()
            .flatten()
            .inspect(|_| self.walked.set(self.walked.get() + 1))
    }

    /// The paths of the files among what [`Self::walk`] gives.
    fn files(&self, folder: &str, most: usize) -> impl Iterator<Item = String> {
        self.walk(folder, most)
            .filter(|item| !item.is_folder)
            .map(|item| item.name)
    }

    /// A path that a glob matches, for the wording of a finding.
    fn example(&self, glob: &Glob) -> Option<String> {
        PathSet::find_outside(glob, &[], &self.advice_budget).ok()?
    }

    fn relation(&self, owners: [Owner; 2]) -> Result<Relation, Box<Finding>> {
        self.ownership.relation(self.team, owners, self.budget)
    }
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().map(|(_, rule)| *rule)
}

/// The findings of every rule that is on, less what the plan waives.
pub fn check(context: &Context<'_>) -> Vec<RatedFinding> {
    let mut findings = run(context, all());
    waivers::apply(context, &mut findings);
    findings
}

fn run(context: &Context<'_>, rules: impl IntoIterator<Item = &'static Rule>) -> Vec<RatedFinding> {
    let mut findings = Vec::new();
    for rule in rules {
        if let RuleKind::Fixed(check) | RuleKind::Team(check) = rule.kind {
            rule.run(context.config, &mut findings, || check(context));
        }
    }
    findings
}

/// Files a stage's finding under the rule for its read error.
pub fn rate_read_error(finding: Finding) -> RatedFinding {
    let error = finding.fault.expect("a stage finds only read errors");
    let rule = all().find(|rule| rule.reports(error));

    RatedFinding {
        rule: rule.expect("each read error has a rule"),
        severity: Severity::Error,
        finding,
    }
}

/// The advice to make one task wait on another.
fn add_edge(blocker: &Task, waiter: &Task) -> String {
    let [blocker, waiter] = [blocker, waiter].map(|task| backticked(&task.id.value));
    format!("add {blocker} to the `blocked_by` of task {waiter}")
}
