//! What the rules say of two teams that run at once. The context holds their joint ownership, and the first team.

use super::ownership::{
    ambiguous_path, case_collision, merge_overlap, numbered_files, write_overlap,
};
use super::{Context, RatedFinding, Rule, waivers};
use crate::base::finding::{Finding, Severity};
use crate::base::source::{Span, Spanned};
use crate::base::text::{backticked, backticked_list};
use crate::plan::Waiver;
use crate::team::Teammate;
use crate::team::ownership::PlanSide;

/// The rules about a pair of owners that no task edge joins.
const RULES: [&Rule; 5] = [
    &write_overlap::RULE,
    &merge_overlap::RULE,
    &case_collision::RULE,
    &ambiguous_path::RULE,
    &numbered_files::RULE,
];

/// The findings, and the place of each waiver that covers one.
pub fn check(context: &Context<'_>, parties: &[PlanSide<'_>; 2]) -> (Vec<RatedFinding>, Vec<Span>) {
    let mut judged = super::run(context, RULES);
    if let Some(severity) = write_overlap::RULE.severity(context.config) {
        judged.extend(
            shared_journals(context, parties)
                .map(|finding| write_overlap::RULE.judge(severity, finding)),
        );
    }
    let allowed = parties.iter().flat_map(|party| {
        party
            .team
            .settings
            .allow
            .iter()
            .map(|waiver| qualified(waiver, party))
    });
    let used = waivers::apply_across(context, allowed, &mut judged);
    for RatedFinding { finding, .. } in &mut judged {
        // A fix knows only one plan.
        finding.fix = None;
        for name in &mut finding.teammates {
            name.drain(..name.rfind('/').map_or(0, |slash| slash + 1));
        }
    }
    (judged, used)
}

/// A journal is named after its teammate alone. Only notes are at stake, so this is no error.
fn shared_journals<'a>(
    context: &'a Context<'_>,
    [first, second]: &'a [PlanSide<'_>; 2],
) -> impl Iterator<Item = Finding> {
    let journal = |teammate: &Teammate| {
        teammate
            .journal()
            .filter(|_| !teammate.tasks.is_empty() && !teammate.is_isolated(context.client))
    };
    second.team.teammates.iter().filter_map(move |theirs| {
        let ours = &first.team.teammates[first.team.teammate(&theirs.name)?];
        let path = journal(ours).and(journal(theirs))?;
        let names = [first.qualify(&ours.name), second.qualify(&theirs.name)];
        let message = format!(
            "{} both keep their journal in {}",
            backticked_list(&names, "and"),
            backticked(&path)
        );
        let finding = Finding::new(second.place(theirs.name.span), message)
            .label("this name")
            .related(first.place(ours.name.span), "the same name")
            .help("rename one of them");
        Some(
            finding
                .teammate(&names[0])
                .teammate(&names[1])
                .witness(path)
                .at_most(Severity::Warning),
        )
    })
}

/// In `for`, a bare name is the plan's own teammate, and never its namesake in the other team.
fn qualified(waiver: &Waiver, party: &PlanSide<'_>) -> Waiver {
    let subject = |name: &Spanned<String>| {
        name.span.holding(if name.contains('/') {
            name.value.clone()
        } else {
            party.qualify(name)
        })
    };
    Waiver {
        rule: party
            .place(waiver.rule.span)
            .holding(waiver.rule.value.clone()),
        reason: waiver.reason.clone(),
        subjects: waiver.subjects.iter().map(subject).collect(),
    }
}
