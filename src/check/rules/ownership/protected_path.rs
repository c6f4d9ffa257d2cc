use super::lies_within;
use crate::base::finding::Finding;
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::{SetGlob, Undecided};
use crate::plan::config::Level;
use crate::team::ownership::{WriteSet, out_of_budget};

pub const RULE: Rule = Rule {
    id: "protected-path",
    level: Level::Error,
    summary: "an entry that lies wholly inside `protected`",
    docs: "\
The entry gives nothing, so its teammate would be stopped at the first write. An entry that only holds some protected
paths, such as `**`, is fine: they are taken out of it.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for set in context.ownership.sets.iter() {
        for members in set.included.by_entry() {
            match lies_within(members, &context.ownership.protected, context.budget) {
                Ok(true) => findings.push(finding(context, set, &members[members.len() - 1])),
                Ok(false) => {}
                Err(Undecided) => return vec![out_of_budget(set.span(&members[0]))],
            }
        }
    }
    findings
}

fn finding(context: &Context<'_>, set: &WriteSet, member: &SetGlob) -> Finding {
    let message = format!(
        "{} is protected, so {} cannot be given it",
        backticked(set.entry(member)),
        backticked(&set.name)
    );
    let finding = Finding::new(set.span(member), message)
        .label("gives nothing")
        .teammate(&set.name);

    match protection_of(context, member) {
        Some((_, Some(span))) => finding
            .related(*span, "protected here")
            .help("remove one of the two entries"),
        Some((entry, None)) => finding.help(format!(
            "remove the entry; {} is protected from every plan, unless `protected` in `teamplan.toml` leaves it out",
            backticked(entry)
        )),
        None => finding.help("remove the entry"),
    }
}

/// The `protected` entry that holds a path of the glob, and its place if it is the plan's.
fn protection_of<'a>(
    context: &Context<'a>,
    member: &SetGlob,
) -> Option<&'a (String, Option<Span>)> {
    let example = context.example(&member.glob)?;
    let protector = context.ownership.protected.find(&example)?;
    Some(&context.ownership.protections[protector.entry])
}
