//! The lines of `events --format json`, read back.

use serde::Deserialize;

use super::fragment::Fragment;
use super::item::Item;
use crate::model::InputName;
use crate::model::event::Event;
use crate::model::fact::Fact;
use crate::read::carrier::{Carrier, own};
use crate::read::cursor::name;
use crate::read::pair::holds;

const START: &[u8] = br#"{"ibwhy":1,"#;
/// The version as the first, a middle or the last member, with and without spaces.
pub const HINTS: [&[u8]; 5] =
    [START, br#","ibwhy":1,"#, br#","ibwhy":1}"#, br#""ibwhy": 1,"#, br#""ibwhy": 1}"#];

#[derive(Deserialize)]
struct Line {
    file: InputName,
    #[serde(flatten)]
    content: Content,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Event(Box<Event>),
    Fact {
        line: u64,
        #[serde(flatten)]
        fact: Fact,
    },
    Unknown {
        line: u64,
        not_understood: String,
    },
}

/// `None` for a line that ibwhy did not write. The lines of a snapshot give no fragment.
pub fn read(text: &[u8]) -> Option<Option<Fragment>> {
    let carrier = holds(text, br#""ibwhy""#).then(|| Carrier::peel(text))?;
    let message = own::restore(carrier.message)?;
    if !message.strip_prefix(START)?.starts_with(b"\"file\"") {
        return Some(None);
    }
    let Ok(Line { file, content }) = serde_json::from_slice(&message) else {
        return Some(Some(Fragment::Unknown(super::sample::excerpt(text, 0))));
    };
    // `clush` labels each line with its host, which a bare kernel log does not name.
    let label = || carrier.host.map(name);
    let item = match content {
        Content::Event(mut event) => {
            event.signature.host = event.signature.host.or_else(label);
            event.instance.is_relayed = true;
            Item::Event(event)
        }
        Content::Fact { line, fact } => {
            Item::Fact { line, fact: Fact { host: fact.host.or_else(label), ..fact } }
        }
        Content::Unknown { line, not_understood } => Item::Unknown { line, text: not_understood },
    };
    let item = super::sample::masked_again(item);
    Some(Some(Fragment::Whole(Box::new(Item::Relayed(file, Box::new(item))))))
}
