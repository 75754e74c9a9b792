//! The 64-bit error counters, for the ports whose narrow ones are full.

use std::io;

use rustc_hash::FxHashSet;

use super::Sweep;
use crate::model::fabric::PortId;
use crate::probe::Transport;
use crate::wire::mad::field::Field;
use crate::wire::mad::performance::{
    CAPABILITIES, CAPABILITIES2, CLASS_PORT_INFO, PORT_COUNTERS, PORT_COUNTERS_EXTENDED,
};

/// In ClassPortInfo's two masks, as ibqueryerrors tests them: the node has PortCountersExtended,
/// and that holds the error counters too.
const HAS_EXTENDED_COUNTERS: u64 = 1 << 9 | 1 << 10;
const HAS_EXTENDED_ERRORS: u64 = 1 << 1;

impl<T: Transport> Sweep<'_, T> {
    fn is_full(&self, id: PortId, narrow: &Field) -> bool {
        let counters = self.fabric.port(id).and_then(|port| port.counters.as_ref());
        counters.is_some_and(|it| it.get(narrow.name) == Some(&narrow.max()))
    }

    /// Puts the wide count in the place of each one that is full. `ports` are in order.
    pub(super) fn read_wide(&mut self, ports: &[PortId]) -> io::Result<()> {
        let narrow = PORT_COUNTERS.fields();
        let mut full = ports.to_vec();
        full.retain(|id| {
            let counters = self.fabric.port(*id).and_then(|port| port.counters.as_ref());
            counters.is_some_and(|it| !it.is_empty())
                && narrow.iter().any(|field| self.is_full(*id, field))
        });

        let one_of_each = full.chunk_by(|a, b| a.node == b.node).map(|ports| ports[0]);
        let (asked, gets) = self.counter_gets(one_of_each, &CLASS_PORT_INFO);
        let mut capable = FxHashSet::default();
        self.ask(&gets, |_, index, class| {
            if CAPABILITIES.get(class) & HAS_EXTENDED_COUNTERS != 0
                && CAPABILITIES2.get(class) & HAS_EXTENDED_ERRORS != 0
            {
                capable.insert(asked[index].node);
            }
        })?;

        full.retain(|id| capable.contains(&id.node));
        let (asked, gets) = self.counter_gets(full, &PORT_COUNTERS_EXTENDED);
        self.ask(&gets, |sweep, index, data| {
            for field in narrow {
                let wide = PORT_COUNTERS_EXTENDED.fields().iter().find(|it| it.name == field.name);
                if let Some(wide) = wide.filter(|_| sweep.is_full(asked[index], field)) {
                    let port = sweep.fabric.port_mut(asked[index]);
                    port.counters.get_or_insert_default().insert(wide.name.into(), wide.get(data));
                }
            }
        })
    }
}
