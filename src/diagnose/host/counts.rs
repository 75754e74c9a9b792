//! Which of a host's counters matter.

use super::{Finding, View};
use crate::diagnose::cause::{Cause, benign, hardware, network, peer};
use crate::diagnose::counters::{Badness, describe};
use crate::diagnose::words::after;
use crate::model::counters::Count;
use crate::model::incident::Severity::{self, Info, Warning};
use crate::wire::counter::Sign;

fn judge(count: &Count<'_>) -> (Severity, &'static str, &'static [&'static Cause]) {
    let has_pause = count.counter.notable != u64::MAX;
    match count.counter.sign {
        Sign::Flap if count.matters() => {
            (Warning, "the link keeps going down", &[&network::LOCAL_CABLE, &network::SWITCH_DOWN])
        }
        Sign::Damage if count.matters() => {
            (Warning, "packets arrive damaged", &[&network::LOCAL_CABLE])
        }
        Sign::Hardware if count.matters() => {
            (Warning, "the adapter counts errors of its own", &[&hardware::FIRMWARE_FAULT])
        }
        Sign::Failure if count.has_risen() => {
            (Warning, "requests are failing", &[&peer::EARLIER_ERROR])
        }
        Sign::Congestion if count.matters() && has_pause => {
            (Warning, "the port drops RoCE packets", &[&network::ROCE_PACKET_LOSS])
        }
        _ if count.has_risen() => {
            (Info, "counters of retries and drops are rising", &[&network::CONGESTION])
        }
        _ => (Info, "small or old error counts", &[&benign::OLD_COUNTS]),
    }
}

pub fn findings(view: &View<'_>) -> Vec<Finding> {
    let all: Vec<_> = view
        .now
        .devices
        .iter()
        .flat_map(|device| {
            view.counts(device).into_iter().map(move |(port, count)| (device, port, count))
        })
        .collect();
    let findings = all.iter().map(|(device, port, count)| {
        let (severity, title, causes) = judge(count);
        let place = format!("{}{}", device.name, after(":", *port));
        let text =
            format!("{}. {}", describe(count, &place, view.seconds()), count.counter.meaning);
        Finding {
            severity,
            badness: Badness::of(count),
            title: title.to_owned(),
            text,
            host: view.now.name.clone(),
            device: Some(device.name.clone()),
            port: *port,
            causes,
        }
    });
    findings.collect()
}
