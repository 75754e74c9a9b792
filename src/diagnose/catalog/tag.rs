//! The circumstances of a symptom that speak for or against a cause.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    InfiniBand,
    Ethernet,
    InKernel,
    /// It is of storage, and nothing shows that it uses GPU memory.
    HostMemory,
    /// It came as the job began.
    AtStart,
    /// The job had run for a while.
    HasWorked,
    LinkLocalGid,
    /// The job says which GID it uses, and its host's table shows that routers pass it.
    RoutableGid,
    /// Every failure of the job is between adapters of different rails.
    AcrossRails,
    /// The host's routes were read, and none leads from this adapter to the peer's.
    NoRoute,
    /// The peer's ranks went on, and logged more than the flushes that one's death brings.
    PeerRunning,
    /// The peer still logged for the job afterwards.
    PeerAlive,
    /// The peer logged anything afterwards, and did not boot.
    PeerUp,
    /// The peer started its driver soon afterwards.
    PeerRestarted,
    /// The links of several hosts went down at once, and no topology shows what they share.
    DownTogether,
    /// The vendor error that goes with ACS, in a job that uses GPU memory.
    AcsCode,
    BusError,
    /// The request is one that the driver builds itself.
    DriversRequest,
    LowMemlock,
    GpuMemory,
    TooHot,
    InternalError,
    /// The adapter said that it has no more of something.
    OutOfResources,
    ZeroGid,
    /// The host has a port that is down though its link is up, as only a virtual function's is.
    FunctionDown,
    ZeroGuid,
    Efa,
    /// The library pairs each adapter with every other, unless it is told not to.
    PairsAllAdapters,
    /// The job logged that a port went down, just before.
    PortWentDown,
    /// A job on RoCE that may never have worked, in which one host alone timed out.
    UnprovenRoce,
    /// The log does not say which attribute a request was for.
    UnknownAttribute,
    /// A discovery tool lost NodeInfo behind a port that could be an adapter's second.
    BehindSecondPort,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tags(u64);

impl Tags {
    pub fn has(self, tag: Tag) -> bool {
        self.0 & (1 << tag as u32) != 0
    }

    pub fn set(&mut self, tag: Tag, holds: bool) {
        self.0 |= u64::from(holds) << tag as u32;
    }
}
