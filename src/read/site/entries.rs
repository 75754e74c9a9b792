//! The site file's tables, checked and turned into the model.

use rustc_hash::FxHashSet;
use serde::Deserialize;
use toml::Spanned;

use super::lists::{Lists, Mistake};
use crate::model::part::PartName;
use crate::model::program::Program;
use crate::model::site::{Expectation, FaultFamily, KnownFault, KnownNote, PlannedCable};
use crate::model::topic::Topic;
use crate::read::log::site_rules::{SiteRule, SiteRules};

type Text = Spanned<String>;

/// No host has more adapters, and each name is looked for on each host.
const MAX_DEVICES: usize = 1024;
/// A list repeats its name for each member.
const MAX_NAME_BYTES: usize = 256;

#[derive(Deserialize)]
#[serde(untagged, expecting = "give a version in quotes, or a list of them")]
enum Versions {
    One(String),
    Any(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expect {
    hosts: Option<Text>,
    devices: Option<Text>,
    ports: Option<Spanned<u16>>,
    rate: Option<Spanned<f64>>,
    firmware: Option<Versions>,
    pcie_speed: Option<Spanned<f64>>,
    pcie_width: Option<Spanned<u8>>,
    mtu: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cables {
    from: Text,
    to: Text,
    rate: Option<Spanned<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Known {
    part: Text,
    fault: Option<FaultFamily>,
    reason: Text,
    until: Spanned<toml::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    program: Text,
    text: Text,
    topic: Option<Topic>,
    example: Text,
}

fn positive<T: Copy + Into<f64>>(value: &Option<Spanned<T>>) -> Result<Option<T>, Mistake> {
    let Some(value) = value else { return Ok(None) };
    let number: f64 = (*value.get_ref()).into();
    if number > 0.0 && number.is_finite() {
        Ok(Some(*value.get_ref()))
    } else {
        Err(Mistake::at(value, "give a number above 0"))
    }
}

fn filled<'t>(text: &'t Text, key: &str) -> Result<&'t str, Mistake> {
    match text.get_ref().trim() {
        "" => Err(Mistake::at(text, format!("`{key}` is empty"))),
        trimmed => Ok(trimmed),
    }
}

/// `list`, unless one of its names is too long.
fn of_short_names(list: &Text) -> Result<&Text, Mistake> {
    if list.get_ref().split(',').any(|name| name.len() > MAX_NAME_BYTES) {
        return Err(Mistake::at(list, format!("a name is longer than {MAX_NAME_BYTES} bytes")));
    }
    Ok(list)
}

pub fn expectation(entry: &Spanned<Expect>, lists: &mut Lists) -> Result<Expectation, Mistake> {
    let it = entry.get_ref();
    let mut names =
        |list: &Option<Text>| list.as_ref().map(|it| lists.names(of_short_names(it)?)).transpose();
    let expectation = Expectation {
        hosts: names(&it.hosts)?.map(FromIterator::from_iter),
        devices: names(&it.devices)?.unwrap_or_default(),
        ports: positive(&it.ports)?.map(usize::from),
        rate: positive(&it.rate)?,
        firmware: match &it.firmware {
            Some(Versions::One(version)) => vec![version.clone()],
            Some(Versions::Any(versions)) => versions.clone(),
            None => Vec::new(),
        },
        pcie_speed: positive(&it.pcie_speed)?,
        pcie_width: positive(&it.pcie_width)?,
        mtu: positive(&it.mtu)?,
    };
    if let Some(list) = it.devices.as_ref().filter(|_| expectation.devices.len() > MAX_DEVICES) {
        return Err(Mistake::at(list, format!("more than {MAX_DEVICES} devices")));
    }
    let Expectation { rate, firmware, mtu, .. } = &expectation;
    let has_setting = rate.is_some() || !firmware.is_empty() || mtu.is_some();
    if expectation.port_count().is_none() && !expectation.has_pcie() && !has_setting {
        let keys = "devices, ports, rate, firmware, pcie_speed, pcie_width or mtu";
        return Err(Mistake::at(entry, format!("this entry expects nothing; give {keys}")));
    }
    Ok(expectation)
}

pub fn cables(
    entries: &[Spanned<Cables>],
    lists: &mut Lists,
) -> Result<Vec<PlannedCable>, Mistake> {
    let (mut cables, mut taken) = (Vec::new(), FxHashSet::default());
    for it in entries.iter().map(Spanned::get_ref) {
        if !filled(&it.from, "from")?.contains(':') {
            return Err(Mistake::at(&it.from, "give a switch's ports, such as leaf1:[1-16]"));
        }
        filled(&it.to, "to")?;
        let from = lists.ends(of_short_names(&it.from)?)?;
        let (to, rate) = (lists.ends(of_short_names(&it.to)?)?, positive(&it.rate)?);
        if from.len() != to.len() {
            let message = format!("`from` has {} ends, and `to` has {}", from.len(), to.len());
            return Err(Mistake::at(&it.to, message));
        }
        for (from, to) in from.iter().zip(&to) {
            if !taken.insert(from.to_lowercase()) {
                return Err(Mistake::at(&it.from, format!("{from} has a cable already")));
            }
            cables.push(PlannedCable { from: PartName::new(from), to: PartName::new(to), rate });
        }
    }
    Ok(cables)
}

pub fn known(entry: &Spanned<Known>) -> Result<KnownFault, Mistake> {
    let it = entry.get_ref();
    let until = match it.until.get_ref() {
        toml::Value::Datetime(time) => time.to_string().parse().ok(),
        other => other.as_str().and_then(|text| text.parse().ok()),
    };
    let part = filled(&it.part, "part")?;
    if part.contains(['[', '*', ',']) {
        return Err(Mistake::at(&it.part, "name one part, such as gpu07, gpu07:mlx5_3 or leaf1:7"));
    }
    let note = KnownNote {
        reason: filled(&it.reason, "reason")?.to_owned(),
        until: until.ok_or_else(|| Mistake::at(&it.until, "give a date, such as 2027-01-15"))?,
    };
    Ok(KnownFault { part: PartName::new(part), family: it.fault, note })
}

/// A rule that does not read its own example would fail in silence, so that is a mistake too.
pub fn rules(entries: &[Spanned<Rule>]) -> Result<SiteRules, Mistake> {
    let rule = |it: &Rule| {
        let program = Program::named(it.program.get_ref()).ok_or_else(|| {
            Mistake::at(&it.program, "give a name of up to 32 letters, digits, '-', '_' or '.'")
        })?;
        SiteRule::new(program, it.text.get_ref(), it.topic, it.example.get_ref())
            .map_err(|why| Mistake::at(&it.text, why))
    };
    let rules = entries.iter().map(|entry| rule(entry.get_ref()));
    let rules = SiteRules::new(rules.collect::<Result<_, _>>()?);
    for (index, (entry, read)) in entries.iter().zip(rules.examples()).enumerate() {
        let example = &entry.get_ref().example;
        match read {
            Some((matched, _)) if matched == index => {}
            Some(_) => return Err(Mistake::at(example, "an earlier rule takes this example")),
            None => return Err(Mistake::at(example, "the rule's text does not match its example")),
        }
    }
    Ok(rules)
}
