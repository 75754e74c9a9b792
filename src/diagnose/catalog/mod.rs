//! All that ibwhy knows of faults, as data: the causes, the symptoms that each explains, and what
//! speaks for and against it.

pub mod cause;
pub mod causes;
pub mod cost;
pub mod error_rates;
pub mod ethernet;
pub mod expected;
pub mod headlines;
pub mod job;
pub mod kind;
pub mod local_port;
pub mod logged;
pub mod measured;
pub mod reported;
pub mod severity;
pub mod slow;
pub mod stage;
pub mod subject;
pub mod switch_commands;
pub mod tag;
mod terms;
pub mod weights;
