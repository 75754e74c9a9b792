//! Whether every user may read a file or a folder.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use nix::sys::stat::Mode;

/// The group counts too: a mode such as 0604 shuts its members out.
const READ: Mode = Mode::S_IRGRP.union(Mode::S_IROTH);
const SEARCH: Mode = Mode::S_IXGRP.union(Mode::S_IXOTH);

fn allows_all(path: &Path, access: Mode) -> bool {
    let mode = |it: std::fs::Metadata| Mode::from_bits_truncate(it.permissions().mode());
    path.metadata().is_ok_and(|it| mode(it).contains(access))
}

/// The folders that lead to `destination` guard it as well, and so do not count.
fn is_reachable(path: &Path, destination: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| {
        let mut folders = path.ancestors().filter(|it| it.is_dir() && !destination.starts_with(it));
        folders.all(|folder| allows_all(folder, SEARCH))
    })
}

/// Whether all who can reach the folder `destination` may read `source`, and all that it holds.
pub fn is_public(source: &Path, destination: &Path) -> bool {
    walkdir::WalkDir::new(source).into_iter().all(|entry| {
        entry.is_ok_and(|entry| {
            let path = entry.path();
            is_reachable(path, destination) && (path.is_dir() || allows_all(path, READ))
        })
    })
}
