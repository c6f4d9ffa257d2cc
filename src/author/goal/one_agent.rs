//! The plan for a goal that is too small, or too tightly knit, to share out.

use super::Goal;
use crate::author::draft::{Draft, DraftTask, DraftTeammate, Noted};
use crate::author::runnable::make_runnable;
use crate::author::suggest::{OneAgent, WorkPaths};
use crate::base::text::{one_line, shorten};

const TEAMMATE: &str = "builder";
const LONGEST_SUBJECT: usize = 120;

pub fn draft(goal: &Goal<'_>, work: &WorkPaths, advice: &OneAgent) -> Draft {
    let mut paths = work.files.clone();
    paths.extend(work.folders.iter().map(|folder| format!("{folder}/")));
    paths.sort();

    let teammate = DraftTeammate {
        name: TEAMMATE.to_owned(),
        exclusive_write: paths.iter().cloned().map(Noted::from).collect(),
        ..DraftTeammate::default()
    };
    let task = DraftTask {
        id: "build".to_owned(),
        subject: shorten(&one_line(goal.text), LONGEST_SUBJECT).into_owned(),
        owner: Some(TEAMMATE.to_owned()),
        files: paths,
        ..DraftTask::default()
    };

    let OneAgent(because) = advice;
    let mut draft = Draft {
        notes: vec![format!("One agent does better than a team: {because}.")],
        name: goal.name.to_owned(),
        description: Some(goal.text.to_owned()),
        teammates: vec![teammate],
        tasks: vec![task],
        ..Draft::default()
    };
    make_runnable(&mut draft, goal.project);
    draft
}
