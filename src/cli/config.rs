//! Finding and reading the site file.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::read::input::Input;
use crate::read::site::{self, Site};

const VARIABLE: &str = "IBWHY_CONFIG";
pub const DEFAULT: &str = "/etc/ibwhy.toml";

#[derive(clap::Args)]
pub struct ConfigArg {
    /// The site file [default: $IBWHY_CONFIG, else /etc/ibwhy.toml if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// Whether `input` is a site file with at least one entry.
fn is_site_file(input: &Input) -> bool {
    let has_entries = |Site { file, rules }: Site| {
        !(file.expected.is_empty() && file.cables.is_empty() && file.known.is_empty())
            || rules.examples().next().is_some()
    };
    // A pipe has no size, and can be read only once.
    input.bytes > 0
        && input.path.extension().is_some_and(|it| it == "toml")
        && File::open(&input.path).is_ok_and(|file| site::read("", file).is_ok_and(has_entries))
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

    /// Takes the site files out of `inputs`, as they are no evidence, and names those not in use.
    /// With no other input they stay, so that having read nothing gives no all-clear.
    pub fn remove_site_files(&self, inputs: &mut Vec<Input>) -> Vec<String> {
        let own = self.path().and_then(|path| path.metadata().ok()).filter(Metadata::is_file);
        let is_in_use = |input: &Input| {
            own.as_ref().filter(|own| own.len() == input.bytes).is_some_and(|own| {
                input.path.metadata().is_ok_and(|it| (it.dev(), it.ino()) == (own.dev(), own.ino()))
            })
        };
        let removed = Vec::from_iter(inputs.extract_if(.., |it| is_in_use(it) || is_site_file(it)));
        if inputs.is_empty() {
            *inputs = removed;
            return Vec::new();
        }
        removed.iter().filter(|it| !is_in_use(it)).map(|it| it.path.display().to_string()).collect()
    }

    pub fn read(&self) -> anyhow::Result<Site> {
        let Some(path) = self.path() else { return Ok(Site::default()) };
        let name = path.display().to_string();
        let file = File::open(&path).map_err(|error| site::Error::Unread(name.clone(), error))?;
        Ok(site::read(&name, file)?)
    }
}
