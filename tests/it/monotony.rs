//! Seeded random faults, whose diagnosis no unrelated or healthy evidence may make worse.

mod fault;
mod logs;
mod noise;

use ibwhy::{Incident, Observation, Severity};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use self::fault::{Fault, any_fault};
use self::logs::{Logs, host_name};
use self::noise::{Noise, any_noise};
use crate::scenarios::{diagnose, outline};
use crate::tree::Tree;

/// How much of the fabric the inputs show.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Known {
    Nothing,
    Topology,
    Routes,
}

#[derive(Clone, Debug)]
struct Case {
    fault: Fault,
    /// Weak evidence is the easiest to outweigh.
    most_losses: usize,
    known: Known,
    /// Whether jobs' lines have times.
    has_times: bool,
    /// Each piece of noise has a time of its own, so that none explains another.
    hours_apart: i64,
    noise: Vec<Noise>,
}

fn cases() -> impl Strategy<Value = Case> {
    let known = select(&[Known::Nothing, Known::Topology, Known::Routes, Known::Routes]);
    let rest = (select(&[2, 3, 4, 99]), known, any::<bool>(), select(&[1, 12, 60]));
    let noisy = |fault| (Just(fault), prop::collection::vec(any_noise(fault), 1..12));
    (any_fault().prop_flat_map(noisy), rest).prop_map(
        |((fault, noise), (most_losses, known, has_times, hours_apart))| Case {
            fault,
            most_losses,
            known,
            has_times,
            hours_apart,
            noise,
        },
    )
}

/// The cases outside two known gaps. Narrow this as they close.
fn settled_cases() -> impl Strategy<Value = Case> {
    cases().prop_map(|mut case| {
        // A job with no times is taken to have failed within two days of the newest record.
        if !case.has_times {
            let shows_today = !matches!(case.fault, Fault::TrunkCable { .. } | Fault::DeadHost(_));
            let is_old = |it: &Noise| shows_today && !it.is_later && case.hours_apart > 48;
            case.noise.retain(|it| !it.is_dated() || is_old(it));
        }
        case
    })
}

impl Case {
    fn logs(&self) -> Logs {
        let mut logs = Logs::default();
        if self.known >= Known::Topology {
            logs.file("topology", Tree::default().ibnetdiscover());
        }
        if self.known >= Known::Routes {
            logs.file("routes", Tree::default().dump_fts());
        }
        self.fault.write(&mut logs, self.has_times, self.most_losses);
        for (noise, step) in self.noise.iter().zip(1..) {
            noise.write(&mut logs, step * self.hours_apart, self.has_times);
        }
        logs
    }

    fn alarms(&self) -> Vec<Incident> {
        let mut incidents = diagnose(&self.logs().inputs());
        incidents.retain(|it| it.severity > Severity::Info);
        incidents
    }

    /// Those of `alarms` that tell of the fault, and not of a piece of noise.
    fn own(&self, alarms: &[Incident]) -> Vec<Incident> {
        let is_own = |seen: &Observation| match self.fault {
            Fault::ManagerLosses { .. } => seen.text.contains("PortInfo"),
            _ => seen.file.as_ref().is_some_and(|file| file.ends_with("job.out")),
        };
        let mut alarms = alarms.to_vec();
        alarms.retain(|it| it.evidence.iter().chain(&it.consequences).any(is_own));
        alarms
    }

    fn is_named_in(&self, alarms: &[Incident]) -> bool {
        suspects(alarms).iter().any(|it| it.contains(&self.fault.part()))
    }

    fn faulty_parts(&self) -> Vec<String> {
        let hosts = self.noise.iter().filter(|it| it.is_fault()).map(|it| host_name(it.host));
        hosts.chain([self.fault.part()]).collect()
    }
}

fn suspects(alarms: &[Incident]) -> Vec<String> {
    alarms.iter().flat_map(|it| &it.suspects).map(ToString::to_string).collect()
}

fn first_causes(alarms: &[Incident]) -> Vec<&str> {
    alarms.iter().map(|it| it.causes[0].id).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn full_evidence_names_the_true_suspect_first_and_no_sound_part(case in cases()) {
        let case = Case { most_losses: usize::MAX, known: Known::Routes, hours_apart: 12, ..case };
        let (alarms, faulty) = (case.alarms(), case.faulty_parts());
        let own = case.own(&alarms);
        let is_first = suspects(&own).first().is_some_and(|it| it.contains(&case.fault.part()));
        prop_assert!(own.len() == 1 && is_first, "{}", outline(&alarms));
        for suspect in suspects(&alarms) {
            let is_faulty = faulty.iter().any(|part| suspect.contains(part));
            prop_assert!(is_faulty, "{suspect} is sound\n{}", outline(&alarms));
        }
    }

    #[test]
    fn noise_keeps_the_cause_and_the_true_suspect_and_adds_no_false_one(case in settled_cases()) {
        let (before, alarms) = (Case { noise: Vec::new(), ..case.clone() }.alarms(), case.alarms());
        let own = case.own(&alarms);
        let both = format!("without noise:\n{}with it:\n{}", outline(&before), outline(&alarms));
        prop_assert!(!before.is_empty());
        prop_assert_eq!(first_causes(&own), first_causes(&before), "{}", both);
        prop_assert!(case.is_named_in(&own) || !case.is_named_in(&before), "{both}");
        // Weak evidence leaves sound parts among the alternatives, even with no noise.
        let allowed = [case.faulty_parts(), suspects(&before)].concat();
        for suspect in suspects(&alarms) {
            let is_allowed = allowed.iter().any(|part| suspect.contains(part));
            prop_assert!(is_allowed, "{suspect} is sound\n{both}");
        }
    }

    #[test]
    fn every_record_counts_in_exactly_one_incident(case in cases()) {
        let logs = case.logs();
        let incidents = diagnose(&logs.inputs());
        let counted: u64 = incidents.iter().map(|it| it.count).sum();
        prop_assert_eq!(counted, logs.records, "{}", outline(&incidents));
    }
}
