//! `ibwhy decode`.

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, bail};

use super::Outcome;
use super::output::{self, FormatArg};
use crate::read::hex;
use crate::report::lookup::{self, Answer};
use crate::wire::async_event::AsyncEvent;
use crate::wire::counter::Counter;
use crate::wire::cqe::ErrorCqe;
use crate::wire::mad::attribute::Attribute;
use crate::wire::mad::codes::{AttrId, MadStatus, MgmtClass};
use crate::wire::mad::packet::{HEADER_BYTES, MAD_BYTES, Mad};
use crate::wire::number;
use crate::wire::opensm::Trap;
use crate::wire::status::WcStatus;
use crate::wire::xid::Xid;

/// No dump of one CQE or MAD is longer, with all its prefixes.
const MAX_PASTE: u64 = 1 << 16;

/// Look up one code, name or hex dump
#[derive(clap::Args)]
#[command(
    after_help = "Numbers are decimal, or hex after 0x.\n\nExamples:\n  ibwhy decode status 12\n  ibwhy decode cqe 00000000 00008813 080361b3 1ea142d3\n  ibwhy decode attribute 0xff90"
)]
pub struct Args {
    #[command(subcommand)]
    what: What,
    #[command(flatten)]
    format: FormatArg,
}

#[derive(clap::Args)]
struct Words {
    #[arg(value_name = "VALUE", required = true)]
    words: Vec<String>,
}

#[derive(clap::Args)]
struct Dump {
    /// Hex as a log has it; with none, standard input
    #[arg(value_name = "HEX")]
    words: Vec<String>,
}

#[derive(clap::Subcommand)]
enum What {
    /// An error CQE of mlx5 (whole, or its last row), mlx4 or mthca
    Cqe(Dump),
    /// A work-completion status by number or name; also the name of an async event or MAD status
    Status(Words),
    /// An async event by number or name
    Event(Words),
    /// The vendor error of a failed completion
    VendorError(Words),
    /// A management datagram
    Mad {
        #[command(flatten)]
        dump: Dump,
        /// The dump is only the data of this attribute, as after "mad data" in ibwarn's output
        #[arg(long)]
        attribute: Option<String>,
    },
    /// The status of a management datagram, by number or name
    MadStatus(Words),
    /// A management attribute by number or name
    Attribute(Words),
    /// A port or adapter counter, in any tool's spelling
    Counter(Words),
    /// The hex code after ERR in OpenSM's log
    SmError(Words),
    /// A trap's number
    Trap(Words),
    /// The number of an Xid, as NVIDIA's driver logs it
    Xid(Words),
}

impl Dump {
    fn bytes(&self) -> anyhow::Result<Vec<u8>> {
        if !self.words.is_empty() && self.words != ["-"] {
            return Ok(hex::parse(&self.words.join(" "))?);
        } else if io::stdin().is_terminal() {
            eprintln!("Paste the dump, then press Ctrl-D.");
        }
        let mut pasted = Vec::new();
        encoding_rs_io::DecodeReaderBytes::new(io::stdin())
            .take(MAX_PASTE + 1)
            .read_to_end(&mut pasted)?;
        if pasted.len() as u64 > MAX_PASTE {
            bail!(
                "more than {} KiB is no single dump\nFor a whole log, use ibwhy events.",
                MAX_PASTE >> 10
            );
        }
        Ok(hex::parse(&String::from_utf8_lossy(&pasted))?)
    }
}

impl Words {
    /// Looks up the words as one name or, failing that, each by itself.
    fn look_up(
        &self,
        noun: &str,
        find: impl Fn(&str) -> Option<Answer>,
    ) -> anyhow::Result<Vec<Answer>> {
        let each = |word: &String| find(word).with_context(|| format!("'{word}' is no {noun}"));
        find(&self.words.join(" "))
            .map_or_else(|| self.words.iter().map(each).collect(), |answer| Ok(vec![answer]))
    }
}

fn status(text: &str) -> Option<Answer> {
    let event = || AsyncEvent::named(text).map(lookup::async_event);
    let of_mad = || MadStatus::named(text).map(lookup::mad_status);
    WcStatus::parse(text).map(lookup::status).or_else(event).or_else(of_mad)
}

/// The attribute that `text` names or numbers. A bare number is taken for an SMP's.
pub fn attribute(text: &str) -> Option<(AttrId, Option<&'static Attribute>)> {
    match number::parse(text).map(AttrId) {
        Some(id) => Some((id, Attribute::find(MgmtClass::SUBNET, id))),
        None => Attribute::named(text).map(|known| (known.id, Some(known))),
    }
}

fn mad(dump: &Dump, name: Option<&str>) -> anyhow::Result<Answer> {
    let bytes = dump.bytes()?;
    if let Some(name) = name {
        let (_, known) = attribute(name).with_context(|| format!("'{name}' is no attribute"))?;
        return Ok(lookup::with_fields(Answer::default(), known, &bytes));
    }
    // Every MAD starts with its base version: 1, or 0x80 on Omni-Path.
    let mad =
        Mad::read(&bytes).filter(|_| matches!(bytes[0], 1 | 0x80) && bytes.len() <= MAD_BYTES);
    let mad = mad.with_context(|| {
        format!("these {} bytes are no MAD, which has {HEADER_BYTES} to {MAD_BYTES} and starts with 01\nFor an attribute's data alone, name it with --attribute.", bytes.len())
    })?;
    Ok(lookup::mad(&mad, bytes.len() >= MAD_BYTES / 2))
}

pub(super) fn run(args: Args) -> anyhow::Result<Outcome> {
    let answers = match args.what {
        What::Cqe(dump) => vec![lookup::cqe(ErrorCqe::decode(&dump.bytes()?)?)],
        What::Mad { dump, attribute } => vec![mad(&dump, attribute.as_deref())?],
        What::Status(words) => words.look_up("status", status)?,
        What::Event(words) => words.look_up("async event", |text| {
            number::parse(text)
                .map(AsyncEvent)
                .or_else(|| AsyncEvent::named(text))
                .map(lookup::async_event)
        })?,
        What::MadStatus(words) => words.look_up("MAD status", |text| {
            number::parse(text)
                .map(MadStatus::of_bits)
                .or_else(|| MadStatus::named(text))
                .map(lookup::mad_status)
        })?,
        What::VendorError(words) => words.look_up("number", |text| {
            number::parse(text)
                .or_else(|| u32::from_str_radix(text, 16).ok())
                .map(lookup::vendor_error)
        })?,
        What::Attribute(words) => words.look_up("attribute", |text| {
            attribute(text).map(|(id, known)| lookup::attribute(id, known))
        })?,
        What::Counter(words) => words.look_up("counter that the catalogue knows", |text| {
            Counter::named(text).map(lookup::counter)
        })?,
        What::SmError(words) => {
            words.look_up("code of OpenSM, which is four hex digits", |text| {
                text.trim_start_matches("ERR ")
                    .trim_end_matches(':')
                    .parse()
                    .ok()
                    .map(lookup::sm_error)
            })?
        }
        What::Trap(words) => {
            words.look_up("trap number", |text| number::parse(text).map(Trap).map(lookup::trap))?
        }
        What::Xid(words) => {
            words.look_up("Xid number", |text| number::parse(text).map(Xid).map(lookup::xid))?
        }
    };
    output::print_answers(&answers, args.format.format)?;
    Ok(Outcome::Clean)
}
