//! The kinds of symptom that show why a job is slow.

use super::causes::network::SLOW_LINK;
use super::causes::slow::*;
use super::kind::Nature::*;
use super::kind::{Explains, Kind, kind, likely, possible};

const HOST_OR_LINK: &[Explains] = &[likely(&SLOW_HOST), possible(&SLOW_LINK)];
const PACE: &str = "The slowest host sets the pace of every collective.";

#[rustfmt::skip]
mod kinds {
    use super::*;

    pub const SLOW_MEMBER: Kind = kind("its benchmarks are slower than the others'", "", HOST_OR_LINK);
    pub const SLOW_CROSSING: Kind = kind("the benchmarks that cross it are slower than the others", "", &[likely(&SLOW_PATH), possible(&SLOW_LINK)]);
    pub const SLOW_RUNS: Kind = kind("{run} of a benchmark fell far below the others", "", &[likely(&SLOW_PAIR)]);
    pub const WRONG_VALUES: Kind = kind("{run} of nccl-tests gave wrong values", "A GPU, its memory or the library corrupts data. The network's checksums rule out a cable.", &[]);
    pub const BACKS_UP: Kind = kind("it takes packets slowly, and traffic backs up behind it", "", HOST_OR_LINK);
    pub const MEETS: Kind = kind("traffic backs up from {hot spot}. No part is at fault", "", &[]).of(Background).otherwise(&HOT_SPOT);
    pub const FELL_BACK: Kind = kind("the job found no RDMA, and runs over TCP", "That is many times slower.", &[likely(&TCP_FALLBACK)]);
    pub const OVER_TCP: Kind = kind("a job on several hosts runs over TCP", "", &[]).of(Background).otherwise(&TCP_FALLBACK);
    pub const NO_GPU_DIRECT: Kind = kind("GPUDirect RDMA is off, and on for the job's other hosts", PACE, &[likely(&GPU_DIRECT_OFF)]);
}
pub use self::kinds::*;
