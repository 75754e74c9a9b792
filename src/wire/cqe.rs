//! Error completions as Mellanox adapters write them.
//! Linux `mlx5/device.h`, `mlx4/cq.h` and `mthca_cq.c`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::adapter::Family;
use super::id::Qpn;
use super::status::WcStatus;

/// Which half of a queue pair failed.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// This host sent the request.
    Requester,
    /// This host received it.
    Responder,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Requester { "requester" } else { "responder" })
    }
}

/// The operation of an mlx5 send request.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub struct WqeOpcode(pub u8);

impl WqeOpcode {
    pub(crate) const UMR: Self = Self(0x25);

    /// The operation in a few words, if the driver's headers name it.
    pub fn text(self) -> Option<&'static str> {
        Some(match self.0 {
            0x00 => "no-op",
            0x01 => "send with invalidate",
            0x08 => "RDMA write",
            0x09 => "RDMA write with immediate",
            0x0a => "send",
            0x0b => "send with immediate",
            0x0e => "segmented send (LSO)",
            0x10 => "RDMA read",
            0x11 => "compare-and-swap",
            0x12 => "fetch-and-add",
            0x14 => "masked compare-and-swap",
            0x15 => "masked fetch-and-add",
            0x18 => "window bind",
            0x19 => "fast memory registration",
            0x1b => "local invalidate",
            0x1f => "configuration command",
            0x20..=0x22 | 0x26 | 0x27 => "signature (PSV) operation",
            0x23 => "dump",
            0x25 => "memory registration (UMR)",
            0x28 => "tag matching",
            0x29 => "multi-packet send",
            0x2c => "flow table access",
            0x2d => "ASO access",
            0x2f => "MMO operation",
            _ => return None,
        })
    }
}

/// The fields of an error completion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ErrorCqe {
    pub(crate) family: Family,
    /// The status that the driver derives from the syndrome.
    pub status: WcStatus,
    /// The adapter's own code for the status.
    pub syndrome: u8,
    /// What programs see as `ibv_wc.vendor_err`.
    pub vendor_err: u8,
    /// The hardware's internal code; mlx5 only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hw_syndrome: Option<u8>,
    /// Which half of the queue pair failed.
    pub side: Side,
    /// The failed operation; mlx5 requesters only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wqe_opcode: Option<WqeOpcode>,
    /// The queue pair.
    pub qpn: Qpn,
    /// The request's index in its queue; mthca gives an address instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wqe_counter: Option<u16>,
}

/// Why some bytes are no error completion.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CqeError {
    /// No layout has this many bytes.
    #[error("got {0} bytes: an mlx5 CQE has 64 (or give its last 16), an mlx4 or mthca CQE 32")]
    Length(usize),
    /// The opcode says that the completion is not an error.
    #[error(
        "the last byte, {0:#04x}, does not mark an error: an mlx5 error CQE ends in 0xd_ or 0xe_"
    )]
    NotAnError(u8),
}

fn qpn(bytes: &[u8]) -> Qpn {
    Qpn(u32::from_be_bytes([0, bytes[0], bytes[1], bytes[2]]))
}

impl ErrorCqe {
    /// Decodes an mlx5 CQE (64 or 128 bytes, or its last 16 or 32), or an mlx4 or mthca one (32).
    pub fn decode(bytes: &[u8]) -> Result<Self, CqeError> {
        let (16 | 32 | 64 | 128, Some(last_row)) = (bytes.len(), bytes.last_chunk()) else {
            return Err(CqeError::Length(bytes.len()));
        };
        let short = <&[u8; 32]>::try_from(bytes).ok();
        let older = short.and_then(|bytes| Self::mthca(bytes).or_else(|| Self::mlx4(bytes)));
        older.or_else(|| Self::mlx5(last_row)).ok_or(CqeError::NotAnError(last_row[15]))
    }

    fn new(family: Family, syndrome: u8, vendor_err: u8, is_send: bool, qpn: Qpn) -> Self {
        Self {
            family,
            status: WcStatus::of_syndrome(syndrome),
            syndrome,
            vendor_err,
            hw_syndrome: None,
            side: if is_send { Side::Requester } else { Side::Responder },
            wqe_opcode: None,
            qpn,
            wqe_counter: None,
        }
    }

    /// Bytes 48 to 63 hold every field that matters.
    pub(crate) fn mlx5(row: &[u8; 16]) -> Option<Self> {
        let is_send = match row[15] >> 4 {
            13 => true,
            14 => false,
            _ => return None,
        };
        Some(Self {
            hw_syndrome: Some(row[4]),
            wqe_opcode: is_send.then_some(WqeOpcode(row[8])),
            wqe_counter: Some(u16::from_be_bytes([row[12], row[13]])),
            ..Self::new(Family::Mlx5, row[7], row[6], is_send, qpn(&row[9..]))
        })
    }

    pub(crate) fn mlx4(bytes: &[u8; 32]) -> Option<Self> {
        (bytes[31] & 0x1f == 0x1e).then(|| Self {
            wqe_counter: Some(u16::from_be_bytes([bytes[24], bytes[25]])),
            ..Self::new(Family::Mlx4, bytes[27], bytes[26], bytes[31] & 0x40 != 0, qpn(&bytes[1..]))
        })
    }

    pub(crate) fn mthca(bytes: &[u8; 32]) -> Option<Self> {
        // An mlx4 CQE has reserved bytes here, and an mlx5 one a counter beside its opcode.
        let is_error = bytes[28] & 0xfe == 0xfe && bytes[31] & 0x7f == 0;
        let is_send = bytes[28] & 1 == 1;
        is_error.then(|| Self::new(Family::Mthca, bytes[16], bytes[17], is_send, qpn(&bytes[1..])))
    }

    /// Whether the fields hold values that the drivers know, as arbitrary bytes seldom do.
    pub(crate) fn is_plausible(&self) -> bool {
        WcStatus::of_known_syndrome(self.syndrome).is_some()
            && self.wqe_opcode.is_none_or(|opcode| opcode.text().is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: [u8; 16] = [0, 0, 0, 0, 0, 0, 0x88, 0x13, 8, 3, 0x61, 0xb3, 0x1e, 0xa1, 0x42, 0xd3];

    #[test]
    fn last_row_reads_like_the_whole_cqe() {
        let cqe = ErrorCqe::decode(&ROW).unwrap();
        assert_eq!((cqe.status, cqe.vendor_err), (WcStatus(10), 0x88));
        assert_eq!((cqe.qpn, cqe.wqe_counter), (Qpn(0x361b3), Some(7841)));
        assert_eq!(
            (cqe.side, cqe.wqe_opcode.unwrap().text()),
            (Side::Requester, Some("RDMA write"))
        );
        assert_eq!(ErrorCqe::decode(&[&[0xaa; 48][..], &ROW].concat()), Ok(cqe));
    }

    #[test]
    fn a_responders_opcode_is_not_trusted() {
        let mut row = ROW;
        row[15] = 0xe2;
        let cqe = ErrorCqe::decode(&row).unwrap();
        assert_eq!((cqe.side, cqe.wqe_opcode), (Side::Responder, None));
    }

    #[test]
    fn short_layouts_are_told_apart() {
        let mut mlx4 = [0; 32];
        mlx4[1..4].copy_from_slice(&[0xc0, 0, 0x54]);
        mlx4[24..].copy_from_slice(&[0, 10, 0x6f, 2, 0, 0, 0, 0x5e]);
        let cqe = ErrorCqe::decode(&mlx4).unwrap();
        assert_eq!((cqe.family, cqe.qpn, cqe.wqe_counter), (Family::Mlx4, Qpn(0xc00054), Some(10)));

        let mut mthca = [0; 32];
        (mthca[16], mthca[17], mthca[28]) = (2, 0x70, 0xff);
        let cqe = ErrorCqe::decode(&mthca).unwrap();
        assert_eq!((cqe.family, cqe.status, cqe.vendor_err), (Family::Mthca, WcStatus(2), 0x70));
    }

    #[test]
    fn other_bytes_are_refused_with_the_reason() {
        assert_eq!(ErrorCqe::decode(&ROW[1..]), Err(CqeError::Length(15)));
        assert_eq!(ErrorCqe::decode(&[0; 64]), Err(CqeError::NotAnError(0)));
    }
}
