//! Gives slices to teammates, and names each teammate for what it owns.

use std::time::Duration;

use petgraph::unionfind::UnionFind;

use super::facts::Role;
use super::pieces::Piece;
use crate::author::draft::{Draft, DraftTask, DraftTeammate};
use crate::author::naming::names_apart;
use crate::author::staffing::{Job, staff_with};
use crate::base::text::duration;
use crate::paths::child;
use crate::plan::enums::Kind;
use crate::team::schedule::STARTING;

/// A larger team needs a person's consent.
pub const MOST_TEAMMATES: usize = 4;
/// A team must shorten the work by this share, or one agent does it.
const LEAST_GAIN: f64 = 0.06;
/// How fast an agent is taken to write, once it has started and read the code.
const LINES_PER_MINUTE: f64 = 12.0;

/// One task of a cut.
pub struct Slice {
    pub pieces: Vec<Piece>,
    /// The positions of the earlier slices that it waits on.
    pub blockers: Vec<usize>,
    /// The task's id and its wording. [`staffed`] fills in the rest.
    pub task: DraftTask,
}

/// The teammates and tasks for some slices, with at most so many teammates.
pub fn staffed(slices: Vec<Slice>, most: usize) -> Draft {
    // A run starts an agent for each task, whoever owns it, so a further teammate costs nothing.
    let jobs = jobs(&slices);
    let alone = staff_with(&jobs, 1);
    let mut staffing = staff_with(&jobs, most.clamp(1, MOST_TEAMMATES));
    if staffing.finish > alone.finish * (1.0 - LEAST_GAIN) {
        staffing = alone;
    }

    let mut shares: Vec<Vec<&Slice>> = vec![Vec::new(); staffing.teammates];
    for (slice, &owner) in slices.iter().zip(&staffing.owners) {
        shares[owner].push(slice);
    }

    let names = names_for(&shares);
    let mut draft = Draft::default();
    for (share, name) in shares.iter().zip(&names) {
        let mut entries: Vec<String> = share.iter().flat_map(|slice| slice.entries()).collect();
        entries.sort();
        entries.dedup();
        draft.teammates.push(DraftTeammate {
            name: name.clone(),
            exclusive_write: entries.into_iter().map(Into::into).collect(),
            ..DraftTeammate::default()
        });
    }

    for (slice, owner) in slices.into_iter().zip(staffing.owners) {
        let blockers = slice.blockers.iter().map(|&at| draft.tasks[at].id.clone());
        let minutes = (slice.lines() / LINES_PER_MINUTE).ceil() as u64;
        draft.tasks.push(DraftTask {
            owner: Some(names[owner].clone()),
            kind: Some(slice.kind()),
            estimate: Some(duration(STARTING + Duration::from_mins(minutes))),
            files: slice.entries(),
            blocked_by: blockers.collect(),
            ..slice.task
        });
    }
    draft
}

/// Slices that write one file have one owner.
fn jobs(slices: &[Slice]) -> Vec<Job> {
    let mut bundles = UnionFind::new(slices.len());
    for (at, slice) in slices.iter().enumerate() {
        for (earlier, other) in slices[..at].iter().enumerate() {
            if slice.shares_a_path(other) {
                bundles.union(at, earlier);
            }
        }
    }

    let jobs = slices.iter().enumerate().map(|(at, slice)| Job {
        size: slice.lines(),
        waits_on: slice.blockers.clone(),
        bundle: bundles.find(at),
    });
    jobs.collect()
}

/// A name for each set of slices, after the paths that it is about.
pub fn names_for(sets: &[Vec<&Slice>]) -> Vec<String> {
    let mut paths = Vec::new();
    for set in sets {
        let mut pieces: Vec<&Piece> = set.iter().flat_map(|slice| &slice.pieces).collect();
        let role = set.iter().map(|slice| slice.role()).min();
        pieces.retain(|piece| Some(piece.role) == role);
        pieces.sort_by(|a, b| b.lines.total_cmp(&a.lines));

        let shown = pieces.iter().map(|piece| match piece.is_folder {
            true => child(piece.path(), ""),
            false => piece.path().to_owned(),
        });
        paths.push(shown.collect());
    }
    names_apart(&paths)
}

impl Slice {
    /// The role of the files that the slice is about.
    pub(super) fn role(&self) -> Role {
        let roles = self.pieces.iter().map(|piece| piece.role);
        roles.min().unwrap_or(Role::Source)
    }

    pub fn kind(&self) -> Kind {
        let has_only = |roles: &[Role]| self.pieces.iter().all(|it| roles.contains(&it.role));
        if has_only(&[Role::Docs]) {
            Kind::Docs
        } else if has_only(&[Role::Test, Role::Fixture]) {
            Kind::Test
        } else {
            Kind::Implement
        }
    }

    fn lines(&self) -> f64 {
        self.pieces.iter().map(|piece| piece.lines).sum()
    }

    fn entries(&self) -> Vec<String> {
        let entries = self.pieces.iter().map(|piece| piece.entry.text());
        entries.map(str::to_owned).collect()
    }

    fn shares_a_path(&self, other: &Self) -> bool {
        let mut own = self.pieces.iter().map(Piece::path);
        own.any(|own| other.pieces.iter().any(|it| it.path() == own))
    }
}
