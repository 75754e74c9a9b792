//! Zip archives, and what lies in folders beside the logs.

use std::io::{Cursor, Write};
use std::os::unix::fs::symlink;

use zip::CompressionMethod;
use zip::unstable::write::FileOptionsExt;
use zip::write::SimpleFileOptions;

use crate::bad_input::{RECORD, assert_partly_read};
use crate::carriers::{bzip2, tar};
use crate::command::{Files, ibwhy_on};
use crate::limits::assert_refused;

fn zip_with(options: SimpleFileOptions, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name, options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    zip_with(SimpleFileOptions::default(), members)
}

fn varied_log() -> String {
    (0..60_000u32).map(|n| format!("{:x} {RECORD}", n.wrapping_mul(2_654_435_761))).collect()
}

#[test]
fn a_zip_in_a_folder_or_another_archive_names_its_member() {
    let inner = zip(&[("__MACOSX/._a.log", b"\0\x05\x16\x07"), ("logs/a.log", RECORD.as_bytes())]);
    let files = Files::of(&[]);
    files.write("d/t.zip", &inner);
    files.write("t.tar", tar(&[("t.zip", &inner)]));
    for (input, name) in [("d", "d/t.zip/logs/a.log:1:"), ("t.tar", "t.tar/t.zip/logs/a.log:1:")] {
        let run = files.ibwhy(&["events", input]);
        assert!(run.stdout.starts_with(name) && run.stderr.is_empty(), "{run:?}");
    }
}

#[test]
fn a_cut_off_zip_or_xz_gives_what_it_has() {
    let log = varied_log();
    let mut xz =
        lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    xz.write_all(log.as_bytes()).unwrap();
    for packed in [xz.finish().unwrap(), zip(&[("a.log", log.as_bytes())])] {
        let run = ibwhy_on(&packed[..packed.len() / 2], &["explain"]);
        assert_partly_read(&run, "cannot read past line");
    }
}

#[test]
fn an_encrypted_member_is_named() {
    let options = SimpleFileOptions::default().with_deprecated_encryption(b"word").unwrap();
    assert_refused(zip_with(options, &[("a.log", RECORD.as_bytes())]), "a.log: encrypted");
}

#[test]
fn a_zip_whose_members_overlap_is_refused() {
    const END_RECORD: usize = 22;
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let archive = zip_with(stored, &[("a", &[b'\n'; 1 << 16])]);
    let (body, end) = archive.split_at(archive.len() - END_RECORD);
    let (member, entry) =
        body.split_at(u32::from_le_bytes(end[16..20].try_into().unwrap()) as usize);
    let mut end = end.to_vec();
    end[8..12].copy_from_slice(&[1000u16.to_le_bytes(); 2].concat());
    end[12..16].copy_from_slice(&(1000 * entry.len() as u32).to_le_bytes());
    assert_refused([member, &entry.repeat(1000), &end].concat(), "members overlap");
}

#[test]
fn an_xz_dictionary_cannot_claim_the_memory() {
    // A stream's header, and that of a block with a dictionary of 1 GiB.
    let block = [2, 0, 0x21, 1, 36, 0, 0, 0];
    let mut checksum = flate2::Crc::new();
    checksum.update(&block);
    let stream = b"\xfd7zXZ\0\0\x01\x69\x22\xde\x36";
    assert_refused(
        [&stream[..], &block, &checksum.sum().to_le_bytes(), &[0; 64]].concat(),
        "memory",
    );
}

#[test]
fn a_bzip2_bomb_is_refused() {
    assert_refused(bzip2(&vec![b'x'; 1 << 22]).repeat(1000), "unpacks to over 1,000 times");
}

#[test]
fn a_link_to_a_folder_is_followed() {
    let files = Files::of(&[("elsewhere/a.log", RECORD), ("logs/empty", "")]);
    symlink("../elsewhere", files.path("logs/link")).unwrap();
    assert_eq!(files.ibwhy(&["explain", "logs"]).status, 1);
}

#[test]
fn what_a_folder_hides_gets_no_all_clear() {
    let files = Files::of(&[("a/quiet", "fine\n"), ("b/system.journal", "LPKSHHRH\0\0\0\0")]);
    symlink("gone", files.path("a/dangling")).unwrap();
    for (folder, cause) in [("a", "dangling: No such file"), ("b", "journalctl --file")] {
        let run = files.ibwhy(&["explain", folder]);
        assert!(run.status == 2 && run.stderr.contains(cause), "{run:?}");
        assert!(run.stdout.starts_with("Cannot tell"), "{run:?}");
    }
}
