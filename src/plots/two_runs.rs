//! Two runs of one job side by side: which stages changed, and what accounts for it.

mod causes;
#[cfg(test)]
mod tests;

use causes::{CAUSES, Cause, Seconds};
use serde_json::{Value, json};

use super::bars;
use crate::{
    dialect::Vocabulary,
    figure::{Axis, Cell, Figure, Key, Paint, Spot, Table, Tone, Unit},
    logs::import::{Pair, Side, StageFacts},
    order,
    wording::{self, bytes, duration, percent, plural},
};

const ROWS_DRAWN: usize = 8;
const DIFFERENCES_NAMED: usize = 8;
/// Repeats of one job differ by about this share of its time.
const NOISE: f64 = 0.06;
/// A cause is named in a sentence if it is this share of the largest.
const WORTH_NAMING: f64 = 0.15;
const PAINTS: [Paint; 2] = [Paint::solid(Tone::Muted), Paint::USEFUL];

/// The columns that fit a terminal.
pub(crate) const MAIN_COLUMNS: [&str; 6] =
    ["stage", "before", "after", "change", "cause", "evidence"];

/// A stage in either run or both, or the time between stages.
struct Row<'a> {
    stages: [Option<&'a StageFacts>; 2],
    times: [f64; 2],
    seconds: Seconds,
}

impl Row<'_> {
    fn change(&self) -> f64 {
        self.times[1] - self.times[0]
    }

    fn name(&self) -> String {
        match self.stages {
            [Some(was), Some(is)] if was.id != is.id => format!("{} (was {})", is.name, was.id),
            [_, Some(is)] => is.name.clone(),
            [Some(was), None] => format!("former {}", was.name),
            [None, None] => "no task running".into(),
        }
    }

    fn call_site(&self) -> Option<&str> {
        self.stages[1].or(self.stages[0])?.call_site.as_deref()
    }

    /// The one that did most towards the change.
    fn cause(&self) -> &'static str {
        let toward = |cause: Cause| self.seconds[cause as usize] * self.change().signum();
        let main = CAUSES.iter().max_by(|one, other| toward(one.0).total_cmp(&toward(other.0)));
        main.filter(|_| self.change() != 0.0).map_or("", |it| it.1)
    }

    /// The facts that differ by a tenth or more.
    fn evidence(&self) -> String {
        let [Some(before), Some(after)] = self.stages else { return String::new() };
        type Fact = (&'static str, fn(&StageFacts) -> f64, fn(f64) -> String);
        let facts: [Fact; 8] = [
            ("read", |it| it.read, bytes),
            ("tasks", |it| it.tasks, wording::number),
            ("slots", |it| it.slots.round(), wording::number),
            (
                "skew",
                |it| (it.largest_read * it.tasks / it.read.max(1.0)).round(),
                |it| Unit::Times.say(it),
            ),
            ("spill", |it| it.spill, bytes),
            ("cache misses", |it| it.cache_misses, wording::number),
            ("lost", |it| (it.task_time - it.useful_time).round(), duration),
            ("task time", |it| it.useful_time, duration),
        ];
        let differing = facts.into_iter().filter_map(|(name, fact, say)| {
            let (from, to) = (fact(before), fact(after));
            (from.max(to) > 1.1 * from.min(to))
                .then(|| format!("{name} {} → {}", say(from), say(to)))
        });
        differing.take(3).collect::<Vec<_>>().join(", ")
    }
}

/// The largest change first. The changes add up to that of the elapsed time.
fn rows(pair: &Pair) -> Vec<Row<'_>> {
    let [before, after] = &pair.sides;
    let mut rows = Vec::new();
    let mut alone = pair.sides.each_ref().map(|it| it.stages.iter().map(Some).collect::<Vec<_>>());
    for &(one, other) in &pair.matches {
        let (was, is) = (&before.stages[one], &after.stages[other]);
        let seconds = causes::divide(was, is, &pair.differences);
        let stages = [alone[0][one].take(), alone[1][other].take()];
        rows.push(Row { stages, times: [was.time, is.time], seconds });
    }
    let [former, new] = alone.map(|stages| stages.into_iter().flatten());
    for stages in former.map(|it| [Some(it), None]).chain(new.map(|it| [None, Some(it)])) {
        let times = stages.map(|stage| stage.map_or(0.0, |it| it.time));
        let lacking = if stages[0].is_none() { before } else { after };
        let cause = if lacking.mishap.is_some() { Cause::Failures } else { Cause::Plan };
        rows.push(Row { stages, times, seconds: causes::only(cause, times[1] - times[0]) });
    }
    let pause = |side: &Side| side.elapsed - side.stages.iter().map(|it| it.time).sum::<f64>();
    let times = [pause(before).max(0.0), pause(after).max(0.0)];
    rows.push(Row {
        stages: [None; 2],
        times,
        seconds: causes::only(Cause::Driver, times[1] - times[0]),
    });
    order::sort_by_key(&mut rows, |row| order::falling(row.change().abs()));
    rows
}

fn totals(rows: &[Row]) -> Seconds {
    CAUSES.map(|(cause, _)| rows.iter().map(|row| row.seconds[cause as usize]).sum())
}

fn signed(seconds: f64) -> String {
    format!("{}{}", if seconds > 0.0 { "+" } else { "" }, duration(seconds))
}

fn finding(pair: &Pair, rows: &[Row]) -> String {
    let [before, after] = &pair.sides;
    let change = after.elapsed - before.elapsed;
    let share = change.abs() / before.elapsed.max(0.001);
    let mut sentences = vec![format!(
        "The second run took {} against {}, which is {} {}.",
        duration(after.elapsed),
        duration(before.elapsed),
        percent(share),
        if change < 0.0 { "less" } else { "more" }
    )];
    for (side, which) in [(before, "first"), (after, "second")] {
        sentences.extend(
            side.mishap.map(|it| format!("The {which} {it}, so its time is not the job's.")),
        );
    }
    let mut parts: Vec<_> = CAUSES.into_iter().zip(totals(rows)).collect();
    order::sort_by_key(&mut parts, |part| order::falling(part.1.abs()));
    let largest = parts[0].1.abs();
    if share < NOISE && largest < NOISE * before.elapsed {
        sentences.push("Repeats of one job often differ by as much.".into());
        return sentences.join(" ");
    }
    let named = parts.iter().filter(|part| part.1.abs() >= WORTH_NAMING * largest);
    let named = named.map(|&((cause, _), seconds)| {
        let reason = match cause {
            Cause::Data => "comes from the data",
            Cause::Settings => "comes from settings",
            Cause::Cluster => "comes from the cluster",
            Cause::Failures => "comes from failures",
            Cause::Plan => "is in stages that only one run has",
            Cause::Driver => "is time with no task running",
            Cause::Unexplained => "has no cause that the logs show",
        };
        format!("{} {reason}", signed(seconds))
    });
    sentences.push(format!("Of the difference, {}.", wording::list(&named.collect::<Vec<_>>())));
    let most = rows.iter().find(|row| row.stages.iter().any(Option::is_some));
    let most = most.filter(|row| row.change().abs() >= WORTH_NAMING * largest);
    sentences.extend(most.map(|row| {
        let site = row.call_site().map(|site| format!(" ({site})")).unwrap_or_default();
        format!("The largest change, {}, is in {}{site}.", signed(row.change()), row.name())
    }));
    sentences.join(" ")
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

fn table(rows: &[Row]) -> Table {
    type Fact = (&'static str, Unit, fn(&StageFacts) -> f64);
    let facts: [Fact; 6] = [
        ("id", Unit::Count, |it| it.id.into()),
        ("tasks", Unit::Count, |it| it.tasks),
        ("slots", Unit::Number, |it| it.slots),
        ("task_time", Unit::Seconds, |it| it.task_time),
        ("read", Unit::Bytes, |it| it.read),
        ("spill", Unit::Bytes, |it| it.spill),
    ];
    let (text, time) = (Unit::Number, Unit::Seconds);
    let main = MAIN_COLUMNS.into_iter().zip([text, time, time, time, text, text]);
    let mut columns: Vec<_> =
        main.chain([("call_site", text)]).map(|it| (it.0.into(), it.1)).collect();
    columns.extend(CAUSES.map(|(_, name)| (format!("by_{name}"), time)));
    for (name, unit, _) in facts {
        columns.extend(["before", "after"].map(|side| (format!("{name}_{side}"), unit)));
    }
    let mut table = Table::new(&columns.iter().map(|it| (&*it.0, it.1)).collect::<Vec<_>>());
    // A log counts in milliseconds.
    let cell = |seconds: f64| Cell::from((seconds * 1000.0).round() / 1000.0 + 0.0);
    for row in rows {
        let mut cells = vec![Cell::Text(row.name())];
        cells.extend([row.times[0], row.times[1], row.change()].map(cell));
        cells.extend(
            [row.cause(), &row.evidence(), row.call_site().unwrap_or_default()].map(Cell::from),
        );
        cells.extend(row.seconds.map(cell));
        for (_, _, fact) in facts {
            cells.extend(row.stages.map(|stage| stage.map(fact).map_or(Cell::Empty, cell)));
        }
        table.rows.push(cells);
    }
    table
}

/// The figure, and the fields that programs are given beside its rows.
pub(crate) fn side_by_side(pair: &Pair) -> (Figure, Value) {
    let rows = rows(pair);
    let drawn = &rows[..rows.len().min(ROWS_DRAWN)];
    let bar = |row: &Row| bars::Row {
        name: format!("{} {}", row.name(), row.call_site().unwrap_or_default()).trim().into(),
        bars: row.times.into_iter().zip(PAINTS).collect(),
        amount: format!("{} {}", signed(row.change()), row.cause()),
    };
    let longest = drawn.iter().flat_map(|row| row.times).fold(0.001, f64::max);
    let x = Axis::linear("", Unit::Seconds, 0.0, longest * bars::ROOM_FOR_AMOUNTS);
    let spot = |(place, row): (usize, &Row)| {
        let [before, after] = row.times.map(duration);
        let text = format!("{}\n{before} → {after}\n{}", row.name(), row.evidence());
        Spot::over(0, [0.0, x.to, place as f64, place as f64 + 1.0], text.trim().into())
    };
    let keys = ["First", "Second"].into_iter().zip(&pair.sides).zip(PAINTS);
    let figure = Figure {
        title: "Two runs, stage by stage".into(),
        finding: finding(pair, &rows),
        note: note(pair),
        legend: keys
            .map(|((which, side), paint)| Key::area(format!("{which}: {}", side.label), paint))
            .collect(),
        panels: vec![bars::panel(
            "The largest changes",
            &drawn.iter().map(bar).collect::<Vec<_>>(),
        )],
        spots: drawn.iter().enumerate().map(spot).collect(),
        table: table(&rows),
        x,
        ..Figure::default()
    };
    let [before, after] = pair.sides.each_ref().map(|side| {
        json!({ "application": side.label, "elapsed": side.elapsed, "finished": side.mishap.is_none() })
    });
    let causes = CAUSES.into_iter().zip(totals(&rows)).map(|(it, sum)| (it.1.into(), json!(sum)));
    let differences = pair.differences.iter();
    let differences =
        differences.map(|it| json!({ "name": it.name, "before": it.before, "after": it.after }));
    let fields = json!({
        "before": before, "after": after, "causes": Value::Object(causes.collect()),
        "differences": differences.collect::<Value>(),
    });
    (Vocabulary::of_logs(pair.engine == crate::scenario::LogEngine::Hadoop).figure(figure), fields)
}
