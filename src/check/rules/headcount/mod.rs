//! Whether the team is the right size.

pub mod pattern_size;
pub mod team_needs_confirmation;
pub mod team_oversized;
pub mod team_too_large;
pub mod team_too_small;

pub const TITLE: &str = "Headcount";

/// From this many teammates on, a person has to agree to the team.
pub const CONFIRMATION_SIZE: usize = 5;
