//! Taking a first view as it is, where merging would only copy it.

use super::Map;
use crate::model::fabric::{Fabric, Port, PortId};
use crate::wire::id::Guid;

impl<'a> Map<'a> {
    /// Shares the nodes of `view` if it can, and tells whether it did.
    pub(super) fn adopt(&mut self, view: &'a Fabric) -> bool {
        let is_copied = |(id, port): (PortId, &Port)| {
            port.quality.is_none()
                && (port.counters.is_some() || port.counters_before.is_none())
                && port.peer.is_none_or(|peer| view.peer(peer) == Some(id))
        };
        let is_canonical =
            |guid: &Guid| self.by_port_guid.get(guid).is_none_or(|known| known.node == *guid);
        let may_share = self.fabric.nodes.is_empty()
            && view.nodes.keys().all(is_canonical)
            && view.ports().all(is_copied);
        if may_share {
            self.fabric.nodes = view.nodes.clone();
            self.adopted = Some(view);
            view.ports().for_each(|(id, port)| self.index_lids(id, port));
        }
        may_share
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnose::world::map::merge::Age;

    #[test]
    fn an_adopted_view_gives_the_map_that_a_merged_one_does() {
        let folders = ["samples", "tests/fixtures/tools", "tests/fixtures/stored"];
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let evidence = crate::read::read_paths(folders.map(|it| root.join(it)));
        let mut adopted_views = 0;
        for view in &evidence.fabrics {
            for age in [Age::Unknown, Age::Dated, Age::Later] {
                let (mut adopted, mut merged) = (Map::default(), Map::default());
                if !adopted.adopt(view) {
                    continue;
                }
                merged.merge(view);
                merged.merge_all_readings(view, age);
                assert_eq!(adopted.fabric, merged.fabric, "{}", view.input);
                assert_eq!(adopted.by_lid, merged.by_lid);
                assert!(
                    view.ports().all(|(id, _)| adopted.counted_in(id) == merged.counted_in(id))
                );
                adopted_views += usize::from(age == Age::Later);
            }
        }
        assert!((5..evidence.fabrics.len()).contains(&adopted_views), "{adopted_views}");
    }
}
