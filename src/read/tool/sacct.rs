//! Slurm's `sacct`, in columns or with `-p` and `-P`. Its heading says which fields there are.

use rustc_hash::FxHashMap;

use super::found::{Found, MAX_LISTINGS};
use super::line::Line;
use super::reader::{Tool, Trigger};
use crate::model::Name;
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

/// Over all inputs. Later jobs of several nodes are kept without them.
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
    /// The index of the first column of each name, and how many columns there are.
    indices: FxHashMap<String, usize>,
    columns: usize,
    /// In characters, from the row of dashes. Empty where bars separate the fields.
    widths: Vec<usize>,
}

/// A number, an array's task such as `7_3`, or a heterogeneous job's part such as `7+0`.
fn is_job_id(id: &str) -> bool {
    id.starts_with(|c: char| c.is_ascii_digit())
        && id.chars().all(|c| c.is_ascii_digit() || "_+".contains(c))
}

/// None if there is no room for them.
fn nodes(list: &str, found: &mut Found<'_>) -> Option<Vec<Name>> {
    let count = hostlist::upper_bound(list);
    // A job's only node may be the one to drain, and costs no more than its row.
    if count > 1 {
        let total = found.listed_nodes.saturating_add(count);
        found.listed_nodes = Some(total).filter(|total| *total <= MAX_NODE_NAMES)?;
    }
    let names = Some(list).filter(|it| hostlist::is_union(it));
    let names = names.and_then(|list| hostlist::names(list, count).ok());
    Some(names.into_iter().flatten().map(Name::from).collect())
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
            if rest.is_empty() {
                break;
            }
        }
        cells
    }

    fn account(&self, line: &Line<'_>, found: &mut Found<'_>) -> Option<Account> {
        let cells = self.cells(line);
        let cell = |name: &str| cells.get(*self.indices.get(name)?).copied();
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
        let nodes = list.map_or(Some(Vec::new()), |list| nodes(list, found));
        Some(Account {
            id: job.into(),
            is_step: job != id,
            state,
            state_name: name,
            start: time("Start"),
            end: time("End"),
            has_too_many_nodes: nodes.is_none(),
            nodes: nodes.unwrap_or_default(),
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
            *self = Self::default();
            for name in names {
                self.indices.entry(name.to_owned()).or_insert(self.columns);
                self.columns += 1;
            }
        } else if line.text.starts_with("--") && self.columns > 0 {
            let widths: Vec<usize> = line.text.split_whitespace().map(str::len).collect();
            self.widths = Some(widths).filter(|it| it.len() == self.columns)?;
        } else {
            let account = self.account(line, found)?;
            found.within(found.evidence.accounts.len(), MAX_LISTINGS, "rows of sacct")?;
            found.evidence.accounts.push(account);
        }
        Some(())
    }
}
