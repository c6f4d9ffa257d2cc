//! Fits a pattern's roles to a repository's layout, so that no two may write one path.

mod exclusions;
mod loose_files;
mod member;
mod tasks;

use std::cmp::Reverse;

use super::entry::{DraftEntry, any_holds};
use super::features::Feature;
use super::input::PlanningInput;
use super::layouts::KNOWN;
use crate::author::draft::Draft;
use crate::base::text::backticked_list;
use crate::plan::enums::RepoArea;
use crate::plan::patterns::Pattern;
use member::Member;

/// The teammates and tasks of a plan, and comments on what the split leaves out.
pub fn draft(pattern: &Pattern, input: &PlanningInput) -> Draft {
    let members = fit(pattern, input);
    Draft {
        teammates: members.iter().map(Member::to_teammate).collect(),
        tasks: tasks::of_members(&members, pattern, input),
        closing_notes: left_out(&members, pattern, input),
        ..Draft::default()
    }
}

fn left_out(members: &[Member<'_>], pattern: &Pattern, input: &PlanningInput) -> Vec<String> {
    let staffed = Vec::from_iter(members.iter().filter_map(|member| member.role));
    let mut roles: Vec<&str> = pattern.roles.iter().map(|role| &*role.name).collect();
    roles.retain(|name| staffed.iter().all(|role| role.name != *name));

    let owned: Vec<&DraftEntry> = members.iter().flat_map(|member| &member.entries).collect();
    let unowned: Vec<String> = input
        .survey
        .top_folders()
        .filter(|folder| !owned.iter().any(|entry| entry.covers(folder)))
        .map(|folder| format!("{}/", folder.base))
        .collect();

    let mut notes = Vec::new();
    if !roles.is_empty() {
        let roles = backticked_list(roles, "and");
        notes.push(format!("Left out, for want of work or of room: {roles}."));
    }
    if !unowned.is_empty() {
        let folders = backticked_list(unowned, "and");
        notes.push(format!("Files that no teammate owns remain in {folders}."));
    }
    notes
}

fn fit<'a>(pattern: &'a Pattern, input: &PlanningInput) -> Vec<Member<'a>> {
    let mut members = candidates(pattern, input);
    trim_to_size(&mut members, pattern, input);

    // A teammate without a role gets a task that waits on nothing, which an order rule would object to.
    if pattern.order.is_empty() {
        replace_idle_roles(&mut members, input);
    }

    loose_files::hand_out(&mut members, input);
    exclusions::separate(&mut members);
    members
}

/// One for each role and, where roles take features and the work has a size, for some further features.
fn candidates<'a>(pattern: &'a Pattern, input: &PlanningInput) -> Vec<Member<'a>> {
    let mut features = input.features.iter();
    let mut members = Vec::new();
    for role in &pattern.roles {
        if role.fits.contains(&RepoArea::Feature)
            && let Some(feature) = features.next()
        {
            members.push(Member::for_feature(feature, Some(role), input, &members));
        } else {
            members.push(Member::for_role(role, input, &members));
        }
    }

    if input.headcount().is_some() && members.iter().any(|member| member.is_feature) {
        for feature in features.take(pattern.size.max) {
            members.push(Member::for_feature(feature, None, input, &members));
        }
    }
    members
}

/// Drops the least useful, and of those the last, until the team fits the headcount and the pattern.
fn trim_to_size(members: &mut Vec<Member<'_>>, pattern: &Pattern, input: &PlanningInput) {
    let most = input.project.config.max_teammates;
    let room = input.headcount().map_or(most, |wanted| wanted.max);
    let needed = members.iter().filter(|member| member.is_needed).count();
    let size = needed.min(room).clamp(pattern.size.min, pattern.size.max);

    while members.len() > size {
        let least = (0..members.len()).min_by_key(|&at| (members[at].usefulness(), Reverse(at)));
        members.remove(least.unwrap_or(0));
    }
}

/// A role that is only there to make up the pattern's size gives way to a feature, or to a file of the work.
fn replace_idle_roles(members: &mut [Member<'_>], input: &PlanningInput) {
    for at in 0..members.len() {
        if !members[at].is_idle() {
            continue;
        }

        let taken: Vec<DraftEntry> = members
            .iter()
            .filter(|member| !member.is_idle())
            .flat_map(|member| member.entries.clone())
            .collect();
        let loose_file = input
            .files
            .iter()
            .find(|file| KNOWN.is_source(file) && !any_holds(&taken, file))
            .map(|file| Feature::of_file(file, &input.survey));
        let free_feature = input.features.iter().chain(&loose_file).find(|feature| {
            let mut entries = feature.entries.iter();
            entries.all(|entry| !taken.iter().any(|other| other.covers(entry)))
        });

        if let Some(feature) = free_feature {
            members[at] = Member::for_feature(feature, None, input, members);
            members[at].entries[0].guess =
                Some("too few of the pattern's roles fit, so this area has a seat");
        }
    }
}
