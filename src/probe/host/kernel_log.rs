//! The kernel's own log, as syslog would write it. Linux `Documentation/ABI/testing/dev-kmsg`.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use jiff::{SignedDuration, Timestamp};

pub const DEVICE: &str = "/dev/kmsg";
/// A higher priority has a facility other than the kernel's: a program wrote the record.
const KERNEL_PRIORITIES: u32 = 8;

pub struct KernelLog {
    device: File,
    host: String,
    booted: Timestamp,
    was_overrun: bool,
}

impl KernelLog {
    pub fn open() -> io::Result<Self> {
        let device = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(DEVICE)?;
        let uptime = nix::time::clock_gettime(nix::time::ClockId::CLOCK_MONOTONIC)?;
        Ok(Self {
            device,
            host: super::name(),
            booted: Timestamp::now() - std::time::Duration::from(uptime),
            was_overrun: false,
        })
    }

    fn write_record(&self, record: &[u8], lines: &mut Vec<u8>) -> Option<()> {
        let (head, message) = record.lines().next()?.split_once_str(";")?;
        let mut numbers = head.to_str().ok()?.split(',').map(str::parse::<i64>);
        numbers.next()?.ok().filter(|priority| *priority < KERNEL_PRIORITIES.into())?;
        let time =
            self.booted.checked_add(SignedDuration::from_micros(numbers.nth(1)?.ok()?)).ok()?;
        // A line end within a record is escaped, and stays so: nothing can pass for a line of its own.
        writeln!(lines, "{time:.6} {} kernel: {}", self.host, message.as_bstr()).ok()
    }

    /// Says so if records were lost since the last call.
    pub fn take_problem(&mut self) -> Option<String> {
        let reason = "the kernel overwrote records before they were read";
        std::mem::take(&mut self.was_overrun).then(|| reason.to_owned())
    }

    /// The records that have not been read yet, a line each.
    pub fn read_new(&mut self) -> io::Result<Vec<u8>> {
        let (mut lines, mut record) = (Vec::new(), [0; 8192]);
        loop {
            match self.device.read(&mut record) {
                Ok(0) => return Ok(lines),
                Ok(length) => self.write_record(&record[..length], &mut lines).unwrap_or_default(),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(lines),
                // Records were overwritten before they were read; the next read goes on after them.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.was_overrun = true,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// The kernel's log of the boot before this one, where the journal has kept it. It may be large,
/// so it is in a file with no name.
pub fn of_previous_boot() -> io::Result<Option<File>> {
    let log = tempfile::tempfile()?;
    let output = Command::new("journalctl")
        .args(["--dmesg", "--boot=-1", "--output=short-iso-precise", "--no-pager", "--quiet"])
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .output();
    match output {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(output) if output.status.success() => Ok(Some(log)),
        // It fails at once if it has no such boot.
        Ok(_) if log.metadata()?.len() == 0 => Ok(None),
        Ok(output) => Err(io::Error::other(format!(
            "journalctl broke off: {}",
            output.stderr.trim_ascii().as_bstr()
        ))),
    }
}
