//! The order that a spec-kit list gives in words: where one task names another, and in its notes.
//!
//! Position already orders all tasks but those of one run of `[P]`, so only those gain an edge here.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use fixedbitset::FixedBitSet;
use regex::Regex;

use super::markdown::Line;
use super::{Dependency, ListedTask, pattern};
use crate::base::text::backticked;

/// An id or a range of ids, or the words that say how the ids after them are meant.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) (?-u:\b) (?<first> T-?[0-9]+[a-z]?(?:\.[0-9]+)? )
               (?: \ ?(?:[-–~]|\.\.|to|through)\ ? (?<last> T-?[0-9]+[a-z]? ) )?
          | (?<waits> (?i-u: \b(?: depends?\ on | after | requires? | needs? | blocked\ by )\b ) )
          | (?<precedes> (?i-u: \b(?: blocks? | before | then )\b ) | → | -> )
          | (?<beside> (?i-u: \bparallel\ (?:with|to)\b ) )",
    )
});

/// What a text says of its subject, against the tasks that it then names.
#[derive(Clone, Copy, PartialEq)]
enum StatedOrder {
    Waits,
    Precedes,
    Beside,
    Unsaid,
}

/// An id or a range in a text.
struct Mention<'a> {
    id: &'a str,
    /// The positions of the tasks. Empty if the list has no such id.
    tasks: Range<usize>,
    relation: StatedOrder,
    /// It goes on a row of ids, as the second does in "T001 and T002".
    continues_row: bool,
}

type Positions = BTreeMap<String, usize>;

/// `notes` are the lines that belong to no task.
pub fn link(tasks: &mut [ListedTask], notes: &[&Line]) {
    let ids = tasks.iter().map(|task| task.id.clone());
    let positions: Positions = ids.zip(0..).collect();

    link_tasks(tasks, &positions);
    link_notes(tasks, notes, &positions);
}

/// Two tasks of which one names the other are not independent, in whatever language it does so. The
/// later one waits, unless the text says in so many words that the earlier one does.
fn link_tasks(tasks: &mut [ListedTask], positions: &Positions) {
    let mut blockers = vec![FixedBitSet::with_capacity(tasks.len()); tasks.len()];

    for own in 0..tasks.len() {
        let text = tasks[own].text.clone();
        let mut awaited = FixedBitSet::with_capacity(tasks.len());
        let mut named = awaited.clone();
        for mention in mentions(&text, positions) {
            match mention.relation {
                StatedOrder::Waits if mention.tasks.is_empty() => {
                    warn(&mut tasks[own], mention.id, "is not in the list");
                }
                StatedOrder::Waits => awaited.insert_range(mention.tasks),
                StatedOrder::Precedes | StatedOrder::Unsaid => named.insert_range(mention.tasks),
                StatedOrder::Beside => {}
            }
        }

        let stage = tasks[own].stage;
        if let Some(later) = awaited.ones().find(|&other| tasks[other].stage > stage) {
            let id = tasks[later].id.clone();
            warn(&mut tasks[own], &id, "comes later in the list");
        }

        for other in awaited.union(&named) {
            if other == own || tasks[other].stage != stage {
                continue;
            }
            if awaited.contains(other) {
                blockers[own].insert(other);
            } else if !blockers[own.min(other)].contains(own.max(other)) {
                blockers[own.max(other)].insert(own.min(other));
            }
        }
    }

    for (waiting, blockers) in blockers.iter().enumerate() {
        for blocker in blockers.ones() {
            let dependency = Dependency {
                id: tasks[blocker].id.clone(),
                place: tasks[waiting].place.clone(),
            };
            tasks[waiting].depends_on.push(dependency);
        }
    }
}

/// Reads notes such as "T008 blocks T009, T015" and "T004 → T005 → T006".
fn link_notes(tasks: &mut [ListedTask], notes: &[&Line], positions: &Positions) {
    let no_tasks = FixedBitSet::with_capacity(tasks.len());
    let mut blockers = vec![no_tasks.clone(); tasks.len()];

    let clauses = notes.iter().flat_map(|line| line.text.split(';'));
    for clause in clauses {
        let mentions = mentions(clause, positions);
        let mut subject = no_tasks.clone();

        for row in mentions.chunk_by(|_, next| next.continues_row) {
            let mut object = no_tasks.clone();
            for mention in row {
                object.insert_range(mention.tasks.clone());
            }
            match row[0].relation {
                StatedOrder::Waits => add_edges(&mut blockers, &subject, &object),
                StatedOrder::Precedes => add_edges(&mut blockers, &object, &subject),
                StatedOrder::Beside | StatedOrder::Unsaid => {}
            }
            subject = object;
        }
    }

    // A note is loose prose, so it may add to the order of the tasks and never turn it round.
    for (waiting, blockers) in blockers.iter().enumerate() {
        for blocker in blockers.ones().take_while(|&blocker| blocker < waiting) {
            if tasks[blocker].stage == tasks[waiting].stage {
                let id = tasks[blocker].id.clone();
                tasks[waiting].noted_after.insert(id);
            }
        }
    }
}

fn add_edges(blockers: &mut [FixedBitSet], waiting: &FixedBitSet, awaited: &FixedBitSet) {
    for task in waiting.ones() {
        blockers[task].union_with(awaited);
    }
}

fn mentions<'a>(text: &'a str, positions: &Positions) -> Vec<Mention<'a>> {
    let mut mentions = Vec::new();
    let mut relation = StatedOrder::Unsaid;
    let mut previous_end = 0;
    let mut follows_id = false;

    for token in TOKEN.captures_iter(text) {
        let whole = token.get_match();
        let gap = &text[previous_end..whole.start()];
        previous_end = whole.end();

        let Some(first) = token.name("first") else {
            relation = match (token.name("waits"), token.name("precedes")) {
                (Some(_), _) => StatedOrder::Waits,
                (_, Some(_)) => StatedOrder::Precedes,
                _ => StatedOrder::Beside,
            };
            follows_id = false;
            continue;
        };

        // "depends on tests (T004)" has a word before its id, and "after saving, show it as T004 does" too many.
        let words = gap.split(|c: char| !c.is_alphabetic());
        let words = words.filter(|word| !matches!(*word, "" | "and" | "or"));
        let words = words.count();
        let continues_row = follows_id && words == 0;
        if !continues_row && (follows_id || words > 2) {
            relation = StatedOrder::Unsaid;
        }
        follows_id = true;

        let start = positions.get(first.as_str());
        let end = token.name("last").and_then(|id| positions.get(id.as_str()));
        mentions.push(Mention {
            id: first.as_str(),
            tasks: start.map_or(0..0, |&start| {
                start..end.map_or(start, |&end| end.max(start)) + 1
            }),
            relation,
            continues_row,
        });
    }
    mentions
}

fn warn(task: &mut ListedTask, dependency: &str, problem: &str) {
    task.warnings.push(format!(
        "{} depends on {}, which {problem}; it keeps its place in the order",
        backticked(&task.id),
        backticked(dependency),
    ));
}
