//! Finding and reading the site file.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::read::site::{self, Site};

const VARIABLE: &str = "IBWHY_CONFIG";
pub const DEFAULT: &str = "/etc/ibwhy.toml";

#[derive(clap::Args)]
pub struct ConfigArg {
    /// The site file [default: $IBWHY_CONFIG, else /etc/ibwhy.toml if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ConfigArg {
    /// None if no file is named, and the default one is not there.
    pub fn path(&self) -> Option<PathBuf> {
        let variable = || std::env::var_os(VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
        // One that is there and cannot be read must not pass for none.
        let is_absent = |error: io::Error| error.kind() == io::ErrorKind::NotFound;
        let default = || {
            (!Path::new(DEFAULT).symlink_metadata().is_err_and(is_absent)).then(|| DEFAULT.into())
        };
        self.config.clone().or_else(variable).or_else(default)
    }

    pub fn read(&self) -> anyhow::Result<Site> {
        let Some(path) = self.path() else { return Ok(Site::default()) };
        let name = path.display().to_string();
        let file = File::open(&path).map_err(|error| site::Error::Unread(name.clone(), error))?;
        Ok(site::read(&name, file)?)
    }
}
