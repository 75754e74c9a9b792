//! Slurm's `sacct`, in columns or with `-p` and `-P`. Its heading says which fields there are.

use super::found::{Found, MAX_LISTINGS};
use super::line::Line;
use super::reader::{Tool, Trigger};
use crate::model::account::{Account, State};
use crate::read::carrier::clock;
use crate::read::cursor::Cursor;
use crate::read::hostlist;

pub const TRIGGER: Trigger = Trigger {
    pattern: concat!(
        r"(?:^|[ |])(?:JobID(?:Raw)?[ |](?:.*[ |])?State",
        r"|State[ |](?:.*[ |])?JobID(?:Raw)?)(?:[ |]|$)"
    ),
    hints: &[
        "jobid      ",
        "      jobid",
        "jobidraw   ",
        "jobid|state",
        "jobid|jobid",
        "jobid|start",
        "jobid|user|",
        "jobid|jobna",
        "jobid|nodel",
        "jobid|parti",
        "jobid|accou",
        "jobid|elaps",
        "jobid|submi",
        "jobid|exitc",
        "jobid|alloc",
        "jobid|nnode",
        "jobidraw|st",
        "jobid|timel",
        "jobid|reqme",
        "jobid|end|s",
        "|user|jobid",
        "user|jobid|",
        "state|jobid",
        "state|exitc",
        "tcode|jobid",
        "bname|state",
        "ition|state",
        "elist|state",
        "apsed|state",
        "limit|state",
        "|state|exit",
        "|state|node",
        "|state|star",
        "|state|elap",
    ],
    ..Trigger::PLAIN
};

/// Over all rows under one heading. Later jobs are kept without their nodes.
const MAX_NODE_NAMES: u64 = 1 << 20;

/// A column is cut off with a `+`. So much of a state tells it from the others.
const MIN_WIDTH: usize = 4;
const STATES: [(&str, State); 13] = [
    ("COMPLETED", State::Completed),
    ("CANCELLED", State::Cancelled),
    ("PREEMPTED", State::Preempted),
    ("FAILED", State::Failed),
    ("TIMEOUT", State::TimeLimit),
    ("DEADLINE", State::TimeLimit),
    ("OUT_OF_MEMORY", State::OutOfMemory),
    ("NODE_FAIL", State::NodeFailure),
    ("BOOT_FAIL", State::NodeFailure),
    ("RUNNING", State::Unfinished),
    ("PENDING", State::Unfinished),
    ("SUSPENDED", State::Unfinished),
    ("REQUEUED", State::Unfinished),
];

#[derive(Default)]
pub struct Reader {
    names: Vec<String>,
    /// In characters, from the row of dashes. Empty where bars separate the fields.
    widths: Vec<usize>,
    /// How many more names of nodes are kept.
    room: u64,
}

/// A number, an array's task such as `7_3`, or a heterogeneous job's part such as `7+0`.
fn is_job_id(id: &str) -> bool {
    id.starts_with(|c: char| c.is_ascii_digit())
        && id.chars().all(|c| c.is_ascii_digit() || "_+".contains(c))
}

impl Reader {
    fn cells<'a>(&self, line: &Line<'a>) -> Vec<&'a str> {
        if self.widths.is_empty() {
            return line.text.split('|').collect();
        }
        let mut rest = line.text;
        let first = rest.find(' ').unwrap_or(rest.len());
        let raw = str::from_utf8(line.raw.bytes()).unwrap_or(rest);
        // A wide first column is aligned to the right.
        let indent = raw.find(rest).map_or(0, |start| start - raw[..start].trim_end().len());
        let indent = if indent + first == self.widths[0] { indent } else { 0 };
        let mut cells = Vec::new();
        for (index, width) in self.widths.iter().enumerate() {
            let width = width + 1 - if index == 0 { indent } else { 0 };
            let end = rest.char_indices().nth(width).map_or(rest.len(), |(end, _)| end);
            cells.push(rest[..end].trim());
            rest = &rest[end..];
        }
        cells
    }

    fn account(&self, line: &Line<'_>, found: &Found<'_>) -> Option<Account> {
        let cells = self.cells(line);
        let cell = |name: &str| cells.get(self.names.iter().position(|it| it == name)?).copied();
        let time = |name| clock::iso(&mut Cursor(cell(name)?.as_bytes()));
        let id = cell("JobID").or_else(|| cell("JobIDRaw"))?;
        let job = id.split('.').next().filter(|it| is_job_id(it))?;
        let printed = cell("State")?.trim_end_matches('+');
        let is_printed = |name: &str| {
            printed.starts_with(name) || printed.len() >= MIN_WIDTH && name.starts_with(printed)
        };
        let (name, state) = STATES.into_iter().find(|(name, _)| is_printed(name))?;
        let is_whole =
            |list: &&str| !list.ends_with('+') && !list.contains(' ') && !list.is_empty();
        let list = cell("NodeList").filter(is_whole).filter(|_| job == id);
        let nodes = list.and_then(|list| hostlist::parse(list, self.room).ok());
        Some(Account {
            id: job.into(),
            is_step: job != id,
            state,
            state_name: name,
            start: time("Start"),
            end: time("End"),
            nodes: nodes.iter().flat_map(|set| set.iter().map(Into::into)).collect(),
            signal: cell("ExitCode")
                .and_then(|it| it.split_once(':')?.1.parse().ok())
                .filter(|signal| (1..64).contains(signal)),
            input: found.input.clone(),
            line: line.number,
        })
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        if line.is_sighted {
            let names = line.text.split(['|', ' ']).filter(|name| !name.is_empty());
            *self = Self {
                names: names.map(Into::into).collect(),
                widths: Vec::new(),
                room: MAX_NODE_NAMES,
            };
        } else if line.text.starts_with("--") && !self.names.is_empty() {
            let widths: Vec<usize> = line.text.split_whitespace().map(str::len).collect();
            self.widths = Some(widths).filter(|it| it.len() == self.names.len())?;
        } else {
            let account = self.account(line, found)?;
            found.within(found.evidence.accounts.len(), MAX_LISTINGS, "rows of sacct")?;
            self.room -= account.nodes.len() as u64;
            found.evidence.accounts.push(account);
        }
        Some(())
    }
}
