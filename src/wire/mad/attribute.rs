//! What a MAD can ask for: looking attributes up, naming them and reading their values.

use std::fmt;

use serde::{Serialize, Serializer};

use super::codes::{AttrId, Method, MgmtClass};
pub use super::definition::{Attribute, Layout};
use super::field::Field;
use super::{performance, subnet};
use crate::wire::id::Guid;

impl Attribute {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        subnet::ALL.iter().chain(performance::ALL).copied().chain(ADMINISTRATION)
    }

    pub fn find(class: MgmtClass, id: AttrId) -> Option<&'static Self> {
        let class = if class.is_subnet() { MgmtClass::SUBNET } else { class };
        Self::all().find(|attribute| attribute.class == class && attribute.id == id)
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        let is_name = |own: &&str| own.eq_ignore_ascii_case(name);
        Self::all()
            .find(|attribute| is_name(&attribute.name) || attribute.aliases.iter().any(is_name))
    }
}

/// One value of an attribute.
#[derive(Clone, Debug)]
pub enum Value {
    Field(Field, u64),
    Text(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field, value) => f.write_str(&field.show(*value)),
            Self::Text(text) => f.write_str(text),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Field(field, _) if field.is_secret() => serializer.serialize_none(),
            Self::Field(field, guid) if field.name.ends_with("Guid") => {
                Guid(*guid).serialize(serializer)
            }
            Self::Field(_, value) => value.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
        }
    }
}

/// The text of a NodeDescription.
pub fn text(data: &[u8]) -> String {
    String::from_utf8_lossy(data.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}

/// The named values in `data`. An attribute whose layout is unknown gives rows of hex.
pub fn values(attribute: Option<&Attribute>, data: &[u8]) -> Vec<(String, Value)> {
    let value = |field: Field| Value::Field(field, field.get(data));
    match attribute.map_or(&Layout::Opaque, |attribute| &attribute.layout) {
        Layout::Fields(fields) => {
            fields.iter().map(|field| (field.name.to_owned(), value(*field))).collect()
        }
        Layout::Text => vec![("NodeDescription".to_owned(), Value::Text(text(data)))],
        Layout::Table { width, count } => {
            let entry = |index: usize| {
                if *width > 8 {
                    Field::hex(index * width, *width, "")
                } else {
                    Field::new(index * width, *width, "")
                }
            };
            (0..*count).map(|index| (index.to_string(), value(entry(index)))).collect()
        }
        Layout::Opaque => (data.chunks(16).enumerate())
            .map(|(row, bytes)| {
                let bytes: Vec<String> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                (format!("{:#04x}", row * 16), Value::Text(bytes.join(" ")))
            })
            .collect(),
    }
}

const fn record(id: u16, name: &'static str) -> Attribute {
    Attribute::new(MgmtClass::ADMINISTRATION, id, name, Layout::Opaque)
}

const ADMINISTRATION: &[Attribute] = &[
    record(0x02, "Notice"),
    record(0x03, "InformInfo"),
    record(0x11, "NodeRecord"),
    record(0x12, "PortInfoRecord"),
    record(0x14, "SwitchInfoRecord"),
    record(0x15, "LinearForwardingTableRecord"),
    record(0x18, "SMInfoRecord"),
    record(0x20, "LinkRecord"),
    record(0x30, "GuidInfoRecord"),
    record(0x31, "ServiceRecord"),
    record(0x33, "P_KeyTableRecord"),
    record(0x35, "PathRecord"),
    record(0x38, "MCMemberRecord"),
    record(0x3a, "MultiPathRecord"),
];

/// An attribute's name, or its number. With no class, it is taken for an SMP's.
pub fn attribute_name(class: Option<MgmtClass>, id: AttrId) -> String {
    match Attribute::find(class.unwrap_or(MgmtClass::SUBNET), id) {
        Some(attribute) if id.is_vendors() => format!("{} {:#06x}", attribute.name, id.0),
        Some(attribute) => attribute.name.to_owned(),
        None if id.is_vendors() => format!("vendor attribute {:#06x}", id.0),
        None => format!("attribute {:#06x}", id.0),
    }
}

/// A request as the specification writes it, `SubnGet(NodeInfo)`, as far as it is known.
pub fn request_name(
    class: Option<MgmtClass>,
    method: Option<Method>,
    id: Option<AttrId>,
) -> String {
    let attribute = id.map(|id| attribute_name(class, id));
    let prefix = class.and_then(MgmtClass::prefix).unwrap_or_default();
    match (method, attribute) {
        (Some(method), Some(attribute)) => format!("{prefix}{method}({attribute})"),
        (Some(method), None) => format!("{prefix}{method}"),
        (None, Some(attribute)) => attribute,
        (None, None) => "a request".to_owned(),
    }
}
