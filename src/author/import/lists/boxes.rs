//! Tasks that are checkboxes, as spec-kit, OpenSpec and Kiro write them.

use std::ops::Range;

use super::markdown::{Document, Line};
use super::{ListedTask, limits};
use crate::base::error::Result;

/// The first line of a task.
pub struct TaskLine<'a> {
    pub position: usize,
    pub id: String,
    /// The line from the id on.
    pub text: &'a str,
    /// The line after the id and the labels.
    pub sentence: &'a str,
    pub is_ticked: bool,
    pub is_parallel: bool,
}

/// A task for each line, with a stage of its own, and the positions of the lines that it takes up.
pub fn tasks(
    document: &Document,
    lines: &[TaskLine<'_>],
) -> Result<(Vec<ListedTask>, Vec<Range<usize>>)> {
    let positions = lines.iter().map(|line| line.position);
    limits::ensure_tasks(document, positions.clone())?;
    let headings = document.headings_above(positions);

    let mut tasks = Vec::new();
    let mut spans = Vec::new();
    for (at, (line, headings)) in lines.iter().zip(headings).enumerate() {
        let next = lines.get(at + 1);
        let limit = next.map_or(document.lines.len(), |next| next.position);
        let end = end_of_task(document, line.position, limit);
        let rest = line.position + 1..end;
        let text = format!("{}\n{}", line.text, document.text(rest.clone()));

        let mut task = ListedTask {
            id: line.id.clone(),
            place: document.place(line.position),
            subject: line.sentence.to_owned(),
            text: text.trim_end().to_owned(),
            headings,
            is_done: line.is_ticked || line.text.starts_with("~~"),
            stage: at,
            ..ListedTask::default()
        };
        task.add_sentences(&format!("{}\n{}", line.sentence, document.prose(rest)));
        tasks.push(task);
        spans.push(line.position..end);
    }
    Ok((tasks, spans))
}

/// Whether a line's box is ticked, and what follows the box.
pub fn checkbox(line: &Line) -> Option<(bool, &str)> {
    let item = line.item().unwrap_or(line.text.trim());
    let (mark, text) = item.strip_prefix('[')?.split_once(']')?;

    let is_box = mark.trim().chars().count() <= 2 && mark != "P";
    let is_ticked = mark.contains(['x', 'X', '✓', '✔', '✅']);
    (line.is_prose && is_box).then(|| (is_ticked, text.trim()))
}

/// Whether a line between two tasks parts them: a heading, a rule, or a bold line such as a checkpoint.
pub fn breaks_run(line: &Line) -> bool {
    line.heading().is_some() || line.is_rule() || (line.is_prose && line.text.starts_with("**"))
}

/// A heading takes its section. A box takes what is indented under it, and lines that run on.
fn end_of_task(document: &Document, start: usize, limit: usize) -> usize {
    let first = &document.lines[start];
    if first.heading().is_some() {
        return document.section_end(start, limit);
    }

    let mut end = start + 1;
    for (position, line) in document.lines.iter().enumerate().take(limit).skip(end) {
        if line.is_blank() {
            continue;
        }
        let is_nested = line.indent() > first.indent() && line.heading().is_none();
        let is_plain = line.is_prose && line.item().is_none() && !breaks_run(line);
        let runs_on = position == end && is_plain;
        if !is_nested && !runs_on {
            break;
        }
        end = position + 1;
    }
    end
}
