//! The flags of `teamplan new --goal`, and what it prints while it asks.

use clap::Args;

use super::output;
use crate::author::draft::Draft;
use crate::author::goal::{Goal, Model};
use crate::base::error::Result;
use crate::base::escape::printable;
use crate::plan::runtimes::RuntimeId;

// A doc comment would replace the help of `new`.
#[derive(Args)]
#[command(next_help_heading = "From a goal")]
pub struct GoalArguments {
    /// What to build, in a sentence or more. An agent reads the code and proposes the tasks
    #[arg(long, value_name = "TEXT", value_parser = some_text, conflicts_with_all = ["description", "no_repo"])]
    pub goal: Option<String>,
    /// The agent program to ask, and to run the plan on [default: claude]
    #[arg(long, value_name = "NAME", requires = "goal")]
    runtime: Option<RuntimeId>,
    /// The model to ask [default: sonnet, or another program's own choice]
    #[arg(long, value_name = "NAME", requires = "goal")]
    model: Option<String>,
    /// The most to spend on asking [default: 1]
    #[arg(long, value_name = "DOLLARS", value_parser = some_dollars, requires = "goal")]
    max_cost: Option<f64>,
}

impl GoalArguments {
    pub fn draft(&self, goal: &Goal<'_>) -> Result<Draft> {
        let runtime = self.runtime.unwrap_or_default();
        let mut model = Model::find(runtime, self.model.as_deref(), self.max_cost)?;
        output::log(&format!("{}\n", model.announcement()));

        let planned = goal.draft(&mut model, |findings| {
            log_list("The answer does not hold:", findings)
        });
        if let Some(cost) = model.cost() {
            output::log(&format!("That cost {cost}.\n"));
        }

        let planned = planned?;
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

fn some_dollars(typed: &str) -> std::result::Result<f64, &'static str> {
    let sum: Option<f64> = typed.trim_start_matches('$').parse().ok();
    sum.filter(|sum| sum.is_finite() && *sum > 0.0)
        .ok_or("give a number of dollars above 0, such as 2.50")
}
