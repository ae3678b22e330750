//! Why one stage took another time in another run.
//!
//! A stage's time is a product: its data × the task time for each byte × what failures add ÷ the
//! tasks that could run at once ÷ how fully they did. So the logarithm of its change is a sum, and
//! the change in seconds is divided as that sum is. A term is laid to a cause only where the logs
//! show that cause at work.

use crate::logs::import::{Bearing, Difference, StageFacts};

/// Sizes and counts that differ by less than about this share are the same.
const SAME: f64 = 0.05;
/// Rows that differ by this factor beyond the data come from another plan.
const OTHER_ROWS: f64 = 2.0;
/// Collection accounts for slower tasks once it makes up this share of what they gained.
const MOSTLY_COLLECTION: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    Data,
    Settings,
    Cluster,
    Failures,
    /// Stages that only one of the runs has, or other tasks or rows from the same input.
    Plan,
    /// Time in which no task ran.
    Driver,
    Unexplained,
}

/// Each cause with its name, in the order of declaration.
pub(crate) const CAUSES: [(Cause, &str); 7] = [
    (Cause::Data, "data"),
    (Cause::Settings, "settings"),
    (Cause::Cluster, "cluster"),
    (Cause::Failures, "failures"),
    (Cause::Plan, "plan"),
    (Cause::Driver, "driver"),
    (Cause::Unexplained, "unexplained"),
];

/// By cause: the seconds that it added.
pub(crate) type Seconds = [f64; CAUSES.len()];

pub(super) fn only(cause: Cause, seconds: f64) -> Seconds {
    CAUSES.map(|(other, _)| if other == cause { seconds } else { 0.0 })
}

/// The logarithm of a ratio, or 0 where either is unknown.
fn growth(before: f64, after: f64) -> f64 {
    if before > 0.0 && after > 0.0 { libm::log(after / before) } else { 0.0 }
}

/// As much of `value` as lies between 0 and `bound`.
fn within(value: f64, bound: f64) -> f64 {
    value.clamp(bound.min(0.0), bound.max(0.0))
}

pub(super) fn divide(
    before: &StageFacts,
    after: &StageFacts,
    settings: &[Difference],
    has_same_input: bool,
) -> Seconds {
    let of = |fact: &dyn Fn(&StageFacts) -> f64| growth(fact(before), fact(after));
    let change = after.time - before.time;
    if before.is_unfinished
        || after.is_unfinished
        || before.useful_time.min(after.useful_time) <= 0.0
    {
        let has_failures = [before, after].iter().any(|it| it.task_time > it.useful_time);
        return only(if has_failures { Cause::Failures } else { Cause::Unexplained }, change);
    }
    let (whole, work) = (of(&|it| it.time), of(&|it| it.useful_time));
    let data = if before.read > 0.0 { of(&|it| it.read) } else { of(&|it| it.written) };
    let differs = |bearing| settings.iter().any(|it| it.bearing == bearing);
    let (has_other_count, has_other_size) =
        (of(&|it| it.tasks).abs() > SAME, of(&|it| it.slots).abs() > SAME);
    // The same rows in other tasks pack into other bytes.
    let is_recut = has_same_input && has_other_count;
    let has_other_data = data.abs() > SAME && !is_recut;
    let behind = |bearing| match bearing {
        _ if differs(bearing) => Cause::Settings,
        _ if has_other_data => Cause::Data,
        _ if has_other_size || differs(Bearing::Size) => Cause::Cluster,
        _ if is_recut => Cause::Plan,
        _ => Cause::Unexplained,
    };

    let failures = of(&|it| it.task_time) - work;
    let by_data = if has_other_data { within(data, work) } else { 0.0 };
    let by_slots = -of(&|it| it.slots.min(before.tasks.max(after.tasks)));
    let by_count = -of(&|it| it.slots.min(it.tasks)) - by_slots;
    let mut speed = work - by_data;
    let mut evenness = whole - work - failures - by_slots - by_count;
    let mut terms = vec![
        (Cause::Failures, failures),
        (Cause::Data, by_data),
        (Cause::Cluster, by_slots),
        (behind(Bearing::Counts), by_count),
    ];
    let mut lay = |term: &mut f64, cause, part: f64| {
        terms.push((cause, part));
        *term -= part;
    };
    if differs(Bearing::Overlap) {
        // Early reducers take longer by their wait, and leave the maps fewer slots meanwhile.
        let (waiting, crowding) = (work - of(&|it| it.useful_time - it.early_time), evenness);
        lay(&mut speed, Cause::Settings, waiting);
        lay(&mut evenness, Cause::Settings, crowding);
    }
    let rows = of(&|it| it.rows) - data;
    let by_rows = if rows.abs() > libm::log(OTHER_ROWS) { within(speed, rows) } else { 0.0 };
    lay(&mut speed, Cause::Plan, by_rows);
    let (all_speed, toward) = (speed, |fact: fn(&StageFacts) -> f64| fact(after) - fact(before));
    let is_memory = toward(|it| it.spill / it.read.max(1.0)) * speed > 0.0
        && (before.spill.min(after.spill) == 0.0 || (of(&|it| it.spill) - data).abs() > SAME)
        || toward(|it| it.cache_misses) * speed > 0.0
        || toward(|it| it.collection) / toward(|it| it.useful_time) > MOSTLY_COLLECTION;
    if is_memory {
        lay(&mut speed, behind(Bearing::Memory), all_speed);
    } else if has_other_count && !has_other_data {
        lay(&mut speed, behind(Bearing::Counts), all_speed);
    }
    let skew = of(&|it| it.largest_read / it.read.max(1.0));
    let (cause, part) = match has_other_count {
        true => (behind(Bearing::Counts), evenness),
        false => (Cause::Data, if skew.abs() > SAME { within(evenness, skew) } else { 0.0 }),
    };
    lay(&mut evenness, cause, part);
    // Slots stand idle while a loss is noticed and its work is found again.
    let waiting = within(evenness, failures);
    lay(&mut evenness, Cause::Failures, waiting);
    // More slots bring more warm-ups, more contention and a longer tail, which take back some gain.
    let mut rest = speed + evenness;
    let taken_back = within(rest, -by_slots);
    lay(&mut rest, Cause::Cluster, taken_back);
    terms.push((Cause::Unexplained, rest));

    let worth = if whole.abs() > 1e-9 { change / whole } else { before.time };
    CAUSES.map(|(cause, _)| {
        terms.iter().filter(|term| term.0 == cause).fold(0.0, |sum, term| sum + term.1 * worth)
    })
}
