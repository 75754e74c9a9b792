//! One prefix each.

use bstr::ByteSlice;

use super::{Carrier, clock, labels, sysfs};
use crate::model::time::Clock;
use crate::read::cursor::{Cursor, is_name_byte};
use crate::wire::adapter::DeviceName;

type Prefix = for<'a> fn(&mut Cursor<'a>, &mut Carrier<'a>) -> Option<()>;

/// Takes one prefix off, if the line starts with any.
pub fn peel<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    let candidates: &[Prefix] = match cursor.peek()? {
        b'[' => &[slurm_step, bracketed_time, bracketed_label, c10],
        b'(' => &[ray],
        b'<' => &[priority],
        b'{' => &[label_set],
        b'0'..=b'9' => &[dated, year_first, kmsg, srun, labelled],
        b'A'..=b'Z' => &[syslog, glog, labelled],
        _ => &[labelled],
    };
    candidates.iter().find_map(|prefix| cursor.attempt(|it| prefix(it, carrier)))
}

fn bracketed_time<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    cursor.expect("[")?;
    let time = (cursor.spaces().attempt(clock::seconds))
        .or_else(|| cursor.attempt(clock::iso))
        .or_else(|| cursor.attempt(clock::ctime))?;
    // `dmesg -d` adds the time since the line before.
    cursor.until(b']', 24)?;
    carrier.saw(time);
    // The journal's monotonic form names the host next, where dmesg may name a driver.
    let is_journal = |it: &mut Cursor<'a>| {
        let host = it.spaces().word(is_name_byte)?;
        it.expect(" kernel:").map(|()| host)
    };
    carrier.host = cursor.attempt(is_journal).or(carrier.host);
    Some(())
}

/// printk's `[T123]`, torchrun's `[rank3]:`, mpirun's `[1,4]<stderr>:`, kubectl's `[pod/a/b]`.
fn bracketed_label<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    cursor.expect("[")?;
    let label = cursor.spaces().until(b']', 200)?;
    if let Some(pod) = label.strip_prefix(b"pod/") {
        carrier.host = pod.split_str("/").next();
        return Some(());
    }
    let number =
        ["T", "C", "rank", "default"].iter().find_map(|word| label.strip_prefix(word.as_bytes()));
    let is_number = |text: &[u8]| {
        !text.is_empty() && text.iter().all(|byte| byte.is_ascii_digit() || *byte == b',')
    };
    let has_stream = cursor.expect("<stdout>").or_else(|| cursor.expect("<stderr>")).is_some();
    // A bare `[10]` may be the offset of a dump's row.
    let bare = cursor.expect(":").map(|()| label);
    let is_label =
        has_stream || label.starts_with(b"ID ") || number.or(bare).is_some_and(is_number);
    if !is_label {
        return None;
    }
    carrier.stream = carrier.stream.or(Some(label));
    // `[default3]:` and `[3]:` count within one host, so they are no ranks.
    if let Some(rank) = label.strip_prefix(b"rank") {
        carrier.rank = Cursor(rank).decimal();
    } else if let Some(local) = label.strip_prefix(b"default") {
        carrier.local_rank = Cursor(local).decimal();
    } else if has_stream && let Some((_job, task)) = label.split_once_str(",") {
        carrier.task = Cursor(task).decimal();
    }
    Some(())
}

/// `[4711.batch]` or `[4711.0]` after a date, in slurmd's own log. An uptime has six decimals.
fn slurm_step<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    carrier.time.filter(|time| time.clock <= Clock::Local && carrier.host.is_none())?;
    cursor.expect("[").and_then(|()| cursor.decimal::<u32>()).and_then(|_| cursor.expect("."))?;
    let step = cursor.word(|byte| byte.is_ascii_alphanumeric())?;
    cursor.expect("] error: ").filter(|()| step.len() != 6 || step == b"extern")?;
    carrier.is_syslog = true;
    Some(())
}

/// PyTorch's `[E303 10:25:04.123456789 Work.cpp:632]`.
fn c10<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    let time = cursor.expect("[").and_then(|()| clock::glog(cursor))?;
    cursor.until(b']', 80).map(|_| carrier.saw(time))
}

/// `(Worker pid=91, ip=192.0.2.7)`.
fn ray<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    let label = cursor.until(b')', 200).filter(|label| label.contains_str("pid="))?;
    carrier.host = label.split_once_str("ip=").map(|(_, address)| address).or(carrier.host);
    carrier.thread = label.split_once_str("pid=").and_then(|(_, pid)| Cursor(pid).decimal());
    Some(())
}

/// Loki's `{host="gpu7"}`, which every export's entries get.
fn label_set<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    let labels = labels::read(cursor)?;
    carrier.host = labels.host.map(str::as_bytes).or(carrier.host);
    carrier.collected = carrier.collected.or(carrier.time);
    carrier.is_syslog |= labels.is_syslog;
    Some(())
}

/// `<3>`, and the header of RFC 5424 that may follow.
fn priority<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    cursor.expect("<")?;
    cursor.decimal::<u8>()?;
    cursor.expect(">")?;
    cursor.attempt(|it| {
        let time = it.expect("1 ").and_then(|()| clock::iso(it))?;
        let host = it.spaces().until(b' ', 256)?;
        (0..4).try_for_each(|_| it.until(b' ', 256).map(drop))?;
        carrier.saw(time);
        carrier.saw_syslog(host, time);
        Some(())
    });
    Some(())
}

/// `gpu7 kernel:` or `gpu7 python[77]:` after a time.
fn host_and_tag<'a>(cursor: &mut Cursor<'a>) -> Option<&'a [u8]> {
    let host = cursor.spaces().word(is_name_byte)?;
    cursor.expect(" ")?;
    let tag = cursor.word(|byte| is_name_byte(byte) || byte == b'/' || byte == b'@')?;
    let has_pid = cursor.attempt(|it| it.expect("[").and_then(|()| it.until(b']', 12))).is_some();
    cursor.expect(":").filter(|()| matches!(cursor.peek(), Some(b' ') | None))?;
    // After an ISO time, dmesg and programs go on with their own words: `nvme nvme0:`.
    (has_pid || tag.iter().all(u8::is_ascii_alphabetic) && !host.iter().all(u8::is_ascii_uppercase))
        .then_some(host)
}

/// A switch's name, before NX-OS's `%FACILITY` or its own header, or before SONiC's level.
fn switch<'a>(cursor: &mut Cursor<'a>) -> Option<&'a [u8]> {
    let host = cursor.spaces().word(is_name_byte)?;
    let is_of_sonic = |it: &mut Cursor<'a>| {
        it.word(|byte| byte.is_ascii_uppercase())?;
        it.expect(" ").and_then(|()| it.word(is_name_byte)).and_then(|_| it.expect("#"))
    };
    cursor.expect(" ")?;
    let is_of_nxos = cursor.peek() == Some(b'%') || cursor.expect(": ").is_some();
    (is_of_nxos || is_of_sonic(&mut cursor.clone()).is_some()).then_some(host)
}

fn dated<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    let time = clock::iso(cursor)?;
    carrier.saw(time);
    // Container runtimes name the stream, and whether the line is whole.
    if cursor.expect(" stdout ").or_else(|| cursor.expect(" stderr ")).is_some() {
        cursor.expect("F").or_else(|| cursor.expect("P"));
        carrier.collected = Some(time);
    } else if let Some(host) = cursor.attempt(host_and_tag).or_else(|| cursor.attempt(switch)) {
        carrier.saw_syslog(host, time);
    } else {
        cursor.expect(": ");
    }
    Some(())
}

fn syslog<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    let mut time = clock::syslog(cursor)?;
    let opensm = |it: &mut Cursor<'a>| {
        let micros = it.spaces().decimal::<u32>().filter(|micros| *micros < 1_000_000)?;
        let thread = it.expect(" [").and_then(|()| it.digits::<u64>(16))?;
        it.until(b'>', 40).map(|_| (micros, thread as u32))
    };
    match cursor.attempt(opensm) {
        Some((micros, thread)) => {
            (time.micros, carrier.thread) = (time.micros + i64::from(micros), Some(thread))
        }
        None => {
            if let Some(host) = cursor.attempt(host_and_tag).or_else(|| cursor.attempt(switch)) {
                carrier.saw_syslog(host, time);
            }
        }
    }
    carrier.saw(time);
    Some(())
}

/// `2026 Mar  3 10:15:02 leaf01`, as NX-OS and SONiC have it.
fn year_first<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    let time = clock::year_first(cursor)?;
    carrier.saw(time);
    if let Some(host) = cursor.attempt(switch) {
        carrier.saw_syslog(host, time);
    }
    Some(())
}

fn glog<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    carrier.saw(clock::glog(cursor)?);
    cursor.spaces().decimal::<u64>();
    Some(())
}

/// `3,370,12849640,-;`.
fn kmsg<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    (0..2).try_for_each(|_| cursor.decimal::<u64>().and_then(|_| cursor.expect(",")))?;
    let time = clock::micros(cursor, Clock::Uptime)?;
    cursor.until(b';', 40).map(|_| carrier.saw(time))
}

/// `12: `. A dump's offset is longer.
fn srun<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    let rank = cursor.word(|byte| byte.is_ascii_digit()).filter(|rank| rank.len() < 7)?;
    cursor.expect(": ")?;
    (carrier.stream, carrier.task) = (carrier.stream.or(Some(rank)), Cursor(rank).decimal());
    Some(())
}

/// pdsh's and clush's `gpu7: `, `dmesg -x`'s `kern  :err   : `, and grep's `job.out:88:`.
fn labelled<'a>(cursor: &mut Cursor<'a>, carrier: &mut Carrier<'a>) -> Option<()> {
    let word = cursor.word(|byte| is_name_byte(byte) || byte == b'/')?;
    if word == b"kern" {
        return cursor.spaces().expect(":").and_then(|()| cursor.until(b':', 8).map(drop));
    }
    cursor.expect(":")?;
    if cursor.peek() != Some(b' ') {
        let is_file = word.contains(&b'/') && !sysfs::is_ports_file(word)
            || [".log", ".out", ".err", ".txt"].iter().any(|end| word.ends_with_str(end));
        if !is_file || word.contains_str(".c") || word.ends_with(b".h") {
            return None;
        }
        cursor.attempt(|it| it.decimal::<u64>().and_then(|_| it.expect(":")));
        carrier.stream = carrier.stream.or(Some(word));
        return Some(());
    }
    let is_first = carrier.host.is_none() && carrier.time.is_none();
    if !is_first || word.find_byteset("_/").is_some() || DeviceName::classify(word).is_some() {
        return None;
    }
    let mut next = *cursor;
    let is_timed = [bracketed_time as Prefix, syslog, dated]
        .iter()
        .any(|prefix| next.spaces().attempt(|it| prefix(it, &mut Carrier::default())).is_some());
    let is_exception = word.ends_with(b"Error") || word.ends_with(b"Exception");
    let is_numbered =
        word[0].is_ascii_alphabetic() && word.iter().any(u8::is_ascii_digit) && !is_exception;
    let is_address = || word.to_str().is_ok_and(|word| word.parse::<std::net::Ipv4Addr>().is_ok());
    (is_timed || is_numbered || is_address() || word == b"localhost")
        .then(|| carrier.host = Some(word))
}
