//! The things that can be at fault.

use std::net::IpAddr;

use super::graph::{LinkId, NodeId};
use crate::model::fabric::PortId;
use crate::model::logged_link::LoggedLink;
use crate::wire::id::Lid;

/// One run of a job or, for services and drivers, one stretch of their log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub u32);

/// A host, by the best that is known of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HostId<'a> {
    Named(&'a str),
    /// An adapter in the topology whose description names no host.
    Node(NodeId),
    Address(IpAddr),
    Lid(Lid),
    /// Whoever wrote this input.
    WriterOf(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Component<'a> {
    Link(LinkId),
    Switch(NodeId),
    Host(HostId<'a>),
    /// An adapter, by its name in the host if that is known.
    Adapter(HostId<'a>, Option<&'a str>),
    /// The cable of an adapter that no topology shows.
    HostLink(HostId<'a>, Option<&'a str>),
    /// A cable that a log names by both ends, and that no topology shows.
    LoggedLink(&'a LoggedLink),
    /// The cable at an Ethernet switch's port, whose far end no topology shows.
    Port(PortId),
    Manager,
    /// Somewhere in a job, or on its paths.
    Job(JobId),
    /// Wherever the symptoms with this title come from.
    Unplaced(&'static str),
}

impl<'a> Component<'a> {
    /// The host that it is, or is part of.
    pub fn host(self) -> Option<HostId<'a>> {
        match self {
            Self::Host(host) | Self::Adapter(host, _) | Self::HostLink(host, _) => Some(host),
            _ => None,
        }
    }
}
