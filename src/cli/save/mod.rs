//! Writing a file: whole or not at all, and only over one of its own kind.

mod kind;
mod privacy;
mod replace;

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, BufReader, BufWriter, Write};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

pub use self::kind::Kind;
use self::replace::{Readers, folder_of};

/// Linux follows no more links in one path.
const MAX_LINKS: usize = 40;

/// A file that a command was asked to write.
pub struct Destination {
    path: PathBuf,
    kind: Kind,
    is_private: bool,
    /// Why what is to be written is not whole.
    gap: Option<String>,
}

enum Target {
    /// A pipe, a terminal, or a file that is already open, as `/dev/stdout` names it.
    Stream,
    File {
        /// After any links.
        path: PathBuf,
        old: Option<Metadata>,
    },
}

impl Destination {
    /// Refuses a file of another kind at once, before any work is spent on it.
    pub fn new(path: &Path, kind: Kind) -> anyhow::Result<Self> {
        let destination = Self { path: path.to_owned(), kind, is_private: false, gap: None };
        destination.target().with_context(|| destination.failure())?;
        Ok(destination)
    }

    /// Lets only its owner read it.
    pub fn keep_private(&mut self) {
        self.is_private = true;
    }

    /// Keeps it private, unless everyone who can reach it may also read all of `source`.
    pub fn made_from(&mut self, source: &Path) {
        let folder = match self.target_path() {
            Ok(Some(path)) => folder_of(&path).canonicalize(),
            _ => return self.keep_private(),
        };
        if !folder.is_ok_and(|folder| privacy::is_public(source, &folder)) {
            self.keep_private();
        }
    }

    /// What is to be written is incomplete, so it may not take another file's place.
    pub fn mark_partial(&mut self, reason: &str) {
        self.gap = Some(reason.to_owned());
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }

    /// Where the links lead, unless that is to an open descriptor. Nothing need be there yet.
    fn target_path(&self) -> io::Result<Option<PathBuf>> {
        let mut path = self.path.clone();
        for _ in 0..MAX_LINKS {
            let Ok(next) = path.read_link() else { break };
            let folder = folder_of(&path).canonicalize()?;
            if folder.starts_with("/proc") {
                return Ok(None);
            }
            path = folder.join(next);
        }
        Ok(Some(path))
    }

    fn target(&self) -> anyhow::Result<Target> {
        // Here the kernel follows the links, and refuses those that `fs.protected_symlinks` bars.
        let old = match self.path.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found?),
        };
        match old.as_ref().map(Metadata::file_type) {
            Some(it) if it.is_fifo() || it.is_char_device() => return Ok(Target::Stream),
            Some(it) if it.is_dir() => bail!("it is a folder"),
            Some(it) if !it.is_file() => bail!("it is no ordinary file"),
            _ => {}
        }
        let Some(path) = self.target_path()? else { return Ok(Target::Stream) };
        if let Some(old) = &old {
            ensure!(!old.permissions().readonly(), "it is read-only");
            let text = File::open(&path).context("cannot tell what it holds")?;
            ensure!(
                self.kind.is_all_of(BufReader::new(text))?,
                "it holds something other than {}, and was left as it is\n\
                Choose another name, or remove the file first.",
                self.kind.noun()
            );
        }
        Ok(Target::File { path, old })
    }

    /// Saves what `write` gives.
    pub fn save(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
        let attempt = || match self.target()? {
            Target::Stream => {
                let mut out = BufWriter::new(OpenOptions::new().append(true).open(&self.path)?);
                Ok(write(&mut out).and_then(|()| out.flush())?)
            }
            Target::File { path, old } => {
                if let Some(gap) = &self.gap
                    && old.as_ref().is_some_and(|old| old.len() > 0)
                {
                    bail!(
                        "{gap}, so the earlier file was left as it is\n\
                        To save what is incomplete, give a new name."
                    );
                }
                let readers = Readers { is_private: self.is_private, old };
                Ok(replace::file(&path, &readers, write)?)
            }
        };
        attempt().with_context(|| self.failure())
    }
}
