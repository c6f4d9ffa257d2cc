//! The flags that choose the agent which `new --goal` and `import --find-files` ask.

use clap::Args;

use super::output;
use crate::author::goal::Model;
use crate::base::error::Result;
use crate::plan::runtimes::RuntimeId;

/// The group of the flag that makes a command ask.
pub const ASKS: &str = "asks";

// A doc comment would replace the help of the command.
#[derive(Args)]
pub struct ModelArgs {
    /// The agent program to ask, and to run the plan on [default: claude]
    #[arg(long, value_name = "NAME", requires = ASKS)]
    runtime: Option<RuntimeId>,
    /// The model to ask [default: sonnet, or another program's own choice]
    #[arg(long, value_name = "NAME", requires = ASKS)]
    model: Option<String>,
    /// The most to spend on asking [default: 1]
    #[arg(long, value_name = "DOLLARS", value_parser = some_dollars, requires = ASKS)]
    max_cost: Option<f64>,
}

impl ModelArgs {
    pub fn runtime(&self) -> RuntimeId {
        self.runtime.unwrap_or_default()
    }

    /// Says who is asked for `what`, makes the calls, and says what they cost even if they fail.
    pub fn ask_for<T>(&self, what: &str, calls: impl FnOnce(&mut Model) -> Result<T>) -> Result<T> {
        let mut model = Model::find(self.runtime(), self.model.as_deref(), self.max_cost)?;
        output::log(&format!("{}\n", model.announcement(what)));

        let result = calls(&mut model);
        if let Some(cost) = model.cost() {
            output::log(&format!("That cost {cost}.\n"));
        }
        result
    }
}

fn some_dollars(typed: &str) -> std::result::Result<f64, &'static str> {
    let sum: Option<f64> = typed.trim_start_matches('$').parse().ok();
    sum.filter(|sum| sum.is_finite() && *sum > 0.0)
        .ok_or("give a number of dollars above 0, such as 2.50")
}
