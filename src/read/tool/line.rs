//! A line as the tools' readers get it.

use crate::model::time::Stamp;
use crate::read::line;

/// A line without its carrier and its indent.
pub struct Line<'a> {
    pub text: &'a str,
    /// Who printed it, going by its label, else by the last prompt or heading.
    pub host: Option<&'a str>,
    /// Whom the last prompt or heading named, whatever its label.
    pub speaker: Option<&'a str>,
    /// What the last `date` before it printed.
    pub time: Option<Stamp>,
    /// The host, rank or file that a launcher or `grep` put before it.
    pub label: &'a str,
    /// The file that `grep` took it from.
    pub file: Option<&'a str>,
    pub number: u64,
    /// Whether it holds the trigger of the tool that is reading it.
    pub is_sighted: bool,
    /// As it stands among its neighbours.
    pub raw: line::Line<'a>,
}
