use crate::base::finding::Finding;
use crate::base::ids::Owner;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::team::Teammate;
use crate::team::ownership::{out_of_budget, path_sets};

pub const RULE: Rule = Rule {
    id: "read-during-write",
    level: Level::Off,
    summary: "a teammate whose own `shared_read` is written by an owner that it does not wait on",
    docs: "\
The reader may see a half-finished file. Most teams accept that, so the rule is off until `teamplan.toml` gives it a
level.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let ownership = context.ownership;
    let mut findings = Vec::new();
    for (at, reader) in context
        .team
        .teammates
        .iter_enumerated()
        .filter(|(_, reader)| !reader.invalid_keys.has(Key::Tasks))
    {
        let (read, left_out) = path_sets(&reader.shared_read, context.repo);
        for (owner, writer) in ownership
            .sets
            .iter_enumerated()
            .filter(|(owner, _)| *owner != Owner::Teammate(at))
        {
            let excluded = [
                &ownership.overlap_exempt()[..],
                &[&left_out, &writer.excluded],
            ]
            .concat();
            let intersections = read
                .intersections(&writer.granted, &excluded, context.budget)
                .ok();
            let Some(intersections) = intersections.filter(|found| {
                found.is_empty() || context.budget.spend(context.team.tasks.len()).is_ok()
            }) else {
                return vec![out_of_budget(reader.name.span)];
            };
            let Some(meeting) = intersections
                .first()
                .filter(|_| !waits_on(context, reader, owner))
            else {
                continue;
            };
            let (name, other) = (backticked(&reader.name.value), backticked(&writer.name));
            let message = format!(
                "{name} may read {} while {other} writes it",
                backticked(&meeting.path)
            );
            let finding = Finding::new(reader.shared_read[meeting.ours.entry].span, message)
                .label(format!("{name} reads this"));
            let finding =
                finding.related(writer.span(&meeting.theirs), writer.label(&meeting.theirs));
            let help = format!("make the tasks of {name} wait on a task of {other}");
            findings.push(
                finding
                    .teammate(&reader.name)
                    .teammate(&writer.name)
                    .witness(&meeting.path)
                    .help(help),
            );
        }
    }
    findings
}

/// Whether each of the reader's tasks waits on one of the owner's. Nobody waits on the lead.
fn waits_on(context: &Context<'_>, reader: &Teammate, owner: Owner) -> bool {
    context.team.as_teammate(owner).is_some_and(|writer| {
        let waiting = context.team.graph.waits_on(writer.tasks.iter().copied());
        reader.tasks.iter().all(|&task| waiting[task].is_some())
    })
}
