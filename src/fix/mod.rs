//! Mends a plan's findings by editing its text, and leaves every other byte as it was.

mod aliases;
mod carve;
mod fixer;
mod layout;
mod new_edges;
mod wait_on;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use fixer::Fixer;
use fixer::Patch;
use new_edges::NewEdges;

use crate::base::finding::{Edit, Fix};
use crate::base::source::{Source, Span};
use crate::base::yaml;
use crate::check::project::Project;
use crate::check::report::{Diagnostic, Report};

/// One fix can uncover the next. Past this many rounds, what is left is reported like any finding.
const MOST_ROUNDS: usize = 100;
/// How often a plan may turn out unreadable in the search for the patches that break it.
const MOST_FAILED_TRIES: usize = 200;

/// Which fixes to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixes {
    /// Those that cannot change what a plan means, such as quotes around a glob.
    Safe,
    /// Also those that guess what was meant, such as the nearest name.
    All,
}

pub(crate) struct Fixed {
    /// What is left to say about the mended plan, with its text.
    pub report: Report,
    /// How many fixes were made.
    pub count: usize,
}

impl Project {
    /// The bytes of a plan with its findings mended, in the encoding that it had. They are always well-formed YAML.
    ///
    /// `None` if there is nothing that can be mended.
    pub fn fix(&self, source: Source, fixes: Fixes) -> Option<Vec<u8>> {
        let fixed = apply(self, source, fixes);
        (fixed.count > 0).then(|| fixed.report.source.bytes())
    }
}

/// Fixes and checks again until nothing is left to fix.
pub(crate) fn apply(project: &Project, source: Source, fixes: Fixes) -> Fixed {
    let mut report = project.check(source);
    let mut count = 0;
    let mut tries_left = MOST_FAILED_TRIES;

    for _ in 0..MOST_ROUNDS {
        let Some((source, made)) = round(project, &report, fixes, &mut tries_left) else {
            break;
        };
        report = project.check(source);
        count += made;
    }

    Fixed { report, count }
}

/// Makes as many fixes as can be made at once, and gives the new plan and their number.
fn round(
    project: &Project,
    report: &Report,
    fixes: Fixes,
    tries_left: &mut usize,
) -> Option<(Source, usize)> {
    let fixable = report
        .diagnostics
        .iter()
        .filter(|found| found.fix.is_some());
    let (overlaps, others): (Vec<_>, Vec<_>) = fixable.partition(|found| is_carve_out(found));
    if overlaps.is_empty() && others.is_empty() {
        return None;
    }

    let root = yaml::parse(&report.source, &mut Vec::new());
    let fixer = Fixer::new(project, &report.source, root.as_ref());

    // An overlap may go away once a misspelt name or path is mended, so overlaps come last.
    for diagnostics in [others, overlaps] {
        let patches = independent_patches(&fixer, &diagnostics, fixes);
        let mut kept = Vec::new();
        if let Some(source) = keep_readable(&report.source, &patches, &mut kept, tries_left) {
            return Some((source, kept.len()));
        }
    }

    None
}

fn is_carve_out(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.fix, Some(Fix::CarveOut { .. }))
}

/// The patches that touch neither the same text nor the same owner's write set, and close no cycle. The others wait
/// for the next round.
fn independent_patches(fixer: &Fixer<'_>, diagnostics: &[&Diagnostic], fixes: Fixes) -> Vec<Patch> {
    let mut patches = Vec::new();
    let mut edited_spans = EditedSpans::default();
    let mut edited_owners = BTreeSet::new();
    let mut new_edges = None;

    for diagnostic in diagnostics {
        // If three owners each gave way to the next at once, a path would be left to none of them.
        let shares_owner = diagnostic
            .teammates
            .iter()
            .any(|name| edited_owners.contains(name));
        if is_carve_out(diagnostic) && (fixes == Fixes::Safe || shares_owner) {
            continue;
        }

        let Some(patch) = fixer.repair(diagnostic) else {
            continue;
        };
        if !patch.is_safe && fixes == Fixes::Safe {
            continue;
        }

        if let Some(Fix::WaitOn(blocker)) = &diagnostic.fix
            && let Some(plan) = fixer.plan()
        {
            let edges = new_edges.get_or_insert_with(|| NewEdges::new(&plan.team));
            if !edges.reserve(diagnostic.place.span, blocker) {
                continue;
            }
        }

        if edited_spans.reserve(&patch) {
            edited_owners.extend(&diagnostic.teammates);
            patches.push(patch);
        }
    }

    patches
}

/// The text that the patches of one round replace: the end of each span, by its start.
#[derive(Default)]
struct EditedSpans(BTreeMap<usize, usize>);

impl EditedSpans {
    /// Adds the spans of a patch unless one touches an earlier span, and says whether it did.
    fn reserve(&mut self, patch: &Patch) -> bool {
        if patch.edits.iter().any(|(span, _)| self.touches(*span)) {
            return false;
        }

        for (span, _) in &patch.edits {
            self.0.insert(span.start(), span.range().end);
        }
        true
    }

    fn touches(&self, span: Span) -> bool {
        let nearest = self.0.range(..=span.range().end).next_back();
        nearest.is_some_and(|(_, &end)| end >= span.start())
    }
}

/// Adds to `kept` the patches after which the plan can be read, and gives the plan with all of
/// `kept` made. A patch that breaks the plan is found by halving.
fn keep_readable<'a>(
    source: &Source,
    patches: &'a [Patch],
    kept: &mut Vec<&'a Patch>,
    tries_left: &mut usize,
) -> Option<Source> {
    if patches.is_empty() || *tries_left == 0 {
        return None;
    }

    if let Some(edited) = edited(source, kept.iter().copied().chain(patches)) {
        kept.extend(patches);
        return Some(edited);
    }

    *tries_left -= 1;
    if patches.len() == 1 {
        return None;
    }

    let (first, second) = patches.split_at(patches.len() / 2);
    let with_first = keep_readable(source, first, kept, tries_left);
    keep_readable(source, second, kept, tries_left).or(with_first)
}

/// The plan with the patches made, if that changes it and it can then be read.
pub(crate) fn edited<'a>(
    source: &Source,
    patches: impl IntoIterator<Item = &'a Patch>,
) -> Option<Source> {
    let mut edits: Vec<&Edit> = patches.into_iter().flat_map(|patch| &patch.edits).collect();
    edits.sort_by_key(|(span, _)| *span);

    let old = source.text();
    let mut new = String::with_capacity(old.len());
    let mut copied = 0;
    for (span, replacement) in edits {
        new += old.get(copied..span.start())?;
        new += replacement;
        copied = span.range().end;
    }
    new += &old[copied..];
    if new == old {
        return None;
    }

    let edited = source.rewritten(&new);
    yaml::parse(&edited, &mut Vec::new())?;
    Some(edited)
}
