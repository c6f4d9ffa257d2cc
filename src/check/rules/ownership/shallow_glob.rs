use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::paths::{Glob, child, split_last};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "shallow-glob",
    level: Level::Warning,
    summary: "a `*` where `**` was probably meant",
    docs: "\
`*` stays inside one folder, and entries start at the root. So `src/api/*` leaves out `src/api/v1/a.ts`, and `*.md`
leaves out `docs/a.md`. The rule is silent when the files left out have an owner.",
    check: Check::Team(check),
};

/// The most files to look through for one entry.
const WALKED: usize = 20_000;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for set in context.ownership.sets.iter() {
        for members in set.granted.members().chunk_by(|a, b| a.entry == b.entry) {
            let Some((missed, is_folder_glob)) = missed_file(
                context,
                &members
                    .iter()
                    .map(|member| &*member.glob)
                    .collect::<Vec<_>>(),
            ) else {
                continue;
            };
            let entry = set.entry(&members[0]);
            let deep = if is_folder_glob {
                format!("{entry}*")
            } else {
                format!("**/{}", entry.trim_start_matches("./"))
            };
            let finding = Finding::new(
                set.span(&members[0]),
                format!(
                    "{} does not reach {}",
                    backticked(entry),
                    backticked(&missed)
                ),
            );
            let finding = finding
                .teammate(&set.name)
                .help("`*` stays inside one folder; `**` goes below it")
                .witness(missed);
            findings.push(if is_folder_glob == entry.ends_with('*') {
                finding.unsafe_fix(deep)
            } else {
                finding
            });
        }
    }
    findings
}

/// An ownerless file that an entry's globs just miss, and whether the glob is `dir/*` rather than `*.ext`.
fn missed_file(context: &Context<'_>, globs: &[&Glob]) -> Option<(String, bool)> {
    let has_no_owner = |path: &String| {
        context.ownership.writers(path).is_empty() && context.ownership.protection(path).is_none()
    };
    let files = |folder: &str| {
        context
            .walk(folder, WALKED)
            .filter(|item| !item.is_folder)
            .map(|item| item.name)
    };
    for folder in globs
        .iter()
        .filter(|glob| !glob.folder().is_empty() && glob.text() == child(glob.folder(), "*"))
        .map(|glob| glob.folder())
    {
        if context.repo.list(folder).iter().any(|item| item.is_folder)
            && let Some(missed) = files(folder)
                .filter(|path| split_last(path).0 != folder)
                .find(has_no_owner)
        {
            return Some((missed, true));
        }
    }
    let by_extension: Vec<&&Glob> = globs
        .iter()
        .filter(|glob| glob.text().starts_with("*.") && !glob.text().contains('/'))
        .collect();
    let matches = |name: &str| by_extension.iter().any(|glob| glob.matches(name));
    if by_extension.is_empty() || context.repo.list("").iter().any(|item| matches(&item.name)) {
        return None;
    }
    files("")
        .filter(|path| matches(split_last(path).1))
        .find(has_no_owner)
        .map(|missed| (missed, false))
}
