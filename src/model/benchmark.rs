//! One run of perftest or of nccl-tests.

use std::net::Ipv6Addr;

use super::{InputName, Name};
use crate::wire::id::Lid;

/// One who took part.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Party {
    pub host: Option<Name>,
    pub device: Option<Name>,
    pub gid: Option<Ipv6Addr>,
    pub lid: Option<Lid>,
}

#[derive(Clone, Debug, Default)]
pub struct Benchmark {
    pub input: InputName,
    pub line: u64,
    /// What was measured. Only runs of one test compare.
    pub test: Name,
    /// perftest has two, of which the first printed this. nccl-tests has its hosts.
    pub parties: Vec<Party>,
    pub is_perftest: bool,
    /// The words of its path and its heading that may be hosts' names.
    pub words: Vec<Name>,
    /// The largest message's bytes, and its bandwidth in Gb/s. A run that failed has none.
    pub result: Option<(u64, f64)>,
    pub has_wrong_values: bool,
}

impl Benchmark {
    pub fn add_result(&mut self, bytes: u64, bandwidth: f64) {
        if bandwidth.is_finite() && self.result.is_none_or(|(largest, _)| bytes >= largest) {
            self.result = Some((bytes, bandwidth));
        }
    }
}
