use super::*;
use crate::model::event::Event;
use crate::model::fact::Claim;

fn items(log: &[u8], threads: usize, chunk_bytes: usize) -> Vec<Item> {
    let mut items = Vec::new();
    let mut sink = |_: &InputName, item| {
        items.push(item);
        ControlFlow::Continue(())
    };
    LogReader::scope(
        Sharing { threads, chunk_bytes },
        &mut sink,
        &mut Evidence::default(),
        |reader| reader.read(&"log".into(), log),
    );
    items
}

#[test]
fn a_dump_behind_a_long_prefix_is_read_alike_wherever_a_chunk_ends() {
    for length in [200, 900, 3000] {
        let prefix = format!("[{}] ", ".".repeat(length));
        let zeros = format!("{prefix}00000000 00000000 00000000 00000000\n").repeat(3);
        let dump = format!("{zeros}{prefix}00000000 9d005304 08000123 0000a1d2\n");
        let log = dump.repeat(3) + &"and so on\n".repeat(2000);
        for chunk_bytes in [1, MAX_LINE] {
            assert_eq!(items(log.as_bytes(), 1, chunk_bytes).len(), 3, "{length} {chunk_bytes}");
        }
    }
}

#[test]
fn threads_and_chunk_borders_never_change_the_result() {
    let records = [
        include_str!("../../../tests/fixtures/records/open_mpi.txt"),
        include_str!("../../../tests/fixtures/records/ucx.txt"),
        include_str!("../../../tests/fixtures/records/kernel-mlx5.txt"),
        include_str!("../../../tests/fixtures/records/opensm.txt"),
        include_str!("../../../samples/job-died/job.out"),
    ]
    .concat();
    let wrapped = textwrap::fill(
        &records,
        textwrap::Options::new(72).word_splitter(textwrap::WordSplitter::NoHyphenation),
    );
    let log = [&records, &wrapped.replace('\n', "\r\n> "), &records].map(String::as_bytes).concat();
    let whole = items(&log, 1, MAX_LINE);
    assert!(whole.len() > 200);
    // With the smallest chunks, every line is the first and the last of one.
    for (threads, chunk_bytes) in [(1, 1), (2, 97), (3, 301), (8, 1000), (2, 9001)] {
        let cut = items(&log, threads, chunk_bytes);
        let difference = whole.iter().zip(&cut).find(|(whole, cut)| whole != cut);
        assert_eq!(
            (difference, cut.len()),
            (None, whole.len()),
            "{threads} threads, {chunk_bytes} bytes"
        );
    }
}

fn events(log: &[u8]) -> Vec<Event> {
    let event = |item| if let Item::Event(event) = item { Some(*event) } else { None };
    items(log, 1, MAX_LINE).into_iter().filter_map(event).collect()
}

#[test]
fn a_line_is_read_alike_however_often_its_shape_was_seen() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/records");
    for path in std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        let once = [std::fs::read(&path).unwrap(), vec![b'\n'; WINDOW_LINES as usize]].concat();
        let gist = |Event { signature, instance }| (signature, instance.time, instance.text);
        let first = Vec::from_iter(events(&once).into_iter().map(gist));
        let all = Vec::from_iter(events(&once.repeat(6)).into_iter().map(gist));
        assert_eq!((all.len(), &all[5 * first.len()..]), (6 * first.len(), &*first), "{path:?}");
    }
}

#[test]
fn a_healthy_line_never_hides_an_error_of_its_shape() {
    let line =
        |level| format!("Mar 03 10:15:02 000250 [1DED56C0] {level} -> osm_made_up: no way\n");
    let log = line("0x02").repeat(9) + &line("0x01") + &line("0x02");
    assert_eq!(Vec::from_iter(events(log.as_bytes()).iter().map(|it| it.instance.line)), [10]);
}

#[test]
fn a_code_that_opensm_does_not_have_needs_its_level() {
    let count = |line: &str| events(line.as_bytes()).len();
    assert_eq!(count("Mar  3 10:15:02 db1 backup[7]: dump: ERR 9999: no room\n"), 0);
    assert_eq!(count("Mar 03 10:15:02 000250 [1DED56C0] 0x01 -> f: ERR 9999: no room\n"), 1);
}

#[test]
fn each_host_tells_its_fact_among_lines_of_one_shape() {
    let line = |(host, channel)| {
        format!(
            "{host}:411:490 [0] NCCL INFO Channel {channel}/0 : 7[7] -> 8[0] [receive] via NET/IB/0\n"
        )
    };
    let lines = [("0a1b2c", "01"), ("0a1b2c", "00"), ("0a1b2c", "00"), ("3d4e5f", "00")];
    let told = items(lines.map(line).concat().as_bytes(), 1, MAX_LINE).into_iter().map(|item| {
        let Item::Fact { line, fact } = item else { panic!("{item:?}") };
        assert_eq!(fact.claim, Claim::GpuDirect { is_on: false });
        (line, fact.host.unwrap())
    });
    assert_eq!(Vec::from_iter(told), [(2, "0a1b2c".into()), (4, "3d4e5f".into())]);
}

#[test]
fn errors_are_found_among_more_shapes_than_are_remembered() {
    let word =
        |number: u32| number.to_le_bytes().map(|it| [b'g' + it / 16, b'g' + it % 16]).concat();
    let line = |number| match number % 1000 {
        0 => b"ib0: failed send event (status=2, wrid=74 vend_err 67)\n".to_vec(),
        _ => [word(number), vec![b'\n']].concat(),
    };
    let log = Vec::from_iter((0..40_000).flat_map(line));
    let lines = items(&log, 1, 16 << 10).into_iter().map(|item| item.line());
    assert!(lines.eq((1..40_000).step_by(1000)));
}

#[test]
fn a_file_that_all_threads_read_gives_what_its_stream_does() {
    let log = include_bytes!("../../../tests/fixtures/records/kernel-mlx5.txt").repeat(4);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &log).unwrap();
    for (threads, chunk_bytes) in [(1, 500), (2, 97), (8, 1000), (3, MAX_LINE)] {
        let mut read = Vec::new();
        let mut sink = |_: &InputName, item| {
            read.push(item);
            ControlFlow::Continue(())
        };
        let (sharing, evidence) = (Sharing { threads, chunk_bytes }, &mut Evidence::default());
        LogReader::scope(sharing, &mut sink, evidence, |reader| {
            reader.read_file(&"log".into(), file.reopen().unwrap(), &|_| ())
        });
        assert_eq!(read, items(&log, 1, MAX_LINE), "{threads} threads, {chunk_bytes} bytes");
    }
}
