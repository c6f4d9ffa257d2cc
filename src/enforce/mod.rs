//! Holds a write, a set of changes or a verdict against a plan.

pub mod audit;
pub mod changed_plan;
pub mod guard;
#[cfg(test)]
mod model_check;
pub mod verdict;
