//! The plan that `suggest` describes and `new` writes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cut::{self, CutResult, Wording};
use super::entry::{DraftEntry, outermost, texts};
use super::input::{PlanningInput, WorkArea};
use super::split;
use crate::author::draft::{Draft, Noted};
use crate::author::runnable::make_runnable;
use crate::base::error::Error;
use crate::plan::patterns::{Catalog, Pattern};
use crate::plan::sizing::Sizing;

const CHECK_ORDER: &str = "`teamplan check --imports` finds tasks that should wait on others.";

pub struct Request<'a> {
    pub name: &'a str,
    pub goal: Option<&'a str>,
    /// The pattern that the user chose, if any.
    pub pattern: Option<Arc<Pattern>>,
    /// For some files of the work, a sentence on what changes there.
    pub wording: &'a BTreeMap<String, String>,
}

pub struct Proposal {
    pub pattern: Arc<Pattern>,
    /// Why the pattern was chosen, if the user did not choose it.
    pub because: Option<String>,
    pub draft: Draft,
    pub(super) sizing: Sizing,
    pub(super) areas: Vec<WorkArea>,
    /// False if a pattern's roles were fitted to the layout.
    pub(super) is_cut: bool,
}

/// The advice to use no team, with the reason.
pub struct OneAgent(pub String);

impl Proposal {
    /// Fails where one agent would do better, unless the request has a pattern.
    pub fn new(request: &Request<'_>, input: &PlanningInput) -> Result<Self, OneAgent> {
        let wording = Wording {
            purpose: &request.name.replace(['-', '_'], " "),
            by_file: request.wording,
        };
        let mut proposal = match &request.pattern {
            Some(pattern) => Self::by_roles(Arc::clone(pattern), None, input),
            None => Self::best(&wording, input)?,
        };
        if request.pattern.is_some() && !input.work.is_anywhere() {
            let note = format!("The pattern's roles were fitted by folder names. {CHECK_ORDER}");
            proposal.draft.notes.push(note);
        }

        proposal.draft.name = request.name.to_owned();
        proposal.draft.description = request.goal.map(str::to_owned);
        if request.goal.is_none() {
            let hint =
                "Add a `description`: the goal, in a sentence or two. Every teammate is told it.";
            proposal.draft.notes.push(hint.to_owned());
        }
        Ok(proposal)
    }

    /// Named paths are cut by their imports and history. Else the layout chooses a pattern, and fits its roles.
    pub(super) fn best(wording: &Wording<'_>, input: &PlanningInput) -> Result<Self, OneAgent> {
        let choice = input.choices().into_iter().next();
        let is_own = choice
            .as_ref()
            .is_some_and(|it| is_projects_own(&it.pattern));

        let mut fallback = None;
        if !input.work.is_anywhere() && !is_own {
            match cut::cut(input, wording) {
                CutResult::Team(team) => return Ok(team.complete(input)),
                CutResult::OneAgent(advice) => return Err(advice),
                CutResult::Unknown(reason) => fallback = Some(reason),
            }
        }

        let Some(choice) = choice else {
            let because = input.why_one_agent();
            return Err(match fallback {
                Some(reason) => OneAgent(format!("{because}, going by folder names, as {reason}")),
                None => OneAgent(because.to_owned()),
            });
        };
        let mut proposal = Self::by_roles(choice.pattern, Some(choice.because), input);
        if let Some(reason) = fallback {
            let note = format!("Cut by folder names, as {reason}. Check the order of the tasks.");
            proposal.draft.notes.push(note);
        }
        Ok(proposal)
    }

    fn by_roles(pattern: Arc<Pattern>, because: Option<String>, input: &PlanningInput) -> Self {
        let mut draft = split::draft(&pattern, input);
        let layouts = Vec::from_iter(input.survey.layout_names());
        if !layouts.is_empty() {
            let note = format!("Fitted to this repository: {}.", layouts.join(", "));
            draft.notes.push(note);
        }

        let proposal = Self {
            pattern,
            because,
            draft,
            sizing: input.sizing,
            areas: input.work_areas.clone(),
            is_cut: false,
        };
        proposal.complete(input)
    }

    /// Adds all that a plan has beside its teammates and tasks.
    fn complete(mut self, input: &PlanningInput) -> Self {
        let draft = &mut self.draft;
        draft.pattern = Some(Noted::new(&self.pattern.id, &self.pattern.slug));
        draft.pattern_notes.extend(self.because.clone());
        for vote in self.sizing.votes() {
            draft
                .sizing
                .push(format!("{}: {}", vote.factor, vote.value));
        }

        draft.shared_read = Some(texts(&shared_read(&self.pattern, input)));
        draft.generated = texts(&input.survey.lockfiles());
        make_runnable(draft, &input.project);
        self
    }
}

/// A project's own pattern is a split that its people have settled on.
fn is_projects_own(pattern: &Pattern) -> bool {
    Catalog::default().find(&pattern.id).is_none()
}

impl From<OneAgent> for Error {
    fn from(OneAgent(because): OneAgent) -> Self {
        Error::new(format!(
            "one agent would do better than a team: {because}; pass `--pattern` for a plan anyway"
        ))
    }
}

/// The areas that the pattern reads, and those of its own entries that are really there.
fn shared_read(pattern: &Pattern, input: &PlanningInput) -> Vec<DraftEntry> {
    let mut entries = DraftEntry::from_entries(&pattern.shared_read);
    entries.retain(|entry| entry.holds_any(input.survey.files.all()));

    for &area in &pattern.reads {
        entries.extend_from_slice(input.survey.area(area));
    }
    outermost(entries)
}
