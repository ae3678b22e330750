use super::*;
use crate::logs::import::{Bearing, Difference};

/// 40 tasks of 10 s, which read 100 bytes each, on four slots.
fn usual() -> StageFacts {
    StageFacts {
        time: 100.0,
        tasks: 40.0,
        slots: 4.0,
        task_time: 400.0,
        useful_time: 400.0,
        read: 4000.0,
        largest_read: 100.0,
        ..StageFacts::default()
    }
}

fn twice_the_work() -> StageFacts {
    StageFacts { time: 200.0, task_time: 800.0, useful_time: 800.0, ..usual() }
}

fn blamed(after: StageFacts, setting: Option<Bearing>) -> Vec<(&'static str, f64)> {
    let (name, before) = Default::default();
    let difference = setting.map(|bearing| Difference { name, before, after: "1".into(), bearing });
    let seconds = causes::divide(&usual(), &after, difference.as_slice(), false);
    let named = CAUSES.into_iter().zip(seconds).map(|(cause, time)| (cause.1, time.round()));
    named.filter(|part| part.1 != 0.0).collect()
}

#[test]
fn one_change_gets_all_the_blame() {
    let more_data = StageFacts { read: 8000.0, largest_read: 200.0, ..twice_the_work() };
    assert_eq!(blamed(more_data, None), [("data", 100.0)]);
    assert_eq!(
        blamed(StageFacts { time: 200.0, slots: 2.0, ..usual() }, None),
        [("cluster", 100.0)]
    );
    let retried = StageFacts { time: 150.0, task_time: 600.0, ..usual() };
    assert_eq!(blamed(retried, None), [("failures", 50.0)]);
    let hot_key = StageFacts { time: 200.0, largest_read: 2000.0, ..usual() };
    assert_eq!(blamed(hot_key, None), [("data", 100.0)]);
    let one_task = StageFacts { time: 400.0, tasks: 1.0, largest_read: 4000.0, ..usual() };
    assert_eq!(blamed(one_task, Some(Bearing::Counts)), [("settings", 300.0)]);
}

#[test]
fn a_setting_is_blamed_only_where_the_log_shows_it_at_work() {
    assert_eq!(blamed(twice_the_work(), Some(Bearing::Memory)), [("unexplained", 100.0)]);
    let spilling = StageFacts { spill: 3000.0, ..twice_the_work() };
    assert_eq!(blamed(spilling.clone(), Some(Bearing::Memory)), [("settings", 100.0)]);
    assert_eq!(blamed(spilling, None), [("unexplained", 100.0)]);
}

#[test]
fn two_doublings_share_the_blame_evenly() {
    let both = StageFacts {
        time: 400.0,
        slots: 2.0,
        read: 8000.0,
        largest_read: 200.0,
        ..twice_the_work()
    };
    assert_eq!(blamed(both, None), [("data", 150.0), ("cluster", 150.0)]);
}

#[test]
fn far_more_rows_from_the_same_input_are_the_plans_doing() {
    let with_rows = |rows, facts| StageFacts { rows, ..facts };
    let of_the_plan = |after| {
        causes::divide(&with_rows(10.0, usual()), &after, &[], false)[causes::Cause::Plan as usize]
            .round()
    };
    assert_eq!(of_the_plan(with_rows(1000.0, twice_the_work())), 100.0);
    assert_eq!(of_the_plan(with_rows(15.0, twice_the_work())), 0.0);
}

#[test]
fn other_tasks_from_the_same_input_are_put_down_to_the_plan_and_not_to_their_bytes() {
    let single =
        StageFacts { time: 400.0, tasks: 1.0, read: 3000.0, largest_read: 3000.0, ..usual() };
    let seconds = causes::divide(&single, &usual(), &[], true);
    assert_eq!(seconds[causes::Cause::Plan as usize].round(), -300.0);
}
