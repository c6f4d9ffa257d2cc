//! Proves the proof: walks every schedule of small random plans that pass, and asks the guard who may write what.
//!
//! `TEAMPLAN_MODEL_PLANS` sets how many plans to walk, and `TEAMPLAN_MODEL_SEED` the first seed.
//!
//! It fails if two tasks in one checkout may write a path at once, or if a task goes back over later work with no
//! finding. Three plans that each waive a rule show that it can fail.

mod plans;
mod walk;

use std::collections::BTreeSet;
use std::env;
use std::path::Path;

use super::guard::{self, Action, Answer, GuardRequest};
use crate::base::finding::Severity;
use crate::base::ids::{TaskId, TeammateId};
use crate::base::source::Source;
use crate::check::Checked;
use crate::check::project::Project;
use crate::check::report::{Diagnostic, Report};
use crate::plan::target::Format;
use crate::team::lineup::Needs;
use plans::WITNESSES;
use walk::{Driver, Event};

const DEFAULT_PLANS: usize = 400;
const RACE: &str = "handoff-race";
const OVERWRITE: &str = "send-back-overwrite";

/// A plan without errors.
struct Model<'a> {
    checked: &'a Checked,
    findings: &'a [Diagnostic],
}

impl<'a> Model<'a> {
    fn of(report: &'a Report) -> Option<Self> {
        Some(Self {
            checked: report.checked()?,
            findings: report.diagnostics(),
        })
    }

    /// Each event by which some schedule could lose work, with the path at stake.
    fn holes(&self, driver: Driver) -> Vec<(Event, &'static str)> {
        let plan = &self.checked.plan;
        let team = &plan.team;
        let owners = team.teammates.keys();
        let writable: Vec<_> = owners.map(|owner| self.writable(owner, driver)).collect();

        let needs = Needs::of_tasks(team, &self.checked.handoffs);
        let events = walk::every_schedule(team, driver, &|first, second| {
            let mut resources = needs[first].resources.iter();
            resources.any(|it| needs[second].resources.contains(it))
        });

        let mut holes = Vec::new();
        for event in events {
            let (Event::AtOnce(first, second) | Event::SentBackAfter(first, second)) = event;
            let owners = [first, second].map(|task| team.owner_of(task));
            let [ours, theirs] = owners.map(|owner| &writable[usize::from(owner)]);

            let is_harmless = match event {
                Event::AtOnce(..) => self.has_worktree(owners),
                Event::SentBackAfter(..) => self.is_announced(first, second),
            };
            if !is_harmless {
                holes.extend(ours.intersection(theirs).map(|&path| (event, path)));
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
            let request = GuardRequest {
                folder: None,
                agent_id: None,
                agent_type: Some(&plan.team.teammates[teammate].name),
                action: Action::Write(Path::new(path)),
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
        let owners = [task, later].map(|it| &team.owner(it).name.value);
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

fn number(variable: &str, default: usize) -> usize {
    env::var(variable).map_or(default, |text| text.parse().unwrap())
}

#[test]
fn no_schedule_of_a_plan_that_passes_loses_work() {
    let project = Project::without_disk();
    let count = number("TEAMPLAN_MODEL_PLANS", DEFAULT_PLANS);

    let seeds = number("TEAMPLAN_MODEL_SEED", 0) as u64..;
    let reports = seeds.map(|seed| {
        (
            seed,
            project.check(Source::new("plan", plans::random(seed))),
        )
    });
    let passing = reports.filter(|(_, report)| report.checked().is_some());

    // A lead gets every plan that `emit` lets through, whatever its warnings.
    let for_a_lead = Project {
        options: project.options.for_format(Format::Shell),
        ..project.clone()
    };

    let mut with_handoffs = 0;
    let mut under_a_lead = 0;
    for (seed, report) in passing.take(count) {
        let text = report.source.text();
        let model = Model::of(&report).unwrap();
        assert_eq!(model.holes(Driver::Run), [], "a run, seed {seed}\n{text}");
        with_handoffs += usize::from(!model.checked.handoffs.is_empty());

        if let Some(model) = Model::of(&for_a_lead.check(Source::new("plan", text))) {
            assert_eq!(model.holes(Driver::Lead), [], "a lead, seed {seed}\n{text}");
            under_a_lead += 1;
        }
    }

    println!("{count} plans, {with_handoffs} with a hand-off, {under_a_lead} under a lead too");
    assert!(with_handoffs > count / 4);
    assert!(under_a_lead > count / 4);
}

#[test]
fn the_walk_finds_the_hole_that_a_waived_rule_leaves() {
    let project = Project::without_disk();
    let holes = |rule: &str, driver: Driver, later_tasks: &str| {
        let text = format!(
            "{{team_name: t, retries: 1, allow: [{{rule: {rule}, reason: none}}],
              teammates: [{{name: a, exclusive_write: [docs/**]}}, {{name: b, exclusive_write: [docs/**]}}, {{name: j, subagent_type: Plan}}],
              tasks: [{{id: 0, subject: Do, owner: a, kind: docs}}, {later_tasks}]}}"
        );
        let report = project.check(Source::new("plan", text));
        Model::of(&report).unwrap().holes(driver)
    };
    let [first, second, third] = [0, 1, 2].map(TaskId::from);
    let in_turn = "{id: 1, subject: Do, owner: b, kind: docs, blocked_by: [0]}";

    let beside = "{id: 1, subject: Do, owner: b, kind: docs}";
    let found = holes("write-overlap", Driver::Run, beside);
    assert!(found.contains(&(Event::AtOnce(first, second), "docs/x")));

    let raced = format!("{in_turn}, {{id: 2, subject: Do, owner: a, kind: command}}");
    let found = holes(RACE, Driver::Lead, &raced);
    assert!(found.contains(&(Event::AtOnce(second, third), "docs/x")));

    let grading = "kind: evaluate, blocked_by: [0], rubric: [{criterion: c, threshold: 0.5}]";
    let graded = format!("{in_turn}, {{id: 2, subject: Do, owner: j, {grading}}}");
    let found = holes(OVERWRITE, Driver::Run, &graded);
    assert_eq!(found, [(Event::SentBackAfter(first, second), "docs/x")]);
}
