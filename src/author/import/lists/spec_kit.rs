//! Reads spec-kit's `tasks.md`, whose tasks are lines like `- [ ] T012 [P] [US1] Add it in src/a.py`.
//!
//! Tasks run in the order of the file, except that an unbroken run of `[P]` tasks under one heading
//! may run at once.

use std::sync::LazyLock;

use regex::Regex;

use super::boxes::{self, TaskLine, breaks_run, checkbox};
use super::markdown::{Document, Line};
use super::{Format, TaskList, mentions, pattern};
use crate::base::error::Result;

pub const FILE_NAME: &str = "tasks.md";
const PARALLEL: &str = "[P]";

/// The start of a task: any emphasis and labels, the id, and then more of those.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^ (?: [*_`~\s✅] | \[(?:P|US[0-9]+|[\ xX])\] )* \[?
          (?<id> T-?[0-9]+ (?:[A-Za-z][0-9]*)? (?: [-.–] (?:T?[0-9]+[a-z]?|[A-Za-z](?-u:\b)) )* )
          (?: [\]*_`~:：.]+ | \s | $ )
          (?: \s | [-–—:]\s | \**\[[A-Za-z0-9,+/&\ -]{1,20}\]\** (?:\s|$) | \[(?:P|US[0-9]+)\] )*",
    )
});

pub fn read(document: &Document) -> Result<TaskList> {
    let task_lines = task_lines(document);
    let (mut tasks, spans) = boxes::tasks(document, &task_lines)?;

    for at in 1..tasks.len() {
        let are_parallel = task_lines[at - 1].is_parallel && task_lines[at].is_parallel;
        let between = &document.lines[spans[at - 1].end..spans[at].start];
        if are_parallel && !between.iter().any(breaks_run) {
            tasks[at].stage = tasks[at - 1].stage;
        }
    }

    let mut is_in_task = vec![false; document.lines.len()];
    for lines in spans {
        is_in_task[lines].fill(true);
    }
    let notes = is_in_task.iter().zip(&document.lines);
    let notes: Vec<&Line> = notes
        .filter_map(|(is_in, line)| (!is_in).then_some(line))
        .collect();
    mentions::link(&mut tasks, &notes);

    let unread = unread_boxes(document, &is_in_task);
    let title = document.title();
    Ok(TaskList {
        format: Format::SpecKit,
        name: document.folder_name(0),
        title: title.map(|title| title.trim_start_matches("Tasks:").trim().to_owned()),
        tasks,
        warnings: [document.warnings(), unread].concat(),
    })
}

/// A list writes its tasks as boxes or as headings. The rarer form only repeats or sums them up.
fn task_lines(document: &Document) -> Vec<TaskLine<'_>> {
    let mut boxes = Vec::new();
    let mut headings = Vec::new();

    for (position, line) in document.lines.iter().enumerate() {
        if let Some(heading) = line.heading() {
            let is_done = ["✅", "[x]", "[X]"].map(|mark| heading.text.contains(mark));
            headings.extend(task_line(position, heading.text, is_done.contains(&true)));
        } else if let Some((is_done, text)) = checkbox(line) {
            boxes.extend(task_line(position, text, is_done));
        }
    }

    if headings.len() > boxes.len() {
        headings
    } else {
        boxes
    }
}

/// An empty box under the same heading as a task is most likely work too, and must not vanish unsaid.
fn unread_boxes(document: &Document, is_in_task: &[bool]) -> Vec<String> {
    let lines: Vec<(usize, &Line)> = document.lines.iter().enumerate().collect();
    let mut warnings = Vec::new();
    for section in lines.chunk_by(|_, (_, next)| next.heading().is_none()) {
        if !section.iter().any(|&(position, _)| is_in_task[position]) {
            continue;
        }
        for &(position, line) in section {
            if !is_in_task[position] && line.is_prose && line.text.contains("[ ] ") {
                let message = "this line is not of the form `- [ ] T001 …`, so it was not imported";
                warnings.push(document.place(position).message(message));
            }
        }
    }
    warnings
}

fn task_line(position: usize, text: &str, is_ticked: bool) -> Option<TaskLine<'_>> {
    let opening = OPENING.captures(text)?;
    let sentence = &text[opening.get(0)?.end()..];

    Some(TaskLine {
        position,
        id: opening.name("id")?.as_str().to_owned(),
        text,
        sentence: sentence.trim_end_matches(PARALLEL).trim(),
        is_ticked,
        is_parallel: opening[0].contains(PARALLEL) || sentence.ends_with(PARALLEL),
    })
}
