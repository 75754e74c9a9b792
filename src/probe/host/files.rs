//! Reading the small files of sysfs and procfs.

use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// No attribute is longer than a page.
const MAX_BYTES: u64 = 4096;

/// The start of a file. A pipe in a copied tree must not block.
pub fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(128);
    std::fs::OpenOptions::new()
        .read(true)
        .custom_flags(libc::O_NONBLOCK)
        .open(path)?
        .take(MAX_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&bytes(path).ok()?).trim().to_owned())
        .filter(|text| !text.is_empty())
}

/// The number that a file starts with, as in `400 Gb/sec (4X NDR)` or `4: ACTIVE`.
pub fn leading<T: std::str::FromStr>(path: &Path) -> Option<T> {
    text(path)?.split([' ', ':']).next()?.parse().ok()
}

pub fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<String> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    names
}
