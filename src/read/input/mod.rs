//! Files, folders, archives and standard input, as named streams of text.

mod archive;
mod list;
mod meter;
mod returns;
mod unpack;
mod xz;

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;
use std::path::Path;

pub use self::list::{Input, list};
use self::meter::Meter;
use self::unpack::Content;
pub(super) use self::unpack::peek;
use super::flight::{Dumps, Format, Outcome};
use crate::model::InputName;
use crate::model::evidence::Problem;

/// How many layers of archives and compression are opened.
const MAX_DEPTH: usize = 8;
/// An input may unpack to this much, and to this many times its size on top. Logs pack 10 to 200
/// times, and a member of a compressed archive counts twice.
const FREE_EXPANSION: u64 = 256 << 20;
const MAX_EXPANSION: u64 = 2000;
const TOO_DENSE: &str =
    "it unpacks to over 1,000 times its size; if that is right, unpack it first";
pub(super) const BINARY: &str = "binary data, or UTF-16 with no byte-order mark";
pub const STANDARD_INPUT: &str = "(standard input)";

/// Reads one text, and says why any of it was left out. A break ends the walk. Where a file holds
/// just that text, it is given too.
pub type Visit<'a> =
    dyn FnMut(&InputName, &mut dyn Read, Option<&File>) -> ControlFlow<(), Vec<String>> + 'a;

/// Reports how many bytes have been read.
#[derive(Clone, Copy)]
struct Counted<'a, R>(R, &'a dyn Fn(u64));

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|count| (self.1)(*count as u64))
    }
}

impl<R: Seek> Seek for Counted<'_, R> {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

/// Where a stream lies within one input, and what that input has used up.
#[derive(Clone, Copy)]
struct Nesting<'a> {
    is_named: bool,
    depth: usize,
    unpacked: &'a Meter,
    members: &'a Cell<u64>,
    /// The stream again, if it is a whole file. A zip archive is read from its end.
    file: Option<Counted<'a, &'a File>>,
}

/// Hands each text in some inputs to a visitor.
pub struct Walk<'a> {
    pub visit: &'a mut Visit<'a>,
    pub problems: &'a mut Vec<Problem>,
    /// Takes the Flight Recorder dumps. Without it they are text or binary data like any other.
    pub dumps: Option<&'a mut Dumps>,
    /// Is told of the bytes that are read from each input.
    pub progress: &'a dyn Fn(u64),
}

impl Walk<'_> {
    pub fn inputs(&mut self, inputs: &[Input]) {
        let _ = inputs.iter().try_for_each(|input| self.input(input));
    }

    fn input(&mut self, input: &Input) -> ControlFlow<()> {
        if input.path == Path::new("-") {
            return self.stream(STANDARD_INPUT, &mut io::stdin().lock());
        }
        let name = input.path.display().to_string();
        match File::open(&input.path) {
            Ok(file) => {
                // A pipe has no length.
                let seekable = Some(&file).filter(|_| input.bytes > 0);
                self.outermost(&name, &mut &file, seekable, input.is_named)
            }
            Err(error) => self.fail(&name, error),
        }
    }

    pub fn stream(&mut self, name: &str, stream: &mut dyn Read) -> ControlFlow<()> {
        self.outermost(name, stream, None, true)
    }

    fn outermost(
        &mut self,
        name: &str,
        stream: &mut dyn Read,
        file: Option<&File>,
        is_named: bool,
    ) -> ControlFlow<()> {
        let (unpacked, progress) = (Meter::new(FREE_EXPANSION, TOO_DENSE), self.progress);
        let note = |count: u64| {
            unpacked.limit.update(|limit| limit.saturating_add(count * MAX_EXPANSION));
            progress(count);
        };
        let (file, members) = (file.map(|file| Counted(file, &note)), &Cell::new(0));
        let nesting = Nesting { is_named, depth: 0, unpacked: &unpacked, members, file };
        self.layer(name, &mut Counted(stream, &note), nesting)
    }

    fn fail(&mut self, name: &str, reason: impl ToString) -> ControlFlow<()> {
        self.problems.push(Problem::new(name, reason));
        ControlFlow::Continue(())
    }

    /// What `stream` holds. A Flight Recorder dump is read here and now.
    fn open<'s>(&mut self, name: &str, stream: &'s mut dyn Read) -> io::Result<Content<'s>> {
        let (head, mut whole) = peek(stream, unpack::HEAD_BYTES);
        let Some((dumps, format)) = self.dumps.as_mut().zip(Format::of(&head)) else {
            return unpack::open(&head, whole);
        };
        match dumps.read(name, format, &mut whole).map_err(io::Error::other)? {
            Outcome::Kept => Ok(Content::Taken),
            Outcome::NoDump(bytes) => unpack::open(&head, io::Cursor::new(bytes)),
        }
    }

    fn layer(
        &mut self,
        name: &str,
        stream: &mut dyn Read,
        nesting: Nesting<'_>,
    ) -> ControlFlow<()> {
        if nesting.depth > MAX_DEPTH {
            return self.fail(name, format!("packed more than {MAX_DEPTH} layers deep"));
        }
        let deeper = Nesting { depth: nesting.depth + 1, file: None, ..nesting };
        let members = Nesting { is_named: false, ..deeper };
        let archive = match self.open(name, stream) {
            Ok(Content::Tar(inner)) => self.tar(name, inner, members),
            Ok(Content::Zip(inner)) => match nesting.file {
                Some(file) => self.zip(name, file, members),
                None => match copy_to_disk(inner) {
                    Ok(file) => self.zip(name, file, members),
                    Err(error) => return self.fail(name, error),
                },
            },
            Ok(Content::Packed(inner)) => {
                return self.layer(name, &mut nesting.unpacked.on(inner), deeper);
            }
            Ok(Content::Text { mut text, is_verbatim }) => {
                let file = nesting.file.filter(|_| is_verbatim).map(|Counted(file, _)| file);
                let reasons = (self.visit)(&name.into(), &mut text, file)?;
                self.problems.extend(reasons.into_iter().map(|reason| Problem::new(name, reason)));
                return ControlFlow::Continue(());
            }
            Ok(Content::Binary) => {
                self.problems
                    .push(Problem { skipped: !nesting.is_named, ..Problem::new(name, BINARY) });
                return ControlFlow::Continue(());
            }
            Ok(Content::Attributes | Content::Taken) => return ControlFlow::Continue(()),
            Ok(Content::Unsupported(reason)) => return self.fail(name, reason),
            Err(error) => return self.fail(name, error),
        };
        archive.unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::FileTooLarge => self.fail(name, error),
            _ => self.fail(name, format!("the archive is cut off or damaged: {error}")),
        })
    }
}

/// The file has no name, so nobody else can open it and it never outlives the run.
fn copy_to_disk(mut stream: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile().map_err(|error| {
        io::Error::other(format!("a zip archive in a stream needs a writable TMPDIR: {error}"))
    })?;
    io::copy(&mut stream, &mut file)?;
    Ok(file)
}
