//! Modules whose lanes a switch lists as ports of their own, and with no limits.

use std::collections::BTreeMap;

use super::seen::Scene;
use crate::diagnose::catalog::causes::link::WEAK_SIGNAL;
use crate::diagnose::catalog::measured::quality::DIM;
use crate::diagnose::observe::quality::lanes::{far_below_others, is_dark};
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::ethernet::Port;

/// A switch, the stem of a port's name, and its module's temperature and voltage. A name alone
/// does not tell: `Ethernet1/2` may be a lane or a line card's port.
type ModuleKey<'a> = (usize, &'a str, [u64; 2]);

/// The port's module, and the light that it receives.
fn lane<'a>(port: &'a Port<'a>) -> Option<(ModuleKey<'a>, f64)> {
    let module = port.latest(|it| it.quality.as_ref()?.module.as_ref())?;
    let received = module.rx_power.as_ref().filter(|it| it.limits().is_none())?;
    let [power] = received.values[..] else { return None };
    let [temperature, voltage] = [&module.temperature, &module.voltage]
        .map(|it| Some(it.as_ref()?.values.first()?.to_bits()));
    let module = (port.node, port.name.rsplit_once('/')?.0, [temperature?, voltage?]);
    // A dark lane may have no fibre.
    (!is_dark(power)).then_some((module, power))
}

pub fn symptoms<'a>(scene: Scene<'a>) -> Vec<Symptom<'a>> {
    let mut by_module: BTreeMap<_, Vec<(&Port<'a>, f64)>> = BTreeMap::new();
    for (port, (module, power)) in scene.network.ports.iter().filter_map(|it| Some((it, lane(it)?)))
    {
        by_module.entry(module).or_default().push((port, power));
    }
    let mut symptoms = Vec::new();
    for (dim, brightest) in by_module.values().map(|it| far_below_others(it)) {
        for (port, power) in dim {
            let text = format!(
                "The light that reaches {} is {power:.2} dBm; the best lane of its module has {brightest:.2}",
                scene.place(port)
            );
            symptoms.push(scene.faulty(DIM.finer(&WEAK_SIGNAL), port, scene.told(port, text, &[])));
        }
    }
    symptoms
}
