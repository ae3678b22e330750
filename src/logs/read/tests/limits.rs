//! Limits, made small, and hostile input.

use super::*;

fn within(bound: fn(Limit) -> u64, bytes: impl AsRef<[u8]>) -> Result<Vec<Recording>, LogError> {
    read_within(bound, vec![source("file", bytes)], &mut |_, _| {})
}

/// Spark's limits, but for one.
macro_rules! lowered {
    ($limit:ident, $bound:expr) => {
        |limit| if limit == Limit::$limit { $bound } else { limit.bound() }
    };
}

/// The sample's first part, then one byte for ever.
struct Endless(Cursor<String>, u8);

impl Read for Endless {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).chain(io::repeat(self.1)).read(out)
    }
}

impl Seek for Endless {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

fn endless(bound: fn(Limit) -> u64, byte: u8) -> LogError {
    let open = move || Ok(Box::new(Endless(Cursor::new(parts()[0].clone()), byte)) as _);
    let source = Source { name: "file".into(), len: u64::MAX, open: Box::new(open) };
    read_within(bound, vec![source], &mut |_, _| {}).unwrap_err()
}

#[test]
fn counts_are_accepted_at_their_limit_and_refused_past_it() {
    let stage = r#""Stage Info":{"Stage ID":1,"RDD Info":[{"RDD ID":0},{"RDD ID":1}]}"#;
    let unpersist = event("UnpersistRDD", r#""RDD ID":0"#);
    let log = sample() + &event("StageSubmitted", stage) + &unpersist;
    macro_rules! check {
        ($($limit:ident = $used:literal),*) => {$(
            assert!(within(lowered!($limit, $used), &log).is_ok());
            assert_eq!(within(lowered!($limit, $used - 1), &log), Err(LogError::Over(Limit::$limit)));
        )*};
    }
    check!(Tasks = 2, Stages = 2, StageAttempts = 2, Jobs = 1, Executors = 1, Rdds = 2, Links = 3);
    check!(BlockUpdates = 1, Files = 1, Applications = 1, Lines = 11);
}

#[test]
fn archives_may_be_four_deep() {
    for pack in [zip, tar] {
        let nest = |depth| (0..depth).fold(gzip(sample()), |inner, _| pack(&[("a", &inner)]));
        assert_eq!(recording(nest(4)), recording(sample()));
        assert_eq!(refusal(nest(5)).to_string(), "The log is over the limit of archives 4 deep.");
    }
    let gzips = (0..5).fold(sample().into_bytes(), |inner, _| gzip(inner));
    assert_eq!(refusal(gzips), LogError::Over(Limit::Depth));
}

#[test]
fn a_bomb_is_refused_at_the_unpacked_limit_wherever_it_lies() {
    let padding = vec![b' '; 300_000];
    let bomb = [sample().as_bytes(), &padding].concat();
    for bytes in [gzip(&bomb), zip(&[("a", &bomb)]), gzip(tar(&[("litter", &padding)]))] {
        let result = within(lowered!(UnpackedBytes, 200_000), bytes);
        assert_eq!(result, Err(LogError::Over(Limit::UnpackedBytes)));
    }
    let inner = gzip(zip(&[("a", &bomb)]));
    assert_eq!(
        within(lowered!(InnerZipBytes, 99), inner),
        Err(LogError::Over(Limit::InnerZipBytes))
    );
}

#[test]
fn a_block_that_claims_gigabytes_is_damage() {
    for bytes in [
        &b"LZ4Block\x20\x01\0\0\0\xff\xff\xff\x7f\0\0\0\0x"[..],
        b"LZ4Block\x10\xff\xff\xff\xff\x01\0\0\0\0\0\0\0x",
        b"\x82SNAPPY\0\0\0\0\x01\0\0\0\x01\xff\xff\xff\xffx",
        b"\x82SNAPPY\0\0\0\0\x01\0\0\0\x01\0\0\0\x05\xff\xff\xff\xff\x07",
    ] {
        assert_eq!(refusal(bytes), LogError::Damaged { name: "file".into() });
    }
}

#[test]
fn an_enormous_line_is_skipped_unless_it_is_needed() {
    let plan = format!(r#""plan":"{}""#, "x".repeat(600_000));
    let read = |name| within(lowered!(NeededLineBytes, 1000), sample() + &event(name, &plan) + END);
    assert_eq!(read("SQLAdaptiveExecutionUpdate"), Ok(vec![recording(sample())]));
    assert_eq!(read("SQLExecutionStart"), Ok(vec![recording(sample())]));
    assert_eq!(read("JobStart"), Err(LogError::Over(Limit::NeededLineBytes)));
}

#[test]
fn an_endless_line_and_endless_blank_lines_are_refused() {
    assert_eq!(endless(lowered!(AnyLineBytes, 500_000), b'x'), LogError::Over(Limit::AnyLineBytes));
    assert_eq!(endless(lowered!(AnyLineBytes, 500_000), b' '), LogError::Over(Limit::AnyLineBytes));
    assert_eq!(endless(lowered!(StrayLines, 1000), b'\n'), LogError::Over(Limit::StrayLines));
}

#[test]
fn deep_nesting_is_passed_over() {
    let deep = format!(r#""Extra":{}{}"#, "[".repeat(200_000), "]".repeat(200_000));
    assert_eq!(recording(around(&[task_with_metrics(&deep)])).totals().task_seconds, 1.0);
}

#[test]
fn wild_numbers_are_brought_within_bounds() {
    let recording = recording(around(&[
        task_with_metrics(
            r#""Executor Run Time":-5,"JVM GC Time":1e300,"Disk Bytes Spilled":"NaN","Shuffle Read Metrics":{"Remote Bytes Read":18446744073709551615,"Local Bytes Read":99999999999999999999999}"#,
        ),
        task_end(1, 3000, 2000, SUCCESS),
        task_end(2, 1000, u64::MAX, SUCCESS),
    ]));
    let it = recording.tasks[0].metrics;
    assert_eq!((it.run_millis, it.garbage_collection_millis), (0, u32::MAX));
    assert_eq!((it.disk_spill_bytes, it.shuffle_read_bytes), (0, 1 << 41));
    assert_eq!(recording.totals().task_seconds, 1.0);
    assert_eq!(
        recording.gaps,
        [Gap::ClockSteppedBack { tasks: 1 }, Gap::UnreadableLines { count: 1 }]
    );
}

#[test]
fn a_changed_byte_anywhere_gives_a_refusal_or_a_sound_recording() {
    let text = sample().into_bytes();
    for clean in [zip(&[("a", &text)]), gzip(&text), text] {
        for at in 0..clean.len() {
            let mut bytes = clean.clone();
            bytes[at] ^= 1 << (at % 8);
            for recording in read_all(vec![source("file", bytes)]).unwrap_or_default() {
                for task in &recording.tasks {
                    assert!(task.launched <= task.finished);
                    assert!((task.executor as usize) < recording.executors.len());
                    assert!(recording.stage(task.stage).is_some());
                }
            }
        }
    }
}

#[test]
fn a_limit_crossed_in_an_archives_later_member_is_a_refusal() {
    for pack in [zip, tar] {
        let bytes = pack(&[("a", sample().as_bytes()), ("b", sample().as_bytes())]);
        let result = within(lowered!(Applications, 1), bytes);
        assert_eq!(result, Err(LogError::Over(Limit::Applications)));
    }
}

#[test]
fn a_line_of_too_many_objects_is_refused_before_it_is_parsed() {
    let job = event("JobStart", &format!(r#""Stage Infos":[{}{{}}]"#, "{},".repeat(98)));
    assert!(within(lowered!(LineObjects, 100), sample() + &job).is_ok());
    let result = within(lowered!(LineObjects, 99), sample() + &job);
    assert_eq!(result, Err(LogError::Over(Limit::LineObjects)));
}

#[test]
fn a_zstd_window_over_128_mebibytes_is_refused_by_name() {
    let empty_frame = |window: u8| [0x28, 0xb5, 0x2f, 0xfd, 0, window, 1, 0, 0];
    assert_eq!(refusal(empty_frame(0x88)), LogError::Empty);
    assert_eq!(refusal(empty_frame(0x89)), LogError::Over(Limit::ZstdWindow));
}

#[test]
fn a_zip_whose_members_overlap_is_damaged() {
    let bytes = zip(&[("a", sample().as_bytes())]);
    let find = |mark: &[u8]| memchr::memmem::rfind(&bytes, mark).unwrap();
    let (directory, end) = (find(b"PK\x01\x02"), find(b"PK\x05\x06"));
    let entries = bytes[directory..end].repeat(3);
    let mut thrice = [&bytes[..directory], &entries, b"PK\x05\x06\0\0\0\0\x03\0\x03\0"].concat();
    thrice.extend([entries.len() as u32, directory as u32].map(u32::to_le_bytes).as_flattened());
    thrice.extend([0, 0]);
    let [recording] = within(lowered!(Applications, 1), thrice).unwrap().try_into().unwrap();
    assert_eq!(recording.gaps, [Gap::DamagedFile { name: "file".into() }]);
}
