//! Switches that answer slowly, or from a short queue.

use super::*;
use crate::probe::simulated::Agent;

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
    for (millis, queue) in
        [1, 4, 50, 130, 200, 300, 400, 490].into_iter().flat_map(|it| [(it, 1), (it, 2), (it, 8)])
    {
        let outcome = run(with_slow_leaf(millis, queue));
        let case = format!("{millis} ms, queue of {queue}");
        assert_eq!(summaries(&outcome), [""; 0], "{case}");
        assert!(outcome.fabric.links().eq(outcome.subnet.fabric.links()), "{case}");
        assert!(outcome.fabric.probes.iter().all(|probes| probes.lost == 0), "{case}");
        assert!(outcome.subnet.agents[&SLOW].dropped <= 6, "{case}");
    }
}

#[test]
fn one_stray_loss_at_a_slow_switch_does_not_grow_into_blame() {
    for (millis, queue) in [(2, 1), (50, 1), (300, 2), (450, 8)] {
        let mut subnet = Subnet::tree(16);
        subnet.agents.insert(Guid(1), Agent::new(Duration::from_millis(millis), queue));
        let mut is_first = true;
        subnet.quirks = Box::new(move |entry, get, _| {
            let is_hit =
                entry.node == Guid(1) && get.attribute == PORT_INFO.id && get.argument == 2;
            (is_hit && std::mem::take(&mut is_first)).then_some(Quirk::Drop)
        });
        let outcome = run(subnet);
        assert_eq!(
            outcome.fabric.probes.iter().map(|probes| probes.lost).sum::<u32>(),
            1,
            "{millis} ms"
        );
        assert_eq!(summaries(&outcome), [""; 0]);
    }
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
        assert!(took < Duration::from_secs(10), "{took:?}");
    }
}
