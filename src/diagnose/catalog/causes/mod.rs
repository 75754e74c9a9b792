//! The causes, each with the command that confirms or excludes it.

pub mod benign;
pub mod ethernet;
pub mod function;
pub mod hardware;
pub mod link;
pub mod network;
pub mod peer;
pub mod program;
pub mod setting;
pub mod site;
pub mod slow;
