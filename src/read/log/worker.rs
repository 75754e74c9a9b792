//! What any thread does with a chunk, before the chunks are joined in their order.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::chunk::Chunk;
use super::fragment::Fragments;
use super::known;
use super::scan::Scanner;
use super::shared_file::SharedFile;
use super::site_rules::SiteRules;
use crate::model::InputName;
use crate::model::evidence::{Evidence, InputFormat};
use crate::read::tool::{Tools, apart};

/// Takes `None` if the block that was read completed no chunk.
pub type Reply = Sender<Option<Scanned>>;

pub enum Task {
    Scan(Chunk, Reply),
    ReadAndScan(Arc<SharedFile<Reply>>),
}

pub struct Job {
    pub input: InputName,
    pub task: Task,
    pub fragments: Fragments,
    /// Whether its input has yet to show a known program.
    pub seeks_mark: bool,
    pub rules: SiteRules,
}

pub struct Scanned {
    pub chunk: Chunk,
    /// Takes the chunk's memory back to the thread that filled it, if that was not the one that joins.
    pub home: Option<Sender<Vec<u8>>>,
    pub fragments: Fragments,
    pub has_mark: bool,
    /// What the tools printed, if that was read along with the scan.
    listings: Option<Box<Evidence>>,
}

pub struct Worker {
    scanner: Scanner,
    spare: (Sender<Vec<u8>>, Receiver<Vec<u8>>),
}

impl Default for Worker {
    fn default() -> Self {
        Self { scanner: Scanner::default(), spare: unbounded() }
    }
}

impl Worker {
    pub fn run(&mut self, job: Job) {
        let Job { input, task, mut fragments, seeks_mark, rules } = job;
        let ((chunk, reply), home) = match task {
            Task::Scan(chunk, reply) => ((Some(chunk), reply), None),
            Task::ReadAndScan(file) => {
                (file.next(self.spare.1.try_recv().unwrap_or_default()), Some(self.spare.0.clone()))
            }
        };
        let scanned = chunk.map(|chunk| {
            let has_mark = seeks_mark && known::has_mark(&chunk);
            self.scanner.scan(&chunk, &mut fragments);
            rules.apply(&chunk, &mut fragments);
            let is_whole = chunk.is_first() && chunk.is_last && chunk.first_line == 1;
            let listings =
                is_whole.then(|| apart::read(&input, chunk.own_text(), &fragments.sightings));
            Scanned { chunk, home, fragments, has_mark, listings: listings.flatten().map(Box::new) }
        });
        // The reader holds the other end until it has the reply.
        let _ = reply.send(scanned);
    }
}

impl Scanned {
    pub fn read_tools(&mut self, input: &InputName, tools: &mut Tools<'_>, rules: &SiteRules) {
        let Self { chunk, fragments, has_mark, listings, .. } = self;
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
