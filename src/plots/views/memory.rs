//! One worker's memory over time, stacked by pin and by operators, against its budget and ceiling.

use super::{MOST_SPOTS, Window, pins::last_use, share};
use crate::{
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Pattern, Spot, Stroke, Table, Tone, Unit},
    order,
    run::{Departure, Failure, Fate, Run},
    scenario::Scenario,
    units::{Bytes, Time},
    wording::{bytes, duration},
};

const TITLE: &str = "One worker's memory";
/// More pins than this share layers, neighbours together.
const MOST_PIN_LAYERS: usize = 24;
const PIN_TONES: [Tone; 4] = [Tone::Primary, Tone::PrimaryLight, Tone::Good, Tone::Starting];
const OPERATORS: Paint = Paint::solid(Tone::Redone);
const UNTRACKED: Paint = Paint::OVERHEAD;

struct Layer {
    name: String,
    paint: Paint,
    /// From when none of its pins has a reader left.
    dead_from: Time,
}

/// What each layer holds from a moment until the next state's.
#[derive(Clone)]
struct State {
    from: f64,
    layers: Vec<f64>,
}

impl State {
    fn total(&self) -> f64 {
        self.layers.iter().sum()
    }

    /// Pins, operators, and what is outside the books.
    fn parts(&self) -> [f64; 3] {
        let (pins, rest) = self.layers.split_at(self.layers.len() - 2);
        [pins.iter().sum(), rest[0], rest[1]]
    }
}

/// The worker on which memory first ran out, or else the one that held most.
fn most_troubled(run: &Run) -> u32 {
    let ran_out = run
        .attempts
        .iter()
        .find(|attempt| matches!(attempt.fate, Fate::Failed(Failure::Killed | Failure::Refused)));
    let mut weights = vec![(Bytes::ZERO, Bytes::ZERO); run.workers.len()];
    for attempt in &run.attempts {
        weights.get_mut(attempt.worker as usize).into_iter().for_each(|weight| {
            weight.1 = weight.1.max(attempt.usage.peak_memory + attempt.usage.untracked)
        });
    }
    for holding in &run.holdings {
        weights
            .get_mut(holding.worker as usize)
            .into_iter()
            .for_each(|weight| weight.0 += holding.bytes + holding.untracked);
    }
    let heaviest = weights.iter().enumerate().rev().max_by_key(|(_, weight)| weight.0 + weight.1);
    ran_out.map_or(heaviest.map_or(0, |(worker, _)| worker as u32), |attempt| attempt.worker)
}

/// The layers from the bottom up, and each step of each layer in order of time.
fn layers(run: &Run, worker: u32) -> (Vec<Layer>, Vec<(Time, usize, f64)>) {
    let holdings =
        || run.holdings.iter().filter(|holding| holding.worker == worker && !holding.on_disk);
    let mut pins: Vec<u32> = holdings().map(|holding| holding.pin).collect();
    pins.sort_unstable();
    pins.dedup();
    let stride = pins.len().div_ceil(MOST_PIN_LAYERS).max(1);
    let tones = if pins.len() <= PIN_TONES.len() { &PIN_TONES[..] } else { &PIN_TONES[..2] };
    let mut layers: Vec<Layer> = Vec::new();
    for (group, &tone) in pins.chunks(stride).zip(tones.iter().cycle()) {
        let records = || group.iter().map(|&pin| &run.pins[pin as usize]);
        let name = records()
            .take(1)
            .map(|pin| pin.name.as_str())
            .chain((group.len() > 1).then_some(" and later pins"))
            .collect();
        let dead_from = records().map(|pin| last_use(run, pin)).max().unwrap_or_default();
        layers.push(Layer { name, paint: Paint::solid(tone), dead_from });
    }
    let (operators, untracked) = (layers.len(), layers.len() + 1);
    layers.push(Layer { name: "Operators".into(), paint: OPERATORS, dead_from: Time::NEVER });
    layers.push(Layer {
        name: "Outside the books".into(),
        paint: UNTRACKED,
        dead_from: Time::NEVER,
    });

    let mut steps = Vec::new();
    let mut add = |from: Time, to: Time, layer: usize, size: Bytes| {
        if size > Bytes::ZERO {
            steps.extend([(from, layer, size.0 as f64), (to, layer, -(size.0 as f64))]);
        }
    };
    for holding in holdings() {
        add(
            holding.from,
            holding.until,
            pins.partition_point(|&pin| pin < holding.pin) / stride,
            holding.bytes,
        );
        add(holding.from, holding.until, untracked, holding.untracked);
    }
    for attempt in run.attempts.iter().filter(|attempt| attempt.worker == worker) {
        add(attempt.start, attempt.end, operators, attempt.usage.peak_memory);
        add(attempt.start, attempt.end, untracked, attempt.usage.untracked);
    }
    steps.extend(layers[..operators].iter().map(|layer| (layer.dead_from, 0, 0.0)));
    order::sort_by_key(&mut steps, |step| step.0.0);
    (layers, steps)
}

/// The states in the window, of which each pixel keeps its fullest, and then an empty one.
fn states(steps: &[(Time, usize, f64)], layers: usize, window: Window) -> Vec<State> {
    let mut now = State { from: window.from, layers: vec![0.0; layers] };
    let mut states = vec![now.clone()];
    for instant in
        steps.chunk_by(|a, b| a.0 == b.0).take_while(|instant| instant[0].0.seconds() < window.to)
    {
        let (previous, moment) = (now.clone(), instant[0].0.seconds());
        instant.iter().for_each(|&(_, layer, step)| now.layers[layer] += step);
        now.from = moment.max(window.from);
        let last = states.len() - 1;
        let pixel_end = states[last].from + window.pixel();
        if now.from >= pixel_end {
            if previous.layers != states[last].layers {
                states.push(State { from: pixel_end, ..previous });
            }
            states.push(now.clone());
        } else if moment <= window.from || now.total() > states[last].total() {
            states[last].layers.clone_from(&now.layers);
        }
    }
    let last = &states[states.len() - 1];
    if last.layers != now.layers {
        states.push(State { from: (last.from + window.pixel()).min(window.to), ..now });
    }
    states.push(State { from: window.to, layers: vec![0.0; layers] });
    states
}

fn stack(layers: &[Layer], states: &[State]) -> Vec<Mark> {
    let mut marks = Vec::new();
    for (place, layer) in layers.iter().enumerate() {
        let mut areas: [Vec<[f64; 4]>; 2] = Default::default();
        for pair in states.windows(2).filter(|pair| pair[0].layers[place] > 0.0) {
            let (from, to, base) =
                (pair[0].from, pair[1].from, pair[0].layers[..place].iter().sum::<f64>());
            let top = base + pair[0].layers[place];
            let areas = &mut areas[usize::from(from >= layer.dead_from.seconds())];
            match areas.last_mut() {
                Some(last) if last[1..] == [from, base, top] => last[1] = to,
                _ => areas.push([from, to, base, top]),
            }
        }
        let paints = [layer.paint, Paint { pattern: Pattern::Rising, ..layer.paint }];
        marks.extend(areas.into_iter().zip(paints).map(|(areas, paint)| Mark::Bars {
            areas,
            paint,
            apart: false,
        }));
    }
    marks
}

fn legend(layers: &[Layer], states: &[State]) -> Vec<Key> {
    let pins = layers.len() - 2;
    let holds = |place: usize, from: f64| {
        states.iter().any(|state| state.from >= from && state.layers[place] > 0.0)
    };
    let first_named = if pins > PIN_TONES.len() { pins } else { 0 };
    let together = (first_named > 0).then(|| Key::area("Pins, oldest lowest", layers[0].paint));
    let is_dead = (0..pins).any(|place| holds(place, layers[place].dead_from.seconds()));
    let dead = is_dead.then(|| {
        Key::area("Past its last reader", Paint { pattern: Pattern::Rising, ..layers[0].paint })
    });
    let named = (first_named..layers.len()).filter(|&place| holds(place, f64::MIN));
    together
        .into_iter()
        .chain(named.map(|place| Key::area(&*layers[place].name, layers[place].paint)))
        .chain(dead)
        .collect()
}

/// Where memory ran out on the worker.
fn endings(run: &Run, worker: u32) -> Vec<(Time, &'static str)> {
    let refusals = run.attempts.iter().filter(|attempt| {
        attempt.worker == worker && attempt.fate == Fate::Failed(Failure::Refused)
    });
    let killed =
        run.workers.get(worker as usize).filter(|life| life.departure == Departure::Killed);
    refusals
        .take(4)
        .map(|attempt| (attempt.end, "allocation refused"))
        .chain(killed.map(|life| (life.left, "worker killed")))
        .collect()
}

pub(super) fn figure(
    scenario: &Scenario,
    run: &Run,
    window: Window,
    worker: Option<u32>,
) -> Figure {
    let worker = worker
        .filter(|&worker| (worker as usize) < run.workers.len())
        .unwrap_or_else(|| most_troubled(run));
    let (layers, steps) = layers(run, worker);
    if run.memory.is_none() && steps.is_empty() {
        let finding =
            "This run says nothing of memory: give the workers a size in cluster.memory.".into();
        return Figure { title: TITLE.into(), finding, ..Figure::default() };
    }
    let states = states(&steps, layers.len(), window);
    let fullest =
        states.iter().rev().max_by(|a, b| a.total().total_cmp(&b.total())).unwrap_or(&states[0]);
    let limits = run.memory_of(worker).into_iter().flat_map(|memory| {
        [(memory.budget, "budget", Tone::Ink), (memory.ceiling, "ceiling", Tone::Failed)]
    });
    let limits: Vec<_> = limits
        .map(|(size, name, tone)| (size.0 as f64, name, tone))
        .filter(|limit| limit.0 > 0.0)
        .collect();
    let y = Axis::up_to(
        format!("Memory of worker {worker}"),
        Unit::Bytes,
        limits.iter().map(|limit| limit.0).fold(fullest.total(), f64::max),
    );
    let mut marks = stack(&layers, &states);
    for &(size, name, tone) in &limits {
        marks.push(Mark::line(
            vec![[window.from, size], [window.to, size]],
            tone,
            Stroke::Dashed,
            &format!("{name}, {}", bytes(size)),
        ));
    }
    let endings = endings(run, worker);
    marks.extend(
        endings
            .iter()
            .map(|(at, label)| Mark::rule(at.seconds(), Tone::Failed, Stroke::Solid, label)),
    );

    let mut table = Table::new(&[
        ("at", Unit::Seconds),
        ("pins", Unit::Bytes),
        ("operators", Unit::Bytes),
        ("untracked", Unit::Bytes),
    ]);
    for pair in states.windows(2).take(window.rows) {
        let [pins, operators, untracked] = pair[0].parts();
        table.rows.push([pair[0].from, pins, operators, untracked].map(Into::into).into());
    }
    let mut spots = Vec::new();
    for pair in states.windows(2).step_by(states.len().div_ceil(MOST_SPOTS)) {
        let ([pins, operators, untracked], from) = (pair[0].parts(), pair[0].from);
        let text = format!(
            "From {}\nPins: {}\nOperators: {}\nOutside the books: {}",
            duration(from),
            bytes(pins),
            bytes(operators),
            bytes(untracked)
        );
        spots.push(Spot::over(0, [from, pair[1].from, 0.0, y.to], text));
    }
    let pinned: Vec<_> = states.iter().map(|state| (state.from, state.parts()[0])).collect();
    let share = share::panel(scenario, run, worker, window, &pinned);
    let height = if share.is_some() { 170.0 } else { 240.0 };
    Figure {
        title: TITLE.into(),
        finding: finding(run, worker, fullest, endings.last()),
        note: "Each piece is drawn at its peak for all of its time.".into(),
        legend: legend(&layers, &states),
        x: window.axis(),
        panels: std::iter::once(Panel { y, height, marks }).chain(share).collect(),
        spots,
        table,
        ..Figure::default()
    }
}

fn finding(run: &Run, worker: u32, fullest: &State, ending: Option<&(Time, &str)>) -> String {
    let parts =
        fullest.parts().into_iter().zip(["of pins", "for operators", "outside the engine's books"]);
    let parts: Vec<_> = parts
        .filter(|part| part.0 > 0.0)
        .map(|(size, name)| format!("{} {name}", bytes(size)))
        .collect();
    let held = if parts.is_empty() { "nothing".into() } else { crate::wording::list(&parts) };
    let budget = run.memory_of(worker).map_or(String::new(), |memory| {
        format!(", against a budget of {}", bytes(memory.budget.0 as f64))
    });
    let ending = ending
        .map_or(String::new(), |(at, what)| format!(" At {}: {what}.", duration(at.seconds())));
    format!("At its fullest, worker {worker} holds {held}{budget}.{ending}")
}
