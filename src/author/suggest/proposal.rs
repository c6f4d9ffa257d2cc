//! The plan that `suggest` describes and `new` writes.

use std::sync::Arc;

use super::cut::{self, MOST_NAMED};
use super::entry::{DraftEntry, outermost, texts};
use super::input::PlanningInput;
use super::split;
use crate::author::draft::{Draft, Noted};
use crate::author::runnable::make_runnable;
use crate::plan::patterns::{Catalog, Pattern};
use crate::plan::sizing::Sizing;

const CHECK_ORDER: &str = "`teamplan check --imports` finds tasks that should wait on others.";
const INDEPENDENT: &str = "No teammate's files import another's, so nobody waits for anybody.";
const ORDERED: &str =
    "Each teammate has a part of the code, and waits only for what that part needs.";

pub struct Request<'a> {
    pub name: &'a str,
    pub goal: Option<&'a str>,
    /// The pattern that the user chose, if any.
    pub pattern: Option<Arc<Pattern>>,
}

pub struct Proposal {
    /// The pattern that the team follows or, for a cut that has no pattern's shape, the nearest. `None` for one agent.
    pub(super) pattern: Option<Arc<Pattern>>,
    /// Why the team has its shape, if the user did not choose that.
    pub(super) because: Option<String>,
    pub draft: Draft,
    pub(super) sizing: Sizing,
}

impl Proposal {
    pub fn new(request: &Request<'_>, input: &PlanningInput) -> Self {
        let Some(pattern) = &request.pattern else {
            return Self::best(request, input);
        };

        let mut proposal = Self::by_roles(Arc::clone(pattern), None, request, input);
        if !input.work.is_anywhere() {
            let note = format!("The pattern's roles were fitted by folder names. {CHECK_ORDER}");
            proposal.draft.notes.push(note);
        }
        proposal
    }

    /// Named paths are cut by their imports. Else the layout chooses a pattern, and fits its roles.
    fn best(request: &Request<'_>, input: &PlanningInput) -> Self {
        let choice = input.choices().into_iter().next();
        let is_own = choice.iter().any(|it| is_projects_own(&it.pattern));
        let named = input.work.files.len() + input.work.folders.len();
        if (1..=MOST_NAMED).contains(&named) && !is_own {
            return Self::of_cut(cut::draft(request, input), request, input);
        }

        let Some(choice) = choice else {
            let mut draft = cut::whole(request, input);
            draft.one_agent = Some(input.why_one_agent().to_owned());
            return Self::of_cut(draft, request, input);
        };
        let mut proposal = Self::by_roles(choice.pattern, Some(choice.because), request, input);
        if named > MOST_NAMED {
            let note = format!(
                "Cut by folder names, as over {MOST_NAMED} paths were named. {CHECK_ORDER}"
            );
            proposal.draft.notes.push(note);
        }
        proposal
    }

    /// `draft` has the teammates and the tasks. It gets a `pattern` only if it has that pattern's shape.
    pub fn of_cut(mut draft: Draft, request: &Request<'_>, input: &PlanningInput) -> Self {
        let teammates = draft.teammates.len();
        let is_independent = !draft.has_handovers();
        let mut patterns = Catalog::default().all();
        patterns.retain(|it| it.independent == is_independent && teammates > 1);
        let pattern = patterns.into_iter().min_by_key(|it| it.order.len());
        let because = if is_independent { INDEPENDENT } else { ORDERED };

        // A teammate with the name of a role would take that role's model and type.
        let mut names = draft.teammates.iter().map(|teammate| &teammate.name);
        if let Some(pattern) = &pattern
            && is_independent
            && (pattern.size.min..=pattern.size.max).contains(&teammates)
            && names.all(|name| pattern.role(name).is_none())
        {
            set_pattern(&mut draft, pattern, Some(because), input);
        }

        let sizing = input.sizing_with(teammates);
        if !input.given.votes().is_empty() && teammates > 1 {
            draft.sizing = factors(sizing);
        }
        Self {
            pattern,
            because: Some(draft.one_agent.as_deref().unwrap_or(because).to_owned()),
            draft: completed(draft, request, input),
            sizing,
        }
    }

    fn by_roles(
        pattern: Arc<Pattern>,
        because: Option<String>,
        request: &Request<'_>,
        input: &PlanningInput,
    ) -> Self {
        let mut draft = split::draft(&pattern, input);
        let layouts = Vec::from_iter(input.survey.layout_names());
        if !layouts.is_empty() {
            let note = format!("Fitted to this repository: {}.", layouts.join(", "));
            draft.notes.push(note);
        }
        set_pattern(&mut draft, &pattern, because.as_deref(), input);
        draft.sizing = factors(input.sizing);

        Self {
            pattern: Some(pattern),
            because,
            draft: completed(draft, request, input),
            sizing: input.sizing,
        }
    }
}

/// Adds what every plan has beside its teammates and tasks.
fn completed(mut draft: Draft, request: &Request<'_>, input: &PlanningInput) -> Draft {
    draft.name = request.name.to_owned();
    draft.description = request.goal.map(str::to_owned);
    draft.generated = texts(&input.survey.lockfiles());
    make_runnable(&mut draft, &input.project);
    draft
}

fn set_pattern(draft: &mut Draft, pattern: &Pattern, because: Option<&str>, input: &PlanningInput) {
    draft.pattern = Some(Noted::new(&pattern.id, &pattern.slug));
    draft.pattern_notes.extend(because.map(str::to_owned));
    draft.shared_read = Some(texts(&shared_read(pattern, input)));
}

/// Each factor that has a value, as the plan's `sizing` writes it.
fn factors(sizing: Sizing) -> Vec<String> {
    let votes = sizing.votes().into_iter();
    votes
        .map(|vote| format!("{}: {}", vote.factor, vote.value))
        .collect()
}

/// A project's own pattern is a split that its people have settled on.
fn is_projects_own(pattern: &Pattern) -> bool {
    Catalog::default().find(&pattern.id).is_none()
}

/// The areas that the pattern reads, and those of its own entries that are really there.
fn shared_read(pattern: &Pattern, input: &PlanningInput) -> Vec<DraftEntry> {
    let mut entries = DraftEntry::from_entries(&pattern.shared_read);
    entries.retain(|entry| entry.holds_any(&input.survey.files));

    for &area in &pattern.reads {
        entries.extend_from_slice(input.survey.area(area));
    }
    outermost(entries)
}
