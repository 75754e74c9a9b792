//! Stand-ins that are the same for the same key, and that nobody without it can trace back.

use siphasher::sip::SipHasher24;
use siphasher::sip128::SipHasher24 as WideHasher;

const LETTERS: &[u8; 16] = b"bcdfghjkmnpqrstx";
const LENGTH: usize = 8;

pub fn starts_with_stand_in(text: &str) -> bool {
    let letters = text.strip_prefix("node-").or(text.strip_prefix("file-"));
    letters
        .and_then(|it| it.as_bytes().get(..LENGTH))
        .is_some_and(|it| it.iter().all(|it| LETTERS.contains(it)))
}

pub struct Key(SipHasher24);

impl Key {
    pub fn of(secret: &[u8]) -> Self {
        Self(SipHasher24::new_with_key(&WideHasher::new().hash(secret).as_bytes()))
    }

    pub fn hash(&self, bytes: &[u8]) -> u64 {
        self.0.hash(bytes)
    }

    /// As `node-bqxdfkmt`. It has no digits, so that no list of them is folded into a range.
    pub fn word(&self, kind: &str, text: &str) -> String {
        let hash = self.hash(text.to_ascii_lowercase().as_bytes());
        let letters =
            (0..LENGTH).map(|place| char::from(LETTERS[(hash >> (4 * place) & 15) as usize]));
        format!("{kind}-{}", String::from_iter(letters))
    }

    /// `value` with these `bits` scrambled. Each bit is flipped or not by those above it, so values
    /// stay distinct, and those of one subnet stay in one.
    pub fn scramble(&self, value: u64, bits: std::ops::Range<u32>) -> u64 {
        let flip = |bit: u32| {
            let above = u128::from(value >> bit >> 1) << 8 | u128::from(bit);
            (self.hash(&above.to_le_bytes()) & 1) << bit
        };
        bits.map(flip).fold(value, |value, flip| value ^ flip)
    }
}
