//! The language in which dialects describe their messages.

pub mod draft;
mod field;
pub mod header;
pub mod literal;
pub mod rule;
pub mod sketch;
pub mod template;
pub mod trouble;
