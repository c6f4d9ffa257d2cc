//! Mends a plan's findings by editing its text, and leaves every other byte as it was.

mod aliases;
mod carve;
mod fixer;
mod layout;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use fixer::Fixer;
use fixer::Patch;

use crate::base::finding::{Edit, Fix};
use crate::base::source::Source;
use crate::base::yaml;
use crate::check::project::Project;
use crate::check::report::{Diagnostic, Report};

/// One fix can uncover the next. Past this many rounds, what is left is reported like any finding.
const MOST_ROUNDS: usize = 100;
/// How often one plan is read again in the search for a fix that breaks it.
const MOST_REFUSALS: usize = 200;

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
    let mut fixed = Fixed {
        report: project.check(source),
        count: 0,
    };
    let mut refusals_left = MOST_REFUSALS;
    for _ in 0..MOST_ROUNDS {
        let Some((source, count)) = round(project, &fixed.report, fixes, &mut refusals_left) else {
            break;
        };
        fixed = Fixed {
            report: project.check(source),
            count: fixed.count + count,
        };
    }
    fixed
}

/// Makes as many fixes as can be made at once.
fn round(
    project: &Project,
    report: &Report,
    fixes: Fixes,
    refusals_left: &mut usize,
) -> Option<(Source, usize)> {
    let fixable = report
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.fix.is_some());
    let (overlaps, others): (Vec<_>, Vec<_>) =
        fixable.partition(|found| matches!(found.fix, Some(Fix::CarveOut { .. })));
    if overlaps.is_empty() && others.is_empty() {
        return None;
    }
    let root = yaml::parse(&report.source, &mut Vec::new());
    let mender = Fixer::new(project, &report.source, root.as_ref());
    // An overlap may go away once a misspelt name or path is mended, so overlaps come last.
    [others, overlaps].into_iter().find_map(|diagnostics| {
        let repairs = independent(&mender, &diagnostics, fixes);
        let mut kept = Vec::new();
        let source = keep_readable(&report.source, &repairs, &mut kept, refusals_left)?;
        Some((source, kept.len()))
    })
}

/// The repairs that touch neither the same text nor the same owner's write set. The others wait for the next round.
fn independent(mender: &Fixer<'_>, diagnostics: &[&Diagnostic], fixes: Fixes) -> Vec<Patch> {
    let (mut repairs, mut ends_by_start, mut owners) =
        (Vec::new(), BTreeMap::new(), BTreeSet::new());
    for diagnostic in diagnostics {
        let is_carving = matches!(diagnostic.fix, Some(Fix::CarveOut { .. }));
        // Were three owners each to give way to the next at once, a path would be left to none of them.
        if is_carving
            && (fixes == Fixes::Safe
                || diagnostic
                    .teammates
                    .iter()
                    .any(|name| owners.contains(name)))
        {
            continue;
        }
        let Some(repair) = mender
            .repair(diagnostic)
            .filter(|repair| repair.is_safe || fixes == Fixes::All)
        else {
            continue;
        };
        let touches = |(span, _): &Edit| {
            ends_by_start
                .range(..=span.range().end)
                .next_back()
                .is_some_and(|(_, &end)| end >= span.start())
        };
        if !repair.edits.iter().any(touches) {
            ends_by_start.extend(
                repair
                    .edits
                    .iter()
                    .map(|(span, _)| (span.start(), span.range().end)),
            );
            owners.extend(&diagnostic.teammates);
            repairs.push(repair);
        }
    }
    repairs
}

/// Adds to `kept` the repairs after which the plan can be read, and gives the plan with all of `kept` made.
fn keep_readable<'a>(
    source: &Source,
    repairs: &'a [Patch],
    kept: &mut Vec<&'a Patch>,
    refusals_left: &mut usize,
) -> Option<Source> {
    if repairs.is_empty() || *refusals_left == 0 {
        return None;
    }
    if let Some(edited) = edited(source, kept.iter().copied().chain(repairs)) {
        kept.extend(repairs);
        return Some(edited);
    }
    *refusals_left -= 1;
    let (first, second) = repairs.split_at(repairs.len() / 2);
    if first.is_empty() {
        return None;
    }
    let with_first = keep_readable(source, first, kept, refusals_left);
    keep_readable(source, second, kept, refusals_left).or(with_first)
}

/// The plan with the repairs made, if that changes it and it can then be read.
pub(crate) fn edited<'a>(
    source: &Source,
    repairs: impl IntoIterator<Item = &'a Patch>,
) -> Option<Source> {
    let mut edits: Vec<&Edit> = repairs
        .into_iter()
        .flat_map(|repair| &repair.edits)
        .collect();
    edits.sort_by_key(|(span, _)| *span);
    let (mut text, mut copied) = (String::with_capacity(source.text().len()), 0);
    for (span, new) in edits {
        text.extend([source.text().get(copied..span.start())?, new]);
        copied = span.range().end;
    }
    text += &source.text()[copied..];
    let edited = source.rewritten(&text);
    (text != source.text() && yaml::parse(&edited, &mut Vec::new()).is_some()).then_some(edited)
}
