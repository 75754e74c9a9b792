//! True Scale: Linux `hw/qib`.

use super::*;

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Qib,
        [
            own(FirmwareFault, "Fatal Hardware Error, no longer usable"),
            own(HardwareError, "Hardware error: hwerr={word}"),
        ],
    )
    .marks(&[
        "ib_qib", "qib0", "qib1", "qib2", "qib3", "qib4", "qib5", "qib6", "qib7", "qib8", "qib9",
    ])
    .vocabulary(["ib_qib {x}{x}{x}{x}:"])
}
