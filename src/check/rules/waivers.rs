//! A plan's `allow` list.

use super::ownership::{handoff_race, merge_overlap};
use super::reading::unused_allow;
use super::tasks::import_order;
use super::{Context, FORMAT_IGNORES, RatedFinding, Rule, WRITE_OVERLAP, rate_read_error};
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
use crate::base::text::{backticked, same_name};
use crate::plan::Waiver;
use crate::plan::config::Config;
use crate::team::Team;
use crate::team::ownership::out_of_budget;

/// Turns each waived finding into a note, and reports each waiver that did nothing.
pub fn apply(context: &Context<'_>, findings: &mut Vec<RatedFinding>) {
    let mut unused = Vec::new();
    let mut is_waived = vec![false; findings.len()];

    for waiver in &context.team.settings.allow {
        if Rule::find(&waiver.rule).is_some_and(Rule::is_retired) {
            continue;
        }

        let rule = match waivable_rule(context, waiver) {
            Ok(rule) => rule,
            Err(refusal) => {
                unused.push(*refusal);
                continue;
            }
        };

        if context.budget.spend(steps(waiver, findings)).is_err() {
            findings.push(rate_read_error(out_of_budget(waiver.rule.span)));
            break;
        }

        let mut is_used = false;
        for (rated, is_waived) in findings.iter_mut().zip(&mut is_waived) {
            if !*is_waived && rated.rule.id == rule.id && covers(waiver, &rated.finding) {
                waive(rated, waiver);
                *is_waived = true;
                is_used = true;
            }
        }

        let may_be_needed = was_skipped(context, rule)
            || names_another_team(context, waiver)
            || may_serve_another_target(context, rule);
        if !is_used && !may_be_needed {
            unused.push(unused_allow::waives_nothing(waiver));
        }
    }

    unused_allow::RULE.run(context.config, findings, || unused);
}

/// Like [`apply`], for the waivers of two plans. It gives the place of each that covers a finding.
pub fn apply_across(
    context: &Context<'_>,
    waivers: &[Waiver],
    findings: &mut [RatedFinding],
) -> Vec<Span> {
    let mut used = Vec::new();
    let mut is_waived = vec![false; findings.len()];

    for waiver in waivers {
        let Ok(rule) = waivable_rule(context, waiver) else {
            continue;
        };

        // Once the budget is spent, the findings that are left stand.
        if context.budget.spend(steps(waiver, findings) / 8).is_err() {
            break;
        }

        for (rated, is_waived) in findings.iter_mut().zip(&mut is_waived) {
            if rated.rule.id != rule.id || !covers(waiver, &rated.finding) {
                continue;
            }

            used.push(waiver.rule.span);
            if !*is_waived {
                waive(rated, waiver);
                *is_waived = true;
            }
        }
    }

    used.dedup();
    used
}

/// Whether the plan or the config accepts that two owners may write one path at once.
pub fn accepts_race(team: &Team, config: &Config, owners: [&str; 2]) -> bool {
    let race = Finding::default().teammate(owners[0]).teammate(owners[1]);

    let is_waived = |rule: &Rule| {
        let mut waivers = team.settings.allow.iter();
        waivers.any(|waiver| same_name(&waiver.rule, rule.id) && covers(waiver, &race))
    };
    [&WRITE_OVERLAP, &handoff_race::RULE]
        .into_iter()
        .any(|rule| {
            rule.severity(config) < rule.level.severity()
                || (is_waived(rule) && !config.is_unwaivable(rule.id))
        })
}

/// The work of holding a waiver against every finding.
fn steps(waiver: &Waiver, findings: &[RatedFinding]) -> usize {
    findings.len() * (1 + waiver.subjects.len())
}

/// A rule that did not run, for a mistake elsewhere or for want of its flag, may need its waiver again.
fn was_skipped(context: &Context<'_>, rule: &Rule) -> bool {
    let lacks_flag = rule.id == import_order::RULE.id && !context.project.options.reads_imports;
    lacks_flag || context.team.has_invalid_keys()
}

/// `for: billing/api` is for `check --together`, and cannot be missed in one plan alone.
fn names_another_team(context: &Context<'_>, waiver: &Waiver) -> bool {
    let tasks = &context.team.tasks;

    let mut qualified = waiver.subjects.iter().filter(|name| name.contains('/'));
    qualified.any(|name| tasks.iter().all(|task| task.id.value != name.value))
}

/// A waiver that one format has no use for may be what a plain `check`, or another format, needs.
fn may_serve_another_target(context: &Context<'_>, rule: &Rule) -> bool {
    let team = context.team;
    if !team.target.is_chosen {
        return rule.id == FORMAT_IGNORES.id;
    }

    let is_about_overlap = [WRITE_OVERLAP.id, merge_overlap::RULE.id].contains(&rule.id);
    let asks_for_worktree = team
        .teammates
        .iter()
        .any(|it| it.launch.isolation.is_some());
    rule.is_about_target() || (is_about_overlap && asks_for_worktree)
}

/// The waiver's rule, or the finding that says why a plan cannot waive it.
fn waivable_rule(context: &Context<'_>, waiver: &Waiver) -> Result<&'static Rule, Box<Finding>> {
    let rule = Rule::find(&waiver.rule).ok_or_else(|| unused_allow::unknown(waiver))?;

    let reason = if rule.is_fixed() || rule.id == unused_allow::RULE.id {
        "the rule is fixed"
    } else if context.config.is_unwaivable(rule.id) {
        "only `unwaivable` in `teamplan.toml` can permit that"
    } else {
        return Ok(rule);
    };
    Err(unused_allow::forbidden(waiver, reason).into())
}

/// `for: [api, qa]` covers findings between those two and no third; `for: api` covers any that involve `api`.
fn covers(waiver: &Waiver, finding: &Finding) -> bool {
    let subjects = waiver.subjects.iter().map(|subject| &subject.value);
    let teammates = finding.teammates.iter();

    let all_involved = is_subset(subjects.clone(), teammates.clone());
    let all_listed = !finding.teammates.is_empty() && is_subset(teammates, subjects.clone());
    let names_a_task = subjects.clone().any(|name| finding.tasks.contains(name));

    all_involved || all_listed || names_a_task
}

/// Whether each of `names` is among `others`, in any letter case.
fn is_subset<'a>(
    mut names: impl Iterator<Item = &'a String>,
    others: impl Iterator<Item = &'a String> + Clone,
) -> bool {
    names.all(|name| others.clone().any(|other| other.eq_ignore_ascii_case(name)))
}

fn waive(rated: &mut RatedFinding, waiver: &Waiver) {
    rated.severity = Severity::Note;

    let rule = backticked(rated.rule.id);
    let finding = &mut rated.finding;
    finding.message = format!("waived: {}", finding.message);
    finding.help = Some(format!("the plan allows {rule}: {}", waiver.reason));
    finding.fix = None;

    let place = (waiver.rule.span, "waived here".to_owned());
    finding.related.push(place);
}
