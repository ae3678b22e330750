//! Codecs, archives and text as people save it.

use super::*;

/// A zstd frame of one stored block, with no content size, as Spark leaves it open or closed.
fn zstd_frame(text: &str, closed: bool) -> Vec<u8> {
    let header = ((text.len() as u32) << 3 | u32::from(closed)).to_le_bytes();
    [b"\x28\xb5\x2f\xfd\x00\x58", &header[..3], text.as_bytes()].concat()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_zstd_frame_is_read() {
    let frames = parts().map(|part| zstd_frame(&part, true));
    let skippable = b"\x50\x2a\x4d\x18\x02\0\0\0hi";
    assert_eq!(recording(frames.join(&skippable[..])), recording(sample()));
}

#[test]
fn an_open_or_cut_last_frame_gives_its_whole_blocks() {
    let [first, second, third] = parts();
    let open = [zstd_frame(&first, true), zstd_frame(&second, false)].concat();
    let cut = [&open, &zstd_frame(&third, true)[6..40]].concat();
    for bytes in [open, cut] {
        let recording = recording(bytes);
        assert_eq!(recording.totals().task_seconds, 2.0);
        assert_eq!(recording.gaps, [Gap::Truncated, Gap::Unfinished { jobs: 1 }]);
    }
}

#[test]
fn damage_keeps_what_came_before_and_names_the_file() {
    let bytes = [zstd_frame(&parts()[0], true), vec![7; 100]].concat();
    assert_eq!(recording(bytes).gaps[0], Gap::DamagedFile { name: "meaningless.txt".into() });
}

#[test]
fn joined_gzip_members_are_all_read() {
    assert_eq!(recording(parts().map(gzip).concat()), recording(sample()));
}

#[test]
fn joined_bzip2_streams_are_all_read() {
    let packed = parts().map(|part| {
        let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
        encoder.write_all(part.as_bytes()).unwrap();
        encoder.finish().unwrap()
    });
    assert_eq!(recording(packed.concat()), recording(sample()));
}

#[test]
fn a_zip_in_a_gzip_in_a_zip_is_found_among_litter() {
    let inner = gzip(zip(&[("log", sample().as_bytes())]));
    let bytes = zip(&[
        ("x/", b""),
        ("__MACOSX/x/._log", b"\0\x05\x16\x07"),
        ("x/.DS_Store", b"\0\0\0\x01Bud1"),
        ("x/pricing.json", br#"{"Event": "sale"}"#),
        ("x/log.zip.gz", &inner),
    ]);
    assert_eq!(recording(bytes), recording(sample()));
}

#[test]
fn a_cut_archive_says_so() {
    let whole = zip(&[("log", sample().as_bytes())]);
    assert_eq!(refusal(&whole[..whole.len() - 30]), LogError::CutZip { name: "file".into() });
    let whole = tar(&[("log", sample().as_bytes())]);
    let cut = recording(&whole[..512 + parts()[0].len() + 20]);
    assert!(cut.gaps.contains(&Gap::Truncated));
}

#[test]
fn members_that_cannot_be_read_are_named_and_not_blamed_on_the_log_beside_them() {
    let (log, broken) = (sample(), [0x1f, 0x8b, 7, 7, 7]);
    let members = [("a.gz", &broken[..]), ("b.rar", b"Rar!1"), ("log", log.as_bytes())];
    let gaps = recording(zip(&members)).gaps;
    let [Gap::OthersLeftOut { count: 2, reason }] = &gaps[..] else { panic!("{gaps:?}") };
    assert!(reason.starts_with("a.gz is damaged") && reason.contains("b.rar is a RAR"), "{reason}");

    let parts = [("events_1_app", log.as_bytes()), ("events_2_app.gz", &broken)];
    assert_eq!(recording(zip(&parts)).gaps, [Gap::DamagedFile { name: "events_2_app.gz".into() }]);
}

#[test]
fn a_log_reads_the_same_wherever_its_blocks_end_and_on_one_thread() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let [first, second, third] = parts();
    for short_of_a_block in [0, 1, 40, second.len() - 1] {
        let blank = " ".repeat((1 << 20) - first.len() - short_of_a_block - 1);
        let text = format!("{first}{blank}\n{second}{}\n{third}", blank.repeat(5));
        assert_eq!(recording(&text), recording(sample()));
        assert_eq!(one_thread.install(|| recording(&text)), recording(sample()));
    }
}

#[test]
fn a_log_saved_by_an_editor_reads_the_same() {
    let text = sample().replace("café", "café 😀");
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&text, u16::to_le_bytes),
        text.replace('\n', " \n\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replacen('\n', "\r", 4).into_bytes(),
        text.trim_end().into(),
        text.replace("\":", "\": ").into_bytes(),
    ] {
        assert!(looks_like_log(&bytes));
        assert_eq!(recording(bytes), recording(&text));
    }
}

#[test]
fn a_log_rewritten_with_sorted_keys_reads_the_same() {
    let text = around(&[task_with_metrics(r#""Executor Run Time":7"#)]);
    let sorted = text.lines().map(|line| {
        let fields: std::collections::BTreeMap<String, serde_json::Value> =
            serde_json::from_str(line).unwrap();
        serde_json::to_string(&fields).unwrap() + "\n"
    });
    assert_eq!(recording(sorted.collect::<String>()), recording(text));
}

#[test]
fn text_that_is_not_unicode_loses_only_its_odd_letters() {
    let latin1: Vec<u8> = sample().chars().map(|letter| letter as u8).collect();
    let half_a_pair = sample().replace('é', r"\ud83d").into_bytes();
    for bytes in [latin1, half_a_pair] {
        let recording = recording(bytes);
        assert!(recording.application.name.unwrap().starts_with("caf\u{fffd}"));
        assert_eq!(recording.gaps, []);
    }
}

#[test]
fn a_last_line_cut_anywhere_loses_only_that_line() {
    let [first, second, third] = parts();
    for cut in 1..third.find('\n').unwrap() {
        let recording = recording([&first, &second, &third[..cut]].concat());
        assert_eq!(recording.totals().task_seconds, 2.0);
        assert_eq!(recording.gaps, [Gap::Truncated, Gap::Unfinished { jobs: 1 }]);
    }
}

#[test]
fn other_files_are_refused_with_the_reason() {
    let name = || "file".to_owned();
    let driver_log = "24/01/01 INFO SparkContext: Running Spark version 3.5.1\n";
    assert_eq!(refusal(driver_log), LogError::NotAnEventLog { name: name() });
    assert_eq!(refusal(gzip(driver_log)), LogError::NotAnEventLog { name: name() });
    assert_eq!(refusal("Rar!1"), LogError::Unsupported { name: name(), format: "a RAR archive" });
    assert_eq!(refusal(""), LogError::Empty);
}

#[test]
fn a_scenario_does_not_look_like_a_log() {
    let scenario = r#"{"name": "Event", "rounds": [{"name": "SparkListenerJobStart"}]}"#;
    assert!(!looks_like_log(scenario.as_bytes()));
    assert!(!looks_like_log(&utf16(&format!("\u{feff}{scenario}"), u16::to_le_bytes)));
    assert!(looks_like_log(&gzip(sample())));
}

#[test]
fn a_log_indented_or_made_into_an_array_is_refused_with_the_cause() {
    let text = sample();
    let lines: Vec<_> = text.lines().collect();
    for bytes in [
        format!("[{}]", lines.join(",")),
        format!("[\n{}\n]", lines.join(",\n")),
        text.replace("{\"", "{\n  \"").replace("\":", "\": "),
    ] {
        assert!(looks_like_log(bytes.as_bytes()));
        assert_eq!(refusal(bytes), LogError::NotOneEventALine);
    }
}

#[test]
fn a_lone_file_in_an_unsupported_codec_is_not_taken_for_a_scenario() {
    assert!(looks_like_log(b"\xfd7zXZ\0"));
}
