//! Each pin from its creation to its release, with the dead stretch after its last reader.

use super::Window;
use crate::{
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Scale, Spot, Table, Tone, Unit},
    order,
    run::{PinRecord, Run},
    units::Time,
    wording::{self, bytes, duration, plural},
};

const MOST_ROWS: usize = 20;
const DEAD: Paint = Paint::ABANDONED;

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
    created: f64,
    last_use: f64,
    /// When the last of it left the workers.
    gone: f64,
    /// Bytes × seconds held after the last use.
    dead_weight: f64,
}

impl Life<'_> {
    fn dead(&self) -> f64 {
        (self.gone - self.last_use).max(0.0)
    }

    fn last_reader<'a>(&self, run: &'a Run) -> &'a str {
        self.pin
            .readers
            .last()
            .and_then(|&round| run.rounds.get(round))
            .map_or("none", |round| &round.name)
    }
}

fn lives(run: &Run) -> Vec<Life<'_>> {
    let life = |pin: &'_ PinRecord| {
        (pin.created.unwrap_or_default().seconds(), last_use(run, pin).seconds())
    };
    let mut lives: Vec<_> = (run.pins.iter().map(|pin| (pin, life(pin))))
        .map(|(pin, (created, last_use))| Life {
            pin,
            created,
            last_use,
            gone: created,
            dead_weight: 0.0,
        })
        .collect();
    for holding in &run.holdings {
        let Some(life) = lives.get_mut(holding.pin as usize) else { continue };
        let (from, until) = (holding.from.seconds(), holding.until.seconds());
        life.gone = life.gone.max(until);
        life.dead_weight += holding.bytes.0 as f64 * (until - from.max(life.last_use)).max(0.0);
    }
    lives.retain(|life| life.pin.created.is_some());
    lives
}

pub(super) fn figure(run: &Run, window: Window) -> Figure {
    let lives = lives(run);
    let mut weights: Vec<f64> = lives.iter().map(|life| life.dead_weight).collect();
    order::sort_by_key(&mut weights, |&weight| order::rising(weight));
    let least = weights.get(weights.len().saturating_sub(MOST_ROWS)).copied().unwrap_or(0.0);
    let shown: Vec<_> =
        lives.iter().filter(|life| life.dead_weight >= least).take(MOST_ROWS).collect();
    let (mut marks, mut names, mut spots) = (Vec::new(), Vec::new(), Vec::new());
    for (row, life) in shown.iter().enumerate() {
        let (row, pin) = (row as f64, life.pin);
        let bar = |from: f64, to: f64, paint| {
            Mark::bar([from, to.max(from), row + 0.2, row + 0.8], paint)
        };
        marks.push(bar(life.created, life.last_use.min(life.gone), Paint::USEFUL));
        marks.push(bar(life.gone, life.last_use, Paint::faint(Tone::Redone)));
        marks.push(bar(life.last_use, life.gone, DEAD));
        marks.push(Mark::ring([life.last_use, row + 0.5], Tone::Ink, ""));
        names.push((row + 0.5, pin.name.clone()));
        let text = format!(
            "{}: {}\nCreated at {}\nLast reader: {}, until {}\nHeld {} after that\n{} computed again",
            pin.name,
            bytes(pin.size.0 as f64),
            duration(life.created),
            life.last_reader(run),
            duration(life.last_use),
            duration(life.dead()),
            plural(pin.rebuilds, "part"),
        );
        spots.push(Spot::over(
            0,
            [life.created, life.gone.max(life.last_use), row, row + 1.0],
            text,
        ));
    }
    let mut legend = vec![
        Key::area("Held until its last reader ○", Paint::USEFUL),
        Key::area("Held after it", DEAD),
    ];
    if shown.iter().any(|life| life.gone < life.last_use) {
        legend.push(Key::area("Wanted but not held", Paint::faint(Tone::Redone)));
    }
    let rows = shown.len().max(1);
    let y = Axis { scale: Scale::Named(names), ..Axis::rows("", rows) };
    Figure {
        title: "Each pin, from creation to release".into(),
        finding: finding(run, &lives),
        note: if shown.len() < lives.len() {
            format!("These are the {MOST_ROWS} of {} that waste most room.", lives.len())
        } else {
            String::new()
        },
        legend,
        x: window.axis(),
        panels: vec![Panel { y, height: 22.0 * rows as f64, marks }],
        spots,
        table: table(run, &lives[..lives.len().min(window.rows)]),
        ..Figure::default()
    }
}

fn finding(run: &Run, lives: &[Life]) -> String {
    let dead: Vec<_> = lives.iter().filter(|life| life.dead_weight > 0.0).collect();
    let mut finding = match dead.iter().max_by(|a, b| a.dead_weight.total_cmp(&b.dead_weight)) {
        None if lives.is_empty() => "The job pins nothing.".into(),
        None => "No pin is held past its last reader.".into(),
        Some(worst) => {
            let (name, size) =
                (crate::error::quoted(&worst.pin.name), bytes(worst.dead_weight / worst.dead()));
            let others = match dead.len() - 1 {
                0 => String::new(),
                others => format!(
                    ", and {} the same fate",
                    if others == 1 {
                        "1 more pin shares".into()
                    } else {
                        format!("{} more pins share", wording::count(others as u64))
                    }
                ),
            };
            format!(
                "{name} keeps {size} for {} after its last reader{others}.",
                duration(worst.dead())
            )
        }
    };
    let rebuilding: f64 = lives.iter().map(|life| life.pin.rebuilding.seconds()).sum();
    if rebuilding > 0.0 {
        finding += &format!(
            " Computing parts again takes {}.",
            wording::worker_time(rebuilding / f64::from(run.summary.threads.max(1)))
        );
    }
    finding
}

fn table(run: &Run, lives: &[Life]) -> Table {
    let mut table = Table::new(&[
        ("pin", Unit::Number),
        ("bytes", Unit::Bytes),
        ("created", Unit::Seconds),
        ("last_reader", Unit::Number),
        ("last_read", Unit::Seconds),
        ("released", Unit::Seconds),
        ("dead", Unit::Seconds),
        ("rebuilt_parts", Unit::Count),
    ]);
    for life in lives {
        table.rows.push(vec![
            life.pin.name.as_str().into(),
            (life.pin.size.0 as f64).into(),
            life.created.into(),
            life.last_reader(run).into(),
            life.last_use.into(),
            life.pin.released.map(Time::seconds).into(),
            life.dead().into(),
            (life.pin.rebuilds as f64).into(),
        ]);
    }
    table
}
