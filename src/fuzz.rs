//! What the fuzzer feeds. Each function must end, without a panic, on any bytes.

use std::io::sink;
use std::ops::ControlFlow;

use bstr::ByteSlice;

use crate::diagnose::flight::stall;
use crate::model::evidence::Evidence;
use crate::model::stored::Entry;
use crate::probe::exchange::{Exchange, Pace};
use crate::probe::simulated::{Quirk, Subnet};
use crate::probe::sweep::{Keys, Sweep};
use crate::read::log::{Item, Sharing};
use crate::read::{Reading, hex};
use crate::report::redact::{Known, Redactor, Syntax};
use crate::report::terminal::is_unprintable;
use crate::report::{self, Report, lookup};
use crate::run::scan::{Plan, scan};
use crate::wire::cqe::ErrorCqe;
use crate::wire::mad::packet::Mad;

fn reading() -> Reading<'static> {
    Reading { sharing: Sharing { threads: 1, chunk_bytes: 16 << 10 }, ..Reading::default() }
}

/// Writes every kind of report, none of which may act on a terminal.
fn report(evidence: &Evidence) {
    let report = Report { is_verbose: true, lists_links: true, ..Report::of(evidence) };
    let counted: u64 = report.incidents.iter().map(|incident| incident.count).sum();
    assert_eq!(counted, evidence.log.records(), "each record is in one incident");
    let mut out = Vec::new();
    report::json::write_report(&mut out, &report).unwrap();
    report::html::write_report(&mut out, &report).unwrap();
    report::metrics::write_report(&mut out, &report).unwrap();
    assert!(!String::from_utf8(out).unwrap().contains(|c| c != '\n' && is_unprintable(c)));
    let mut text = Vec::new();
    report::text::write_report(&mut text, &report).unwrap();
    Redactor::new(b"key", Known::of(&report)).copy(Syntax::Text, &text[..], &mut sink()).unwrap();
}

/// A site file, and after `--next--` the input that it is held against.
pub fn site(bytes: &[u8]) {
    let (file, input) = bytes.split_once_str("--next--").unwrap_or((bytes, b""));
    let Ok(site) = crate::read::site::read("site", file) else { return };
    let reading = Reading { rules: site.rules, ..reading() };
    let evidence = reading.evidence(|walk| _ = walk.stream("input", &mut { input }));
    report(&Evidence { site: site.file, ..evidence });
}

/// Logs, tools' output, snapshots and archives.
pub fn input(bytes: &[u8]) {
    report(&reading().evidence(|walk| _ = walk.stream("input", &mut { bytes })));
    let mut write = |_: &_, item: Item| {
        report::event::write_json(&mut sink(), "input", &item).unwrap();
        report::event::write_text(&mut sink(), "input", &item).unwrap();
        ControlFlow::Continue(())
    };
    reading().items(&mut write, |walk| _ = walk.stream("input", &mut { bytes }));
}

/// The Flight Recorder dumps of one job, with `--next--` between those of each rank and the next.
pub fn flight(bytes: &[u8]) {
    let evidence = reading().evidence(|walk| {
        for (rank, mut dump) in bytes.split_str("--next--").enumerate() {
            let _ = walk.stream(&format!("trace_{rank}"), &mut dump);
        }
    });
    let mut dumps: Vec<_> = evidence.flight_dumps.iter().collect();
    let found = stall(&dumps);
    assert!(found.culprits.is_sorted());
    assert!(found.waiting.iter().all(|rank| !found.culprits.contains(rank)));
    dumps.reverse();
    assert_eq!(stall(&dumps), found, "the order of dumps does not matter");
    report(&evidence);
}

/// A pasted dump of a CQE or a MAD.
pub fn dump(bytes: &[u8]) {
    let pasted = hex::parse(&String::from_utf8_lossy(bytes)).unwrap_or_default();
    for bytes in [bytes, &pasted] {
        let cqe = ErrorCqe::decode(bytes).ok().map(lookup::cqe);
        let mad = Mad::read(bytes).map(|mad| lookup::mad(&mad, true));
        cqe.iter().chain(&mad).for_each(|answer| answer.write_text(&mut sink()).unwrap());
    }
}

/// A scan of a subnet whose replies are spoilt. Each three bytes say how many replies to leave
/// alone, which byte of the next to change or whether to drop or refuse it, and the new value.
pub fn replies(bytes: &[u8]) {
    let mut changes: Vec<[u8; 3]> = bytes.as_chunks().0.iter().rev().copied().collect();
    let mut subnet = Subnet::tree(2).with_registers();
    let baseline = subnet.fabric.clone();
    subnet.quirks = Box::new(move |_, _, data| {
        while let Some([_, offset, value]) = changes.pop_if(|[wait, ..]| *wait < 128) {
            match offset {
                0..128 => data[usize::from(offset)] = value,
                128..192 => return Some(Quirk::Drop),
                192..224 => return Some(Quirk::Refuse(value.into())),
                224.. => return Some(Quirk::Late),
            }
        }
        changes.last_mut()?[0] -= 1;
        None
    });
    let (mut exchange, keys) = (Exchange::new(subnet, Pace::default()), Keys::default());
    let plan = Plan { routes: true, phy: true, ..Plan::default() };
    if let Ok(fabric) = scan(Sweep::new(&mut exchange, &keys, &baseline), &plan, |_| ()) {
        report::stored::write(&mut sink(), "the subnet", Entry::of_fabric(&fabric)).unwrap();
        report(&Evidence { fabrics: vec![baseline, fabric], ..Evidence::default() });
    }
}
