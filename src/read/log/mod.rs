//! Logs into records. Inputs are cut into chunks, workers turn chunks into fragments, and the
//! calling thread joins those in order.

mod adapters;
mod assemble;
mod block;
mod chunk;
mod complete;
mod digits;
mod ending;
pub mod follow;
mod fragment;
mod glean;
mod glue;
mod grammar;
mod item;
mod known;
mod litter;
mod matching;
mod net;
mod origin;
mod own_line;
mod parse;
mod plan;
mod progress;
mod prospect;
mod queue;
mod relay;
mod repeats;
mod row;
mod sample;
mod scan;
pub(super) mod secret;
mod shared_file;
mod sieve;
pub mod site_rules;
mod stencil;
#[cfg(test)]
mod tests;
mod told;
mod touching;
mod traceback;
mod worker;

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;
use std::mem::take;
use std::ops::ControlFlow;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use self::assemble::Assembler;
pub use self::assemble::WINDOW_LINES;
use self::chunk::Chunker;
pub use self::chunk::MAX_LINE;
use self::ending::Ending;
use self::fragment::Fragments;
pub use self::item::Item;
use self::known::Recognition;
pub use self::litter::clean;
use self::progress::ProgressWatch;
pub use self::secret::masked;
use self::shared_file::SharedFile;
use self::site_rules::SiteRules;
use self::traceback::Tracebacks;
use self::worker::{Job, Reply, Scanned, Task, Worker};
use crate::model::InputName;
use crate::model::evidence::{Evidence, InputFormat};
use crate::read::tool::Tools;

/// How the work is shared out. It never changes the result.
#[derive(Clone, Copy, Debug)]
pub struct Sharing {
    pub threads: usize,
    pub chunk_bytes: usize,
}

impl Default for Sharing {
    fn default() -> Self {
        // One thread joins the results, and cannot keep up with more than these.
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(16);
        // `tests/it/properties.rs` places records at the border that this size gives.
        Self { threads, chunk_bytes: 256 << 10 }
    }
}

/// Takes the items of all inputs, and may stop the reading.
pub type Sink<'a> = dyn FnMut(&InputName, Item) -> ControlFlow<()> + 'a;

/// How many chunks may wait for each worker thread.
const QUEUED: usize = 3;

enum Pending {
    Chunk(InputName, Receiver<Option<Scanned>>),
    End(InputName),
}

/// Reads one log after another. The work on each overlaps with the reading of the next.
pub struct LogReader<'a> {
    sharing: Sharing,
    sink: &'a mut Sink<'a>,
    jobs: Sender<Job>,
    pending: VecDeque<Pending>,
    spare: Vec<Vec<u8>>,
    spare_fragments: Vec<Fragments>,
    assembler: Assembler,
    tracebacks: Tracebacks,
    progress: ProgressWatch,
    ending: Ending,
    recognition: Recognition,
    /// The last input that has proved to be a log.
    known_input: usize,
    worker: Worker,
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
                    let mut worker = Worker::default();
                    queue.iter().for_each(|job| worker.run(job));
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
                worker: Worker::default(),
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

    /// Lets an event stand for its repeats, which then come out of order.
    pub fn count_repeats(&mut self) {
        self.assembler.count_repeats();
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
                    let last_record = self.assembler.end_input(&mut emit);
                    take(&mut self.ending).fact(last_record).into_iter().for_each(emit);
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
                    let Some(mut scanned) = reply.recv().expect("a worker answers every job")
                    else {
                        continue;
                    };
                    scanned.read_tools(name, &mut self.tools, &self.rules);
                    let Scanned { chunk, home, mut fragments, has_mark, .. } = scanned;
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
                    match home {
                        Some(home) => _ = home.send(chunk.into_buffer()),
                        None => self.spare.push(chunk.into_buffer()),
                    }
                    self.assembler.add_all(&mut fragments, &mut emit);
                    self.spare_fragments.push(fragments);
                    self.recognition.is_log |= has_items;
                    if self.recognition.is_log {
                        self.known_input = input;
                    }
                }
            }
        }
    }

    /// Has one more chunk of the input `name` scanned.
    fn submit(&mut self, name: &InputName, task: impl FnOnce(Reply) -> Task) {
        let (reply, answer) = bounded(1);
        let job = Job {
            input: name.clone(),
            task: task(reply),
            fragments: self.spare_fragments.pop().unwrap_or_default(),
            seeks_mark: self.known_input != self.inputs,
            rules: self.rules.clone(),
        };
        // When the helpers are busy, this thread scans too.
        if let Err(refused) = self.jobs.try_send(job) {
            self.worker.run(refused.into_inner());
        }
        self.pending.push_back(Pending::Chunk(name.clone(), answer));
        self.drain((QUEUED + 1) * self.sharing.threads);
    }

    fn begin(&mut self) -> Chunker {
        self.inputs += 1;
        Chunker::new(self.sharing.chunk_bytes, self.inputs)
    }

    /// Reads `text` to its end, and says why any of it was left out.
    pub fn read(&mut self, name: &InputName, mut text: impl Read) -> Vec<String> {
        let mut chunker = self.begin();
        while !self.is_stopped && !chunker.is_over {
            if let Some(chunk) = chunker.read(&mut text, self.spare.pop().unwrap_or_default()) {
                self.submit(name, |reply| Task::Scan(chunk, reply));
            }
        }
        self.end(name, &chunker)
    }

    /// The same for a large file, which all threads read. `progress` is told of about how many bytes.
    pub fn read_file(
        &mut self,
        name: &InputName,
        file: File,
        progress: &dyn Fn(u64),
    ) -> Vec<String> {
        let (replies, waiting) = unbounded();
        let file = Arc::new(SharedFile::new(file, self.begin(), waiting));
        while !self.is_stopped && !file.is_over() {
            self.submit(name, |reply| {
                replies.send(reply).expect("the file holds the other end");
                Task::ReadAndScan(Arc::clone(&file))
            });
            progress(self.sharing.chunk_bytes as u64);
        }
        self.end(name, &file.chunker())
    }

    fn end(&mut self, name: &InputName, chunker: &Chunker) -> Vec<String> {
        self.pending.push_back(Pending::End(name.clone()));
        self.lines += chunker.lines;
        let evidence = self.tools.evidence();
        evidence.own_lines += chunker.long_reports;
        if chunker.long_reports > 0 {
            evidence.add_input(name, InputFormat::Report);
        } else if chunker.first_long_line.is_some() || chunker.error.is_some() {
            evidence.add_input(name, InputFormat::Unread);
        }
        evidence.log.fingerprints.insert(name.clone(), (chunker.head, chunker.lines));
        let long = |line| {
            format!("line {line} is longer than {} MiB; such lines were skipped", MAX_LINE >> 20)
        };
        let cut = |error| format!("cannot read past line {}: {error}", chunker.lines);
        chunker
            .first_long_line
            .map(long)
            .into_iter()
            .chain(chunker.error.as_ref().map(cut))
            .collect()
    }
}
