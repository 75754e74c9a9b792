//! A limit on how much is read, which may move as reading goes on.

use std::cell::Cell;
use std::io::{self, Read};

pub struct Meter {
    used: Cell<u64>,
    pub limit: Cell<u64>,
    refusal: &'static str,
}

struct Metered<'a, R>(R, &'a Meter);

impl Meter {
    pub fn new(limit: u64, refusal: &'static str) -> Self {
        Self { used: Cell::new(0), limit: Cell::new(limit), refusal }
    }

    /// `stream`, which fails once all that this meter is on have given more than the limit.
    pub fn on(&self, stream: impl Read) -> impl Read {
        Metered(stream, self)
    }

    pub fn check(&self) -> io::Result<()> {
        if self.used.get() > self.limit.get() {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, self.refusal));
        }
        Ok(())
    }
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check()?;
        self.0.read(buffer).inspect(|count| self.1.used.update(|used| used + *count as u64))
    }
}
