//! Links that are down, gone from LLDP, or flapping.

use rustc_hash::FxHashSet;

use super::seen::{Scene, line};
use crate::diagnose::catalog::cost::FITS;
use crate::diagnose::catalog::ethernet::{CLOSED, DOWN, FLAPPING, OLD_COUNTS_AT_LINK};
use crate::diagnose::catalog::measured::port::FLAPS;
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::world::ethernet::{Node, Port, Source};
use crate::model::counters::LEAST_FLAPS;
use crate::model::incident::{Observation, Severity};
use crate::wire::counter::Metric::{LinkChanges, LinkDowns};

/// A link that has gone down so often since its counter was cleared is suspect, whenever that was.
const NOTABLE_DOWNS: u64 = 100;

fn heard<'a>(source: &Source<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let interfaces =
        source.content.filter(|_| !source.is_plan).into_iter().flat_map(|it| &it.interfaces);
    interfaces.filter(|it| !it.neighbours.is_empty()).map(|it| it.name.as_str())
}

/// A node's latest list of neighbours.
struct Heard<'a> {
    source: Source<'a>,
    ports: FxHashSet<&'a str>,
    /// Whether it has most of the ports of the lists before it, and so was not picked from.
    is_whole: bool,
}

impl<'a> Heard<'a> {
    fn of(node: &Node<'a>) -> Option<Self> {
        let source = *node.sources.iter().rfind(|it| heard(it).next().is_some())?;
        let ports: FxHashSet<&str> = heard(&source).collect();
        let most = node.sources.iter().map(|it| heard(it).count()).max()?;
        Some(Self { source, is_whole: 2 * ports.len() > most, ports })
    }
}

/// Why the link of `port` is taken to be down, where no listing gives its state.
fn unheard<'a>(
    scene: Scene<'a>,
    port: &Port<'a>,
    heard: &[Option<Heard<'a>>],
) -> Option<Observation> {
    let far = scene.network.far(port)?;
    let now = heard[port.node]
        .as_ref()
        .filter(|it| it.is_whole && !it.ports.contains(port.name.as_str()))?;
    let is_earlier = |source: &Source<'_>| now.source.is_later_than(source);
    let readings = port.readings.iter().chain(&far.readings);
    let mut signs = readings
        .filter(|it| it.is_up == Some(true) || !it.interface.neighbours.is_empty())
        .peekable();
    let text = match signs.peek() {
        // A host need not speak LLDP.
        None if port.is_only_planned && scene.network.is_on_switch(far) => {
            "the plan has a cable there"
        }
        Some(_) if port.readings.iter().any(|it| !it.interface.neighbours.is_empty()) => {
            "it did before"
        }
        _ => return None,
    };
    let text = format!("{} hears no neighbour; {text}", scene.place(port));
    signs.all(|it| is_earlier(&it.source)).then(|| line(text, Some(now.source)))
}

fn told_down<'a>(scene: Scene<'a>, port: &Port<'a>) -> Option<Observation> {
    let (_, source) = port.latest_or_least(|it| it.is_up).filter(|(is_up, _)| !is_up)?;
    let state =
        if port.latest(|it| it.is_enabled) == Some(false) { "switched off" } else { "down" };
    let was_up = port.readings.iter().any(|it| it.is_up == Some(true));
    let why = match (was_up, port.is_only_planned) {
        (true, _) => "; another reading shows it up",
        (false, true) => "; the plan has a cable there",
        (false, false) => "",
    };
    Some(line(format!("{} is {state}{why}", scene.place(port)), Some(source)))
}

fn down<'a>(
    scene: Scene<'a>,
    port: &'a Port<'a>,
    heard: &[Option<Heard<'a>>],
) -> Option<Symptom<'a>> {
    let ends = || [Some(port), scene.network.far(port)].into_iter().flatten();
    let lines: Vec<_> = match scene.network.is_down(port) {
        true => ends().filter_map(|it| told_down(scene, it)).collect(),
        false => ends().filter_map(|it| unheard(scene, it, heard)).collect(),
    };
    // The check of a host's adapters judges their states, and a switch has many unused ports.
    let was_up =
        || port.readings.iter().any(|it| it.is_up == Some(true) && it.source.host.is_none());
    let is_meant_up = port.far.is_some()
        || scene.network.is_one_idle_module()
        || was_up() && (scene.network.is_on_switch(port) || port.device.is_some());
    if lines.is_empty() || !is_meant_up {
        return None;
    }
    let is_closed = ends().any(|it| it.latest(|it| it.is_enabled) == Some(false));
    let is_one_sided = lines.len() < 2;
    let mut symptom = scene.faulty(
        if is_closed { CLOSED } else { DOWN },
        port,
        Reading { lines, ..scene.reading(port, &[]) },
    );
    // A node that is off is not read either.
    let last_read = |it: &Port<'a>| {
        scene.network.node_with(it).sources.last().copied().filter(|it| !it.is_plan)
    };
    let latest = ends()
        .filter_map(last_read)
        .reduce(|one, other| if other.is_later_than(&one) { other } else { one });
    let is_silent = |it: &&Port<'a>| {
        last_read(it).zip(latest).is_none_or(|(own, latest)| latest.is_later_than(&own))
    };
    if let (Site::Among(parts), true) = (&mut symptom.site, is_one_sided) {
        let silent = ends().filter(is_silent).filter(|it| it.is_up() != Some(false));
        for id in silent.filter_map(|it| it.id) {
            parts.extend(scene.world.node_at(id).map(|node| (node, FITS)));
        }
    }
    Some(symptom)
}

fn flaps<'a>(scene: Scene<'a>, port: &'a Port<'a>) -> Option<Symptom<'a>> {
    let by_downs = port.counted(LinkDowns).map(|it| (it, it.amount()));
    let (moved, downs) =
        by_downs.or_else(|| port.counted(LinkChanges).map(|it| (it, it.amount() / 2)))?;
    let reading = scene.reading(port, &[moved]);
    Some(match moved.rise {
        Some(_) if downs >= LEAST_FLAPS => {
            scene.faulty(FLAPPING, port, Reading { count: 2 * downs, ..reading })
        }
        None if downs >= NOTABLE_DOWNS && port.latest(|it| it.is_steady) != Some(true) => {
            scene.faulty(FLAPS, port, reading)
        }
        // A host's link does not go down while its own counters are read, unless it fails.
        Some(_) if moved.source.host.is_some_and(|it| it.is_whole) => {
            scene.faulty(FLAPS, port, reading)
        }
        Some(_) => scene.incidental(OLD_COUNTS_AT_LINK, Severity::Info, port, reading),
        // Each start of either end counts.
        None => return None,
    })
}

pub fn symptoms(scene: Scene<'_>) -> Vec<Symptom<'_>> {
    let heard: Vec<_> = scene.network.nodes.iter().map(Heard::of).collect();
    let mut symptoms = Vec::new();
    for (index, port) in scene.network.ports.iter().enumerate() {
        if port.far.is_none_or(|far| index < far) {
            symptoms.extend(down(scene, port, &heard));
        }
        symptoms.extend(flaps(scene, port));
    }
    symptoms
}
