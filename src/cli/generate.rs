//! `ibwhy generate`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::CommandFactory;

use super::save::{Destination, Kind};
use super::{CommandLine, Outcome, output};
use crate::report;

/// Write shell completions, man pages or JSON Schemas
#[derive(clap::Subcommand)]
#[command(
    after_help = "Examples:\n  ibwhy generate completions bash > /etc/bash_completion.d/ibwhy\n  ibwhy generate man /usr/local/share/man/man1"
)]
pub enum What {
    /// Completions for a shell
    Completions { shell: clap_complete::Shell },
    /// A man page for each command, into a folder
    Man { folder: PathBuf },
    /// The JSON Schema of a report
    ReportSchema,
    /// The JSON Schema of a line of `events` that has a kind
    EventSchema,
}

fn save_man_pages(command: &clap::Command, folder: &Path) -> anyhow::Result<()> {
    let page = clap_mangen::Man::new(command.clone());
    Destination::new(&folder.join(page.get_filename()), Kind::ManPage)?
        .save(|out| page.render(out))?;
    command.get_subcommands().try_for_each(|command| save_man_pages(command, folder))
}

pub(super) fn run(what: What) -> anyhow::Result<Outcome> {
    match what {
        What::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "ibwhy", &mut script);
            output::print(|out| out.write_all(&script))
        }
        What::Man { folder } => {
            std::fs::create_dir_all(&folder)
                .with_context(|| format!("cannot write to {}", folder.display()))?;
            let mut command = CommandLine::command().disable_help_subcommand(true);
            command.build();
            save_man_pages(&command, &folder)
        }
        What::ReportSchema => {
            output::print(|out| report::json::write(out, &report::json::report_schema()))
        }
        What::EventSchema => {
            output::print(|out| report::json::write(out, &report::event::schema()))
        }
    }?;
    Ok(Outcome::Clean)
}
