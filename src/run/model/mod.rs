//! What is known of a run. Everything that happens is a [`Fact`], and the [`RunState`] is the fold of the facts.
//!
//! Nothing here reads a clock or the disk. Facts are saved, so what each does to the state has to stay the same in later
//! releases. That is why a fact records what was decided, and no rule for deciding is here.

mod apply;
mod closing;
pub mod event;
mod examination;
mod fact;
mod order;
mod outline;
mod spending;
mod state;
mod task;
mod time;

pub use closing::{Blame, CheckId, CheckResult, Closing, Delivery, Probe, Survey, Trial};
pub use examination::{CheckOutcome, Evidence, Examination, Findings, Proof};
pub use fact::{Answer, Discard, Entry, Fact, Inheritance, Moved, Rewrite};
pub use order::{Job, JobId, Order, Slot, Work};
pub use outline::{Outline, TaskOutline};
pub use spending::Spending;
pub use state::{Limit, Pause, RunState, Status};
pub use task::{
    CallRecord, Candidate, Conflict, Ending, Interruption, Landing, Resume, Stage, Strays,
    TaskState, Verification,
};
pub use time::Timestamp;
