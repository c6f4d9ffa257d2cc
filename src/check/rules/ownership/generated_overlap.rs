use super::pair_finding;
use crate::base::finding::{Finding, Severity};
use crate::base::text::{backticked, backticked_list};
use crate::check::rules::{Context, Rule, RuleKind, add_edge};
use crate::plan::config::Level;
use crate::team::ownership::{GeneratedOverlap, Relation, SharedFile};

pub const RULE: Rule = Rule {
    id: "generated-overlap",
    level: Level::Note,
    summary: "a `generated` path that two owners, or two unordered tasks, both name",
    docs: "\
`generated` exempts the path from `write-overlap`, so the guard keeps the two apart: it lets an owner edit the path only
if all its tasks are in order with those of every other owner of it. A tool that either of them runs can still rewrite the
path. Under a lead, two such tools can undo each other's work. In a run their changes can conflict, and the conflict
stands unless `setup` writes the file anew.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let overlaps = context.generated_overlaps;
    let mut findings: Vec<Finding> = overlaps.iter().map(|it| of_owners(context, it)).collect();

    // Nothing rests on this note, so a search that runs out of work gives none.
    let ownership = context.ownership;
    let shared = ownership.shared_files(context.team, context.repo, &context.advice_budget);
    for file in shared.unwrap_or_default() {
        if overlaps.iter().all(|it| it.intersection.path != file.path) {
            findings.push(of_tasks(context, &file));
        }
    }
    findings
}

/// For two plans. Each guard knows only its own, so neither can withhold the path from its owner.
pub fn across_plans(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let ownership = context.ownership;
    let overlaps = ownership.generated_overlaps(context.team, context.budget, &mut findings);

    for overlap in &overlaps {
        if context
            .relation(overlap.owners)
            .is_ok_and(Relation::is_unsafe)
        {
            let finding = of_owners(context, overlap)
                .help("each team's guard would let its owner edit it; leave it out of one `exclusive_write`")
                .at_most(Severity::Warning);
            findings.push(finding);
        }
    }
    findings
}

fn of_owners(context: &Context<'_>, overlap: &GeneratedOverlap) -> Finding {
    let sets = overlap.owners.map(|owner| &context.ownership.sets[owner]);
    let path = &overlap.intersection.path;

    let message = format!(
        "{} both have {}, which is generated",
        backticked_list(sets.map(|set| &set.name), "and"),
        backticked(path)
    );
    let help = if overlap.is_ordered {
        "nothing to mend: their tasks are in order, so one writes only after the other"
    } else {
        "they may work at once, so the guard leaves it to their tools; to have it edited by hand, give it one owner"
    };

    pair_finding(sets, &overlap.intersection, message)
        .witness(path)
        .help(help)
}

fn of_tasks(context: &Context<'_>, file: &SharedFile) -> Finding {
    let [(earlier, earlier_entry), (later, later_entry)] = file.tasks;
    let edge = add_edge(&context.team.tasks[earlier], &context.team.tasks[later]);
    let earlier = &context.team.tasks[earlier].id.value;
    let later = &context.team.tasks[later].id.value;

    let message = format!(
        "tasks {} may run at once, and both change {}, which is generated",
        backticked_list([earlier, later], "and"),
        backticked(&file.path)
    );
    let risk = if context.is_about_run {
        "`setup` cannot write it anew after a conflict"
    } else {
        "their tools could undo each other's work"
    };

    Finding::new(later_entry, message)
        .label(format!("{} changes this", backticked(later)))
        .related(
            earlier_entry,
            format!("{} changes this", backticked(earlier)),
        )
        .task(earlier)
        .task(later)
        .witness(&file.path)
        .help(format!("if {risk}, {edge}"))
}
