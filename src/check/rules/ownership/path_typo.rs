use crate::base::finding::Finding;
use crate::base::source::Spanned;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::paths::{Glob, PathEntry, child};
use crate::plan::config::Level;
use crate::repo::Item;

pub const RULE: Rule = Rule {
    id: "path-typo",
    level: Level::Warning,
    summary: "a path that does not exist, beside one that nearly matches",
    docs: "\
`src/componets/**` overlaps nothing, and leaves `src/components` without an owner. The rule also reports a path that
exists only under the plan's own folder: entries start at the repository root, in a monorepo too. New paths are fine.",
    check: Check::Team(check),
};

/// The most names that one plan's missing paths are compared with.
const COMPARISONS: usize = 500_000;

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let owned = context
        .ownership
        .sets
        .iter()
        .flat_map(|set| set.entries.iter().map(|entry| (entry, Some(&set.name))));
    let read = team.teammates.iter().flat_map(|teammate| {
        teammate
            .shared_read
            .iter()
            .map(|entry| (entry, Some(&teammate.name.value)))
    });
    // A pattern's reading list is only a hint, and no repository has all of it. That holds for a plan's copy of it too.
    let lists = team.pattern.iter().flat_map(|it| {
        it.roles
            .iter()
            .map(|role| &role.shared_read)
            .chain([&it.shared_read])
    });
    let hints: Vec<&str> = lists.flatten().map(|entry| entry.text.as_str()).collect();
    let read = read.chain(team.shared_read().iter().map(|entry| (entry, None)));
    let plan_wide = team
        .settings
        .protected
        .iter()
        .chain(&team.settings.generated)
        .map(|entry| (entry, None));
    let others = read
        .filter(|(entry, _)| !hints.contains(&entry.text.as_str()))
        .chain(plan_wide);
    let mut comparisons_left = COMPARISONS;
    let findings = owned.chain(others).filter_map(|(entry, owner)| {
        let finding = entry
            .globs
            .iter()
            .find_map(|glob| typo(context, entry, glob, &mut comparisons_left))?;
        Some(Finding {
            teammates: owner.into_iter().cloned().collect(),
            ..finding
        })
    });
    findings.collect()
}

fn typo(
    context: &Context<'_>,
    entry: &Spanned<PathEntry>,
    glob: &Glob,
    comparisons_left: &mut usize,
) -> Option<Finding> {
    let path = if glob.is_literal() {
        glob.text()
    } else {
        glob.folder()
    };
    let (folder, name, siblings) = first_missing(context, path)?;
    let missing = child(folder, name);
    let nested = child(context.plan_folder, path);
    if !context.plan_folder.is_empty() && context.repo.is_folder(&nested).is_some() {
        let finding = Finding::new(
            entry.span,
            format!(
                "{} does not exist, but {} does",
                backticked(path),
                backticked(&nested)
            ),
        );
        return Some(correcting(
            finding.help("entries start at the repository root, not at the plan's folder"),
            entry,
            path,
            &nested,
        ));
    }
    *comparisons_left = comparisons_left.checked_sub(siblings.len())?;
    let must_be_folder = missing.len() < glob.text().len();
    let meant = siblings
        .iter()
        .find(|sibling| (sibling.is_folder || !must_be_folder) && is_slip(name, &sibling.name))?;
    let meant = child(folder, &meant.name);
    let finding = Finding::new(
        entry.span,
        format!(
            "{} does not exist, but {} does",
            backticked(&missing),
            backticked(&meant)
        ),
    );
    Some(correcting(
        finding.help(format!(
            "if it is not a new path, write {}",
            backticked(&meant)
        )),
        entry,
        &missing,
        &meant,
    ))
}

/// The first name along a path that its folder lacks, with that folder and what it holds.
fn first_missing<'p>(
    context: &Context<'_>,
    path: &'p str,
) -> Option<(&'p str, &'p str, std::sync::Arc<[Item]>)> {
    if path.is_empty() || context.repo.is_folder(path).is_some() {
        return None;
    }
    let starts = [0]
        .into_iter()
        .chain(path.match_indices('/').map(|(slash, _)| slash + 1));
    starts.zip(path.split('/')).find_map(|(start, name)| {
        let folder = &path[..start.saturating_sub(1)];
        let siblings = context.repo.list(folder);
        siblings
            .binary_search_by(|sibling| sibling.name.as_str().cmp(name))
            .is_err()
            .then_some((folder, name, siblings))
    })
}

fn correcting(finding: Finding, entry: &PathEntry, wrong: &str, right: &str) -> Finding {
    if entry.text.contains(wrong) {
        finding.unsafe_fix(entry.text.replacen(wrong, right, 1))
    } else {
        finding
    }
}

/// Whether a new name is more likely a slip for an existing one than its neighbour, as `v2` is to `v1`.
fn is_slip(typed: &str, existing: &str) -> bool {
    // `api docs` is two paths that lack their comma.
    if typed.eq_ignore_ascii_case(existing) || typed.split(' ').next() == Some(existing) {
        return true;
    }
    let stem_length = |name: &str| {
        name.trim_start_matches('.')
            .split('.')
            .next()
            .map_or(0, str::len)
    };
    let length = stem_length(typed).min(stem_length(existing));
    if length < 3
        || typed.len().abs_diff(existing.len()) > 1
        || strsim::osa_distance(typed, existing) != 1
    {
        return false;
    }
    let words = |name| {
        str::split(name, |c: char| !c.is_alphabetic())
            .filter(|word| word.len() > 1)
            .collect::<Vec<&str>>()
    };
    let is_swap = typed.len() == existing.len() && strsim::levenshtein(typed, existing) == 2;
    let is_substitution = typed.len() == existing.len() && !is_swap;
    let same_stem = typed.split('.').next() == existing.split('.').next();
    // `cart` and `card`, `a.js` and `a.ts`, `auth` and `oauth`, `app` and `apps` can all be meant.
    let is_other_word = (is_substitution && (length < 6 || same_stem))
        || (length < 4 && !is_swap)
        || typed.ends_with(existing)
        || existing.ends_with(typed);
    words(typed) != words(existing) && !is_other_word
}

#[cfg(test)]
mod tests {
    #[test]
    fn slips_are_told_from_neighbours() {
        let slips = [
            ("componets", "components"),
            ("scr", "src"),
            ("tests", "test"),
            ("Api", "api"),
            ("api docs", "api"),
            ("API", "api"),
            ("config.yaml", "config.yml"),
        ];
        let neighbours = [
            ("v2", "v1"),
            ("feature-b", "feature-a"),
            ("cart", "card"),
            ("oauth", "auth"),
            ("index.ts", "index.js"),
            ("step10", "step1"),
        ];
        slips
            .iter()
            .for_each(|(typed, existing)| assert!(super::is_slip(typed, existing), "{typed}"));
        neighbours
            .iter()
            .for_each(|(typed, existing)| assert!(!super::is_slip(typed, existing), "{typed}"));
    }
}
