//! Checks a plan for a team of Claude Code agents, and emits the calls that spawn it.
//!
//! A [`Project`] checks a [`Source`] and gives a [`Report`]. Only a report without errors holds a [`Checked`] team,
//! and only that gives a [`Sequence`].
//!
//! ```
//! use teamplan::{Options, Project, Source};
//!
//! let mut options = Options::default();
//! options.no_repo = true;
//! let project = Project::open(".", &options)?;
//!
//! let plan = "
//! team_name: login
//! teammates:
//!   - {name: api, exclusive_write: [src/api/**]}
//!   - {name: qa, exclusive_write: ['**/*.test.ts']}
//! ";
//! let report = project.check(Source::new("login.team.yaml", plan));
//! let overlap = &report.diagnostics()[0];
//! assert_eq!((overlap.rule, overlap.witness.as_deref()), ("write-overlap", Some("src/api/x.test.ts")));
//! assert!(report.checked().is_none());
//!
//! let report = project.check(Source::new("login.team.yaml", "{team_name: login, pattern: A}"));
//! let sequence = report.checked().expect("the plan is sound").sequence();
//! assert!(sequence.to_string().contains("TaskCreate"));
//! # Ok::<(), teamplan::Error>(())
//! ```

mod audit;
mod catalog;
mod cli;
mod client;
mod config;
mod design;
mod error;
mod files;
mod finding;
mod fix;
mod formats;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod guard;
mod import;
mod launch;
mod limits;
mod lsp;
mod ownership;
mod paths;
mod plan;
mod project;
mod repo;
mod report;
mod rules;
mod run;
mod schedule;
mod schemas;
mod sequence;
mod shell;
mod show;
mod sizing;
mod source;
mod team;
mod templates;
mod together;
mod verdict;
mod vocabulary;
mod words;
mod yaml;

pub use cli::main;
pub use error::Error;
pub use finding::Severity;
pub use fix::Fixes;
pub use project::{Checked, Options, Project};
pub use report::{Diagnostic, Place, Related, Report};
pub use sequence::Sequence;
pub use source::Source;
