//! Plain data, and the formats in which it is stored. No I/O.

pub mod account;
pub mod alert;
pub mod benchmark;
pub mod counters;
pub mod ethernet;
pub mod event;
pub mod evidence;
pub mod exhibit;
pub mod fabric;
pub mod fact;
pub mod flight;
pub mod history;
pub mod host;
pub mod incident;
pub mod job;
pub mod job_adapters;
pub mod job_log;
pub mod log;
pub mod logged_link;
pub mod omission;
pub mod part;
pub mod part_failure;
pub mod process;
pub mod program;
pub mod quality;
pub mod site;
pub mod source;
pub mod stored;
pub mod time;
pub mod topic;
pub mod unread;
pub mod verification;

/// A name as some input printed it. Short ones need no allocation.
pub type Name = compact_str::CompactString;

/// An input's name, as reports show it.
pub type InputName = std::sync::Arc<str>;
