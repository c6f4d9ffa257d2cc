//! Fits a pattern's roles to a repository, so that no two may write one path.

use std::cmp::Reverse;

use super::by_name;
use super::entry::{DraftEntry, Shape, any_holds, outermost};
use super::features::Feature;
use super::input::PlanningInput;
use super::layouts::KNOWN;
use super::work::Work;
use crate::paths::split_last;
use crate::plan::enums::RepoArea;
use crate::plan::patterns::{Pattern, Role};
use crate::plan::profile::{is_reserved, name_from};

/// Past this many files that no role fits, their folders are handed out in place of each one.
const MOST_LOOSE_FILES: usize = 8;

/// One teammate of a split.
pub struct DraftTeammate<'a> {
    pub name: String,
    pub role: Option<&'a Role>,
    pub is_feature: bool,
    pub claims: Vec<DraftEntry>,
    /// What is taken out of its claims, and for whom.
    pub carved: Vec<(DraftEntry, String)>,
    /// Whether the repository, or the work if that is known, has anything for it.
    is_needed: bool,
}

pub fn fit<'a>(pattern: &'a Pattern, situation: &PlanningInput) -> Vec<DraftTeammate<'a>> {
    let mut features = situation.features.iter();
    let mut seats: Vec<DraftTeammate<'_>> = Vec::new();
    for role in &pattern.roles {
        let feature = role
            .fits
            .contains(&RepoArea::Feature)
            .then(|| features.next())
            .flatten();
        seats.push(DraftTeammate::for_role(role, feature, situation, &seats));
    }
    let wanted = situation.headcount();
    if wanted.is_some() && seats.iter().any(|seat| seat.is_feature) {
        for feature in features.take(pattern.size.max) {
            seats.push(DraftTeammate::for_feature(feature, None, situation, &seats));
        }
    }
    let room = wanted.map_or(situation.project.config.max_teammates, |wanted| wanted.max);
    let size = seats
        .iter()
        .filter(|seat| seat.is_needed)
        .count()
        .min(room)
        .clamp(pattern.size.min, pattern.size.max);
    while seats.len() > size {
        let worth = |seat: &DraftTeammate<'_>| {
            (
                seat.is_needed,
                seat.role.is_some_and(|role| !role.optional),
                seat.writes(),
            )
        };
        let least = (0..seats.len()).min_by_key(|&at| (worth(&seats[at]), Reverse(at)));
        seats.remove(least.unwrap_or(0));
    }
    // A teammate without a role gets a task that waits on nothing, which an order rule would object to.
    if pattern.order.is_empty() {
        reseat_the_idle(&mut seats, situation);
    }
    hand_out_loose_files(&mut seats, situation);
    carve(&mut seats);
    seats
}

impl<'a> DraftTeammate<'a> {
    fn for_role(
        role: &'a Role,
        feature: Option<&Feature>,
        situation: &PlanningInput,
        others: &[Self],
    ) -> Self {
        if let Some(feature) = feature {
            return Self::for_feature(feature, Some(role), situation, others);
        }
        let is_free = |claim: &DraftEntry| {
            others
                .iter()
                .flat_map(|seat| &seat.claims)
                .all(|other| other.text() != claim.text())
        };
        let found = role
            .fits
            .iter()
            .flat_map(|&part| situation.survey.part(part))
            .filter(|claim| is_free(claim));
        let mut claims = outermost(found.cloned().collect());
        // The tests and pages of a change are often yet to be written, so their owners get every place for them.
        let follows_code = role
            .fits
            .iter()
            .any(|part| matches!(part, RepoArea::Tests | RepoArea::Docs));
        if !follows_code && claims.iter().any(|claim| claim.touches(&situation.files)) {
            claims.retain(|claim| claim.touches(&situation.files));
        }
        let is_touched =
            !claims.is_empty() && role.fits.iter().any(|&part| situation.touches(part));
        // A README is no place for a manual, nor is some deep folder of fixtures for tests.
        let is_stray = |claim: &DraftEntry| match claim.shape {
            Shape::Folder => claim.base.matches('/').count() > 1,
            shape => shape == Shape::File,
        };
        if claims.iter().all(|claim| follows_code && is_stray(claim)) {
            let own = role
                .exclusive_write
                .iter()
                .filter(|entry| !entry.negated)
                .flat_map(|entry| &entry.globs);
            let guess = (!role.fits.is_empty())
                .then_some("no folder here fits the role, so this is the pattern's path");
            let own = own.map(|glob| {
                match glob.is_literal() && !situation.survey.files.under(glob.text()).is_empty() {
                    true => DraftEntry::folder(glob.text()),
                    false => DraftEntry::of(glob),
                }
            });
            claims.splice(
                ..0,
                own.filter(is_free)
                    .map(|claim| guess.into_iter().fold(claim, DraftEntry::guessed)),
            );
        }
        // Not every piece of work has a frontend or a database, but each has code, and as many areas as the user says.
        let is_assured = |part: &RepoArea| match part {
            RepoArea::Feature => {
                situation.work.is_anywhere() && situation.sizing.work_areas.is_some()
            }
            _ => {
                matches!(part, RepoArea::Code | RepoArea::Tests | RepoArea::Docs)
                    || situation.survey.sources.all().is_empty()
            }
        };
        let is_needed = is_touched || (!role.optional && role.fits.iter().all(is_assured));
        Self {
            name: role.name.clone(),
            role: Some(role),
            is_feature: false,
            claims,
            carved: Vec::new(),
            is_needed,
        }
    }

    /// It is named after the feature, or after its path where that name is taken.
    fn for_feature(
        feature: &Feature,
        role: Option<&'a Role>,
        situation: &PlanningInput,
        others: &[Self],
    ) -> Self {
        let names = [&feature.name, feature.path()]
            .into_iter()
            .filter_map(name_from);
        let is_free = |name: &String| {
            !is_reserved(name)
                && others
                    .iter()
                    .all(|seat| !seat.name.eq_ignore_ascii_case(name))
        };
        let name = names
            .chain((others.len() + 1..).map(|number| format!("feature-{number}")))
            .find(is_free);
        let mut claims = feature.claims.clone();
        claims[0].guess = situation
            .work
            .is_anywhere()
            .then_some("one of the largest; put your own feature here");
        Self {
            name: name.unwrap_or_default(),
            role,
            is_feature: true,
            claims,
            carved: Vec::new(),
            is_needed: true,
        }
    }

    pub fn writes(&self) -> bool {
        !self.claims.is_empty()
    }

    /// Whether its paths are the pattern's own, and so are not written in the plan.
    pub fn is_fixed(&self) -> bool {
        self.role.is_some_and(|role| role.fits.is_empty())
    }

    pub fn entries(&self) -> Vec<String> {
        if let Some(role) = self.role.filter(|_| self.is_fixed()) {
            return role
                .exclusive_write
                .iter()
                .map(|entry| entry.text.clone())
                .collect();
        }
        let carved = self
            .carved
            .iter()
            .map(|(claim, _)| format!("!{}", claim.text()));
        self.claims
            .iter()
            .map(|claim| claim.text().to_owned())
            .chain(carved)
            .collect()
    }

    /// Of two claims that meet, the one with the higher rank keeps what they share.
    fn rank(&self, claim: &DraftEntry) -> impl Ord + Copy + use<> {
        let fits = |part| self.role.is_some_and(|role| role.fits.contains(&part));
        let is_particular = claim.shape == Shape::File;
        (
            self.is_fixed(),
            is_particular,
            fits(RepoArea::Docs),
            fits(RepoArea::Tests),
            claim.shape,
            claim.base.len(),
        )
    }
}

/// A role that is only there to make up the pattern's size gives way to a feature, or a file of the work.
fn reseat_the_idle(seats: &mut [DraftTeammate<'_>], situation: &PlanningInput) {
    for at in 0..seats.len() {
        if seats[at].is_needed || seats[at].is_fixed() {
            continue;
        }
        let others = seats
            .iter()
            .filter(|seat| seat.is_needed || seat.is_fixed());
        let taken: Vec<DraftEntry> = others.flat_map(|seat| &seat.claims).cloned().collect();
        let is_free = |claim: &DraftEntry| !taken.iter().any(|other| other.covers(claim));
        let is_loose = |file: &&String| KNOWN.is_source(file) && !any_holds(&taken, file);
        let loose = situation
            .files
            .iter()
            .find(is_loose)
            .map(|file| by_name::feature(vec![file], &situation.survey));
        if let Some(feature) = situation
            .features
            .iter()
            .chain(&loose)
            .find(|feature| feature.claims.iter().all(is_free))
        {
            seats[at] = DraftTeammate::for_feature(feature, None, situation, seats);
            seats[at].claims[0].guess =
                Some("too few of the pattern's roles fit, so this area has a seat");
        }
    }
}

/// Each file of the work that no role fits goes to the teammate whose paths are nearest.
fn hand_out_loose_files(seats: &mut [DraftTeammate<'_>], situation: &PlanningInput) {
    let manifests = situation.survey.manifests();
    let is_loose = |file: &&String| {
        !manifests.contains(&file.as_str())
            && seats.iter().all(|seat| !any_holds(&seat.claims, file))
    };
    let loose: Vec<&String> = situation.files.iter().filter(is_loose).collect();
    let claim_for = |file: &&String| match split_last(file).0 {
        folder if Work::is_seed(file) => DraftEntry::folder(folder),
        folder if loose.len() > MOST_LOOSE_FILES && !folder.is_empty() => {
            let feature = situation
                .features
                .iter()
                .flat_map(|feature| &feature.claims)
                .find(|claim| claim.holds(file));
            feature
                .cloned()
                .unwrap_or_else(|| DraftEntry::folder(folder))
        }
        _ => DraftEntry::file(file),
    };
    let mut claims: Vec<DraftEntry> = loose.iter().map(claim_for).collect();
    claims.dedup_by(|later, earlier| earlier.covers(later));
    for claim in outermost(claims) {
        let nearness = |seat: &DraftTeammate<'_>| {
            let shared = |other: &DraftEntry| {
                other
                    .base
                    .split('/')
                    .zip(claim.base.split('/'))
                    .take_while(|(a, b)| a == b)
                    .count()
            };
            (
                claim.base.contains(&seat.name),
                seat.claims.iter().map(shared).max(),
                Reverse(seat.claims.len()),
            )
        };
        let writers = seats
            .iter_mut()
            .rev()
            .filter(|seat| seat.writes() && !seat.is_fixed());
        if let Some(seat) = writers.max_by_key(|seat| nearness(seat)) {
            seat.claims
                .push(claim.guessed("the work touches it, and no role fits it"));
        }
    }
}

/// Wherever two teammates' claims meet, one of the two is taken out of the other teammate's set.
fn carve(seats: &mut [DraftTeammate<'_>]) {
    let ranked = seats.iter().enumerate().flat_map(|(at, seat)| {
        seat.claims
            .iter()
            .map(move |claim| ((seat.rank(claim), Reverse(at)), at, claim.clone()))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|(rank, ..)| *rank);
    for (position, (_, loser, lost)) in ranked.iter().enumerate() {
        for (_, winner, won) in ranked[position + 1..]
            .iter()
            .filter(|(_, winner, _)| winner != loser)
        {
            let has_carved = |seat: usize, claim: &DraftEntry| {
                seats[seat]
                    .carved
                    .iter()
                    .any(|(gone, _)| gone.covers(claim))
            };
            if lost.meets(won) && !has_carved(*loser, won) && !has_carved(*winner, lost) {
                let owner = seats[*winner].name.clone();
                seats[*loser].carved.push((won.clone(), owner));
            }
        }
    }
    for seat in seats {
        seat.carved.sort_by(|(a, _), (b, _)| a.text().cmp(b.text()));
    }
}
