//! The type of a row in the tables of attributes.

use super::codes::{AttrId, MgmtClass};
use super::field::Field;

/// An attribute, and how its bytes are read.
#[derive(Debug)]
pub struct Attribute {
    pub class: MgmtClass,
    pub id: AttrId,
    pub name: &'static str,
    /// The short names of `smpquery`, and OpenSM's where they differ.
    pub aliases: &'static [&'static str],
    pub layout: Layout,
    /// The key among its fields.
    pub secret: Option<&'static Field>,
}

#[derive(Debug)]
pub enum Layout {
    Fields(&'static [Field]),
    /// UTF-8, padded with zeros.
    Text,
    /// `count` entries of `width` bits.
    Table {
        width: usize,
        count: usize,
    },
    /// Known by name only.
    Opaque,
}

impl Layout {
    const fn fields(&self) -> &'static [Field] {
        match self {
            Self::Fields(fields) => fields,
            _ => &[],
        }
    }
}

impl Attribute {
    pub const fn new(class: MgmtClass, id: u16, name: &'static str, layout: Layout) -> Self {
        let (mut secret, mut rest) = (None, layout.fields());
        while let [field, later @ ..] = rest {
            if field.is_secret() {
                assert!(secret.is_none(), "only one key would be erased");
                secret = Some(field);
            }
            rest = later;
        }
        Self { class, id: AttrId(id), name, aliases: &[], layout, secret }
    }

    pub const fn also(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub fn fields(&self) -> &'static [Field] {
        self.layout.fields()
    }
}
