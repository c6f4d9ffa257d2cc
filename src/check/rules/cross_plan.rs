//! What the rules say of two teams that run at once. The context holds their joint ownership, and the first team.

use super::ownership::{
    ambiguous_path, case_collision, generated_overlap, merge_overlap, numbered_files, write_overlap,
};
use super::{Context, RatedFinding, Rule, waivers};
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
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
pub fn check(context: &Context<'_>, sides: &[PlanSide<'_>; 2]) -> (Vec<RatedFinding>, Vec<Span>) {
    let mut findings = super::run(context, RULES);
    let mut journals = Vec::new();
    write_overlap::RULE.run(context.config, &mut journals, || shared_journals(sides));
    write_overlap::RULE.run(context.config, &mut findings, || {
        generated_overlap::across_plans(context)
    });

    let mut allowed = Vec::new();
    for side in sides {
        let own = side.team.settings.allow.iter();
        allowed.extend(own.map(|waiver| qualified(waiver, side)));
    }
    let mut used = waivers::apply_across(context, &allowed, &mut findings);

    // A run keeps its journals apart from every other team's. Their waivers still count, as leads can take the plans too.
    used.extend(waivers::apply_across(context, &allowed, &mut journals));
    if !sides.iter().any(|side| side.team.target.is_headless()) {
        findings.extend(journals);
    }

    for RatedFinding { finding, .. } in &mut findings {
        // A fix knows only one plan.
        finding.fix = None;

        for name in &mut finding.teammates {
            if let Some(slash) = name.rfind('/') {
                name.drain(..=slash);
            }
        }
    }
    (findings, used)
}

/// A journal is named after its teammate alone. Only notes are at stake, so this is no error.
fn shared_journals([first, second]: &[PlanSide<'_>; 2]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for theirs in &second.team.teammates {
        let Some(namesake) = first.team.teammate(&theirs.name) else {
            continue;
        };
        let ours = &first.team.teammates[namesake];
        let Some(path) = journal_in_use(ours).and(journal_in_use(theirs)) else {
            continue;
        };

        let names = [first.qualify(&ours.name), second.qualify(&theirs.name)];
        let message = format!(
            "{} both keep their journal in {}",
            backticked_list(&names, "and"),
            backticked(&path)
        );
        let finding = Finding::new(second.place(theirs.name.span), message)
            .label("this name")
            .related(first.place(ours.name.span), "the same name")
            .help("rename one of them")
            .teammate(&names[0])
            .teammate(&names[1])
            .witness(path)
            .at_most(Severity::Warning);
        findings.push(finding);
    }
    findings
}

/// The teammate's journal, if under a lead it writes one in the user's checkout.
fn journal_in_use(teammate: &Teammate) -> Option<String> {
    if teammate.tasks.is_empty() || teammate.is_isolated() {
        return None;
    }
    teammate.journal()
}

/// In `for`, a bare name is the plan's own teammate, and never its namesake in the other team.
fn qualified(waiver: &Waiver, side: &PlanSide<'_>) -> Waiver {
    let mut joint = waiver.clone();
    joint.rule.span = side.place(waiver.rule.span);

    for subject in &mut joint.subjects {
        if !subject.contains('/') {
            subject.value = side.qualify(subject);
        }
    }
    joint
}
