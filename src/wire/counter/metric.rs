//! What an Ethernet port's counter counts, whatever its system calls it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Metric {
    RxPackets,
    TxPackets,
    TxBytes,
    /// Bytes sent in one priority.
    PriorityBytes,
    /// Bytes that RDMA sent.
    RdmaBytes,
    /// Frames that failed their checksum, on this link or on an earlier one.
    Fcs,
    /// Those of them that an earlier switch had marked as bad.
    Stomped,
    /// Bad frames of any kind, which may include those that are too long.
    InErrors,
    /// Blocks that FEC could not correct, or symbol errors. Only this link can cause them.
    Uncorrected,
    Corrected,
    /// Blocks with nearly as many errors as FEC can correct.
    BarelyCorrected,
    Oversize,
    RxDrops,
    TxDrops,
    /// Drops in one priority or queue.
    PriorityDrops,
    RxPauses,
    TxPauses,
    /// In microseconds.
    RxPauseTime,
    TxPauseTime,
    /// The port paused its neighbour for so long that it gave up.
    OwnStorms,
    /// The watchdog found a queue that its neighbour kept paused.
    WatchdogStorms,
    EcnMarks,
    LinkDowns,
    /// Each time that the link went down or came up.
    LinkChanges,
}
