//! Holds a write, a set of changes or a verdict against a plan.

pub mod audit;
pub mod changed_plan;
pub mod guard;
#[cfg(test)]
mod model_check;
pub mod verdict;

use std::fmt;

use crate::base::escape::printable;

/// A heading and its lines, or nothing if there are none.
fn write_section(
    out: &mut fmt::Formatter<'_>,
    heading: &str,
    lines: impl IntoIterator<Item = impl ToString>,
) -> fmt::Result {
    for (position, line) in lines.into_iter().enumerate() {
        if position == 0 {
            writeln!(out, "{heading}")?;
        }
        writeln!(out, "  {}", printable(&line.to_string()))?;
    }
    Ok(())
}
