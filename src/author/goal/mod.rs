//! A plan from a sentence.
//!
//! A model reads the repository, and says which files will change and how. That is all that it is
//! trusted with: the cut, the order, the commands and the permissions are made as for any list of paths.

mod answer;
mod model;
mod one_agent;
mod wording;

use std::sync::Arc;

use serde_json::{Value, json};

pub use model::Model;

use super::draft::Draft;
use super::suggest::{PlanningInput, Proposal, Request, WorkPaths};
use crate::base::error::{Error, Result};
use crate::base::finding::Severity;
use crate::base::source::Source;
use crate::base::template;
use crate::base::text::{count, shorten};
use crate::check::project::Project;
use crate::plan::patterns::Pattern;
use crate::plan::runtimes::RuntimeId;
use crate::plan::sizing::Sizing;

const MOST_CALLS: usize = 3;
/// Of one answer. The first few show what kind of mistake it makes.
const MOST_FINDINGS: usize = 20;
/// The most characters of a refused answer to repeat in the next prompt.
const LONGEST_REPEATED: usize = 40_000;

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

/// Why an answer does not hold, in sentences that the model can act on.
type Findings = Vec<String>;

impl Goal<'_> {
    /// Asks until an answer gives a plan that passes `check`. `on_refusal` is told of each answer that does not.
    pub fn draft(&self, model: &mut Model, on_refusal: impl Fn(&[String])) -> Result<Draft> {
        let mut refusal = None;

        for _ in 0..MOST_CALLS {
            let prompt = self.prompt(refusal.as_ref());
            let reply = model.ask(&prompt, self.project.repo.root())?;

            let mut findings = match self.draft_from(&reply, model.runtime) {
                Ok(draft) => return Ok(draft),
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

    fn prompt(&self, refusal: Option<&Value>) -> String {
        let known: Vec<_> = self.known.files.iter().chain(&self.known.folders).collect();
        let context = json!({
            "goal": self.text,
            "known": known,
            "most_files": answer::MOST_FILES,
            "refusal": refusal,
        });
        template::render("goal.md", &context)
    }

    fn draft_from(&self, reply: &str, runtime: RuntimeId) -> std::result::Result<Draft, Findings> {
        let changes = answer::read(reply, self.project)?;
        let work = answer::add_to_work(&changes, self.known.clone(), &self.project.repo);

        let request = Request {
            name: self.name,
            goal: Some(self.text),
            pattern: self.pattern.clone(),
            wording: &changes,
        };
        let input = PlanningInput::new(self.project.clone(), work.clone(), self.sizing);
        let mut draft = match Proposal::new(&request, &input) {
            Ok(proposal) => proposal.draft,
            // The call has been paid for, and a run is worth having for one agent too.
            Err(advice) => one_agent::draft(self, &work, &advice),
        };

        wording::add_missing(&mut draft, &changes);
        move_to(runtime, &mut draft);

        let note = "A model found the files and worded the tasks. Read them before you run this.";
        draft.notes.insert(0, note.to_owned());

        let errors = self.errors_in(&draft);
        if errors.is_empty() {
            Ok(draft)
        } else {
            Err(errors)
        }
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

/// Has the plan run on the program that was asked. Only Claude Code has rules for tools.
fn move_to(runtime: RuntimeId, draft: &mut Draft) {
    if let Some(run) = &mut draft.run
        && !runtime.is_default()
    {
        run.runtime = Some(runtime);
        run.allowed_tools.clear();
    }
}
