//! What each system prints.

mod cisco_like;
mod cumulus;
mod eos;
mod junos;
mod linux;
mod lldpd;
mod nxos;
mod sonic;

use super::layout::Layouts;
use crate::read::prefilter::WINDOW;

pub static ALL: [Layouts; 8] = [
    lldpd::LAYOUTS,
    linux::LAYOUTS,
    sonic::LAYOUTS,
    cumulus::LAYOUTS,
    eos::LAYOUTS,
    nxos::LAYOUTS,
    cisco_like::LAYOUTS,
    junos::LAYOUTS,
];

/// The texts that `hint` may be, each cut off at the prefilter's window.
fn spellings(hint: &str) -> Vec<String> {
    let Some((before, after)) = hint.split_once('~').filter(|(before, _)| before.len() < WINDOW)
    else {
        return vec![hint.split('~').next().unwrap_or_default().to_owned()];
    };
    let gaps = (1..=WINDOW - before.len()).map(|width| " ".repeat(width)).chain(["\t".to_owned()]);
    let spelled = gaps.flat_map(|gap| spellings(&format!("{before}{gap}{after}")));
    spelled.filter_map(|it| Some(it.get(..WINDOW)?.to_owned())).collect()
}

/// Neither word is long enough by itself. To the prefilter, a 0 is any hex digit.
const BEFORE_DIGITS: [&str; 2] = [" lladdr 00:", "dscp-prio 0"];

fn written_hints() -> impl Iterator<Item = &'static str> {
    ALL.iter().flat_map(|it| it.hints).copied()
}

/// What the prefilter looks for.
pub fn hints() -> impl Iterator<Item = String> {
    written_hints().flat_map(spellings).chain(BEFORE_DIGITS.map(String::from))
}

/// A regular expression for a line with a hint. The prefilter may have seen no more of one than a
/// short word and some spaces, which any text in columns has.
pub fn trigger_pattern() -> String {
    let start = |hint: &str| regex::escape(&hint[..WINDOW]).replace(r"\~", "[ \t]+");
    let words = BEFORE_DIGITS.map(|hint| hint.trim_end_matches(['0', ':']).to_owned());
    format!("(?i){}", Vec::from_iter(written_hints().map(start).chain(words)).join("|"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_hint_can_be_looked_for() {
        for hint in ALL.iter().flat_map(|it| it.hints) {
            assert!(hint.len() >= WINDOW, "{hint} is too short with one space for each gap");
            assert!(spellings(hint).iter().all(|it| it.len() >= WINDOW), "{hint}");
        }
    }

    #[test]
    fn no_hint_is_in_the_lines_that_fill_logs() {
        let common = "sshd: error: connection closed by remote host; nccl info net/ib : using; \
            connection reset by peer; link becomes ready; no route to host; local rank 0";
        assert_eq!(hints().find(|hint| common.contains(hint)), None);
    }

    #[test]
    fn a_short_word_before_a_wide_gap_is_no_hint() {
        let trigger = regex::Regex::new(&trigger_pattern()).unwrap();
        assert!(trigger.is_match("Counter           Receive  Transmit"));
        assert!(!trigger.is_match("   fixed counter           = true"));
    }

    #[test]
    fn every_slot_has_its_field() {
        let blocks = ALL.iter().flat_map(|it| it.blocks);
        for template in blocks.flat_map(|it| it.starts.iter().chain(it.lines)) {
            assert!(template.has_field_for_each_slot(), "{}", template.0);
        }
        for (path, fields) in ALL.iter().flat_map(|it| it.documents).flat_map(|it| it.members) {
            assert_eq!(path.matches('*').count() + 1, fields.len(), "{path}");
        }
    }
}
