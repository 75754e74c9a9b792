//! PyTorch's NCCL watchdog. `[rank3]:` is the global rank, and `[Rank 3]` that in a process group.

use super::*;
use crate::read::pair::holds;

/// Group 0 is the default one, which holds all ranks.
fn is_of_subgroup(_: &Draft, line: &[u8]) -> bool {
    holds(line, b"[PG ") && !holds(line, b"[PG 0 ") && !holds(line, b"[PG ID 0 ")
}

pub fn dialect() -> Dialect {
    let timeout = || {
        record(Watchdog, "Watchdog caught collective operation timeout").with(&["OpType={word}"])
    };
    Dialect::new(
        Source::Pytorch,
        [timeout().when(is_of_subgroup).then(|it| it.group_rank = None), timeout()],
    )
    .prefixes(&["[Rank {group_rank}]"])
}
