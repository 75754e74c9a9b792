//! Which things are alike, and what most of them have.

use std::collections::BTreeMap;

/// Hosts and switches of one role are named alike but for their numbers.
pub fn stem(name: &str) -> String {
    name.chars().filter(|c| !c.is_ascii_digit()).collect()
}

/// The value that two thirds of `values` have, and how many those are.
pub fn majority<T: Ord>(values: impl IntoIterator<Item = T>) -> Option<(T, usize)> {
    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    values.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
    let total: usize = counts.values().sum();
    counts.into_iter().find(|(_, count)| count * 3 >= total * 2)
}
