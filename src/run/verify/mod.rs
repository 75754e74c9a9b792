//! Testing the links that were repaired.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use crate::diagnose::verify::link;
use crate::diagnose::world::World;
use crate::diagnose::world::map::{LIVE, Map};
use crate::model::evidence::Evidence;
use crate::model::fabric::{Fabric, Link, PortId};
use crate::model::part::PartName;
use crate::model::verification::{Checked, Crossings};
use crate::probe::Transport;
use crate::probe::sweep::Sweep;

#[derive(Clone, Copy)]
pub struct Test {
    pub probes: usize,
    pub interval: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Transport(#[from] io::Error),
    #[error("the test is incomplete: {0}")]
    CutShort(String),
}

/// What of `inputs` says how the subnet should be, and `now`. What went wrong before the repair
/// has no say, and neither have error rates since the last reset.
fn evidence(inputs: &Evidence, now: &Fabric) -> Evidence {
    let mut fabrics = inputs.fabrics.clone();
    for fabric in &mut fabrics {
        (fabric.scan, fabric.probes) = Default::default();
        for port in fabric.nodes.unordered_mut().flat_map(|(_, node)| node.ports.values_mut()) {
            (port.counters, port.counters_before, port.quality) = Default::default();
        }
    }
    let now = fabrics.push_mut(Fabric { input: LIVE.into(), ..now.clone() });
    let ports = now.nodes.unordered_mut().flat_map(|(_, node)| node.ports.values_mut());
    for quality in ports.filter_map(|port| port.quality.as_deref_mut()) {
        (quality.raw_ber, quality.effective_ber, quality.symbol_ber) = Default::default();
        (quality.effective_errors, quality.symbol_errors) = Default::default();
    }
    Evidence {
        fabrics,
        names: inputs.names.clone(),
        site: inputs.site.clone(),
        ..Evidence::default()
    }
}

fn probe<T: Transport>(
    sweep: &mut Sweep<'_, T>,
    tested: &mut BTreeMap<Link, Crossings>,
    times: usize,
) -> io::Result<()> {
    tested.iter_mut().try_for_each(|(link, crossings)| sweep.test_link(*link, times, crossings))
}

/// Empty if `part` names no link. `wait` lets the time between two readings of the counters pass.
pub fn verify<T: Transport>(
    mut sweep: Sweep<'_, T>,
    inputs: &Evidence,
    part: &PartName,
    test: Test,
    wait: impl FnOnce(Duration),
) -> Result<Vec<Checked>, Error> {
    sweep.discover(None)?;
    let ports = link::ports(&Map::of(&evidence(inputs, &sweep.fabric)), part);
    let links: Vec<Link> = ports.iter().filter_map(|port| sweep.fabric.link(*port)).collect();
    let mut tested = links.iter().map(|link| (*link, Crossings::default())).collect();
    if !links.is_empty() && sweep.scan.cut_short.is_none() {
        let mut ends: Vec<PortId> = links.iter().flat_map(|link| link.ends()).collect();
        ends.sort();
        sweep.read_counters(&ends)?;
        let start = sweep.exchange.transport.now();
        // The second half shows that the link is still there.
        probe(&mut sweep, &mut tested, test.probes / 2)?;
        wait(test.interval.saturating_sub(sweep.exchange.transport.now() - start));
        probe(&mut sweep, &mut tested, test.probes.div_ceil(2))?;
        sweep.scan.seconds = Some((sweep.exchange.transport.now() - start).as_secs_f64());
        sweep.read_counters(&ends)?;
        sweep.look_for_changes(&links)?;
        sweep.read_phy_of(|port| ends.contains(&port))?;
    }
    let now = sweep.finish();
    if let Some(why) = now.scan.as_ref().and_then(|scan| scan.cut_short.clone()) {
        return Err(Error::CutShort(why));
    }
    Ok(link::judge(&World::of(&evidence(inputs, &now)), &now, part, &tested))
}

#[cfg(test)]
mod tests;
