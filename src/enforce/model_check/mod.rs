//! Proves the proof: walks every schedule of small random plans that pass, and asks the guard who may write what.
//!
//! `TEAMPLAN_MODEL_PLANS` sets how many plans to walk, and `TEAMPLAN_MODEL_SEED` the first seed.

mod plans;
mod walk;

use std::collections::BTreeSet;
use std::env;
use std::path::Path;

use tempfile::TempDir;

use super::guard::{self, Action, Answer, GuardRequest};
use crate::base::finding::Severity;
use crate::base::ids::{TaskId, TeammateId};
use crate::base::source::Source;
use crate::check::Checked;
use crate::check::project::{Options, Project};
use crate::check::report::Diagnostic;
use crate::team::lineup::Needs;
use plans::WITNESSES;
use walk::{Driver, Event};

const DEFAULT_PLANS: u64 = 400;
const RACE: &str = "handoff-race";
const OVERWRITE: &str = "send-back-overwrite";

#[derive(Clone, Copy, PartialEq)]
enum Logic {
    Current,
    /// That of version 0.1.0, in which the guard opens every write set whole, no task waits for its turn,
    /// and no rule looks past the writing tasks. The walk has to find its holes.
    First,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hole {
    WrittenAtOnce,
    GeneratedWrittenAtOnce,
    SentBackUnannounced,
}

/// A plan without errors, as one logic sees it.
struct Model<'a> {
    checked: &'a Checked,
    findings: Vec<&'a Diagnostic>,
    logic: Logic,
}

impl Model<'_> {
    /// A run must be safe whatever the warnings, and a lead once the two that are about order are mended.
    fn drivers(&self) -> &'static [Driver] {
        let has_warning = self.findings.iter().any(|finding| {
            finding.severity == Severity::Warning && [RACE, OVERWRITE].contains(&finding.rule)
        });

        if has_warning {
            &[Driver::Run]
        } else {
            &[Driver::Run, Driver::Lead]
        }
    }

    /// Each hole that some schedule reaches, with words for a person.
    fn holes(&self, driver: Driver) -> Vec<(Hole, String)> {
        let plan = &self.checked.plan;
        let team = &plan.team;
        let owners = team.teammates.keys();
        let writable: Vec<_> = owners.map(|owner| self.writable(owner, driver)).collect();

        let needs = Needs::of_tasks(team, &self.checked.handoffs);
        let events = walk::every_schedule(team, driver, &|first, second| {
            let mut resources = needs[first].resources.iter();
            self.logic == Logic::Current && resources.any(|it| needs[second].resources.contains(it))
        });

        let mut holes = Vec::new();
        for event in events {
            let (Event::AtOnce(first, second) | Event::SentBackAfter(first, second)) = event;
            let owners = [first, second].map(|task| team.owner_of(task));
            let [ours, theirs] = owners.map(|owner| &writable[usize::from(owner)]);

            for path in ours.intersection(theirs) {
                let hole = match event {
                    Event::AtOnce(..) if self.has_worktree(owners) => continue,
                    Event::AtOnce(..) if plan.ownership.is_generated(path) => {
                        Hole::GeneratedWrittenAtOnce
                    }
                    Event::AtOnce(..) => Hole::WrittenAtOnce,
                    Event::SentBackAfter(..) if self.is_announced(first, second) => continue,
                    Event::SentBackAfter(..) => Hole::SentBackUnannounced,
                };
                holes.push((hole, format!("{driver:?}: {event:?} at {path}")));
            }
        }
        holes
    }

    /// The witnesses that a teammate may write.
    fn writable(&self, teammate: TeammateId, driver: Driver) -> BTreeSet<&'static str> {
        let plan = &self.checked.plan;
        let known = (driver == Driver::Run).then_some(teammate.into());

        let mut writable = BTreeSet::from(WITNESSES);
        writable.retain(|&path| {
            if self.logic == Logic::First {
                return plan.ownership.access(teammate, path).is_allowed();
            }

            let request = GuardRequest {
                folder: None,
                agent_id: None,
                agent_type: Some(&plan.team.teammates[teammate].name),
                action: Action::Write(vec![Path::new(path)]),
            };
            guard::judge(plan, &request, known).unwrap() == Answer::Silent
        });
        writable
    }

    fn has_worktree(&self, owners: [TeammateId; 2]) -> bool {
        let teammates = &self.checked.plan.team.teammates;
        owners
            .iter()
            .any(|&owner| teammates[owner].launch.isolation.is_some())
    }

    /// The runner is told, and so is the plan's author: by a warning, unless the later work is graded too.
    fn is_announced(&self, task: TaskId, later: TaskId) -> bool {
        let team = &self.checked.plan.team;
        let owners = [task, later].map(|it| &team.teammates[team.owner_of(it)].name.value);
        let mut dependents = team.graph.dependents(later);
        let is_graded = dependents.any(|it| !team.tasks[it].rubric().is_empty());

        let has_finding = self.findings.iter().any(|finding| {
            finding.rule == OVERWRITE
                && owners.iter().all(|&name| finding.teammates.contains(name))
                && (is_graded || finding.severity == Severity::Warning)
        });
        let mut partners = self.checked.partners_of(team.owner_of(task));
        let is_done_again = partners.any(|partner| partner == team.owner_of(later))
            && team.graph.waits_on([task])[later].is_some();
        has_finding && is_done_again
    }
}

/// What the walks came to.
#[derive(Default)]
struct Tally {
    /// The first plan that showed each hole.
    holes: Vec<(Hole, String)>,
    with_handoffs: u64,
    under_a_lead: u64,
}

/// Walks `count` plans that have no error.
fn check_plans(logic: Logic, first_seed: u64, count: u64) -> Tally {
    let folder = TempDir::new().unwrap();
    let options = Options {
        root: Some(folder.path().to_owned()),
        no_repo: true,
        ..Options::default()
    };
    let project = Project::open(folder.path(), &options).unwrap();

    let mut tally = Tally::default();
    let mut walked = 0;
    for seed in first_seed.. {
        let text = plans::random(seed);
        let report = project.check(Source::new("plan", text.clone()));
        let Some(checked) = report.checked() else {
            continue;
        };

        let mut findings: Vec<&Diagnostic> = report.diagnostics().iter().collect();
        findings.retain(|_| logic == Logic::Current);
        let model = Model {
            checked,
            findings,
            logic,
        };

        for &driver in model.drivers() {
            tally.under_a_lead += u64::from(driver == Driver::Lead);
            for (hole, words) in model.holes(driver) {
                if tally.holes.iter().all(|(known, _)| *known != hole) {
                    let example = format!("seed {seed}, {words}\n{text}");
                    tally.holes.push((hole, example));
                }
            }
        }

        tally.with_handoffs += u64::from(!checked.handoffs.is_empty());
        walked += 1;
        if walked == count {
            break;
        }
    }
    tally
}

fn number(variable: &str, default: u64) -> u64 {
    env::var(variable).map_or(default, |text| text.parse().unwrap())
}

#[test]
fn no_schedule_of_a_plan_that_passes_loses_work() {
    let count = number("TEAMPLAN_MODEL_PLANS", DEFAULT_PLANS);
    let tally = check_plans(Logic::Current, number("TEAMPLAN_MODEL_SEED", 0), count);

    for (hole, example) in &tally.holes {
        println!("{hole:?}: {example}");
    }
    assert!(tally.holes.is_empty());

    println!(
        "{count} plans, {} with a hand-off, {} under a lead too",
        tally.with_handoffs, tally.under_a_lead
    );
    assert!(tally.with_handoffs > count / 4);
    assert!(tally.under_a_lead > count / 4);
}

#[test]
fn the_walk_finds_each_hole_of_the_first_release() {
    let mut tally = check_plans(Logic::First, 0, 150);
    tally.holes.sort();

    let mut found = Vec::new();
    for (hole, example) in tally.holes {
        println!("{hole:?}: {example}");
        found.push(hole);
    }

    let all = [
        Hole::WrittenAtOnce,
        Hole::GeneratedWrittenAtOnce,
        Hole::SentBackUnannounced,
    ];
    assert_eq!(found, all);
}
