//! Reading a host. What cannot be read is noted, and never stops the rest.

pub mod ethernet;
mod files;
pub mod kernel_log;
mod live;
mod pci;
mod sysfs;

use std::io;
use std::path::Path;

use crate::model::host::Host;

/// This machine's name, without its domain.
pub fn name() -> String {
    let name = nix::unistd::gethostname().unwrap_or_default();
    name.to_string_lossy().split('.').next().unwrap_or_default().to_owned()
}

/// Reads a copy of sysfs, and nothing of this machine. The copy's path stands for its host.
pub fn read_copy(root: &Path) -> io::Result<Host> {
    if !root.join("class").metadata()?.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    let whole = root.canonicalize()?;
    let name = whole
        .iter()
        .rfind(|part| *part != "sys")
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    Ok(Host { name, ..sysfs::read(root) })
}

/// Reads this machine, as the process `pid` sees it if one is given.
pub fn read_live(pid: Option<u32>) -> io::Result<Host> {
    let process = Path::new("/proc").join(pid.map_or("self".to_owned(), |pid| pid.to_string()));
    let root = process.join("root");
    // Without this, a process that is gone or foreign would look like a host with no adapters.
    root.join("sys").metadata()?;
    let mut host = Host {
        name: name(),
        pid,
        taken: Some(jiff::Timestamp::now().into()),
        ..sysfs::read(&root.join("sys"))
    };
    live::add(&mut host, &process);
    Ok(host)
}
