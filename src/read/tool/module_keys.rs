//! A module's readings, under the keys that `ethtool -m` and Junos give them.

use super::module_values::{MAX_LANES, add_flag, copper, number, numbers, words};
use crate::model::quality::{CableKind, FlagKind, Gauge, Module, NO_LIGHT};

#[derive(Clone, Copy)]
pub enum Quantity {
    Temperature,
    Voltage,
    Bias,
    TxPower,
    RxPower,
}

/// In lower case, and with spaces for JSON's underscores.
const QUANTITIES: &[(&str, Quantity)] = &[
    ("module temperature", Quantity::Temperature),
    ("module voltage", Quantity::Voltage),
    ("laser bias current", Quantity::Bias),
    ("laser tx bias current", Quantity::Bias),
    ("laser output power", Quantity::TxPower),
    ("laser tx power", Quantity::TxPower),
    ("transmit avg optical power", Quantity::TxPower),
    ("receiver signal average optical power", Quantity::RxPower),
    ("receiver signal oma", Quantity::RxPower),
    ("rcvr signal avg optical power", Quantity::RxPower),
    ("laser rx power", Quantity::RxPower),
    ("laser receiver power", Quantity::RxPower),
    ("rx power", Quantity::RxPower),
];

const FLAGS: &[(&str, FlagKind)] = &[
    ("rx loss of signal", FlagKind::RxLossOfSignal),
    ("tx loss of signal", FlagKind::TxLossOfSignal),
    ("rx loss of lock", FlagKind::RxLossOfLock),
    ("tx loss of lock", FlagKind::TxLossOfLock),
    ("tx fault", FlagKind::TxFault),
];

impl Quantity {
    pub fn gauge(self, module: &mut Module) -> &mut Gauge {
        let gauge = match self {
            Self::Temperature => &mut module.temperature,
            Self::Voltage => &mut module.voltage,
            Self::Bias => &mut module.bias_current,
            Self::TxPower => &mut module.tx_power,
            Self::RxPower => &mut module.rx_power,
        };
        gauge.get_or_insert_default()
    }

    /// ethtool gives volts, and power first in mW.
    pub fn in_own_unit(self, value: f64) -> f64 {
        match self {
            Self::Temperature | Self::Bias => value,
            Self::Voltage => (value * 1000.0).clamp(f64::MIN, f64::MAX),
            Self::TxPower | Self::RxPower => (10.0 * value.log10()).max(NO_LIGHT),
        }
    }

    fn alarm(self, is_high: bool) -> Option<FlagKind> {
        match self {
            Self::Temperature => is_high.then_some(FlagKind::HighTemperature),
            Self::Voltage => Some(FlagKind::VoltageAlarm),
            Self::Bias => Some(FlagKind::BiasAlarm),
            Self::TxPower => Some(FlagKind::TxPowerAlarm),
            Self::RxPower => (!is_high).then_some(FlagKind::LowRxPower),
        }
    }
}

fn take_measurement(module: &mut Module, key: &str, lane: Option<u8>, value: &str) -> Option<()> {
    let (rest, quantity) =
        QUANTITIES.iter().find_map(|(name, it)| Some((key.strip_prefix(name)?, *it)))?;
    let limit = || number(value).map(|it| quantity.in_own_unit(it));
    match rest.trim_start() {
        "" => {
            let values = &mut quantity.gauge(module).values;
            values.extend(numbers(value).into_iter().map(|it| quantity.in_own_unit(it)));
            values.truncate(MAX_LANES);
        }
        "high alarm threshold" => quantity.gauge(module).high = limit(),
        "low alarm threshold" => quantity.gauge(module).low = limit(),
        "high alarm" => add_flag(module, quantity.alarm(true)?, lane, value),
        "low alarm" => add_flag(module, quantity.alarm(false)?, lane, value),
        _ => return None,
    }
    Some(())
}

/// Takes one key, in lower case. None if it is no key of a module.
pub fn take(module: &mut Module, key: &str, lane: Option<u8>, value: &str) -> Option<()> {
    match key {
        "identifier" => {}
        "vendor name" => module.vendor = words(value),
        "vendor pn" => module.part_number = words(value),
        "vendor sn" => module.serial_number = words(value),
        "connector" if ["separable", "pigtail"].iter().any(|it| value.contains(it)) => {
            module.kind = Some(CableKind::ActiveOptical);
        }
        "connector" if ["LC", "SC", "MPO"].iter().any(|it| value.contains(it)) => {
            module.kind = Some(CableKind::Transceiver);
        }
        // Both come after the connector, which copper and optical cables share.
        "transmitter technology" => module.kind = Some(copper(value)?),
        "transceiver type" if value == "Passive Cable" => {
            module.kind = Some(CableKind::PassiveCopper)
        }
        "module state" if value.contains("ModuleFault") => {
            add_flag(module, FlagKind::FirmwareFault, None, "1")
        }
        _ => match FLAGS.iter().find(|(name, _)| *name == key) {
            Some((_, kind)) => add_flag(module, *kind, None, value),
            None => take_measurement(module, key, lane, value)?,
        },
    }
    Some(())
}
