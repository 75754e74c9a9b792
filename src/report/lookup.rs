//! What `decode` found: named values, each as people and as programs read it.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value};

use super::terminal::printable;
use crate::wire::async_event::AsyncEvent;
use crate::wire::counter::Counter;
use crate::wire::cqe::ErrorCqe;
use crate::wire::mad::attribute::{Attribute, attribute_name, request_name};
use crate::wire::mad::codes::{AttrId, MadStatus};
use crate::wire::mad::packet::Mad;
use crate::wire::opensm::{SmError, Trap};
use crate::wire::status::WcStatus;
use crate::wire::vendor_error;
use crate::wire::xid::Xid;

const UNKNOWN: &str = "unknown: no public source gives one";

#[derive(Default)]
pub struct Answer {
    lines: Vec<(String, String)>,
    pub json: Map<String, Value>,
}

impl Answer {
    /// Adds a value for programs alone. One that is unknown is left out.
    pub fn key(mut self, key: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).ok().filter(|value| !value.is_null());
        self.json.extend(value.map(|value| (key.to_owned(), value)));
        self
    }

    /// Adds a line for people alone.
    pub fn line(mut self, label: &str, text: Option<impl ToString>) -> Self {
        self.lines.extend(text.map(|text| (label.to_owned(), text.to_string())));
        self
    }

    /// Adds a value that reads the same to both.
    pub fn both(self, key: &str, value: Option<impl Serialize + ToString>) -> Self {
        self.key(key, &value).line(&key.replace('_', " "), value)
    }

    pub fn meaning(self, meaning: Option<&str>) -> Self {
        self.key("meaning", meaning).line("meaning", meaning.or(Some(UNKNOWN)))
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let width = self.lines.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        self.lines
            .iter()
            .try_for_each(|(label, text)| writeln!(out, "{label:width$}  {}", printable(text)))
    }
}

pub fn status(status: WcStatus) -> Answer {
    Answer::default()
        .key("status", status)
        .key("text", status.name().map(|_| status.text()))
        .line("status", Some(format!("{}, {}", status.0, status.text())))
        .both("name", status.name().map(|name| format!("IBV_WC_{name}")))
        .meaning(status.meaning())
}

pub fn async_event(event: AsyncEvent) -> Answer {
    Answer::default()
        .key("event", event)
        .key("text", event.name().map(|_| event.text()))
        .line("async event", Some(format!("{}, {}", event.0, event.text())))
        .both("name", event.name().map(|name| format!("IBV_EVENT_{name}")))
        .meaning(event.meaning())
}

pub fn mad_status(status: MadStatus) -> Answer {
    Answer::default()
        .key("mad_status", status)
        .line("MAD status", Some(format!("{:#06x}", status.0)))
        .meaning(Some(&status.texts(None).join(", ")))
}

pub fn cqe(cqe: ErrorCqe) -> Answer {
    let vendor_meaning = vendor_error::meaning(cqe.family, cqe.vendor_err.into());
    let operation = cqe.wqe_opcode.map(|opcode| {
        opcode.text().map_or_else(|| format!("unknown ({:#04x})", opcode.0), str::to_owned)
    });
    let mut answer = status(cqe.status)
        .line(
            "vendor error",
            Some(format!(
                "{:#04x}, {}",
                cqe.vendor_err,
                vendor_meaning.unwrap_or("meaning not public")
            )),
        )
        .line("syndrome", Some(format!("{:#04x}", cqe.syndrome)))
        .line("hardware syndrome", cqe.hw_syndrome.map(|code| format!("{code:#04x}")))
        .line("side", Some(cqe.side))
        .both("operation", operation)
        .line("QP", Some(cqe.qpn))
        .line("WQE counter", cqe.wqe_counter)
        .line("layout", Some(cqe.family.name()));
    if let Ok(Value::Object(fields)) = serde_json::to_value(cqe) {
        answer.json.extend(fields);
    }
    answer
}

pub fn vendor_error(code: u32) -> Answer {
    let row = vendor_error::lookup(code).next();
    let families =
        row.map(|row| row.families.iter().map(|family| family.name()).collect::<Vec<_>>());
    let status = row.and_then(|row| row.seen_with);
    Answer::default()
        .key("vendor_err", code)
        .line("vendor error", Some(format!("{code:#x} ({code} in decimal)")))
        .meaning(row.and_then(|row| row.meaning))
        .key("families", &families)
        .line("seen on", families.map(|families| families.join(", ")))
        .key("seen_with_status", status)
        .line("seen with", status)
}

pub fn counter(counter: &Counter) -> Answer {
    let caution = counter.is_inferred.then_some("read off its name; no public source explains it");
    Answer::default()
        .both("name", counter.names.first())
        .key("spellings", counter.names)
        .line("also", Some(counter.names[1..].join(", ")).filter(|names| !names.is_empty()))
        .meaning(Some(counter.meaning))
        .key("inferred", counter.is_inferred)
        .line("caution", caution)
        .both("unit", Some(counter.unit))
        .both("bits", Some(counter.bits))
        .key("overflow", counter.overflow)
        .line("when full", Some(format!("{:?}", counter.overflow).to_lowercase()))
        .both("is_error", Some(counter.is_error()))
        .key("status", counter.status)
        .line("goes with", counter.status)
}

pub fn sm_error(code: SmError) -> Answer {
    Answer::default().key("sm_error", code).line("OpenSM error", Some(code)).meaning(code.meaning())
}

pub fn trap(trap: Trap) -> Answer {
    Answer::default().both("trap", Some(trap.0)).meaning(trap.meaning())
}

pub fn xid(xid: Xid) -> Answer {
    Answer::default()
        .key("xid", xid.0)
        .line("Xid", Some(xid.0))
        .meaning(xid.meaning())
        .both("class", Some(xid.class()))
}

pub fn attribute(id: AttrId, known: Option<&Attribute>) -> Answer {
    let fields: Vec<&str> =
        known.map_or(&[][..], Attribute::fields).iter().map(|field| field.name).collect();
    Answer::default()
        .key("attr_id", id)
        .key("name", known.map(|it| it.name))
        .key("mgmt_class", known.map(|it| it.class))
        .key("fields", &fields)
        .line("attribute", Some(format!("{:#06x}", id.0)))
        .line(
            "name",
            Some(
                known.map_or(
                    if id.is_vendors() { "unknown; a vendor's" } else { "unknown" },
                    |it| it.name,
                ),
            ),
        )
        .line(
            "class",
            known.map(|it| {
                format!("{:#04x} ({})", it.class.0, it.class.prefix().unwrap_or("unknown"))
            }),
        )
        .line("fields", Some(fields.join(", ")).filter(|fields| !fields.is_empty()))
}

/// Adds the fields of an attribute's `data`, under the names that `smpquery` prints.
pub fn with_fields(mut answer: Answer, attribute: Option<&Attribute>, data: &[u8]) -> Answer {
    let mut fields = Map::new();
    for (name, value) in crate::wire::mad::attribute::values(attribute, data) {
        answer = answer.line(&name, Some(&value));
        fields.extend(
            serde_json::to_value(value)
                .ok()
                .filter(|value| !value.is_null())
                .map(|value| (name, value)),
        );
    }
    answer.key("fields", fields)
}

pub fn mad(mad: &Mad, has_data: bool) -> Answer {
    let class = Some(mad.class());
    let answer = Answer::default()
        .key("mgmt_class", mad.class())
        .key("method", mad.method())
        .key("attr_id", mad.attr_id())
        .key("attribute", attribute_name(class, mad.attr_id()))
        .key("attr_mod", mad.modifier())
        .key("mad_status", mad.status())
        .key("tid", mad.transaction_id() as u32)
        .key("dr_path", mad.path())
        .line("MAD", Some(request_name(class, Some(mad.method()), Some(mad.attr_id()))))
        .line("class", Some(format!("{:#04x}", mad.class().0)))
        .line("modifier", Some(format!("{:#x}", mad.modifier())))
        .line(
            "status",
            Some(format!("{:#06x}, {}", mad.status().0, mad.status().texts(class).join(", "))),
        )
        .line("TID", Some(format!("{:#x}", mad.transaction_id())))
        .line("route", mad.path());
    if has_data { with_fields(answer, mad.attribute(), mad.data()) } else { answer }
}
