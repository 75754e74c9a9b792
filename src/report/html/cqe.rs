//! The last row of an mlx5 CQE, with its fields marked.

use maud::{Markup, html};

use crate::model::event::{Completion, Instance};

fn bytes(value: Option<u32>, count: usize) -> String {
    let byte = |index: usize| {
        value.map_or("··".to_owned(), |value| format!("{:02x}", value >> (8 * index) & 0xff))
    };
    (0..count).rev().map(byte).collect::<Vec<_>>().join(" ")
}

/// Only the fields are kept of a dump, so the other bytes are dots.
pub fn marked(it: &Completion, instance: &Instance) -> Markup {
    let operation = it.wqe_opcode.and_then(|opcode| opcode.text());
    let side = it.side.map(|side| {
        (if side == crate::Side::Requester { "d·" } else { "e·" }.to_owned(), side.to_string())
    });
    let cells = [
        (bytes(it.hw_syndrome.map(Into::into), 1), "hardware syndrome".to_owned()),
        (bytes(None, 1), String::new()),
        (bytes(it.vendor_err, 1), "vendor error".to_owned()),
        (bytes(it.syndrome, 1), it.status.map(|status| status.to_string()).unwrap_or_default()),
        (
            bytes(it.wqe_opcode.map(|opcode| opcode.0.into()), 1),
            operation.unwrap_or("operation").to_owned(),
        ),
        (bytes(instance.qpn.map(|qpn| qpn.0), 3), "queue pair".to_owned()),
        (bytes(instance.wqe_counter, 2), "WQE counter".to_owned()),
        (bytes(None, 1), String::new()),
        side.unwrap_or((bytes(None, 1), String::new())),
    ];
    html! {
        @if it.hw_syndrome.is_some() {
            table {
                tr { td { "52:" } @for (hex, _) in &cells { td { (hex) } } }
                tr { td { "CQE byte" } @for (_, field) in &cells { td { (field) } } }
            }
        }
    }
}
