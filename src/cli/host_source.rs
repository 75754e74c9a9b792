//! Which host is read: this machine, as a process sees it, or a copy of sysfs.

use std::path::PathBuf;

use anyhow::Context;

use super::save::Destination;
use crate::model::host::Host;
use crate::probe::host::{self, kernel_log};

#[derive(clap::Args, Clone)]
pub struct SourceArgs {
    /// Read this copy of /sys, and nothing of this machine
    #[arg(long, value_name = "ROOT")]
    pub sysfs: Option<PathBuf>,

    /// Take the limits, devices and GID tables as this process sees them
    #[arg(long, conflicts_with = "sysfs")]
    pid: Option<u32>,
}

impl SourceArgs {
    pub fn read(&self) -> anyhow::Result<Host> {
        match &self.sysfs {
            Some(root) => host::read_copy(root)
                .with_context(|| format!("cannot read {} as a copy of /sys", root.display())),
            None => self.read_live(),
        }
    }

    fn read_live(&self) -> anyhow::Result<Host> {
        let process = self.pid.map_or("self".to_owned(), |pid| pid.to_string());
        let mut host =
            host::read_live(self.pid).with_context(|| format!("cannot read /proc/{process}"))?;
        // Another process may have other interfaces, which `ip` would not show.
        if self.pid.is_none() {
            crate::run::ethernet::add(&mut host);
        }
        Ok(host)
    }

    /// Keeps `destination` from those who could not have read `host` themselves.
    pub(super) fn guard(&self, host: &Host, destination: &mut Destination) {
        match &self.sysfs {
            Some(root) => destination.made_from(&root.join("class")),
            // Only its owner may look into a process, and only root at a bridge's ACS settings.
            // Only its group may ask lldpd.
            None if self.pid.is_some()
                || host
                    .ethernet
                    .iter()
                    .flat_map(|it| &it.interfaces)
                    .any(|it| !it.neighbours.is_empty())
                || host.devices.iter().any(|it| !it.acs_bridges.is_empty()) =>
            {
                destination.keep_private()
            }
            None => {}
        }
    }

    /// The kernel's log, if this machine is being read. If it may not be, `host` says so.
    pub fn kernel_log(&self, host: &mut Host) -> Option<Vec<u8>> {
        let log = self.sysfs.is_none().then(|| kernel_log::KernelLog::open()?.read_new())?;
        log.map_err(|error| host.unread.push(format!("the kernel log: {error}"))).ok()
    }
}
