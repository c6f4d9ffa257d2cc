//! A plan from a sentence.
//!
//! A model reads the repository and proposes the slices, their order, and what they share. Each proposal is held
//! against the imports and the rules, and what does not hold goes back. The model never supplies a command.

mod answer;
mod model;
mod plan;
mod proof;

use std::sync::Arc;

use serde_json::{Value, json};

pub use answer::{file_entry, find_json};
pub use model::Model;

use super::draft::Draft;
use super::near_misses;
use super::runnable::declared_commands;
use super::suggest::WorkPaths;
use crate::base::error::{Error, Result};
use crate::base::finding::Severity;
use crate::base::source::Source;
use crate::base::template;
use crate::base::text::{count, shorten};
use crate::check::project::Project;
use crate::os::git::Git;
use crate::plan::patterns::Pattern;
use crate::plan::runtimes::RuntimeId;
use crate::plan::sizing::Sizing;
use crate::repo::commit_style::CommitStyle;
use answer::Answer;

const MOST_CALLS: usize = 3;
/// The most findings to report on one answer. The first few show what kind of mistake it makes.
const MOST_FINDINGS: usize = 20;
/// The most characters of a refused answer to repeat in the next prompt.
const LONGEST_REPEATED: usize = 40_000;
/// How many subjects of the project's commits the model is shown.
const SUBJECTS_SHOWN: usize = 8;

pub struct Goal<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// The pattern that the user chose, if any.
    pub pattern: Option<Arc<Pattern>>,
    /// The paths that the user named. They stay in the work, whatever the model says.
    pub known: WorkPaths,
    pub sizing: Sizing,
    pub project: &'a Project,
}

/// A plan, and what the model that proposed it was unsure of.
pub struct Planned {
    pub draft: Draft,
    pub questions: Vec<String>,
}

/// Why an answer does not hold, in sentences that the model can act on.
type Findings = Vec<String>;

impl Goal<'_> {
    /// Asks until an answer gives a plan that passes `check`. `on_refusal` is told of each answer that does not.
    pub fn draft(&self, model: &mut Model, on_refusal: impl Fn(&[String])) -> Result<Planned> {
        let declared = declared_commands(self.project);
        let style = CommitStyle::of(&Git::new(self.project.repo.root()));
        let mut refusal = None;

        for _ in 0..MOST_CALLS {
            let prompt = self.prompt(&declared, &style, refusal.as_ref());
            let reply = model.ask(&prompt, self.project.repo.root())?;

            let mut findings = match self.draft_from(&reply, &declared, &style, model.runtime) {
                Ok(planned) => return Ok(planned),
                Err(findings) => findings,
            };
            findings.truncate(MOST_FINDINGS);
            on_refusal(&findings);

            let answer = shorten(&reply, LONGEST_REPEATED);
            refusal = Some(json!({"answer": answer, "findings": findings}));
        }

        Err(Error::new(format!(
            "none of {} held, so no plan was written; reword the goal, or name the paths in place of `--goal`",
            count(MOST_CALLS, "answer")
        )))
    }

    fn prompt(&self, declared: &[String], style: &CommitStyle, refusal: Option<&Value>) -> String {
        let known: Vec<_> = self.known.files.iter().chain(&self.known.folders).collect();
        let subjects: Vec<_> = style.subjects.iter().take(SUBJECTS_SHOWN).collect();
        let context = json!({
            "goal": self.text,
            "known": known,
            "most_files": answer::MOST_FILES,
            "most_slices": answer::MOST_SLICES,
            "commands": declared,
            "subjects": subjects,
            "refusal": refusal,
        });
        template::render("goal.md", &context)
    }

    fn draft_from(
        &self,
        reply: &str,
        declared: &[String],
        style: &CommitStyle,
        runtime: RuntimeId,
    ) -> std::result::Result<Planned, Findings> {
        let answer = Answer::read(reply, self.project)?;
        let mut draft = plan::draft(self, &answer, declared, style)?;
        draft.move_to(runtime);

        let note = "A model proposed the tasks. Read them before you run this.";
        draft.notes.insert(0, note.to_owned());
        let near_misses = near_misses::waive(&mut draft, self.project, "These files are new.");
        draft.notes.extend(near_misses);

        let errors = self.errors_in(&draft);
        if !errors.is_empty() {
            return Err(errors);
        }
        let questions = answer.questions.iter().map(|it| answer::as_line(it));
        Ok(Planned {
            draft,
            questions: questions.collect(),
        })
    }

    fn errors_in(&self, draft: &Draft) -> Findings {
        let report = self.project.check(Source::new("plan", draft.render()));
        let diagnostics = report.diagnostics().iter();
        let errors = diagnostics.filter(|found| found.severity == Severity::Error);
        errors
            .map(|error| format!("the plan for these files fails: {}", error.message))
            .collect()
    }
}
