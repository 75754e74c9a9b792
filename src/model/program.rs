//! The name of a program that only a site's rules know.

use std::borrow::Cow;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 32;
/// Event lines name programs too, and each name is kept for good.
const MAX_PROGRAMS: usize = 1024;
/// Tells it from ibwhy's own sources, which a later release may add to.
const PREFIX: &str = "site:";

/// As cheap to copy as any other source of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "String")]
pub struct Program(&'static String);

impl Program {
    /// None for a name that is long or odd, or one too many.
    pub fn named(name: &str) -> Option<Self> {
        static NAMES: Mutex<Vec<&'static String>> = Mutex::new(Vec::new());
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let mut names =
            NAMES.lock().ok().filter(|_| is_plain && (1..=MAX_BYTES).contains(&name.len()))?;
        if !names.iter().any(|known| *known == name) && names.len() < MAX_PROGRAMS {
            names.push(Box::leak(Box::new(name.to_owned())));
        }
        names.iter().find(|known| **known == name).map(|known| Self(known))
    }

    pub fn name(self) -> &'static str {
        self.0
    }
}

impl From<Program> for String {
    fn from(program: Program) -> Self {
        format!("{PREFIX}{}", program.name())
    }
}

impl<'de> Deserialize<'de> for Program {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let program = text.strip_prefix(PREFIX).and_then(Self::named);
        program.ok_or_else(|| serde::de::Error::custom("no program of a site's"))
    }
}

impl schemars::JsonSchema for Program {
    fn schema_name() -> Cow<'static, str> {
        "Program".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "pattern": format!("^{PREFIX}")})
    }
}
