//! One small recording for each mechanism of the import, with its answer worked out by hand.

use super::{built::*, *};
use crate::{
    logs::recording::{BlockUpdate, Loss, Removal},
    scenario::Actor,
};

const MEBIBYTE: u64 = 1 << 20;

fn at_sizes<const N: usize>(log: &Recording, sizes: [u32; N]) -> [f64; N] {
    let scenario = whole(log).scenario;
    sizes.map(|workers| elapsed(&with_workers(&scenario, workers)))
}

fn remove(log: &mut Recording, executor: usize, seconds: u64, loss: Loss) {
    let removal = Removal { time: START + seconds * 1000, reason: String::new(), loss };
    log.executors[executor].removed = Some(removal);
}

/// Every executor runs a task of `seconds`, `waves` times over.
fn even_waves(executors: u32, waves: u64, seconds: u64) -> Recording {
    let mut log = cluster(&vec![-1; executors as usize]);
    let wave = |wave| (0..executors).map(move |it| (it, wave * seconds, (wave + 1) * seconds));
    add_job(&mut log, 0, &(0..waves).flat_map(wave).collect::<Vec<_>>());
    log
}

fn read_each(log: &mut Recording, bytes: u64) {
    log.tasks.iter_mut().for_each(|task| task.metrics.input_bytes = bytes);
}

#[test]
fn a_slot_that_stood_free_while_tasks_waited_is_a_wait_at_any_size() {
    let mut log = cluster(&[-1, -1]);
    // The second executor is passed over from 10 s until the last launch at 30 s.
    add_job(&mut log, 0, &[(0, 0, 10), (1, 0, 10), (0, 10, 20), (0, 20, 30), (0, 30, 40)]);
    assert!(whole(&log).assumes(Assumed::Waits(Time::from_whole_seconds(10))));
    assert_eq!(at_sizes(&log, [2, 5]), [10.0 + 30.0, 10.0 + 10.0]);
}

#[test]
fn the_time_from_the_first_executors_arrival_to_its_first_task_is_kept() {
    let mut log = cluster(&[2]);
    add_job(&mut log, 0, &[(0, 9, 19)]);
    assert_eq!(at_sizes(&log, [1]), [19.0]);
}

#[test]
fn a_replacement_that_came_at_once_does_not_wait_for_the_first_executors_startup() {
    let mut log = cluster(&[-1, -1, 11]);
    log.application.started = Some(START - 30_000);
    add_job(&mut log, 0, &[(0, 0, 10), (1, 0, 10), (0, 10, 20), (2, 11, 21)]);
    remove(&mut log, 1, 10, Loss::Node);
    let scenario = whole(&log).scenario;
    assert_eq!(scenario.cluster.startup.seconds(), 1.0);
    assert_eq!(scenario.changes[0].by, Some(Actor::Node));
}

#[test]
fn a_recorded_loss_strikes_a_smaller_cluster_too() {
    let mut log = cluster(&[-1, -1, -1, -1, 25]);
    let steady = (0..3).flat_map(|it| [(it, 0, 20), (it, 20, 40)]);
    add_job(&mut log, 0, &steady.chain([(3, 0, 20), (4, 25, 45)]).collect::<Vec<_>>());
    remove(&mut log, 3, 20, Loss::Node);
    let times = at_sizes(&log, [1, 2, 3, 4]);
    // Alone: one task, five seconds without an executor, and the other seven.
    assert_eq!((times[0], times[3]), (20.0 + 5.0 + 140.0, 45.0));
    assert!(times.is_sorted_by(|fewer, more| fewer >= more), "{times:?}");
}

#[test]
fn a_stage_of_one_wave_is_taken_to_have_warmed_up_but_not_for_long() {
    let on_one_slot = |seconds| {
        let mut log = even_waves(3, 1, seconds);
        log.settings.offer("spark.default.parallelism", "3");
        read_each(&mut log, MEBIBYTE);
        at_sizes(&log, [1])[0]
    };
    assert_eq!(on_one_slot(10), 2.0 + 3.0 * 8.0);
    assert_eq!(on_one_slot(1000), 20.0 + 3.0 * 980.0);
}

#[test]
fn more_data_makes_more_scan_tasks_and_no_more_warm_up() {
    let mut log = cluster(&[-1, -1]);
    let waves = [(0, 10), (10, 13), (13, 16), (16, 19)];
    add_job(&mut log, 0, &waves.map(|(from, to)| [(0, from, to), (1, from, to)]).concat());
    read_each(&mut log, 128 * MEBIBYTE);
    let mut scenario = whole(&log).scenario;
    scenario.job.scale = Some(2.0);
    let run = sim::simulate(&scenario).unwrap();
    assert_eq!((run.rounds[0].pieces, run.summary.end.seconds()), (16, 7.0 + 8.0 * 3.0));
}

/// One wave that takes 10 s, and 120 s more divided among its executors.
fn partly_fixed(executors: u32) -> Recording {
    even_waves(executors, 1, 10 + 120 / u64::from(executors))
}

#[test]
fn a_second_run_shows_the_cost_that_does_not_divide() {
    let (two, four) = (partly_fixed(2), partly_fixed(4));
    assert_eq!(at_sizes(&four, [8]), [20.0]);
    let learned = import(&four, Scope::Application, &[&two]).unwrap();
    let times = [1, 4, 8].map(|workers| elapsed(&with_workers(&learned.scenario, workers)));
    assert_eq!(times, [130.0, 40.0, 25.0]);
    let other = &learned.scenario.provenance().unwrap().evidence.runs[0];
    assert_eq!((other.workers, other.elapsed.seconds()), (2, 70.0));
}

#[test]
fn a_log_of_another_job_teaches_nothing_and_is_told_so() {
    let (own, mut other) = (partly_fixed(4), partly_fixed(2));
    other.stages[0].name = "count at Other.scala:3".into();
    let refusal = import(&own, Scope::Application, &[&other]).err().unwrap().to_string();
    assert!(refusal.contains("stage 0"), "{refusal}");
}

#[test]
fn twice_the_slots_at_half_the_speed_show_a_limit_of_storage() {
    let [mut eight, mut sixteen] = [even_waves(8, 8, 10), even_waves(16, 4, 20)];
    [&mut eight, &mut sixteen].into_iter().for_each(|log| read_each(log, 100 * MEBIBYTE));
    assert!(whole(&sixteen).assumes(Assumed::NoStorageLimit));
    let learned = import(&sixteen, Scope::Application, &[&eight]).unwrap();
    assert!(learned.assumes(Assumed::StorageLimit { round: 0, rate: Bytes::mebibytes(80) }));
    assert_eq!(elapsed(&with_workers(&learned.scenario, 32)).round(), 80.0);
}

#[test]
fn tasks_that_speed_up_as_their_stage_empties_show_it_in_one_log() {
    let mut log = cluster(&[-1; 16]);
    let full = (0..3).flat_map(|wave| (0..16).map(move |it| (it, wave * 20, wave * 20 + 20)));
    add_job(&mut log, 0, &full.chain((0..8).map(|it| (it, 60, 70))).collect::<Vec<_>>());
    read_each(&mut log, 100 * MEBIBYTE);
    assert!(
        whole(&log)
            .notes
            .assumed
            .iter()
            .any(|it| matches!(it, Assumed::StorageLimit { round: 0, .. }))
    );
    // 5,600 MiB at 80 MiB a second take 70 s, however many read them.
    let [same, twice] = at_sizes(&log, [16, 32]);
    assert!(error(same, 70.0) < 10.0 && error(twice, 70.0) < 10.0, "{same} {twice}");
}

#[test]
fn an_old_cache_keeps_room_for_unrolling_unless_the_log_shows_that_it_needed_none() {
    let usable = |version: &str, blocks: u32| {
        let mut log = cluster(&[-1]);
        log.application.version = Some(version.into());
        log.executors[0].maximum_memory = Some(1000 * MEBIBYTE);
        for from in [0, 100] {
            let tasks: Vec<_> =
                (from..from + u64::from(blocks)).map(|at| (0, at, at + 1)).collect();
            add_job(&mut log, from, &tasks);
        }
        log.rdds[0].storage.memory = true;
        log.rdds[1].parents = vec![0];
        (log.stages[0].cached_rdds, log.stages[1].cached_rdds) = (vec![0], vec![0]);
        log.stages[1].rdds = vec![0, 1];
        log.block_updates.extend((0..blocks).map(|partition| BlockUpdate {
            time: START + u64::from(partition) * 1000 + 500,
            rdd: 0,
            partition,
            executor: 0,
            memory_bytes: 200 * MEBIBYTE,
            disk_bytes: 0,
        }));
        whole(&log).scenario.cluster.memory.unwrap().held_share()
    };
    // Half a block of 200 MiB is a tenth of the room.
    assert_eq!([usable("1.5.1", 2), usable("1.5.1", 5), usable("3.5.0", 2)], [0.9, 1.0, 1.0]);
}

#[test]
fn executors_that_a_log_never_announces_were_there_from_its_start() {
    let mut log = cluster(&[-1, -1]);
    log.executors.iter_mut().for_each(|executor| executor.added = None);
    add_job(&mut log, 0, &[(0, 0, 10), (1, 1, 11), (0, 10, 20)]);
    let scenario = whole(&log).scenario;
    assert_eq!((scenario.cluster.workers, scenario.cluster.ready_at), (2, None));
}

#[test]
fn adaptive_execution_switched_on_merges_as_the_real_run_with_it_did() {
    let mut scenario = whole(&recording("sql-w4-noaqe")).scenario;
    scenario.job.piece_count.as_mut().unwrap().revise = Some(Default::default());
    let (run, real) = (sim::simulate(&scenario).unwrap(), whole(&recording("sql-w4-aqe")).run);
    assert_eq!(run.rounds[1].pieces, real.rounds[1].pieces);
    assert!(error(run.summary.end.seconds(), real.summary.end.seconds()) < 5.0);
}

#[test]
fn jobs_that_share_their_call_sites_are_told_apart_by_their_task_counts() {
    let chain = recording("chain-w2");
    let learns = |other| import(&chain, Scope::Application, &[&recording(other)]).is_ok();
    assert_eq!([learns("chain-w4"), learns("skew-w4")], [true, false]);
}
