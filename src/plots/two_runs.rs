//! Two runs of one job side by side, stage by stage.

pub(crate) mod budget;

use serde_json::{Value, json};

use super::bars;
use crate::{
    diagnose::two_runs::{CAUSES, Cause, Change, Quantity, TwoRuns},
    dialect::Dialect,
    figure::{Figure, Key, Listing, Paint, Table, Tone, Unit},
    logs::import::{Pair, StageFacts},
    wording::{self, capitalized, duration, percent, plural},
};

const ROWS_DRAWN: usize = 8;
const DIFFERENCES_NAMED: usize = 8;
const EVIDENCE_NAMED: usize = 3;
const SIDES: [(&str, Paint); 2] = [("first", Paint::solid(Tone::Muted)), ("second", Paint::USEFUL)];

/// The columns that fit a terminal.
pub(crate) const MAIN_COLUMNS: [&str; 6] =
    ["stage", "before", "after", "change", "cause", "evidence"];

/// Templates of its name, and of what follows its part of the difference.
fn cause_words(cause: Cause) -> [&'static str; 2] {
    match cause {
        Cause::Data => ["data", "comes from the data"],
        Cause::Settings => ["settings", "comes from settings"],
        Cause::Cluster => ["cluster", "comes from the cluster"],
        Cause::Failures => ["failures", "comes from failures"],
        Cause::Plan => ["plan", "comes from another plan"],
        Cause::Driver => ["{coordinator}", "is time with no {piece} running"],
        Cause::Unexplained => ["unexplained", "has no cause that the logs show"],
    }
}

fn name(dialect: Dialect, change: &Change) -> String {
    match change.stages {
        [Some(was), Some(is)] if was.id != is.id => format!("{} (was {})", is.name, was.id),
        [_, Some(is)] => is.name.clone(),
        [Some(was), None] => format!("former {}", was.name),
        [None, None] => format!("no {} running", dialect.piece),
    }
}

fn evidence(dialect: Dialect, change: &Change) -> String {
    let say = |(quantity, [from, to]): (Quantity, [f64; 2])| {
        let (name, unit) = match quantity {
            Quantity::Read => ("read", Unit::Bytes),
            Quantity::Tasks => ("{piece}s", Unit::Count),
            Quantity::Slots => ("{thread}s", Unit::Count),
            Quantity::Skew => ("skew", Unit::Times),
            Quantity::Spill => ("spill", Unit::Bytes),
            Quantity::CacheMisses => ("{pin} misses", Unit::Count),
            Quantity::LostTime => ("lost", Unit::Seconds),
            Quantity::TaskTime => ("{piece} time", Unit::Seconds),
        };
        format!("{} {} → {}", dialect.fill(name), unit.say(from), unit.say(to))
    };
    change.evidence().into_iter().take(EVIDENCE_NAMED).map(say).collect::<Vec<_>>().join(", ")
}

fn signed(seconds: f64) -> String {
    format!("{}{}", if seconds > 0.0 { "+" } else { "" }, duration(seconds))
}

fn finding(dialect: Dialect, pair: &Pair, runs: &TwoRuns) -> String {
    let [before, after] = pair.sides.each_ref().map(|side| side.elapsed);
    let mut finding = format!(
        "The second run took {} against {}, which is {} {}.",
        duration(after),
        duration(before),
        percent((after - before).abs() / before.max(0.001)),
        if after < before { "less" } else { "more" }
    );
    for (side, (which, _)) in pair.sides.iter().zip(SIDES) {
        finding.extend(
            side.mishap.map(|it| format!(" The {which} {it}, so its time is not the job's.")),
        );
    }
    let Some(account) = &runs.account else {
        return finding + " Repeats of one job often differ by as much.";
    };
    let part = |&(cause, seconds): &_| {
        format!("{} {}", signed(seconds), dialect.fill(cause_words(cause)[1]))
    };
    finding += &format!(
        " Of the difference, {}.",
        wording::list(&account.causes.iter().map(part).collect::<Vec<_>>())
    );
    finding.extend(account.stage.map(|place| &runs.changes[place]).map(|it| {
        let site = crate::dialect::telling_site(it.call_site())
            .map(|site| format!(" ({site})"))
            .unwrap_or_default();
        format!(" The largest change, {}, is in {}{site}.", signed(it.seconds()), name(dialect, it))
    }));
    finding
}

fn note(pair: &Pair) -> String {
    let named = pair.differences.iter().take(DIFFERENCES_NAMED);
    let mut named: Vec<_> =
        named.map(|it| format!("{} {} → {}", it.name, it.before, it.after)).collect();
    let more = pair.differences.len() - named.len();
    named.extend((more > 0).then(|| plural(more as u64, "more setting")));
    match named.is_empty() {
        true => "The clusters, and the settings that bear on time, are the same.".into(),
        false => format!("What differs: {}.", named.join("; ")),
    }
}

fn table(dialect: Dialect, changes: &[Change]) -> Table {
    type Fact = (&'static str, Unit, fn(&StageFacts) -> f64);
    let facts: [Fact; 6] = [
        ("id", Unit::Count, |it| it.id.into()),
        ("tasks", Unit::Count, |it| it.tasks),
        ("slots", Unit::Number, |it| it.slots),
        ("task_time", Unit::Seconds, |it| it.task_time),
        ("read", Unit::Bytes, |it| it.read),
        ("spill", Unit::Bytes, |it| it.spill),
    ];
    // A log counts in milliseconds.
    let rounded = |seconds: f64| (seconds * 1000.0).round() / 1000.0 + 0.0;
    let mut list = Listing::of(changes, dialect);
    list.add("stage", Unit::Number, |it| name(dialect, it)).headed("{round}");
    list.add("before", Unit::Seconds, |it| rounded(it.times[0]));
    list.add("after", Unit::Seconds, |it| rounded(it.times[1]));
    list.add("change", Unit::Seconds, |it| rounded(it.seconds()));
    list.add("cause", Unit::Number, |it| it.cause().map_or("", |it| CAUSES[it as usize].1));
    list.add("evidence", Unit::Number, |it| evidence(dialect, it));
    list.add("call_site", Unit::Number, |it| it.call_site().unwrap_or_default());
    for (cause, name) in CAUSES {
        list.add(&format!("by_{name}"), Unit::Seconds, |it| rounded(it.by_cause[cause as usize]))
            .set_heading(Some(format!("By {}", dialect.fill(cause_words(cause)[0]))));
    }
    for (name, unit, fact) in facts {
        for (side, when) in ["before", "after"].into_iter().enumerate() {
            list.add(&format!("{name}_{when}"), unit, |it| it.stages[side].map(fact).map(rounded));
        }
    }
    list.table
}

/// The figure, and the fields that programs are given beside its rows.
pub(crate) fn side_by_side(pair: &Pair) -> (Figure, Value) {
    let (dialect, runs) = (Dialect::of_engine(pair.engine), TwoRuns::of(pair));
    let row = |it: &Change| {
        let (name, [before, after]) = (name(dialect, it), it.times.map(duration));
        let cause = dialect.fill(it.cause().map_or("", |cause| cause_words(cause)[0]));
        bars::Row {
            name: format!("{name} {}", it.call_site().unwrap_or_default()),
            bars: it.times.into_iter().zip(SIDES.map(|side| side.1)).collect(),
            amount: format!("{} {cause}", signed(it.seconds())),
            text: [name, format!("{before} → {after}"), evidence(dialect, it)]
                .join("\n")
                .trim()
                .into(),
        }
    };
    let rows = runs.changes.iter().take(ROWS_DRAWN).map(row).collect();
    let keys = pair.sides.iter().zip(SIDES);
    let figure = Figure {
        title: dialect.fill("Two runs, {round} by {round}"),
        finding: finding(dialect, pair, &runs),
        note: note(pair),
        legend: keys
            .map(|(it, (which, paint))| {
                Key::area(format!("{}: {}", capitalized(which), it.label), paint)
            })
            .collect(),
        table: table(dialect, &runs.changes),
        ..bars::figure("", Unit::Seconds, vec![("The largest changes".into(), rows)])
    };
    let [before, after] = pair.sides.each_ref().map(|side| {
        json!({ "application": side.label, "elapsed": side.elapsed, "finished": side.mishap.is_none() })
    });
    let causes = CAUSES.into_iter().zip(runs.totals).map(|(it, sum)| (it.1.into(), json!(sum)));
    let differences = pair
        .differences
        .iter()
        .map(|it| json!({ "name": it.name, "before": it.before, "after": it.after }));
    let fields = json!({
        "before": before, "after": after, "causes": Value::Object(causes.collect()),
        "differences": differences.collect::<Value>(),
    });
    (figure, fields)
}
