//! One call with no plan behind it, in which the agent may only read.

use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use super::{Agent, Bounds, Call, Purpose, Reply};
use crate::base::error::{Error, Result};
use crate::os::supervisor::Supervisor;

pub struct Question<'a> {
    pub prompt: &'a str,
    /// What the agent may look at, as an absolute path.
    pub folder: &'a Path,
    /// `None` is the program's default.
    pub model: Option<&'a str>,
    /// In dollars.
    pub budget: Option<f64>,
    pub timeout: Option<Duration>,
}

impl Agent {
    /// Runs the call to its end. Ctrl-C stops the program, and gives a reply that says so.
    pub fn ask(&self, question: &Question<'_>) -> Result<Reply> {
        let temp_folder = tempfile::tempdir().map_err(cannot_start)?;
        let supervisor = supervisor().map_err(cannot_start)?;

        let call = Call {
            purpose: Purpose::Question {
                model: question.model,
            },
            prompt: question.prompt,
            folder: question.folder,
            temp_folder: temp_folder.path(),
            budget: question.budget,
            resume: None,
            env: &[],
            passed_on: &[],
        };
        let bounds = Bounds {
            is_cancelled: &false.into(),
            supervisor,
            fence: None,
            timeout: question.timeout,
            logs: temp_folder.path(),
        };
        self.run(&call, &bounds, &mut |_| {})
    }
}

/// A supervisor takes the signals for the rest of the process. All calls share one, so that a signal which comes between
/// two of them stops the next before it starts.
fn supervisor() -> io::Result<&'static Supervisor> {
    static SHARED: OnceLock<Supervisor> = OnceLock::new();

    if let Some(supervisor) = SHARED.get() {
        return Ok(supervisor);
    }
    let supervisor = Supervisor::for_run(tempfile::tempfile()?)?;
    Ok(SHARED.get_or_init(|| supervisor))
}

fn cannot_start(cause: io::Error) -> Error {
    Error::new(format!("cannot start the agent: {cause}"))
}
