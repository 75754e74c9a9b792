//! A module's lanes: which are in use, and which are outside its limits.

use super::verdict::Side;
use crate::model::quality::{CableKind, FlagKind, Gauge, Module};

/// In dBm. A receiver in the dark reads between this and -40.
const DARK: f64 = -30.0;

pub fn is_dark(power: f64) -> bool {
    power <= DARK
}

/// As `lane 2` or `lanes 1, 3`.
pub fn named(lanes: &[u8]) -> String {
    let numbers: Vec<String> = lanes.iter().map(u8::to_string).collect();
    format!("lane{} {}", if lanes.len() == 1 { "" } else { "s" }, numbers.join(", "))
}

pub fn value(gauge: &Option<Gauge>, lane: u8) -> Option<f64> {
    gauge.as_ref()?.values.get(usize::from(lane).checked_sub(1)?).copied()
}

fn values(gauge: &Option<Gauge>) -> &[f64] {
    gauge.as_ref().map_or(&[], |gauge| &gauge.values)
}

/// The lanes of one reading that are beyond one of its limits.
pub struct Excess {
    pub lanes: Vec<u8>,
    pub values: Vec<f64>,
    pub limit: f64,
    pub is_low: bool,
}

impl Excess {
    /// As `-25.1 dBm on lane 2; the module's lower limit is -10.41`.
    pub fn describe(&self, unit: &str, has_lanes: bool) -> String {
        let rounded = |value: &f64| ((value * 100.0).round() / 100.0).to_string();
        let values: Vec<String> = self.values.iter().map(rounded).collect();
        let lanes = if has_lanes { format!(" on {}", named(&self.lanes)) } else { String::new() };
        let which = if self.is_low { "lower" } else { "upper" };
        let (values, limit) = (values.join(", "), rounded(&self.limit));
        format!("{values} {unit}{lanes}; the module's {which} limit is {limit}")
    }
}

pub fn beyond(gauge: &Option<Gauge>, lanes: &[u8]) -> Vec<Excess> {
    let Some((low, high)) = gauge.as_ref().and_then(Gauge::limits) else { return Vec::new() };
    let excess = |(limit, is_low): (f64, bool)| {
        let read = lanes.iter().filter_map(|lane| Some((*lane, value(gauge, *lane)?)));
        let (lanes, values): (Vec<u8>, Vec<f64>) =
            read.filter(|(_, it)| if is_low { *it < limit } else { *it > limit }).unzip();
        (!lanes.is_empty()).then_some(Excess { lanes, values, limit, is_low })
    };
    [(low, true), (high, false)].into_iter().filter_map(excess).collect()
}

/// In dB. The lanes of one module pass the same connectors, and differ by far less.
const WIDEST_SPREAD: f64 = 8.0;

/// The values that lie far below the brightest of `powers`, with their keys, and that brightest.
pub fn far_below_others<K: Copy>(powers: &[(K, f64)]) -> (Vec<(K, f64)>, f64) {
    let brightest = powers.iter().map(|(_, it)| *it).fold(f64::MIN, f64::max);
    let is_low = |(_, power): &(K, f64)| !is_dark(brightest) && brightest - power >= WIDEST_SPREAD;
    (powers.iter().copied().filter(is_low).collect(), brightest)
}

/// A passive cable's flags are noise. Where its kind was cut off, its limits of zero show it.
fn is_passive(module: &Module) -> bool {
    let mut gauges = module.gauges().peekable();
    let is_blank =
        gauges.peek().is_some() && gauges.all(|it| it.low.is_some() && it.low == it.high);
    module.kind.map_or(is_blank, |kind| kind == CableKind::PassiveCopper)
}

/// A module that measures itself, and its lanes from 1.
pub struct Lanes<'q> {
    pub module: &'q Module,
    pub used: Vec<u8>,
    /// Those that are dark, and only seem to be unused, as the link's width is not known.
    pub doubtful: Vec<u8>,
    pub count: u8,
    is_up: bool,
}

impl<'q> Lanes<'q> {
    pub fn of(side: &Side<'q>) -> Option<Self> {
        let module = side.module().filter(|it| !is_passive(it))?;
        let measured = [&module.rx_power, &module.tx_power, &module.bias_current];
        let measured = measured.map(|gauge| values(gauge).len()).into_iter().max().unwrap_or(0);
        let flagged = module.flags.iter().flat_map(|flag| flag.lanes.iter().copied()).max();
        let count = match u8::try_from(measured).unwrap_or(u8::MAX) {
            0 => side.lanes().or(flagged).unwrap_or(0),
            measured => measured,
        };
        let used = (1..=count).collect();
        let mut it = Self { module, used, doubtful: Vec::new(), count, is_up: side.is_up() };
        it.drop_unused(side.lanes());
        Some(it)
    }

    fn is_off(&self, lane: u8) -> bool {
        let (bias, sent) =
            (value(&self.module.bias_current, lane), value(&self.module.tx_power, lane));
        bias.is_none_or(|it| it == 0.0) && sent.map_or(bias.is_some(), is_dark)
    }

    fn receives_nothing(&self, lane: u8) -> bool {
        value(&self.module.rx_power, lane).is_some_and(is_dark)
    }

    /// A module may have fewer lasers than the link has lanes, or serve several narrower links.
    fn drop_unused(&mut self, width: Option<u8>) {
        let lit: Vec<u8> =
            self.used.iter().copied().filter(|it| !self.receives_nothing(*it)).collect();
        let Some(first) = lit.first().filter(|_| lit.len() < self.used.len()) else { return };
        let is_group = lit.len().is_power_of_two()
            && usize::from(first - 1) % lit.len() == 0
            && lit.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        let dark = self.used.iter().copied().filter(|lane| !lit.contains(lane));
        if is_group && dark.clone().all(|lane| self.is_off(lane)) {
            self.used = lit;
        } else if let Some(width) = width.filter(|width| *width > 0) {
            let groups = self.used.chunks(width.into());
            let in_use = groups.filter(|group| group.iter().any(|lane| lit.contains(lane)));
            self.used = in_use.flatten().copied().collect();
        } else if is_group {
            (self.doubtful, self.used) = (dark.collect(), lit);
        }
    }

    /// Whether every laser is off, as on a port that is closed or a module in low power.
    pub fn are_all_off(&self) -> bool {
        let has_bias = !values(&self.module.bias_current).is_empty();
        !self.is_up && has_bias && self.used.iter().all(|lane| self.is_off(*lane))
    }

    /// A link that is up has light and current. A module that reads none does not measure it.
    pub fn measures(&self, gauge: &Option<Gauge>, is_nothing: fn(f64) -> bool) -> bool {
        let read = values(gauge);
        let is_unmeasured = self.is_up && read.iter().copied().all(is_nothing);
        !read.is_empty() && !is_unmeasured
    }

    pub fn receive_nothing(&self) -> bool {
        let is_optical = self.module.rx_power.as_ref().is_some_and(|it| it.limits().is_some())
            || values(&self.module.tx_power).iter().any(|it| !is_dark(*it));
        let is_dark = is_optical && self.used.iter().all(|lane| self.receives_nothing(*lane));
        let has_lost_all = values(&self.module.rx_power).is_empty()
            && self.flagged(FlagKind::RxLossOfSignal).is_some_and(|it| it == self.used);
        !self.is_up && !self.used.is_empty() && (is_dark || has_lost_all)
    }

    /// The lanes in use that have this flag; none if it is of the whole module.
    pub fn flagged(&self, kind: FlagKind) -> Option<Vec<u8>> {
        let flags = || self.module.flags.iter().filter(|flag| flag.kind == kind);
        let is_raised = |lane: &u8| flags().any(|flag| flag.lanes.contains(lane));
        let lanes: Vec<u8> = self.used.iter().copied().filter(is_raised).collect();
        (!lanes.is_empty() || flags().any(|flag| flag.lanes.is_empty())).then_some(lanes)
    }
}
