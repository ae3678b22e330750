//! Elapsed time as the data grows or the memory shrinks, and where each kind of trouble begins.

use super::{
    Basis, Plan, Point, Results, Sample, Subject,
    curve::{self, Curve},
    results::{Doubt, end_alike},
};
use crate::{
    dialect::Dialect,
    error::Error,
    figure::{Axis, Figure, Listing, Mark, Panel, Stroke, Tone, Unit},
    scenario::{Patch, set},
    trial::{Likely, Measure, Status},
    wording::{self, bytes},
};

const MEBIBYTE: f64 = (1 << 20) as f64;
const NO_HEAP_NEED: &str = "A log does not show how much heap a {piece} needs, so a real run may \
                            run out of memory where the simulation does not.";
const NO_LIMIT: &str = "Memory is not limited in this scenario, so nothing spills or fails for it.";

/// A kind of trouble: its mark, what the job does, and whether a run has it.
type Trouble = (Option<(&'static str, Tone)>, &'static str, fn(&Measure) -> bool);

const TROUBLES: [Trouble; 3] = [
    (Some(("spill starts", Tone::Overhead)), "spills", |run| run.spill > 0.0),
    (Some(("{pin}s stop fitting", Tone::Redone)), "has no room for its {pin}s", |run| {
        run.unfitting_parts > 0
    }),
    (None, "fails", |run| run.status == Status::Failed),
];

struct Growth {
    /// Or else the data.
    varies_memory: bool,
    current: f64,
    /// Of the axis.
    ends: [f64; 2],
}

pub(in crate::plots) fn data(basis: &Basis) -> Result<Plan, Error> {
    let current = basis.scenario.job.scale();
    let values = ladder(basis, current, [-2, 4], |it| (it * 1000.0).round() / 1000.0);
    Ok(plan(false, current, values, |scale| set("job.scale", scale)))
}

pub(in crate::plots) fn memory(basis: &Basis) -> Result<Plan, Error> {
    let memory = basis.scenario.cluster.memory.as_ref().expect("the plot's row asks for memory");
    let current = memory.size.0 as f64;
    let mut values = ladder(basis, current, [-4, 3], |it| (it / MEBIBYTE).round() * MEBIBYTE);
    values.retain(|&size| size > memory.reserved.0 as f64);
    Ok(plan(true, current, values, |size| set("cluster.memory.size", size as u64)))
}

/// Values in even ratios over so many doublings of the current one, in rising order.
fn ladder(basis: &Basis, current: f64, [from, to]: [i32; 2], round: fn(f64) -> f64) -> Vec<f64> {
    let steps = if basis.run.is_light() { 8 } else { 3 };
    let value = |step: i32| match step {
        0 => current,
        _ => round(current * libm::exp2(f64::from(step) / f64::from(steps))),
    };
    let mut values: Vec<_> =
        (from * steps..=to * steps).map(value).filter(|&it| it > 0.0).collect();
    values.dedup();
    values
}

fn plan(varies_memory: bool, current: f64, values: Vec<f64>, patch: fn(f64) -> Patch) -> Plan {
    let ends = [values[0] / 1.05, values[values.len() - 1] * 1.05];
    let coarse = |x: f64| [0.25, 1.0, 2.0].contains(&(x / current));
    let point = |x| Point { series: 0, x, coarse: coarse(x), patches: vec![patch(x)] };
    Plan::new(values.into_iter().map(point).collect(), Growth { varies_memory, current, ends })
}

impl Growth {
    fn say(&self, value: f64) -> String {
        match self.varies_memory {
            true => bytes(value),
            false => format!("{}× the data", wording::decimal(value, 2)),
        }
    }

    fn doubling(&self, Results { scenario, samples, .. }: &Results) -> Option<String> {
        let at = |x: f64| samples.iter().find(|sample| (sample.x / x - 1.0).abs() < 0.02);
        let (now, doubled) = (at(self.current)?.own, at(self.current * 2.0)?.own);
        let what = if self.varies_memory { "memory" } else { "data" };
        let (before, after) = (now.ending(scenario), doubled.ending(scenario));
        Some(match end_alike(now, doubled) {
            true => format!("The job {before}, and so it does with twice the {what}."),
            false => format!("The job {before}; with twice the {what} it {after}."),
        })
    }

    /// Marks and tells where each trouble first comes, on the way from easy to hard.
    fn onsets(&self, results: &Results, marks: &mut Vec<Mark>) -> Vec<String> {
        let mut ran = results.samples.to_vec();
        ran.retain(|it| it.own.status != Status::Refused);
        if self.varies_memory {
            ran.reverse();
        }
        let mut sentences = Vec::new();
        for (mark, does, has) in TROUBLES {
            let Some(first) = ran.iter().position(|sample| has(sample.own)) else { continue };
            let (does, x) = (results.dialect.fill(does), ran[first].x);
            let Some(before) = first.checked_sub(1).map(|it| self.say(ran[it].x)) else {
                sentences.push(format!("It {does} even with {}.", self.say(x)));
                continue;
            };
            sentences.push(format!("It first {does} with {}, and not with {before}.", self.say(x)));
            let rule =
                |(label, tone)| Mark::rule(x, tone, Stroke::Dashed, results.dialect.fill(label));
            marks.extend(mark.map(rule));
        }
        if sentences.is_empty() && results.is_complete && results.scenario.cluster.memory.is_some()
        {
            sentences.push("Nothing simulated spills or runs out of room in this range.".into());
        }
        sentences
    }
}

/// Those that the run's ending does not tell.
fn trouble_lines(dialect: Dialect, run: &Measure) -> Vec<String> {
    let troubles = TROUBLES.iter().filter(|(mark, _, has)| mark.is_some() && has(run));
    troubles.map(|trouble| format!("It {}", dialect.fill(trouble.1))).collect()
}

impl Subject for Growth {
    fn figure(&self, results: &Results) -> Figure {
        let Results { runner, scenario, dialect, samples, .. } = *results;
        let (what, column, title, unit) = match self.varies_memory {
            true => ("memory", "memory", "memory per {worker}", Unit::Bytes),
            false => ("data size", "scale", "data, as a multiple", Unit::Times),
        };
        let (x, log) =
            (Axis::logarithmic(dialect.heading(title), unit, self.ends), scenario.provenance());
        let doubt = Doubt::around(samples, |sample, time| {
            let edited = log.and_then(|_| runner.edited(sample.patches).ok())?;
            Likely::of(&edited, edited.cluster.workers, time)
        });
        let mut marks = results.unfinished(samples, &x, "");
        marks.extend(doubt.bands());
        marks.extend(Curve::solid(Tone::Primary).through(samples, |run| run.elapsed));
        let mut sentences = Vec::from_iter(self.doubling(results));
        sentences.extend(self.onsets(results, &mut marks));
        let peak = log.and_then(|log| log.peak_heap).map(|peak| peak.0 as f64);
        if let Some(peak) = peak.filter(|&peak| self.varies_memory && peak > x.from) {
            marks.insert(0, Mark::region(x.from, peak.min(x.to), Tone::Muted, "may fail"));
            sentences.push(format!("Below the recorded peak of {} it may fail.", bytes(peak)));
        }
        let now = samples.iter().find(|it| it.x == self.current).and_then(|it| it.own.elapsed);
        marks.push(curve::current_time(self.current, now));
        let y = results
            .time_axis(samples.iter().map(|it| it.times().top()).fold(doubt.highest(), f64::max));
        let spot = |it: &Sample| {
            results.spot(
                it,
                y.place(it.own.elapsed),
                self.say(it.x),
                &trouble_lines(dialect, it.own),
            )
        };
        let spots = samples.iter().map(spot).collect();
        let mut panels = vec![Panel { y, height: 210.0, marks }];
        let spill = |run: &Measure| run.elapsed.map(|_| run.spill);
        let most_spill = curve::most(samples.iter().map(|it| spill(it.own)));
        if most_spill > 0.0 {
            let marks = Curve::solid(Tone::Overhead).through(samples, spill);
            panels.push(Panel {
                y: Axis::up_to("Spill", Unit::Bytes, most_spill),
                height: 84.0,
                marks,
            });
        }
        let mut list = Listing::of(samples, dialect);
        list.add(column, unit, |it| it.x);
        results.add_outcomes(&mut list);
        list.add("spill", Unit::Bytes, |it| it.own.spill);
        list.add("parts_without_room", Unit::Count, |it| it.own.unfitting_parts);
        let note = match (&scenario.cluster.memory, log) {
            (_, Some(_)) => NO_HEAP_NEED,
            (None, _) => NO_LIMIT,
            _ => "",
        };
        Figure {
            title: format!("{} against {what}", results.time_title()),
            finding: sentences.join(" "),
            note: dialect.fill(note),
            legend: Vec::from_iter(doubt.key()),
            x,
            panels,
            spots,
            table: list.table,
            ..Figure::default()
        }
    }
}
