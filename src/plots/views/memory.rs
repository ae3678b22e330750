//! One worker's memory over time, stacked by pin and by operators, against its budget and ceiling.

use super::{MOST_SPOTS, Scene, Window, join, pins::last_use, share};
use crate::{
    dialect::Dialect,
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Pattern, Spot, Stroke, Tone, Unit},
    order,
    run::{Attempt, Departure, Failure, Fate, Run},
    units::{Bytes, Time},
    wording::{self, bytes, duration},
};

/// More pins than this share layers, neighbours together.
const MOST_PIN_LAYERS: usize = 24;
/// As in the picture of the cluster, pins begin with purple and running pieces are blue.
const PIN_TONES: [Tone; 4] = [Tone::Overhead, Tone::Good, Tone::Redone, Tone::Muted];
/// The share of a layer that is left blank, to part it from one of the same colour beneath.
const GAP: f64 = 0.08;
/// The layers above the pins.
const OTHERS: [(&str, Paint); 2] = [
    ("Operators", Paint::USEFUL),
    ("Outside the books", Paint { tone: Tone::Abandoned, pattern: Pattern::Level }),
];

struct Layer<'a> {
    /// None where there are too many pins to tell apart.
    name: Option<&'a str>,
    paint: Paint,
    /// From when none of its pins has a reader left.
    dead_from: Time,
}

impl Layer<'_> {
    fn dead_paint(&self) -> Paint {
        Paint { pattern: Pattern::Rising, ..self.paint }
    }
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
        let (pins, rest) = self.layers.split_at(self.layers.len() - OTHERS.len());
        [pins.iter().sum(), rest[0], rest[1]]
    }
}

pub(in crate::plots) fn has_data(run: &Run) -> bool {
    run.memory.is_some() || !run.holdings.is_empty()
}

/// The worker on which memory first ran out, or else the one that held most.
fn most_troubled(run: &Run) -> u32 {
    let ran_out =
        |it: &&Attempt| matches!(it.fate, Fate::Failed(Failure::Killed | Failure::Refused));
    let mut weights = vec![Bytes::ZERO; run.workers.len()];
    for Attempt { worker, usage, .. } in &run.attempts {
        weights[*worker as usize] =
            weights[*worker as usize].max(usage.peak_memory + usage.untracked);
    }
    run.holdings.iter().for_each(|it| weights[it.worker as usize] += it.bytes + it.untracked);
    let heaviest = (0..weights.len()).rev().max_by_key(|&worker| weights[worker]).unwrap_or(0);
    run.attempts.iter().find(ran_out).map_or(heaviest as u32, |attempt| attempt.worker)
}

/// The layers from the bottom up, and each step of each layer in order of time.
fn layers(run: &Run, worker: u32) -> (Vec<Layer<'_>>, Vec<(Time, usize, f64)>) {
    let holdings =
        run.holdings.iter().filter(|holding| holding.worker == worker && !holding.on_disk);
    let pins = Vec::from_iter(order::set_of(holdings.clone().map(|holding| holding.pin as usize)));
    let stride = pins.len().div_ceil(MOST_PIN_LAYERS).max(1);
    // The turns of a loop share a colour, and no two other pins do unless all of them do.
    let written = Vec::from_iter(order::set_of(pins.iter().map(|&pin| run.pins[pin].written)));
    let are_told_apart = written.len() <= PIN_TONES.len() && (stride == 1 || written.len() == 1);
    let mut layers = Vec::new();
    for group in pins.chunks(stride) {
        let (first, last_uses) =
            (&run.pins[group[0]], group.iter().map(|&it| last_use(run, &run.pins[it])));
        let place = written.binary_search(&first.written).ok().filter(|_| are_told_apart);
        layers.push(Layer {
            name: place.map(|_| &*first.name),
            paint: Paint::solid(PIN_TONES[place.unwrap_or(0)]),
            dead_from: last_uses.max().unwrap_or_default(),
        });
    }
    let mut steps: Vec<_> = layers.iter().map(|layer| (layer.dead_from, 0, 0.0)).collect();
    let (operators, untracked) = (layers.len(), layers.len() + 1);
    layers.extend(OTHERS.map(|(name, paint)| Layer {
        name: Some(name),
        paint,
        dead_from: Time::NEVER,
    }));
    let mut add = |from: Time, to: Time, layer: usize, size: Bytes| {
        if size > Bytes::ZERO {
            steps.extend([(from, layer, size.0 as f64), (to, layer, -(size.0 as f64))]);
        }
    };
    for it in holdings {
        add(
            it.from,
            it.until,
            pins.partition_point(|&pin| pin < it.pin as usize) / stride,
            it.bytes,
        );
        add(it.from, it.until, untracked, it.untracked);
    }
    for attempt in run.attempts.iter().filter(|attempt| attempt.worker == worker) {
        add(attempt.start, attempt.end, operators, attempt.usage.peak_memory);
        add(attempt.start, attempt.end, untracked, attempt.usage.untracked);
    }
    order::sort_by_key(&mut steps, |step| step.0.0);
    (layers, steps)
}

/// The states in the window, of which each pixel keeps its fullest, and then an empty one.
fn states(steps: &[(Time, usize, f64)], layers: usize, window: Window) -> Vec<State> {
    let mut now = State { from: window.from, layers: vec![0.0; layers] };
    let mut states = vec![now.clone()];
    for instant in steps.chunk_by(|a, b| a.0 == b.0).take_while(|it| it[0].0.seconds() < window.to)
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
        let [mut live, mut dead] = [Vec::new(), Vec::new()];
        let gap = if place > 0 && layers[place - 1].paint == layer.paint { GAP } else { 0.0 };
        for (State { from, layers }, next) in states.iter().zip(&states[1..]) {
            let base: f64 = layers[..place].iter().sum();
            let areas = if *from >= layer.dead_from.seconds() { &mut dead } else { &mut live };
            join(areas, [*from, next.from, base + gap * layers[place], base + layers[place]]);
        }
        marks.extend([Mark::bars(live, layer.paint), Mark::bars(dead, layer.dead_paint())]);
    }
    marks
}

fn legend(dialect: Dialect, layers: &[Layer], states: &[State]) -> Vec<Key> {
    let pins = layers.len() - OTHERS.len();
    let holds =
        |place: usize, from: f64| states.iter().any(|it| it.from >= from && it.layers[place] > 0.0);
    let mut keys: Vec<Key> = Vec::new();
    for (place, layer) in layers.iter().enumerate().filter(|it| holds(it.0, f64::MIN)) {
        let is_one_of_several = layers[place + 1..].iter().any(|it| it.paint == layer.paint);
        let label = match layer.name {
            Some(name) if is_one_of_several => format!("{name} and its later turns"),
            Some(name) => name.into(),
            None => dialect.heading("{pin}s, oldest lowest"),
        };
        if keys.iter().all(|key| key.tone != layer.paint.tone) {
            keys.push(Key::area(label, layer.paint));
        }
    }
    let is_dead = (0..pins).any(|place| holds(place, layers[place].dead_from.seconds()));
    keys.extend(is_dead.then(|| Key::area("Past its last reader", layers[0].dead_paint())));
    keys
}

/// When memory ran out on the worker, and how.
fn endings(Scene { run, dialect, .. }: &Scene, worker: u32) -> Vec<(f64, String)> {
    let refused = run
        .attempts
        .iter()
        .filter(|it| it.worker == worker && it.fate == Fate::Failed(Failure::Refused));
    let killed =
        run.workers.get(worker as usize).filter(|life| life.departure == Departure::Killed);
    let refused =
        refused.take(4).map(|attempt| (attempt.end.seconds(), "allocation refused".into()));
    refused
        .chain(killed.map(|life| (life.left.seconds(), format!("{} killed", dialect.worker))))
        .collect()
}

pub(in crate::plots) fn figure(scene: &Scene) -> Figure {
    let Scene { run, window, dialect: dialect @ Dialect { worker, piece, pin, .. }, .. } = *scene;
    let number = scene
        .worker
        .filter(|&it| (it as usize) < run.workers.len())
        .unwrap_or_else(|| most_troubled(run));
    let (title, (layers, steps)) = (format!("One {worker}'s memory"), layers(run, number));
    if run.memory.is_none() && steps.is_empty() {
        let finding = format!(
            "This run says nothing of memory: give the {worker}s a size in cluster.memory."
        );
        return scene.with_bad_end(Figure { title, finding, ..Figure::default() });
    }
    let states = states(&steps, layers.len(), window);
    let fullest =
        states.iter().rev().max_by(|a, b| a.total().total_cmp(&b.total())).unwrap_or(&states[0]);
    let (mut marks, mut most) = (stack(&layers, &states), fullest.total());
    let limits = run
        .memory_of(number)
        .map(|it| [(it.budget, "budget", Tone::Ink), (it.ceiling, "ceiling", Tone::Failed)]);
    for (size, name, tone) in limits.into_iter().flatten().filter(|limit| limit.0 > Bytes::ZERO) {
        let size = size.0 as f64;
        marks.push(Mark::level(
            &window.axis(),
            size,
            tone,
            Stroke::Dashed,
            format!("{name}, {}", bytes(size)),
        ));
        most = most.max(size);
    }
    let endings = endings(scene, number);
    marks.extend(
        endings.iter().map(|(at, label)| Mark::rule(*at, Tone::Failed, Stroke::Solid, label)),
    );
    let y = Axis::up_to(format!("Memory of {worker} {number}"), Unit::Bytes, most);

    let mut list = scene.listing(&states[..states.len() - 1]);
    list.add("at", Unit::Seconds, |it| it.from);
    list.add("pins", Unit::Bytes, |it| it.parts()[0]).headed("{pin}s");
    list.add("operators", Unit::Bytes, |it| it.parts()[1]);
    list.add("untracked", Unit::Bytes, |it| it.parts()[2]);
    let spot = |pair: &[State]| {
        let ([pins, operators, rest], from) = (pair[0].parts().map(bytes), duration(pair[0].from));
        let text = format!(
            "From {from}\n{pin:#}s: {pins}\nOperators: {operators}\nOutside the books: {rest}"
        );
        Spot::over(0, [pair[0].from, pair[1].from, 0.0, y.to], text)
    };
    let pinned: Vec<_> = states.iter().map(|state| (state.from, state.parts()[0])).collect();
    let share = share::panel(scene, number, &pinned);
    let height = if share.is_some() { 170.0 } else { 240.0 };
    scene.with_bad_end(Figure {
        title,
        finding: finding(scene, number, fullest, endings.last()),
        note: format!("Each {piece} is drawn at its peak for all of its time."),
        legend: legend(dialect, &layers, &states),
        spots: states.windows(2).step_by(states.len().div_ceil(MOST_SPOTS)).map(spot).collect(),
        panels: std::iter::once(Panel { y, height, marks }).chain(share).collect(),
        table: list.table,
        ..scene.over_time()
    })
}

fn finding(
    Scene { run, dialect, .. }: &Scene,
    number: u32,
    fullest: &State,
    ending: Option<&(f64, String)>,
) -> String {
    let parts = fullest.parts().into_iter().zip([
        "of {pin}s",
        "for operators",
        "outside the engine's books",
    ]);
    let parts: Vec<_> = parts
        .filter(|it| it.0 > 0.0)
        .map(|it| format!("{} {}", bytes(it.0), dialect.fill(it.1)))
        .collect();
    let held = if parts.is_empty() { "nothing".into() } else { wording::list(&parts) };
    let budget = run
        .memory_of(number)
        .map(|it| format!(", against a budget of {}", bytes(it.budget.0 as f64)));
    let ending = ending.map(|(at, what)| format!(" At {}: {what}.", duration(*at)));
    let [budget, ending] = [budget, ending].map(Option::unwrap_or_default);
    format!("At its fullest, {} {number} holds {held}{budget}.{ending}", dialect.worker)
}
