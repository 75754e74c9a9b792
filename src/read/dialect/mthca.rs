//! mthca, in Linux and in rdma-core.

use super::*;
use crate::wire::status::WcStatus;

/// The fifth word of the dump starts with the syndrome and the vendor error.
fn split_word(draft: &mut Draft) {
    draft.status = Some(WcStatus::LOCAL_QP_OPERATION);
    if let Some([syndrome, vendor_err, ..]) = draft.code.take().map(u32::to_be_bytes) {
        (draft.syndrome, draft.vendor_err) = (Some(syndrome.into()), Some(vendor_err.into()));
    }
}

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Mthca,
        [
            record(Completion, "local QP operation err (QPN {qpn:x}, WQE @")
                .spans(8)
                .with(&["[10] {code:x}"])
                .then(split_word),
            own(FirmwareFault, "Catastrophic error detected: {about}"),
        ],
    )
    .marks(&["ib_mthca"])
    .vocabulary(["ib_mthca {x}{x}"])
}
