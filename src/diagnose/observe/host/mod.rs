//! Hosts' readings as symptoms.

mod check;
mod counts;
mod expected;
mod odd;
mod ports;
mod settings;

pub use self::check::{Found, Target};
pub use self::ports::IDLE_TOLERANCE;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::World;

pub fn symptoms<'a>(world: &'a World<'a>) -> Vec<Symptom<'a>> {
    let mut found = Vec::new();
    for view in world.hosts.values() {
        let host = Target { view, device: None, port: None };
        found.extend(settings::of_host(view).into_iter().map(|it| (host, it)));
        for device in &view.now.devices {
            let adapter = Target { device: Some(device), ..host };
            found.extend(settings::of_device(view, device).into_iter().map(|it| (adapter, it)));
            for (number, counted) in counts::of_device(view, device) {
                let port = device.ports.iter().find(|port| Some(port.port) == number);
                found.push((Target { port, ..adapter }, counted));
            }
            for port in &device.ports {
                let target = Target { port: Some(port), ..adapter };
                let checks =
                    [ports::state(world, target), ports::gids(world, target), ports::module(port)];
                found.extend(checks.into_iter().flatten().map(|it| (target, it)));
            }
        }
    }
    found.extend(odd::among(world.hosts.values()));
    let deviations = expected::symptoms(world, &mut found);
    found
        .into_iter()
        .map(|(target, found)| target.symptom(world, found))
        .chain(deviations)
        .collect()
}
