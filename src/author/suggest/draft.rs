//! The text of a new plan.

use std::collections::BTreeSet;

use serde::Serialize;

use super::entry::{DraftEntry, outermost, texts};
use super::input::PlanningInput;
use super::split::{self, Member};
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
struct NewPlan<'a> {
    name: &'a str,
    goal: Option<&'a str>,
    schema: Option<&'a str>,
    pattern: ChosenPattern<'a>,
    layouts: BTreeSet<&'static str>,
    sizing: Vec<String>,
    shared_read: Vec<String>,
    generated: Vec<String>,
    verify: Option<String>,
    /// The root's manifests that no teammate has, which go to the lead.
    manifests: Vec<&'static str>,
    teammates: Vec<Teammate<'a>>,
    left_out: Vec<&'a str>,
    unowned: Vec<String>,
}

#[derive(Serialize)]
struct ChosenPattern<'a> {
    id: &'a str,
    slug: &'a str,
    because: Option<&'a str>,
}

#[derive(Serialize)]
struct Teammate<'a> {
    name: &'a str,
    /// Left out where the name says it.
    role: Option<&'a str>,
    is_feature: bool,
    entries: Vec<Line<'a>>,
}

#[derive(Serialize)]
struct Line<'a> {
    entry: String,
    guess: Option<&'static str>,
    /// Whose paths a `!` entry leaves alone.
    owner: Option<&'a str>,
}

pub fn render(request: &Request<'_>, input: &PlanningInput) -> String {
    let survey = &input.survey;
    let pattern = request.pattern;
    let members = split::fit(pattern, input);
    let owned: Vec<&DraftEntry> = members.iter().flat_map(|member| &member.entries).collect();

    let mut manifests = survey.root_manifests();
    manifests.retain(|name| !owned.iter().any(|entry| entry.holds(name)));
    let unowned = survey
        .top_folders()
        .filter(|folder| !owned.iter().any(|entry| entry.covers(folder)))
        .map(|folder| format!("{}/", folder.base));
    let votes = input.sizing.votes().into_iter();
    let sizing = votes.map(|vote| format!("{}: {}", vote.factor, vote.value));

    let plan = NewPlan {
        name: request.name,
        goal: request.goal,
        schema: request.schema,
        pattern: ChosenPattern {
            id: &pattern.id,
            slug: &pattern.slug,
            because: request.because,
        },
        layouts: survey.layout_names(),
        sizing: sizing.collect(),
        shared_read: texts(&shared_read(pattern, input)),
        generated: texts(&survey.lockfiles()),
        verify: test_command::find(survey, &input.project.repo),
        manifests,
        teammates: members.iter().map(teammate).collect(),
        left_out: roles_left_out(pattern, &members),
        unowned: unowned.collect(),
    };
    template::render("new.yaml", &plan)
}

fn teammate<'a>(member: &'a Member<'_>) -> Teammate<'a> {
    let owned = member.entries.iter().map(|entry| Line {
        entry: entry.text().to_owned(),
        guess: entry.guess,
        owner: None,
    });
    let excluded = member.excluded.iter().map(|exclusion| Line {
        entry: exclusion.text(),
        guess: None,
        owner: Some(&exclusion.owner),
    });
    let entries = if member.has_fixed_paths() {
        Vec::new()
    } else {
        owned.chain(excluded).collect()
    };

    let role = member.role.map(|role| role.name.as_str());
    Teammate {
        name: &member.name,
        role: role.filter(|role| *role != member.name),
        is_feature: member.is_feature,
        entries,
    }
}

fn roles_left_out<'a>(pattern: &'a Pattern, members: &[Member<'_>]) -> Vec<&'a str> {
    let mut names: Vec<&str> = pattern.roles.iter().map(|role| &*role.name).collect();
    for role in members.iter().filter_map(|member| member.role) {
        names.retain(|name| *name != role.name);
    }
    names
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
