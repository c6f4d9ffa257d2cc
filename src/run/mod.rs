//! The headless run: no lead, and one call of an agent program for each task, each in a worktree of its own.
//!
//! The [`engine`] decides from the [`model`]'s state, the [`driver`] saves each decision in the [`store`] and starts the
//! [`jobs`], and their answers are the next facts. `tests/cli/layers.rs` holds these folders in order.

mod announce;
pub mod clean;
mod driver;
pub mod engine;
mod jobs;
pub mod migration;
pub mod model;
pub mod notes;
pub mod outline;
mod preview;
mod request;
mod start;
pub mod store;
pub mod workspace;

use std::sync::{Arc, mpsc};

pub use self::preview::preview;
pub use self::request::{Amendment, Redo, Request};

use self::driver::Driver;
use self::jobs::{Context, Hooks, Message};
use self::model::RunState;
use self::workspace::Repository;
use self::workspace::secrets::Secrets;
use crate::base::error::{Error, Result};
use crate::launch::preflight::Preflight;
use crate::os::ports::Ports;
use crate::os::sandbox;
use crate::os::supervisor::Supervisor;
use crate::runtime::Agent;

/// How a run has ended.
pub struct Ended {
    pub state: RunState,
    /// The signal that stopped the run.
    pub signal: Option<u8>,
}

/// Runs every task that is not done, as far as failures, limits and the budget allow.
pub fn run(preflight: &Preflight, request: &Request<'_>) -> Result<Ended> {
    let plan = &preflight.checked.plan;
    let lock = preflight
        .state
        .lock(|| request.note("waiting for the last run's children to end"))?;

    let agents = jobs::find_agents(&plan.team, request.claude)?;
    preview::check_agents(preflight, request, &agents)?;
    agents.values().try_for_each(Agent::prepare)?;

    let supervisor = lock.children.try_clone().and_then(Supervisor::for_run);
    let supervisor =
        supervisor.map_err(|cause| Error::new(format!("cannot watch for Ctrl-C: {cause}")))?;
    let supervisor = Arc::new(supervisor);

    let (driver, messages) = mpsc::channel();
    let listener = driver.clone();
    let tell = move |kind| drop(listener.send(Message::Event(None, kind)));
    let root = plan.project.repo.root();

    let repository = Repository::open(root, &plan.team.name, Some(Arc::clone(&supervisor)), tell)?;

    let context = Context {
        preflight,
        hooks: if request.runs_hooks {
            Hooks::find(&repository)?
        } else {
            Hooks::default()
        },
        secrets: Secrets::find(&repository)?,
        briefing: workspace::briefing::find(&repository, plan)?,
        env: workspace::environment::for_run(&repository.git)?,
        usual_setup: request.usual_setup,
        repository,
        supervisor,
        agents,
        passed_on: request.passed_on,
        is_fenced: request.wants_fence && sandbox::is_available(),
        ports: Ports::default(),
        driver,
    };

    let facts = start::open(&context, request)?;
    let state = Driver::new(&context, request, facts, messages)?.run_to_the_end()?;
    if let Some(refusal) = state.run.refusal {
        return Err(Error::new(refusal));
    }
    Ok(Ended {
        state,
        signal: context.supervisor.signal(),
    })
}
