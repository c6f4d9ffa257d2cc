use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::paths::{PathSet, SetGlob, Undecided};
use crate::plan::config::Level;
use crate::team::ownership::{WriteSet, out_of_budget};

pub const RULE: Rule = Rule {
    id: "protected-path",
    level: Level::Error,
    summary: "an entry that lies wholly inside `protected`",
    docs: "\
The entry grants nothing, so its teammate would be stopped at the first write. An entry that only holds some protected
paths, such as `**`, is fine: they are taken out of it.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for set in context.ownership.sets.iter() {
        for members in set.granted.members().chunk_by(|a, b| a.entry == b.entry) {
            match is_protected(context, members) {
                Ok(true) => findings.push(finding(context, set, &members[members.len() - 1])),
                Ok(false) => {}
                Err(Undecided) => return vec![out_of_budget(set.span(&members[0]))],
            }
        }
    }
    findings
}

fn is_protected(context: &Context<'_>, members: &[SetGlob]) -> Result<bool, Undecided> {
    let escapes = |member: &SetGlob| {
        PathSet::find_outside(
            &member.glob,
            &[&context.ownership.protected],
            context.budget,
        )
    };
    // `.claude/agents` also stands for a file of that name, which nobody means.
    let is_folder_name = |at: usize| {
        members.get(at + 1).is_some_and(|next| {
            next.glob.text().strip_suffix("/**") == Some(members[at].glob.text())
        })
    };
    let meant = (0..members.len())
        .filter(|&at| !is_folder_name(at))
        .map(|at| &members[at]);
    Ok(meant
        .map(escapes)
        .find_map(Result::transpose)
        .transpose()?
        .is_none())
}

fn finding(context: &Context<'_>, set: &WriteSet, member: &SetGlob) -> Finding {
    let ownership = context.ownership;
    let message = format!(
        "{} is protected, so {} cannot be given it",
        backticked(set.entry(member)),
        backticked(&set.name)
    );
    let finding = Finding::new(set.span(member), message)
        .label("grants nothing")
        .teammate(&set.name);
    let inside = PathSet::find_outside(&member.glob, &[], &context.advice_budget)
        .ok()
        .flatten();
    match inside.and_then(|path| ownership.protected.find(&path)).map(|cause| &ownership.protections[cause.entry]) {
        Some((_, Some(span))) => finding.related(*span, "protected here").help("remove one of the two entries"),
        Some((entry, None)) => finding.help(format!(
            "remove the entry; {} is protected from every plan, unless `protected` in `teamplan.toml` leaves it out",
            backticked(entry)
        )),
        None => finding.help("remove the entry"),
    }
}
