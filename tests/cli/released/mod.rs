//! What a program written against release 0.1.0 may rely on. A test here fails when something disappears, and passes
//! when something is added.

mod command_line;
mod library;
