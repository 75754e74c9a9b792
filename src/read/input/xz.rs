//! xz data as a stream. The library's own reader drops the last block of a file that is cut off.

use std::io::{self, BufRead, Read};

use lzma_rust2::{Action, Status, XzStream};

/// `xz -9` needs 65 MiB to unpack. zstd has a similar limit of its own.
const MAX_MEMORY_KIB: u32 = 130 << 10;

pub struct Decoder<R> {
    packed: R,
    stream: XzStream,
}

impl<R: BufRead> Decoder<R> {
    pub fn new(packed: R) -> Self {
        Self { packed, stream: XzStream::new_mem_limit(true, MAX_MEMORY_KIB) }
    }
}

impl<R: BufRead> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut action = Action::Run;
        loop {
            let packed = self.packed.fill_buf()?;
            let is_over = packed.is_empty();
            let step = self.stream.process(packed, buffer, action)?;
            self.packed.consume(step.bytes_consumed);
            if step.bytes_produced > 0 || step.status == Status::StreamEnd || buffer.is_empty() {
                return Ok(step.bytes_produced);
            } else if action == Action::Finish {
                return Err(io::ErrorKind::UnexpectedEof.into());
            } else if is_over {
                action = Action::Finish;
            }
        }
    }
}
