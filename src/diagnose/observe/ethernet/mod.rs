//! An Ethernet fabric's readings as symptoms. `docs/roce-faults.md` gives the rules.

mod addresses;
mod cabling;
mod damage;
mod drops;
mod ecmp;
mod light;
pub mod logged;
mod mtu;
mod pauses;
mod priorities;
mod seen;
mod state;
mod storms;
mod tiers;

use self::seen::Scene;
use crate::diagnose::record::Record;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::World;
use crate::model::omission::Omission;

pub fn symptoms<'a>(
    world: &'a World<'a>,
    records: &[Record<'a>],
    left_out: &mut Vec<Omission>,
) -> Vec<Symptom<'a>> {
    let scene = Scene::of(world);
    let tiers = tiers::of(scene.network);
    let (mut symptoms, held) = pauses::symptoms(scene);
    symptoms.extend(state::symptoms(scene));
    symptoms.extend(damage::symptoms(scene, left_out));
    symptoms.extend(light::symptoms(scene));
    symptoms.extend(drops::symptoms(scene, &held));
    symptoms.extend(priorities::symptoms(scene, &tiers));
    symptoms.extend(mtu::symptoms(scene, &tiers));
    symptoms.extend(cabling::symptoms(scene));
    symptoms.extend(addresses::symptoms(scene, records));
    symptoms.extend(ecmp::symptoms(scene, &tiers));
    symptoms
}
