//! The most that one plan may hold or cost. Past any of these the answer is `limit-exceeded`.

pub const FILE_BYTES: usize = 16 << 20;
pub const NESTING: usize = 64;
pub const NODES: usize = 2_000_000;
/// Few nodes can still be much text, when an alias repeats one long string.
pub const TEXT_BYTES_AFTER_ALIASES: usize = 64 << 20;
pub const TASKS: usize = 100_000;
pub const TEAMMATES: usize = 200;
pub const PATH_ENTRIES: usize = 50_000;
pub const ENTRY_CHARACTERS: usize = 1024;
pub const ENTRY_ALTERNATIVES: usize = 10_000;
pub const PLAN_ALTERNATIVES: usize = 250_000;
pub const PLAN_ALTERNATIVE_BYTES: usize = 20_000_000;
/// Reading stops here: each finding costs far more memory than the text that caused it.
pub const MISTAKES: usize = 10_000;
/// The most bytes in a config, and in all a project's patterns together.
pub const TOML_BYTES: usize = 1 << 20;
pub const PATTERN_FOLDERS: usize = 100;
/// Automaton steps for one pair of globs.
pub const COMPARISON_STEPS: usize = 2_000_000;
/// Steps for all the comparisons of one plan.
pub const PLAN_STEPS: usize = 40_000_000;
