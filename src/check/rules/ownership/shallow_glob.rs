use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::{PathSet, SetGlob, child, split_last};
use crate::plan::config::Level;
use crate::team::ownership::WriteSet;

pub const RULE: Rule = Rule {
    id: "shallow-glob",
    level: Level::Warning,
    summary: "a `*` where `**` was probably meant",
    docs: "\
`*` stays inside one folder, and entries start at the root. So `src/api/*` leaves out `src/api/v1/a.ts`, and `*.md`
leaves out `docs/a.md`. The rule is silent when the files left out have an owner.",
    kind: RuleKind::Team(check),
};

/// The most files to look through for one entry.
const WALKED: usize = 20_000;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for set in context.ownership.sets.iter() {
        for members in set.included.by_entry() {
            findings.extend(check_entry(context, set, members));
        }
    }
    findings
}

/// `members` are the globs of one entry.
fn check_entry(context: &Context<'_>, set: &WriteSet, members: &[SetGlob]) -> Option<Finding> {
    let member = &members[0];
    let entry = set.entry(member);

    if let Some(missed) = missed_in_subfolder(context, members) {
        let deep = entry.ends_with('*').then(|| format!("{entry}*"));
        return Some(finding(set, member, missed, deep));
    }

    let missed = missed_by_extension(context, members)?;
    let deep = (!entry.ends_with('*')).then(|| format!("**/{}", entry.trim_start_matches("./")));
    Some(finding(set, member, missed, deep))
}

/// A file without an owner that `dir/*` misses because it is in a folder below `dir`.
fn missed_in_subfolder(context: &Context<'_>, members: &[SetGlob]) -> Option<String> {
    for member in members {
        let folder = member.glob.folder();
        if folder.is_empty() || member.glob.text() != child(folder, "*") {
            continue;
        }
        if !context.repo.list(folder).iter().any(|item| item.is_folder) {
            continue;
        }

        let missed = context
            .files(folder, WALKED)
            .find(|path| split_last(path).0 != folder && has_no_owner(context, path));
        if missed.is_some() {
            return missed;
        }
    }
    None
}

/// A file without an owner that `*.ext` misses, where no such file is at the root.
fn missed_by_extension(context: &Context<'_>, members: &[SetGlob]) -> Option<String> {
    let by_extension: PathSet = members
        .iter()
        .filter(|member| member.glob.text().starts_with("*.") && !member.glob.text().contains('/'))
        .cloned()
        .collect();
    if by_extension.is_empty() {
        return None;
    }

    let at_root = context.repo.list("");
    if at_root.iter().any(|item| by_extension.contains(&item.name)) {
        return None;
    }

    context
        .files("", WALKED)
        .find(|path| by_extension.contains(split_last(path).1) && has_no_owner(context, path))
}

fn has_no_owner(context: &Context<'_>, path: &str) -> bool {
    context.ownership.writers(path).is_empty() && context.ownership.protection(path).is_none()
}

/// `deep` is the entry with `**`, where a plain edit gives one.
fn finding(set: &WriteSet, member: &SetGlob, missed: String, deep: Option<String>) -> Finding {
    let entry = backticked(set.entry(member));
    let message = format!("{entry} does not reach {}", backticked(&missed));
    Finding::new(set.span(member), message)
        .teammate(&set.name)
        .help("`*` stays inside one folder; `**` goes below it")
        .witness(missed)
        .maybe_unsafe_fix(deep)
}
