//! `ibwhy collect`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::host::is_read_whole;
use super::host_source::SourceArgs;
use super::redact::{Draft, RedactArg};
use super::save::{Destination, Kind};
use super::{Outcome, output};
use crate::probe::host::kernel_log;
use crate::report::redact::Syntax;
use crate::report::terminal::printable;
use crate::run::collect::Bundle;

const OPENSM_FOLDER: &str = "/var/log";

/// Write this host's evidence as a bundle, which `explain` reads
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ibwhy collect -o node7.bundle\n  clush -w 'node[001-512]' ibwhy collect > cluster.bundles; ibwhy explain cluster.bundles"
)]
pub struct Args {
    /// Write to this file, whole or not at all; it replaces only a bundle [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Where OpenSM keeps its log, the rotated logs and its dumps [default: /var/log, or none with --sysfs]
    #[arg(long, value_name = "FOLDER")]
    opensm: Option<PathBuf>,

    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    redact: RedactArg,
}

/// The kernel's logs, of the boot before and of this one.
fn add_kernel_logs(bundle: &mut Bundle, source: &SourceArgs) {
    match kernel_log::of_previous_boot() {
        Ok(Some(log)) => bundle.add_log_file("the kernel, previous boot", log),
        Ok(None) => {}
        Err(error) => bundle.host.unread.push(format!("the previous boot's kernel log: {error}")),
    }
    if let Some(log) = source.kernel_log(&mut bundle.host) {
        bundle.add_log("the kernel", log);
    }
}

fn write(bundle: Bundle, draft: Option<Draft>, out: &mut dyn io::Write) -> io::Result<()> {
    let Some(mut draft) = draft else { return bundle.write(out) };
    let known = bundle.write_records(draft.out())?;
    draft.publish(known, Syntax::Json, out)
}

pub(super) fn run(args: Args) -> anyhow::Result<Outcome> {
    let path = args.output.as_deref().filter(|path| *path != Path::new("-"));
    let destination = path.map(|path| Destination::new(path, Kind::Bundle)).transpose()?;
    if let Some(folder) = &args.opensm {
        folder.read_dir().with_context(|| format!("cannot read --opensm {}", folder.display()))?;
    }

    let draft = args.redact.draft()?;
    let is_live = args.source.sysfs.is_none();
    let mut bundle = Bundle::of(args.source.read()?);
    if is_live {
        add_kernel_logs(&mut bundle, &args.source);
    }
    if let Some(folder) = &args.opensm {
        if !bundle.add_opensm(folder) {
            bundle.host.unread.push(format!("{}: no log or dump of OpenSM", folder.display()));
        }
    } else if is_live && Path::new(OPENSM_FOLDER).exists() {
        bundle.add_opensm(Path::new(OPENSM_FOLDER));
    }
    let problems = bundle.problems.iter().map(ToString::to_string);
    for what in bundle.host.unread.iter().cloned().chain(problems) {
        output::complain(&format!("not in the bundle: {}", printable(&what)));
    }

    let is_whole = bundle.problems.is_empty() && is_read_whole(&bundle.host);
    match destination {
        Some(mut destination) => {
            // The kernel's log and the journal are seldom for all to read.
            if is_live {
                destination.keep_private();
            }
            args.source.guard(&bundle.host, &mut destination);
            bundle.sources.iter().for_each(|source| destination.made_from(source));
            if !is_whole {
                destination.mark_partial("not all could be read");
            }
            destination.save(|out| write(bundle, draft, out))?;
        }
        None => output::print(|out| write(bundle, draft, out))?,
    }
    Ok(if is_whole { Outcome::Clean } else { Outcome::Failed })
}
