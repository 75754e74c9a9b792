//! A job as Slurm's accounting has it.

use super::time::Stamp;
use super::{InputName, Name};

/// How a job, or one of its steps, ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    /// It has not.
    Unfinished,
    Completed,
    Cancelled,
    Preempted,
    Failed,
    TimeLimit,
    OutOfMemory,
    NodeFailure,
}

/// One row of `sacct`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Account {
    /// Without the step.
    pub id: Name,
    pub is_step: bool,
    pub state: State,
    /// As Slurm spells it.
    pub state_name: &'static str,
    pub start: Option<Stamp>,
    pub end: Option<Stamp>,
    /// Of the job, and not of its steps. Empty if the column cut the list off.
    pub nodes: Vec<Name>,
    /// Whether its nodes were left out to stay within a limit.
    pub has_too_many_nodes: bool,
    /// The signal that ended it.
    pub signal: Option<u32>,
    pub input: InputName,
    pub line: u64,
}
