//! Words the groups of a cut as tasks, and says why they wait.

use super::facts::Role;
use super::links::{CERTAIN, Links};
use super::pieces::Piece;
use super::search::Group;
use super::team::{Slice, names_for};
use crate::author::draft::DraftTask;
use crate::author::suggest::input::PlanningInput;
use crate::author::suggest::proposal::Request;
use crate::base::text::{backticked, shorten};
use crate::os::git::Git;
use crate::repo::commit_style::CommitStyle;

/// Why a plan has one teammate.
pub const TOO_LITTLE_AT_ONCE: &str = "too little of the work could be done at the same time";

const LONGEST_PURPOSE: usize = 100;
/// A task is verified before the tasks that use its files have caught up with them.
const BUILT_ON: &str = "Later tasks build on these files, so add what they will need.";

pub fn slices(
    groups: &[Group],
    pieces: &[Piece],
    links: &Links,
    request: &Request<'_>,
    input: &PlanningInput,
) -> Vec<Slice> {
    let mut slices = Vec::new();
    for group in groups {
        slices.push(Slice {
            pieces: group.pieces.iter().map(|&at| pieces[at].clone()).collect(),
            blockers: group.blockers.clone(),
            task: DraftTask::default(),
        });
    }

    let ids = names_for(&Vec::from_iter(slices.iter().map(|it| vec![it])));
    let style = commit_style(input);
    for (at, slice) in slices.iter_mut().enumerate() {
        let part = match slice.role() {
            Role::Test if !ids[at].contains("test") => format!("tests of {}", ids[at]),
            _ => ids[at].clone(),
        };
        let subject = format!("{} ({part})", purpose(request));
        slice.task.id.clone_from(&ids[at]);
        slice.task.subject = style.styled(&subject, slice.kind());

        for &blocker in &groups[at].blockers {
            let need = surest_need(&groups[at].pieces, &groups[blocker].pieces, pieces, links);
            let id = backticked(&ids[blocker]);
            slice
                .task
                .notes
                .extend(need.map(|need| format!("After {id}: {need}.")));
        }
        if groups.iter().any(|group| group.blockers.contains(&at)) {
            slice.task.description = Some(BUILT_ON.to_owned());
        }
    }
    slices
}

/// All of the work as one task.
pub fn only_slice(pieces: &[Piece], request: &Request<'_>, input: &PlanningInput) -> Slice {
    let mut slice = Slice {
        pieces: pieces.to_vec(),
        blockers: Vec::new(),
        task: DraftTask::default(),
    };
    slice.task.id = "build".to_owned();
    slice.task.subject = commit_style(input).styled(&purpose(request), slice.kind());
    slice
}

/// `rework` is the word by which the description asks to change what exists.
pub fn why_undivided(
    groups: &[Group],
    pieces: &[Piece],
    links: &Links,
    rework: Option<&str>,
) -> String {
    let all = Vec::from_iter(0..pieces.len());
    match (surest_need(&all, &all, pieces, links), rework) {
        (Some(_), Some(word)) if groups.len() == 1 => format!(
            "the description says {}, and code that changes goes with all that may use it",
            backticked(word)
        ),
        (Some(need), None) if groups.len() == 1 => {
            format!("no part of the work can be built and tested beside the rest ({need})")
        }
        _ => TOO_LITTLE_AT_ONCE.to_owned(),
    }
}

fn commit_style(input: &PlanningInput) -> CommitStyle {
    CommitStyle::of(&Git::new(input.project.repo.root()))
}

/// What is built: the first sentence of the goal, or else the team's name.
fn purpose(request: &Request<'_>) -> String {
    let Some(line) = request.goal.and_then(|goal| goal.trim().lines().next()) else {
        return format!("Build {}", request.name.replace(['-', '_'], " "));
    };
    let sentence = line.split_once(". ").map_or(line, |(first, _)| first);
    shorten(sentence.trim_end_matches('.'), LONGEST_PURPOSE).into_owned()
}

/// The surest reason why some pieces need others, as a clause.
fn surest_need(users: &[usize], used: &[usize], pieces: &[Piece], links: &Links) -> Option<String> {
    let needs = links.needs.iter();
    let between = needs.filter(|((from, to), _)| users.contains(from) && used.contains(to));
    let (&(from, to), &weight) = between.max_by(|a, b| a.1.total_cmp(b.1))?;

    let verb = if weight == CERTAIN {
        "uses"
    } else {
        "may need"
    };
    let [from, to] = [from, to].map(|at| backticked(pieces[at].path()));
    Some(format!("{from} {verb} {to}"))
}
