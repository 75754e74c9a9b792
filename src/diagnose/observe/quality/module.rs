//! A module's light, temperature, voltage and flags, against its own limits and the far end's light.

use super::lanes::{Excess, Lanes, beyond, far_below_others, is_dark, named, value};
use super::verdict::{Side, Verdict};
use crate::diagnose::catalog::causes::link::*;
use crate::diagnose::catalog::measured::port::OUT_OF_LIMITS;
use crate::diagnose::catalog::measured::quality::{
    DIM, GARBLED, LASERS_OFF, NO_LIGHT, OLD_FLAGS, UNLIT_LANES,
};
use crate::model::quality::{CableKind, FlagKind, Gauge, Module};

/// In dB: what IEEE 802.3 allows a fibre of 500 m and its connectors to lose.
const SOUND_LOSS: f64 = 3.0;
/// In mV. Modules run on 3.3 V.
const POSSIBLE_VOLTAGE: std::ops::Range<f64> = 1500.0..5000.0;
const WHOLE: &[u8] = &[1];

fn on(lanes: &[u8]) -> String {
    if lanes.is_empty() { String::new() } else { format!(" on {}", named(lanes)) }
}

/// A flag stays raised until it is read, so a value with its limits overrules it.
fn alarm(
    side: &Side<'_>,
    lanes: &Lanes<'_>,
    kind: FlagKind,
    gauge: &Option<Gauge>,
) -> Option<String> {
    let is_judged = gauge.as_ref().is_some_and(|it| it.limits().is_some() && !it.values.is_empty());
    let flagged = lanes.flagged(kind).filter(|_| !is_judged)?;
    Some(format!("The module at {} flags {}{}", side.place, kind.words(), on(&flagged)))
}

fn of_whole(side: &Side<'_>, lanes: &Lanes<'_>) -> Vec<Verdict> {
    let (module, mut verdicts) = (lanes.module, Vec::new());
    let fault = |line| Verdict::fault(OUT_OF_LIMITS, line);
    // A module that does not measure its temperature or voltage reads zero.
    let is_read = |excess: &Excess| excess.values != [0.0];
    for excess in beyond(&module.temperature, WHOLE).into_iter().filter(is_read) {
        let verdict =
            fault(format!("The module at {} is at {}", side.place, excess.describe("C", false)));
        verdicts.push(verdict.because(if excess.is_low { &FAULTY_MODULE } else { &HOT_MODULE }));
    }
    for excess in beyond(&module.voltage, WHOLE).into_iter().filter(is_read) {
        let line = format!("The module at {} gets {}", side.place, excess.describe("mV", false));
        verdicts.push(fault(line).because(&FAULTY_MODULE));
    }
    for (kind, gauge, cause) in [
        (FlagKind::HighTemperature, &module.temperature, &HOT_MODULE),
        (FlagKind::VoltageAlarm, &module.voltage, &FAULTY_MODULE),
        (FlagKind::FirmwareFault, &None, &FAULTY_MODULE),
    ] {
        verdicts.extend(alarm(side, lanes, kind, gauge).map(|line| fault(line).because(cause)));
    }
    verdicts
}

/// What shows that the transmitter is failing.
fn transmitter_faults(side: &Side<'_>, lanes: &Lanes<'_>) -> Vec<String> {
    let (module, has_lanes) = (lanes.module, lanes.count > 1);
    let mut lines = Vec::from_iter(alarm(side, lanes, FlagKind::TxFault, &None));
    if lanes.are_all_off() {
        return lines;
    }
    if lanes.measures(&module.tx_power, is_dark) && !is_squelched(side, lanes) {
        for excess in beyond(&module.tx_power, &lanes.used) {
            lines.push(format!(
                "The module at {} sends {}",
                side.place,
                excess.describe("dBm", has_lanes)
            ));
        }
    }
    if lanes.measures(&module.bias_current, |it| it == 0.0) {
        for excess in beyond(&module.bias_current, &lanes.used) {
            let bias = excess.describe("mA", has_lanes);
            lines.push(format!("The laser's bias current at {} is {bias}", side.place));
        }
    }
    lines.extend(alarm(side, lanes, FlagKind::TxPowerAlarm, &module.tx_power));
    lines.extend(alarm(side, lanes, FlagKind::BiasAlarm, &module.bias_current));
    lines
}

/// A module sends nothing while its port gives it no signal. Lasers do not all fail at once.
fn is_squelched(side: &Side<'_>, lanes: &Lanes<'_>) -> bool {
    let sends_nothing = |lane: &u8| value(&lanes.module.tx_power, *lane).is_some_and(is_dark);
    let is_explained = lanes.used.len() > 1 || lanes.flagged(FlagKind::TxLossOfSignal).is_some();
    !side.is_up() && is_explained && lanes.used.iter().all(sends_nothing)
}

/// Says where the light of the lanes in `dim` is lost, as far as the far end shows it.
fn locate(mut verdict: Verdict, near: &Lanes<'_>, dim: &[u8], far: Option<&Side<'_>>) -> Verdict {
    let is_one_part = near.module.kind == Some(CableKind::ActiveOptical);
    if !is_one_part || verdict.kind.id() == NO_LIGHT.id() {
        verdict = verdict.because(&WEAK_SIGNAL);
    }
    let Some((far, sender)) = far.and_then(|far| Some((far, Lanes::of(far)?))) else {
        return verdict;
    };
    if !transmitter_faults(far, &sender).is_empty() {
        return verdict;
    }
    // The far end may number the lanes otherwise, so its weakest counts.
    let weakest =
        |gauge, lanes: &[u8]| lanes.iter().filter_map(|it| value(gauge, *it)).reduce(f64::min);
    let (sent, got) =
        (weakest(&sender.module.tx_power, &sender.used), weakest(&near.module.rx_power, dim));
    let least = [&sender.module.tx_power, &near.module.tx_power];
    let least =
        least.into_iter().find_map(|it| Some(it.as_ref()?.limits()?.0).filter(|it| it.is_finite()));
    let Some(sent) = sent.filter(|sent| least.is_some_and(|least| *sent >= least)) else {
        return verdict;
    };
    if got.is_some_and(|got| sent - got <= SOUND_LOSS) {
        return verdict;
    }
    verdict.lines.push(format!(
        "The far end, {}, sends at least {sent:.2} dBm on each lane, so the light is lost on the way",
        far.place
    ));
    Verdict { finer_cause: (!is_one_part).then_some(&DIRTY_FIBRE), ..verdict }
}

/// With no limits to go by, the lanes are held against each other.
fn of_spread(side: &Side<'_>, lanes: &Lanes<'_>) -> Option<(Vec<u8>, String)> {
    let gauge = Some(&lanes.module.rx_power)
        .filter(|it| it.as_ref().is_some_and(|it| it.limits().is_none()))?;
    let powers = lanes.used.iter().filter_map(|lane| Some((*lane, value(gauge, *lane)?)));
    let (dim, brightest) = far_below_others(&Vec::from_iter(powers));
    let weakest = dim.iter().map(|(_, power)| *power).reduce(f64::min)?;
    let dim: Vec<u8> = dim.into_iter().map(|(lane, _)| lane).collect();
    let line = format!(
        "The light that reaches {} is {weakest:.2} dBm{}; its best lane has {brightest:.2}",
        side.place,
        on(&dim)
    );
    Some((dim, line))
}

fn of_receiver(side: &Side<'_>, lanes: &Lanes<'_>, far: Option<&Side<'_>>) -> Vec<Verdict> {
    let (module, place) = (lanes.module, &side.place);
    if lanes.receive_nothing() {
        let verdict = Verdict::fault(NO_LIGHT, format!("No light reaches {place} on any lane"));
        return vec![locate(verdict, lanes, &lanes.used, far)];
    }
    let mut verdicts = Vec::new();
    if lanes.measures(&module.rx_power, is_dark) {
        for excess in beyond(&module.rx_power, &lanes.used) {
            let line = format!(
                "The light that reaches {place} is {}",
                excess.describe("dBm", lanes.count > 1)
            );
            verdicts.push(match excess.is_low {
                true => locate(Verdict::fault(DIM, line), lanes, &excess.lanes, far),
                false => Verdict::fault(OUT_OF_LIMITS, line),
            });
        }
    }
    let spread = of_spread(side, lanes);
    verdicts.extend(spread.map(|(dim, line)| locate(Verdict::fault(DIM, line), lanes, &dim, far)));
    let flagged = alarm(side, lanes, FlagKind::LowRxPower, &module.rx_power);
    verdicts.extend(flagged.map(|line| Verdict::fault(DIM, line).because(&WEAK_SIGNAL)));
    if !lanes.doubtful.is_empty() {
        let line = format!("No light reaches {place} on {}", named(&lanes.doubtful));
        verdicts.push(Verdict::note(UNLIT_LANES, line));
    }
    verdicts
}

/// Every lane loses its signal whenever the link goes down. Some lanes alone do so for a fault.
fn of_signal_flags(side: &Side<'_>, lanes: &Lanes<'_>) -> Vec<Verdict> {
    use FlagKind::{RxLossOfLock, RxLossOfSignal, TxLossOfLock, TxLossOfSignal};
    let verdict = |kind: FlagKind| {
        let flagged = lanes.flagged(kind)?;
        let line = format!("The module at {} flags {}{}", side.place, kind.words(), on(&flagged));
        let is_partial = !flagged.is_empty() && flagged.len() < lanes.used.len();
        // The port's side of a module has flags for lanes that a narrow link leaves idle.
        let is_in_use =
            matches!(kind, RxLossOfSignal | RxLossOfLock) || side.lanes() == Some(lanes.count);
        Some(match is_partial && is_in_use {
            true => Verdict::fault(OUT_OF_LIMITS, line),
            false => Verdict::note(OLD_FLAGS, line),
        })
    };
    [RxLossOfSignal, RxLossOfLock, TxLossOfSignal, TxLossOfLock]
        .into_iter()
        .filter_map(verdict)
        .collect()
}

/// Some drivers hand over the wrong page of a module's memory.
fn is_garbled(module: &Module) -> bool {
    value(&module.voltage, 1).is_some_and(|it| it != 0.0 && !POSSIBLE_VOLTAGE.contains(&it))
}

/// Heat and power matter on a closed port too, and light does not.
pub fn judge(side: &Side<'_>, far: Option<&Side<'_>>, is_closed: bool) -> Vec<Verdict> {
    let Some(lanes) = Lanes::of(side) else { return Vec::new() };
    if is_garbled(lanes.module) {
        let line =
            format!("The module at {} reads a voltage at which it could not answer", side.place);
        return vec![Verdict::note(GARBLED, line)];
    }
    let mut verdicts = of_whole(side, &lanes);
    if is_closed || lanes.module.kind == Some(CableKind::ActiveCopper) {
        return verdicts;
    }
    let failing = transmitter_faults(side, &lanes).into_iter();
    verdicts
        .extend(failing.map(|it| Verdict::fault(OUT_OF_LIMITS, it).because(&FAILING_TRANSMITTER)));
    if lanes.are_all_off() {
        verdicts.push(Verdict::note(
            LASERS_OFF,
            format!("The module at {} has every laser off", side.place),
        ));
        return verdicts;
    }
    if is_squelched(side, &lanes) {
        verdicts.push(Verdict::note(
            LASERS_OFF,
            format!("The module at {} sends no light", side.place),
        ));
    }
    verdicts.extend(of_receiver(side, &lanes, far));
    verdicts.extend(of_signal_flags(side, &lanes));
    verdicts
}
