//! The hash by which records and facts are sampled.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// A hash that is the same in every run, and even enough to draw samples by.
pub fn hash_of(value: &impl Hash) -> u64 {
    // Fx alone leaves like names too alike, so one round of SplitMix64 follows.
    let hash = FxBuildHasher.hash_one(value);
    (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}
