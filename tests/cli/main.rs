//! Tests that drive the binary, as a user would. They are one program, so that they link once.

mod agents;
mod agreement;
mod annotations;
mod audit;
mod check;
mod ci_log;
mod commands;
mod cut;
mod design;
mod docs;
mod emit;
mod entries;
#[cfg(unix)]
mod first_run;
mod fix;
mod fixtures;
mod formats;
mod git;
#[cfg(unix)]
mod goal;
mod guard;
mod handoffs;
#[cfg(unix)]
mod headless;
mod hook;
mod import;
mod imports;
mod layers;
mod limits;
mod lists;
mod lsp;
mod manuals;
mod project;
mod released;
mod run_keys;
mod runtimes_page;
mod saved;
#[cfg(unix)]
mod shell;
mod show;
#[cfg(target_os = "linux")]
mod simulation;
mod staged;
mod support;
mod systems;
#[cfg(unix)]
mod targets;
mod together;
mod verdict;
