//! Causes of a cluster not being as it should be.

use crate::diagnose::catalog::cause::{Cause, Scope};
use crate::model::incident::CauseClass::{Adapter, Config, Fabric};

pub const MISSING_ADAPTER: Cause = Cause {
    id: "missing-adapter",
    class: Adapter,
    scope: Scope::Adapter,
    summary: "The adapter is off the PCIe bus, or its driver did not start it",
    check: "ibv_devices; lspci | grep -Ei 'infiniband|ethernet|fabric'",
    variants: &[],
    advice: "Run it on that host. If lspci lacks the adapter, power-cycle the host, then reseat the card. If not, the kernel's log says why the driver gave up.",
};

pub const ADAPTER_LEFT_OUT: Cause = Cause {
    id: "adapter-left-out",
    class: Adapter,
    scope: Scope::Host,
    summary: "The adapter was down or missing when the job began, or the job was not given it",
    check: "ssh {peer} ibwhy host",
    variants: &[],
    advice: "If the adapter is there and active, compare NCCL_IB_HCA and the container's devices with another host's.",
};

pub const MISSING_LINK: Cause = Cause {
    id: "missing-link",
    class: Fabric,
    scope: Scope::Link,
    summary: "The cable is not plugged in or has failed, or a port is switched off",
    check: "iblinkinfo -G {guid}",
    variants: &[],
    advice: "If the switch's port is disabled, enable it. If it is polling, reseat both ends, then swap the cable.",
};

pub const MISCABLED: Cause = Cause {
    id: "miscabled",
    class: Config,
    scope: Scope::Usage,
    summary: "Cables are plugged into the wrong ports, or hosts have each other's names",
    check: "iblinkinfo -G {guid}",
    variants: &[],
    advice: "Move them as the evidence says. If they are meant to be so, list them under [[cables]] in the site file.",
};
