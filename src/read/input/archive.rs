//! The members of tar and zip archives.

use std::io::{self, Read, Seek};
use std::ops::ControlFlow;
use std::path::{Component, Path};

use bstr::ByteSlice;
use zip::read::{ArchiveOffset, Config};
use zip::unstable::read::ZipIterable;

use super::meter::Meter;
use super::{Nesting, Walk};
use crate::model::evidence::Problem;

const MAX_HEADER: u64 = 1 << 20;
const MAX_MEMBERS: u64 = 500_000;
/// Linux allows no longer path.
const MAX_PATH: usize = 4096;

fn refusal(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, reason.into())
}

fn member_name(archive: &str, path: &[u8]) -> String {
    let path = path[..path.len().min(MAX_PATH)].to_str_lossy();
    format!("{archive}/{}", path.trim_start_matches('/').trim_start_matches("./"))
}

/// Whether a link at `path` to `target` leads out of its archive.
fn leads_out(path: &Path, target: &Path) -> bool {
    let whole = path.parent().unwrap_or(path).join(target);
    let depth = whole.components().try_fold(0usize, |depth, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    depth.is_none()
}

impl Nesting<'_> {
    fn count_member(self) -> io::Result<()> {
        if self.members.replace(self.members.get() + 1) >= MAX_MEMBERS {
            return Err(refusal(format!("more than {MAX_MEMBERS} members; the rest were skipped")));
        }
        self.unpacked.check()
    }
}

impl Walk<'_> {
    fn member(&mut self, name: &str, content: impl Read, nesting: Nesting<'_>) -> ControlFlow<()> {
        self.layer(name, &mut nesting.unpacked.on(content), nesting)
    }

    pub(super) fn tar(
        &mut self,
        name: &str,
        stream: impl Read,
        nesting: Nesting<'_>,
    ) -> io::Result<ControlFlow<()>> {
        // The tar reader holds a member's name in memory, however long it claims to be.
        let meter = Meter::new(MAX_HEADER, "the archive has a header of more than 1 MiB");
        let mut archive = tar::Archive::new(meter.on(stream));
        // `cat` and `tar -A` join archives with zeros between them.
        archive.set_ignore_zeros(true);
        for entry in archive.entries()? {
            let entry = entry?;
            nesting.count_member()?;
            let kind = entry.header().entry_type();
            let stored =
                if kind.is_gnu_sparse() { entry.header().entry_size()? } else { entry.size() };
            meter.limit.set((entry.raw_file_position() + MAX_HEADER).saturating_add(stored));
            let member = member_name(name, &entry.path_bytes());
            if kind.is_file() || kind.is_gnu_sparse() {
                if self.member(&member, entry, nesting).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            } else if kind.is_symlink()
                && let Some(target) = entry.link_name()?
                && leads_out(&entry.path()?, &target)
            {
                let reason = "a link to a file that the archive does not hold; pack with tar -h";
                self.problems.push(Problem { skipped: true, ..Problem::new(member, reason) });
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    pub(super) fn zip(
        &mut self,
        name: &str,
        mut file: impl Read + Seek,
        nesting: Nesting<'_>,
    ) -> io::Result<ControlFlow<()>> {
        let mut unclaimed = file.seek(io::SeekFrom::End(0))?;
        // Else the index of a zip within a cut-off one would pass for its own.
        let config = Config { archive_offset: ArchiveOffset::Known(0) };
        let mut archive = match ZipIterable::try_new(&mut file, config) {
            Ok(archive) => archive,
            Err(error) => {
                file.rewind()?;
                let flow = self.zip_without_index(name, file, nesting)?;
                return if flow.is_break() { Ok(flow) } else { Err(error.into()) };
            }
        };
        let entries = archive.files()?;
        while let Some(entry) = entries.next().transpose()? {
            nesting.count_member()?;
            unclaimed = unclaimed
                .checked_sub(entry.compressed_size())
                .ok_or_else(|| refusal("its members overlap, as those of a zip bomb do"))?;
            let member = member_name(name, entry.name_raw());
            let flow = if entry.is_dir() {
                continue;
            } else if entry.encrypted() {
                self.fail(&member, "encrypted: unzip it first")
            } else {
                match entry.with_reader(entries.reader_mut(), zip::ZipReadOptions::new()) {
                    Ok(content) => self.member(&member, content, nesting),
                    Err(error) => self.fail(&member, error),
                }
            };
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The index comes last, so an archive that is cut off has only the members' own headers.
    fn zip_without_index(
        &mut self,
        name: &str,
        mut file: impl Read,
        nesting: Nesting<'_>,
    ) -> io::Result<ControlFlow<()>> {
        while let Some(content) = zip::read::read_zipfile_from_stream(&mut file)? {
            nesting.count_member()?;
            let member = member_name(name, content.name_raw());
            if !content.is_dir() && self.member(&member, content, nesting).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
