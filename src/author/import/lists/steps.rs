//! Makes the tasks of a plan from those of a list: leaves out the finished, marks those for a person, and joins small steps.

use std::sync::LazyLock;

use regex::Regex;

use super::order::PartialOrder;
use super::{ListedTask, pattern};
use crate::base::text::shorten;

/// A parent's title and text are repeated in each of its steps. An agent finds the rest in the list.
const LONGEST_TITLE: usize = 200;
const LONGEST_PARENT_TEXT: usize = 4000;

/// A subject or a heading that gives its work to a person, or that needs a push, which no agent of a run can make.
/// "Write a manual test" is neither.
static FOR_PERSON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi) ^ (?: task | phase | step )? [^a-z]* (?:
            manually \s (?: test|verif|check|confirm|validat|review|inspect|run|smoke|exercise|QA )
          | (?: (?:perform|run|do|final) \s (?:a\s)? )? (?:manual|human) (?: \s[\w-]+ )?
            (?: \s (?: test|verif|validat|check|review|smoke|QA|action|step ) | \s*: )
          | (?: test|verify|check|confirm|validate|run ) \s [^.;,]* (?: manually | by\ hand )
          | (?: ask | confirm\ with | wait\ for ) \s (?:the\s|a\s)? (?: user|maintainer|owner|human ) (?: \s(?:to|for|whether|which|if) | $ )
          | (?: get|obtain|request|await ) \s (?:[\w-]+\s){0,2} (?: approval | sign-?off ) (?: \s(?:from|for|on|before) | $ )
          | (?: create|open|submit|merge ) \s (?:(?:a|the)\s)? (?: pull\ request | PR ) (?: \s(?:for|to|with|against) | [.\s]* $ )
          | (?: merge|push|deploy ) \s (?:in)?to \s (?: main|master|production|staging ) (?: \sand | [.\s]* $ )
          | user \s action \s* (?: : | required )
        )
        | [\[(] (?: manual | human | user\ action ) (?: \s(?:step|task|only|required) )? [\])]",
    )
});

/// Gives a step what its parent says.
pub fn put_under(step: &mut ListedTask, title: &str, text: &str) {
    step.headings
        .push(shorten(title, LONGEST_TITLE).into_owned());
    let text = format!(
        "{}\n{}",
        step.parent_text,
        shorten(text, LONGEST_PARENT_TEXT)
    );
    step.parent_text = shorten(text.trim_matches('\n'), LONGEST_PARENT_TEXT).into_owned();
}

/// The tasks to import, and the list's order among them. The tasks have been through [`super::order::sort`].
pub fn join(mut tasks: Vec<ListedTask>, keeps_finished: bool) -> (Vec<ListedTask>, PartialOrder) {
    for task in &mut tasks {
        let mut titles = task.headings.last().into_iter().chain([&task.subject]);
        task.is_for_person |=
            !task.names_a_file() && titles.any(|title| FOR_PERSON.is_match(title));
        if task.is_for_person {
            task.paths.clear();
        }
    }

    let kept = (0..tasks.len()).filter(|&at| keeps_finished || !tasks[at].is_done);
    let kept: Vec<usize> = kept.collect();
    let groups = kept.chunk_by(|&step, &next| belong_together(&tasks[step], &tasks[next]));
    let groups: Vec<Vec<usize>> = groups.map(<[usize]>::to_vec).collect();

    let order = PartialOrder::as_listed(&tasks).among(&groups);
    let joined = groups.iter().map(|group| take_as_one(&mut tasks, group));
    (joined.collect(), order)
}

/// A step that names no file runs alone, so nothing is gained by giving it a call of its own.
fn belong_together(step: &ListedTask, next: &ListedTask) -> bool {
    step.parent.is_some()
        && step.parent == next.parent
        && step.headings == next.headings
        && step.is_for_person == next.is_for_person
        && !step.names_a_file()
        && !next.names_a_file()
}

/// One task with the id of the first step, and the text of them all.
fn take_as_one(tasks: &mut [ListedTask], group: &[usize]) -> ListedTask {
    let mut task = std::mem::take(&mut tasks[group[0]]);
    for &at in &group[1..] {
        let step = &mut tasks[at];
        task.text = format!("{}\n\n{}", task.text, step.text);
        task.paths.append(&mut step.paths);
        task.warnings.append(&mut step.warnings);
    }

    if let [_, .., last] = *group {
        let title = task.headings.last().unwrap_or(&task.subject);
        let title = title.trim_start_matches(|c: char| !c.is_alphabetic());
        task.subject = format!("{title} ({} to {})", task.id, tasks[last].id);
    }
    task
}
