use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::kind::Kind;
use super::*;
use crate::model::event::{Completion, Detail, Failure, Signature};
use crate::model::fact::Claim;
use crate::model::source::Source;
use crate::model::time::{Clock, DAY, HOUR, MINUTE, Stamp};
use crate::model::topic::Topic;
use crate::wire::adapter::LinkLayer;
use crate::wire::async_event::AsyncEvent;
use crate::wire::id::Guid;
use crate::wire::status::WcStatus;

/// Small, so that many overflows take little time.
const LIMIT: usize = 1000;
const TODAY: i64 = 20_000 * DAY + 10 * HOUR;

fn stamp(micros: i64) -> Stamp {
    Stamp { clock: Clock::Local, micros }
}

fn event(topic: Topic, detail: Detail, host: usize, time: Option<i64>) -> Event {
    let signature = Signature {
        source: Source::Nccl,
        topic,
        detail,
        host: Some(format!("node{host}").into()),
        device: Some("mlx5_0".into()),
        family: None,
        port: None,
        peer: None,
    };
    Event { signature, instance: Instance { time: time.map(stamp), ..Instance::default() } }
}

fn completion(status: WcStatus, host: usize, peer: usize, time: Option<i64>) -> Event {
    let detail = Completion { status: Some(status), ..Completion::default() };
    let mut event = event(Topic::Completion, Detail::CompletionError(detail), host, time);
    event.signature.peer = Some(format!("node{peer}").into());
    event
}

fn timeout(host: usize, peer: usize, time: Option<i64>) -> Event {
    completion(WcStatus::RETRY_EXCEEDED, host, peer, time)
}

fn rnr(host: usize, time: i64) -> Event {
    let detail = Completion { status: Some(WcStatus::RNR_RETRY_EXCEEDED), ..Completion::default() };
    event(Topic::IpoibConnected, Detail::CompletionError(detail), host, Some(time))
}

fn xid(code: u32, host: usize, time: i64) -> Event {
    let detail = Failure { code: Some(code), ..Failure::default() };
    event(Topic::GpuXid, Detail::HostEvent(detail), host, Some(time))
}

fn all_pairs(status: WcStatus, hosts: usize, time: Option<i64>) -> impl Iterator<Item = Event> {
    (0..hosts * hosts).map(move |n| completion(status, n / hosts, n % hosts, time))
}

#[derive(Clone, Debug, Default)]
struct Input {
    name: String,
    facts: Vec<Fact>,
    events: Vec<Event>,
}

fn input(name: &str, events: impl IntoIterator<Item = Event>) -> Input {
    Input { name: name.into(), facts: Vec::new(), events: events.into_iter().collect() }
}

fn summary<'a>(inputs: impl IntoIterator<Item = &'a Input>) -> LogEvidence {
    let mut log = LogEvidence {
        limit: Limit { groups: LIMIT, left: 0 },
        facts: Facts::with_limit(LIMIT),
        ..LogEvidence::default()
    };
    for input in inputs {
        let name = input.name.as_str().into();
        input.facts.iter().for_each(|fact| log.add_fact(&name, fact.clone()));
        for (line, mut event) in (1..).zip(input.events.iter().cloned()) {
            event.instance.line = line;
            log.add(&name, event);
            assert!(log.groups.len() <= LIMIT);
        }
        assert!(log.facts.iter().len() <= LIMIT);
    }
    log.settle();
    log
}

fn groups_of<'a>(log: &'a LogEvidence, name: &str) -> Vec<(&'a Key, &'a Tally)> {
    log.groups().into_iter().filter(|(key, _)| key.input.as_deref() == Some(name)).collect()
}

fn todays_failure(time: Option<i64>) -> Input {
    input("today", (1..9).map(|host| timeout(host, 0, time)).chain([xid(79, 0, TODAY)]))
}

fn routine_month(hosts: usize) -> Input {
    let days = (0..30).flat_map(|day| (0..hosts).map(move |host| rnr(host, TODAY - day * DAY)));
    input("syslog", days)
}

#[test]
fn todays_error_keeps_its_detail_beside_each_kind_of_noise() {
    let noises = [
        input("flushes", all_pairs(WcStatus::FLUSHED, 60, Some(TODAY))),
        input("an hour ago", all_pairs(WcStatus::RETRY_EXCEEDED, 60, Some(TODAY - HOUR))),
        input("untimed", all_pairs(WcStatus::RETRY_EXCEEDED, 60, None)),
        input("other status", all_pairs(WcStatus::RNR_RETRY_EXCEEDED, 60, Some(TODAY))),
        input("other Xids", (0..3000).map(|host| xid(13, host, TODAY))),
        routine_month(100),
    ];
    for today in [todays_failure(Some(TODAY)), todays_failure(None)] {
        let alone = summary([&today]);
        let each = noises.iter().map(|noise| summary([noise, &today]));
        for log in each.chain([summary([&today].into_iter().chain(&noises))]) {
            assert!(!log.omissions().is_empty());
            assert_eq!(groups_of(&log, "today"), alone.groups());
        }
    }
}

#[test]
fn nothing_is_shed_up_to_the_limit() {
    let log = summary([&input("job", (0..LIMIT).map(|host| timeout(host, 0, None)))]);
    assert_eq!((log.groups().len(), log.omissions()), (LIMIT, vec![]));
}

#[test]
fn routine_records_give_way_before_errors_do() {
    let errors = input("job", all_pairs(WcStatus::RETRY_EXCEEDED, 26, Some(TODAY)));
    let flushes = input("flushes", all_pairs(WcStatus::FLUSHED, 20, Some(TODAY)));
    assert_eq!(groups_of(&summary([&errors, &flushes]), "job"), summary([&errors]).groups());
}

#[test]
fn repeats_lose_their_minutes_before_their_peers() {
    let minutes = (0..6000).map(|n| timeout(n % 5, 9, Some(TODAY - n as i64 * MINUTE)));
    let log = summary([&input("job", minutes)]);
    assert!(log.groups().iter().all(|(key, _)| key.signature.peer.is_some()));
    let span = log.groups().iter().fold(None, |span, (_, tally)| Span::union(span, tally.span));
    assert_eq!(span, Some(Span { first: stamp(TODAY - 5999 * MINUTE), last: stamp(TODAY) }));
}

#[test]
fn a_large_job_keeps_a_fair_sample_of_pairs_and_every_hosts_count() {
    let hosts = 100;
    let log = summary([&input("job", all_pairs(WcStatus::RETRY_EXCEEDED, hosts, Some(TODAY)))]);
    let mut counts = BTreeMap::new();
    let (mut reporters, mut peers) = (BTreeSet::new(), BTreeSet::new());
    for (key, tally) in log.groups() {
        *counts.entry(&key.signature.host).or_insert(0) += tally.count;
        if let Some(peer) = &key.signature.peer {
            reporters.insert(&key.signature.host);
            peers.insert(peer);
        }
    }
    assert_eq!(counts.into_values().collect::<Vec<_>>(), vec![hosts as u64; hosts]);
    // Of 400 pairs drawn at random, a given host is in none with a chance of 2%.
    assert!(reporters.len() > 90 && peers.len() > 90, "{reporters:?} {peers:?}");
    assert_eq!(
        log.omissions()[0].text,
        "10,000 completion errors were too varied to keep whole. Counted 400 with both ends, \
         but without free text or lesser codes; 9,600 without a peer or route."
    );
}

#[test]
fn a_job_with_an_untimed_file_for_each_host_keeps_a_sample_too() {
    let file = |host| input(&format!("{host}.out"), (0..20).map(|peer| timeout(host, peer, None)));
    let log = summary(&(0..300).map(file).collect::<Vec<_>>());
    let whole = log.groups().iter().filter(|(key, _)| key.signature.peer.is_some()).count();
    assert!(whole > LIMIT / 4 && log.records() == 6000, "{whole}");
}

#[test]
fn an_xid_keeps_its_number_to_the_last() {
    let log = summary([&input("syslog", (0..3000).map(|host| xid(79, host, TODAY)))]);
    assert!(log.groups().iter().any(|(key, _)| key.loss >= Loss::Host));
    assert!(log.groups().iter().all(|(key, _)| key.signature.failure().unwrap().code == Some(79)));
}

#[test]
fn a_flood_is_one_group_while_there_is_room() {
    let log = summary([&input("syslog", vec![rnr(7, TODAY); 150])]);
    let groups: Vec<_> = log.groups().iter().map(|(key, it)| (key.is_flood, it.count)).collect();
    assert_eq!(groups, [(true, 150)]);
}

#[test]
fn a_flood_outlasts_routine_records_and_they_make_none() {
    let mut syslog = routine_month(200);
    syslog.events.extend(vec![rnr(7, TODAY + MINUTE); 150]);
    let log = summary([&syslog]);
    assert!(log.groups().iter().any(|(key, tally)| !key.is_flood && tally.count > 150));
    let floods = log.groups().into_iter().filter(|(key, _)| key.is_flood);
    let floods: Vec<_> = floods.map(|(key, it)| (key.signature.host.as_deref(), it.span)).collect();
    assert_eq!(floods, [(Some("node7"), Some(Span::at(stamp(TODAY + MINUTE))))]);
}

#[test]
fn async_events_that_tell_of_a_change_are_routine() {
    let priority = |name| {
        let detail = Detail::AsyncEvent { event: Some(AsyncEvent::named(name).unwrap()) };
        Priority::of(&event(Topic::Async, detail, 0, None).signature)
    };
    assert_eq!(["port active", "client reregistration"].map(priority), [Priority::Routine; 2]);
    assert_eq!(["port error", "local catastrophic error"].map(priority), [Priority::Error; 2]);
}

#[test]
fn new_records_keep_their_detail_once_a_storm_has_expired() {
    let mut log = summary([&input("old", all_pairs(WcStatus::RETRY_EXCEEDED, 60, Some(TODAY)))]);
    log.retain(|_| false);
    log.add(&"new".into(), timeout(1, 2, Some(TODAY)));
    assert_eq!(log.groups()[0].0.loss, Loss::Nothing);
}

fn job(name: &str, hosts: std::ops::Range<usize>, start: i64, has_failed: bool) -> Input {
    let facts = hosts.flat_map(|host| {
        let claims = [
            Claim::Address { address: format!("10.0.0.{host}").into() },
            Claim::Uses { link_layer: LinkLayer::InfiniBand },
            Claim::JobStart { time: stamp(start) },
        ];
        claims.map(|claim| Fact { host: Some(format!("node{host}").into()), claim })
    });
    let failure = has_failed.then(|| timeout(1, 0, Some(start + HOUR)));
    Input { facts: facts.collect(), ..input(name, failure) }
}

#[test]
fn what_a_diagnosis_needs_outlasts_other_jobs() {
    let today = job("today", 500..560, TODAY, true);
    let claims =
        [Claim::SmPort { guid: Guid(1) }, Claim::DriverStart { time: stamp(TODAY - 90 * DAY) }];
    let facts = claims.map(|claim| Fact { host: Some("sm".into()), claim }).to_vec();
    let setup = Input { facts, ..input("setup", []) };
    // Healthy jobs that are newer, and failed ones that are older.
    for (step, has_failed) in [(HOUR, false), (-DAY, true)] {
        let others: Vec<_> =
            (1..60).map(|n| job(&format!("job{n}"), 0..50, TODAY + n * step, has_failed)).collect();
        let log = summary([&today, &setup].into_iter().chain(&others));
        let of = |name: &str| log.facts.iter().filter(|(_, input)| &**input == name).count();
        assert_eq!((of("today"), of("setup")), (today.facts.len(), 2));
        let addresses = log.facts.iter().filter(|it| matches!(it.0.claim, Claim::Address { .. }));
        assert_eq!(addresses.map(|(fact, _)| fact).collect::<BTreeSet<_>>().len(), 110);
        let given = 59 * 150 + 182;
        assert_eq!(log.omissions()[0].count, given - log.facts.iter().len() as u64);
    }
}

/// Facts and records of one kind, over some hosts, peers and minutes.
fn any_input() -> impl Strategy<Value = Input> {
    let ends = (1..400_usize, 1..40_usize);
    let times = (0..4_i64, prop::sample::select(vec![0, 1, 7, 600]), 0..5);
    (0..5, 0..1500_usize, ends, times).prop_map(
        |(kind, count, (hosts, peers), (day, step, clock))| {
            let start = TODAY - day * DAY;
            let events = (0..count).map(|n| {
                let (host, peer) = (n % hosts, n / hosts % peers);
                let time = start + n as i64 * step * MINUTE;
                let mut event = match kind {
                    0 => completion(WcStatus::FLUSHED, host, peer, Some(time)),
                    1 => rnr(host * (n % 2), time),
                    2 => xid(78 + n as u32 % 2, host, time),
                    _ => timeout(host, peer, Some(time)),
                };
                match clock {
                    0 => event.instance.time = None,
                    1 => event.instance.time = Some(Stamp { clock: Clock::Uptime, micros: time }),
                    _ => {}
                }
                event
            });
            Input { events: events.collect(), ..job("", peers..peers + hosts, start, false) }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn counts_are_exact_and_the_order_of_inputs_does_not_matter(
        mut inputs in prop::collection::vec(any_input(), 2..9),
        turn in 1..8_usize,
    ) {
        let mut counts: FxHashMap<Kind, u64> = FxHashMap::default();
        for (index, input) in inputs.iter_mut().enumerate() {
            input.name = format!("input{index}");
            for event in &input.events {
                *counts.entry(Kind::of(&event.signature)).or_default() += 1;
            }
        }
        let log = summary(&inputs);
        let mut counted: FxHashMap<Kind, u64> = FxHashMap::default();
        for (key, tally) in log.groups() {
            *counted.entry(Kind::of(&key.signature)).or_default() += tally.count;
        }
        prop_assert_eq!(counted, counts);
        let turned = inputs.iter().cycle().skip(turn).take(inputs.len());
        for other in [summary(inputs.iter().rev()), summary(turned)] {
            prop_assert!(log.groups() == other.groups());
            prop_assert!(log.facts.iter().eq(&other.facts));
            prop_assert_eq!(log.omissions(), other.omissions());
        }
    }
}
