//! `--redact`.

use std::io::{self, BufReader, BufWriter, Seek, Write};

use anyhow::{Context, bail};

use crate::report::redact::{Known, Redactor, Syntax};

const KEY_VARIABLE: &str = "IBWHY_REDACT_KEY";
/// A shorter key could be guessed.
const LEAST_KEY_BYTES: usize = 16;

#[derive(clap::Args)]
pub struct RedactArg {
    /// Replace names, addresses, GUIDs, serial numbers and paths by pseudonyms, to send it outside
    #[arg(long)]
    redact: bool,
}

/// Output that waits in a file with no name, until all names are known.
pub struct Draft {
    secret: Vec<u8>,
    file: BufWriter<std::fs::File>,
}

/// Host names are few, so stand-ins that anyone could work out would hide nothing.
fn secret() -> anyhow::Result<Vec<u8>> {
    if let Some(key) = std::env::var_os(KEY_VARIABLE) {
        if key.len() < LEAST_KEY_BYTES {
            bail!("{KEY_VARIABLE} must have {LEAST_KEY_BYTES} characters or more");
        }
        return Ok(key.into_encoded_bytes());
    }
    let ids =
        ["/etc/machine-id", "/proc/sys/kernel/random/boot_id"].into_iter().flat_map(std::fs::read);
    ids.into_iter().find(|it| it.len() >= LEAST_KEY_BYTES).with_context(|| {
        format!("this machine has no ID to make pseudonyms from; set {KEY_VARIABLE}")
    })
}

impl RedactArg {
    /// None if nothing is to be redacted.
    pub fn draft(&self) -> anyhow::Result<Option<Draft>> {
        let draft = || {
            let file = tempfile::tempfile().context("--redact needs a writable TMPDIR")?;
            Ok(Draft { secret: secret()?, file: BufWriter::new(file) })
        };
        self.redact.then(draft).transpose()
    }
}

impl Draft {
    pub fn out(&mut self) -> &mut dyn Write {
        &mut self.file
    }

    pub fn publish(self, known: Known, syntax: Syntax, out: &mut dyn Write) -> io::Result<()> {
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        Redactor::new(&self.secret, known).copy(syntax, BufReader::new(file), out)
    }
}
