//! One call with no plan behind it, in which the agent may only read.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::{Agent, Call, Reply, Watch, Work};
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
        let children_lock = tempfile::tempfile().map_err(cannot_start)?;
        let supervisor = Supervisor::for_run(children_lock).map_err(cannot_start)?;

        let call = Call {
            work: Work::Question {
                model: question.model,
            },
            prompt: question.prompt,
            folder: question.folder,
            temp_folder: temp_folder.path(),
            is_fenced: false,
            budget: question.budget,
            resume: None,
            env: &[],
            passed_on: &[],
        };
        let watch = Watch {
            supervisor: &supervisor,
            fence: None,
            timeout: question.timeout,
            logs: temp_folder.path(),
        };
        self.run(&call, &watch, &mut |_| {})
    }
}

fn cannot_start(cause: io::Error) -> Error {
    Error::new(format!("cannot start the agent: {cause}"))
}
