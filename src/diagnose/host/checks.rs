//! The states and settings that break jobs.

use super::{Finding, View};
use crate::diagnose::cause::{Cause, benign, hardware, network, setting};
use crate::diagnose::words::after;
use crate::model::fabric::PortState;
use crate::model::host::{Device, HostPort, Obstacle};
use crate::model::incident::Severity::{self, Error, Info, Warning};
use crate::wire::adapter::LinkLayer;

/// Jobs pin far more than this.
const LOW_MEMLOCK: u64 = 1 << 30;

type Found = Option<(Severity, &'static str, String, &'static [&'static Cause])>;

fn state(view: &View<'_>, device: &Device, port: &HostPort) -> Found {
    let earlier = view
        .before
        .and_then(|host| host.device(&device.name)?.ports.iter().find(|it| it.port == port.port));
    let uses = [
        (
            earlier.is_some_and(|it| it.state == Some(PortState::Active)),
            "it was active in the earlier reading",
        ),
        (
            port.lid.is_some() && port.link_layer != Some(LinkLayer::Ethernet),
            "it has been given a LID",
        ),
        (
            port.gids.iter().any(|gid| gid.is_routable()) && port.is_enabled != Some(false),
            "it has an address",
        ),
        (
            port.counters.get("port_rcv_packets").is_some_and(|count| *count > 0),
            "it has carried traffic",
        ),
    ];
    // Such a port may have been repaired since.
    let (severity, doubt) = match port.is_active_elsewhere {
        true => (Warning, "; another listing shows it active, so check it again"),
        false => (Error, ""),
    };
    let text = |more: String| {
        format!(
            "{}:{} is {:?}{}{more}{doubt}",
            device.name,
            port.port,
            port.state.unwrap_or(PortState::Down),
            after(", physically ", port.physical_state.as_ref())
        )
    };
    match (port.state?, uses.iter().find(|(holds, _)| *holds)) {
        (PortState::Active, _) => None,
        (PortState::Down, Some((_, why))) => Some((
            severity,
            "a port that is in use is down",
            text(format!("; {why}")),
            &[&network::LOCAL_CABLE, &network::SWITCH_DOWN],
        )),
        (PortState::Down, None) => {
            Some((Info, "unused ports are down", text(String::new()), &[&benign::UNUSED_PORT]))
        }
        _ => Some((
            severity,
            "the link is up, and no subnet manager has activated it",
            text(String::new()),
            &[&network::NO_SM],
        )),
    }
}

fn gids(device: &Device, port: &HostPort) -> Found {
    let is_roce = port.link_layer == Some(LinkLayer::Ethernet)
        && port.state != Some(PortState::Down)
        && port.gids.iter().any(|gid| gid.is_roce_v2);
    let routable: Vec<String> = port
        .gids
        .iter()
        .filter(|gid| gid.is_routable())
        .map(|it| format!("index {} ({})", it.index, it.gid.to_canonical()))
        .collect();
    let place = format!("{}:{}", device.name, port.port);
    is_roce.then(|| -> (_, _, _, &[&Cause]) {
        if routable.is_empty() {
            (
                Warning,
                "a RoCE port has no routable GID",
                format!("{place} has only link-local GIDs: its interface has no address"),
                &[&setting::WRONG_GID_INDEX],
            )
        } else {
            (
                Info,
                "the GID indices to use for RoCE v2",
                format!("{place}: {}{}", routable.join(", "), after("; MTU ", port.netdev_mtu)),
                &[],
            )
        }
    })
}

fn of_device(view: &View<'_>, device: &Device) -> [Found; 3] {
    let name = &device.name;
    let is_degraded =
        |(link, most): &(crate::model::host::PcieLink, crate::model::host::PcieLink)| {
            link.speed < most.speed || link.lanes < most.lanes
        };
    let pcie =
        device.pcie_link.zip(device.pcie_capability).filter(is_degraded).map(|(link, most)| {
            let text = format!(
                "{name} runs at {} GT/s x{}, and can do {} GT/s x{}",
                link.speed, link.lanes, most.speed, most.lanes
            );
            (
                Warning,
                "the PCIe link is below the adapter's capability",
                text,
                &[&hardware::PCIE_FAULT] as &[_],
            )
        });
    // Without GPUs, nothing is sent from peer to peer.
    let acs = (!device.acs_bridges.is_empty()).then(|| {
        let severity = if view.now.has_gpu_direct.is_some() { Warning } else { Info };
        (
            severity,
            "ACS redirects peer-to-peer transfers",
            format!("ACS redirect is on above {name}, at {}", device.acs_bridges.join(", ")),
            &[&setting::PCIE_ACS] as &[_],
        )
    });
    let obstacle = device.obstacle.map(|obstacle| -> (_, _, _, &[&Cause]) {
        let title = "programs cannot open the adapter";
        match obstacle {
            Obstacle::NoVerbsModule => (
                Error,
                title,
                "the module ib_uverbs is not loaded".to_owned(),
                &[&setting::MISSING_MODULES],
            ),
            Obstacle::NoDeviceFile => (
                Warning,
                title,
                format!("{name} has no file in /dev/infiniband"),
                &[&setting::DEVICE_ACCESS],
            ),
            Obstacle::NotForAllUsers => (
                Warning,
                title,
                format!("not all users may open the uverbs file of {name}"),
                &[&setting::DEVICE_ACCESS],
            ),
        }
    });
    [pcie, acs, obstacle]
}

fn of_host(view: &View<'_>) -> Vec<Found> {
    let host = &view.now;
    let memlock =
        host.memlock.filter(|limit| *limit < LOW_MEMLOCK && !host.devices.is_empty()).map(
            |limit| {
                // A job's limit comes from its launcher, and may be another than this one.
                let (severity, whose) = host.pid.map_or(
                    (Info, "ibwhy's own process; give a job's with --pid".to_owned()),
                    |pid| (Warning, format!("process {pid}")),
                );
                (
                    severity,
                    "little memory may be locked",
                    format!("the locked-memory limit is {} KiB for {whose}", limit >> 10),
                    &[&setting::MEMLOCK_LIMIT] as &[_],
                )
            },
        );
    let gpu = (host.has_gpu_direct == Some(false)).then(|| {
        let text =
            "nvidia_peermem is not loaded, and the closed GPU driver offers no dma-buf".to_owned();
        (Warning, "GPU memory cannot be registered", text, &[&setting::NO_PEER_MEMORY] as &[_])
    });
    let none = (host.is_whole && host.devices.is_empty()).then(|| {
        (
            Warning,
            "no RDMA device",
            "class/infiniband in sysfs is missing or empty".to_owned(),
            &[&setting::MISSING_MODULES, &hardware::PCIE_FAULT] as &[_],
        )
    });
    let lost = view
        .before
        .iter()
        .flat_map(|before| &before.devices)
        .filter(|device| host.is_whole && host.device(&device.name).is_none());
    let lost = lost.map(|device| {
        Some((
            Error,
            "an adapter is gone",
            format!("{} was there in the earlier reading", device.name),
            &[&hardware::PCIE_FAULT, &hardware::FIRMWARE_FAULT] as &[_],
        ))
    });
    let unread = host.unread.iter().map(|what| {
        Some((Info, "some things could not be read", format!("not read: {what}"), &[] as &[_]))
    });
    [memlock, gpu, none].into_iter().chain(lost).chain(unread).collect()
}

pub fn findings(view: &View<'_>) -> Vec<Finding> {
    let mut found: Vec<(Found, Option<&Device>, Option<u8>)> =
        of_host(view).into_iter().map(|it| (it, None, None)).collect();
    found.extend(
        view.now
            .devices
            .iter()
            .flat_map(|device| of_device(view, device).map(|it| (it, Some(device), None))),
    );
    for (device, port) in view.now.ports() {
        let faults = port.faults.iter().map(|fault| {
            Some((
                Warning,
                "the cable or its module is out of its limits",
                fault.clone(),
                &[&network::LOCAL_CABLE] as &[_],
            ))
        });
        found.extend(
            [state(view, device, port), gids(device, port)]
                .into_iter()
                .chain(faults)
                .map(|it| (it, Some(device), Some(port.port))),
        );
    }
    let findings = found.into_iter().filter_map(|(found, device, port)| {
        let (severity, title, text, causes) = found?;
        Some(Finding {
            severity,
            badness: Default::default(),
            title: title.to_owned(),
            text,
            host: view.now.name.clone(),
            device: device.map(|it| it.name.clone()),
            port,
            causes,
        })
    });
    findings.collect()
}
