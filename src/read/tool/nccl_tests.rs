//! A run of nccl-tests or rccl-tests: its hosts and its bus bandwidth. `src/util.cu` prints them.

use super::found::Found;
use super::line::Line;
use super::parse::{group, pattern};
use super::reader::{Tool, Trigger};
use crate::model::benchmark::{Benchmark, Party};
use crate::model::host::is_default_name;

pub const TRIGGER: Trigger = Trigger {
    pattern: r"# nThreads?:? [0-9]+ nGpus",
    hints: &["# nthread 1", "# nthread 2", "# nthread 4", "# nthread 8", "# nthreads:"],
    ..Trigger::PLAIN
};

/// A run on more hosts tells nothing of any one.
const MAX_HOSTS: usize = 1024;

#[derive(Default)]
pub struct Reader {
    run: Option<Benchmark>,
    ranks: usize,
    /// The bus bandwidth over the algorithm's, which tells the collectives apart.
    factor: f64,
}

/// The bytes, and the algorithm's and the bus's bandwidth in GB/s. Releases differ in their columns,
/// so these are found by the time before them.
fn row(text: &str) -> Option<(u64, f64, f64)> {
    let mut cells = text.split_whitespace();
    let bytes: u64 = cells.next()?.parse().ok()?;
    let numbers: Vec<f64> = cells.skip(1).take(16).filter_map(|it| it.parse().ok()).collect();
    let fits = |micros: f64, bandwidth: f64| {
        bandwidth > 0.0
            && (bytes as f64 / micros / 1e3 - bandwidth).abs() <= 0.01 + 0.02 * bandwidth
    };
    numbers.windows(3).find(|it| fits(it[0], it[1])).map(|it| (bytes, it[1], it[2]))
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        if line.is_sighted {
            self.finish(found);
            self.run = Some(Benchmark { line: line.number, ..Benchmark::default() });
            return Some(());
        }
        let (run, text) = (self.run.as_mut()?, line.text);
        if !text.starts_with('#') {
            let (bytes, algorithm, bus) = row(text)?;
            run.add_result(bytes, 8.0 * bus);
            self.factor = bus / algorithm;
        } else if let Some(it) =
            pattern!(r"^# +Rank +[0-9]+ .*Pid +[0-9]+ on +(?<host>\S+) device").captures(text)
        {
            let party = Party {
                host: group(&it, "host").filter(|it| !is_default_name(it)).map(Into::into),
                ..Party::default()
            };
            self.ranks += 1;
            if run.parties.len() < MAX_HOSTS && !run.parties.contains(&party) {
                run.parties.push(party);
            }
        } else if text.starts_with("# Out of bounds values") {
            run.has_wrong_values = text.ends_with("FAILED");
        }
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        let Self { run: Some(run), ranks, factor } = std::mem::take(self) else { return };
        let test = format!("{ranks} ranks on {} hosts, by {factor:.1}", run.parties.len());
        found.keep_benchmark(Benchmark { test: test.into(), ..run });
    }
}
