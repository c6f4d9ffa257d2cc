use std::collections::BTreeSet;

use super::pair_finding;
use crate::base::finding::Finding;
use crate::base::ids::Owner;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::PathSet;
use crate::plan::config::Level;
use crate::team::ownership::{Relation, WriteSet};

pub const RULE: Rule = Rule {
    id: "ambiguous-path",
    level: Level::Warning,
    summary: "an entry taken for a file that would overlap if it were a folder",
    docs: "\
A name that does not exist yet and has a dot or a capital first letter, such as `src/Billing` or `.github`, is read as
a file. Its owner may still write below it, but not where another owner may be writing the path too, even once the
folder is made. End it with `/` if it is a folder. Once the path exists, `check` goes by the repository.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let ownership = context.ownership;
    if ownership.sets.iter().all(|set| set.if_folders.is_empty()) {
        return Vec::new();
    }

    // Two owners with an error between them hear of this once that is mended.
    let mut failing = BTreeSet::new();
    for overlap in context.overlaps {
        if overlap.relation.is_unsafe() {
            failing.insert(overlap.owners);
        }
    }

    let mut findings = Vec::new();
    for owners in ownership.pairs().filter(|it| !failing.contains(it)) {
        match check_pair(context, owners) {
            Ok(finding) => findings.extend(finding),
            Err(undecided) => return vec![*undecided],
        }
    }
    findings
}

fn check_pair(context: &Context<'_>, owners: [Owner; 2]) -> Result<Option<Finding>, Box<Finding>> {
    let [first, second] = owners.map(|owner| &context.ownership.sets[owner]);
    let finding = match overlap_as_folder(context, first, second)? {
        Some(finding) => Some(finding),
        None => overlap_as_folder(context, second, first)?,
    };

    if finding.is_some() && context.relation(owners)? == Relation::Unknown {
        return Ok(None);
    }
    Ok(finding)
}

/// The first entry of `guessed` that was taken for a file, and as a folder would share a path with `other`.
fn overlap_as_folder(
    context: &Context<'_>,
    guessed: &WriteSet,
    other: &WriteSet,
) -> Result<Option<Finding>, Box<Finding>> {
    if guessed.if_folders.is_empty() {
        return Ok(None);
    }

    let members = [other.included.members(), other.if_folders.members()].concat();
    let others_paths = PathSet::from_iter(members);
    let intersections = other.intersections(
        &others_paths,
        guessed,
        &guessed.if_folders,
        &context.ownership.overlap_exempt(),
        context.budget,
    )?;
    let Some(intersection) = intersections.first() else {
        return Ok(None);
    };

    let entry = guessed.entry(&intersection.theirs);
    let message = format!(
        "{} is read as a file; as a folder it would share {} with {}",
        backticked(entry),
        backticked(&intersection.path),
        backticked(&other.name)
    );
    let finding = pair_finding([other, guessed], intersection, message)
        .label("file or folder?")
        .witness(&intersection.path)
        .help("if it is a file, create it or waive this rule; if it is a folder, end it with `/`")
        .unsafe_fix(format!("{entry}/"));
    Ok(Some(finding))
}
