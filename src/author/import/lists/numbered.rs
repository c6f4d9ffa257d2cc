//! Reads the `tasks.md` of OpenSpec and of Kiro, whose steps are lines like `- [ ] 1.2 Add the total`.
//!
//! OpenSpec puts steps under headings. Kiro puts them under a box such as `- [ ] 1. Cart`, which is no step itself.
//! Steps run in the order of the file, unless Kiro's `waves` or a run of `(P)` say otherwise.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::boxes::{self, TaskLine, checkbox};
use super::markdown::Document;
use super::{Format, ListedTask, TaskList, limits, pattern, steps};
use crate::base::error::Result;

const PARALLEL: &str = "(P)";

/// The start of a step: Kiro's star for an optional one, any emphasis, and an id such as `2.`, `2.1`, `10.V` or `T3`.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^ [\\*_`~\s]* (?:Task\s)?
          (?<id> (?: T?[0-9]{1,3}[A-Za-z]? | [A-Z]{1,2}[0-9]{0,2}\.[0-9]{1,3} ) (?:\.[0-9A-Za-z]{1,3})* )
          (?: [.:)*_`]+ (?:\s|$) | \s | $ ) (?: [\s*] | [-–—]\s | \(P\) )*",
    )
});

/// The block with which some Kiro lists end.
#[derive(Deserialize)]
struct Waves {
    waves: Vec<Wave>,
}

#[derive(Deserialize)]
struct Wave {
    tasks: Vec<serde_json::Value>,
}

/// The tool in whose folder a list lies.
pub fn format_by_folder(document: &Document) -> Option<Format> {
    (2..=3).find_map(|levels_up| match document.folder_name(levels_up).as_str() {
        "openspec" => Some(Format::OpenSpec),
        ".kiro" => Some(Format::Kiro),
        _ => None,
    })
}

/// `None` if the file has no steps. Outside the tools' folders, it takes an id to tell a step from any other box.
pub fn read(document: &Document) -> Result<Option<TaskList>> {
    let lines = step_lines(document);
    let by_folder = format_by_folder(document);
    let is_numbered =
        |line: &TaskLine<'_>| line.id.contains('.') || line.text.contains(&format!("{}.", line.id));
    if lines.is_empty() || (by_folder.is_none() && !lines.iter().any(is_numbered)) {
        return Ok(None);
    }

    let mut tasks = leaves(document, &lines)?;
    follow_waves(&mut tasks, document);
    part_repeated_ids(&mut tasks);

    let has_parents = tasks.len() < lines.len();
    let by_shape = if has_parents {
        Format::Kiro
    } else {
        Format::OpenSpec
    };
    let format = by_folder.unwrap_or(by_shape);
    Ok(Some(TaskList {
        warnings: document.warnings(),
        ..TaskList::new(format, document.folder_name(0), tasks)
    }))
}

/// The boxes that are steps or their parents. One with no id is named after its line, unless it is part of a step's text.
fn step_lines(document: &Document) -> Vec<TaskLine<'_>> {
    let mut steps = Vec::new();
    let mut step_indent = None;

    for (position, line) in document.lines.iter().enumerate() {
        if line.heading().is_some() {
            step_indent = None;
        }
        let Some((is_ticked, text)) = checkbox(line) else {
            continue;
        };

        let is_nested = step_indent.is_some_and(|indent| line.indent() > indent);
        let opening = OPENING
            .captures(text)
            .filter(|opening| !is_nested || opening["id"].contains('.'));
        // "[UI] Add it" and "[1](url)" are shaped like boxes.
        let has_plain_box = ["[ ]", "[]", "[x]", "[X]", "[-]", "[~]"]
            .iter()
            .any(|it| line.text.contains(it));
        let (id, sentence) = match &opening {
            Some(opening) => (opening["id"].to_owned(), &text[opening[0].len()..]),
            None if is_nested || !has_plain_box => continue,
            None => (format!("L{}", position + 1), text),
        };

        step_indent = Some(line.indent());
        steps.push(TaskLine {
            position,
            id,
            text,
            sentence: sentence.trim_end_matches(PARALLEL).trim(),
            is_ticked,
            is_parallel: text.contains(PARALLEL),
        });
    }
    steps
}

/// The steps that have none under them. Each carries what its headings and parents say.
fn leaves(document: &Document, lines: &[TaskLine<'_>]) -> Result<Vec<ListedTask>> {
    let (boxes, _) = boxes::tasks(document, lines)?;
    let headings = Vec::from_iter(boxes.iter().map(|task| task.headings.clone()));
    let is_under = |step: usize, parent: usize| {
        let indent = |at: usize| document.lines[lines[at].position].indent();
        // `2.2` is no part of `2.1`, however it is indented.
        let group = |at: usize| lines[at].id.rsplit_once('.').map(|(group, _)| group);
        let are_siblings = group(step).is_some() && group(step) == group(parent);
        let is_indented =
            indent(step) > indent(parent) && headings[step] == headings[parent] && !are_siblings;
        let prefix = format!("{}.", lines[parent].id);
        is_indented || lines[step].id.starts_with(&prefix)
    };

    let mut tasks: Vec<ListedTask> = Vec::new();
    let mut parents: Vec<(usize, ListedTask)> = Vec::new();
    let mut follows_parallel = false;
    for (at, (line, mut task)) in lines.iter().zip(boxes).enumerate() {
        parents.retain(|&(parent, _)| is_under(at, parent));
        if at + 1 < lines.len() && is_under(at + 1, at) {
            parents.push((at, task));
            continue;
        }

        for (_, parent) in &parents {
            let (title, text) = parent.text.split_once('\n').unwrap_or((&parent.text, ""));
            steps::put_under(&mut task, title, text);
        }
        // A box such as `- [ ] 4. Cart` with nothing under it is a whole task, and no step.
        let has_id = line.text != line.sentence;
        task.parent = match line.id.rsplit_once('.') {
            Some((parent, _)) => Some(parent.to_owned()),
            None => (!has_id).then(String::new),
        };

        if let Some(previous) = tasks.last()
            && follows_parallel
            && line.is_parallel
            && (&previous.headings, &previous.parent) == (&task.headings, &task.parent)
        {
            task.stage = previous.stage;
        }
        follows_parallel = line.is_parallel;
        tasks.push(task);
    }
    Ok(tasks)
}

/// Gives each step the stage of its wave. A step that no wave has, such as a checkpoint, follows all that stand before it.
fn follow_waves(tasks: &mut [ListedTask], document: &Document) {
    let body = document.body();
    let start = body
        .rfind("\"waves\"")
        .and_then(|key| body[..key].rfind('{'));
    let Some(start) = start else {
        return;
    };
    let mut json = serde_json::Deserializer::from_str(&body[start..]);
    let Ok(Waves { waves }) = Waves::deserialize(&mut json) else {
        return;
    };

    let mut wave_of = BTreeMap::new();
    for (number, wave) in (1..).zip(&waves) {
        let ids = wave.tasks.iter().map(|id| id.to_string().replace('"', ""));
        wave_of.extend(ids.map(|id| (id, number)));
    }

    // Waves are far enough apart for all other steps to fit between two of them.
    let mut latest = 0;
    for task in tasks {
        let wave = wave_of.get(&task.id);
        task.stage = wave.map_or(latest + 1, |wave| wave * (limits::TASKS + 1));
        latest = latest.max(task.stage);
    }
}

/// Position gives the order, so a number that was used twice costs nothing but a new id.
fn part_repeated_ids(tasks: &mut [ListedTask]) {
    let mut seen = BTreeSet::new();
    for task in tasks {
        if !seen.insert(task.id.clone()) {
            task.id = format!("{}-L{}", task.id, task.place.line);
            let warning = format!(
                "an earlier step has this number, so this one is `{}`",
                task.id
            );
            task.warnings.push(warning);
        }
    }
}
