//! Small files that ask for much work and hold few events.

use super::*;

const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
const GZIP_HEADER: &[u8] = b"\x1f\x8b\x08\0\0\0\0\0\0\xff";

/// Allows a five-hundredth of the usual work, so that the inputs can be small.
fn read_briefly(bytes: impl AsRef<[u8]>) -> Result<Vec<Recording>, LogError> {
    let bound = |limit: Limit| limit.bound() / if limit == Limit::IdleWork { 500 } else { 1 };
    read_within(bound, vec![source("file", bytes)], &mut |_, _| {})
}

fn assert_refused(what: &str, bytes: impl AsRef<[u8]>) {
    assert_eq!(read_briefly(bytes), Err(LogError::Over(Limit::IdleWork)), "{what}");
}

/// `start`, then `unit` again and again to about `len` bytes.
fn filled(start: &[u8], unit: &[u8], len: usize) -> Vec<u8> {
    [start, &unit.repeat(len / unit.len())].concat()
}

#[test]
fn a_billion_empty_gzip_members_in_a_few_kilobytes_are_refused() {
    let bomb = (0..3).fold(gzip(""), |inner, _| gzip(inner.repeat(1000)));
    assert_eq!(refusal(bomb), LogError::Over(Limit::IdleWork));
}

#[test]
fn what_unpacks_to_nothing_is_refused_in_every_codec_and_container() {
    let open_frame = [ZSTD_MAGIC, b"\0\0"].concat();
    let snappy_header = b"\x82SNAPPY\0\0\0\0\x01\0\0\0\x01";
    let hollows: [(&str, &[u8], &[u8]); 11] = [
        ("gzip members", b"", &gzip("")),
        ("stored deflate blocks", GZIP_HEADER, b"\0\0\0\xff\xff"),
        ("fixed deflate blocks", GZIP_HEADER, b"\x02\x08\x20\x80\0"),
        (
            "gzip comments",
            b"",
            &filled(b"\x1f\x8b\x08\x10\0\0\0\0\0\xff", b"x", 999)
                .into_iter()
                .chain(*b"\0\x03\0\0\0\0\0\0\0\0\0")
                .collect::<Vec<_>>(),
        ),
        ("zstd frames", b"", &[&open_frame[..], b"\x01\0\0"].concat()),
        ("zstd blocks", &open_frame, b"\0\0\0"),
        ("skippable zstd frames", b"", b"\x50\x2a\x4d\x18\0\0\0\0"),
        ("lz4 blocks", b"", b"LZ4Block\x10\0\0\0\0\0\0\0\0\0\0\0\0"),
        ("snappy headers", b"", snappy_header),
        ("snappy blocks", snappy_header, b"\0\0\0\x01\0"),
        ("lzf chunks", b"", b"ZV\0\0\0"),
    ];
    for (what, start, unit) in hollows {
        let hollow = filled(start, unit, 200_000);
        assert_refused(what, gzip(&hollow));
        assert_refused(what, zip(&[("a", &hollow)]));
        assert_refused(what, gzip(tar(&[("log", sample().as_bytes()), ("a", &hollow)])));
    }
}

#[test]
fn events_between_empty_members_do_not_excuse_them() {
    let stretch = [gzip(END), gzip("").repeat(100)].concat();
    assert_refused("members", gzip(filled(&gzip(sample()), &stretch, 400_000)));
}

#[test]
fn text_that_adds_nothing_is_refused() {
    let blanks = ["\n".repeat(1000), END.into()].concat();
    let spaces = [" ".repeat(100_000), END.into()].concat();
    for line in [&blanks, &spaces, END, "{\"Event\":\"x\"}\n", &task_end(0, 1000, 3000, SUCCESS)] {
        let members = gzip(filled(b"", line.as_bytes(), 1_000_000)).repeat(20);
        assert_refused(line.trim(), gzip(gzip([gzip(sample()), members].concat())));
    }
}

#[test]
fn zstd_output_that_is_held_back_and_never_read_is_counted() {
    // A window of 8 MiB, then blocks that each repeat one byte 128 Ki times.
    let member = filled(&[ZSTD_MAGIC, b"\0\x68"].concat(), b"\x02\0\x10x", 280);
    assert_refused("window", zip(&[("a", &member)]));
}

#[test]
fn tasks_pay_for_their_text_however_well_it_is_compressed() {
    let tasks: Vec<_> = (0..5000).map(|id| task_end(id, 1000, 2000, SUCCESS)).collect();
    let padded = around(&tasks).replace('\n', &format!("{}\n", " ".repeat(4000)));
    // Its work is 150 million. The allowance has only to cover the blocks that are read ahead.
    let bound = |limit: Limit| if limit == Limit::IdleWork { 10_000_000 } else { limit.bound() };
    let read = read_within(bound, vec![source("file", gzip(gzip(padded)))], &mut |_, _| {});
    assert_eq!(read.unwrap()[0].tasks.len(), 5000);
}

#[test]
fn a_log_that_is_not_compressed_pays_for_itself() {
    let text =
        filled(sample().as_bytes(), ["\n".repeat(99), END.into()].concat().as_bytes(), 1 << 20);
    assert_eq!(read_briefly(text), Ok(vec![recording(sample())]));
}

#[test]
fn a_history_of_events_that_add_nothing_is_refused() {
    let packed = |start: &str, event: &[u8]| {
        gzip(gzip([gzip(start), gzip(filled(b"", event, 100_000)).repeat(10)].concat()))
    };
    assert_refused("JSON", packed("Avro-Json\n", b"{\"type\":\"NORMALIZED_RESOURCE\"}\n"));
    let schema = r#"{"type":"record","name":"Event","fields":[{"name":"x","type":"int"}]}"#;
    assert_refused("binary", packed(&format!("Avro-Binary\n{schema}\n"), b"\x02"));
}
