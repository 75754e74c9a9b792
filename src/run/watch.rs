//! What an exporter remembers between its readings. It does not grow with time.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::diagnose::catalog::severity::{is_soon_after_boot, is_usual_at_boot};
use crate::diagnose::world::map::LIVE;
use crate::model::InputName;
use crate::model::event::Event;
use crate::model::evidence::{Evidence, Problem};
use crate::model::fabric::{Fabric, PortState};
use crate::model::host::Host;
use crate::model::time::{Clock, MINUTE, Stamp};
use crate::read::log::Item;
use crate::read::window::Window;
use crate::report::Report;
use crate::report::metrics::{self, Series};

/// A record keeps an incident open for this long.
const OPEN_FOR: i64 = 15 * MINUTE;
/// A counter that rises keeps its incident open for this many readings.
const HOST_READINGS: usize = 20;

pub struct Watch {
    /// The inputs, the facts that logs have given since, and the records that are still open.
    base: Evidence,
    window: Window,
    started: Timestamp,
    /// The latest problem of each followed log, and when it was.
    problems: BTreeMap<String, (Timestamp, Problem)>,
    totals: Series,
    hosts: VecDeque<Host>,
    /// The first scan, which is the baseline, and the last two.
    scans: Vec<Fabric>,
    successes: Series,
    failures: Series,
}

/// `time` in UTC, if it is a time of day. Of an hour that the clocks repeat, it is the later one
/// once that has come.
fn placed(time: Stamp, window: &Window) -> Option<Stamp> {
    let earlier = Some(window.resolve(time)).filter(|it| it.clock == Clock::Utc)?;
    let later =
        window.zone.as_ref().filter(|_| time.clock != Clock::Utc).and_then(|(zone, now)| {
            let shown = zone.to_datetime(Timestamp::from_microsecond(earlier.micros).ok()?);
            let later = Stamp::from(zone.to_ambiguous_timestamp(shown).later().ok()?);
            (later.micros < now.as_microsecond() + MINUTE).then_some(later)
        });
    later.or(Some(earlier))
}

fn is_open(time: Stamp, now: Timestamp) -> bool {
    now.as_microsecond() - time.micros < OPEN_FOR
}

/// Makes `next` remember the adapters and active ports of the reading before it, so that their
/// loss stays an incident until they are back. Virtual functions come and go, and have no PCIe link.
fn carry_over(earlier: Host, next: &mut Host) {
    for device in earlier.devices.into_iter().filter(|device| device.pcie_link.is_some()) {
        let Some(same) = next.devices.iter_mut().find(|it| it.name == device.name) else {
            next.devices.push(device);
            continue;
        };
        for port in device.ports.iter().filter(|port| port.state == Some(PortState::Active)) {
            same.port_mut(port.port).state = port.state;
        }
    }
}

impl Watch {
    /// Unless `window` has a zone, logs are in this host's.
    pub fn new(base: Evidence, mut window: Window, now: Timestamp) -> Self {
        window.zone.get_or_insert_with(|| (TimeZone::system(), now));
        Self {
            base,
            window,
            started: now,
            problems: BTreeMap::new(),
            totals: Series::new(),
            hosts: VecDeque::new(),
            scans: Vec::new(),
            successes: Series::new(),
            failures: Series::new(),
        }
    }

    fn note_event(
        &mut self,
        input: &InputName,
        mut event: Event,
        written: Timestamp,
        now: Timestamp,
    ) {
        *self.totals.entry(metrics::event_labels(&event.signature)).or_default() += 1.0;
        let printed = event.instance.time;
        if printed.is_some_and(is_soon_after_boot) && is_usual_at_boot(&event.signature) {
            return;
        }
        let (window, latest) = (self.window.at(now), Stamp::from(written));
        let time =
            printed.and_then(|time| placed(time, &window)).map_or(latest, |it| it.min(latest));
        event.instance.time = Some(time);
        let mut item = Item::Event(Box::new(event));
        // A log is read from its start, and what it says of last week is not open.
        match (is_open(time, now) && window.admits(&mut item), item) {
            (true, Item::Event(event)) => self.base.log.add(input, *event),
            _ => self.base.out_of_time += 1,
        }
    }

    /// `item` was in its log by `written`, which is its time if it tells none of its own.
    pub fn note(&mut self, input: &InputName, mut item: Item, written: Timestamp, now: Timestamp) {
        if matches!(item, Item::Fact { .. })
            && let Some(time) = item.time_mut()
        {
            *time = self.window.at(now).resolve(*time);
        }
        match item {
            Item::Event(event) => self.note_event(input, *event, written, now),
            Item::Fact { fact, .. } => self.base.log.add_fact(input, fact),
            Item::Relayed(_, item) => self.note(input, *item, written, now),
            Item::Unknown { .. } => {}
        }
    }

    /// Counts as a failure, and as left out for as long as a lost record would have been open.
    pub fn note_problem(&mut self, problem: Problem, now: Timestamp) {
        *self.failures.entry(vec![("work", "logs".to_owned())]).or_default() += 1.0;
        self.problems.insert(problem.file.clone(), (now, problem));
    }

    /// Counts how `work` went, and returns its result.
    pub fn outcome<T, E>(
        &mut self,
        work: &str,
        result: Result<T, E>,
        now: Timestamp,
    ) -> Result<T, E> {
        let labels = vec![("work", work.to_owned())];
        *self.failures.entry(labels.clone()).or_default() += f64::from(u8::from(result.is_err()));
        result.inspect(|_| {
            self.successes.insert(labels, now.as_second() as f64);
        })
    }

    pub fn add_host(&mut self, host: Host) {
        self.hosts.push_back(host);
        if self.hosts.len() > HOST_READINGS
            && let Some(oldest) = self.hosts.pop_front()
        {
            carry_over(oldest, &mut self.hosts[0]);
        }
    }

    pub fn add_scan(&mut self, fabric: Fabric) {
        if self.scans.len() == 3 {
            self.scans.remove(1);
        }
        self.scans.push(fabric);
    }

    pub fn write(&mut self, out: &mut dyn Write, now: Timestamp) -> io::Result<()> {
        let (window, started) = (self.window.at(now), self.started.into());
        self.base.log.settle();
        self.base.log.retain(|tally| {
            let last = tally.span.and_then(|span| placed(span.last, &window));
            is_open(last.unwrap_or(started), now)
        });
        self.problems.retain(|_, (time, _)| is_open((*time).into(), now));
        let mut evidence = self.base.clone();
        evidence.today = Some(TimeZone::system().to_datetime(now).date());
        evidence.problems.extend(self.problems.values().map(|(_, problem)| problem.clone()));
        let ends = self
            .hosts
            .front()
            .filter(|_| self.hosts.len() > 1)
            .into_iter()
            .chain(self.hosts.back());
        evidence.hosts.extend(ends.map(|host| (LIVE.into(), host.clone())));
        evidence.fabrics.extend_from_slice(&self.scans);
        metrics::write_events(out, &self.totals)?;
        metrics::write_state(out, &Report::of(&evidence))?;
        metrics::write_family(
            out,
            "last_success_timestamp_seconds",
            "When each kind of reading last worked.",
            &self.successes,
        )?;
        metrics::write_family(
            out,
            "failures_total",
            "How often each kind of reading has failed.",
            &self.failures,
        )
    }
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;
    use serde_json::{Value, json};

    use super::*;
    use crate::model::host::PcieLink;

    const OPEN: &str = "ibwhy_incidents{severity=\"error\"} 1";

    fn at(time: &str) -> Timestamp {
        time.parse().unwrap()
    }

    fn watch_from(start: Timestamp) -> Watch {
        let paris = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let window = Window { zone: Some((paris, start)), ..Window::default() };
        Watch::new(Evidence::default(), window, start)
    }

    fn completion(status: u8, host: &str, time: Option<&str>) -> Item {
        let event: Value = json!({
            "source": "nccl", "topic": "completion", "kind": "completion_error", "status": status,
            "host": host, "time": time, "line": 1, "text": "",
        });
        Item::Event(serde_json::from_value(event).unwrap())
    }

    fn page(watch: &mut Watch, now: Timestamp) -> String {
        let mut page = Vec::new();
        watch.write(&mut page, now).unwrap();
        String::from_utf8(page).unwrap()
    }

    #[test]
    fn a_storm_of_flushes_is_counted_whole_and_only_time_closes_an_incident() {
        let (start, log) = (at("2026-03-03T10:00Z"), "log".into());
        let mut watch = watch_from(start);
        watch.note(&log, completion(12, "n1", None), start, start);
        let flush = completion(5, "n2", None);
        (0..60_000).for_each(|_| watch.note(&log, flush.clone(), start, start));
        assert_eq!(watch.base.log.groups().len(), 2);
        assert!(page(&mut watch, start + SignedDuration::from_mins(14)).contains(OPEN));
        let later = page(&mut watch, start + SignedDuration::from_mins(16));
        assert!(!later.contains(OPEN) && later.contains("severity=\"info\"} 60000"), "{later}");
        assert_eq!(watch.base.log.records(), 0);
    }

    #[test]
    fn only_a_recent_record_opens_an_incident() {
        let opens = |time, written: &str, now: &str| {
            let mut watch = watch_from(at("2026-01-01T00:00Z"));
            watch.note(&"log".into(), completion(12, "n1", time), at(written), at(now));
            page(&mut watch, at(now)).contains(OPEN)
        };
        let now = "2026-03-03T12:00Z";
        assert!(opens(Some("--03-03T12:55:00"), now, now));
        assert!(!opens(Some("--03-03T03:00:00"), now, now));
        assert!(!opens(Some("2026-03-03T12:00:00"), now, now));
        assert!(opens(None, now, now) && !opens(None, "2026-03-03T02:00Z", now));
        // The clocks go back, and show this time twice.
        for now in ["2026-10-25T00:30Z", "2026-10-25T01:30Z"] {
            assert!(opens(Some("--10-25T02:29:00"), now, now), "{now}");
        }
    }

    #[test]
    fn a_followed_event_line_opens_an_incident() {
        let now = at("2026-03-03T10:00Z");
        let mut watch = watch_from(now);
        let line = Item::Relayed("job.out".into(), Box::new(completion(12, "n1", None)));
        watch.note(&"events".into(), line, now, now);
        assert!(page(&mut watch, now).contains(OPEN));
    }

    #[test]
    fn a_lost_adapter_stays_an_incident_until_it_is_back() {
        let now = at("2026-03-03T10:00Z");
        let host = |adapters: &[&str]| {
            let mut host = Host { name: "n1".into(), is_whole: true, ..Host::default() };
            for name in adapters {
                host.device_mut(name).pcie_link = Some(PcieLink { speed: 32.0, lanes: 16 });
            }
            host
        };
        let mut watch = watch_from(now);
        watch.add_host(host(&["mlx5_0", "mlx5_1"]));
        (0..3 * HOST_READINGS).for_each(|_| watch.add_host(host(&["mlx5_0"])));
        assert!(page(&mut watch, now).contains(OPEN));
        watch.add_host(host(&["mlx5_0", "mlx5_1"]));
        assert!(!page(&mut watch, now).contains(OPEN));
    }
}
