//! Replacing a file atomically, with nothing left behind on a failure.

use std::fs::{File, Metadata, OpenOptions, Permissions};
use std::io::{self, BufWriter, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use nix::fcntl::{AT_FDCWD, AtFlags};
use nix::sys::signal::{SigSet, SigmaskHow};
use nix::sys::stat::{Mode, umask};

const OWNER_ONLY: u32 = 0o600;
const ALL_MAY_READ: u32 = 0o644;
const NO_GROUP: u32 = 0o606;
const NOT_EXECUTABLE: u32 = 0o666;

/// What decides who may read the new file.
pub struct Readers {
    pub is_private: bool,
    /// The file that it replaces.
    pub old: Option<Metadata>,
}

fn current_umask() -> u32 {
    // The only way to read it is to set it.
    let mask = umask(Mode::S_IRWXG | Mode::S_IRWXO);
    umask(mask);
    mask.bits()
}

impl Readers {
    fn admit_to(&self, file: &File) -> io::Result<()> {
        let mode = match &self.old {
            Some(old) if self.is_private => old.mode() & OWNER_ONLY,
            None if self.is_private => OWNER_ONLY,
            None => ALL_MAY_READ & !current_umask(),
            Some(old) => {
                // Only root may give a file away.
                let _ = fchown(file, Some(old.uid()), None);
                let keeps_group = fchown(file, None, Some(old.gid())).is_ok();
                old.mode() & if keeps_group { NOT_EXECUTABLE } else { NO_GROUP }
            }
        };
        match file.set_permissions(Permissions::from_mode(mode)) {
            // A file system with no modes, such as FAT, refuses any.
            Err(_) if !self.is_private => Ok(()),
            result => result,
        }
    }
}

/// Gives the content of the nameless `file` the name `name`.
fn give_name(mut file: &File, name: &Path, readers: &Readers) -> io::Result<()> {
    let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
    let follow = AtFlags::AT_SYMLINK_FOLLOW;
    if nix::unistd::linkat(AT_FDCWD, descriptor.as_str(), AT_FDCWD, name, follow).is_ok() {
        return Ok(());
    }
    // Some file systems, such as NFS, have no O_TMPFILE, and a file that was unlinked cannot be linked again.
    let mut copy = OpenOptions::new().write(true).create_new(true).mode(OWNER_ONLY).open(name)?;
    let mut fill = || {
        file.rewind()?;
        io::copy(&mut file, &mut copy)?;
        readers.admit_to(&copy)?;
        copy.sync_all()
    };
    fill().inspect_err(|_| drop(std::fs::remove_file(name)))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The file has no name while it is written, so it vanishes however the process ends.
pub fn file(
    path: &Path,
    readers: &Readers,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let folder = folder_of(path);
    let mut out = BufWriter::new(tempfile::tempfile_in(folder)?);
    write(&mut out)?;
    let file = out.into_inner()?;
    readers.admit_to(&file)?;
    file.sync_all()?;

    // Only a named file can replace another, and no signal may come between the two steps.
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let result = tempfile::Builder::new()
        .prefix(".ibwhy")
        .make_in(folder, |name| give_name(&file, name, readers))
        .and_then(|named| named.persist(path).map_err(|failure| failure.error));
    mask.thread_set_mask()?;
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_linked_is_copied_with_its_mode() {
        let folder = tempfile::tempdir().unwrap();
        let mut unlinked = tempfile::NamedTempFile::new_in(&folder).unwrap().into_file();
        unlinked.write_all(b"whole").unwrap();
        let name = folder.path().join("new");
        give_name(&unlinked, &name, &Readers { is_private: true, old: None }).unwrap();
        assert_eq!(std::fs::read(&name).unwrap(), b"whole");
        assert_eq!(name.metadata().unwrap().mode() & 0o777, OWNER_ONLY);
    }
}
