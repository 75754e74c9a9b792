//! The hash by which records and facts are sampled.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// A hash that is the same in every run, and uniform enough for sampling.
pub fn hash_of(value: &impl Hash) -> u64 {
    // Fx alone mixes similar names poorly, so one round of SplitMix64 follows.
    let hash = FxBuildHasher.hash_one(value);
    (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}
