//! Rolled logs, and several applications at once.

use super::*;

fn rolled(numbers: [&str; 3]) -> Vec<Source> {
    let named = numbers.into_iter().zip(parts()).filter(|(number, _)| !number.is_empty());
    let part = |(number, text): (&str, String)| {
        let (number, suffix) = number.split_at(number.find('.').unwrap_or(number.len()));
        source(&format!("eventlog_v2_app-1/events_{number}_app-1{suffix}"), text)
    };
    named.map(part).collect()
}

fn databricks(rollover: u32, text: &str) -> String {
    format!(
        "{{\"Event\":\"DBCEventLoggingListenerMetadata\",\"Spark Version\":\"3.5.1\",\
         \"Rollover Number\":{rollover},\"SparkContext Id\":-7}}\n{text}"
    )
}

#[test]
fn rolled_parts_make_one_log_beside_markers_and_checksums() {
    let mut sources = rolled(["1", "2", "3"]);
    sources.push(source("eventlog_v2_app-1/appstatus_app-1", ""));
    sources.push(source("eventlog_v2_app-1/.events_1_app-1.crc", "crc\0\0\0\x02\0"));
    assert_eq!(only(sources), recording(sample()));
}

#[test]
fn a_tenth_part_follows_the_ninth() {
    let mut sources = rolled(["1", "9", "10"]);
    let idle = event("ExecutorMetricsUpdate", r#""Executor ID":"1""#);
    sources.extend((2..9).map(|n| source(&format!("eventlog_v2_app-1/events_{n}_app-1"), &idle)));
    assert_eq!(only(sources), recording(sample()));
}

#[test]
fn an_archive_may_hold_the_parts_backwards_under_long_names() {
    let [first, second, third] = parts().map(gzip);
    let name = |number| format!("{}/events_{number}_app-1.gz", "long".repeat(40));
    let bytes = tar(&[(&name(3), &third), (&name(2), &second), (&name(1), &first)]);
    assert_eq!(recording(gzip(bytes)), recording(sample()));
}

#[test]
fn a_missing_part_is_named_and_a_missing_last_part_is_noticed() {
    assert_eq!(only(rolled(["1", "", "3"])).gaps, [Gap::MissingParts { first: 2, count: 1 }]);
    assert_eq!(only(rolled(["1", "2", ""])).gaps, [Gap::Unfinished { jobs: 1 }]);
    assert_eq!(read_all(rolled(["", "2", ""])), Err(LogError::OnlyLaterPart));
}

#[test]
fn compaction_is_a_gap_only_once_the_old_parts_are_gone() {
    assert_eq!(only(rolled(["5.compact", "6", "7"])).gaps, [Gap::Compacted]);
    let mut sources = rolled(["1", "2", "3"]);
    sources.push(source("eventlog_v2_app-1/events_2_app-1.compact", parts()[..2].concat()));
    assert_eq!(only(sources), recording(sample()));
}

#[test]
fn the_undated_databricks_file_joins_the_dated_ones() {
    let [first, second, third] = parts();
    let sources = vec![
        source("eventlog", third),
        source("eventlog-2024-01-01--10-00.gz", gzip(first)),
        source("eventlog-2024-01-01--11-00.gz", gzip(second)),
    ];
    assert_eq!(only(sources), recording(sample()));
}

#[test]
fn databricks_headers_give_the_version_and_join_renamed_parts() {
    let [first, second, third] = parts();
    let without_log_start = first.split_once('\n').unwrap().1;
    let sources = vec![
        source("c", databricks(0, without_log_start)),
        source("b", databricks(1, &second)),
        source("a", databricks(2, &third)),
    ];
    assert_eq!(only(sources), recording(sample()));
}

#[test]
fn a_later_databricks_part_alone_says_what_is_missing() {
    let gaps = recording(databricks(2, &(job_start(7, 1000) + &job_end(7, 2000) + END))).gaps;
    assert_eq!(gaps, [Gap::MissingParts { first: 0, count: 2 }, Gap::MissingStart]);
}

#[test]
fn an_application_that_cannot_be_opened_is_mentioned_beside_the_others() {
    let gaps = only(vec![source("a", sample()), source("idle", START.replace("app-", "x"))]).gaps;
    assert_eq!(
        gaps,
        [Gap::OthersLeftOut { count: 1, reason: format!("idle: {}", LogError::CutBeforeJobs) }]
    );
    assert_eq!(refusal([START, END].concat()), LogError::NoJobs);
}

#[test]
fn each_attempt_is_a_recording_in_order_of_start() {
    let attempt = |n| sample().replace(":100}", &format!(r#":10{n},"App Attempt ID":"{n}"}}"#));
    let (first, second) = (attempt(1), attempt(2));
    let zipped = |text: &str| zip(&[("eventlog", text.as_bytes())]);
    for sources in [
        vec![source("a", &second), source("b", &first)],
        vec![source("joined", [&*second, &*first].concat())],
        vec![source("a.zip", zipped(&second)), source("b.zip", zipped(&first))],
    ] {
        assert_eq!(read_all(sources).unwrap(), [recording(&first), recording(&second)]);
    }
}

#[test]
fn of_two_copies_the_fuller_is_kept() {
    let sources = vec![source("a.inprogress", &parts()[0]), source("b.gz", gzip(sample()))];
    assert_eq!(only(sources), recording(sample()));
}

#[test]
fn a_log_without_jobs_or_from_before_1_3_is_refused() {
    assert_eq!(refusal([START, END].concat()), LogError::NoJobs);
    assert_eq!(refusal(event("JobStart", r#""Job ID":0,"Stage IDs":[0]"#)), LogError::TooOld);
}
