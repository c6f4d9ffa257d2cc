//! The plan that `suggest` describes and `new` writes.

use std::sync::Arc;

use super::entry::{DraftEntry, outermost, texts};
use super::input::PlanningInput;
use super::split;
use crate::author::draft::{Draft, Noted};
use crate::author::runnable::make_runnable;
use crate::base::error::{Error, Result};
use crate::plan::patterns::Pattern;

pub struct Request<'a> {
    pub name: &'a str,
    pub goal: Option<&'a str>,
    /// The pattern that the user chose, if any.
    pub pattern: Option<Arc<Pattern>>,
}

pub struct Proposal {
    pub pattern: Arc<Pattern>,
    /// Why the pattern was chosen, if the user did not choose it.
    pub because: Option<String>,
    pub draft: Draft,
}

/// The advice to use no team.
pub struct OneAgent {
    pub because: String,
}

impl Proposal {
    /// Fails where one agent would do better, unless the request has a pattern.
    pub fn new(request: &Request<'_>, input: &PlanningInput) -> Result<Self> {
        let mut proposal = match &request.pattern {
            Some(pattern) => Self::by_roles(Arc::clone(pattern), None, input),
            None => Self::best(request.name, input)?,
        };
        proposal.draft.name = request.name.to_owned();
        proposal.draft.description = request.goal.map(str::to_owned);
        if request.goal.is_none() {
            let hint =
                "Add a `description`: the goal, in a sentence or two. Every teammate is told it.";
            proposal.draft.notes.push(hint.to_owned());
        }
        Ok(proposal)
    }

    /// `purpose` is what the subjects of the tasks call the work.
    pub(super) fn best(
        purpose: &str,
        input: &PlanningInput,
    ) -> std::result::Result<Self, OneAgent> {
        let _ = purpose;
        match input.choices().into_iter().next() {
            Some(choice) => Ok(Self::by_roles(choice.pattern, Some(choice.because), input)),
            None => Err(OneAgent {
                because: input.why_one_agent().to_owned(),
            }),
        }
    }

    fn by_roles(pattern: Arc<Pattern>, because: Option<String>, input: &PlanningInput) -> Self {
        let mut draft = split::draft(&pattern, input);
        let layouts = Vec::from_iter(input.survey.layout_names());
        if !layouts.is_empty() {
            let note = format!("Fitted to this repository: {}.", layouts.join(", "));
            draft.notes.push(note);
        }
        Self::complete(draft, pattern, because, input)
    }

    /// Adds all that a plan has beside its teammates and tasks.
    fn complete(
        mut draft: Draft,
        pattern: Arc<Pattern>,
        because: Option<String>,
        input: &PlanningInput,
    ) -> Self {
        draft.pattern = Some(Noted::new(&pattern.id, &pattern.slug));
        draft.pattern_notes.extend(because.clone());
        for vote in input.sizing.votes() {
            draft
                .sizing
                .push(format!("{}: {}", vote.factor, vote.value));
        }

        draft.shared_read = Some(texts(&shared_read(&pattern, input)));
        draft.generated = texts(&input.survey.lockfiles());
        make_runnable(&mut draft, &input.project);

        Self {
            pattern,
            because,
            draft,
        }
    }
}

impl From<OneAgent> for Error {
    fn from(OneAgent { because }: OneAgent) -> Self {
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
