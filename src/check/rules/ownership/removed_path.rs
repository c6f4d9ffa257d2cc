use super::{entry_finding, protected_entries};
use crate::base::finding::Finding;
use crate::base::ids::Owner;
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::PathEntry;
use crate::plan::config::Level;
use crate::repo::Index;
use crate::team::ownership::as_file;

pub const RULE: Rule = Rule {
    id: "removed-path",
    level: Level::Warning,
    summary: "an entry whose file or folder the staged commit renames or deletes",
    docs: "\
Afterwards the entry names nothing, and passes for a path that is yet to be made, while the renamed file falls to
whoever owns its folder. Only `check --staged` can see this. Put the new name in `protected` or `exclusive_write` in the
same commit. The rule is silent if the plan already treats the new name as it did the old.",
    kind: RuleKind::Team(check),
};

/// An entry, and the owner that lists it. A protected one has none.
struct Listed<'a> {
    entry: &'a PathEntry,
    place: Option<Span>,
    owner: Option<Owner>,
}

fn check(context: &Context<'_>) -> Vec<Finding> {
    let Some(index) = context.repo.index() else {
        return Vec::new();
    };

    let mut findings = Vec::new();
    for (entry, place) in protected_entries(context) {
        let listed = Listed {
            entry,
            place,
            owner: None,
        };
        findings.extend(removal(context, index, &listed));
    }
    for (owner, set) in context.ownership.sets.iter_enumerated() {
        for entry in &set.entries {
            let listed = Listed {
                entry,
                place: Some(entry.span),
                owner: Some(owner),
            };
            findings.extend(removal(context, index, &listed).map(|it| it.teammate(&set.name)));
        }
    }
    findings
}

fn removal(context: &Context<'_>, index: &Index, listed: &Listed<'_>) -> Option<Finding> {
    let repo = context.repo;
    let entry = listed.entry;

    for old in entry.globs.iter().map(|glob| glob.named_path()) {
        let from_top = repo.path_from_top(old);
        if old.is_empty() || !index.removes(&from_top) {
            continue;
        }

        let new = index.new_name(&from_top);
        let new = new.and_then(|new| repo.relative(&index.checkout().join(new)));
        let (message, help) = match &new {
            Some(new) if is_treated_alike(context, listed, old, new) => continue,
            Some(new) => (
                format!(
                    "this commit renames {} to {}",
                    backticked(old),
                    backticked(new)
                ),
                format!(
                    "write {}",
                    backticked(entry.with_replaced(old, new).unwrap_or(new.clone()))
                ),
            ),
            None => (
                format!("this commit deletes {}", backticked(old)),
                "remove the entry, unless the path is to be made again".to_owned(),
            ),
        };
        return Some(
            entry_finding(context, listed.place, message)
                .witness(old)
                .help(help),
        );
    }
    None
}

/// Whether the plan, as it is, does for the new name what the entry did for the old.
fn is_treated_alike(context: &Context<'_>, listed: &Listed<'_>, old: &str, new: &str) -> bool {
    let ownership = context.ownership;

    // Below a folder, the entry's wildcards say which files it is about.
    let mut globs = listed.entry.globs.iter();
    let with_wildcard = globs.find(|glob| glob.named_path() == old && !glob.is_literal());
    let path = match with_wildcard.and_then(|glob| context.example(glob)) {
        Some(example) => example.replacen(old, new, 1),
        None => as_file(new, context.repo.is_folder(new) == Some(true)),
    };

    match listed.owner {
        Some(owner) => ownership.access(owner, &path).is_allowed() != listed.entry.negated,
        None => ownership.protection(&path).is_some(),
    }
}
