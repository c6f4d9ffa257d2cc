//! Sets of paths, and what they share.

use std::sync::{Arc, OnceLock};

use super::index::Index;
use super::search::{readable_path, shared_path};
use super::{Glob, StepBudget, Undecided};

/// Below this size, looking at every glob is quicker than an index.
const INDEXED_SIZE: usize = 16;
/// An index look-up, in automaton steps.
const LOOK_UP_STEPS: usize = 6;
/// Counting the pairs of entries that meet stops here.
pub const MOST_INTERSECTIONS: usize = 100;

/// The union of some globs.
#[derive(Clone, Debug, Default)]
pub struct PathSet {
    members: Vec<SetGlob>,
    index: OnceLock<Index>,
}

/// One glob of a set.
#[derive(Clone, Debug)]
pub struct SetGlob {
    pub glob: Arc<Glob>,
    /// The position, in its list, of the entry that the glob comes from.
    pub entry: usize,
}

/// A path that two sets share, and the globs that match it.
#[derive(Clone, Debug)]
pub struct Intersection {
    pub ours: SetGlob,
    pub theirs: SetGlob,
    pub path: String,
}

impl SetGlob {
    pub fn new(glob: impl Into<Arc<Glob>>, entry: usize) -> Self {
        let glob = glob.into();
        Self { glob, entry }
    }
}

impl Intersection {
    /// The positions of our entry and of theirs.
    fn entries(&self) -> (usize, usize) {
        (self.ours.entry, self.theirs.entry)
    }
}

impl FromIterator<SetGlob> for PathSet {
    fn from_iter<I: IntoIterator<Item = SetGlob>>(members: I) -> Self {
        Self {
            members: members.into_iter().collect(),
            index: OnceLock::new(),
        }
    }
}

impl<G: Into<Arc<Glob>>> FromIterator<G> for PathSet {
    fn from_iter<I: IntoIterator<Item = G>>(globs: I) -> Self {
        globs
            .into_iter()
            .zip(0..)
            .map(|(glob, entry)| SetGlob::new(glob, entry))
            .collect()
    }
}

impl PathSet {
    pub fn members(&self) -> &[SetGlob] {
        &self.members
    }

    /// The globs of each entry.
    pub fn by_entry(&self) -> impl Iterator<Item = &[SetGlob]> {
        self.members.chunk_by(|a, b| a.entry == b.entry)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// The first glob that matches a normalised path.
    pub fn find(&self, path: &str) -> Option<&SetGlob> {
        if self.members.len() < INDEXED_SIZE {
            return self.members.iter().find(|member| member.glob.matches(path));
        }

        self.candidates(&Glob::literal(path))
            .into_iter()
            .find(|member| member.glob.matches(path))
    }

    pub fn contains(&self, path: &str) -> bool {
        self.find(path).is_some()
    }

    /// Whether one of the globs of an entry matches.
    pub fn matches_entry(&self, entry: usize, path: &str) -> bool {
        let first = self.members.partition_point(|member| member.entry < entry);
        self.members[first..]
            .iter()
            .take_while(|member| member.entry == entry)
            .any(|member| member.glob.matches(path))
    }

    /// False only if no path of the set matches `glob`.
    pub fn may_meet(&self, glob: &Glob) -> bool {
        self.candidates(glob)
            .iter()
            .any(|member| member.glob.may_meet(glob))
    }

    pub fn has_capitals(&self) -> bool {
        self.members
            .iter()
            .any(|member| member.glob.text().contains(char::is_uppercase))
    }

    /// The set as a file system that ignores letter case sees it.
    pub fn lowercase(&self) -> Self {
        self.members
            .iter()
            .map(|member| SetGlob::new(member.glob.lowercase(), member.entry))
            .collect()
    }

    /// Where the two sets meet outside `excluded`: once for each pair of entries, in the order written.
    ///
    /// An empty list means that no such path exists. An undecided pair of globs is an error only if it leaves that open.
    pub fn intersections(
        &self,
        other: &Self,
        excluded: &[&Self],
        budget: &StepBudget,
    ) -> Result<Vec<Intersection>, (SetGlob, SetGlob)> {
        // Each glob of the smaller set is looked up in the larger.
        let is_swapped = self.members.len() > other.members.len();
        let (few, many) = if is_swapped {
            (other, self)
        } else {
            (self, other)
        };

        let mut found: Vec<Intersection> = Vec::new();
        let mut undecided = None;
        'pairs: for member in &few.members {
            let candidates = many.candidates(&member.glob);
            let is_paid = budget.spend(LOOK_UP_STEPS + candidates.len() / 4).is_ok();

            for candidate in candidates {
                let (ours, theirs) = swap_if(is_swapped, member, candidate);
                if !ours.glob.may_meet(&theirs.glob)
                    || found
                        .iter()
                        .any(|known| known.entries() == (ours.entry, theirs.entry))
                {
                    continue;
                }

                match shared(&ours.glob, &theirs.glob, excluded, budget) {
                    Ok(None) => {}
                    Ok(Some(path)) => found.push(Intersection {
                        ours: ours.clone(),
                        theirs: theirs.clone(),
                        path,
                    }),
                    Err(Undecided) => undecided = undecided.or(Some((ours, theirs))),
                }

                // After one undecided pair, go on only while a first intersection may still turn up.
                let is_futile = undecided.is_some() && (!is_paid || !found.is_empty());
                if is_futile || found.len() == MOST_INTERSECTIONS {
                    break 'pairs;
                }
            }

            if !is_paid && found.is_empty() {
                undecided.get_or_insert(swap_if(is_swapped, member, &many.members[0]));
                break;
            }
        }

        if found.is_empty()
            && let Some((ours, theirs)) = undecided
        {
            return Err((ours.clone(), theirs.clone()));
        }
        found.sort_by_key(Intersection::entries);
        Ok(found)
    }

    /// A path that matches `glob` and is in this set, but in none of `excluded`.
    pub fn intersects(
        &self,
        glob: &Glob,
        excluded: &[&Self],
        budget: &StepBudget,
    ) -> Result<Option<String>, Undecided> {
        for other in self.near(glob, budget)? {
            if let Some(path) = shared(glob, other, excluded, budget)? {
                return Ok(Some(path));
            }
        }

        Ok(None)
    }

    /// A path that matches `glob` and is in none of `sets`.
    pub fn find_outside(
        glob: &Glob,
        sets: &[&Self],
        budget: &StepBudget,
    ) -> Result<Option<String>, Undecided> {
        if let Some(path) = glob.example()
            && !is_excluded(&Glob::literal(&path), sets, budget)?
        {
            return Ok(Some(path));
        }

        shared(glob, glob, sets, budget)
    }

    /// The globs that may meet `glob`.
    fn near(&self, glob: &Glob, budget: &StepBudget) -> Result<Vec<&Glob>, Undecided> {
        let candidates = self.candidates(glob);
        budget.spend(1 + candidates.len() / 4)?;
        Ok(candidates
            .into_iter()
            .map(|member| &*member.glob)
            .filter(|other| other.may_meet(glob))
            .collect())
    }

    /// The globs that may meet `glob`, among some that cannot.
    fn candidates(&self, glob: &Glob) -> Vec<&SetGlob> {
        if self.members.len() < INDEXED_SIZE {
            return self.members.iter().collect();
        }

        let index = self
            .index
            .get_or_init(|| Index::new(self.members.iter().map(|member| &*member.glob)));
        index
            .candidates(glob)
            .into_iter()
            .map(|position| &self.members[position])
            .collect()
    }
}

fn swap_if<T>(is_swapped: bool, a: T, b: T) -> (T, T) {
    if is_swapped { (b, a) } else { (a, b) }
}

/// A readable path that `a` and `b` match, outside `excluded`.
fn shared(
    a: &Glob,
    b: &Glob,
    excluded: &[&PathSet],
    budget: &StepBudget,
) -> Result<Option<String>, Undecided> {
    if let Some(literal) = [a, b].into_iter().find(|glob| glob.is_literal()) {
        let path = literal.text();
        budget.spend(1 + path.len() / 8)?;
        let is_shared = a.accepts(path, budget)? && b.accepts(path, budget)?;
        return Ok((is_shared && !is_excluded(literal, excluded, budget)?).then(|| path.to_owned()));
    }

    budget.spend(1)?;
    if a.diverges_from(b) {
        return Ok(None);
    }

    // Most pairs are settled without the exclusions: they do not meet, or meet at a path that nothing excludes.
    let Some(path) = shared_path(a, b, &[], budget)? else {
        return Ok(None);
    };
    let path = readable_path(a, b, &[], budget).unwrap_or(path);
    if !is_excluded(&Glob::literal(&path), excluded, budget)? {
        return Ok(Some(path));
    }

    shared_despite_exclusions(a, b, excluded, budget)
}

/// The full search, with each exclusion that could matter.
fn shared_despite_exclusions(
    a: &Glob,
    b: &Glob,
    excluded: &[&PathSet],
    budget: &StepBudget,
) -> Result<Option<String>, Undecided> {
    let narrower = if a.prefix().len() >= b.prefix().len() {
        a
    } else {
        b
    };
    let mut exclusions = Vec::new();
    for set in excluded {
        exclusions.extend(set.near(narrower, budget)?);
    }
    exclusions.retain(|glob| glob.may_meet(a) && glob.may_meet(b));

    // Excluding exactly the other's entry is the usual way to end an overlap, and needs no search.
    if exclusions
        .iter()
        .any(|glob| glob.text() == a.text() || glob.text() == b.text())
    {
        return Ok(None);
    }

    let path = shared_path(a, b, &exclusions, budget)?;
    Ok(path.map(|path| readable_path(a, b, &exclusions, budget).unwrap_or(path)))
}

/// Whether one of the sets holds the one path that `literal` matches.
fn is_excluded(
    literal: &Glob,
    excluded: &[&PathSet],
    budget: &StepBudget,
) -> Result<bool, Undecided> {
    for set in excluded {
        for glob in set.near(literal, budget)? {
            if glob.accepts(literal.text(), budget)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
