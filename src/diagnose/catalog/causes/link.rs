//! Which part of a link is at fault, where its readings tell. The solver finds the link as a bad
//! cable, and one of these then takes that cause's place.

use crate::diagnose::catalog::cause::{Cause, Scope, Variant};
use crate::diagnose::catalog::subject::Case::{
    At, OnEthernet, OnEthernetLink, OwnPortOf, OwnPortOnEthernet,
};
use crate::diagnose::catalog::subject::Target;
use crate::model::incident::CauseClass::{Config, Fabric};
use crate::wire::adapter::Family::Mlx5;

/// The one that says most comes first.
pub const FINER_CAUSES: [&Cause; 7] = [
    &FAILING_TRANSMITTER,
    &DIRTY_FIBRE,
    &HOT_MODULE,
    &FAULTY_MODULE,
    &PORT_DISABLED,
    &LINK_MISMATCH,
    &WEAK_SIGNAL,
];

pub const READ_SWITCH_PORT: &str = "mlxlink -d lid-{lid} -p {cage} -m -c";
const READ_OWN_PORT: &str = "mlxlink -d {adapter} -m -c";
const ELSEWHERE: &[Variant] = &[
    Variant::check(OnEthernetLink, "{show optics}"),
    Variant::check(OwnPortOf(Mlx5), READ_OWN_PORT),
    Variant::check(OwnPortOnEthernet, "ethtool {netdev}; ethtool -m {netdev}"),
    Variant::check(At(Target::OwnPort), READ_OWN_PORT),
];

pub const FAILING_TRANSMITTER: Cause = Cause {
    id: "failing-optical-transmitter",
    class: Fabric,
    scope: Scope::Link,
    summary: "A module's transmitter is failing",
    check: READ_SWITCH_PORT,
    variants: ELSEWHERE,
    advice: "Replace the module whose transmitter is out of its limits, or the whole cable if it is one part. Cleaning the fibre will not help.",
};

pub const DIRTY_FIBRE: Cause = Cause {
    id: "dirty-fibre",
    class: Fabric,
    scope: Scope::Link,
    summary: "The fibre is dirty, bent or broken: enough light is sent, and too little arrives",
    check: READ_SWITCH_PORT,
    variants: ELSEWHERE,
    advice: "Clean and reseat both connectors, and read the light again. If it stays low, replace the fibre, and then the receiving module.",
};

pub const WEAK_SIGNAL: Cause = Cause {
    id: "weak-signal",
    class: Fabric,
    scope: Scope::Link,
    summary: "The fibre is dirty, broken or out, or the far end's transmitter is failing or off",
    check: READ_SWITCH_PORT,
    variants: ELSEWHERE,
    advice: "Read the far end too. If it sends enough light, clean or replace the fibre. If not, enable its port or replace its module.",
};

pub const HOT_MODULE: Cause = Cause {
    id: "hot-module",
    class: Fabric,
    scope: Scope::Link,
    summary: "A cable's module is too hot",
    check: READ_SWITCH_PORT,
    variants: ELSEWHERE,
    advice: "Check the fans and the airflow at that port. If the modules beside it are cool, replace it.",
};

pub const FAULTY_MODULE: Cause = Cause {
    id: "faulty-module",
    class: Fabric,
    scope: Scope::Link,
    summary: "A cable's module is faulty, or does not get the power that it needs",
    check: READ_SWITCH_PORT,
    variants: ELSEWHERE,
    advice: "Reseat the module, then try it in another port. Replace it if the fault goes with it.",
};

pub const LINK_MISMATCH: Cause = Cause {
    id: "link-mismatch",
    class: Fabric,
    scope: Scope::Link,
    summary: "The two ports and the cable do not agree on a speed, FEC or protocol",
    check: READ_SWITCH_PORT,
    variants: ELSEWHERE,
    advice: "Compare the enabled speeds and FEC at both ends with what the cable supports. If they fit, swap the cable.",
};

pub const PORT_DISABLED: Cause = Cause {
    id: "port-disabled",
    class: Config,
    scope: Scope::Link,
    summary: "The port was switched off by command",
    check: READ_SWITCH_PORT,
    variants: &[
        Variant::check(OnEthernetLink, "{show state}"),
        ELSEWHERE[1],
        ELSEWHERE[2],
        ELSEWHERE[3],
    ],
    advice: "Find out who closed it and why, and enable it if it is needed. Being closed says nothing against its cable.",
};

pub const DARK_MODULE: Cause = Cause {
    id: "dark-module",
    class: Config,
    scope: Scope::Usage,
    summary: "The port is switched off, or its module is held in low power or has failed",
    check: "mlxlink -d {adapter} -m",
    variants: &[Variant::check(OnEthernet, "ip link show {netdev}; ethtool {netdev}")],
    advice: "If the port is needed, enable it. If its lasers stay off, reseat the module, then replace it.",
};
