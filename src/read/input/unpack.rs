//! What a stream holds, going by its first bytes.

use std::io::{self, BufRead, BufReader, Read};

use super::returns;

/// Enough for a tar header, and to tell text from other data.
pub const HEAD_BYTES: u64 = 4096;
/// A sparse file such as `lastlog` can start with terabytes of NULs.
const MAX_ZEROS: u64 = 4 << 30;

pub enum Content<'a> {
    /// Compressed data, unpacked as it is read.
    Packed(Box<dyn Read + 'a>),
    Tar(Box<dyn Read + 'a>),
    Zip(Box<dyn Read + 'a>),
    /// UTF-8, or bytes that are mostly that.
    Text {
        text: Box<dyn Read + 'a>,
        /// Whether those are the stream's own bytes.
        is_verbatim: bool,
    },
    /// It may hold logs. Says what it is, and what to do with it.
    Unsupported(&'static str),
    Binary,
    /// What a file system knew about other files.
    Attributes,
    /// A reader of its own has had it.
    Taken,
}

/// How files start that hold logs in a form that is not read.
const UNSUPPORTED: [(&[u8], &str); 6] = [
    (b"LPKSHHRH", "a binary journal: pipe in journalctl --file FILE"),
    (b"7z\xbc\xaf\x27\x1c", "a 7z archive: unpack it first"),
    (b"Rar!\x1a\x07", "a RAR archive: unpack it first"),
    (b"\x04\x22\x4d\x18", "LZ4 data: pipe it through lz4cat"),
    (b"LZIP\x01", "lzip data: pipe it through lzip -dc"),
    (b"\x1f\x9d", "data packed by compress: pipe it through zcat"),
];

/// The first `length` bytes of `stream`, and all of it.
pub fn peek(mut stream: impl Read, length: u64) -> (Vec<u8>, impl Read) {
    let mut head = Vec::with_capacity(HEAD_BYTES as usize);
    let error = stream.by_ref().take(length).read_to_end(&mut head).err();
    (head.clone(), io::Cursor::new(head).chain(Failing(error)).chain(stream))
}

/// Gives an error that was met while looking ahead, at its offset in the stream.
struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

fn is_binary(head: &[u8]) -> bool {
    let is_odd = |byte: u8| (byte < 7) | (14..=26).contains(&byte) | (28..=31).contains(&byte);
    if !head.iter().fold(false, |any, byte| any | is_odd(*byte)) {
        return false;
    }
    // A crash leaves a run of NULs in a log, so a run counts once.
    let controls = head.chunk_by(|a, b| *a == 0 && *b == 0).map(|run| run[0]);
    let (all, odd) =
        controls.fold((0, 0), |(all, odd), byte| (all + 1, odd + usize::from(is_odd(byte))));
    odd * 20 > all
}

/// A log that was rotated by truncation starts with as many NULs as it once had bytes.
fn after_zeros<'a>(stream: impl Read + 'a) -> io::Result<Content<'a>> {
    static ZEROS: [u8; 1 << 16] = [0; _];
    let mut stream = BufReader::with_capacity(ZEROS.len(), stream);
    for _ in 0..MAX_ZEROS / ZEROS.len() as u64 {
        let buffer = stream.fill_buf()?;
        let length = buffer.len();
        if length == 0 {
            break;
        } else if buffer != &ZEROS[..length] {
            let zeros = buffer.iter().take_while(|byte| **byte == 0).count();
            stream.consume(zeros);
            return Ok(Content::Packed(Box::new(stream)));
        }
        stream.consume(length);
    }
    Ok(Content::Binary)
}

/// `stream` starts with `raw_head`.
fn text<'a>(raw_head: &[u8], stream: impl Read + 'a) -> Content<'a> {
    let (head, whole) = peek(encoding_rs_io::DecodeReaderBytes::new(stream), HEAD_BYTES);
    if is_binary(&head) {
        Content::Binary
    } else if returns::end_lines(&head) {
        Content::Text { text: Box::new(returns::AsLineFeeds::new(whole)), is_verbatim: false }
    } else {
        Content::Text { text: Box::new(whole), is_verbatim: head == raw_head }
    }
}

/// What `whole` holds, given its `head`.
pub fn open<'a>(head: &[u8], whole: impl Read + 'a) -> io::Result<Content<'a>> {
    Ok(match head {
        [0x1f, 0x8b, ..] => Content::Packed(Box::new(flate2::read::MultiGzDecoder::new(whole))),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            Content::Packed(Box::new(super::xz::Decoder::new(BufReader::new(whole))))
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Content::Packed(Box::new(zstd::Decoder::new(whole)?))
        }
        // The start of a block follows, or the end of an empty stream.
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => {
            Content::Packed(Box::new(bzip2::read::MultiBzDecoder::new(whole)))
        }
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Content::Zip(Box::new(whole)),
        _ if head.get(257..262) == Some(b"ustar") => Content::Tar(Box::new(whole)),
        // macOS puts a file's attributes beside it as `._name`, and a folder's into `.DS_Store`.
        [0, 5, 0x16, 7, ..] | [0, 0, 0, 1, b'B', b'u', b'd', b'1', ..] => Content::Attributes,
        [0, 0, 0, 0, ..] => after_zeros(whole)?,
        _ => match UNSUPPORTED.iter().find(|(start, _)| head.starts_with(start)) {
            Some((_, reason)) => Content::Unsupported(reason),
            None => text(head, whole),
        },
    })
}
