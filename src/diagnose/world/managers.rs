//! Where the directed routes in each subnet manager's log start.

use std::collections::BTreeMap;

use super::map::Map;
use crate::model::event::Management;
use crate::model::evidence::Evidence;
use crate::model::fabric::PortId;
use crate::model::fact::Claim;
use crate::model::source::Source;
use crate::wire::id::Guid;

/// The port of each input's manager. None if the routes fit no port.
pub type Managers<'a> = BTreeMap<&'a str, Option<PortId>>;

fn fits(map: &Map<'_>, origin: PortId, request: &Management) -> bool {
    let Some(path) = &request.dr_path else { return false };
    let hops = map.fabric.follow(origin.node, path);
    let end = hops.last().map_or(origin.node, |(_, entry)| entry.node);
    let named = request.guid.and_then(|guid| map.by_guid(guid));
    // The last hop may lead to a node that was already silent when the topology was taken.
    hops.len() + 1 >= path.exits().len() && named.is_none_or(|named| named.node == end)
}

/// Tries the port that the user names, else the one in the log, else those that topologies were
/// taken from, and keeps the first from which four in five of the log's routes can be followed.
pub fn find<'a>(evidence: &'a Evidence, map: &Map<'_>) -> Managers<'a> {
    let mut routes: BTreeMap<&str, Vec<&Management>> = BTreeMap::new();
    for (key, tally) in evidence.log.unordered() {
        if key.signature.source == Source::Opensm && map.has_links() {
            let request = key.signature.management().filter(|it| it.dr_path.is_some());
            routes.entry(&tally.sample.input).or_default().extend(request);
        }
    }
    let mut claims: Vec<(&str, Guid)> = Vec::new();
    for (fact, input) in &evidence.log.facts {
        if let Claim::SmPort { guid } = fact.claim {
            claims.push((input, guid));
        }
    }
    let mut managers = Managers::new();
    for (input, requests) in routes {
        // A rotated log lacks its start, which another of the same manager may have.
        let own: Vec<_> = claims.iter().filter(|(of, _)| *of == input).collect();
        let logged = if own.is_empty() { claims.iter().collect() } else { own };
        let origins: Vec<PortId> = match &evidence.manager {
            Some(node) => map.find(node),
            None if logged.is_empty() => {
                evidence.fabrics.iter().filter_map(|view| map.by_guid(view.origin?.node)).collect()
            }
            None => logged.iter().filter_map(|(_, guid)| map.by_guid(*guid)).collect(),
        };
        let fits_most = |origin: &PortId| {
            requests.iter().filter(|it| fits(map, *origin, it)).count() * 5 >= requests.len() * 4
        };
        managers.insert(input, origins.into_iter().find(fits_most));
    }
    managers
}
