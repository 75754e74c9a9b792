//! What Ethernet switches log of their links. SONiC's are from sonic-swss `orchagent`. The others
//! are closed, and theirs are from captures and from their makers' lists of messages.

use super::*;
use crate::wire::interface::{self, InterfaceKind};

/// The interface's name, which may be followed by its description.
fn printed(draft: &Draft) -> Option<&str> {
    draft.about.as_deref()?.split([' ', ',']).next()
}

fn name_port(draft: &mut Draft) {
    draft.device = printed(draft).map(interface::in_full);
    draft.about = None;
    // A bundle or a VLAN only follows its ports.
    if draft.device.as_deref().is_none_or(|name| !InterfaceKind::of(name).may_have_cable()) {
        draft.topic = Some(Notice);
    }
}

/// SONiC logs each change twice. The call tells the second line from the first.
fn of_host_interface(draft: &mut Draft) {
    name_port(draft);
    draft.call = Some("setHostIntfsOperStatus".into());
}

fn on_port(topic: Topic, template: &str) -> Rule {
    record(topic, template).then(name_port)
}

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::EthernetSwitch,
        [
            // EOS.
            on_port(
                LinkDown,
                "%LINEPROTO-5-UPDOWN: Line protocol on Interface {about}, changed state to down",
            ),
            on_port(
                LinkUp,
                "%LINEPROTO-5-UPDOWN: Line protocol on Interface {about}, changed state to up",
            ),
            // NX-OS.
            on_port(LinkDown, "-IF_DOWN_LINK_FAILURE: Interface {about} is down"),
            on_port(LinkDown, "-IF_DOWN_ERROR_DISABLED: Interface {about} is down"),
            on_port(PortClosed, "-IF_DOWN_ADMIN_DOWN: Interface {about} is down"),
            on_port(LinkUp, "%ETHPORT-5-IF_UP: Interface {about} is up"),
            on_port(LowLightOver, "_WARNING: Interface {about}, {..}Low Rx Power Warning cleared"),
            on_port(LowLight, "_WARNING: Interface {about}, {..}Low Rx Power Warning")
                .when(|_, line| !line.ends_with(b"cleared")),
            // Junos.
            on_port(
                LinkDown,
                "SNMP_TRAP_LINK_DOWN: ifIndex {#}, ifAdminStatus up(1), ifOperStatus {_} ifName {about}",
            ),
            on_port(
                PortClosed,
                "SNMP_TRAP_LINK_DOWN: ifIndex {#}, ifAdminStatus down(2), ifOperStatus {_} ifName {about}",
            ),
            on_port(
                LinkUp,
                "SNMP_TRAP_LINK_UP: ifIndex {#}, ifAdminStatus up(1), ifOperStatus up(1), ifName {about}",
            ),
            // SONiC.
            on_port(LinkDown, "updatePortOperStatus: Port {about} oper state set from up to down"),
            on_port(PortClosed, "doPortTask: Set port {about} admin status to down"),
            on_port(LinkUp, "updatePortOperStatus: Port {about} oper state set from {_} to up"),
            on_port(LinkDown, "Set operation status DOWN to host interface {about}")
                .then(of_host_interface),
            on_port(LinkUp, "Set operation status UP to host interface {about}"),
            on_port(PauseStorm, "PFC Watchdog detected PFC storm on port {about}, queue index"),
            on_port(PauseStormOver, "PFC Watchdog storm restored on port {about}, queue index"),
        ],
    )
}
