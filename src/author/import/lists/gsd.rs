//! Reads GSD's `NN-MM-PLAN.md` files. Each is one task, and its front matter gives its wave, its
//! dependencies and its files. Phases follow each other, and so do the waves of a phase.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::find::Extent;
use super::markdown::Document;
use super::{
    Dependency, Format, ListedTask, TaskList, front_matter, numbers_in, path_text, pattern,
};
use crate::base::error::Result;
use crate::base::text::{backticked, one_line};

/// A phase and a plan: `03-02`, or `03.1-02` in a phase that was put in later.
static ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<phase>[0-9]+(?:\.[0-9]+)*[A-Za-z]?)-(?<plan>[0-9]+(?:\.[0-9]+)?[a-z]?)(?:-|$)")
});

/// The line of a summary that says how far its plan got, in the front matter or in bold.
static STATUS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:- \*)?\**status[*\s]*:[^\p{L}]*(?<status>.*)"));
/// A status that says that all was done. Any other, such as `paused` or `partial`, leaves work to do.
static FINISHED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(?:complete|done|finished|pass|success|verified|approved|shipped|executed|$)")
});

/// A step of a plan. One whose type is `checkpoint:…` is a person's.
static STEP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)<task(?<attributes>\s[^>]*)?>(?<text>.*?)</task>"#));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[a-z_-]+>"));

struct PlanFile<'a> {
    document: &'a Document,
    id: String,
    /// The file's name without `-PLAN.md`: the id, and perhaps a slug.
    stem: String,
    phase: Vec<u64>,
    number: Vec<u64>,
}

/// When a plan runs. The fields are in the order of their importance.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    phase: Vec<u64>,
    wave: u64,
    /// A plan with no wave has a turn to itself, after the waves of the plans before it.
    alone_at: Option<usize>,
}

pub fn is_plan_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit()) && name.ends_with("-PLAN.md")
}

pub fn is_plan(document: &Document) -> bool {
    let has_keys = ["phase", "plan"].map(|key| front_matter::field(document, key).is_some());
    has_keys == [true; 2] || ID.is_match(document.file_name()) && is_plan_name(document.file_name())
}

pub fn read(documents: &[Document], extent: Extent) -> Result<TaskList> {
    let mut plans: Vec<PlanFile<'_>> = documents.iter().map(PlanFile::new).collect();
    plans.sort_by(|a, b| (&a.phase, &a.number).cmp(&(&b.phase, &b.number)));

    let turns = turns(&plans);
    let distinct_turns: BTreeSet<&Turn> = turns.iter().collect();

    let mut tasks = Vec::new();
    for (plan, turn) in plans.iter().zip(&turns) {
        let mut task = plan.task();
        // Each turn has a stage before it and one after it, for its checkpoints.
        task.stage = 3 * distinct_turns.range::<&Turn, _>(..turn).count() + 1;
        for Dependency { id: entry, place } in front_matter::dependencies(plan.document)? {
            match plan.target(&path_text::of_entry(&entry), &plans) {
                Some(id) if extent == Extent::Folder => {
                    task.depends_on.push(Dependency { id, place })
                }
                _ => task.warn_of_outside_dependency(&entry),
            }
        }

        let questions = take_checkpoints(&mut task);
        let is_attended =
            front_matter::text(plan.document, "autonomous").is_some_and(|it| it == "false");
        if is_attended && questions.is_empty() && !task.is_for_person {
            task.warnings.push(format!(
                "{} has `autonomous: false` and no checkpoint, so it expects a person at some unknown step",
                backticked(&task.id)
            ));
        }
        tasks.extend(questions);
        tasks.push(task);
    }

    let has_one_phase = plans.iter().all(|plan| plan.phase == plans[0].phase);
    let name = documents[0].folder_name(usize::from(!has_one_phase));
    Ok(TaskList::new(Format::Gsd, name, tasks))
}

impl<'a> PlanFile<'a> {
    /// The id is in the file's name or, failing that, in the front matter.
    fn new(document: &'a Document) -> Self {
        let stem = match document.file_name().strip_suffix("-PLAN.md") {
            Some(stem) => stem.to_owned(),
            None => {
                let phase = front_matter::text(document, "phase").unwrap_or_default();
                let plan = front_matter::text(document, "plan").unwrap_or_default();
                format!("{}-{plan}", phase.split('-').next().unwrap_or_default())
            }
        };

        let (id, phase, number) = match ID.captures(&stem) {
            Some(id) => (
                format!("{}-{}", &id["phase"], &id["plan"]),
                numbers_in(&id["phase"]),
                numbers_in(&id["plan"]),
            ),
            None => (stem.clone(), Vec::new(), numbers_in(&stem)),
        };
        Self {
            document,
            id,
            stem,
            phase,
            number,
        }
    }

    fn task(&self) -> ListedTask {
        let document = self.document;
        let text = document.body();
        let subject = objective(&text).or(document.title().map(str::to_owned));

        let mut task = ListedTask {
            id: self.id.clone(),
            place: document.place(0),
            subject: subject.unwrap_or_default(),
            text,
            is_done: self.is_finished(),
            record: Some(format!("{}-SUMMARY.md", self.id)),
            ..ListedTask::default()
        };

        task.add_entries(document, "files_modified");
        task
    }

    /// A plan that stops at a checkpoint also leaves a summary, whose status says so.
    fn is_finished(&self) -> bool {
        let Some(file) = self.document.path() else {
            return false;
        };
        let files =
            [&self.id, &self.stem].map(|name| file.with_file_name(format!("{name}-SUMMARY.md")));
        let mut summaries = files.iter().filter(|file| file.is_file());
        let Some(Ok(summary)) = summaries.next().map(|file| Document::read(file)) else {
            return false;
        };

        let mut lines = summary.lines.iter();
        let status = lines.find_map(|line| STATUS.captures(&line.text));
        status.is_none_or(|line| FINISHED.is_match(&line["status"]))
    }

    /// Entries are mostly `NN-MM`, and also `MM`, a file's name or a slug.
    /// Gives the id of a plan that the list should have, or `None` for another phase or something that is no plan.
    fn target(&self, entry: &str, plans: &[Self]) -> Option<String> {
        let name = entry.rsplit('/').next().unwrap_or(entry);
        let name = name.trim_end_matches(".md").trim_end_matches("-PLAN");
        let mut others = plans.iter().filter(|plan| plan.id != self.id);

        let slug = format!("-{name}");
        let is_slug = name.starts_with(char::is_alphabetic);
        if let Some(plan) = others.clone().find(|plan| {
            plan.id == name || plan.stem == name || (is_slug && plan.stem.ends_with(&slug))
        }) {
            return Some(plan.id.clone());
        }

        let is_bare_number = name.chars().all(|c| c.is_ascii_digit());
        let (phase, number) = match ID.captures(name) {
            Some(id) => (numbers_in(&id["phase"]), numbers_in(&id["plan"])),
            None if is_bare_number => (self.phase.clone(), numbers_in(name)),
            None => return None,
        };
        if let Some(plan) = others.find(|plan| plan.phase == phase && plan.number == number) {
            return Some(plan.id.clone());
        }

        // A bare number that is no other plan of this phase may be an earlier phase.
        let is_earlier_phase = is_bare_number && number < self.phase;
        let has_phase = plans.iter().any(|plan| plan.phase == phase);
        (has_phase && !is_earlier_phase).then(|| name.to_owned())
    }
}

/// The questions for a plan's checkpoints. An agent cannot stop for a person, so a decision or an action
/// is asked for before the plan runs, and a check of the work after it.
fn take_checkpoints(plan: &mut ListedTask) -> Vec<ListedTask> {
    let steps: Vec<Captures<'_>> = STEP.captures_iter(&plan.text).collect();
    let is_of_type = |step: &Captures<'_>, name: &str| {
        let attributes = step.name("attributes");
        attributes.is_some_and(|attributes| attributes.as_str().contains(name))
    };
    let last_of_agent = steps
        .iter()
        .rposition(|step| !is_of_type(step, "checkpoint"));

    let mut before = Vec::new();
    let mut after = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        if is_of_type(step, "checkpoint") {
            let is_needed = last_of_agent > Some(at) && !is_of_type(step, "verify");
            let questions = if is_needed { &mut before } else { &mut after };
            questions.push(TAG.replace_all(&step["text"], "").trim().to_owned());
        }
    }

    let mut questions = Vec::new();
    for (texts, when, stage) in [
        (before, "before", plan.stage - 1),
        (after, "after", plan.stage + 1),
    ] {
        if !texts.is_empty() {
            questions.push(ListedTask {
                id: format!("{}-{when}", plan.id),
                place: plan.place.clone(),
                subject: format!("Checkpoint {when} {}", plan.id),
                text: texts.join("\n\n"),
                is_done: plan.is_done,
                is_for_person: true,
                stage,
                ..ListedTask::default()
            });
        }
    }

    if last_of_agent.is_none()
        && let Some(question) = questions.pop()
    {
        plan.text = question.text;
        plan.is_for_person = true;
    } else if !questions.is_empty() {
        plan.text +=
            "\n\nA person does the checkpoints, as tasks of their own. Do the other steps.";
    }
    questions
}

fn turns(plans: &[PlanFile<'_>]) -> Vec<Turn> {
    let mut turns: Vec<Turn> = Vec::new();

    for (position, plan) in plans.iter().enumerate() {
        let wave = front_matter::text(plan.document, "wave");
        let wave: Option<u64> = wave.and_then(|wave| wave.parse().ok());
        let of_phase = turns.iter().filter(|turn| turn.phase == plan.phase);
        let latest_wave = of_phase.map(|turn| turn.wave).max();

        turns.push(Turn {
            phase: plan.phase.clone(),
            wave: wave.or(latest_wave).unwrap_or(0),
            alone_at: wave.is_none().then_some(position),
        });
    }
    turns
}

/// The first paragraph of `<objective>`.
fn objective(body: &str) -> Option<String> {
    let (_, rest) = body.split_once("<objective>")?;
    let objective = rest.split("</objective>").next()?;
    Some(one_line(objective.trim().split("\n\n").next()?))
}
