//! Reads a superpowers plan, whose tasks are sections like `### Task 3: Title`, each with a list
//! under `**Files:**`. The format marks nothing as parallel, so the tasks run in turn.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::markdown::{Document, Line};
use super::{
    Format, ListedPath, ListedTask, TaskList, is_among, limits, numbers_in, path_text, pattern,
    sentence,
};
use crate::base::error::Result;

/// The word "task", as plans in other languages have it too.
const TASK_WORDS: &str = "task tarea tarefa tâche aufgabe attività taak zadanie görev задача \
    задание 任务 任務 タスク 작업 태스크";
const FILES_WORDS: &str =
    "file files archivos arquivos fichiers dateien bestanden pliki файлы 文件 ファイル 파일";
/// The labels of files that a task does not write.
const READING_LABELS: &str = "check consumes context inspect read ref reference references run \
    see verify";
/// The labels that promise a path. "Test: by hand" promises none.
const WRITING_LABELS: &str = "create delete edit modify move remove rename update";

/// A word, an id such as `3`, `3b`, `2.1`, `A1` or `B`, and a title. `N` stands for any id.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^ [*✅\s]* (?<word> [^\s0-9*\#]+ ) \s* \#?
          (?<id> (?:[A-Z]{1,2}-?)?[0-9]+(?:[.-][0-9]+)*[A-Za-z]? | (?-u:\b)[A-M] )
          (?: \**\s* (?<mark> [:：.)—–-] | $ ) | \s ) [*\s]* (?<title> .* )",
    )
});

struct TaskHeading<'a> {
    position: usize,
    id: &'a str,
    title: &'a str,
    /// A colon or a dash follows the id.
    has_mark: bool,
}

pub fn read(document: &Document) -> Result<TaskList> {
    let headings = task_headings(document);
    limits::ensure_tasks(document, headings.iter().map(|heading| heading.position))?;

    let mut tasks = Vec::new();
    for (index, heading) in headings.iter().enumerate() {
        let next = headings.get(index + 1);
        let limit = next.map_or(document.lines.len(), |next| next.position);
        let body = heading.position + 1..document.section_end(heading.position, limit);

        let mut task = ListedTask {
            id: heading.id.to_owned(),
            place: document.place(heading.position),
            subject: heading.title.to_owned(),
            text: document.text(body.clone()),
            stage: index,
            ..ListedTask::default()
        };
        for entry in file_entries(&document.lines[body]) {
            add_entry(&mut task, entry);
        }
        tasks.push(task);
    }

    // The file is called `DATE-name.md`.
    let stem = document.file_name().trim_end_matches(".md");
    let name = stem.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    Ok(TaskList {
        format: Format::Superpowers,
        name: name.to_owned(),
        title: document.title().map(str::to_owned),
        tasks,
        warnings: [document.warnings(), hidden_tasks(document, &headings)].concat(),
    })
}

fn task_headings(document: &Document) -> Vec<TaskHeading<'_>> {
    let mut headings = Vec::new();
    let mut seen = BTreeSet::new();

    for (position, line) in document.lines.iter().enumerate() {
        // "Task 3 notes", with no colon, speaks of a task that came before.
        if line.is_prose
            && let Some(heading) = task_heading(position, line)
            && (seen.insert(heading.id) || heading.has_mark)
        {
            headings.push(heading);
        }
    }
    headings
}

fn task_heading(position: usize, line: &Line) -> Option<TaskHeading<'_>> {
    let parts = HEADING.captures(line.shaped_as_heading()?.text)?;
    let heading = TaskHeading {
        position,
        id: parts.name("id")?.as_str(),
        title: parts.name("title")?.as_str().trim_end_matches('*'),
        has_mark: parts.name("mark").is_some(),
    };
    is_among(&parts["word"], TASK_WORDS).then_some(heading)
}

/// A heading in a fence is an example, unless it has the very number that the tasks around it skip.
/// Then a fence was most likely left open.
fn hidden_tasks(document: &Document, headings: &[TaskHeading<'_>]) -> Vec<String> {
    let mut warnings = Vec::new();

    for pair in headings.windows(2) {
        let between = pair[0].position + 1..pair[1].position;
        let hidden = between.filter_map(|at| task_heading(at, &document.lines[at]));
        for heading in hidden {
            let numbers = [pair[0].id, heading.id, pair[1].id].map(numbers_in);
            if numbers[0] < numbers[1] && numbers[1] < numbers[2] {
                let message = "this task is inside a code fence or a comment, so it was not read";
                warnings.push(document.place(heading.position).message(message));
            }
        }
    }
    warnings
}

/// The rest of each `**Files:**` line, and the bullets under it.
fn file_entries(section: &[Line]) -> Vec<&str> {
    let mut entries = Vec::new();
    let mut is_in_list = false;

    for line in section.iter().filter(|line| !line.is_blank()) {
        let (label, rest) = split_label(&line.text);
        if line.is_prose && is_among(label, FILES_WORDS) {
            entries.push(rest);
            is_in_list = true;
            continue;
        }

        // The steps follow the files, as bullets with boxes.
        match line.item() {
            Some(item) if is_in_list && !item.starts_with('[') => entries.push(item),
            _ => is_in_list = false,
        }
    }
    entries
}

/// Takes the paths of a bullet such as "Modify: `src/a.py:10-20` (add the total)".
fn add_entry(task: &mut ListedTask, entry: &str) {
    let (label, rest) = split_label(entry);
    if is_among(label, READING_LABELS) {
        return;
    }

    let rest = rest.split(" (").next().unwrap_or_default();
    let written = sentence::written_paths(rest).paths.into_iter();
    let mut paths: Vec<String> = written.map(|path| path.text).collect();
    // What stands first in backticks is a path whatever its shape, such as `bin/tool`.
    if rest.starts_with('`') && !label.is_empty() {
        let first = path_text::of_entry(rest);
        if !paths.contains(&first) && !first.contains(' ') {
            paths.insert(0, first);
        }
    }

    task.may_write_more |= paths.is_empty() && is_among(label, WRITING_LABELS);
    task.paths.extend(paths.into_iter().map(ListedPath::stated));
}

/// The first word of a label such as `**Files to change:**`, and what follows the label.
fn split_label(text: &str) -> (&str, &str) {
    match text.split_once([':', '：']) {
        Some((label, rest)) if !label.contains(['`', '.']) => {
            let mut words = label.split(|c: char| !c.is_alphabetic());
            let first = words.find(|word| !word.is_empty());
            (
                first.unwrap_or_default(),
                rest.trim_start_matches('*').trim(),
            )
        }
        _ => ("", text),
    }
}
