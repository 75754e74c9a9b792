//! Something that can be wrong.

use super::subject::{Case, Subject};
use super::terms;
use crate::diagnose::words::filled;
use crate::model::incident::{CauseClass, Suggestion};

/// The kind of component in which a cause lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Link,
    Switch,
    Host,
    Adapter,
    /// How an adapter is set up or used. No part is broken, so only a reading names one.
    Usage,
    /// The traffic on a link.
    Load,
    Manager,
}

#[derive(Debug)]
pub struct Cause {
    pub id: &'static str,
    pub class: CauseClass,
    pub scope: Scope,
    pub summary: &'static str,
    /// A command that changes nothing. `{name}` stands for a value of the [`Subject`].
    pub check: &'static str,
    /// Each text is taken from the first of these that fits and has it.
    pub variants: &'static [Variant],
    /// What to look for in the command's output, and what to do then. `{name}` stands for one of
    /// the program's [`terms`].
    pub advice: &'static str,
}

/// A cause's words for one kind of subject.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub case: Case,
    pub summary: Option<&'static str>,
    pub check: Option<&'static str>,
    pub advice: Option<&'static str>,
}

impl Variant {
    pub const fn check(case: Case, check: &'static str) -> Self {
        Self { case, summary: None, check: Some(check), advice: None }
    }

    pub const fn advice(case: Case, advice: &'static str) -> Self {
        Self { case, summary: None, check: None, advice: Some(advice) }
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Cause {
    /// This cause, with its check aimed at `subject`.
    pub fn suggest(&self, subject: &Subject) -> Suggestion {
        let fitting = || self.variants.iter().filter(|variant| subject.is(variant.case));
        let advice = fitting().find_map(|it| it.advice).unwrap_or(self.advice);
        Suggestion {
            id: self.id,
            class: self.class,
            summary: fitting().find_map(|it| it.summary).unwrap_or(self.summary).to_owned(),
            because: None,
            weighing: String::new(),
            check: subject.command(fitting().find_map(|it| it.check).unwrap_or(self.check)),
            advice: filled(advice, |name| terms::of(name, subject.program).to_owned()),
        }
    }
}
