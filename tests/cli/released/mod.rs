//! What a program written against a release may rely on. A test here fails when something disappears, and passes
//! when something is added.

mod command_line;
mod library;
#[cfg(unix)]
mod run_output;
