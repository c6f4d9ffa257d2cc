//! Tasks that are checkboxes, as spec-kit, OpenSpec and Kiro write them.

use super::ListedTask;
use super::markdown::{Document, Line};

/// The first line of a task.
pub struct TaskLine<'a> {
    pub position: usize,
    pub id: String,
    /// The line from the id on.
    pub text: &'a str,
    /// The line after the id and the labels.
    pub sentence: &'a str,
    pub is_done: bool,
    pub is_parallel: bool,
}

impl TaskLine<'_> {
    /// The task that has this line and those before `end`.
    pub fn task(&self, document: &Document, end: usize, stage: usize) -> ListedTask {
        let rest = self.position + 1..end;
        let prose = format!("{}\n{}", self.sentence, document.prose(rest.clone()));
        let text = format!("{}\n{}", self.text, document.text(rest));

        let mut task = ListedTask {
            id: self.id.clone(),
            place: document.place(self.position),
            subject: self.sentence.to_owned(),
            text: text.trim_end().to_owned(),
            is_done: self.is_done,
            stage,
            ..ListedTask::default()
        };
        task.add_sentences(&prose);
        task
    }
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
pub fn end_of_task(document: &Document, start: usize, limit: usize) -> usize {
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
