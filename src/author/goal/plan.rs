//! Makes a plan of the model's answer.

use std::collections::BTreeSet;

use super::answer::{Answer, Change, as_line};
use super::proof::{Placed, prove};
use super::{Findings, Goal};
use crate::author::draft::{Draft, DraftTask};
use crate::author::suggest::cut::{Facts, Piece, Slice, TOO_LITTLE_AT_ONCE, staffed};
use crate::author::suggest::{PlanningInput, Proposal, Request, is_within};
use crate::repo::commit_style::CommitStyle;

const SHARED: &str = "Every task must agree on these:";
const QUESTIONS: &str = "Open questions. Go by the answer that is assumed:";

/// `declared` has the commands that a slice may pick.
pub fn draft(
    goal: &Goal<'_>,
    answer: &Answer,
    declared: &[String],
    style: &CommitStyle,
) -> Result<Draft, Findings> {
    let work = answer.add_to(goal.known.clone());
    let input = PlanningInput::new(goal.project.clone(), work, goal.sizing);
    input
        .ensure_writable()
        .map_err(|error| vec![error.to_string()])?;
    let request = Request {
        name: goal.name,
        goal: Some(goal.text),
        pattern: goal.pattern.clone(),
    };

    let mut sections = vec![goal.text.to_owned()];
    let mut draft;
    if answer.slices.is_empty() || goal.pattern.is_some() {
        // The model did not choose who gets which sentence, so each task is told them all.
        draft = Proposal::new(&request, &input).draft;
        sections.push(lines_of(answer.changes()));
    } else {
        let facts = Facts::new(&input);
        let placed = prove(answer, declared, &facts)?;
        draft = staffed(slices(&placed, goal, &facts, style), input.room_for_cut());
        if draft.teammates.len() == 1 {
            draft.one_agent = Some(TOO_LITTLE_AT_ONCE.to_owned());
        }
        draft.notes = facts.blind_spots();
        draft = Proposal::of_cut(draft, &request, &input).draft;
        add_commands(&mut draft, &placed);
    }

    for (heading, items) in [(SHARED, &answer.shared), (QUESTIONS, &answer.questions)] {
        if !items.is_empty() {
            let items: Vec<String> = items.iter().map(|it| as_line(it)).collect();
            sections.push(format!("{heading}\n- {}", items.join("\n- ")));
        }
    }
    draft.description = Some(sections.join("\n\n"));
    Ok(draft)
}

fn slices(
    placed: &[Placed<'_>],
    goal: &Goal<'_>,
    facts: &Facts<'_>,
    style: &CommitStyle,
) -> Vec<Slice> {
    let mut slices = Vec::new();
    for proposed in placed.iter().map(|it| it.slice) {
        let paths: BTreeSet<&String> = proposed.files.iter().map(|file| &file.path).collect();

        let blockers =
            (0..placed.len()).filter(|&at| proposed.after.contains(&placed[at].slice.id));
        let mut slice = Slice {
            pieces: paths
                .iter()
                .filter_map(|it| Piece::named(it, facts))
                .collect(),
            blockers: blockers.collect(),
            task: DraftTask {
                id: proposed.id.clone(),
                description: Some(lines_of(proposed.files.iter())),
                ..DraftTask::default()
            },
        };
        slice.task.subject = style.styled(&as_line(&proposed.subject), slice.kind());
        slices.push(slice);
    }

    // What the user named and the model left out goes last, where it may use all the rest.
    let listed = Vec::from_iter(placed.iter().flat_map(|it| &it.slice.files));
    let mut left_out = Vec::from_iter(goal.known.files.iter().chain(&goal.known.folders));
    left_out.retain(|path| !listed.iter().any(|file| is_within(&file.path, path)));
    if let Some(last) = slices.last_mut() {
        last.pieces
            .extend(left_out.iter().filter_map(|it| Piece::named(it, facts)));
    }
    slices
}

fn lines_of<'a>(changes: impl Iterator<Item = &'a Change>) -> String {
    Vec::from_iter(changes.map(Change::line)).join("\n")
}

/// A picked command runs before the task's own check, since it may generate what that needs.
fn add_commands(draft: &mut Draft, placed: &[Placed<'_>]) {
    for (task, placed) in draft.tasks.iter_mut().zip(placed) {
        let own = task.verify.as_deref().unwrap_or_default();
        let mut commands = placed.slice.commands.clone();
        commands.retain(|command| !own.split(" && ").any(|it| it == command));
        if let Some(run) = &mut draft.run {
            for command in &commands {
                let (rule, wider) = (format!("Bash({command})"), format!("Bash({command} *)"));
                if !run.allowed_tools.contains(&rule) && !run.allowed_tools.contains(&wider) {
                    run.allowed_tools.push(rule);
                }
            }
        }

        commands.extend(task.verify.take());
        task.verify = (!commands.is_empty()).then(|| commands.join(" && "));
    }
}
