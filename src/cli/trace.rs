//! `ibwhy trace`.

use super::Outcome;
use super::inputs::{InputArgs, complain_of_problems};
use super::live::{LiveArgs, stop_on_signal};
use super::output::{self, Format, FormatArg};
use crate::probe::sweep::Sweep;
use crate::report;
use crate::run::trace::Wanted;
use crate::wire::id::DrPath;

/// Show the hops of a path: from the inputs if there are any, else live
#[derive(clap::Args)]
#[command(
    after_help = "A NODE is a node or port GUID, a LID, or a name; on Ethernet a name, NAME:PORT or an address.\n\nExamples:\n  ibwhy trace -D 0,1,9,5 fabric.topo\n  ibwhy trace --from node01 --to node64"
)]
pub struct Args {
    /// Where the path starts [default: this host, or where the topology was taken]
    #[arg(long, value_name = "NODE")]
    from: Option<String>,

    /// A directed route, such as 0,1,9,5
    #[arg(short = 'D', long = "direct", value_name = "PATH", required_unless_present = "to")]
    path: Option<DrPath>,

    /// Follow the forwarding tables to this node
    #[arg(long, value_name = "NODE", conflicts_with = "path")]
    to: Option<String>,

    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    format: FormatArg,
    #[command(flatten)]
    live: LiveArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Outcome> {
    let wanted = Wanted { from: args.from, path: args.path, to: args.to };
    let evidence = args.inputs.read()?;
    let read = complain_of_problems(&evidence);
    let trace = if args.inputs.inputs.is_empty() {
        let keys = args.live.keys()?;
        wanted.live(
            Sweep::new(&mut args.live.connect(stop_on_signal()?)?, &keys, &Default::default()),
            evidence,
        )?
    } else {
        wanted.saved(&evidence)?
    };
    output::print(|out| match args.format.format {
        Format::Text => report::fabric::write_trace(out, &trace),
        Format::Json => report::json::write(out, &trace),
    })?;
    Ok(read.max(if trace.broken.is_some() { Outcome::Findings } else { Outcome::Clean }))
}
