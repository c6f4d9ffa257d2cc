//! A plan's `allow` list.

use super::reading::unused_allow;
use super::{Context, RatedFinding, Rule};
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::plan::Waiver;

/// Turns each waived finding into a note, and reports each waiver that did nothing.
pub fn apply(context: &Context<'_>, judged: &mut Vec<RatedFinding>) {
    let mut idle = Vec::new();
    let mut is_waived = vec![false; judged.len()];
    for waiver in &context.team.settings.allow {
        let rule = match waivable(context, waiver) {
            Ok(rule) => rule,
            Err(finding) => {
                idle.push(*finding);
                continue;
            }
        };
        if context
            .budget
            .spend(judged.len() * (1 + waiver.subjects.len()))
            .is_err()
        {
            judged.push(super::rate_read_error(
                crate::team::ownership::out_of_budget(waiver.rule.span),
            ));
            break;
        }
        let mut is_used = false;
        for (judged, is_waived) in judged.iter_mut().zip(&mut is_waived) {
            if !*is_waived && judged.rule.id == rule.id && covers(waiver, &judged.finding) {
                (*is_waived, is_used) = (true, true);
                waive(judged, waiver);
            }
        }
        // A rule that was skipped for a mistake elsewhere may need its waiver again.
        if !is_used && !context.team.has_invalid_keys() && !names_another_team(context, waiver) {
            idle.push(unused_allow::waives_nothing(waiver));
        }
    }
    let rule = &unused_allow::RULE;
    if let Some(severity) = rule.severity(context.config) {
        judged.extend(
            idle.into_iter()
                .map(|finding| rule.judge(severity, finding)),
        );
    }
}

/// Like [`apply`], for the waivers of two plans. It gives the place of each that covers a finding.
pub fn apply_across(
    context: &Context<'_>,
    waivers: impl Iterator<Item = Waiver>,
    judged: &mut [RatedFinding],
) -> Vec<Span> {
    let (mut used, mut is_waived) = (Vec::new(), vec![false; judged.len()]);
    for waiver in waivers {
        let Ok(rule) = waivable(context, &waiver) else {
            continue;
        };
        // Out of work, the findings that are left stand.
        if context
            .budget
            .spend(judged.len() * (1 + waiver.subjects.len()) / 8)
            .is_err()
        {
            break;
        }
        for (judged, is_waived) in judged.iter_mut().zip(&mut is_waived) {
            if judged.rule.id == rule.id && covers(&waiver, &judged.finding) {
                used.push(waiver.rule.span);
                if !std::mem::replace(is_waived, true) {
                    waive(judged, &waiver);
                }
            }
        }
    }
    used.dedup();
    used
}

/// `for: billing/api` is for `check --together`, and cannot be missed in one plan alone.
fn names_another_team(context: &Context<'_>, waiver: &Waiver) -> bool {
    let is_task = |name: &str| context.team.tasks.iter().any(|task| task.id.value == name);
    waiver
        .subjects
        .iter()
        .any(|subject| subject.contains('/') && !is_task(subject))
}

fn waivable(context: &Context<'_>, waiver: &Waiver) -> Result<&'static Rule, Box<Finding>> {
    let rule = Rule::find(&waiver.rule).ok_or_else(|| unused_allow::unknown(waiver))?;
    if rule.is_fixed() || rule.id == unused_allow::RULE.id {
        Err(unused_allow::forbidden(waiver, "the rule is fixed").into())
    } else if context.config.is_unwaivable(rule.id) {
        Err(unused_allow::forbidden(
            waiver,
            "only `unwaivable` in `teamplan.toml` can permit that",
        )
        .into())
    } else {
        Ok(rule)
    }
}

/// `for: [api, qa]` covers findings between those two and no third; `for: api` covers any that involve `api`.
fn covers(waiver: &Waiver, finding: &Finding) -> bool {
    let (subjects, teammates) = (&waiver.subjects, &finding.teammates);
    let all_listed = teammates.iter().all(|name| {
        subjects
            .iter()
            .any(|subject| subject.eq_ignore_ascii_case(name))
    });
    let all_involved = subjects.iter().all(|subject| {
        teammates
            .iter()
            .any(|name| subject.eq_ignore_ascii_case(name))
    });
    all_involved
        || (all_listed && !teammates.is_empty())
        || subjects
            .iter()
            .any(|subject| finding.tasks.contains(subject))
}

fn waive(judged: &mut RatedFinding, waiver: &Waiver) {
    let finding = &mut judged.finding;
    judged.severity = Severity::Note;
    finding.message = format!("waived: {}", finding.message);
    finding.help = Some(format!(
        "the plan allows {}: {}",
        backticked(judged.rule.id),
        waiver.reason
    ));
    finding
        .related
        .push((waiver.rule.span, "waived here".to_owned()));
    finding.fix = None;
}
