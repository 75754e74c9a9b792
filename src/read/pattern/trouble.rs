//! Whether a line speaks of trouble at all.

use crate::read::keywords::Keywords;

/// Stems, so that they fit either case of the first letter and stay few enough to vectorise.
#[rustfmt::skip]
const STEMS: &[&str] = &[
    "rror", "ERR", "fail", "Fail", "FAIL", "WARN", "warn", "Warn", "imeout", "imed out", "atal", "FATAL",
    "nable to", "ouldn't", "ould not", "annot ", "an't ", "nexpected",
];

static TROUBLE: Keywords = Keywords::new(|| STEMS.iter().map(|stem| (*stem).to_owned()).collect());

pub fn speaks_of_trouble(line: &[u8]) -> bool {
    TROUBLE.find(line, 0).is_some()
}

/// If not, no line of this shape does.
pub fn may_speak_of_trouble(shape: &[u8]) -> bool {
    TROUBLE.may_be_in(shape)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::shape;

    #[test]
    fn each_stem_shows_in_its_lines_shape() {
        for line in STEMS.iter().map(|stem| format!("mlx5_0: {stem} 12")) {
            assert!(speaks_of_trouble(line.as_bytes()), "{line}");
            assert!(may_speak_of_trouble(&shape::of(line.as_bytes())), "{line}");
        }
        let healthy = b"about the firmware version 28.39";
        assert!(!speaks_of_trouble(healthy) && !may_speak_of_trouble(&shape::of(healthy)));
    }
}
