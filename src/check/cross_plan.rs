//! Compares plans with each other, as teams that run at once.

use std::cmp::Reverse;

use super::ResolvedPlan;
use super::project::Project;
use super::report::{Diagnostic, Report, SourceFile};
use super::rules::{self, UNUSED_ALLOW};
use crate::base::source::Span;
use crate::paths::StepBudget;
use crate::team::ownership::{Ownership, PlanSide};

/// Adds what each pair of plans in one repository shares to their reports. Each report comes from the project at its
/// position.
pub fn compare(projects: &[Project], reports: &mut [Report]) {
    // A report keeps its team only if the plan has no error, and one error should not hide another.
    let mut plans = Vec::new();
    for (position, (project, report)) in projects.iter().zip(&*reports).enumerate() {
        if let Some(plan) = project.resolve(&report.source, &mut Vec::new()) {
            plans.push((position, plan));
        }
    }

    for (count, (later, second)) in plans.iter().enumerate() {
        for (earlier, first) in &plans[..count] {
            if first.project.repo.root() == second.project.repo.root() {
                let pair = reports.get_disjoint_mut([*earlier, *later]);
                compare_pair([first, second], pair.expect("the positions differ"));
            }
        }
    }

    for report in reports {
        report
            .diagnostics
            .sort_by_key(|found| (found.place.span.start(), Reverse(found.severity)));
    }
}

fn compare_pair([first, second]: [&ResolvedPlan; 2], mut reports: [&mut Report; 2]) {
    // Spans count on from the first plan's text into the second's.
    let offset = first.source.text().len() + 1;
    let sides = [side(first, second, 0), side(second, first, offset)];
    let files = [source_file(first, 0), source_file(second, offset)];

    let project = &first.project;
    let ownership = Ownership::joint(&sides);
    let budget = StepBudget::default();
    let mut undecided = Vec::new();
    let overlaps = ownership.overlaps(&first.team, &budget, &mut undecided);

    let mut context = rules::Context::new(project, &first.team, &ownership, &overlaps, &budget);
    context.is_about_run |= second.team.is_meant_for_run();
    let (findings, used_waivers) = rules::cross_plan::check(&context, &sides);

    for (side, report) in sides.iter().zip(&mut reports) {
        forget_unused_waivers(report, side, &used_waivers);
    }

    let undecided = undecided.into_iter().map(rules::rate_read_error);
    for rated in undecided.chain(findings) {
        let is_in_second = rated.finding.span.start() >= offset;
        let report = &mut reports[usize::from(is_in_second)];
        report.diagnostics.push(Diagnostic::new(&files, rated));
    }
}

/// A plan goes by its team's name or, where that would not tell the two apart, by its file's.
fn side<'a>(plan: &'a ResolvedPlan, other: &ResolvedPlan, offset: usize) -> PlanSide<'a> {
    let team = &plan.team;
    let is_distinct = !team.name.is_empty() && !team.name.eq_ignore_ascii_case(&other.team.name);
    let name = if is_distinct {
        &team.name
    } else {
        plan.source.name()
    };

    PlanSide {
        name,
        team,
        ownership: &plan.ownership,
        offset,
    }
}

fn source_file(plan: &ResolvedPlan, offset: usize) -> SourceFile<'_> {
    let pattern = plan.team.pattern.as_ref();

    SourceFile {
        source: &plan.source,
        pattern: pattern.map(|pattern| pattern.id.as_str()),
        offset,
    }
}

/// Takes back `unused-allow` for each waiver that has found its use between the two plans.
fn forget_unused_waivers(report: &mut Report, side: &PlanSide<'_>, used: &[Span]) {
    report.diagnostics.retain(|found| {
        found.rule != UNUSED_ALLOW.id || !used.contains(&side.place(found.place.span))
    });
}
