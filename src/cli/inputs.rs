//! Reading the inputs that a command was given.

use std::cell::Cell;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use jiff::tz::TimeZone;

use super::Outcome;
use super::config::ConfigArg;
use super::output::complain;
use crate::model::evidence::Evidence;
use crate::read::Reading;
use crate::read::input::{self, Walk};
use crate::read::log::{Sharing, Sink};
use crate::read::site::Site;
use crate::read::window::Window;

/// A run that is over by then shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct InputArgs {
    /// Files, folders, tar and zip archives (gzip, bzip2, xz and zstd are unpacked), or - for
    /// standard input
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,

    #[command(flatten)]
    pub config: ConfigArg,

    /// Names for nodes by GUID, in the format of infiniband-diags
    #[arg(long, value_name = "FILE")]
    node_name_map: Option<PathBuf>,

    /// Leave out records from before this: a date, a date and time, or an age such as 2h
    #[arg(long, value_name = "TIME")]
    since: Option<String>,

    /// Leave out records from after this; a date stands for the end of that day
    #[arg(long, value_name = "TIME")]
    until: Option<String>,

    /// The zone of times that name none, such as Europe/Paris, UTC, +02:00 or local
    #[arg(long, value_name = "ZONE", value_parser = zone, allow_hyphen_values = true)]
    timezone: Option<TimeZone>,

    /// The subnet manager's node, where its log does not tell: a GUID, a LID or a name
    #[arg(long, value_name = "NODE")]
    sm: Option<String>,

    /// How many threads scan logs [default: one for each core, up to 16]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

fn zone(text: &str) -> Result<TimeZone, jiff::Error> {
    if text == "local" {
        TimeZone::try_system()
    } else {
        jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(text)
    }
}

/// A time to wait, from a moment to a day.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give seconds, from 0.01 to 86400")
}

impl InputArgs {
    pub fn window(&self) -> anyhow::Result<Window> {
        super::period::window(self.since.as_deref(), self.until.as_deref(), self.timezone.as_ref())
    }

    /// With no inputs, standard input is read, unless a person would have to type it.
    pub fn or_standard_input(mut self, command: &str) -> anyhow::Result<Self> {
        if self.inputs.is_empty() && io::stdin().is_terminal() {
            bail!(
                "nothing to read\nName logs or folders: ibwhy {command} job.out /var/log/opensm.log\nOr pipe one in: dmesg | ibwhy {command}\nMore: ibwhy {command} --help"
            );
        } else if self.inputs.is_empty() {
            self.inputs.push("-".into());
        }
        Ok(self)
    }

    fn with_reading(
        &self,
        site: &Site,
        shows_progress: bool,
        extra: Option<(&str, &[u8])>,
        read: impl FnOnce(Reading<'_>, &dyn Fn(&mut Walk<'_>)) -> Evidence,
    ) -> anyhow::Result<Evidence> {
        let bar = ProgressBar::hidden();
        let progress = |bytes| {
            if shows_progress && bar.is_hidden() && bar.elapsed() > PATIENCE {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(bytes);
        };
        let unused_site_files = Cell::default();
        let mut sharing = Sharing::default();
        sharing.threads = self.threads.map_or(sharing.threads, |threads| threads.get().min(256));
        let evidence = read(
            Reading {
                sharing,
                window: self.window()?,
                rules: site.rules.clone(),
                progress: &progress,
            },
            &|walk| {
                let mut inputs = input::list(
                    &[&self.inputs, self.node_name_map.as_slice()].concat(),
                    walk.problems,
                );
                unused_site_files.set(self.config.remove_site_files(&mut inputs));
                let total = inputs.iter().map(|input| input.bytes).sum();
                let template = if total > 0 {
                    "reading {wide_bar} {bytes}/{total_bytes}"
                } else {
                    "reading {bytes}"
                };
                bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
                bar.set_length(total);
                walk.inputs(&inputs);
                let _ = extra.map(|(name, mut text)| walk.stream(name, &mut text));
            },
        );
        bar.finish_and_clear();
        if self.node_name_map.is_some() && evidence.names.is_empty() && evidence.problems.is_empty()
        {
            bail!("the node name map has no line such as: 0x0002c90300a00050 \"leaf05\"");
        }
        // It dates files and the site's notes, and finding the zone lists all zones.
        let today = (evidence.files > 0 || !site.file.known.is_empty()).then(super::period::today);
        Ok(Evidence {
            manager: self.sm.clone(),
            site: site.file.clone(),
            unused_site_files: unused_site_files.take(),
            today,
            ..evidence
        })
    }

    /// Reads all that can be read.
    pub fn read(&self) -> anyhow::Result<Evidence> {
        self.read_with(None)
    }

    /// The same, with one more input that is already in memory.
    pub fn read_with(&self, extra: Option<(&str, &[u8])>) -> anyhow::Result<Evidence> {
        self.read_for(&self.config.read()?, extra)
    }

    /// The same, with a site file that is already read.
    pub fn read_for(&self, site: &Site, extra: Option<(&str, &[u8])>) -> anyhow::Result<Evidence> {
        self.with_reading(site, io::stderr().is_terminal(), extra, |reading, walk| {
            reading.evidence(walk)
        })
    }

    /// Passes on the records of the logs as they are read.
    pub fn stream(&self, sink: &mut Sink<'_>) -> anyhow::Result<Evidence> {
        let shows_progress = io::stderr().is_terminal() && !io::stdout().is_terminal();
        self.with_reading(&self.config.read()?, shows_progress, None, |reading, walk| {
            reading.items(sink, walk)
        })
    }
}

/// Names what was asked for and could not be read.
pub(super) fn complain_of_problems(evidence: &Evidence) -> Outcome {
    let problems = evidence.problems.iter().filter(|problem| !problem.skipped);
    // A line end in a file's name must not pass for the start of a remedy.
    let count = problems
        .map(|problem| complain(&crate::report::terminal::printable(&problem.to_string())))
        .count();
    if count > 0 { Outcome::Failed } else { Outcome::Clean }
}
