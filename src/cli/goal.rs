//! The flags of `teamplan new --goal`, and what it prints while it asks.

use clap::Args;

use super::model_args::{ASKS, ModelArgs};
use super::output;
use crate::author::draft::Draft;
use crate::author::goal::Goal;
use crate::base::error::Result;
use crate::base::escape::printable;

// A doc comment would replace the help of `new`.
#[derive(Args)]
#[command(next_help_heading = "From a goal")]
pub struct GoalArguments {
    /// What to build, in a sentence or more. An agent reads the code and proposes the tasks
    #[arg(long, value_name = "TEXT", value_parser = some_text, group = ASKS, conflicts_with_all = ["description", "no_repo"])]
    pub goal: Option<String>,
    #[command(flatten)]
    model: ModelArgs,
}

impl GoalArguments {
    pub fn draft(&self, goal: &Goal<'_>) -> Result<Draft> {
        let planned = self.model.ask_for("the tasks", |model| {
            goal.draft(model, |findings| {
                log_list("The answer does not hold:", findings)
            })
        })?;
        log_list(
            "Open questions, which are also in the plan's `description`:",
            &planned.questions,
        );
        Ok(planned.draft)
    }
}

fn log_list(heading: &str, items: &[String]) {
    if !items.is_empty() {
        output::log(&format!("{heading}\n"));
    }
    for item in items {
        output::log(&format!("  - {}\n", printable(item)));
    }
}

fn some_text(typed: &str) -> std::result::Result<String, &'static str> {
    match typed.trim() {
        "" => Err("say what to build"),
        text => Ok(text.to_owned()),
    }
}
