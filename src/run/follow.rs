//! Tailing logs, across rotation and truncation.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;

use crate::model::InputName;
use crate::model::evidence::Problem;
use crate::probe::host::kernel_log::{self, KernelLog};
use crate::read::log::Item;
use crate::read::log::follow::Follower;
use crate::read::log::site_rules::SiteRules;

pub const POLL: Duration = Duration::from_millis(100);
/// The lines of one record are written closer together than this.
const PAUSE: Duration = Duration::from_millis(400);
/// A program goes on writing to a rotated file until it is told to open the new one.
const LINGER: Duration = Duration::from_secs(60);
/// A problem that lasts is reported this often.
const REMINDER: Duration = Duration::from_secs(600);
const PIECE_BYTES: u64 = 1 << 20;
/// So many of the last bytes read show whether a file is still the same after a truncation.
const ANCHOR_BYTES: usize = 64;

enum Source {
    File { file: File, anchor: Vec<u8> },
    Kernel(KernelLog),
}

struct Stream {
    source: Source,
    follower: Follower,
    last_news: Instant,
}

impl Stream {
    fn open(path: &Path, rules: &SiteRules) -> io::Result<Self> {
        let source = match path.metadata()? {
            _ if path == Path::new(kernel_log::DEVICE) => Source::Kernel(KernelLog::open()?),
            it if it.is_file() => Source::File { file: File::open(path)?, anchor: Vec::new() },
            _ => return Err(io::Error::other("only plain files and /dev/kmsg can be followed")),
        };
        Ok(Self { source, follower: Follower::new(rules), last_news: Instant::now() })
    }

    /// Returns whether there was anything new.
    fn poll(&mut self, emit: &mut dyn FnMut(Item)) -> io::Result<bool> {
        let mut bytes = Vec::new();
        match &mut self.source {
            Source::Kernel(log) => bytes = log.read_new()?,
            Source::File { file, anchor } => {
                let (mut there, offset) =
                    (vec![0; anchor.len()], file.stream_position()? - anchor.len() as u64);
                if file.read_exact_at(&mut there, offset).is_err() || there != *anchor {
                    self.follower.restart(emit);
                    file.rewind()?;
                    anchor.clear();
                }
                file.take(PIECE_BYTES).read_to_end(&mut bytes)?;
                anchor.extend(&bytes[bytes.len().saturating_sub(ANCHOR_BYTES)..]);
                anchor.drain(..anchor.len().saturating_sub(ANCHOR_BYTES));
            }
        }
        if !bytes.is_empty() {
            self.last_news = Instant::now();
            self.follower.push(&bytes, emit);
        } else if self.last_news.elapsed() > PAUSE {
            self.follower.pause(emit);
        }
        Ok(!bytes.is_empty())
    }

    fn is_replaced_at(&self, path: &Path) -> bool {
        let Source::File { file, .. } = &self.source else { return false };
        file.metadata()
            .ok()
            .zip(path.metadata().ok())
            .is_some_and(|(own, there)| (own.dev(), own.ino()) != (there.dev(), there.ino()))
    }
}

/// One log, read from its start and then as it grows.
pub struct Tail {
    pub name: InputName,
    path: PathBuf,
    rules: SiteRules,
    /// The last is the file that the path names now.
    streams: Vec<Stream>,
    /// When the file had last been written at the time that it was opened.
    modified: Option<SystemTime>,
    /// Why its successor cannot be opened, and when that was last reported.
    refusal: Option<io::Error>,
    last_complaint: Option<Instant>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok().filter(|it| it.is_file())?.modified().ok()
}

impl Tail {
    pub fn open(path: &Path, rules: &SiteRules) -> io::Result<Self> {
        Ok(Self {
            name: path.display().to_string().into(),
            path: path.to_owned(),
            streams: vec![Stream::open(path, rules)?],
            rules: rules.clone(),
            modified: modified(path),
            refusal: None,
            last_complaint: None,
        })
    }

    /// When the file was last written, if that was before it was opened.
    pub fn idle_since(&self) -> Option<Timestamp> {
        self.modified.filter(|then| Some(*then) == modified(&self.path))?.try_into().ok()
    }

    /// What could not be read since the last call.
    pub fn take_problems(&mut self) -> Vec<Problem> {
        let mut reasons = Vec::new();
        for stream in &mut self.streams {
            reasons.extend(stream.follower.take_problem());
            if let Source::Kernel(log) = &mut stream.source {
                reasons.extend(log.take_problem());
            }
        }
        if let Some(error) = self.refusal.take()
            && self.last_complaint.is_none_or(|last| last.elapsed() > REMINDER)
        {
            self.last_complaint = Some(Instant::now());
            reasons.push(format!("cannot be followed since its rotation: {error}"));
        }
        reasons.into_iter().map(|reason| Problem::new(&self.name, reason)).collect()
    }

    /// Passes on what is new, and returns whether there may be more at once.
    pub fn poll(&mut self, emit: &mut dyn FnMut(Item)) -> io::Result<bool> {
        if let Some(old) =
            self.streams.last_mut().filter(|stream| stream.is_replaced_at(&self.path))
        {
            old.last_news = Instant::now();
            match Stream::open(&self.path, &self.rules) {
                Ok(stream) => self.streams.push(stream),
                Err(error) => self.refusal = Some(error),
            }
        }
        if self.streams.len() > 1 && self.streams[0].last_news.elapsed() > LINGER {
            self.streams.remove(0).follower.pause(emit);
        }
        self.streams
            .iter_mut()
            .try_fold(false, |has_more, stream| Ok(stream.poll(emit)? || has_more))
    }

    pub fn finish(&mut self, emit: &mut dyn FnMut(Item)) {
        self.streams.iter_mut().for_each(|stream| stream.follower.pause(emit));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_successor_that_cannot_be_opened_is_named_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        File::create(&path).unwrap();
        let mut tail = Tail::open(&path, &SiteRules::default()).unwrap();
        std::fs::rename(&path, folder.path().join("log.1")).unwrap();
        std::fs::create_dir(&path).unwrap();
        let mut problems = || tail.poll(&mut drop).map(|_| tail.take_problems()).unwrap();
        assert!(problems()[0].reason.contains("since its rotation"));
        assert_eq!(problems(), []);
    }
}
