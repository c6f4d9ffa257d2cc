//! Puts a list's tasks, their order and their owners together as a plan.

use std::collections::BTreeSet;

use super::design::Design;
use super::found_files::{self, Ask};
use super::order::{self, PartialOrder};
use super::owners::{self, Owners};
use super::resolve::Resolver;
use super::writes::{Meetings, Writes};
use super::{Format, ListedTask, TaskList, collisions, steps};
use crate::author::draft::{Draft, DraftTask, DraftTeammate, Noted};
use crate::author::naming::{name_for, unused};
use crate::author::near_misses;
use crate::author::runnable::make_runnable;
use crate::base::error::Result;
use crate::base::text::{backticked, count, join, one_line, shorten};
use crate::check::project::Project;
use crate::paths::{PathEntry, StepBudget, child, split_last};

/// A team of five would need `--confirm-size` to run.
const USUAL_TEAMMATES: usize = 4;
const LONGEST_SUBJECT: usize = 120;

pub struct ListOptions<'a> {
    /// Keep the tasks that are finished.
    pub all: bool,
    pub most_teammates: Option<usize>,
    /// Asks for the files that the list does not give.
    pub find_files: Option<Ask<'a>>,
}

/// The plan for a list, and what to tell the user about it.
pub struct ListPlan {
    pub draft: Draft,
    /// A warning about one task starts with its place in the list.
    pub warnings: Vec<String>,
    pub summary: String,
}

/// The tasks that are imported. Everything here refers to a task by its position in `tasks`.
struct Import<'a> {
    project: &'a Project,
    design: Design,
    /// The entries for the files that the design names.
    designed_files: Vec<String>,
    /// The folder at which the list's paths start.
    package: String,
    /// How many tasks or steps are left out as finished.
    finished: usize,
    tasks: Vec<ListedTask>,
    writes: Vec<Writes>,
    meetings: Meetings,
    listed_order: PartialOrder,
    order: PartialOrder,
    owners: Owners,
}

impl TaskList {
    pub fn into_plan(self, project: &Project, options: &ListOptions<'_>) -> Result<ListPlan> {
        let import = Import::new(self.tasks, self.format, project, options)?;

        let teammates = import.teammates();
        let mut draft = Draft {
            notes: vec![format!(
                "Imported from {} task list.",
                self.format.with_article()
            )],
            name: self.name,
            description: self.title,
            tasks: import.draft_tasks(&teammates),
            teammates: import.teammates(),
            ..Draft::default()
        };
        make_runnable(&mut draft, project);
        // A list does not say which task adds a dependency, so the manifests are left to `unowned: grant`.
        draft.teammates = teammates;
        // A list writes failing tests first, and may break the build on the way to its end.
        for task in &mut draft.tasks {
            task.verify = None;
        }

        let near_misses = near_misses::waive(&mut draft, project, "The list names these paths.");

        Ok(ListPlan {
            draft,
            warnings: [self.warnings, import.warnings(), near_misses].concat(),
            summary: import.summary(self.format),
        })
    }
}

impl<'a> Import<'a> {
    fn new(
        tasks: Vec<ListedTask>,
        format: Format,
        project: &'a Project,
        options: &ListOptions<'_>,
    ) -> Result<Self> {
        let tasks = order::sort(tasks)?;
        let design = Design::beside(&tasks, format, project);
        let mut resolver = Resolver::new(&tasks, &design.paths, format, project)?;

        let is_left_out = |task: &&ListedTask| task.is_done && !options.all;
        let finished = tasks.iter().filter(is_left_out).count();
        if finished == tasks.len() {
            let message = "every task of the list is finished; `--all` imports those too";
            return Err(tasks[0].place.error(message));
        }
        let (mut tasks, listed_order) = steps::join(tasks, options.all);
        design.add_files(&mut tasks);

        let writes: Result<Vec<Writes>> = tasks.iter().map(|task| resolver.writes(task)).collect();
        let mut writes = writes?;
        if let Some(ask) = options.find_files {
            let list = tasks[0].place.path_from_root(project);
            let documents = Vec::from_iter(list.into_iter().chain(design.documents.clone()));
            found_files::add(ask, &tasks, &documents, &mut writes, &mut resolver)?;
        }
        let designed = design.paths.iter();
        let designed_files = designed
            .filter_map(|path| resolver.designed_file(path))
            .collect();

        let meetings = Meetings::new(&writes, &project.repo);
        let order = listed_order.made_safe(&tasks, &writes, &meetings);
        let most = options.most_teammates.unwrap_or(USUAL_TEAMMATES);
        let most = most.min(project.config.max_teammates);
        let owners = owners::choose(&order, &writes, &meetings, most);

        Ok(Self {
            project,
            design,
            designed_files,
            package: resolver.package,
            finished,
            tasks,
            writes,
            meetings,
            listed_order,
            order,
            owners,
        })
    }

    fn teammates(&self) -> Vec<DraftTeammate> {
        let mut names: Vec<String> = Vec::new();
        let mut teammates = Vec::new();

        for teammate in 0..self.owners.teammates {
            let tasks = (0..self.tasks.len()).filter(|&task| self.owners.of_task[task] == teammate);
            let tasks: Vec<usize> = tasks.collect();
            let exclusive_write = self.exclusive_write(teammate, &tasks);

            let mut notes = Vec::new();
            let name = if self.owners.teammates == 1 {
                unused("builder", &names)
            } else if self.owners.sequential == Some(teammate) {
                notes.push("No task runs beside its tasks, so it can share paths.".to_owned());
                unused("sequential", &names)
            } else {
                let entries = tasks.iter().flat_map(|&task| &self.writes[task].entries);
                let paths: Vec<&str> = entries.map(|entry| entry.text.as_str()).collect();
                name_for(&paths, &names)
            };

            names.push(name.clone());
            teammates.push(DraftTeammate {
                name,
                notes,
                exclusive_write,
                ..DraftTeammate::default()
            });
        }
        teammates
    }

    /// A teammate that works alone and is not sure of its paths is given those of all the others. It is not given `**`,
    /// which would leave them no path to be granted when the list has forgotten one.
    fn exclusive_write(&self, teammate: usize, tasks: &[usize]) -> Vec<Noted> {
        let is_open = tasks.iter().any(|&task| self.writes[task].is_open);
        let is_guess =
            self.writes[tasks[0]].is_inferred && self.owners.sequential == Some(teammate);

        if is_open && self.owners.teammates == 1 && self.designed_files.is_empty() {
            let note = "the list does not give every task's paths";
            return vec![Noted::new(child(&self.package, "**"), note)];
        }

        let mut paths = BTreeSet::new();
        for task in 0..self.tasks.len() {
            if is_open || is_guess || self.owners.of_task[task] == teammate {
                paths.extend(self.writes[task].owned());
                paths.extend(self.record_path(task));
            }
        }

        let mut entries: Vec<Noted> = paths.iter().cloned().map(Noted::from).collect();
        if is_open {
            for file in self
                .designed_files
                .iter()
                .filter(|&file| paths.insert(file.clone()))
            {
                entries.push(Noted::new(file, "from the design"));
            }
        }
        entries
    }

    /// The file in which a task is told to record its work, unless another task's entries hold it.
    fn record_path(&self, task: usize) -> Option<String> {
        let name = self.tasks[task].record.as_ref()?;
        let list = self.tasks[task].place.path_from_root(self.project)?;
        let (folder, _) = split_last(&list);
        let path = child(folder, name);

        let is_entry = PathEntry::parse(&path).is_ok_and(|entry| entry.globs[0].is_literal());
        let is_free = !self.meetings.is_covered(&path);
        (is_entry && is_free).then_some(path)
    }

    fn draft_tasks(&self, teammates: &[DraftTeammate]) -> Vec<DraftTask> {
        let budget = StepBudget::default();
        let mut drafts = Vec::new();
        for (position, task) in self.tasks.iter().enumerate() {
            let blockers = self.order.blockers[position].iter();
            drafts.push(DraftTask {
                id: task.id.clone(),
                notes: self.reasons_to_wait(position, &budget),
                subject: subject(task),
                description: (!task.is_for_person).then(|| self.description(position)),
                question: task.is_for_person.then(|| question(task)),
                owner: Some(teammates[self.owners.of_task[position]].name.clone()),
                files: self.writes[position].files(),
                blocked_by: blockers.map(|&at| self.tasks[at].id.clone()).collect(),
                ..DraftTask::default()
            });
        }
        drafts
    }

    /// The task's own text, and where to find what the list says around it.
    fn description(&self, position: usize) -> String {
        let task = &self.tasks[position];
        let mut paragraphs = vec![task.text.clone()];

        if !task.text.contains(&task.subject) && subject(task) != task.subject {
            paragraphs.insert(0, task.subject.clone());
        }
        if !task.headings.is_empty() {
            paragraphs.push(format!("Part of: {}", task.headings.join(" > ")));
        }
        if !task.parent_text.is_empty() {
            paragraphs.push(task.parent_text.clone());
        }

        // A run hands an agent an untracked file that its task names in backticks.
        if let Some(path) = task.place.path_from_root(self.project) {
            paragraphs.push(format!(
                "From `{path}`. Read it for context, and do not edit it."
            ));
        }
        let documents = self.design.documents.iter();
        let documents = join(documents.map(|path| format!("`{path}`")), "and");
        if !documents.is_empty() {
            paragraphs.push(format!("The work is described in {documents}."));
        }
        if !self.package.is_empty() {
            paragraphs.push(format!("The list's paths start at {}/.", self.package));
        }
        paragraphs.join("\n\n")
    }

    /// A comment for each edge that the list does not have.
    fn reasons_to_wait(&self, task: usize, budget: &StepBudget) -> Vec<String> {
        let mut reasons = Vec::new();

        for &blocker in &self.order.blockers[task] {
            if self.listed_order.waits(task, blocker) {
                continue;
            }

            let shared = self.writes[task].shared_files(&self.writes[blocker], budget);
            let reason = if let Some(file) = shared.first() {
                format!("both write {}", backticked(file))
            } else if self.writes[task].is_open {
                "this task's files are not known".to_owned()
            } else if self.writes[blocker].is_open {
                "that task's files are not known".to_owned()
            } else if self.meetings.contains(task, blocker) {
                "their paths may overlap".to_owned()
            } else {
                "the list's notes say so".to_owned()
            };
            let id = backticked(&self.tasks[blocker].id);
            reasons.push(format!("Also waits for {id}: {reason}."));
        }
        reasons
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (task, writes) in self.tasks.iter().zip(&self.writes) {
            let own = task.warnings.iter().chain(&writes.warnings);
            warnings.extend(own.map(|warning| task.place.message(warning)));

            if task.subject.is_empty() && task.text.split_whitespace().nth(1).is_none() {
                let warning = format!("{} does not say what to do", backticked(&task.id));
                warnings.push(task.place.message(warning));
            }
        }

        warnings.extend(collisions::warnings(
            &self.tasks,
            &self.writes,
            &self.meetings,
            &self.listed_order,
        ));
        warnings
    }

    fn summary(&self, format: Format) -> String {
        let mut summary = format!(
            "Imported {} from {} list, for {}.\n",
            count(self.tasks.len(), "task"),
            format.with_article(),
            count(self.owners.teammates, "teammate"),
        );

        if self.finished > 0 {
            let finished = count(self.finished, "finished task");
            summary += &format!("Left out {finished}; `--all` keeps finished tasks.\n");
        }

        let questions = self.tasks.iter().filter(|task| task.is_for_person).count();
        if questions > 0 {
            let questions = count(questions, "task");
            summary += &format!(
                "A run will ask you to do {questions}, which the list gives to a person.\n"
            );
        }

        let open = self.writes.iter().filter(|writes| writes.is_open).count() - questions;
        if open > 0 {
            let open = count(open, "task");
            summary += &format!("The files of {open} are not known. Such a task runs alone.\n");
        }
        if self.owners.teammates == 1 {
            summary += "The tasks run one after another, so one agent is as quick as a team.\n";
        }
        summary
    }
}

fn question(task: &ListedTask) -> String {
    format!(
        "The list gives this to a person. What came of it?\n\n{}",
        task.text
    )
}

fn subject(task: &ListedTask) -> String {
    match one_line(&task.subject).as_str() {
        "" => format!("Task {}", task.id),
        subject => shorten(subject, LONGEST_SUBJECT).into_owned(),
    }
}
