//! The text of a new plan.

use serde::Serialize;
use serde_json::json;

use super::entry::{DraftEntry, outermost};
use super::input::PlanningInput;
use super::split::{self, DraftTeammate};
use super::test_command;
use crate::base::template;
use crate::plan::patterns::Pattern;

pub struct Request<'a> {
    pub name: &'a str,
    pub goal: Option<&'a str>,
    pub pattern: &'a Pattern,
    /// Why the pattern was chosen, if the user did not choose it.
    pub because: Option<&'a str>,
    /// The schema's file, from the plan's folder.
    pub schema: Option<&'a str>,
}

#[derive(Serialize)]
struct Teammate<'a> {
    name: &'a str,
    /// Left out where the name says it.
    role: Option<&'a str>,
    is_feature: bool,
    entries: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    entry: String,
    guess: Option<&'static str>,
    /// Whose paths a `!` entry leaves alone.
    owner: Option<String>,
}

pub fn render(request: &Request<'_>, situation: &PlanningInput) -> String {
    let (survey, pattern) = (&situation.survey, request.pattern);
    let seats = split::fit(pattern, situation);
    let claimed = || seats.iter().flat_map(|seat| &seat.claims);
    let unowned = survey
        .top_folders()
        .filter(|folder| !claimed().any(|claim| claim.covers(folder)));
    let is_unclaimed = |name: &&str| !claimed().any(|claim| claim.holds(name));
    let is_absent = |name: &&str| {
        seats
            .iter()
            .all(|seat| seat.role.is_none_or(|role| role.name != *name))
    };
    let context = json!({
        "name": request.name,
        "goal": request.goal,
        "schema": request.schema,
        "pattern": {"id": pattern.id, "slug": pattern.slug, "because": request.because},
        "layouts": survey.layout_names(),
        "sizing": situation.sizing.votes().iter().map(|vote| format!("{}: {}", vote.factor, vote.value)).collect::<Vec<_>>(),
        "shared_read": texts(&shared_read(pattern, situation)),
        "generated": texts(&survey.lockfiles()),
        "verify": test_command::find(survey, &situation.project.repo),
        "manifests": survey.manifests().into_iter().filter(is_unclaimed).collect::<Vec<_>>(),
        "teammates": seats.iter().map(teammate).collect::<Vec<_>>(),
        "left_out": pattern.roles.iter().map(|role| role.name.as_str()).filter(is_absent).collect::<Vec<_>>(),
        "unowned": unowned.map(|folder| format!("{}/", folder.base)).collect::<Vec<_>>(),
    });
    template::render("new.yaml", &context)
}

fn teammate<'a>(seat: &'a DraftTeammate<'_>) -> Teammate<'a> {
    let guesses = seat.claims.iter().map(|claim| (claim.guess, None));
    let notes = guesses.chain(
        seat.carved
            .iter()
            .map(|(_, owner)| (None, Some(owner.clone()))),
    );
    let lines = seat
        .entries()
        .into_iter()
        .zip(notes)
        .map(|(entry, (guess, owner))| Line {
            entry,
            guess,
            owner,
        });
    Teammate {
        name: &seat.name,
        role: seat
            .role
            .map(|role| role.name.as_str())
            .filter(|role| *role != seat.name),
        is_feature: seat.is_feature,
        entries: lines.filter(|_| !seat.is_fixed()).collect(),
    }
}

/// The parts that the pattern reads, and those of its own entries that are really there.
fn shared_read(pattern: &Pattern, situation: &PlanningInput) -> Vec<DraftEntry> {
    let survey = &situation.survey;
    let own = pattern
        .shared_read
        .iter()
        .filter(|entry| !entry.negated)
        .flat_map(|entry| &entry.globs)
        .map(DraftEntry::of);
    let fitted = pattern
        .reads
        .iter()
        .flat_map(|&part| survey.part(part))
        .cloned();
    outermost(
        own.filter(|claim| claim.touches(survey.files.all()))
            .chain(fitted)
            .collect(),
    )
}

fn texts(claims: &[DraftEntry]) -> Vec<&str> {
    claims.iter().map(DraftEntry::text).collect()
}
