mod misplaced_file;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::base::finding::Finding;
use crate::base::source::Spanned;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::{Glob, PathEntry, child};
use crate::plan::config::Level;
use crate::repo::Item;
use crate::team::Team;
use misplaced_file::Misplaced;

pub const RULE: Rule = Rule {
    id: "path-typo",
    level: Level::Warning,
    summary: "a path that does not exist, beside one that nearly matches",
    docs: "\
`src/componets/**` overlaps nothing, and leaves `src/components` without an owner. The rule also reports a path that
exists only under the plan's own folder: entries start at the repository root, in a monorepo too. New paths are fine.

In a repository of up to 1,000 files and folders that git does not ignore, it also reports a file in the wrong folder,
when the one file of that name has another owner, since that slip hides an overlap.",
    kind: RuleKind::Team(check),
};

/// The most names that one plan's missing paths are compared with.
const COMPARISONS: usize = 500_000;

/// The kinds of file whose extension is one letter from another's.
const EXTENSIONS: &str = "asp aspx bash c cc cjs cpp cs csh css csv cts cxx dash doc docx ex exs go h hbs hh hpp hs ini \
    js json json5 jsonc jsonl jsx kt kts less m md mdc mdx mjs ml mli mm mts ps1 psm1 pxd py pyc pyd pyi pyx rb rbi rbs \
    rs rst sass scss sh svg swift tf toml ts tsv tsx txt wasm xls xlsx xml xsl zsh";

/// The first name along a path that its folder lacks.
struct MissingName<'a> {
    folder: &'a str,
    name: &'a str,
    siblings: Arc<[Item]>,
}

fn check(context: &Context<'_>) -> Vec<Finding> {
    let mut comparisons_left = COMPARISONS;

    let mut findings = Vec::new();
    for (entry, owner) in entries(context) {
        let mut globs = entry.globs.iter();
        let found = globs.find_map(|glob| typo(context, entry, glob, &mut comparisons_left));

        if let Some(mut finding) = found {
            finding.teammates.extend(owner.cloned());
            findings.push(finding);
        }
    }

    let mut reported: FxHashSet<usize> = findings.iter().map(|it| it.span.start()).collect();
    for file in misplaced_file::find(context) {
        if reported.insert(file.entry.span.start()) {
            findings.push(in_wrong_folder(context, &file));
        }
    }
    findings
}

fn in_wrong_folder(context: &Context<'_>, file: &Misplaced<'_>) -> Finding {
    let help = format!(
        "that is the one file of this name, and it {}; if it is the one meant, settle who writes it",
        context.ownership.describe_owner(&file.existing)
    );

    finding(file.entry, file.typed, &file.existing)
        .teammate(&context.ownership.sets[file.owner].name)
        .witness(&file.existing)
        .help(help)
}

/// Every entry in which a slip would matter, with the owner under whom the plan lists it.
fn entries<'a>(context: &Context<'a>) -> Vec<(&'a Spanned<PathEntry>, Option<&'a String>)> {
    let team = context.team;
    let hints = reading_hints(team);
    let mut listed = Vec::new();

    for set in context.ownership.sets.iter() {
        let owner = Some(&set.name);
        listed.extend(set.entries.iter().map(|entry| (entry, owner)));
    }

    let own_lists = team.teammates.iter();
    let own_lists = own_lists.map(|it| (&it.shared_read[..], Some(&it.name.value)));
    for (list, owner) in own_lists.chain([(team.shared_read(), None)]) {
        for entry in list {
            if !hints.contains(&entry.text.as_str()) {
                listed.push((entry, owner));
            }
        }
    }

    let settings = &team.settings;
    for entry in settings.protected.iter().chain(&settings.generated) {
        listed.push((entry, None));
    }
    listed
}

/// A pattern's reading list is only a hint, and no repository has all of it. That holds for a plan's copy of it too.
fn reading_hints(team: &Team) -> Vec<&str> {
    let Some(pattern) = &team.pattern else {
        return Vec::new();
    };

    let of_roles = pattern.roles.iter().flat_map(|role| &role.shared_read);
    of_roles
        .chain(&pattern.shared_read)
        .map(|entry| entry.text.as_str())
        .collect()
}

fn typo(
    context: &Context<'_>,
    entry: &Spanned<PathEntry>,
    glob: &Glob,
    comparisons_left: &mut usize,
) -> Option<Finding> {
    let path = glob.named_path();
    let missing = first_missing(context, path)?;

    let nested = child(context.plan_folder, path);
    if !context.plan_folder.is_empty() && context.repo.has(&nested) {
        let help = "entries start at the repository root, not at the plan's folder";
        return Some(finding(entry, path, &nested).help(help));
    }

    *comparisons_left = comparisons_left.checked_sub(missing.siblings.len())?;
    let typed = child(missing.folder, missing.name);
    let must_be_folder = typed.len() < glob.text().len();
    let sibling = missing
        .siblings
        .iter()
        .filter(|sibling| sibling.is_folder || !must_be_folder)
        .find(|sibling| is_slip(missing.name, &sibling.name))?;

    let meant = child(missing.folder, &sibling.name);
    let help = format!("if it is not a new path, write {}", backticked(&meant));
    Some(finding(entry, &typed, &meant).help(help))
}

fn first_missing<'p>(context: &Context<'_>, path: &'p str) -> Option<MissingName<'p>> {
    if path.is_empty() || context.repo.has(path) {
        return None;
    }

    let mut start: usize = 0;
    for name in path.split('/') {
        let folder = &path[..start.saturating_sub(1)];
        let siblings = context.repo.list(folder);

        let place = siblings.binary_search_by(|sibling| sibling.name.as_str().cmp(name));
        if place.is_err() {
            return Some(MissingName {
                folder,
                name,
                siblings,
            });
        }
        start += name.len() + 1;
    }
    None
}

fn finding(entry: &Spanned<PathEntry>, typed: &str, meant: &str) -> Finding {
    let message = format!(
        "{} does not exist, but {} does",
        backticked(typed),
        backticked(meant)
    );
    Finding::new(entry.span, message).maybe_unsafe_fix(entry.with_replaced(typed, meant))
}

/// Whether a new name is more likely a slip for an existing one than its neighbour, as `v2` is to `v1`.
fn is_slip(typed: &str, existing: &str) -> bool {
    // `api docs` is two paths that lack their comma.
    if typed.eq_ignore_ascii_case(existing) || typed.split(' ').next() == Some(existing) {
        return true;
    }

    if is_other_kind_of_file(typed, existing) {
        return false;
    }

    let length = stem_length(typed).min(stem_length(existing));
    if length < 3
        || typed.len().abs_diff(existing.len()) > 1
        || strsim::osa_distance(typed, existing) != 1
    {
        return false;
    }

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

/// `form.css` beside `form.scss`. But `config.yaml` is another spelling of `config.yml`, and `main.tss` is no kind.
fn is_other_kind_of_file(typed: &str, existing: &str) -> bool {
    let Some((stem, extension)) = typed.rsplit_once('.') else {
        return false;
    };

    existing
        .rsplit_once('.')
        .is_some_and(|(other, _)| other == stem)
        && EXTENSIONS.split(' ').any(|known| known == extension)
}

/// The length of a name without its leading dots and its extensions.
fn stem_length(name: &str) -> usize {
    let stem = name.trim_start_matches('.').split('.').next();
    stem.map_or(0, str::len)
}

/// The runs of two letters or more in a name.
fn words(name: &str) -> Vec<&str> {
    name.split(|c: char| !c.is_alphabetic())
        .filter(|word| word.len() > 1)
        .collect()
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
            ("checkout.tss", "checkout.ts"),
        ];
        let neighbours = [
            ("v2", "v1"),
            ("feature-b", "feature-a"),
            ("cart", "card"),
            ("oauth", "auth"),
            ("index.ts", "index.js"),
            ("step10", "step1"),
            ("form.css", "form.scss"),
            ("server.mjs", "server.js"),
            ("guide.md", "guide.mdx"),
            ("models.pyi", "models.py"),
        ];

        for (typed, existing) in slips {
            assert!(super::is_slip(typed, existing), "{typed}");
        }
        for (typed, existing) in neighbours {
            assert!(!super::is_slip(typed, existing), "{typed}");
        }
    }
}
