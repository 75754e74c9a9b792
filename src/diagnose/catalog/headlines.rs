//! How to say that a named part broke.

use super::cause::Cause;
use super::causes::{
    ethernet::*, hardware::*, link::*, network::*, peer::*, program::*, setting::*, slow::*,
};
use super::kind::Nature::{self, *};

/// `{part}` is the suspect and `{cable}` its cable, `{port}` the switch port of its link, `{changes}` how often that
/// changed, `{rate}` its rate, and `{end}` the one of its ends that a reading points at.
#[rustfmt::skip]
const HEADLINES: &[(&Cause, &[Nature], &str)] = &[
    (&BAD_CABLE, &[Flapping], "{cable} is flapping: it went down or up {changes} times"),
    (&BAD_CABLE, &[Down], "{cable} went down"),
    (&BAD_CABLE, &[Changed], "{cable} went down"),
    (&BAD_CABLE, &[Loss], "{cable} is losing packets"),
    (&BAD_CABLE, &[Traffic], "{cable} is losing packets"),
    (&BAD_CABLE, &[Left], "{cable} went down"),
    (&BAD_CABLE, &[], "{cable} has link errors"),
    (&FAILING_TRANSMITTER, &[], "{cable} has a failing transmitter"),
    (&DIRTY_FIBRE, &[], "{cable} loses its light in the fibre"),
    (&WEAK_SIGNAL, &[Down], "{cable} carries no light"),
    (&WEAK_SIGNAL, &[], "{cable} carries too little light"),
    (&HOT_MODULE, &[], "{cable} has a module that is too hot"),
    (&FAULTY_MODULE, &[], "{cable} has a faulty module"),
    (&LINK_MISMATCH, &[], "{cable} does not come up: its ends disagree"),
    (&PORT_DISABLED, &[], "{cable} is down: a port was switched off by command"),
    (&PAUSE_STORM, &[], "A pause storm comes from {end}"),
    (&PFC_MISMATCH, &[], "PFC is off for RoCE's priority at {end}"),
    (&WRONG_PRIORITY, &[], "{end} puts RoCE into a priority that is not lossless"),
    (&SMALL_MTU, &[], "The MTU of {end} is too small for RoCE"),
    (&CONGESTION, &[], "{cable} drops packets, though its counters show no errors"),
    (&SLOW_LINK, &[], "{cable} runs at only {rate}"),
    (&SLOW_PATH, &[], "{cable} slows the benchmarks that cross it"),
    (&DEAD_SWITCH, &[Loss], "Switch {part} does not answer"),
    (&DEAD_SWITCH, &[Down], "Switch {part} went down"),
    (&DEAD_SWITCH, &[Changed], "Switch {part} went down"),
    (&DEAD_SWITCH, &[Left], "Switch {part} went down"),
    (&DEAD_SWITCH, &[], "Switch {part} is losing packets"),
    (&POWER_SUPPLY, &[], "A power supply of switch {part} has failed"),
    (&HOST_REBOOTED, &[Changed], "{part} is gone: its link to {port} went down"),
    (&HOST_REBOOTED, &[Left], "{part} left the subnet"),
    (&HOST_REBOOTED, &[], "{part} went down"),
    (&HUNG_ADAPTER, &[], "{part} is linked at {port}, but does not answer"),
    (&PEER_DIED, &[], "{part} stopped answering: it died, or its cable failed"),
    (&PEER_NOT_LISTENING, &[], "{part} accepts no connections"),
    (&PEER_LOCAL_ERROR, &[], "{part} fails the requests that it serves"),
    (&PEER_FREED_MEMORY, &[], "{part} refuses access to its memory"),
    (&GPU_FAULT, &[], "A GPU on {part} failed"),
    (&GPU_PROGRAM_ERROR, &[], "The program failed on a GPU of {part}"),
    (&JOB_LIMIT, &[], "A process on {part} was killed for lack of memory"),
    (&FIRMWARE_FAULT, &[], "The firmware of {part} failed"),
    (&PCIE_FAULT, &[], "The PCIe link of {part} failed"),
    (&OVERHEATING, &[], "{part} is too hot"),
];

pub const OVERLOADED_MANAGER: &str = "The subnet manager is overloaded; no path is at fault";

/// The first headline of `cause` whose natures all show.
pub fn of(cause: &Cause, shows: impl Fn(Nature) -> bool) -> Option<&'static str> {
    let mut rows = HEADLINES.iter().filter(|(of, ..)| *of == cause);
    rows.find(|(_, natures, _)| natures.iter().copied().all(&shows)).map(|(.., text)| *text)
}
