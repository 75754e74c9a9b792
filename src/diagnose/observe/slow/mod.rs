//! Why a job that does not fail is slow. `docs/slow-jobs.md` gives the rules.

mod benchmarks;
mod hot_spots;
mod transport;

use crate::diagnose::record::Record;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::World;
use crate::diagnose::world::benchmarks::Run;

pub fn observe<'a>(
    world: &'a World<'a>,
    records: &[Record<'a>],
    runs: &[Run<'a>],
    symptoms: &mut Vec<Symptom<'a>>,
) {
    transport::observe(world, records, symptoms);
    symptoms.extend(benchmarks::symptoms(world, runs));
    symptoms.extend(hot_spots::symptoms(world));
}
