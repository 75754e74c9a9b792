//! The checks that links and adapters share.

use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::counters::describe;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::World;
use crate::diagnose::{expected, observe};
use crate::model::counters::Count;
use crate::model::incident::Severity;
use crate::model::quality::Module;
use crate::model::verification::{Aspect, Check, Grade};
use crate::wire::counter::Sign;
use crate::wire::number::duration;

/// What the readings show to be wrong, known or not.
pub fn faults<'a>(world: &'a World<'a>) -> Vec<Symptom<'a>> {
    let mut symptoms = observe::all(world, &[], &[], &mut Vec::new()).symptoms;
    expected::add_to(world, &mut symptoms, false);
    symptoms.retain(|symptom| symptom.severity > Severity::Info);
    symptoms
}

/// That `aspect` fails, in the words of those of `faults` that `is_of_it`.
pub fn failed(
    aspect: Aspect,
    faults: &[&Symptom<'_>],
    is_of_it: impl Fn(&Symptom<'_>) -> bool,
) -> Option<Check> {
    let readings = faults.iter().filter(|it| is_of_it(it)).filter_map(|it| it.reading.as_ref());
    let lines: Vec<&str> =
        readings.flat_map(|it| &it.lines).map(|line| line.text.as_str()).collect();
    (!lines.is_empty()).then(|| Check::new(aspect, Grade::Fail, lines.join("; ")))
}

/// Of a link that is active at `rate`.
pub fn rate(faults: &[&Symptom<'_>], rate: Option<String>) -> Check {
    let passed = || match rate {
        Some(rate) => Check::new(
            Aspect::Link,
            Grade::Pass,
            format!("Active at {rate}, and nothing says that it should be faster"),
        ),
        None => Check::new(Aspect::Link, Grade::Unknown, "Active, at a rate that is not known"),
    };
    failed(Aspect::Link, faults, |it| it.kind.nature == Nature::Slow).unwrap_or_else(passed)
}

/// `counts` each have their place. Congestion is not the part's fault.
pub fn errors(mut counts: Vec<(String, Count<'_>)>, seconds: f64) -> Check {
    counts.retain(|(_, it)| matches!(it.counter.sign, Sign::Damage | Sign::Flap | Sign::Hardware));
    let described = |is_wanted: fn(&Count<'_>) -> bool| {
        let wanted = counts.iter().filter(|(_, count)| is_wanted(count));
        let lines = Vec::from_iter(wanted.map(|(place, it)| describe(it, place, Some(seconds))));
        Some(lines.join("; ")).filter(|text| !text.is_empty())
    };
    if let Some(text) = described(|count| count.has_risen()) {
        Check::new(Aspect::Errors, Grade::Fail, text)
    } else if let Some(text) = described(|count| count.is_stuck() || count.rise.is_none()) {
        Check::new(Aspect::Errors, Grade::Unknown, format!("{text}. Reset it, and verify again"))
    } else {
        let old = described(|_| true).map(|text| format!(". Old: {text}")).unwrap_or_default();
        Check::new(Aspect::Errors, Grade::Pass, format!("None in {}{old}", duration(seconds)))
    }
}

/// `modules` are those that could be read.
pub fn light(faults: &[&Symptom<'_>], modules: &[&Module]) -> Check {
    let is_of_quality = |it: &Symptom<'_>| it.reading.as_ref().is_some_and(|it| it.is_of_quality);
    let gauges = modules.iter().filter_map(|module| module.rx_power.as_ref());
    let judged =
        gauges.filter(|gauge| gauge.limits().is_some() && !gauge.values.is_empty()).count();
    failed(Aspect::Light, faults, is_of_quality).unwrap_or_else(|| match (modules.len(), judged) {
        (0, _) => Check::new(Aspect::Light, Grade::Skipped, "No module could be read"),
        (_, 0) => Check::new(Aspect::Light, Grade::Skipped, "The cable reports no light"),
        (_, 1) => Check::new(
            Aspect::Light,
            Grade::Pass,
            "Within the module's limits, at the one end that reports it",
        ),
        _ => Check::new(Aspect::Light, Grade::Pass, "Within the modules' limits"),
    })
}
