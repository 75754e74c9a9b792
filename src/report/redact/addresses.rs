//! Stand-ins for addresses and GUIDs, which keep what a diagnosis needs of them.

use std::net::{Ipv4Addr, Ipv6Addr};

use regex::Captures;

use super::key::Key;
use crate::read::tool::pattern;
use crate::wire::mac::Mac;

/// No address is longer. A run of digits and colons that is may hold several.
const MAX_BYTES: usize = 64;
const UNREADABLE: &str = "(an address)";

const ADDRESS: &str = concat!(
    r"(?i-u)(?<bytes>(?:[0-9a-f]{2,3}:){5,}[0-9a-f]{2,3}\b)",
    r"|(?<dotted>\b[0-9a-f]{4}\.[0-9a-f]{4}\.[0-9a-f]{4}\b)",
    r"|(?<v4>(?:[0-9]{1,3}\.){3}[0-9]{1,3})",
    r"|(?<guid>\b(?:0x|[SN])?[0-9a-f]{13,16}\b|0x[0-9a-f]{32}\b|\b[0-9a-f]{32}\b)",
);
const GROUPS: &str = r"(?i-u)[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,}(?:\.[0-9]|[g-z_])?";

impl Key {
    /// It is in 240.0.0.0/4, which nobody uses.
    fn ipv4(&self, address: Ipv4Addr) -> Ipv4Addr {
        let first = address.octets()[0];
        if matches!(first, 0 | 127 | 224..) {
            return address;
        }
        let rest = self.scramble(address.to_bits().into(), 0..24) as u32 & 0xff_ffff;
        Ipv4Addr::from_bits((240 + (self.hash(&[first]) % 15) as u32) << 24 | rest)
    }

    /// Its maker stays, and so does its last digit, by which a node's ports differ.
    fn guid(&self, guid: u64) -> u64 {
        const MAKER: u64 = 0xff_ffff << 40;
        if guid == 0 || guid == u64::MAX {
            guid
        } else {
            guid & MAKER | self.scramble(guid & !MAKER, 4..40)
        }
    }

    fn ipv6(&self, address: Ipv6Addr) -> Ipv6Addr {
        if let Some(v4) = address.to_ipv4_mapped() {
            return self.ipv4(v4).to_ipv6_mapped();
        } else if address.is_loopback() || address.is_multicast() {
            return address;
        }
        let (prefix, tail) = ((address.to_bits() >> 64) as u64, address.to_bits() as u64);
        let is_common = prefix == 0 || prefix == 0xfe80 << 48;
        let prefix = if is_common {
            prefix
        } else {
            0x2001_0db8 << 32 | self.hash(&prefix.to_le_bytes()) >> 32
        };
        Ipv6Addr::from_bits(u128::from(prefix) << 64 | u128::from(self.guid(tail)))
    }

    fn mac(&self, text: &str) -> Option<String> {
        let digits: String = text.parse::<Mac>().ok()?.to_string().split(':').collect();
        let mac = u64::from_str_radix(&digits, 16).ok()?;
        let mac = if mac == 0 || mac == 0xffff_ffff_ffff { mac } else { self.scramble(mac, 0..24) };
        Some(Vec::from_iter(mac.to_be_bytes()[2..].iter().map(|it| format!("{it:02x}"))).join(":"))
    }

    fn hex(&self, text: &str) -> Option<String> {
        let digits = text.strip_prefix("0x").unwrap_or(text.trim_start_matches(['S', 'N']));
        // A long decimal number is a count or a time.
        if text.bytes().all(|it| it.is_ascii_digit()) && !text.starts_with("00") && text.len() != 16
            || text.starts_with('1') && text.bytes().all(|it| it.is_ascii_digit())
        {
            return Some(text.to_owned());
        }
        let value = u128::from_str_radix(digits, 16).ok()?;
        let value = u64::try_from(value)
            .map_or_else(|_| self.ipv6(value.into()).to_bits(), |it| self.guid(it).into());
        Some(format!(
            "{}{value:0width$x}",
            &text[..text.len() - digits.len()],
            width = digits.len()
        ))
    }

    /// A run of groups with colons, which may start or end with what is no part of an address.
    fn groups(&self, run: &str) -> String {
        if let Some((start, letter)) = run
            .split_at_checked(run.len() - 1)
            .filter(|(_, it)| it.ends_with(|c: char| !c.is_ascii_hexdigit() && c != ':'))
        {
            // `c10::Error` is no address.
            let is_long = start.split(':').filter(|it| !it.is_empty()).count() > 2;
            return if is_long { self.groups(start) + letter } else { run.to_owned() };
        }
        let filled = run.split(':').filter(|it| !it.is_empty()).count();
        let is_wide = |it: &str| it.len() == 4;
        if filled == 4 && run.split(':').all(is_wide) {
            let guid = u64::from_str_radix(&run.replace(':', ""), 16).map_or(0, |it| self.guid(it));
            return Vec::from_iter(
                (0..4).rev().map(|it| format!("{:04x}", guid >> (16 * it) & 0xffff)),
            )
            .join(":");
        }
        // Bytes, and IPv4 within IPv6, are found afterwards.
        if run.contains('.') || !run.contains("::") && !run.split(':').any(is_wide) || filled < 2 {
            return run.to_owned();
        }
        let starts = [0].into_iter().chain(run.match_indices(':').map(|(it, _)| it + 1).take(1));
        let ends = [run.len()].into_iter().chain(run.rfind(':'));
        let spans = starts.flat_map(|start| ends.clone().map(move |end| (start, end)));
        let mut spans = spans.filter(|(start, end)| start < end && run.len() <= MAX_BYTES);
        let found = spans
            .find_map(|(start, end)| Some((start, run[start..end].parse::<Ipv6Addr>().ok()?, end)));
        match found {
            Some((start, address, end))
                if run[start..end].contains(|c: char| c.is_ascii_digit()) =>
            {
                format!("{}{}{}", &run[..start], self.ipv6(address), &run[end..])
            }
            None if filled > 4 && run.split(':').filter(|it| is_wide(it)).count() > 2 => {
                UNREADABLE.to_owned()
            }
            _ => run.to_owned(),
        }
    }

    pub fn without_addresses(&self, text: &str) -> String {
        let text = pattern!(GROUPS).replace_all(text, |it: &Captures<'_>| self.groups(&it[0]));
        let replaced = pattern!(ADDRESS).replace_all(&text, |it: &Captures<'_>| match () {
            () if it.name("v4").is_some() => {
                it[0].parse().map_or(it[0].to_owned(), |it| self.ipv4(it).to_string())
            }
            () if it.name("guid").is_some() => self.hex(&it[0]).unwrap_or(UNREADABLE.to_owned()),
            () => self.mac(&it[0]).unwrap_or(UNREADABLE.to_owned()),
        });
        replaced.into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(text: &str) -> String {
        Key::of(b"test").without_addresses(text)
    }

    #[test]
    fn no_spelling_of_an_address_is_left() {
        for (text, secret) in [
            ("peer 10.17.3.9<4411>", "17.3.9"),
            ("remoteGids::ffff:10.17.3.9 hca", "17.3.9"),
            ("0000:0000:0000:0000:0000:ffff:0a11:0309", "0a11"),
            ("GID: 00:00:00:00:00:00:00:00:00:00:255:255:10:17:03:09", "17:03"),
            ("remoteGidsfe80::966d:ae03:77:51c2 hca", "77:51c2"),
            ("[2a01:4f8:c17::2]:29500", "4f8"),
            ("GUID:0x946dae03007751c2", "007751c"),
            ("switchguid=0x2c903007751c2(2c903007751c2)", "007751c"),
            ("S-0002c903007751c2 and S0002c903007751c2/N0002c903007751c2", "007751c"),
            ("node_guid: 946d:ae03:0077:51c2", "0077"),
            ("GID 0xfe80000000000000946dae03007751c2", "007751c"),
            ("1c:34:da:42:14:7c or 1c34.da42.147c", "147c"),
            ("00:00:10:49:fe:80:00:00:00:00:00:00:94:6d:ae:03:00:77:51:c2", "77:51"),
        ] {
            assert!(!redacted(text).contains(secret), "{}", redacted(text));
        }
    }

    #[test]
    fn times_codes_and_program_text_stay() {
        for text in [
            "2026-03-03 10:15:02.123 at 0000:9a:00.0, Xid (PCI:0000:9a:00): 79",
            "std::bad_alloc in c10::Error, c10d::abs",
            "1772532662000001 ticks, firmware 28.39.1002, 127.0.0.1, mask 255.255.255.0",
            "00000000 9d005304 08000123 0000a1d2",
        ] {
            assert_eq!(redacted(text), text);
        }
    }

    #[test]
    fn what_joins_the_evidence_is_kept() {
        let key = Key::of(b"test");
        let [one, next, far] =
            [[10, 1, 0, 1], [10, 1, 0, 2], [10, 2, 0, 1]].map(|it| key.ipv4(it.into()).octets());
        assert!(one != next && one[..3] == next[..3] && one[..2] != far[..2]);
        let guid = 0x946d_ae03_0077_51c2;
        assert_eq!(key.guid(guid) + 1, key.guid(guid + 1));
        let gid = Ipv6Addr::from_bits(0xfe80 << 112 | u128::from(guid));
        assert_eq!(key.ipv6(gid).to_bits() as u64, key.guid(guid));
        assert_ne!(key.guid(guid), Key::of(b"other").guid(guid));
    }
}
