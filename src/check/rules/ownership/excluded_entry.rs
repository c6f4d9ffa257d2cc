use super::lies_within;
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::SetGlob;
use crate::plan::config::Level;
use crate::team::ownership::WriteSet;

pub const RULE: Rule = Rule {
    id: "excluded-entry",
    level: Level::Warning,
    summary: "an entry that the `!` entries of its list wholly take back",
    docs: "\
A `!` entry wins wherever it stands, unlike in `.gitignore`. So in `[src/**, \"!src/gen/**\", src/gen/keep.ts]` the last
entry gives nothing, and the guard denies that file. Narrow the `!` entry, or remove the other.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let sets = context.ownership.sets.iter();

    let mut findings = Vec::new();
    for set in sets.filter(|set| !set.excluded.is_empty()) {
        for members in set.included.by_entry() {
            // An entry that is taken back lets nobody overwrite anything, so one that is undecided may pass.
            let is_taken_back = set.excluded.may_meet(&members[0].glob)
                && lies_within(members, &set.excluded, &context.advice_budget) == Ok(true);

            if is_taken_back {
                findings.push(finding(context, set, &members[members.len() - 1]));
            }
        }
    }
    findings
}

fn finding(context: &Context<'_>, set: &WriteSet, member: &SetGlob) -> Finding {
    let entry = backticked(set.entry(member));
    let message = format!("{entry} gives {} nothing", backticked(&set.name));
    let finding = Finding::new(set.span(member), message)
        .label("wholly taken back")
        .teammate(&set.name)
        .help("a `!` entry wins wherever it stands; narrow it, or remove this entry");

    let example = context.example(&member.glob);
    match example.and_then(|path| set.excluded.find(&path)) {
        Some(exclusion) => finding.related(set.span(exclusion), "by this"),
        None => finding,
    }
}
