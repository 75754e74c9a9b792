//! Logs into records. The calling thread cuts streams into chunks, workers turn chunks into
//! fragments, and the calling thread joins those in order.

mod adapters;
mod assemble;
mod chunk;
mod complete;
mod ending;
pub mod follow;
mod fragment;
mod glean;
mod glue;
mod grammar;
mod item;
mod known;
mod matching;
mod net;
mod origin;
mod own_line;
mod parse;
mod plan;
mod progress;
mod prospect;
mod relay;
mod row;
mod sample;
mod scan;
pub(super) mod secret;
mod sieve;
pub mod site_rules;
#[cfg(test)]
mod tests;
mod told;
mod touching;
mod traceback;

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::io::Read;
use std::mem::take;
use std::ops::ControlFlow;

use crossbeam_channel::{Receiver, Sender, bounded};
use rustc_hash::FxBuildHasher;

use self::assemble::Assembler;
pub use self::assemble::WINDOW_LINES;
use self::chunk::{Chunk, Chunker};
pub use self::chunk::{MAX_LINE, clean};
use self::ending::Ending;
use self::fragment::Fragments;
pub use self::item::Item;
use self::known::Recognition;
use self::progress::ProgressWatch;
use self::scan::Scanner;
pub use self::secret::masked;
use self::site_rules::SiteRules;
use self::traceback::Tracebacks;
use crate::model::InputName;
use crate::model::evidence::{Evidence, InputFormat};
use crate::read::line::AHEAD;
use crate::read::tool::{Tools, apart};

/// How the work is shared out. It never changes the result.
#[derive(Clone, Copy, Debug)]
pub struct Sharing {
    pub threads: usize,
    pub chunk_bytes: usize,
}

impl Default for Sharing {
    fn default() -> Self {
        // One thread reads for all, and cannot feed more than these.
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(16);
        // `tests/it/properties.rs` places records at the border that this size gives.
        Self { threads, chunk_bytes: 256 << 10 }
    }
}

/// Takes the items of all inputs, and may stop the reading.
pub type Sink<'a> = dyn FnMut(&InputName, Item) -> ControlFlow<()> + 'a;

/// How many chunks may wait for each worker thread.
const QUEUED: usize = 3;

struct Job {
    input: InputName,
    chunk: Chunk,
    fragments: Fragments,
    /// Whether its input has yet to show a known program.
    seeks_mark: bool,
    rules: SiteRules,
    reply: Sender<Scanned>,
}

struct Scanned {
    chunk: Chunk,
    fragments: Fragments,
    has_mark: bool,
    /// What the tools printed, if that was read along with the scan.
    listings: Option<Box<Evidence>>,
}

enum Pending {
    Chunk(InputName, Receiver<Scanned>),
    End(InputName),
}

impl Job {
    fn run(self, scanner: &mut Scanner) {
        let Self { input, chunk, mut fragments, seeks_mark, rules, reply } = self;
        let has_mark = seeks_mark && known::has_mark(&chunk);
        scanner.scan(&chunk, &mut fragments);
        rules.apply(&chunk, &mut fragments);
        let is_whole = chunk.is_first() && chunk.is_last && chunk.first_line == 1;
        let listings =
            is_whole.then(|| apart::read(&input, chunk.own_text(), &fragments.sightings));
        let listings = listings.flatten().map(Box::new);
        // The reader holds the other end until it has the reply.
        let _ = reply.send(Scanned { chunk, fragments, has_mark, listings });
    }
}

impl Scanned {
    fn read_tools(&mut self, input: &InputName, tools: &mut Tools<'_>, rules: &SiteRules) {
        let Self { chunk, fragments, has_mark, listings } = self;
        if chunk.is_first() {
            tools.begin(input);
        }
        if let Some(listings) = listings.take() {
            tools.take(*listings);
            fragments.sightings.clear();
        }
        let hidden =
            tools.read(chunk.text(), chunk.own.clone(), chunk.first_line, &fragments.sightings);
        if !hidden.is_empty() {
            tools.evidence().own_lines += hidden.len() as u64;
            hidden.into_iter().for_each(|line| chunk.blank(line));
            *has_mark = *has_mark && known::has_mark(chunk);
            // A used scanner would leave out the facts that it has already told.
            Scanner::default().scan(chunk, fragments);
            rules.apply(chunk, fragments);
        }
        tools.evidence().own_lines += fragments.own_lines;
        if fragments.own_lines > 0 {
            tools.recognise(InputFormat::Report);
        }
    }
}

/// Reads one log after another. The work on each overlaps with the reading of the next.
pub struct LogReader<'a> {
    sharing: Sharing,
    sink: &'a mut Sink<'a>,
    jobs: Sender<Job>,
    pending: VecDeque<Pending>,
    spare: Vec<Chunk>,
    spare_fragments: Vec<Fragments>,
    assembler: Assembler,
    tracebacks: Tracebacks,
    progress: ProgressWatch,
    ending: Ending,
    recognition: Recognition,
    /// The last input that has proved to be a log.
    known_input: usize,
    scanner: Scanner,
    tools: Tools<'a>,
    pub rules: SiteRules,
    pub inputs: usize,
    is_stopped: bool,
    pub lines: u64,
}

impl<'a> LogReader<'a> {
    /// Lets `feed` give logs to a reader, whose items go to `sink`. What tools printed amid them
    /// goes to `evidence`.
    pub fn scope<T>(
        sharing: Sharing,
        sink: &'a mut Sink<'a>,
        evidence: &'a mut Evidence,
        feed: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let helpers = sharing.threads.saturating_sub(1);
        let (jobs, queue) = bounded::<Job>(QUEUED * helpers);
        std::thread::scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|| {
                    let mut scanner = Scanner::default();
                    queue.iter().for_each(|job| job.run(&mut scanner));
                });
            }
            let mut reader = Self {
                sharing,
                sink,
                jobs,
                pending: VecDeque::new(),
                spare: Vec::new(),
                spare_fragments: Vec::new(),
                assembler: Assembler::default(),
                tracebacks: Tracebacks::default(),
                progress: ProgressWatch::default(),
                ending: Ending::default(),
                recognition: Recognition::default(),
                known_input: 0,
                scanner: Scanner::default(),
                tools: Tools::new(evidence),
                rules: SiteRules::default(),
                inputs: 0,
                is_stopped: false,
                lines: 0,
            };
            let result = feed(&mut reader);
            reader.drain(0);
            result
        })
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    fn drain(&mut self, keep: usize) {
        // A chunk that is done is taken at once, so that its memory is used again while cached.
        let is_ready =
            |pending: &Pending| !matches!(pending, Pending::Chunk(_, reply) if reply.is_empty());
        while (self.pending.len() > keep || self.pending.front().is_some_and(is_ready))
            && let Some(pending) = self.pending.pop_front()
        {
            let (Pending::Chunk(name, _) | Pending::End(name)) = &pending;
            let mut has_items = false;
            let mut emit = |item| {
                has_items |= !matches!(item, Item::Unknown { .. });
                self.is_stopped = self.is_stopped
                    || match item {
                        Item::Relayed(name, item) => (self.sink)(&name, *item),
                        item => (self.sink)(name, item),
                    }
                    .is_break();
            };
            match &pending {
                Pending::End(_) => {
                    take(&mut self.assembler).flush(&mut |item| {
                        self.ending.see_item(&item);
                        emit(item);
                    });
                    take(&mut self.ending).fact().into_iter().for_each(emit);
                    (self.tracebacks, self.progress) = Default::default();
                    let Recognition { is_log, has_text, .. } = take(&mut self.recognition);
                    self.tools.recognise(match is_log || has_items {
                        true => InputFormat::Log,
                        false if has_text => InputFormat::Unknown,
                        false => InputFormat::Empty,
                    });
                    self.tools.finish();
                }
                Pending::Chunk(_, reply) => {
                    let mut scanned = reply.recv().expect("a worker answers every job");
                    scanned.read_tools(name, &mut self.tools, &self.rules);
                    let Scanned { chunk, mut fragments, has_mark, .. } = scanned;
                    for (line, list) in fragments.adapters.drain(..) {
                        self.tools.evidence().job_adapters.add(name, line, list);
                    }
                    self.recognition.is_log |= has_mark;
                    self.recognition.see(&chunk);
                    let input = chunk.input;
                    self.tracebacks.read(&chunk, &mut fragments);
                    self.progress.read(&chunk, &mut fragments);
                    if chunk.is_last {
                        self.ending.see_chunk(&chunk);
                    }
                    self.spare.push(chunk);
                    self.assembler.add_all(&mut fragments, &mut |item| {
                        self.ending.see_item(&item);
                        emit(item);
                    });
                    self.spare_fragments.push(fragments);
                    self.recognition.is_log |= has_items;
                    if self.recognition.is_log {
                        self.known_input = input;
                    }
                }
            }
        }
    }

    /// Reads `text` to its end, and says why any of it was left out.
    pub fn read(&mut self, name: &InputName, text: impl Read) -> Vec<String> {
        self.inputs += 1;
        let mut chunker = Chunker::new(text, self.sharing.chunk_bytes);
        let mut head = 0;
        while !self.is_stopped
            && let Some(mut chunk) = chunker.next(&mut self.spare)
        {
            if chunk.is_first() {
                head = FxBuildHasher.hash_one(&chunk.text()[..chunk.text().len().min(AHEAD)]);
            }
            (chunk.input, chunk.is_last) = (self.inputs, chunker.is_over);
            let (reply, answer) = bounded(1);
            let fragments = self.spare_fragments.pop().unwrap_or_default();
            let (seeks_mark, rules) = (self.known_input != self.inputs, self.rules.clone());
            let job = Job { input: name.clone(), chunk, fragments, seeks_mark, rules, reply };
            // When the helpers are busy, this thread scans too, while the chunk is in its cache.
            if let Err(refused) = self.jobs.try_send(job) {
                refused.into_inner().run(&mut self.scanner);
            }
            self.pending.push_back(Pending::Chunk(name.clone(), answer));
            self.drain((QUEUED + 2) * self.sharing.threads);
        }
        self.pending.push_back(Pending::End(name.clone()));
        self.lines += chunker.lines;
        let evidence = self.tools.evidence();
        evidence.own_lines += chunker.long_reports;
        if chunker.long_reports > 0 {
            evidence.add_input(name, InputFormat::Report);
        } else if chunker.first_long_line.is_some() || chunker.error.is_some() {
            evidence.add_input(name, InputFormat::Unread);
        }
        evidence.log.fingerprints.insert(name.clone(), (head, chunker.lines));
        let long = |line| {
            format!("line {line} is longer than {} MiB; such lines were skipped", MAX_LINE >> 20)
        };
        let cut = |error| format!("cannot read past line {}: {error}", chunker.lines);
        chunker.first_long_line.map(long).into_iter().chain(chunker.error.map(cut)).collect()
    }
}
