//! The fabric around a suspect. Only its surroundings are drawn, so the fabric's size is no matter.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::diagnose::words::after;
use crate::diagnose::world::map::Map;
use crate::model::exhibit::MAX_EXHIBITS;
use crate::model::fabric::{Link, PortId};
use crate::model::incident::Incident;
use crate::report::terminal::printable;
use crate::wire::id::Guid;

const BOX: (i32, i32) = (132, 24);
const PITCH: (i32, i32) = (190, 32);
const MAX_NAME_CHARS: usize = 19;
/// How many healthy neighbours of each suspect node are shown.
const NEIGHBOURS: usize = 3;

/// Each node's column and row, and each link with whether a failed path uses it.
#[derive(Default)]
struct Layout {
    positions: BTreeMap<Guid, (i32, i32)>,
    heights: BTreeMap<i32, i32>,
    links: BTreeMap<Link, bool>,
}

impl Layout {
    fn place(&mut self, node: Guid, column: i32) {
        let height = self.heights.entry(column).or_default();
        if !self.positions.contains_key(&node) && *height <= MAX_EXHIBITS as i32 {
            self.positions.insert(node, (column, *height));
            *height += 1;
        }
    }

    /// Lays a path out from left to right, through the suspect's nodes.
    fn add_path(&mut self, path: &[(PortId, PortId)], anchors: &[Guid]) {
        let mut nodes: Vec<Guid> = path
            .first()
            .map(|(exit, _)| exit.node)
            .into_iter()
            .chain(path.iter().map(|(_, entry)| entry.node))
            .collect();
        let find = |nodes: &[Guid], anchor: usize| {
            nodes.iter().position(|node| Some(node) == anchors.get(anchor))
        };
        if find(&nodes, 1).is_some_and(|second| Some(second) < find(&nodes, 0)) {
            nodes.reverse();
        }
        let Some(middle) = find(&nodes, 0) else { return };
        (-(middle as i32)..).zip(nodes).for_each(|(column, node)| self.place(node, column));
        self.links.extend(path.iter().map(|(exit, entry)| (Link::new(*exit, *entry), true)));
    }

    fn centre(&self, node: Guid) -> Option<(i32, i32)> {
        let (column, row) = self.positions.get(&node)?;
        let (left, tallest) = (self.heights.keys().next()?, self.heights.values().max()?);
        Some((
            (column - left) * PITCH.0 + BOX.0 / 2 + 2,
            (2 * row + tallest - self.heights[column] + 1) * PITCH.1 / 2,
        ))
    }
}

fn label(map: &Map<'_>, node: Guid) -> String {
    let name = printable(&map.node(node).to_string());
    if name.chars().count() > MAX_NAME_CHARS {
        name.chars().take(MAX_NAME_CHARS - 1).chain(['…']).collect()
    } else {
        name
    }
}

/// Its number, or an Ethernet port's name without the word that all of them share.
fn port_label(map: &Map<'_>, id: PortId) -> String {
    let name = map.end(id).interface;
    name.map_or(id.port.to_string(), |it| printable(it.strip_prefix("Ethernet").unwrap_or(&it)))
}

pub fn around_suspect(map: &Map<'_>, incident: &Incident) -> Markup {
    let ends = &incident.exhibits.suspect;
    if ends.is_empty() || incident.suspects.is_empty() {
        return html! {};
    }
    let anchors: Vec<Guid> = ends.iter().map(|end| end.node).collect();
    let cable = map.fabric.link(ends[0]);
    let mut layout = Layout::default();
    (0..).zip(&anchors).for_each(|(column, node)| layout.place(*node, column));
    incident.exhibits.paths.iter().for_each(|path| layout.add_path(path, &anchors));
    for (column, node) in [-1, anchors.len() as i32].into_iter().zip(anchors.iter().cycle()) {
        let unseen: Vec<_> = map
            .fabric
            .cables(*node)
            .filter(|(_, far)| !layout.positions.contains_key(&far.node))
            .take(NEIGHBOURS)
            .collect();
        for (near, far) in unseen {
            layout.place(far.node, column);
            layout.links.entry(Link::new(near, far)).or_insert(false);
        }
    }
    // The suspect is drawn last, on top of any cable beside it.
    let links = layout
        .links
        .iter()
        .map(|(link, is_failed)| (*link, if *is_failed { "failed" } else { "" }))
        .chain(cable.map(|link| (link, "suspect")));
    let (width, height) = (
        (layout.heights.len() as i32 - 1) * PITCH.0 + BOX.0 + 4,
        layout.heights.values().max().unwrap_or(&1) * PITCH.1,
    );
    html! {
        figure {
            svg width=(width) viewBox={ "0 0 " (width) " " (height) } role="img" aria-label="The fabric around the suspect" {
                @for (link, class) in links {
                    @if let [Some(a), Some(b)] = link.ends().map(|end| layout.centre(end.node)) {
                        @let inset = (b.0 - a.0).signum() * BOX.0 / 2;
                        line class=(class) x1=(a.0 + inset) y1=(a.1) x2=(b.0 - inset) y2=(b.1) {}
                        @if class == "suspect" {
                            @for (end, at, inset) in [(0, a, inset), (1, b, -inset)] {
                                text.port x=(at.0 + inset * 7 / 6) y=(at.1 - 7) text-anchor="middle" { (port_label(map, link.ends()[end])) }
                            }
                        }
                    }
                }
                @for (node, (x, y)) in layout.positions.keys().filter_map(|node| Some((*node, layout.centre(*node)?))) {
                    g {
                        title { (printable(map.name(node))) (after(" ", map.node(node).guid)) }
                        rect.suspect[anchors == [node]] x=(x - BOX.0 / 2) y=(y - BOX.1 / 2) width=(BOX.0) height=(BOX.1) rx=(if map.fabric.is_switch(node) { 2 } else { 12 }) {}
                        text x=(x) y=(y + 4) text-anchor="middle" { (label(map, node)) }
                    }
                }
            }
            figcaption { "Red: the suspect. Orange: some of the paths that failed. Grey: some of its other links." }
        }
    }
}
