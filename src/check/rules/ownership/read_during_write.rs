use crate::base::finding::Finding;
use crate::base::ids::{Owner, TeammateId};
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::{Intersection, Undecided};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::team::Teammate;
use crate::team::ownership::{WriteSet, out_of_budget, path_sets};

pub const RULE: Rule = Rule {
    id: "read-during-write",
    level: Level::Off,
    summary: "a teammate whose own `shared_read` is written by an owner that it does not wait on",
    docs: "\
Under a lead the reader may see a half-finished file, and in a run one that is about to change. Most teams accept that,
so the rule is off until `teamplan.toml` gives it a level.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (id, reader) in context.team.teammates.iter_enumerated() {
        if reader.invalid_keys.has(Key::Tasks) {
            continue;
        }

        match unsafe_reads(context, id) {
            Ok(found) => findings.extend(found),
            Err(Undecided) => return vec![out_of_budget(reader.name.span)],
        }
    }
    findings
}

/// One finding for each owner that may be writing what this teammate reads.
fn unsafe_reads(context: &Context<'_>, id: TeammateId) -> Result<Vec<Finding>, Undecided> {
    let ownership = context.ownership;
    let reader = &context.team.teammates[id];
    let (read, left_out) = path_sets(&reader.shared_read, context.repo);

    let mut findings = Vec::new();
    for (owner, writer) in ownership.sets.iter_enumerated() {
        if owner == Owner::Teammate(id) {
            continue;
        }

        let mut excluded = ownership.overlap_exempt().to_vec();
        excluded.extend([&left_out, &writer.excluded]);
        let intersections = read
            .intersections(&writer.included, &excluded, context.budget)
            .map_err(|_| Undecided)?;
        let Some(intersection) = intersections.first() else {
            continue;
        };

        context.budget.spend(context.team.tasks.len())?;
        if !waits_on(context, reader, owner) {
            findings.push(finding(reader, writer, intersection));
        }
    }
    Ok(findings)
}

/// Whether each of the reader's tasks waits on one of the owner's. Nobody waits on the lead.
fn waits_on(context: &Context<'_>, reader: &Teammate, owner: Owner) -> bool {
    let Some(writer) = context.team.as_teammate(owner) else {
        return false;
    };

    let waited_on = context.team.graph.waits_on(writer.tasks.iter().copied());
    reader.tasks.iter().all(|&task| waited_on[task].is_some())
}

fn finding(reader: &Teammate, writer: &WriteSet, intersection: &Intersection) -> Finding {
    let Intersection { ours, theirs, path } = intersection;
    let name = backticked(&reader.name.value);
    let other = backticked(&writer.name);

    let message = format!(
        "{name} may read {} while {other} writes it",
        backticked(path)
    );
    let help = format!("make the tasks of {name} wait on a task of {other}");

    Finding::new(reader.shared_read[ours.entry].span, message)
        .label(format!("{name} reads this"))
        .related(writer.span(theirs), writer.label(theirs))
        .teammate(&reader.name)
        .teammate(&writer.name)
        .witness(path)
        .help(help)
}
