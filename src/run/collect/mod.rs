//! One host's evidence as a bundle: snapshots, then logs, all as lines of text.

mod log;
mod opensm;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use self::log::Log;
use crate::model::InputName;
use crate::model::evidence::{Evidence, Problem};
use crate::model::fabric::Fabric;
use crate::model::host::Host;
use crate::model::stored::{Container, Entry};
use crate::read::log::Item;
use crate::report::event;
use crate::report::redact::Known;
use crate::report::stored::{write, write_entry};

/// This much of the end of a log and its rotations is kept whole, whatever it says.
const TAIL_BYTES: u64 = 32 << 20;

/// What has been found and read, and is yet to be written.
pub struct Bundle {
    pub host: Host,
    /// The files that it is made from.
    pub sources: Vec<PathBuf>,
    /// The logs and dumps that could not be read whole.
    pub problems: Vec<Problem>,
    fabrics: Vec<Fabric>,
    logs: Vec<Log>,
}

impl Bundle {
    pub fn of(host: Host) -> Self {
        let (sources, problems, fabrics, logs) = Default::default();
        Self { host, sources, problems, fabrics, logs }
    }

    pub fn add_log(&mut self, name: &str, text: Vec<u8>) {
        self.add_rotations([Log::survey(name, io::Cursor::new(text))]);
    }

    pub fn add_log_file(&mut self, name: &str, file: File) {
        self.add_rotations([Log::survey(name, file)]);
    }

    /// Adds one log, whose newest part comes first.
    fn add_rotations(&mut self, rotations: impl IntoIterator<Item = Log>) {
        let (position, mut tail_bytes) = (self.logs.len(), TAIL_BYTES);
        for mut log in rotations {
            self.problems.append(&mut log.problems);
            // While logrotate compresses a file, or after it was stopped, both forms are there.
            if !self.logs.iter().any(|known| known.has_text_of(&log)) {
                tail_bytes -= log.keep_tail(tail_bytes);
                self.logs.insert(position, log);
            }
        }
    }

    /// Adds what OpenSM left in `folder`, and says whether there was any.
    pub fn add_opensm(&mut self, folder: &Path) -> bool {
        let found = opensm::list(folder, &mut self.problems);
        let has_any = !found.logs.is_empty() || !found.dumps.is_empty();
        for paths in found.logs.into_values() {
            let mut rotations = Vec::new();
            for path in paths {
                match File::open(&path) {
                    Ok(file) => rotations.push(Log::survey(&path.display().to_string(), file)),
                    Err(error) => self.problems.push(Problem::new(path.display(), error)),
                }
                self.sources.push(path);
            }
            self.add_rotations(rotations);
        }
        let dumps = crate::read_paths(&found.dumps);
        self.problems.extend(dumps.problems);
        self.fabrics.extend(dumps.fabrics);
        self.sources.extend(found.dumps);
        has_any
    }

    fn write_readings(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.host.unread.extend(self.problems.iter().map(Problem::to_string));
        let begin = Entry::Begin { of: self.host.name.clone(), kind: Some(Container::Bundle) };
        write_entry(out, begin)?;
        Entry::of_host(&self.host).try_for_each(|entry| write_entry(out, entry))?;
        for fabric in &self.fabrics {
            write(out, &fabric.input, Entry::of_fabric(fabric))?;
        }
        Ok(())
    }

    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.write_readings(out)?;
        for log in self.logs {
            write_entry(out, Entry::Log(log.name.clone()))?;
            log.write(out)?;
        }
        write_entry(out, Entry::End {})
    }

    /// The same with event lines for its logs, whose other lines may name anything. Returns the
    /// names in what it wrote.
    pub fn write_records(mut self, out: &mut dyn Write) -> io::Result<Known> {
        self.write_readings(out)?;
        let (mut known, name) = (Known::default(), self.host.name.clone());
        let hosts = vec![(InputName::default(), self.host)];
        known.evidence(&Evidence { hosts, fabrics: self.fabrics, ..Evidence::default() });
        for log in self.logs {
            write_entry(out, Entry::Log(log.name.clone()))?;
            let file = format!("{name}: {}", log.name);
            log.read(|mut item| {
                known.item(&item);
                if let Item::Event(event) = &mut item {
                    event.signature.host.get_or_insert_with(|| name.as_str().into());
                }
                event::write_json(out, &file, &item)
            })?;
        }
        write_entry(out, Entry::End {})?;
        Ok(known)
    }
}
