//! The Xid numbers that NVIDIA's driver logs, from NVIDIA's catalogue as leptonai/gpud carries it:
//! the resolution buckets of October 2025, and the cause columns of the edition before.

use std::fmt;

use XidClass::{Hardware, Harmless, Program, Unknown};
use serde::Serialize;

/// What a line says of an NVLink error that the link survived. The same Xid can also be fatal.
pub const NONFATAL: &str = "non-fatal";

/// The number in `NVRM: Xid (PCI:0000:9a:00): 79, ...`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Xid(pub u32);

/// Whose fault an Xid usually is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum XidClass {
    /// The GPU, its links, its firmware or its driver failed, so that work on it dies.
    Hardware,
    /// Usually the application's own error.
    Program,
    /// Informational, corrected, or the clean-up after another event.
    Harmless,
    /// Not in the catalogue, unused, or listed with nothing to judge it by.
    Unknown,
}

/// A row's class is that of the first rule that fits its entry in the catalogue:
///
/// 1. `Harmless`: it is described as a test, as non-fatal, or as a note on another Xid.
/// 2. `Hardware`: the immediate action is a reset, a reboot, an update or service, or the workflow
///    for ECC or NVLink errors. Xids 144 to 150 go by the gravest action of their subcodes.
/// 3. `Program`: the application is among the causes, or is what to investigate.
/// 4. `Hardware`: the application must be restarted, though it is no cause.
/// 5. `Harmless`: the immediate action is to ignore it.
///
/// Of the entries with no such action, a halt or a fatal or uncorrectable error is `Hardware`, and
/// a note on power smoothing is `Harmless`. Numbers that are marked unused have no row.
const ROWS: &[(&[u32], XidClass, &str)] = &[
    (&[8], Program, "the GPU timed out and stopped working on a channel"),
    (&[11, 25, 32], Program, "the GPU was sent an invalid command stream"),
    (&[13], Program, "the graphics engine raised an exception"),
    (&[31], Program, "a GPU memory access hit a page fault"),
    (&[37], Program, "the GPU's firmware was asked for a method that it lacks"),
    (&[38], Harmless, "a watchdog in the GPU's firmware expired"),
    (&[39, 40, 41, 70, 71, 72, 75, 76, 77, 85], Hardware, "a copy engine failed"),
    (&[43], Program, "the GPU stopped a program that had faulted"),
    (&[44], Harmless, "the graphics engine faulted while switching contexts"),
    (&[45], Harmless, "the driver cleaned up after an earlier error or a killed program"),
    (&[46], Hardware, "the GPU timed out and stopped working"),
    (&[48], Hardware, "GPU memory had a double-bit ECC error"),
    (&[54], Hardware, "the GPU's board lacks auxiliary power"),
    (&[60], Hardware, "the video processor raised an exception"),
    (&[62, 169], Hardware, "a microcontroller in the GPU halted"),
    (&[63], Harmless, "a bad piece of GPU memory was marked for remapping"),
    (&[64], Hardware, "a bad piece of GPU memory could not be remapped"),
    (&[66, 67], Program, "the driver made an access that the GPU forbids"),
    (&[68], Program, "the first video decoder raised an exception"),
    (&[69], Program, "the graphics engine had a class error"),
    (&[74], Hardware, "an NVLink failed"),
    (&[78], Hardware, "a virtual GPU could not start"),
    (&[79], Hardware, "the GPU fell off the bus"),
    (&[80], Program, "data reached the GPU corrupted"),
    (&[82, 99, 100, 101, 102, 103, 104, 105], Hardware, "a JPEG engine failed"),
    (&[83, 84, 88, 89, 96, 97, 98], Hardware, "a video decoder failed"),
    (&[86, 139], Hardware, "an optical flow accelerator failed"),
    (&[92], Harmless, "GPU memory has many single-bit ECC errors"),
    (&[93], Harmless, "the InfoROM was written more often than its wear limit allows"),
    (&[94], Hardware, "GPU memory had an error that was confined to one program"),
    (&[95], Hardware, "GPU memory had an error that could not be confined to one program"),
    (&[106, 107], Harmless, "a test message was sent over SMBPBI"),
    (&[109], Hardware, "a context switch timed out"),
    (&[110], Hardware, "the GPU had a security fault"),
    (&[119], Hardware, "the GPU's system processor (GSP) did not answer in time"),
    (&[120], Hardware, "the GPU's system processor (GSP) failed"),
    (&[121], Harmless, "errors were corrected on the link between GPU and CPU (C2C)"),
    (&[126, 127, 128, 129, 130, 131, 132, 133, 134, 135], Hardware, "a copy engine failed"),
    (&[136], Hardware, "a link of the GPU failed to train"),
    (&[137], Program, "an access over NVLink lacked the privilege"),
    (&[140], Hardware, "the GPU did not recover from an ECC error"),
    (&[141], Harmless, "CUDA's fast path had an error"),
    (&[142], Hardware, "a video encoder failed"),
    (&[143], Hardware, "the GPU failed to initialise"),
    (&[144], Hardware, "NVLink's SAW unit had an error"),
    (&[145], Hardware, "NVLink's RLW unit had an error"),
    (&[146], Hardware, "NVLink's TLW unit had an error"),
    (&[147], Harmless, "NVLink's TREX unit had an error"),
    (&[148], Harmless, "NVLink's NVLPW_CTRL unit had an error"),
    (&[149], Hardware, "NVLink's NETIR unit had an error"),
    (&[150], Hardware, "NVLink's MSE unit had an error"),
    (&[151], Hardware, "a key could not be rotated"),
    (&[152], Harmless, "the deep learning accelerator had an SMMU error"),
    (&[153], Harmless, "the deep learning accelerator timed out"),
    (&[154], Harmless, "another Xid changed what the GPU needs to recover"),
    (&[155], Hardware, "software raised an NVLink error"),
    (&[156], Hardware, "a resource of the GPU was retired"),
    (&[157], Harmless, "a resource of the GPU could not be retired"),
    (&[158], Hardware, "the GPU had a fatal timeout"),
    (&[159], Unknown, "the CHI interface had an error outside its data"),
    (&[160], Harmless, "a channel of the GPU was retired"),
    (&[161], Harmless, "a channel of the GPU could not be retired"),
    (&[162], Harmless, "power smoothing is on again"),
    (&[163], Harmless, "power smoothing was turned off"),
    (&[164], Harmless, "the power smoothing circuit is nearly worn out"),
    (&[165], Harmless, "the power smoothing circuit is worn out"),
    (&[166], Unknown, "confidential traffic met an NVLink that was not yet set up to encrypt it"),
    (&[167], Hardware, "PCIe had a fatal timeout"),
    (&[168], Unknown, "write-protected GPU memory has errors"),
    (&[170], Unknown, "an NVLink raised an interrupt in confidential computing mode"),
    (&[171], Hardware, "the GPU's DRAM had an uncorrectable error"),
    (&[172], Hardware, "the GPU's SRAM had an uncorrectable error"),
    (&[173], Hardware, "the link between GPU and CPU (C2C) failed"),
];

impl Xid {
    fn row(self) -> Option<&'static (&'static [u32], XidClass, &'static str)> {
        ROWS.iter().find(|(numbers, ..)| numbers.contains(&self.0))
    }

    /// What happened, as a phrase that can stand inside a sentence.
    pub fn meaning(self) -> Option<&'static str> {
        self.row().map(|(.., meaning)| *meaning)
    }

    pub fn class(self) -> XidClass {
        self.row().map_or(Unknown, |(_, class, _)| *class)
    }
}

impl fmt::Display for XidClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Hardware => "hardware: the GPU, its links, its firmware or its driver failed",
            Program => "program: usually the application's own error",
            Harmless => "harmless: informational, corrected, or a clean-up",
            Unknown => "unknown",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_xids_have_their_class() {
        for (numbers, class) in [
            (&[48, 74, 79, 94, 95, 119][..], Hardware),
            (&[13, 31, 43], Program),
            (&[45, 63, 92, 154], Harmless),
        ] {
            for number in numbers {
                assert_eq!(Xid(*number).class(), class, "{number}");
            }
        }
    }

    #[test]
    fn unused_and_unlisted_numbers_have_no_meaning() {
        for xid in [0, 1, 87, 9999].map(Xid) {
            assert_eq!((xid.meaning(), xid.class()), (None, Unknown), "{xid:?}");
        }
    }

    #[test]
    fn no_number_has_two_rows() {
        let mut seen = std::collections::BTreeSet::new();
        for number in ROWS.iter().flat_map(|(numbers, ..)| *numbers) {
            assert!(seen.insert(number), "{number}");
        }
    }
}
