use rustc_hash::FxHashMap;

use super::{entry_finding, protected_entries};
use crate::base::finding::Finding;
use crate::base::ids::Owner;
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::{Glob, PathEntry, child};
use crate::plan::config::Level;
use crate::team::ownership::as_file;

pub const RULE: Rule = Rule {
    id: "linked-path",
    level: Level::Warning,
    summary: "an entry that leads through a symbolic link to a path that it does not cover",
    docs: "\
The guard judges a write where it lands. If `CLAUDE.md` is a link to `AGENTS.md`, the owner of `CLAUDE.md` cannot edit
it, and a `!` or `protected` entry for it keeps nobody out. Name the link's target.

For a `protected` entry, of the plan or of the config, it is an error.",
    kind: RuleKind::Team(check),
};

/// The first symbolic link on the way to an entry's paths.
struct Link<'a> {
    path: &'a str,
    target: String,
    /// Where a write to one of the entry's paths lands.
    landing: String,
}

/// Asks the repository about each path once.
struct LinkFinder<'a> {
    context: &'a Context<'a>,
    targets: FxHashMap<&'a str, Option<String>>,
}

fn check(context: &Context<'_>) -> Vec<Finding> {
    let ownership = context.ownership;
    let mut finder = LinkFinder {
        context,
        targets: FxHashMap::default(),
    };

    let mut findings = Vec::new();
    for (owner, set) in ownership.sets.iter_enumerated() {
        for entry in &set.entries {
            let links = finder.links_of(entry);
            if let Some(link) = links
                .iter()
                .find(|link| misleads(context, owner, entry, link))
            {
                findings.push(finding(context, entry, Some(entry.span), link).teammate(&set.name));
            }
        }
    }

    for (entry, place) in protected_entries(context) {
        let mut links = finder.links_of(entry).into_iter();
        let defeated = links.find_map(|link| {
            let landing = open_landing(context, entry, &link)?;
            Some(Link { landing, ..link })
        });
        findings.extend(defeated.map(|link| finding(context, entry, place, &link).error_if(true)));
    }
    findings
}

/// A path behind the link that a protected entry stands for, and that the team may change all the same.
fn open_landing(context: &Context<'_>, entry: &PathEntry, link: &Link<'_>) -> Option<String> {
    let ownership = context.ownership;
    let is_open = |path: &str| {
        let is_granted = context.team.grants_unowned() && ownership.protection(path).is_none();
        is_granted || ownership.is_generated(path) || !ownership.writers(path).is_empty()
    };
    if is_open(&link.landing) {
        return Some(link.landing.clone());
    }

    // An owner may have only some of what lies behind a link to a folder.
    let behind = PathEntry::parse(&entry.with_replaced(link.path, &link.target)?).ok()?;
    for glob in &behind.globs {
        let is_folder = context.repo.is_folder(glob.text()) == Some(true);
        let below = is_folder.then(|| glob.below());

        for set in ownership.sets.iter() {
            let closed = [&set.excluded, &ownership.protected];
            let glob = below.as_ref().unwrap_or(glob);
            if let Ok(Some(path)) = set.included.intersects(glob, &closed, context.budget)
                && is_open(&path)
            {
                return Some(path);
            }
        }
    }
    None
}

/// Whether the owner is denied what the entry includes, or may write what it takes out.
fn misleads(context: &Context<'_>, owner: Owner, entry: &PathEntry, link: &Link<'_>) -> bool {
    let is_allowed = context.ownership.access(owner, &link.landing).is_allowed();
    is_allowed == entry.negated
}

impl<'a> LinkFinder<'a> {
    fn links_of(&mut self, entry: &'a PathEntry) -> Vec<Link<'a>> {
        let globs = entry.globs.iter();
        globs.filter_map(|glob| self.first_link(glob)).collect()
    }

    fn first_link(&mut self, glob: &'a Glob) -> Option<Link<'a>> {
        let repo = self.context.repo;
        let named = glob.named_path();

        let ends = named.match_indices('/').map(|(end, _)| end);
        for end in ends.chain([named.len()]).filter(|&end| end > 0) {
            let path = &named[..end];
            let known = self.targets.entry(path);
            let Some(target) = known.or_insert_with(|| repo.link_target(path)).clone() else {
                continue;
            };

            let example = self.context.example(glob)?;
            let landing = match example[end..].strip_prefix('/') {
                Some(rest) => child(&target, rest),
                None => as_file(&target, repo.is_folder(&target) == Some(true)),
            };
            return Some(Link {
                path,
                target,
                landing,
            });
        }
        None
    }
}

fn finding(
    context: &Context<'_>,
    entry: &PathEntry,
    place: Option<Span>,
    link: &Link<'_>,
) -> Finding {
    let target = if link.target.is_empty() {
        "."
    } else {
        &link.target
    };
    let landing = if link.landing == target {
        "which".to_owned()
    } else {
        format!("where {}", backticked(&link.landing))
    };

    let message = format!(
        "{} is a link to {}, {landing} {}",
        backticked(link.path),
        backticked(target),
        context.ownership.describe_owner(&link.landing)
    );
    let help = format!(
        "a write is judged where it lands, so name {} in its place",
        backticked(target)
    );
    entry_finding(context, place, message)
        .label("has no effect")
        .witness(&link.landing)
        .help(help)
        .maybe_unsafe_fix(place.and(entry.with_replaced(link.path, target)))
}
