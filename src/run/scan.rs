//! A sweep, then a second look at whatever it found suspect.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use crate::diagnose::fabric::map::LIVE;
use crate::model::counters::errors;
use crate::model::fabric::{Fabric, Link};
use crate::probe::Transport;
use crate::probe::sweep::Sweep;
use crate::wire::counter::Sign;

/// At 2% loss each way, this many requests lose eight, and all get through once in 3,000 tests.
const TEST_REQUESTS: usize = 200;
const MAX_TESTED_LINKS: usize = 24;
/// Testing one link can show up another on the way to it.
const MAX_ROUNDS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub routes: bool,
    pub interval: Option<Duration>,
    /// How many more requests to send across every link.
    pub probes: usize,
}

/// The links with the highest share of losses, then those with the most errors.
fn suspects<T: Transport>(sweep: &Sweep<'_, T>, tested: &[Link]) -> Vec<Link> {
    let fabric = &sweep.fabric;
    let mut fared: BTreeMap<Link, (u32, u32)> = BTreeMap::new();
    let probes = Some(sweep.probes()).filter(|probes| probes.iter().any(|it| it.lost > 0));
    for (origin, probes) in fabric
        .origin
        .zip(probes)
        .into_iter()
        .flat_map(|(origin, all)| all.into_iter().map(move |it| (origin, it)))
    {
        let hops = fabric.follow(origin.node, &probes.path);
        for (exit, entry) in hops.iter().filter(|_| hops.len() == probes.path.exits().len()) {
            let (lost, all) = fared.entry(Link::new(*exit, *entry)).or_default();
            (*lost, *all) = (*lost + probes.lost, *all + probes.lost + probes.answered);
        }
    }
    let lossy =
        fared.into_iter().map(|(link, (lost, all))| (link, f64::from(lost) / f64::from(all)));
    let damaged = fabric.ports().filter_map(|(id, port)| {
        let counts = errors(port.counters.as_ref()?, None)
            .into_iter()
            .filter(|count| count.counter.sign == Sign::Damage);
        Some((fabric.link(id)?, counts.map(|count| count.value).max()? as f64))
    });
    let mut links: Vec<Link> = Vec::new();
    for mut ranked in [lossy.collect::<Vec<_>>(), damaged.collect()] {
        ranked.retain(|(link, score)| *score > 0.0 && !tested.contains(link));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        links.extend(ranked.into_iter().take(MAX_TESTED_LINKS).map(|(link, _)| link));
    }
    links.sort();
    links.dedup();
    links
}

/// `wait` lets the time between two readings of the counters pass.
pub fn scan<T: Transport>(
    mut sweep: Sweep<'_, T>,
    plan: &Plan,
    wait: impl FnOnce(Duration),
) -> io::Result<Fabric> {
    sweep.discover(None)?;
    if sweep.scan.cut_short.is_none() {
        let (ports, start) = (sweep.linked_ports(), sweep.exchange.transport.now());
        sweep.read_counters(&ports)?;
        sweep.cross_all(plan.probes)?;
        let mut tested = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let links = suspects(&sweep, &tested);
            if links.is_empty() {
                break;
            }
            sweep.test(&links, TEST_REQUESTS)?;
            tested.extend(links);
        }
        if plan.routes {
            sweep.read_routes(None)?;
        }
        if let Some(interval) = plan.interval {
            wait(interval.saturating_sub(sweep.exchange.transport.now() - start));
            sweep.scan.seconds = Some((sweep.exchange.transport.now() - start).as_secs_f64());
        }
        let mut ends: Vec<_> = tested.iter().flat_map(|link| link.ends()).collect();
        ends.sort();
        sweep.read_counters(if plan.interval.is_some() { &ports } else { &ends })?;
    }
    Ok(Fabric { input: LIVE.into(), ..sweep.finish() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::evidence::Evidence;
    use crate::model::incident::{Confidence, Incident, Severity};
    use crate::probe::exchange::{Exchange, Pace};
    use crate::probe::simulated::{Agent, Quirk, Subnet, port};
    use crate::probe::sweep::Keys;
    use crate::wire::id::Guid;
    use crate::wire::mad::codes::MgmtClass;
    use crate::wire::mad::get::MKey;
    use crate::wire::mad::performance::REED_SOLOMON_COUNTERS;
    use crate::wire::mad::subnet::*;

    struct Outcome {
        subnet: Subnet,
        fabric: Fabric,
        alarms: Vec<Incident>,
    }

    fn run_with(subnet: Subnet, pace: Pace, keys: &Keys, plan: &Plan) -> Outcome {
        let baseline = subnet.fabric.clone();
        let mut exchange = Exchange::new(subnet, pace);
        let fabric = scan(Sweep::new(&mut exchange, keys, &baseline), plan, |_| ()).unwrap();
        let mut alarms = crate::diagnose(&Evidence {
            fabrics: vec![baseline, fabric.clone()],
            ..Evidence::default()
        });
        alarms.retain(|incident| incident.severity > Severity::Info);
        Outcome { subnet: exchange.transport, fabric, alarms }
    }

    fn run(subnet: Subnet) -> Outcome {
        run_with(subnet, Pace::default(), &Keys::default(), &Plan::default())
    }

    fn summaries(outcome: &Outcome) -> Vec<&str> {
        outcome.alarms.iter().map(|alarm| alarm.summary.as_str()).collect()
    }

    #[test]
    fn a_healthy_subnet_is_found_whole_within_the_window() {
        for smp_window in [1, 4, 16] {
            let outcome = run_with(
                Subnet::tree(16),
                Pace { smp_window, ..Pace::default() },
                &Keys::default(),
                &Plan::default(),
            );
            assert!(outcome.fabric.links().eq(outcome.subnet.fabric.links()));
            assert_eq!((summaries(&outcome), outcome.subnet.peak), (vec![], smp_window));
        }
    }

    #[test]
    fn a_dead_leaf_costs_seconds_and_hides_its_hosts() {
        let mut subnet = Subnet::tree(16);
        subnet.quirks = Box::new(|entry, _, _| (entry.node == Guid(13)).then_some(Quirk::Drop));
        let outcome = run(subnet);
        assert_eq!(summaries(&outcome), ["Switch n13 does not answer"]);
        assert!(outcome.alarms[0].consequences[0].text.contains("n[1301-1316]"));
        assert!(outcome.subnet.now() < Duration::from_secs(5), "{:?}", outcome.subnet.now());
    }

    #[test]
    fn a_cable_that_loses_one_in_fifty_is_told_from_what_lies_beyond() {
        let mut subnet = Subnet::tree(16);
        subnet.lossy.insert(Link::new(port(1, 3), port(13, 17)), 50);
        let outcome = run_with(
            subnet,
            Pace::default(),
            &Keys::default(),
            &Plan { probes: 100, ..Plan::default() },
        );
        assert_eq!(summaries(&outcome), ["Cable n1:3 <-> n13:17 is losing packets"]);
        assert_eq!(outcome.alarms[0].confidence, Confidence::High);
    }

    const SLOW: Guid = Guid(13);

    /// Leaf 13 is slow, and is first met over 18 cables at once.
    fn with_slow_leaf(millis: u64, queue: usize) -> Subnet {
        let mut subnet = Subnet::tree(16);
        for number in 20..36 {
            subnet.fabric.connect(port(SLOW.0, number), port(1 + u64::from(number % 2), number));
        }
        subnet.agents.insert(SLOW, Agent::new(Duration::from_millis(millis), queue));
        subnet
    }

    fn run_thoroughly(subnet: Subnet) -> Outcome {
        let plan = Plan { routes: true, probes: 20, ..Plan::default() };
        run_with(subnet, Pace::default(), &Keys::default(), &plan)
    }

    #[test]
    fn a_slow_switch_never_has_more_than_four_requests() {
        for millis in [1, 10, 50, 120] {
            let outcome = run_thoroughly(with_slow_leaf(millis, 4));
            let agent = &outcome.subnet.agents[&SLOW];
            assert_eq!((agent.peak, agent.dropped), (4, 0), "{millis} ms");
            assert_eq!(summaries(&outcome), [""; 0]);
        }
    }

    #[test]
    fn a_known_node_gets_one_request_at_a_time() {
        let mut subnet = Subnet::tree(16);
        // These are met over one link each, and then asked by many routes and by LID.
        for node in [1, 2, 11, 1101, 1305] {
            subnet.agents.insert(Guid(node), Agent::new(Duration::from_millis(50), 1));
        }
        let outcome = run_thoroughly(subnet);
        assert!(outcome.subnet.agents.values().all(|agent| agent.peak == 1));
        assert_eq!(summaries(&outcome), [""; 0]);
    }

    #[test]
    fn what_a_short_queue_drops_while_it_is_unknown_blames_nothing() {
        for (millis, queue) in [1, 4, 50, 200, 400].into_iter().flat_map(|it| [(it, 1), (it, 2), (it, 8)]) {
            let outcome = run(with_slow_leaf(millis, queue));
            let case = format!("{millis} ms, queue of {queue}");
            eprintln!("{case}: dropped {} peak {} {:?}", outcome.subnet.agents[&SLOW].dropped, outcome.subnet.agents[&SLOW].peak, outcome.subnet.now());
            assert_eq!(summaries(&outcome), [""; 0], "{case}");
            assert!(outcome.fabric.links().eq(outcome.subnet.fabric.links()), "{case}");
            assert!(outcome.fabric.probes.iter().all(|probes| probes.lost == 0), "{case}");
            assert!(outcome.subnet.agents[&SLOW].dropped <= 6, "{case}");
        }
    }

    #[test]
    fn one_stray_loss_at_a_slow_switch_does_not_grow_into_blame() {
        let mut subnet = Subnet::tree(16);
        subnet.agents.insert(Guid(1), Agent::new(Duration::from_millis(50), 1));
        let mut is_first = true;
        subnet.quirks = Box::new(move |entry, get, _| {
            let is_hit = entry.node == Guid(1) && get.attribute == PORT_INFO.id && get.argument == 2;
            (is_hit && std::mem::take(&mut is_first)).then_some(Quirk::Drop)
        });
        let outcome = run(subnet);
        assert_eq!(outcome.fabric.probes.iter().map(|probes| probes.lost).sum::<u32>(), 1);
        assert_eq!(summaries(&outcome), [""; 0]);
    }

    #[test]
    fn a_lossy_cable_of_a_slow_switch_is_still_found() {
        for (one_in, queue) in [(2, 1), (5, 4), (10, 2)] {
            let mut subnet = with_slow_leaf(50, queue);
            subnet.lossy.insert(Link::new(port(1, 3), port(13, 17)), one_in);
            let outcome = run_thoroughly(subnet);
            assert_eq!(summaries(&outcome), ["Cable n1:3 <-> n13:17 is losing packets"]);
        }
    }

    #[test]
    fn dead_and_lossy_parts_cost_seconds() {
        let mut dead = with_slow_leaf(0, 4);
        dead.quirks = Box::new(|entry, _, _| (entry.node == SLOW).then_some(Quirk::Drop));
        let mut mute = with_slow_leaf(0, 4);
        mute.quirks = Box::new(|entry, get, _| {
            (entry.node == SLOW && !get.class.is_subnet()).then_some(Quirk::Drop)
        });
        let mut lossy = Subnet::tree(16);
        lossy.lossy.insert(Link::new(port(1, 3), port(13, 17)), 2);
        for subnet in [dead, mute, lossy] {
            let took = run(subnet).subnet.now();
            eprintln!("took {took:?}");
            assert!(took < Duration::from_secs(10), "{took:?}");
        }
    }

    #[test]
    fn busy_nodes_and_late_or_repeated_replies_are_survived() {
        let mut subnet = Subnet::tree(4);
        let mut seen = std::collections::BTreeSet::new();
        subnet.quirks = Box::new(move |entry, get, _| {
            let is_first = get.attribute == NODE_DESCRIPTION.id && seen.insert(entry.node);
            is_first.then_some(if entry.node == Guid(1203) {
                Quirk::Late
            } else {
                Quirk::Refuse(1)
            })
        });
        let outcome = run(subnet);
        assert!(
            outcome
                .fabric
                .nodes
                .iter()
                .all(|(guid, node)| node.description.as_deref() == Some(&format!("n{}", guid.0)))
        );
        assert_eq!(
            (summaries(&outcome), outcome.fabric.scan.as_ref().unwrap().failed),
            (vec![], 0)
        );
    }

    #[test]
    fn widespread_silence_hints_at_keys_and_each_ports_key_ends_it() {
        let locked = || {
            let mut subnet = Subnet::tree(20);
            let nodes = subnet.fabric.nodes.keys().filter(|node| ![11, 1101].contains(&node.0));
            subnet.keys =
                nodes.map(|node| (*node, MKey::parse(&node.0.to_string()).unwrap())).collect();
            subnet
        };
        let outcome = run(locked());
        assert!(
            outcome.fabric.scan.as_ref().unwrap().cut_short.as_ref().unwrap().contains("--m-key")
        );
        assert_eq!(summaries(&outcome), ["The scan is incomplete"]);
        let keys = Keys { by_port: locked().keys, ..Keys::default() };
        assert_eq!(
            summaries(&run_with(locked(), Pace::default(), &keys, &Plan::default())),
            [""; 0]
        );
    }

    #[test]
    fn uncorrectable_blocks_blame_an_xdr_cable_and_corrected_ones_do_not() {
        let mut subnet = Subnet::tree(4);
        subnet.quirks = Box::new(|entry, get, data| {
            let field = |name: &str| {
                REED_SOLOMON_COUNTERS.fields().iter().find(|field| field.name == name).unwrap()
            };
            if (get.class, get.attribute) == (MgmtClass::PERFORMANCE, REED_SOLOMON_COUNTERS.id) {
                field("PortFECCorrectableBlockCtr").set(data, 1 << 30);
                field("PortFECUncorrectableBlockCtr")
                    .set(data, if (entry.node, get.argument) == (Guid(12), 5) { 900 } else { 0 });
            } else if get.class.is_subnet() && get.attribute == PORT_INFO.id && entry.node.0 < 100 {
                SPEED_EXT2_ACTIVE.set(data, (entry.node.0 < 10 || get.argument > 4).into());
            }
            None
        });
        let outcome = run(subnet);
        assert_eq!(summaries(&outcome), ["Cable n1:2 <-> n12:5 has link errors"]);
        let rate = |id| outcome.fabric.port(id).unwrap().rate.unwrap().to_string();
        assert_eq!([rate(port(12, 5)), rate(port(12, 1))], ["4xXDR", "4xNDR"]);
    }

    #[test]
    fn errors_on_the_way_to_a_dead_switch_are_a_fault_of_their_own() {
        let mut subnet = Subnet::tree(16);
        subnet.quirks = Box::new(|entry, get, data| {
            if (get.class, get.attribute) == (MgmtClass::PERFORMANCE, REED_SOLOMON_COUNTERS.id)
                && (entry.node, get.argument) == (Guid(1), 1)
            {
                let mut fields = REED_SOLOMON_COUNTERS.fields().iter();
                fields.find(|it| it.name == "PortFECUncorrectableBlockCtr").unwrap().set(data, 900);
            }
            (entry.node == Guid(13)).then_some(Quirk::Drop)
        });
        assert_eq!(
            summaries(&run(subnet)),
            ["Switch n13 does not answer", "Cable n1:1 <-> n11:17 has link errors"]
        );
    }

    #[test]
    fn the_subnets_own_faults_are_found() {
        let with = |change: fn(crate::model::fabric::PortId, &mut [u8]),
                    attribute: crate::wire::mad::codes::AttrId| {
            let mut subnet = Subnet::tree(4);
            subnet.quirks = Box::new(move |entry, get, data| {
                (get.class.is_subnet() && get.attribute == attribute)
                    .then(|| change(entry, data))
                    .and(None)
            });
            summaries(&run(subnet)).join("; ")
        };
        assert_eq!(
            with(|_, data| SM_STATE.set(data, 2), SM_INFO.id),
            "No subnet manager is in charge"
        );
        assert!(
            with(|_, data| CAPABILITIES.set(data, 0xc002), PORT_INFO.id)
                .contains("are master at once")
        );
        assert_eq!(
            with(|entry, data| LID.set(data, entry.node.0.min(1403)), PORT_INFO.id),
            "Ports share 1 LID"
        );
        assert!(
            with(|entry, data| NODE_GUID.set(data, entry.node.0.min(1403)), NODE_INFO.id)
                .contains("Two nodes share a GUID")
        );
        assert!(
            with(
                |entry, data| STATE
                    .set(data, if entry.node.0 == 1202 { 2 } else { STATE.get(data) }),
                PORT_INFO.id
            )
            .contains("activated 1 link")
        );
    }

    #[test]
    fn an_interrupted_scan_drains_and_keeps_what_it_has() {
        let (pace, mut subnet) = (Pace::default(), Subnet::tree(4));
        let stop = pace.stop.clone();
        subnet.quirks = Box::new(move |entry, _, _| {
            (entry.node == Guid(2))
                .then(|| stop.store(true, std::sync::atomic::Ordering::Relaxed))
                .and(None)
        });
        let mut outcome = run_with(subnet, pace, &Keys::default(), &Plan::default());
        assert_eq!(
            (summaries(&outcome), outcome.fabric.nodes.len()),
            (vec!["The scan is incomplete"], 7)
        );
        assert!(outcome.subnet.receive(Duration::from_secs(9)).unwrap().is_none());
    }
}
