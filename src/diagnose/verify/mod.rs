//! Pass or fail for a part after a repair. Only what was measured just now counts: no log, and no
//! count that does not rise.

pub mod adapter;
mod checks;
pub mod link;
