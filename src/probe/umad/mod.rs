//! The kernel's management device. Linux `uapi/rdma/ib_user_mad.h`.
//!
//! ibsim's shim sees only libc's plain calls, and its descriptors are not the kernel's. So the
//! device is a bare number here, and not a `File`.

#![expect(unsafe_code, reason = "the device is driven through libc")]

pub mod port;
mod sysfs;

use std::ffi::CString;
use std::io;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use super::local::Local;
use super::partition::Addressing;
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
    /// One for the SMPs of each open plane, if there are planes. The last sends all else.
    channels: Vec<Channel>,
    /// What `poll` is given, for each of them.
    waiting: Vec<libc::pollfd>,
    local: Local,
    /// The port in words, for messages.
    name: String,
    opened: Instant,
    /// Soft-RoCE, the only real kernel device that tests have, needs a GID to send to.
    #[cfg(test)]
    gid: Option<std::net::Ipv6Addr>,
}

fn checked<T: PartialOrd + Default>(result: T) -> io::Result<T> {
    if result < T::default() { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// `ib_register_mad_agent` fails so where a port lacks the class's queue pair.
fn explain_registration(error: io::Error, class: MgmtClass, port: &str) -> io::Error {
    if error.raw_os_error() != Some(libc::EPROTONOSUPPORT) {
        return error;
    }
    io::Error::other(if class.is_subnet() {
        format!(
            "{port} cannot send subnet management packets: it has no QP0\nOn a virtual function, run this on the physical function's host. A multi-plane adapter such as ConnectX-8 needs its SMI device: rdma dev add smi0 type SMI parent DEVICE"
        )
    } else {
        format!(
            "{port} cannot ask for counters: it has no QP1\nAn SMI device needs its parent's management device too. In a container, pass all of /dev/infiniband in."
        )
    })
}

/// `ib_user_mad_hdr`. Its short form ends before the P_Key index.
fn header(agent: u32, get: &Get, addressing: Addressing, timeout: Duration) -> [u8; LONG_HEADER] {
    let (queue_pair, q_key) = if get.class.is_subnet() { (0u32, 0) } else { (1, GENERAL_Q_KEY) };
    let lid = if let Address::Lid(lid) = get.to { lid.0 } else { PERMISSIVE_LID };
    let millis = u32::try_from(timeout.as_millis()).unwrap_or(u32::MAX).max(1);
    let mut header = [0; LONG_HEADER];
    header[0..4].copy_from_slice(&agent.to_ne_bytes());
    // Retries stay at zero, so that each loss is seen.
    header[8..12].copy_from_slice(&millis.to_ne_bytes());
    header[20..24].copy_from_slice(&queue_pair.to_be_bytes());
    header[24..28].copy_from_slice(&q_key.to_be_bytes());
    header[28..30].copy_from_slice(&lid.to_be_bytes());
    header[30] = addressing.service_level;
    header[56..58].copy_from_slice(&addressing.pkey_index.to_ne_bytes());
    header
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
            class_version: class.version(),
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
    fn new(channels: Vec<Channel>, local: Local, name: String) -> Self {
        let entry =
            |it: &Channel| libc::pollfd { fd: it.descriptor, events: libc::POLLIN, revents: 0 };
        Self {
            waiting: channels.iter().map(entry).collect(),
            channels,
            local,
            name,
            opened: Instant::now(),
            #[cfg(test)]
            gid: None,
        }
    }
}

impl Transport for Umad {
    fn local(&self) -> &Local {
        &self.local
    }

    fn send(
        &mut self,
        get: &Get,
        addressing: Addressing,
        transaction: u32,
        timeout: Duration,
    ) -> io::Result<()> {
        let plane = self.local.plane_of(get).filter(|_| get.class.is_subnet());
        let index = self.local.open_planes().position(|it| Some(it) == plane);
        let last = self.channels.len() - 1;
        let channel = &mut self.channels[index.unwrap_or(last)];
        let agent = channel
            .agent(get.class)
            .map_err(|error| explain_registration(error, get.class, &self.name))?;
        let length = channel.header + MAD_BYTES;
        let mut packet = [0; LONG_HEADER + MAD_BYTES];
        packet[..LONG_HEADER].copy_from_slice(&header(agent, get, addressing, timeout));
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
        let waiting = &mut self.waiting;
        let millis = patience.as_micros().div_ceil(1000).min(60_000) as i32;
        // SAFETY: there are that many entries, and they outlive the call.
        if unsafe { libc::poll(waiting.as_mut_ptr(), waiting.len() as libc::nfds_t, millis) } <= 0 {
            return Ok(None);
        }
        let ready = waiting.iter().position(|it| it.revents != 0);
        let channel = &self.channels[ready.unwrap_or(waiting.len() - 1)];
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
    fn the_header_carries_the_service_level_and_the_pkey_index() {
        let get = Get::counters(Lid(0x0102), &PORT_COUNTERS, 1);
        let addressing = Addressing { pkey_index: 300, service_level: 5 };
        let header = header(0, &get, addressing, Duration::from_secs(1));
        assert_eq!(header[28..32], [1, 2, 5, 0]);
        assert_eq!(header[SHORT_HEADER..][..2], 300u16.to_ne_bytes());
    }

    #[test]
    fn a_port_without_qp0_is_told_its_remedies() {
        let said = |errno| {
            let error = io::Error::from_raw_os_error(errno);
            explain_registration(error, MgmtClass::DIRECTED, "mlx5_2 port 1").to_string()
        };
        let text = said(libc::EPROTONOSUPPORT);
        assert!(text.starts_with("mlx5_2 port 1 cannot send subnet management"), "{text}");
        assert!(text.contains("virtual function") && text.contains("type SMI"), "{text}");
        assert!(!said(libc::ENOMEM).contains("QP0"));
    }

    #[test]
    #[ignore = "runs inside the guest of tests/kernel/run"]
    fn in_guest_the_kernel_reports_a_timeout_with_the_long_header() {
        // As on a multi-plane adapter, the request and its end pass through the second channel.
        let open = || Channel::open(Path::new("/dev/infiniband/umad0")).unwrap();
        let mut umad = Umad::new(vec![open(), open()], Local::default(), String::new());
        umad.gid = "::ffff:192.0.2.2".parse().ok();
        let get = Get::counters(Lid(1), &PORT_COUNTERS, 1);
        umad.send(&get, Addressing::default(), 77, Duration::from_millis(200)).unwrap();
        assert!(matches!(
            umad.receive(Duration::from_secs(20)).unwrap(),
            Some(Arrival::TimedOut(77))
        ));
        assert_eq!(umad.channels[1].header, LONG_HEADER);
        assert!(umad.now() >= Duration::from_millis(190));
    }
}
