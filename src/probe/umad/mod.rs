//! The kernel's management device. Linux `uapi/rdma/ib_user_mad.h`.
//!
//! ibsim's shim sees only libc's plain calls, and its descriptors are not the kernel's. So the
//! device is a bare number here, and not a `File`.

#![expect(unsafe_code, reason = "the device is driven through libc")]

pub mod port;

use std::ffi::CString;
use std::io;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{Arrival, Transport};
use crate::wire::mad::codes::MgmtClass;
use crate::wire::mad::get::{Address, Get};
use crate::wire::mad::packet::{MAD_BYTES, Mad};

const IOCTL_TYPE: u32 = 0x1b;
const SHORT_HEADER: usize = 56;
const LONG_HEADER: usize = 64;
const GENERAL_Q_KEY: u32 = 0x8001_0000;
const PERMISSIVE_LID: u16 = 0xffff;

/// `ib_user_mad_reg_req`.
#[repr(C)]
#[derive(Default)]
struct Registration {
    id: u32,
    /// Empty, so that no request of another node is taken from whoever serves it.
    methods: [u32; 4],
    queue_pair: u8,
    class: u8,
    class_version: u8,
    oui: [u8; 3],
    rmpp_version: u8,
}

/// One open management device.
pub struct Channel {
    descriptor: RawFd,
    header: usize,
    agents: Vec<(MgmtClass, u32)>,
}

pub struct Umad {
    /// The first sends SMPs and the last all else. Only a multi-plane adapter has two.
    channels: Vec<Channel>,
    opened: Instant,
    /// Soft-RoCE, the only real kernel device that tests have, needs a GID to send to.
    #[cfg(test)]
    gid: Option<std::net::Ipv6Addr>,
}

fn checked<T: PartialOrd + Default>(result: T) -> io::Result<T> {
    if result < T::default() { Err(io::Error::last_os_error()) } else { Ok(result) }
}

impl Channel {
    pub fn open(device: &Path) -> io::Result<Self> {
        let path = CString::new(device.as_os_str().as_bytes())?;
        // SAFETY: the path ends in a NUL and outlives the call.
        let descriptor = checked(unsafe {
            libc::open(path.as_ptr(), libc::O_RDWR | libc::O_NONBLOCK | libc::O_CLOEXEC)
        })?;
        // SAFETY: neither call takes a pointer.
        let is_long = unsafe {
            // The shim accepts ENABLE_PKEY and still wants the short header; only it fails F_GETFD.
            libc::fcntl(descriptor, libc::F_GETFD) >= 0
                && libc::ioctl(descriptor, libc::_IO(IOCTL_TYPE, 3)) == 0
        };
        Ok(Self {
            descriptor,
            header: if is_long { LONG_HEADER } else { SHORT_HEADER },
            agents: Vec::new(),
        })
    }

    /// Registers at first use, as a RoCE port takes counter queries and no SMPs.
    fn agent(&mut self, class: MgmtClass) -> io::Result<u32> {
        if let Some((_, id)) = self.agents.iter().find(|(known, _)| *known == class) {
            return Ok(*id);
        }
        let mut request = Registration {
            queue_pair: (!class.is_subnet()).into(),
            class: class.0,
            class_version: 1,
            ..Registration::default()
        };
        // SAFETY: the request has the layout that this ioctl reads and writes.
        checked(unsafe {
            libc::ioctl(
                self.descriptor,
                libc::_IOWR::<Registration>(IOCTL_TYPE, 1),
                &raw mut request,
            )
        })?;
        self.agents.push((class, request.id));
        Ok(request.id)
    }
}

impl Umad {
    fn new(channels: Vec<Channel>) -> Self {
        Self {
            channels,
            opened: Instant::now(),
            #[cfg(test)]
            gid: None,
        }
    }
}

impl Transport for Umad {
    fn send(&mut self, get: &Get, transaction: u32, timeout: Duration) -> io::Result<()> {
        let mut packet = [0; LONG_HEADER + MAD_BYTES];
        let (queue_pair, q_key) =
            if get.class.is_subnet() { (0u32, 0) } else { (1, GENERAL_Q_KEY) };
        let lid = if let Address::Lid(lid) = get.to { lid.0 } else { PERMISSIVE_LID };
        let millis = u32::try_from(timeout.as_millis()).unwrap_or(u32::MAX).max(1);
        let index = if get.class.is_subnet() { 0 } else { self.channels.len() - 1 };
        let channel = &mut self.channels[index];
        let length = channel.header + MAD_BYTES;
        packet[0..4].copy_from_slice(&channel.agent(get.class)?.to_ne_bytes());
        // Retries stay at zero, so that each loss is seen.
        packet[8..12].copy_from_slice(&millis.to_ne_bytes());
        packet[20..24].copy_from_slice(&queue_pair.to_be_bytes());
        packet[24..28].copy_from_slice(&q_key.to_be_bytes());
        packet[28..30].copy_from_slice(&lid.to_be_bytes());
        #[cfg(test)]
        if let Some(gid) = self.gid {
            packet[32..35].copy_from_slice(&[1, 1, 64]);
            packet[36..52].copy_from_slice(&gid.octets());
        }
        packet[channel.header..length].copy_from_slice(&get.encode(transaction));
        // SAFETY: the packet holds `length` bytes.
        checked(unsafe { libc::write(channel.descriptor, packet.as_ptr().cast(), length) })
            .map(drop)
    }

    fn receive(&mut self, patience: Duration) -> io::Result<Option<Arrival>> {
        let mut waiting =
            [self.channels.first(), self.channels.last()].map(|channel| libc::pollfd {
                fd: channel.map_or(-1, |it| it.descriptor),
                events: libc::POLLIN,
                revents: 0,
            });
        let millis = patience.as_micros().div_ceil(1000).min(60_000) as i32;
        let count = self.channels.len().min(waiting.len());
        // SAFETY: there are that many entries, and they outlive the call.
        if unsafe { libc::poll(waiting.as_mut_ptr(), count as libc::nfds_t, millis) } <= 0 {
            return Ok(None);
        }
        let channel = &self.channels[if waiting[0].revents == 0 { count - 1 } else { 0 }];
        let mut packet = [0; LONG_HEADER + MAD_BYTES];
        // SAFETY: the packet has room for that many bytes.
        let length = match checked(unsafe {
            libc::read(channel.descriptor, packet.as_mut_ptr().cast(), channel.header + MAD_BYTES)
        }) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                ) =>
            {
                return Ok(None);
            }
            result => result? as usize,
        };
        let bytes = packet.get(channel.header..length).unwrap_or_default();
        let has_failed = packet[4..8] != [0; 4];
        Ok(Some(match Mad::read(bytes) {
            Some(mad) if has_failed => Arrival::TimedOut(mad.transaction_id() as u32),
            Some(mad) if bytes.len() == MAD_BYTES => Arrival::Reply(Box::new(mad)),
            _ => Arrival::Noise,
        }))
    }

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        // SAFETY: the descriptor is open, and is not used again.
        unsafe { libc::close(self.descriptor) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::id::Lid;
    use crate::wire::mad::performance::PORT_COUNTERS;

    #[test]
    #[ignore = "runs inside the guest of tests/kernel/run"]
    fn in_guest_the_kernel_reports_a_timeout_with_the_long_header() {
        // As on a multi-plane adapter, the request and its end pass through the second channel.
        let open = || Channel::open(Path::new("/dev/infiniband/umad0")).unwrap();
        let mut umad = Umad::new(vec![open(), open()]);
        umad.gid = "::ffff:192.0.2.2".parse().ok();
        umad.send(&Get::counters(Lid(1), &PORT_COUNTERS, 1), 77, Duration::from_millis(200))
            .unwrap();
        assert!(matches!(
            umad.receive(Duration::from_secs(20)).unwrap(),
            Some(Arrival::TimedOut(77))
        ));
        assert_eq!(umad.channels[1].header, LONG_HEADER);
        assert!(umad.now() >= Duration::from_millis(190));
    }
}
