//! What `suggest` prints.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::choice::Choice;
use super::input::{PlanningInput, WorkArea};
use super::proposal::{Proposal, Request};
use super::repeated::{self, RepeatedSplit};
use crate::author::draft::{DraftTask, DraftTeammate};
use crate::base::escape::{printable, printable_lines};
use crate::base::template;
use crate::base::text::{columns, count};
use crate::plan::patterns::Pattern;
use crate::plan::sizing::{Headcount, Vote};

/// The most areas, or entries of one teammate, that the text lists.
const LONGEST_LIST: usize = 12;

type Row = Vec<String>;

#[derive(Serialize)]
pub struct Suggestion<'a> {
    version: u32,
    /// `None` where one agent would do better.
    pattern: Option<String>,
    slug: Option<String>,
    because: String,
    /// What the votes call for. Without votes, the size of the split.
    teammates: Headcount,
    votes: Vec<Vote>,
    areas: &'a [WorkArea],
    split: Vec<SuggestedTeammate>,
    alternatives: Vec<Alternative>,
    layouts: Vec<&'static str>,
    /// The paths that were named and do not exist.
    new_paths: &'a [String],
    habits: Vec<RepeatedSplit>,
    #[serde(skip)]
    tasks: Vec<DraftTask>,
    /// What the split was made from.
    #[serde(skip)]
    notes: Vec<String>,
}

#[derive(Serialize)]
struct SuggestedTeammate {
    name: String,
    role: Option<String>,
    exclusive_write: Vec<String>,
    /// The entries that are only a guess.
    guesses: Vec<String>,
}

#[derive(Serialize)]
struct Alternative {
    pattern: String,
    slug: String,
    because: String,
}

impl<'a> Suggestion<'a> {
    pub fn new(input: &'a PlanningInput) -> Self {
        let request = Request {
            name: "the change",
            goal: None,
            pattern: None,
        };
        let proposal = Proposal::new(&request, input);
        let mut suggestion = Self {
            version: 1,
            pattern: proposal.pattern.as_ref().map(|it| it.id.clone()),
            slug: proposal.pattern.as_ref().map(|it| it.slug.clone()),
            because: proposal.because.clone().unwrap_or_default(),
            teammates: Headcount { min: 1, max: 1 },
            votes: input.sizing.votes(),
            areas: &input.work_areas,
            split: Vec::new(),
            alternatives: Vec::new(),
            layouts: input.survey.layout_names().into_iter().collect(),
            new_paths: &input.work.missing,
            habits: repeated::find(input),
            tasks: Vec::new(),
            notes: Vec::new(),
        };
        suggestion.add_team(proposal, input);
        suggestion
    }

    /// Adds nothing if the proposal is for one agent.
    fn add_team(&mut self, proposal: Proposal, input: &PlanningInput) {
        let Some(pattern) = &proposal.pattern else {
            return;
        };

        self.votes = proposal.sizing.votes();
        if !input.work.is_anywhere() {
            self.tasks = proposal.draft.tasks;
            self.notes = proposal.draft.notes;
        }

        for teammate in proposal.draft.teammates {
            self.split.push(SuggestedTeammate::new(teammate, pattern));
        }
        self.teammates = input.headcount_for(proposal.sizing).unwrap_or(Headcount {
            min: self.split.len(),
            max: self.split.len(),
        });

        let mut others = input.choices();
        others.retain(|other| other.pattern.id != pattern.id);
        self.alternatives = others.into_iter().map(Alternative::new).collect();
    }
}

impl fmt::Display for Suggestion<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let areas = self.areas.iter().map(area_row).collect();
        let context = json!({
            "it": self,
            "headcount": self.teammates.to_string(),
            "votes": table(self.votes.iter().map(vote_row)),
            "areas": columns(&cut_short(areas, 0)),
            "split": table(self.split.iter().flat_map(SuggestedTeammate::rows)),
            "tasks": table(self.tasks.iter().map(task_row)),
            "notes": self.notes,
            "alternatives": table(self.alternatives.iter().map(Alternative::row)),
        });
        let text = template::render("suggestion.txt", &context);
        out.write_str(&printable_lines(&text))
    }
}

impl SuggestedTeammate {
    fn new(teammate: DraftTeammate, pattern: &Pattern) -> Self {
        let role = pattern.role(teammate.role.as_ref().unwrap_or(&teammate.name));
        let entries = &teammate.exclusive_write;
        let guesses = entries.iter().filter(|entry| entry.is_guess);
        Self {
            role: role.map(|role| pattern.roles[role].name.clone()),
            exclusive_write: entries.iter().map(|entry| entry.text.clone()).collect(),
            guesses: guesses.map(|entry| entry.text.clone()).collect(),
            name: teammate.name,
        }
    }

    /// One for each entry, with the teammate's name on the first.
    fn rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        for entry in &self.exclusive_write {
            let is_guess = self.guesses.contains(entry);
            let remark = if is_guess { "a guess" } else { "" };
            rows.push(vec![String::new(), entry.clone(), remark.to_owned()]);
        }
        if rows.is_empty() {
            rows.push(vec![String::new(), "writes nothing".to_owned()]);
        }

        rows[0][0].clone_from(&self.name);
        cut_short(rows, 1)
    }
}

impl Alternative {
    fn new(choice: Choice) -> Self {
        Self {
            pattern: choice.pattern.id.clone(),
            slug: choice.pattern.slug.clone(),
            because: choice.because,
        }
    }

    fn row(&self) -> Row {
        let name = format!("{} {}", self.pattern, self.slug);
        vec![name, self.because.clone()]
    }
}

fn table(rows: impl Iterator<Item = Row>) -> String {
    columns(&Vec::from_iter(rows))
}

fn vote_row(vote: &Vote) -> Row {
    let choice = match vote.headcount {
        Some(size) => format!("votes for {size}"),
        None => "fits any size".to_owned(),
    };
    vec![vote.factor.to_owned(), vote.value.clone(), choice]
}

fn area_row(area: &WorkArea) -> Row {
    vec![
        printable(&area.name).into_owned(),
        area.kind.to_string(),
        count(area.files, "file"),
    ]
}

fn task_row(task: &DraftTask) -> Row {
    let mut row = vec![task.id.clone(), task.owner.clone().unwrap_or_default()];
    if !task.blocked_by.is_empty() {
        row.push(format!("after {}", task.blocked_by.join(", ")));
    }
    row
}

/// Ends a long table with a count of the rest, in the given column.
fn cut_short(mut rows: Vec<Row>, column: usize) -> Vec<Row> {
    if rows.len() > LONGEST_LIST {
        let rest = rows.split_off(LONGEST_LIST - 1);
        let mut last = vec![String::new(); column];
        last.push(format!("and {} more", rest.len()));
        rows.push(last);
    }
    rows
}
