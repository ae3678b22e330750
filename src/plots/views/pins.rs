//! Each pin from its creation to its release, with the dead stretch after its last reader.

use super::Scene;
use crate::{
    dialect::Dialect,
    error::quoted,
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Pattern, Spot, Tone, Unit},
    order,
    run::{PinRecord, Run},
    units::Time,
    wording::{self, bytes, duration, plural},
};

const MOST_ROWS: usize = 20;
const LIVE: Paint = Paint::solid(Tone::Overhead);
const DEAD: Paint = Paint { pattern: Pattern::Rising, ..LIVE };
const MISSING: Paint = Paint::faint(Tone::Redone);

/// When the last round that reads or makes the pin finished.
pub(super) fn last_use(run: &Run, pin: &PinRecord) -> Time {
    let finished = |&round: &usize| {
        run.rounds.get(round).and_then(|round| round.finished).unwrap_or(run.summary.end)
    };
    pin.readers.iter().chain([&pin.producer]).map(finished).max().unwrap_or_default()
}

/// Times are seconds.
struct Life<'a> {
    pin: &'a PinRecord,
    last_reader: &'a str,
    created: f64,
    last_use: f64,
    /// When the last of it left the workers.
    gone: f64,
    /// Bytes × seconds held after the last use.
    dead_weight: f64,
}

impl<'a> Life<'a> {
    fn of(run: &'a Run, pin: &'a PinRecord) -> Self {
        let last_reader = pin.readers.last().and_then(|&round| run.rounds.get(round));
        let last_reader = last_reader.map_or("none", |round| &round.name);
        let (created, last_use) =
            (pin.created.unwrap_or_default().seconds(), last_use(run, pin).seconds());
        Self { pin, last_reader, created, last_use, gone: created, dead_weight: 0.0 }
    }

    fn dead(&self) -> f64 {
        (self.gone - self.last_use).max(0.0)
    }

    fn text(&self) -> String {
        let [created, last_use, dead] = [self.created, self.last_use, self.dead()].map(duration);
        format!(
            "{}: {}\nCreated at {created}\nLast reader: {}, until {last_use}\nHeld {dead} after that\n\
             {} computed again",
            self.pin.name,
            bytes(self.pin.size.0 as f64),
            self.last_reader,
            plural(self.pin.rebuilds, "part"),
        )
    }
}

fn lives(run: &Run) -> Vec<Life<'_>> {
    let mut lives: Vec<_> = run.pins.iter().map(|pin| Life::of(run, pin)).collect();
    for holding in &run.holdings {
        let Some(life) = lives.get_mut(holding.pin as usize) else { continue };
        let (from, until) = (holding.from.seconds(), holding.until.seconds());
        life.gone = life.gone.max(until);
        life.dead_weight += holding.bytes.0 as f64 * (until - from.max(life.last_use)).max(0.0);
    }
    lives.retain(|life| life.pin.created.is_some());
    lives
}

pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let lives = lives(scene.run);
    let shown = order::greatest(&lives, MOST_ROWS, |life| life.dead_weight);
    let (mut marks, mut spots) = (Vec::new(), Vec::new());
    for (row, life) in shown.iter().enumerate() {
        let (row, &Life { created, last_use, gone, .. }) = (row as f64, *life);
        let bar = |from: f64, to: f64, paint| {
            Mark::bar([from, to.max(from), row + 0.2, row + 0.8], paint)
        };
        marks.push(bar(created, last_use.min(gone), LIVE));
        marks.extend([bar(gone, last_use, MISSING), bar(last_use, gone, DEAD)]);
        marks.push(Mark::ring([last_use, row + 0.5], Tone::Ink, ""));
        spots.push(Spot::over(0, [created, gone.max(last_use), row, row + 1.0], life.text()));
    }
    let mut legend =
        vec![Key::area("Held until its last reader ○", LIVE), Key::area("Held after it", DEAD)];
    let is_missed = shown.iter().any(|life| life.gone < life.last_use);
    legend.extend(is_missed.then(|| Key::area("Wanted but not held", MISSING)));
    let mut list = scene.listing(&lives);
    list.add("pin", Unit::Number, |it| &it.pin.name).headed("{pin}");
    list.add("bytes", Unit::Bytes, |it| it.pin.size.0);
    list.add("created", Unit::Seconds, |it| it.created);
    list.add("last_reader", Unit::Number, |it| it.last_reader);
    list.add("last_read", Unit::Seconds, |it| it.last_use);
    list.add("released", Unit::Seconds, |it| it.pin.released);
    list.add("dead", Unit::Seconds, Life::dead);
    list.add("rebuilt_parts", Unit::Count, |it| it.pin.rebuilds);
    let y = Axis::named_rows("", shown.iter().map(|life| &*life.pin.name));
    let choice = || format!("These are the {MOST_ROWS} of {} that waste most room.", lives.len());
    scene.with_bad_end(Figure {
        title: format!("Each {}, from creation to release", scene.dialect.pin),
        finding: finding(scene, &lives),
        note: (shown.len() < lives.len()).then(choice).unwrap_or_default(),
        legend,
        panels: vec![Panel { height: 22.0 * y.from, y, marks }],
        spots,
        table: list.table,
        ..scene.over_time()
    })
}

fn finding(scene: &Scene, lives: &[Life]) -> String {
    let Dialect { pin, worker, .. } = scene.dialect;
    let dead: Vec<_> = lives.iter().filter(|life| life.dead_weight > 0.0).collect();
    let others = match dead.len() as u64 {
        0 | 1 => String::new(),
        2 => format!(", and 1 more {pin} shares the same fate"),
        all => format!(", and {} more {pin}s share the same fate", wording::count(all - 1)),
    };
    let finding = match dead.iter().max_by(|a, b| a.dead_weight.total_cmp(&b.dead_weight)) {
        None if lives.is_empty() => format!("The job has no {pin}."),
        None => format!("No {pin} is held past its last reader."),
        Some(worst) => {
            let (name, size) = (quoted(&worst.pin.name), bytes(worst.dead_weight / worst.dead()));
            format!(
                "{name} keeps {size} for {} after its last reader{others}.",
                duration(worst.dead())
            )
        }
    };
    let rebuilding: f64 = lives.iter().map(|life| life.pin.rebuilding.seconds()).sum();
    match rebuilding / f64::from(scene.run.summary.threads.max(1)) {
        0.0 => finding,
        time => format!("{finding} Computing parts again takes {}.", worker.time(time)),
    }
}
