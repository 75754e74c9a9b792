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
    .marks(&["ib_qib", "qib0", "qib1"])
    .vocabulary(["ib_qib 0000"])
}
