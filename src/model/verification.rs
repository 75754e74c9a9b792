//! Whether a part that was repaired is sound.

use serde::Serialize;

/// Of several, the later in this list decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    /// The part has no such thing to check, or does not offer it.
    Skipped,
    Pass,
    /// It should have been checked, and could not be.
    Unknown,
    Fail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Link,
    Cabling,
    Settings,
    Probes,
    Errors,
    Light,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub check: Aspect,
    pub result: Grade,
    pub text: String,
}

/// The checks of one link or adapter.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    pub part: String,
    pub checks: Vec<Check>,
}

/// How the requests of a link's test fared.
#[derive(Clone, Copy, Debug, Default)]
pub struct Crossings {
    pub sent: usize,
    pub lost: usize,
    /// Of as many that stopped just short of the link.
    pub lost_before: usize,
}

impl Check {
    pub fn new(check: Aspect, result: Grade, text: impl ToString) -> Self {
        Self { check, result, text: text.to_string() }
    }
}

/// The grade of all `parts`. With nothing checked, nothing has passed.
pub fn overall(parts: &[Checked]) -> Grade {
    let worst = parts.iter().flat_map(|part| &part.checks).map(|check| check.result).max();
    worst.filter(|grade| *grade > Grade::Skipped).unwrap_or(Grade::Unknown)
}
