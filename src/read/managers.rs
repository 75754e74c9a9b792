//! One input that holds the logs of several subnet managers, as a bundle may. Directed routes start
//! at their own manager, so each manager's records go under an input name of their own.

use std::collections::BTreeMap;

use super::log::Item;
use crate::model::fact::{Claim, Fact};
use crate::model::source::Source;
use crate::model::{InputName, Name};
use crate::wire::id::Guid;

/// More managers than a cluster has.
const MAX_MANAGERS: usize = 4096;

#[derive(Default)]
pub struct Managers {
    /// The first manager of each input keeps the input's name.
    first: BTreeMap<InputName, Guid>,
    /// By input and by the host that labels the lines, the name for a later manager's records.
    later: BTreeMap<(InputName, Option<Name>), InputName>,
}

impl Managers {
    /// The name under which `item` is counted, if that is not `input`.
    pub fn rename(&mut self, input: &InputName, item: &Item) -> Option<InputName> {
        let host = match item {
            Item::Fact { fact: Fact { host, claim: Claim::SmPort { guid } }, .. } => {
                let key = (input.clone(), host.clone());
                if self.first.entry(input.clone()).or_insert(*guid) == guid {
                    self.later.remove(&key);
                } else if self.later.len() < MAX_MANAGERS {
                    self.later.insert(key, format!("{input} (SM {guid})").into());
                }
                host
            }
            Item::Event(event)
                if !self.later.is_empty() && event.signature.source == Source::Opensm =>
            {
                &event.signature.host
            }
            _ => return None,
        };
        self.later.get(&(input.clone(), host.clone())).cloned()
    }
}
