//! Rules that report nothing any more. Plans and configs that name them stay valid.

pub mod grant_needs_private;
pub mod runtime_needs_private;

pub const TITLE: &str = "Retired";
