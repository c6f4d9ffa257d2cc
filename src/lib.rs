//! Checks a plan for a team of coding agents, and emits the calls that spawn it. To write or run a plan, use the
//! `teamplan` command.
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

mod author;
mod base;
mod check;
mod cli;
mod emit;
mod enforce;
mod fix;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod imports;
mod launch;
mod lsp;
mod os;
mod paths;
mod plan;
mod prompt;
mod repo;
mod run;
mod runtime;
mod show;
mod team;
mod watch;

pub use base::error::Error;
pub use base::finding::Severity;
pub use base::source::Source;
pub use check::Checked;
pub use check::project::{Options, Project};
pub use check::report::{Diagnostic, Place, Related, Report};
pub use cli::main;
pub use emit::lead::Sequence;
pub use fix::Fixes;
