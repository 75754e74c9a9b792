//! The language in which dialects describe their messages.

pub mod draft;
mod field;
pub mod findings;
pub mod header;
pub mod literal;
pub mod rule;
pub mod sketch;
pub mod template;
pub mod trace;
pub mod trouble;
