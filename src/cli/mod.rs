//! The command line: one file per command, wiring only.

mod collect;
mod config;
mod decode;
mod events;
mod explain;
mod generate;
mod host;
mod host_source;
mod inputs;
mod live;
mod output;
mod period;
mod query;
mod query_phy;
mod redact;
mod save;
mod scan;
mod serve;
mod site;
mod trace;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Tells why RDMA failed on an InfiniBand, RoCE or Omni-Path cluster, and which part to fix.
///
/// It only ever reads. Exit status: 0 nothing above info; 1 an incident above info, or a query
/// with no good answer; 2 it could not do what was asked.
#[derive(Parser)]
#[command(name = "ibwhy", version, max_term_width = 100)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Explain(explain::Args),
    Events(events::Args),
    Decode(decode::Args),
    Host(host::Args),
    Scan(scan::Args),
    Query(query::Args),
    Trace(trace::Args),
    Verify(verify::Args),
    #[command(subcommand)]
    Site(site::What),
    Collect(collect::Args),
    Serve(serve::Args),
    #[command(subcommand)]
    Generate(generate::What),
}

/// How a command ended; the value is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Clean = 0,
    Findings = 1,
    Failed = 2,
}

/// Runs the `ibwhy` command with this process's arguments.
pub fn main() -> ExitCode {
    let command = CommandLine::parse().command;
    // Else what the reading has freed still counts while the diagnosis takes more. A scan would
    // only take the same pages again.
    if !matches!(command, Command::Scan(_)) {
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    }
    let result = match command {
        Command::Explain(args) => explain::run(args),
        Command::Events(args) => events::run(args),
        Command::Decode(args) => decode::run(args),
        Command::Host(args) => host::run(args),
        Command::Scan(args) => scan::run(args),
        Command::Query(args) => query::run(args),
        Command::Trace(args) => trace::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Site(what) => site::run(what),
        Command::Collect(args) => collect::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Generate(what) => generate::run(what),
    };
    let outcome = result.unwrap_or_else(|error| {
        output::complain(&format!("{error:#}"));
        Outcome::Failed
    });
    ExitCode::from(outcome as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_that_the_released_manual_shows_is_accepted() {
        for line in include_str!("../../tests/fixtures/released/commands").lines() {
            let parsed = CommandLine::try_parse_from(shlex::split(line).unwrap());
            assert_eq!(parsed.err().map(|it| it.to_string()), None, "{line}");
        }
    }
}
