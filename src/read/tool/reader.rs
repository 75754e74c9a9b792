//! What the file of each tool provides: a reader, and the trigger that wakes it.

use super::found::Found;
use super::line::Line;

/// A line that only one tool prints, and that wakes its reader.
pub struct Trigger {
    /// A regular expression that matches such a line.
    pub pattern: &'static str,
    /// Such a line holds one of these. One of `WINDOW` bytes or more is in lower case, and is found
    /// together with the dialects' texts. A shorter one is looked for only in lines with a quote.
    pub hints: &'static [&'static str],
    /// Where a sighting proves little: within so many lines after it the output must begin.
    pub lines_to_begin: Option<usize>,
    /// Whether one reader takes the lines of every label, and is kept though a line is not its own.
    pub is_shared: bool,
    /// Whether its reader has [`Tool::continues`].
    pub has_long_listings: bool,
    /// Whether its output may follow a line that only seems to name a host. Such a line pauses its
    /// reader. A line that it then takes proves the name, and goes to no other reader.
    pub proves_headings: bool,
}

impl Trigger {
    /// What holds for most tools.
    pub const PLAIN: Self = Self {
        pattern: "",
        hints: &[],
        lines_to_begin: None,
        is_shared: false,
        has_long_listings: false,
        proves_headings: false,
    };
}

/// Reads one tool's output, a line at a time. Lines with different labels go to different readers.
pub trait Tool {
    /// Returns `None` for a line that is not the tool's.
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()>;

    /// Takes a line as it stands, if it surely goes on from those before. No other reader then
    /// sees it, and nothing is peeled off it, which saves most of the time of a long listing.
    fn continues(&mut self, _text: &str, _number: u64, _: &mut Found<'_>) -> bool {
        false
    }

    /// Forgets what the lines were about, as other output has come between.
    fn pause(&mut self) {}

    fn finish(&mut self, _: &mut Found<'_>) {}
}
