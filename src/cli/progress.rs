//! How `teamplan run` shows its events.

use std::io;
use std::time::SystemTime;

use super::{TextOrJson, output};
use crate::base::escape;
use crate::launch::StateFolder;
use crate::run::model::Timestamp;
use crate::run::model::event::RunEvent;
use crate::watch::live::LiveView;
use crate::watch::progress;

pub enum Progress {
    Lines { started: Timestamp },
    Live(LiveView),
    Json,
}

impl Progress {
    pub fn new(format: TextOrJson, folder: &StateFolder) -> Self {
        let stderr = io::stderr();

        match format {
            TextOrJson::Json => Self::Json,
            TextOrJson::Text if output::takes_escape_codes(&stderr) => {
                Self::Live(LiveView::start(folder.clone(), output::in_colour(&stderr)))
            }
            TextOrJson::Text => Self::Lines {
                started: SystemTime::now().into(),
            },
        }
    }

    pub fn show(&self, event: &RunEvent) {
        match self {
            Self::Lines { started } => {
                if let Some(line) = progress::line(event, *started) {
                    output::log(&line);
                }
            }
            Self::Live(view) => view.show(event),
            Self::Json => {
                // The run goes on without its reader, and the events are also saved.
                output::print(&escape::json_line(event)).ok();
            }
        }
    }
}
