//! Elapsed time as the data grows or the memory shrinks, and where each kind of trouble begins.

use super::{
    curve::{self, Curve},
    rows,
    sample::{Point, Sample, Subject},
};
use crate::{
    figure::{Axis, Figure, Key, Mark, Paint, Panel, Scale, Stroke, Tone, Unit},
    plots::Kind,
    run::Run,
    scenario::{Scenario, set},
    trial::{Likely, Measure, Status},
    units::Bytes,
    wording::{self, bytes, duration},
};

const MEBIBYTE: f64 = (1 << 20) as f64;
const DOUBT: Paint = Paint::faint(Tone::Primary);
const NO_HEAP_NEED: &str = "A log does not show how much heap a task needs, so a real run may run \
                            out of memory where the simulation does not.";
const NO_LIMIT: &str = "Memory is not limited in this scenario, so nothing spills or fails for it.";

/// A kind of trouble: its mark, what the job does, and whether a run has it.
type Trouble = (&'static str, &'static str, Tone, fn(&Measure) -> bool);

const TROUBLES: [Trouble; 3] = [
    ("spill starts", "spills", Tone::Overhead, |run| run.spill > 0.0),
    ("pins stop fitting", "has no room for its pins", Tone::Redone, |run| run.unfitting_parts > 0),
    ("", "fails", Tone::Failed, |run| run.status == Status::Failed),
];

#[derive(Clone, Copy, PartialEq)]
enum Varied {
    Data,
    Memory,
}

pub(super) struct Growth {
    varied: Varied,
    current: f64,
    /// In rising order.
    values: Vec<f64>,
}

impl Growth {
    pub fn new(scenario: &Scenario, run: &Run, kind: Kind) -> Self {
        let varied = if kind == Kind::Data { Varied::Data } else { Varied::Memory };
        let steps = if run.is_light() { 8 } else { 3 };
        let memory = scenario.cluster.memory.as_ref();
        let (current, doublings) = match memory.filter(|_| varied == Varied::Memory) {
            Some(memory) => (memory.size.0 as f64, -4..=3),
            None => (scenario.job.scale(), -2..=4),
        };
        let value = |step: i32| {
            let value = current * libm::exp2(f64::from(step) / f64::from(steps));
            match varied {
                _ if step == 0 => current,
                Varied::Memory => (value / MEBIBYTE).round() * MEBIBYTE,
                Varied::Data => (value * 1000.0).round() / 1000.0,
            }
        };
        let reserved = memory.filter(|_| varied == Varied::Memory).map(|it| it.reserved.0 as f64);
        let is_possible = |&value: &f64| value > reserved.unwrap_or(0.0);
        let steps = doublings.start() * steps..=doublings.end() * steps;
        let mut values: Vec<_> = steps.map(value).filter(is_possible).collect();
        values.dedup();
        Self { varied, current, values }
    }

    fn say(&self, value: f64) -> String {
        match self.varied {
            Varied::Data => format!("{}× the data", wording::decimal(value, 2)),
            Varied::Memory => bytes(value),
        }
    }

    /// The first point in trouble on the way from easy to hard, and the one before it.
    fn onset(&self, line: &[&Sample], has: fn(&Measure) -> bool) -> Option<(Option<f64>, f64)> {
        let mut ran: Vec<_> = line.iter().filter(|it| it.status() != Status::Refused).collect();
        if self.varied == Varied::Memory {
            ran.reverse();
        }
        let first = ran.iter().position(|sample| has(sample.own()))?;
        Some((first.checked_sub(1).map(|before| ran[before].x()), ran[first].x()))
    }

    fn doubling(&self, scenario: &Scenario, line: &[&Sample]) -> Option<String> {
        let at = |x: f64| line.iter().find(|sample| (sample.x() / x - 1.0).abs() < 0.02);
        let (now, doubled) = (at(self.current)?.own(), at(self.current * 2.0)?.own());
        let what = if self.varied == Varied::Data { "data" } else { "memory" };
        let (before, after) = (now.ending(scenario), doubled.ending(scenario));
        Some(match before == after {
            true => format!("The job {before}, and so it does with twice the {what}."),
            false => format!("The job {before}; with twice the {what} it {after}."),
        })
    }

    /// For a scenario from a log: each point's likely range, which may have no upper end.
    fn likely(&self, scenario: &Scenario, line: &[&Sample]) -> Vec<(f64, Option<Likely>)> {
        let Some(mut varied) = scenario.provenance().map(|_| scenario.clone()) else {
            return Vec::new();
        };
        let mut at = |sample: &Sample| {
            match (self.varied, &mut varied.cluster.memory) {
                (Varied::Memory, Some(memory)) => memory.size = Bytes(sample.x() as u64),
                _ => varied.job.scale = Some(sample.x()),
            }
            Likely::of(&varied, varied.cluster.workers, sample.elapsed()?)
        };
        line.iter().map(|sample| (sample.x(), at(sample))).collect()
    }
}

impl Subject for Growth {
    fn points(&self) -> Vec<Point> {
        let point = |&x: &f64| Point {
            series: 0,
            x,
            coarse: [0.25, 1.0, 2.0].contains(&(x / self.current)),
            patches: vec![match self.varied {
                Varied::Data => set("job.scale", x),
                Varied::Memory => set("cluster.memory.size", x as u64),
            }],
        };
        self.values.iter().map(point).collect()
    }

    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure {
        let line: Vec<_> = samples.iter().collect();
        let ends = [self.values[0] / 1.05, self.values[self.values.len() - 1] * 1.05];
        let (what, column, title, unit) = match self.varied {
            Varied::Data => ("data size", "scale", "Data, as a multiple", Unit::Times),
            Varied::Memory => ("memory", "memory", "Memory per worker", Unit::Bytes),
        };
        let mut marks = curve::unfinished(scenario, &line, ends, "");
        let likely = self.likely(scenario, &line);
        let edges =
            |(x, it): &(f64, Option<Likely>)| Some([*x, it.as_ref()?.low, it.as_ref()?.high?]);
        let band: Vec<_> = likely.iter().filter_map(edges).collect();
        let legend = (!band.is_empty()).then(|| Key::area("Likely range of a real run", DOUBT));
        let top = curve::most(line.iter().map(|it| it.times().high));
        let top = band.iter().fold(top, |top, edge| top.max(edge[2]));
        marks.push(Mark::Band { points: band, paint: DOUBT });
        marks.extend(Curve::solid(Tone::Primary, "").through(&line, |run| run.elapsed));

        let mut sentences: Vec<_> = self.doubling(scenario, &line).into_iter().collect();
        let mut has_trouble = false;
        for (label, does, tone, has) in TROUBLES {
            let Some((before, first)) = self.onset(&line, has) else { continue };
            has_trouble = true;
            let Some(before) = before else {
                sentences.push(format!("It {does} even with {}.", self.say(first)));
                continue;
            };
            let (first_said, before_said) = (self.say(first), self.say(before));
            sentences
                .push(format!("It first {does} with {first_said}, and not with {before_said}."));
            marks.extend(
                (!label.is_empty()).then(|| Mark::rule(first, tone, Stroke::Dashed, label)),
            );
        }
        let is_complete = samples.len() == self.values.len();
        if !has_trouble && is_complete && scenario.cluster.memory.is_some() {
            sentences.push("Nothing simulated spills or runs out of room in this range.".into());
        }
        let log = scenario.provenance();
        let peak = log.and_then(|log| log.peak_heap).map(|peak| peak.0 as f64);
        let peak = peak.filter(|&peak| self.varied == Varied::Memory && peak > ends[0]);
        if let Some(peak) = peak {
            marks.insert(0, Mark::region(ends[0], peak.min(ends[1]), Tone::Muted, "may fail"));
            sentences.push(format!("Below the recorded peak of {} it may fail.", bytes(peak)));
        }
        let now = line.iter().find(|sample| sample.x() == self.current).and_then(|it| it.elapsed());
        marks.push(match now {
            Some(y) => {
                Mark::point([self.current, y], Tone::Primary, &format!("now: {}", duration(y)))
            }
            None => Mark::rule(self.current, Tone::Ink, Stroke::Thin, "now"),
        });

        let most = |value: fn(&Measure) -> Option<f64>| {
            curve::most(line.iter().map(|sample| value(sample.own())))
        };
        let y = Axis::up_to("Elapsed time", Unit::Seconds, most(|run| run.elapsed).max(top));
        let mut panels = vec![Panel { y, height: 210.0, marks }];
        let spill = |run: &Measure| run.elapsed.map(|_| run.spill);
        if most(spill) > 0.0 {
            let marks = Curve::solid(Tone::Overhead, "").through(&line, spill);
            panels.push(Panel {
                y: Axis::up_to("Spill", Unit::Bytes, most(spill)),
                height: 84.0,
                marks,
            });
        }
        let more = [("spill", Unit::Bytes), ("parts_without_room", Unit::Count)];
        let (mut table, mut spots) = (rows::table(&[(column, unit)], &more), Vec::new());
        for sample in samples {
            let own = sample.own();
            let cells = vec![own.spill.into(), (own.unfitting_parts as f64).into()];
            table.rows.push(rows::row(sample, vec![sample.x().into()], cells));
            let troubles = TROUBLES[..2].iter().filter(|trouble| trouble.3(own));
            let lines: Vec<_> = troubles.map(|trouble| format!("It {}", trouble.1)).collect();
            let y = own.elapsed.unwrap_or(panels[0].y.to / 2.0);
            spots.push(rows::spot(scenario, sample, y, &self.say(sample.x()), &lines));
        }
        let note = match (&scenario.cluster.memory, log) {
            (_, Some(_)) => NO_HEAP_NEED,
            (None, _) => NO_LIMIT,
            _ => "",
        };
        Figure {
            title: format!("Elapsed time against {what}"),
            finding: sentences.join(" "),
            note: note.into(),
            legend: legend.into_iter().collect(),
            x: Axis { scale: Scale::Logarithmic, ..Axis::linear(title, unit, ends[0], ends[1]) },
            panels,
            spots,
            table,
            ..Figure::default()
        }
    }
}
