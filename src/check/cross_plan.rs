//! Compares plans with each other, as teams that run at once.

use std::cmp::Reverse;

use super::ResolvedPlan;
use super::project::Project;
use super::report::{Diagnostic, Report, SourceFile};
use super::rules::{self, UNUSED_ALLOW};
use crate::paths::Budget;
use crate::team::ownership::{Ownership, PlanSide};

/// Adds what each pair of plans in one repository shares to their reports. Each report comes from the project at its
/// position.
pub fn compare(projects: &[Project], reports: &mut [Report]) {
    // A report keeps its team only if the plan has no error, and one error should not hide another.
    let resolve =
        |(project, report): (&Project, &Report)| project.resolve(&report.source, &mut Vec::new());
    let plans: Vec<Option<ResolvedPlan>> = projects.iter().zip(&*reports).map(resolve).collect();
    let readable = || {
        plans
            .iter()
            .enumerate()
            .filter_map(|(at, plan)| Some((at, plan.as_ref()?)))
    };
    for (later, second) in readable() {
        for (earlier, first) in readable().take_while(|(earlier, _)| *earlier < later) {
            if first.project.repo.root() == second.project.repo.root() {
                compare_pair(
                    [first, second],
                    reports
                        .get_disjoint_mut([earlier, later])
                        .expect("they are two"),
                );
            }
        }
    }
    for report in reports {
        report
            .diagnostics
            .sort_by_key(|found| (found.place.span.start(), Reverse(found.severity)));
    }
}

fn compare_pair(plans: [&ResolvedPlan; 2], mut reports: [&mut Report; 2]) {
    let offsets = [0, plans[0].source.text().len() + 1];
    let is_named_apart = !plans[0].team.name.eq_ignore_ascii_case(&plans[1].team.name);
    let parties = [0, 1].map(|at| {
        let ResolvedPlan {
            source,
            team,
            ownership,
            ..
        } = plans[at];
        let name = if is_named_apart && !team.name.is_empty() {
            &team.name
        } else {
            source.name()
        };
        PlanSide {
            name,
            team,
            ownership,
            offset: offsets[at],
        }
    });
    let homes = [0, 1].map(|at| SourceFile {
        source: &plans[at].source,
        pattern: plans[at]
            .team
            .pattern
            .as_ref()
            .map(|pattern| pattern.id.as_str()),
        offset: offsets[at],
    });

    let ResolvedPlan { project, team, .. } = plans[0];
    let (ownership, budget, mut undecided) = (
        Ownership::joint(&parties, &project.client),
        Budget::default(),
        Vec::new(),
    );
    let overlaps = ownership.overlaps(team, &project.client, &budget, &mut undecided);
    let context = rules::Context {
        team,
        ownership: &ownership,
        overlaps: &overlaps,
        client: &project.client,
        config: &project.config,
        repo: &project.repo,
        plan_folder: "",
        budget: &budget,
        advice_budget: Budget::default(),
        walked: 0.into(),
    };
    let (judged, used_waivers) = rules::cross_plan::check(&context, &parties);

    for (party, report) in parties.iter().zip(&mut reports) {
        let is_needed = |found: &Diagnostic| used_waivers.contains(&party.place(found.place.span));
        report
            .diagnostics
            .retain(|found| found.rule != UNUSED_ALLOW.id || !is_needed(found));
    }
    for judged in undecided
        .into_iter()
        .map(rules::rate_read_error)
        .chain(judged)
    {
        let report = &mut reports[usize::from(judged.finding.span.start() >= offsets[1])];
        report.diagnostics.push(Diagnostic::new(&homes, judged));
    }
}
