//! The files that OpenSM and logrotate leave in a folder.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::model::evidence::Problem;
use crate::read::tool::pattern;

const DUMPS: [&str; 2] = ["opensm-subnet.lst", "opensm-lfts.dump"];

/// Debian runs an OpenSM for each port, which writes `opensm.GUID.log`. A rotation has a number or
/// a date, and may be compressed.
const LOG: &str =
    r"^(?<log>opensm.*?\.log)(?<rotation>[-._][0-9].*|(\.(old|gz|xz|zst|bz2|zip))+)?$";

#[derive(Default)]
pub struct Found {
    /// Under each log's name, the log and its rotations, the newest first.
    pub logs: BTreeMap<String, Vec<PathBuf>>,
    pub dumps: Vec<PathBuf>,
}

pub fn list(folder: &Path, problems: &mut Vec<Problem>) -> Found {
    let mut found = Found::default();
    let mut logs = Vec::new();
    for entry in walkdir::WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                problems.push(Problem::new(
                    folder.display(),
                    error.io_error().map_or(&error as &dyn std::error::Error, |cause| cause),
                ));
                continue;
            }
        };
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path().to_owned());
        let log = pattern!(LOG).captures(&name);
        if log.is_none() && !DUMPS.contains(&&*name) {
            continue;
        }
        match (path.metadata(), log) {
            (Err(error), _) => problems.push(Problem::new(path.display(), error)),
            // Opening a pipe could block for ever.
            (Ok(it), _) if !it.is_file() => {
                problems.push(Problem::new(path.display(), "not an ordinary file"))
            }
            (Ok(_), None) => found.dumps.push(path),
            (Ok(metadata), Some(log)) => {
                let age = (log.name("rotation").is_some(), Reverse(metadata.modified().ok()));
                logs.push((age, log["log"].to_owned(), path));
            }
        }
    }
    logs.sort();
    for (_, log, path) in logs {
        found.logs.entry(log).or_default().push(path);
    }
    found
}
