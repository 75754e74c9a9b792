//! Links, traces and queries.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::terminal::printable;
use crate::diagnose::words::after;
use crate::diagnose::world::map::Map;
use crate::diagnose::world::trace::Trace;
use crate::model::counters::Counters;
use crate::model::fabric::{Link, NodeKind};
use crate::model::incident::End;
use crate::wire::number::{counted, grouped};
use crate::wire::rate::Rate;

/// The links that are up, as far as is known.
fn links(map: &Map<'_>) -> impl Iterator<Item = Link> {
    map.fabric.links().filter(|link| {
        !map.changes.gone.contains(link)
            && map.ethernet.at(link.ends()[0]).is_none_or(|port| !map.ethernet.is_down(port))
            && link.ends().iter().all(|end| !map.changes.absent.contains(&end.node))
    })
}

/// How many switches, adapters and links there are.
pub fn counts(map: &Map<'_>) -> [usize; 3] {
    let present = || map.fabric.nodes.iter().filter(|(guid, _)| !map.changes.absent.contains(guid));
    let count = |wanted| {
        present().filter(|(_, node)| node.kind.unwrap_or(NodeKind::Adapter) == wanted).count()
    };
    [count(NodeKind::Switch), count(NodeKind::Adapter), links(map).count()]
}

pub fn size(map: &Map<'_>) -> Option<String> {
    let [switches, adapters, links] = counts(map);
    (switches + adapters > 0).then(|| {
        format!(
            "{}, {} and {}",
            counted(switches, "switch"),
            counted(adapters, "adapter"),
            counted(links, "link")
        )
    })
}

#[derive(Serialize, JsonSchema)]
pub struct Summary {
    switches: usize,
    adapters: usize,
    links: usize,
    /// Only with `--links`.
    #[serde(skip_serializing_if = "Option::is_none")]
    link_list: Option<Vec<ListedLink>>,
}

#[derive(Serialize, JsonSchema)]
struct ListedLink {
    ends: [End; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    rate: Option<Rate>,
}

pub fn summary(map: &Map<'_>, with_links: bool) -> Summary {
    let listed = |link: Link| ListedLink {
        ends: map.oriented(link).map(|end| map.end(end)),
        rate: map.fabric.rate(link),
    };
    let link_list = with_links.then(|| links(map).map(listed).collect());
    let [switches, adapters, links] = counts(map);
    Summary { switches, adapters, links, link_list }
}

pub fn write_links(out: &mut dyn Write, map: &Map<'_>) -> io::Result<()> {
    links(map).try_for_each(|link| {
        writeln!(
            out,
            "{:8} {}",
            after("", map.fabric.rate(link)),
            printable(&map.cable(link).to_string())
        )
    })?;
    writeln!(out)
}

pub fn write_trace(out: &mut dyn Write, trace: &Trace) -> io::Result<()> {
    let errors = |counters: &Option<Counters>| {
        counters
            .iter()
            .flatten()
            .map(|(name, value)| format!("  {name} {}", grouped(*value)))
            .collect::<String>()
    };
    let name = |number: Option<u8>, interface: &Option<String>| {
        number.map(|it| it.to_string()).or(interface.as_deref().map(printable))
    };
    for hop in &trace.hops {
        if let Some(port) = name(hop.in_port, &hop.in_interface) {
            writeln!(
                out,
                "    in by port {port}{}{}",
                after(", ", hop.rate),
                printable(&errors(&hop.in_errors))
            )?;
        }
        writeln!(
            out,
            "{}{}{}",
            printable(&hop.name),
            after("  ", hop.guid),
            after("  LID ", hop.lid)
        )?;
        if let Some(port) = name(hop.out_port, &hop.out_interface) {
            writeln!(out, "    out by port {port}{}", printable(&errors(&hop.out_errors)))?;
        }
    }
    if let Some(why) = &trace.broken {
        writeln!(out, "The path ends here: {}.", printable(why))?;
    }
    let Some(others) = &trace.one_of else { return Ok(()) };
    if others.is_ecmp {
        return writeln!(
            out,
            "This is one of {} shortest paths, among which ECMP chooses for each flow.",
            grouped(others.paths)
        );
    }
    let reason = if others.assumed {
        "shortest paths: these switches may route adaptively, which ibdiagnet2.far would tell"
    } else {
        "paths that adaptive routing uses"
    };
    writeln!(out, "The static route is one of {} {reason}.", grouped(others.paths))
}
