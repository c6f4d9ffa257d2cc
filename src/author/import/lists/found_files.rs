//! `import --find-files`: has an agent say which files the tasks write, where their list does not.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::ListedTask;
use super::resolve::Resolver;
use super::writes::Writes;
use crate::author::goal::find_json;
use crate::base::error::{Error, Result};
use crate::base::template;
use crate::base::text::shorten;

/// The most characters of a task that the agent is shown. It can read the rest in the list.
const LONGEST_TEXT: usize = 3000;

/// Puts a prompt to an agent that only reads, and gives its last message.
pub type Ask<'a> = &'a dyn Fn(&str) -> Result<String>;

#[derive(Deserialize)]
struct Answer {
    /// The paths of each task, by its id.
    files: BTreeMap<String, Vec<String>>,
}

/// Asks once about all tasks whose files are not known. One that the answer gives no file stays so.
/// `documents` are the files that describe the work, from the root.
pub fn add(
    ask: Ask<'_>,
    tasks: &[ListedTask],
    documents: &[String],
    writes: &mut [Writes],
    resolver: &mut Resolver<'_>,
) -> Result<()> {
    let mut unknown: Vec<_> = tasks.iter().zip(writes).collect();
    unknown.retain(|(task, writes)| writes.is_open && !task.is_for_person);
    if unknown.is_empty() {
        return Ok(());
    }

    let shown = unknown.iter().map(|(task, _)| {
        let text = shorten(&task.text, LONGEST_TEXT);
        json!({"id": task.id, "part_of": task.headings.last(), "text": text})
    });
    let context = json!({"tasks": Vec::from_iter(shown), "documents": documents});
    let reply = ask(&template::render("find_files.md", &context))?;

    let answer: Answer = find_json(&reply, &["files"]).map_err(|finding| {
        Error::new(format!(
            "the answer does not hold, so no plan was written: {finding}; try again, or leave out `--find-files`"
        ))
    })?;
    for (task, writes) in unknown {
        if let Some(paths) = answer.files.get(&task.id) {
            resolver.add_found(paths, task, writes)?;
        }
    }
    Ok(())
}
