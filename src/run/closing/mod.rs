//! The end of a run: the ledger and the audit, the closing checks, and the report.

mod blame;
mod checks;
mod summary;

use std::collections::BTreeSet;

use self::blame::Blame;
use self::checks::{Checker, FailedCheck};
use super::dispatcher::Dispatcher;
use super::dispatcher::scheduler::Phase;
use super::event::{EventKind, Timestamp};
use super::workspace::baseline::{Baseline, changed_paths};
use crate::base::error::Result;
use crate::enforce::audit::Audit;

pub struct RunSummary {
    pub text: String,
    /// Every task is done, its work is all there, the closing checks have passed, and no file is astray.
    pub is_success: bool,
    /// The signal that stopped the run.
    pub signal: Option<u8>,
}

/// What the close has found.
#[derive(Default)]
struct Findings {
    /// How finished work has left the team's branch.
    loss: Option<String>,
    /// Of a shared checkout.
    audit: Option<Audit>,
    /// What was written in the checkout after its owner's last commit.
    uncommitted: BTreeSet<String>,
    /// Whether every closing check has run.
    is_checked: bool,
    failed_checks: Vec<FailedCheck>,
}

/// Runs the tasks and closes. A closing check may send a task back, and both are then done again.
pub fn run_to_the_end(dispatcher: &mut Dispatcher<'_>) -> Result<RunSummary> {
    let findings = loop {
        dispatcher.run_tasks()?;
        let findings = examine(dispatcher)?;
        if !send_back_culprits(dispatcher, &findings) {
            break findings;
        }
    };
    note_what_is_the_users(dispatcher)?;

    let is_success = findings.is_success();
    dispatcher.state.save(dispatcher.run.folder)?;
    let mut status = dispatcher.status();
    status.ended = Some(Timestamp::now());
    status.is_success = Some(is_success);
    status.save(dispatcher.run.folder)?;

    dispatcher.report_pending();
    dispatcher
        .reporter
        .report(None, EventKind::RunEnded { is_success });
    Ok(RunSummary {
        text: summary::render(dispatcher, &status, &findings),
        is_success,
        signal: dispatcher.run.supervisor.signal(),
    })
}

impl Findings {
    fn is_success(&self) -> bool {
        self.is_checked
            && self.loss.is_none()
            && self.uncommitted.is_empty()
            && self
                .audit
                .as_ref()
                .is_none_or(|audit| audit.stray.is_empty())
            && self.failed_checks.iter().all(|failed| !failed.is_fatal)
    }
}

fn examine(dispatcher: &mut Dispatcher<'_>) -> Result<Findings> {
    let run = dispatcher.run;
    let mut findings = Findings {
        loss: find_loss(dispatcher),
        ..Findings::default()
    };

    // The audit comes before the checks, whose leavings are not the team's.
    if !run.is_private() {
        run.ledger.open().mend(run)?;
        audit_checkout(dispatcher, &mut findings)?;
    }

    if dispatcher.scheduler.is_complete() && findings.loss.is_none() {
        findings.failed_checks = Checker::run_all(dispatcher)?;
        findings.is_checked = !run.is_stopped();
        findings.loss = find_loss(dispatcher);
    }
    Ok(findings)
}

fn find_loss(dispatcher: &Dispatcher<'_>) -> Option<String> {
    let run = dispatcher.run;
    let branch = run.branch.as_ref()?;

    if let Err(error) = branch.tip(run) {
        let done = dispatcher.scheduler.tasks_in(Phase::Done);
        let at_risk = done.filter(|&task| {
            let commits = dispatcher
                .record(task)
                .map_or(&[][..], |record| &record.commits);
            commits
                .iter()
                .any(|commit| !run.git.holds(&branch.reference(), commit).unwrap_or(false))
        });
        return Some(match run.ids(at_risk) {
            ids if ids.is_empty() => error.to_string(),
            ids => format!("the work of {ids} has left the branch: {error}"),
        });
    }

    let left = (!run.is_private()).then(|| branch.ensure_movable(run));
    left?.err().map(|error| error.to_string())
}

fn audit_checkout(dispatcher: &mut Dispatcher<'_>, findings: &mut Findings) -> Result<()> {
    let run = dispatcher.run;
    let state = &dispatcher.state;
    let checkout = &run.checkout;

    let mut changed = state.baseline.changes(checkout, state.base.as_deref())?;
    changed.extend(state.baseline.disturbed(checkout));
    let audit = Audit::new(run.plan(), checkout, &changed, None);

    if run.branch.is_some() && dispatcher.scheduler.is_complete() {
        let root = run.plan().project.repo.root();
        let allowed: BTreeSet<_> = audit.allowed().map(|path| root.join(path)).collect();
        findings.uncommitted = state.baseline.changes(checkout, None)?;
        findings
            .uncommitted
            .retain(|path| allowed.contains(&checkout.join(path)));
    }

    findings.audit = Some(audit);
    dispatcher.state.changed = Some(changed);
    dispatcher.save()
}

/// Returns whether any task goes back to mend what it broke.
fn send_back_culprits(dispatcher: &mut Dispatcher<'_>, findings: &Findings) -> bool {
    let mut has_sent_back = false;
    for failed in &findings.failed_checks {
        if let Some(Blame::Task { task, .. }) = failed.blame
            && dispatcher.scheduler.phases[task] == Phase::Done
            && !dispatcher.run.is_stopped()
        {
            let failure = format!(
                "its commit broke a check of the whole branch: {}",
                failed.failure
            );
            has_sent_back |= dispatcher.send_back(task, failure);
        }
    }
    has_sent_back
}

/// From here on, a change in the checkout is the user's.
fn note_what_is_the_users(dispatcher: &mut Dispatcher<'_>) -> Result<()> {
    let run = dispatcher.run;
    let state = &mut dispatcher.state;
    if run.is_private() {
        state.changed = Some(BTreeSet::new());
        return Ok(());
    }

    let mut others = changed_paths(&run.checkout, state.base.as_deref())?;
    others.retain(|path| !state.is_the_teams(path));
    state.baseline = Baseline::of(&run.checkout, others);
    Ok(())
}
