//! The 256 bytes of a MAD.

use super::attribute::Attribute;
use super::codes::{AttrId, MadStatus, Method, MgmtClass};
use super::field::Field;
use crate::wire::id::DrPath;

pub const MAD_BYTES: usize = 256;
pub const HEADER_BYTES: usize = 24;
pub(super) const DATA: usize = 64;
/// Where the subnet administrator's record starts.
pub const RECORD: usize = 56;
/// The vendor class has only a key between its header and its data.
pub(super) const VENDOR_DATA: usize = 32;
const SMP_DATA_END: usize = 128;
pub(super) const INITIAL_PATH: usize = 128;

const CLASS: Field = Field::new(8, 8, "MgmtClass");
const METHOD: Field = Field::new(24, 8, "Method");
const STATUS: Field = Field::new(32, 16, "Status");
pub(super) const HOP_COUNT: Field = Field::new(56, 8, "HopCount");
pub(super) const TRANSACTION: Field = Field::new(64, 64, "TransactionID");
pub(super) const ATTRIBUTE: Field = Field::new(128, 16, "AttributeID");
pub(super) const MODIFIER: Field = Field::new(160, 32, "AttributeModifier");
/// The M_Key of an SMP. Other classes keep their own key here, or nothing.
pub(super) const KEY: Field = Field::new(192, 64, "M_Key");
const SM_KEY: Field = Field::new(288, 64, "SM_Key");

/// A MAD that was read, with every key erased. No accessor can panic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mad([u8; MAD_BYTES]);

impl Mad {
    /// Takes a MAD or its start; the rest reads as zero. Less than a header is no MAD.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut mad = Self([0; MAD_BYTES]);
        let length = bytes.len().min(MAD_BYTES);
        mad.0[..length].copy_from_slice(&bytes[..length]);
        KEY.set(&mut mad.0, 0);
        if mad.class() == MgmtClass::ADMINISTRATION {
            SM_KEY.set(&mut mad.0, 0);
        }
        let attribute = mad.attribute().filter(|_| mad.class().is_subnet());
        if let Some(secret) = attribute.and_then(|it| it.secret) {
            secret.set(&mut mad.0[DATA..], 0);
        }
        (length >= HEADER_BYTES).then_some(mad)
    }

    pub fn class(&self) -> MgmtClass {
        MgmtClass(CLASS.get(&self.0) as u8)
    }

    pub fn method(&self) -> Method {
        Method(METHOD.get(&self.0) as u8)
    }

    pub fn status(&self) -> MadStatus {
        MadStatus::of_bits(STATUS.get(&self.0) as u16)
    }

    pub fn transaction_id(&self) -> u64 {
        TRANSACTION.get(&self.0)
    }

    pub fn attr_id(&self) -> AttrId {
        AttrId(ATTRIBUTE.get(&self.0) as u16)
    }

    pub fn attribute(&self) -> Option<&'static Attribute> {
        Attribute::find(self.class(), self.attr_id())
    }

    pub fn modifier(&self) -> u32 {
        MODIFIER.get(&self.0) as u32
    }

    /// The outbound route of a directed SMP.
    pub fn path(&self) -> Option<DrPath> {
        let exits = self.0[INITIAL_PATH + 1..].get(..HOP_COUNT.get(&self.0) as usize)?;
        DrPath::of(exits.to_vec()).filter(|_| self.class() == MgmtClass::DIRECTED)
    }

    /// The record of the administration class.
    pub fn record(&self) -> &[u8] {
        &self.0[RECORD..]
    }

    /// The attribute's bytes, for the subnet, performance and vendor classes.
    pub fn data(&self) -> &[u8] {
        if self.class() == MgmtClass::VENDOR {
            return &self.0[VENDOR_DATA..];
        }
        &self.0[DATA..if self.class().is_subnet() { SMP_DATA_END } else { MAD_BYTES }]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn port_info_reply() -> [u8; MAD_BYTES] {
        let mut bytes = [0; MAD_BYTES];
        bytes[..8].copy_from_slice(&[1, 0x81, 1, 0x81, 0x80, 0x1c, 0, 2]);
        bytes[17] = 0x15;
        bytes[24..32].fill(0x5e);
        bytes[64..72].fill(0x5e);
        bytes[129..131].copy_from_slice(&[1, 9]);
        bytes
    }

    #[test]
    fn a_directed_reply_gives_its_route_and_bare_status() {
        let mad = Mad::read(&port_info_reply()).unwrap();
        assert_eq!(mad.path().unwrap().to_string(), "0,1,9");
        assert_eq!((mad.status(), mad.attribute().unwrap().name), (MadStatus(0x1c), "PortInfo"));
    }

    #[test]
    fn keys_do_not_survive_reading() {
        assert!(!Mad::read(&port_info_reply()).unwrap().0.contains(&0x5e));
    }

    #[test]
    fn an_impossible_hop_count_gives_no_route() {
        let mut bytes = port_info_reply();
        bytes[7] = 200;
        assert_eq!(Mad::read(&bytes).unwrap().path(), None);
        assert_eq!(Mad::read(&bytes[..23]), None);
    }
}
