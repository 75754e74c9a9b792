//! The files that some paths name or hold.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use crate::model::evidence::Problem;

/// A file to be read.
pub struct Input {
    pub path: PathBuf,
    /// Whether the user named it, and not just a folder around it.
    pub(super) is_named: bool,
    pub bytes: u64,
}

#[derive(Default)]
struct Listing {
    inputs: Vec<Input>,
    /// Files and folders, with their links resolved.
    seen: BTreeSet<PathBuf>,
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A link that leads back to itself, or to a folder that is being read, hides nothing.
fn is_loop(error: &walkdir::Error) -> bool {
    let code = error.io_error().and_then(io::Error::raw_os_error);
    error.depth() > 0 && (error.loop_ancestor().is_some() || code == Some(libc::ELOOP))
}

impl Listing {
    fn add(&mut self, path: &Path, problems: &mut Vec<Problem>) {
        let mut entries =
            walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        // The folders around the entry, resolved.
        let mut around: Vec<PathBuf> = Vec::new();
        while let Some(entry) = entries.next() {
            let (metadata, entry) = match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                Ok(found) => found,
                Err(error) if is_loop(&error) => continue,
                Err(error) => {
                    let reason =
                        error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
                    problems.push(Problem::new(error.path().unwrap_or(path).display(), reason));
                    continue;
                }
            };
            around.truncate(entry.depth());
            let real = match around.last() {
                Some(parent) if !entry.path_is_symlink() => parent.join(entry.file_name()),
                _ => resolved(entry.path()),
            };
            let is_named = entry.depth() == 0;
            if metadata.is_dir() {
                let leads_back = around.iter().any(|folder| folder.starts_with(&real));
                if leads_back || !self.seen.insert(real.clone()) {
                    entries.skip_current_dir();
                }
                around.push(real);
            // A pipe or device that merely lies in a folder could block for ever.
            } else if (metadata.is_file() || is_named) && self.seen.insert(real) {
                let bytes = metadata.len();
                self.inputs.push(Input { path: entry.into_path(), is_named, bytes });
            }
        }
    }
}

/// The files that `paths` name or hold, each once. `-` is standard input.
pub fn list(paths: &[PathBuf], problems: &mut Vec<Problem>) -> Vec<Input> {
    let mut listing = Listing::default();
    for path in paths {
        if path != Path::new("-") {
            listing.add(path, problems);
        } else if listing.seen.insert(path.clone()) {
            listing.inputs.push(Input { path: path.clone(), is_named: true, bytes: 0 });
        }
    }
    listing.inputs
}
