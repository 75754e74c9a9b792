//! What was seen at an Ethernet port, in words and as a symptom.

use crate::diagnose::catalog::cost::FITS;
use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::catalog::tag::{Tag, Tags};
use crate::diagnose::counters::{self, Badness};
use crate::diagnose::observe::endpoint;
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::component::HostId;
use crate::diagnose::world::ethernet::{Moved, Network, Port, Source};
use crate::diagnose::world::map::LIVE;
use crate::model::incident::{Observation, Severity};
use crate::model::time::Span;

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub world: &'a World<'a>,
    pub network: &'a Network<'a>,
}

pub fn line(text: String, source: Option<Source<'_>>) -> Observation {
    let file = source.map(|it| it.input).filter(|input| *input != LIVE);
    Observation { text, file: file.map(str::to_owned), line: None }
}

impl<'a> Scene<'a> {
    pub fn of(world: &'a World<'a>) -> Self {
        Self { world, network: &world.map.ethernet }
    }

    /// The port within a sentence.
    pub fn place(self, port: &Port<'_>) -> String {
        let is_alone = self.network.nodes.len() == 1 && !self.network.is_on_switch(port);
        match (is_alone, port.name.starts_with('(')) {
            (true, true) => "an unnamed port".to_owned(),
            (true, false) => port.name.to_string(),
            (false, _) => self.network.end(port).to_string(),
        }
    }

    pub fn counter(self, port: &Port<'_>, moved: &Moved<'_>) -> Observation {
        let text = counters::in_words(
            &moved.name(),
            moved.count.value,
            moved.rise,
            &self.place(port),
            moved.seconds,
        );
        line(text, Some(moved.source))
    }

    /// A reading of `port`, with the counters that show it.
    pub fn reading(self, port: &Port<'a>, counts: &[Moved<'a>]) -> Reading<'a> {
        let last = port.readings.last().map(|it| it.source);
        let taken =
            counts.first().map(|it| it.source).or(last).and_then(|it| Some((it.taken?, it.input)));
        Reading {
            lines: counts.iter().map(|it| self.counter(port, it)).collect(),
            count: 1,
            port: port.id,
            badness: counts
                .iter()
                .map(|it| Badness::of_amount(it.amount(), it.rise.is_some()))
                .max(),
            taken: taken.map(|(time, input)| self.world.timeline.period(Span::at(time), input)),
            ..Reading::default()
        }
    }

    /// The same, with a line of its own first.
    pub fn told(self, port: &Port<'a>, text: String, counts: &[Moved<'a>]) -> Reading<'a> {
        let mut reading = self.reading(port, counts);
        reading.lines.insert(0, text.into());
        reading
    }

    pub fn at_host(self, port: &'a Port<'a>) -> Site<'a> {
        let host = HostId::Named(&self.network.node_with(port).name);
        let device = port.device.or(Some(&port.name)).filter(|it| !it.starts_with('('));
        Site::At(endpoint::on_ethernet(self.world, host, device))
    }

    /// The cable of `port`, as far as it is known.
    pub fn site(self, port: &'a Port<'a>) -> Site<'a> {
        match port.id.and_then(|id| self.world.cable_at(id)) {
            Some(cable) => Site::Among(vec![(cable, FITS)]),
            None => self.at_host(port),
        }
    }

    pub fn symptom(
        self,
        kind: Kind,
        site: Site<'a>,
        severity: Severity,
        reading: Reading<'a>,
    ) -> Symptom<'a> {
        let mut tags = Tags::default();
        tags.set(Tag::Ethernet, true);
        Symptom { tags, ..Symptom::measured(kind, site, severity, reading) }
    }

    /// A reading that shows a fault at `port`.
    pub fn faulty(self, kind: Kind, port: &'a Port<'a>, reading: Reading<'a>) -> Symptom<'a> {
        let signs = if port.far.is_some() { 2 } else { 1 };
        Symptom { signs, ..self.symptom(kind, self.site(port), Severity::Warning, reading) }
    }

    /// A reading that shows no fault at `port`, and belongs to one that others show.
    pub fn incidental(
        self,
        kind: Kind,
        severity: Severity,
        port: &'a Port<'a>,
        reading: Reading<'a>,
    ) -> Symptom<'a> {
        Symptom {
            tolerance: Some(2.0 * FITS),
            signs: 0,
            ..self.symptom(kind, self.site(port), severity, reading)
        }
    }

    /// A reading that names no part.
    pub fn unplaced(self, kind: Kind, severity: Severity, reading: Reading<'a>) -> Symptom<'a> {
        self.symptom(kind, Site::Unplaced, severity, reading)
    }
}
