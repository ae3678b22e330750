//! MapReduce jobs invented here, from their histories' bytes to their scenarios.

use std::io::Cursor;

use serde_json::{Value, json};

use super::*;
use crate::{report::Stages, run::Outcome, scenario::FailureCause, trial::Likely};

const SUBMITTED: u64 = 1_700_000_000_000;
const WRITTEN_BY_HADOOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/mapreduce");

/// Times are seconds from the job's submission.
#[derive(Clone)]
struct History(Vec<String>);

fn at(seconds: u64) -> u64 {
    SUBMITTED + 1000 * seconds
}

impl History {
    /// Its application master starts at 1 s on host 0, and launches the job at 4 s.
    fn new(maps: u32, reducers: u32) -> Self {
        let mut history = Self(vec!["Avro-Json".into(), r#"{"type":"record"}"#.into()]);
        history.master(1);
        let job = json!({ "jobid": "job_1_0001", "jobName": "tally", "submitTime": at(0) });
        history.event("JOB_SUBMITTED", job);
        let counts = json!({ "launchTime": at(4), "totalMaps": maps, "totalReduces": reducers });
        history.event("JOB_INITED", counts);
        history
    }

    fn event(&mut self, kind: &str, fields: Value) -> &mut Self {
        let event = json!({ "org.apache.hadoop.mapreduce.jobhistory.Any": fields });
        self.0.push(json!({ "type": kind, "event": event }).to_string());
        self
    }

    fn master(&mut self, start: u64) -> &mut Self {
        self.event("AM_STARTED", json!({ "startTime": at(start), "nodeManagerHost": "host0" }))
    }

    /// `id` is such as `m_3_0`: the first attempt of map 3.
    fn step(&mut self, id: &str, step: &str, mut fields: Value) -> &mut Self {
        fields["attemptId"] = format!("attempt_1_0001_{id}").into();
        let kind = if id.starts_with('m') { "MAP" } else { "REDUCE" };
        self.event(&format!("{kind}_ATTEMPT_{step}"), fields)
    }

    fn start(&mut self, id: &str, start: u64) -> &mut Self {
        self.step(id, "STARTED", json!({ "startTime": at(start), "trackerName": "host0" }))
    }

    fn map(&mut self, id: &str, start: u64, end: u64) -> &mut Self {
        self.start(id, start).step(id, "FINISHED", json!({ "finishTime": at(end) }))
    }

    fn reduce(&mut self, id: &str, [start, fetched, end]: [u64; 3]) -> &mut Self {
        let ends = json!({ "shuffleFinishTime": at(fetched), "finishTime": at(end) });
        self.start(id, start).step(id, "FINISHED", ends)
    }

    fn stop(&mut self, id: &str, step: &str, [start, end]: [u64; 2], error: &str) -> &mut Self {
        self.start(id, start).step(id, step, json!({ "finishTime": at(end), "error": error }))
    }

    fn end(&mut self, kind: &str, end: u64) -> Self {
        self.event(kind, json!({ "finishTime": at(end) })).clone()
    }

    fn text(&self) -> String {
        self.0.join("\n") + "\n"
    }

    fn import(&self) -> Import {
        whole(&from_bytes(self.text()).unwrap()[0])
    }
}

fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Vec<Recording>, logs::LogError> {
    let bytes = bytes.as_ref().to_vec();
    let (name, len) = ("job.jhist".into(), bytes.len() as u64);
    let open = Box::new(move || Ok(Box::new(Cursor::new(bytes.clone())) as _));
    logs::read(vec![logs::Source { name, len, open }], &mut |_, _| {})
}

/// Four maps of 10 s in two containers, from 5 s to 25 s.
fn maps(reducers: u32) -> History {
    let mut history = History::new(4, reducers);
    history.map("m_0_0", 5, 15).map("m_1_0", 5, 15).map("m_2_0", 15, 25).map("m_3_0", 15, 25);
    history
}

/// Two reducers follow, each with 4 s until it has fetched and 20 s of work.
fn plain() -> History {
    maps(2).reduce("r_0_0", [25, 29, 49]).reduce("r_1_0", [25, 29, 49]).end("JOB_FINISHED", 49)
}

fn with_reducers(import: &Import, reducers: u32) -> Scenario {
    let mut scenario = import.scenario.clone();
    scenario.job.piece_count.as_mut().unwrap().default = reducers;
    scenario
}

fn launch(import: &Import) -> f64 {
    import.scenario.cluster.place_launch.unwrap().seconds()
}

#[test]
fn other_numbers_of_reducers_divide_the_work_and_each_pay_the_launch() {
    let import = plain().import();
    assert_eq!((import.scenario.cluster.workers, launch(&import)), (2, 4.0));
    assert_eq!(elapsed(&import.scenario), 49.0);
    assert_eq!(elapsed(&with_reducers(&import, 1)), 25.0 + 4.0 + 40.0);
    assert_eq!(elapsed(&with_reducers(&import, 4)), 25.0 + 2.0 * (4.0 + 10.0));
    // Only the containers' own time is paid for.
    assert_eq!(import.run.summary.worker_seconds(), 4.0 * 10.0 + 2.0 * 24.0);
}

#[test]
fn the_range_widens_with_the_change_in_reducers() {
    let import = plain().import();
    let width = |reducers| {
        let scenario = with_reducers(&import, reducers);
        let likely = Likely::of(&scenario, 2, elapsed(&scenario)).unwrap();
        likely.high.unwrap() / likely.low
    };
    assert!(width(2) < width(4) && width(4) < width(32));
}

#[test]
fn and_with_the_change_in_maps() {
    let mut scenario = plain().import().scenario;
    scenario.job.rounds[0].recut = Some(2);
    let likely = Likely::of(&scenario, 2, elapsed(&scenario)).unwrap();
    assert!(likely.reasons.contains(&crate::trial::likely::Reason::MapCost));
}

#[test]
fn two_runs_are_compared_in_hadoops_words() {
    let one = maps(1).reduce("r_0_0", [25, 29, 67]).end("JOB_FINISHED", 67);
    let [first, second] = [plain(), one].map(|it| from_bytes(it.text()).unwrap().remove(0));
    let pair = logs::pair(&first, &second, Scope::Application).unwrap();
    let (figure, _) = crate::plots::two_runs::side_by_side(&pair);
    assert_eq!(figure.title, "Two runs, phase by phase");
    assert_eq!(figure.note, "What differs: reducers 2 → 1.");
}

#[test]
fn the_first_twelfth_of_a_maps_progress_is_not_taken_for_its_launch() {
    let mut history = History::new(1, 1);
    let ends = json!({ "finishTime": at(15), "clockSplits": [2000, 700] });
    history.start("m_0_0", 5).step("m_0_0", "FINISHED", ends).reduce("r_0_0", [15, 21, 57]);
    assert_eq!(launch(&history.end("JOB_FINISHED", 57).import()), 6.0);
}

#[test]
fn a_small_map_shows_what_a_task_takes_with_no_data() {
    let with_sizes = |small: u64| {
        let mut history = History::new(3, 1);
        for (id, bytes, end) in [("m_0_0", 400, 31), ("m_1_0", 400, 31), ("m_2_0", small, 16)] {
            let counts = json!([{ "name": "HDFS_BYTES_READ", "value": bytes }]);
            let ends =
                json!({ "finishTime": at(end), "counters": { "groups": [{ "counts": counts }] } });
            history.start(id, 5).step(id, "FINISHED", ends);
        }
        history.reduce("r_0_0", [31, 35, 60]).end("JOB_FINISHED", 60).import()
    };
    // 300 bytes more take 15 s more, so of the small map's 11 s, 5 s are for its 100 bytes.
    assert_eq!(launch(&with_sizes(100)), 6.0);
    assert_eq!(launch(&with_sizes(300)), 4.0);
}

#[test]
fn a_second_run_shows_what_more_reducers_do_not_divide() {
    // One reducer takes 42 s and two take 24 s: 6 s each, and 36 s between them.
    let one = maps(1).reduce("r_0_0", [25, 29, 67]).end("JOB_FINISHED", 67);
    let [own, other] = [plain(), one].map(|it| from_bytes(it.text()).unwrap().remove(0));
    assert_eq!(launch(&import(&own, Scope::Application, &[&other]).unwrap()), 6.0);
    let another_job = from_bytes(plain().text().replace("tally", "merge")).unwrap().remove(0);
    assert!(import(&own, Scope::Application, &[&another_job]).is_err());
}

/// A reducer holds one of the two containers from 15 s, and has its input at 35 s.
fn early() -> History {
    let mut history = History::new(4, 1);
    history.map("m_0_0", 5, 15).map("m_1_0", 5, 15).map("m_2_0", 15, 25).map("m_3_0", 25, 35);
    history.reduce("r_0_0", [15, 35, 55]).end("JOB_FINISHED", 55)
}

#[test]
fn an_early_reducers_wait_is_paid_for_as_idle_time() {
    let import = early().import();
    let stages = Stages::of(&import.scenario, &import.run, None).unwrap();
    let idle = stages.spending.iter().find(|it| it.part == "idle").unwrap();
    assert_eq!(idle.share, 20.0 / 80.0);
}

#[test]
fn a_comparison_lays_an_early_start_to_the_settings() {
    let late = maps(1).reduce("r_0_0", [25, 25, 45]).end("JOB_FINISHED", 45);
    let [first, second] = [late, early()].map(|it| from_bytes(it.text()).unwrap().remove(0));
    let pair = logs::pair(&first, &second, Scope::Application).unwrap();
    let (_, fields) = crate::plots::two_runs::side_by_side(&pair);
    assert!((fields["causes"]["settings"].as_f64().unwrap() - 10.0).abs() < 1e-6, "{fields}");
}

#[test]
fn a_field_that_is_set_to_zero_makes_a_what_if() {
    let mut scenario = plain().import().scenario;
    scenario.job.slow_start = None;
    let without = scenario.fingerprint();
    scenario.job.slow_start = Some(0.0);
    assert_ne!(scenario.fingerprint(), without);
}

#[test]
fn an_early_reducers_wait_is_not_its_work() {
    let import = early().import();
    assert_eq!(import.scenario.job.slow_start, Some(0.05));
    assert_eq!(elapsed(&import.scenario), 55.0);
    let mut late = import.scenario.clone();
    late.job.slow_start = Some(1.0);
    // With nothing else to go by, a launch takes the 3 s that the application master's did.
    assert_eq!(elapsed(&late), 25.0 + 3.0 + 20.0);
    assert!(import.assumes(Assumed::NoFetching));
}

#[test]
fn a_job_may_have_only_maps() {
    let import = maps(0).end("JOB_FINISHED", 25).import();
    assert_eq!((import.scenario.job.rounds.len(), import.scenario.job.slow_start), (1, None));
    assert_eq!(elapsed(&with_workers(&import.scenario, 4)), 15.0);
}

#[test]
fn reducers_in_larger_containers_get_a_share_of_them() {
    let mut history = maps(2);
    history.reduce("r_0_0", [25, 29, 49]).reduce("r_1_0", [49, 53, 73]);
    let import = history.end("JOB_FINISHED", 73).import();
    assert_eq!(import.scenario.job.rounds[1].thread_share, Some(0.5));
    assert_eq!(elapsed(&import.scenario), 73.0);
}

#[test]
fn containers_that_move_between_hosts_are_not_counted_twice() {
    let (mut host, mut text) = (0, plain().text());
    while text.contains(r#""trackerName":"host0""#) {
        host += 1;
        text = text.replacen(r#""trackerName":"host0""#, &format!(r#""trackerName":"h{host}""#), 1);
    }
    assert_eq!(whole(&from_bytes(text).unwrap()[0]).scenario.cluster.workers, 2);
}

#[test]
fn failed_and_killed_attempts_are_part_of_their_tasks_time() {
    let mut history = History::new(2, 0);
    history.stop("m_0_0", "FAILED", [5, 11], "Error: java.io.IOException").map("m_0_1", 11, 21);
    history.stop("m_1_0", "KILLED", [5, 13], "Container preempted").map("m_1_1", 13, 23);
    // This one never had a container.
    history.step("m_1_2", "KILLED", json!({ "finishTime": at(23) }));
    let import = history.end("JOB_FINISHED", 23).import();
    assert_eq!((import.totals().task_attempts, import.totals().successful_tasks), (4, 2));
    assert_eq!(elapsed(&with_workers(&import.scenario, 1)), 5.0 + 16.0 + 18.0);
    assert_eq!(import.notes.events, [Event::FailedAttempts(1)]);
}

#[test]
fn a_task_ends_with_whichever_copy_wins() {
    let mut history = History::new(2, 0);
    history
        .map("m_0_0", 5, 15)
        .stop("m_1_0", "KILLED", [5, 30], "Speculation")
        .map("m_1_1", 20, 30);
    let import = history.end("JOB_FINISHED", 30).import();
    assert_eq!(import.run.attempts.iter().filter(|it| it.is_copy).count(), 1);
    assert_eq!(elapsed(&with_workers(&import.scenario, 1)), 5.0 + 10.0 + 25.0);
}

#[test]
fn a_map_whose_output_is_lost_counts_as_it_first_ended() {
    let mut history = maps(1);
    history.step("m_0_0", "FAILED", json!({ "finishTime": at(30), "error": "Too many fetch" }));
    history.map("m_0_1", 30, 40).reduce("r_0_0", [25, 41, 60]);
    let import = history.end("JOB_FINISHED", 60).import();
    assert_eq!(import.notes.events, [Event::LostMapOutputs(1)]);
    assert_eq!(elapsed(&import.scenario), 60.0);
}

fn failed() -> History {
    let mut history = maps(1);
    history.stop("r_0_0", "FAILED", [25, 35], "Error: Java heap space");
    history.stop("r_0_1", "FAILED", [35, 45], "Error: Java heap space").end("JOB_FAILED", 45)
}

#[test]
fn a_job_fails_of_what_its_task_failed_of() {
    let import = failed().import();
    let simulated = sim::summarize(&import.scenario).unwrap();
    assert_eq!((simulated.cause(), simulated.end.seconds()), (Some(FailureCause::Heap), 45.0));
    assert_eq!(import.message.unwrap(), "Error: Java heap space");
}

fn report(scenario: &Scenario) -> serde_json::Value {
    serde_json::json!(crate::api::Study::new(scenario, None).report(false).unwrap())
}

fn answer(scenario: &Scenario) -> String {
    report(scenario)["answer"].as_str().unwrap().into()
}

fn fix(scenario: &Scenario) -> String {
    report(scenario)["findings"][0]["fix"].as_str().unwrap().into()
}

#[test]
fn more_reducers_are_not_said_to_leave_a_want_of_heap_uncured() {
    let import = failed().import();
    assert!(answer(&with_workers(&import.scenario, 4)).starts_with("The job still fails"));
    let said = answer(&with_reducers(&import, 100));
    assert!(said.contains("the log cannot show whether"));
    assert!(fix(&import.scenario).contains("mapreduce.reduce.java.opts"));
}

#[test]
fn a_task_that_times_out_is_named_with_its_setting() {
    let mut history = maps(1);
    let error = "AttemptID:attempt_1_0001_r_0_0 Timed out after 600 secs";
    let import = history.stop("r_0_0", "FAILED", [25, 625], error).end("JOB_FAILED", 625).import();
    assert!(fix(&import.scenario).contains("mapreduce.task.timeout"));
    assert_eq!(import.message.unwrap(), error);
}

#[test]
fn a_job_that_ends_before_its_first_task_is_refused_in_its_own_words() {
    let mut history = History::new(4, 1);
    history.event("JOB_KILLED", json!({ "finishTime": at(9), "diagnostics": "Too much memory" }));
    let refusal = import(&from_bytes(history.text()).unwrap()[0], Scope::Application, &[]);
    assert!(refusal.err().unwrap().to_string().ends_with("the log says \"Too much memory\""));
}

fn killed() -> History {
    let mut history = History::new(4, 1);
    history.map("m_0_0", 5, 15).stop("m_1_0", "KILLED", [15, 22], "").end("JOB_KILLED", 22)
}

#[test]
fn a_killed_job_has_no_finishing_time() {
    let import = killed().import();
    let simulated = sim::summarize(&import.scenario).unwrap();
    assert_eq!((simulated.cause(), simulated.end.seconds()), (Some(FailureCause::Cancelled), 22.0));
    assert!(import.scenario.job.incomplete);
}

fn restarted() -> History {
    let mut history = History::new(4, 0);
    history.master(30).map("m_0_0", 5, 15).map("m_1_0", 5, 15);
    history.map("m_2_1000", 35, 45).map("m_3_1000", 35, 45).end("JOB_FINISHED", 45)
}

#[test]
fn a_restarted_application_master_loses_every_container_and_keeps_what_was_done() {
    let import = restarted().import();
    assert_eq!((import.scenario.cluster.workers, elapsed(&import.scenario)), (2, 45.0));
    assert_eq!(import.notes.events, [Event::MasterRestarts(1)]);
}

#[test]
fn a_history_that_is_cut_short_covers_the_work_before_the_cut() {
    let text = plain().text();
    let import = whole(&from_bytes(&text[..text.find("m_3_0").unwrap()]).unwrap()[0]);
    assert_eq!(import.run.summary.outcome, Outcome::CutOff);
    assert_eq!(import.totals().successful_tasks, 3);
    assert_eq!(import.notes.gaps[0], Gap::Truncated);
}

#[test]
fn marks_line_ends_and_joining_change_nothing() {
    let (text, clean) = (plain().text(), from_bytes(plain().text()));
    let wide: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(from_bytes(wide), clean);
    assert_eq!(from_bytes(format!("\u{feff}{}", text.replace('\n', "\r\n\r\n "))), clean);
    assert_eq!(from_bytes(text.clone() + &text.replace("0001", "0002")).unwrap().len(), 2);
}

#[test]
fn what_holds_no_job_is_refused_with_the_reason() {
    let refusal = |bytes: &str| from_bytes(bytes).unwrap_err().to_string();
    assert!(refusal("Avro-Binary\n").contains("cut off"));
    assert!(refusal(&plain().text().replace(",\"", ",\n\"")).contains("as Hadoop wrote it"));
    assert!(refusal("Meta VERSION=\"1\" .\nJob JOBID=\"job_1_0001\" .\n").contains("Hadoop 1"));
}

#[test]
fn a_schema_that_makes_values_from_no_bytes_is_refused() {
    let schema = json!({ "type": "array", "items": "null" });
    // Each event is an array of 8,000 nulls in four bytes.
    let bytes =
        [format!("Avro-Binary\n{schema}\n").as_bytes(), &[0x80, 0x7d, 0].repeat(1000)].concat();
    assert!(from_bytes(bytes).unwrap_err().to_string().contains("as Hadoop wrote it"));
}

fn written_by_hadoop(name: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let packed = File::open(format!("{WRITTEN_BY_HADOOP}/{name}.jhist.gz")).unwrap();
    std::io::copy(&mut flate2::read::GzDecoder::new(packed), &mut bytes).unwrap();
    bytes
}

#[test]
fn hadoops_two_encodings_give_one_recording() {
    let logs = from_bytes(written_by_hadoop("binary")).unwrap();
    assert_eq!(logs, from_bytes(written_by_hadoop("json")).unwrap());
    let import = whole(&logs[0]);
    assert_eq!((import.totals().elapsed, import.totals().successful_tasks), (Some(181.0), 30));
    let maps = import.run.rounds[0].logged.unwrap();
    assert_eq!(maps.input, Bytes::mebibytes(24 * 128));
    assert_eq!(maps.shuffle_written, Bytes::mebibytes(24 * 60));
}

#[test]
fn a_binary_history_cut_anywhere_is_refused_or_known_to_be_unfinished() {
    let bytes = written_by_hadoop("binary");
    let cut = |len| from_bytes(&bytes[..len]).ok().map(|mut logs| logs.remove(0));
    let logs: Vec<_> = (0..bytes.len()).step_by(997).filter_map(cut).collect();
    assert!(logs.len() > 10 && logs.iter().all(|it| it.jobs[0].ended.is_none()));
    assert!(
        logs.iter().all(|it| it.gaps.iter().all(|gap| !matches!(gap, Gap::DamagedFile { .. })))
    );
}
