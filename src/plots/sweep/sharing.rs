//! A pool as one of its settings is turned, with a series for each job.

use super::{
    Results, Sample, Subject,
    curve::{self, ENDLESS},
    dial::{Dial, YARDSTICK},
    reclaim,
};
use crate::{
    error::quoted,
    figure::{
        Axis, Brief, Cell, Figure, Key, Listing, Mark, Paint, Panel, Spot, Stroke, Table, Tone,
        Unit,
    },
    order,
    scenario::{Patch, Scenario, shares::Series},
    trial::{Measures, Status, verdict::Verdict},
    wording::{self, capitalized, duration},
};

/// One point of the axis, measured.
struct Reading<'a> {
    x: f64,
    patches: &'a [Patch],
    run: &'a Measures,
    verdict: Option<Verdict>,
}

impl Reading<'_> {
    /// The mean of its jobs' times. None if one of them does not finish.
    fn time(&self, series: &Series) -> Option<f64> {
        let times = series.jobs.iter().map(|&job| self.run.jobs.get(job)?.own.time_spent());
        Some(times.sum::<Option<f64>>()? / series.jobs.len().max(1) as f64)
    }

    /// What becomes of them, to follow their name.
    fn ending(&self, series: &Series) -> String {
        match (&series.jobs[..], self.time(series)) {
            ([job], _) => self.run.jobs[*job].ending(),
            (_, Some(time)) => format!("takes {} a job", duration(time)),
            (_, None) => "has a job that does not finish".into(),
        }
    }

    fn late(&self, scenario: &Scenario) -> u64 {
        let jobs = scenario.jobs.iter().zip(&self.run.jobs);
        jobs.filter(|(written, job)| job.is_late(written)).count() as u64
    }
}

struct Drawing<'a> {
    dial: &'a Dial,
    results: &'a Results<'a>,
    readings: Vec<Reading<'a>>,
    series: Vec<(Series<'a>, Tone)>,
}

impl<'a> Drawing<'a> {
    fn of(dial: &'a Dial, results: &'a Results<'a>) -> Self {
        let ran = results.samples.iter().filter(|sample| sample.own.status != Status::Refused);
        let is_never =
            |it: &Sample| if dial.is_of_policies { it.x == 0.0 } else { it.series == YARDSTICK };
        let never = ran.clone().find(|sample| is_never(sample));
        let reading = |it: &Sample<'a>| {
            let verdict = never.filter(|_| !is_never(it)).map(|never| it.all.verdict(never.all));
            Reading { x: it.x, patches: it.patches, run: it.all, verdict }
        };
        let readings: Vec<_> = ran.filter(|it| it.series != YARDSTICK).map(reading).collect();
        let (scenario, mut series) = (results.scenario, Vec::new());
        for (mut one, tone) in scenario.series().into_iter().zip((0..).map(Tone::series)) {
            // A job that failed in its log would hide all the others of its group.
            let finishes =
                |job: usize| readings.iter().any(|it| it.run.jobs[job].own.elapsed.is_some());
            one.jobs.retain(|&job| !scenario.is_crowded() || finishes(job));
            series.extend((!one.jobs.is_empty()).then_some((one, tone)));
        }
        Self { dial, results, readings, series }
    }

    fn time_panel(&self) -> Panel {
        let Self { dial, readings, series, results } = self;
        let times = series.iter().flat_map(|(one, _)| readings.iter().map(move |it| it.time(one)));
        let title = if results.scenario.is_crowded() {
            "Mean time from a job's arrival"
        } else {
            "Time from each job's arrival"
        };
        let y = Axis::up_to(title, Unit::Seconds, curve::most(times) * 1.08);
        let (mut marks, width) = (Vec::new(), 0.8 / series.len() as f64);
        for (place, &(ref one, tone)) in series.iter().enumerate() {
            if dial.is_of_policies {
                marks.extend(readings.iter().flat_map(|it| {
                    let left = it.x - 0.4 + width * place as f64;
                    curve::bar_or_endless([left, left + width * 0.92], it.time(one), y.to, tone)
                }));
                continue;
            }
            for stretch in readings.split(|reading| reading.time(one).is_none()) {
                let points: Vec<_> =
                    stretch.iter().filter_map(|it| Some([it.x, it.time(one)?])).collect();
                marks.push(Mark::line(points.clone(), tone, Stroke::Solid, ""));
                marks.push(Mark::Dots { points, tone });
            }
            let ends =
                curve::stretches(readings.iter().map(|it| (it.x, it.time(one).is_some())), &dial.x);
            let label = format!("{} does not finish", one.label());
            marks.extend(
                ends.iter().filter(|it| !it.2).map(|it| Mark::region(it.0, it.1, tone, &label)),
            );
        }
        marks.extend(dial.current.map(|now| match dial.is_of_policies {
            true => Mark::region(now - 0.47, now + 0.47, Tone::Muted, "now"),
            false => Mark::rule(now, Tone::Muted, Stroke::Dotted, "now"),
        }));
        Panel { y, height: 170.0, marks }
    }

    /// Work destroyed beside the wait saved, or where there is no verdict, beside idle workers.
    fn work_panel(&self, legend: &mut Vec<Key>) -> Panel {
        let Self { dial, readings, .. } = self;
        let amounts = |reading: &Reading| match reading.verdict {
            Some(verdict) => [Some(verdict.work_destroyed.max(0.0)), verdict.wait_saved],
            None if dial.is_judged => [Some(0.0); 2],
            None => [Some(reading.run.whole.lost_worker_seconds()), Some(reading.run.unheld)],
        };
        let (title, names) = match dial.is_judged {
            true => ("Destroyed and saved", ["Work destroyed", "Wait saved"]),
            false => ("Lost and unused", ["Work lost", "Held by no job"]),
        };
        let most = curve::most(readings.iter().flat_map(amounts)).max(1.0);
        let y = Axis::up_to(self.results.work_title(title), Unit::WorkerSeconds, most * 1.15);
        let mut marks = Vec::new();
        let sides = [
            (Paint::ABANDONED, -0.27, Stroke::Solid),
            (Paint::solid(Tone::Starting), 0.01, Stroke::Dashed),
        ];
        for (side, (paint, left, stroke)) in sides.into_iter().enumerate() {
            // An endless wait is as high as the panel.
            let points = readings.iter().map(|it| [it.x, amounts(it)[side].unwrap_or(y.to)]);
            if dial.is_of_policies {
                marks.push(Mark::bars(
                    points.map(|[x, top]| [x + left, x + left + 0.26, 0.0, top]),
                    paint,
                ));
                legend.push(Key::area(names[side], paint));
            } else {
                marks.push(Mark::line(points, Tone::Ink, stroke, ""));
                legend.push(Key::line(names[side], Tone::Ink, stroke));
            }
        }
        let label =
            |it: &Reading| reclaim::verdict_label([it.x, curve::most(amounts(it))], it.verdict);
        marks.extend(readings.iter().filter(|_| dial.is_of_policies).map(label));
        Panel { y, height: 100.0, marks }
    }

    fn spot(&self, (from, to, place): (f64, f64, usize)) -> Spot {
        let (reading @ Reading { x, patches, run, verdict }, dialect) =
            (&self.readings[place], self.results.dialect);
        let mut lines = vec![capitalized(&self.dial.words(*x))];
        for (one, _) in &self.series {
            let lost = one.jobs.iter().map(|&job| run.jobs[job].own.lost_worker_seconds());
            let lost = Some(lost.sum::<f64>()).filter(|&lost| lost > 0.0);
            let lost = lost
                .map(|it| format!(" and loses {}", dialect.worker.time(it)))
                .unwrap_or_default();
            lines.push(format!("{} {}{lost}", one.label(), reading.ending(one)));
        }
        let late = reading.late(self.results.scenario);
        lines.extend((late > 0).then(|| format!("Deadlines missed: {}", wording::count(late))));
        lines.extend(reclaim::lines(dialect, &run.whole, *verdict));
        Spot::over(0, [from, to, 0.0, 0.0], lines.join("\n")).adopting(patches)
    }

    /// A row for each job at each point. The last columns are the whole pool's.
    fn table(&self) -> Table {
        let Self { dial, results, readings, .. } = self;
        let rows = readings.iter().flat_map(|at| {
            at.run.jobs.iter().enumerate().map(move |(place, job)| (at, place, job))
        });
        let rows: Vec<_> = rows.collect();
        let mut list = Listing::of(&rows, results.dialect);
        list.add(dial.column, dial.x.unit, |(at, ..)| match dial.is_of_policies {
            true => Cell::from(dial.value(at.x)),
            false => at.x.into(),
        });
        list.add("job", Unit::Number, |&(_, place, _)| results.scenario.jobs[place].name.as_str());
        list.add("outcome", Unit::Number, |(.., job)| job.own.outcome());
        list.add("elapsed", Unit::Seconds, |(.., job)| job.own.elapsed);
        list.add("behind", Unit::Seconds, |(.., job)| job.own.behind);
        list.add("waited", Unit::Seconds, |(.., job)| job.waited);
        let work = Unit::WorkerSeconds;
        list.add("worker_seconds", work, |(.., job)| job.own.worker_seconds).headed("cost");
        list.add("lost_worker_seconds", work, |(.., job)| job.own.lost_worker_seconds())
            .headed("lost");
        list.add("unheld_worker_seconds", work, |(at, ..)| at.run.unheld).headed("pool unused");
        list.add("owed_wait", Unit::Seconds, |(at, ..)| at.run.whole.owed_wait);
        if dial.is_judged {
            reclaim::add_verdicts(&mut list, |(at, ..)| at.verdict);
        }
        if results.scenario.cluster.has_rates() {
            list.add("price", Unit::Money, |(at, ..)| at.run.whole.price).headed("pool's price");
        }
        list.table
    }

    /// The two points worth setting side by side: today's and the one at which reclaiming gains
    /// most, or else the ends of the axis.
    fn telling_points(&self) -> Option<[&Reading<'a>; 2]> {
        let [first, .., last] = &self.readings[..] else { return None };
        let gain = |it: &Reading| {
            it.verdict.map_or(0.0, |it| it.wait_saved.unwrap_or(ENDLESS) - it.work_destroyed)
        };
        let best = self.readings.iter().rev().max_by(|a, b| gain(a).total_cmp(&gain(b)))?;
        let gentlest = self.readings.iter().min_by(|a, b| {
            a.run.whole.lost_worker_seconds().total_cmp(&b.run.whole.lost_worker_seconds())
        })?;
        let now = self.readings.iter().find(|it| Some(it.x) == self.dial.current).unwrap_or(first);
        let other = [best, gentlest].into_iter().find(|it| it.x != now.x);
        let is_a_delay = self.dial.is_judged && !self.dial.is_of_policies;
        Some(other.filter(|_| is_a_delay).map_or([first, last], |other| [now, other]))
    }

    /// Who gains and who pays from one of those to the other.
    fn effect(&self) -> String {
        let Some([first, last]) = self.telling_points() else { return String::new() };
        let change =
            |one: &Series| last.time(one).unwrap_or(ENDLESS) - first.time(one).unwrap_or(ENDLESS);
        let mut moved: Vec<_> =
            self.series.iter().map(|it| &it.0).filter(|it| change(it) != 0.0).collect();
        order::sort_by_key(&mut moved, |one| order::rising(change(one)));
        if moved.len() > 2 {
            moved.drain(1..moved.len() - 1);
        }
        let (from, to) = (self.dial.words(first.x), self.dial.words(last.x));
        let told = |at: &Reading| {
            let name = |one: &Series| one.name.map_or("the rest".into(), quoted);
            wording::list(&Vec::from_iter(
                moved.iter().map(|it| format!("{} {}", name(it), at.ending(it))),
            ))
        };
        match moved.is_empty() {
            true => format!("Every job takes as long with {to} as with {from}."),
            false => format!("With {from}, {}. With {to}, {}.", told(first), told(last)),
        }
    }

    /// The stretches of the axis over which something holds, in words.
    fn wherever(&self, holds: impl Fn(&Reading) -> bool) -> Vec<String> {
        let dial = self.dial;
        let stretches = self.readings.chunk_by(|a, b| !dial.is_of_policies && holds(a) == holds(b));
        let words = stretches.filter(|stretch| holds(&stretch[0])).map(|stretch| match stretch {
            [first, .., last] => format!("{} to {}", dial.words(first.x), dial.value(last.x)),
            _ if dial.is_of_policies => dial.value(stretch[0].x),
            _ => dial.words(stretch[0].x),
        });
        words.collect()
    }

    fn deadlines(&self) -> String {
        let scenario = self.results.scenario;
        match &self.wherever(|it| it.late(scenario) == 0)[..] {
            _ if scenario.jobs.iter().all(|job| job.deadline.is_none()) => String::new(),
            [] => " Nothing here meets every deadline.".into(),
            met => format!(" Every deadline is met with {}.", wording::list(met)),
        }
    }

    fn soundness(&self) -> String {
        if self.readings.iter().all(|it| it.verdict.is_none_or(|verdict| verdict.sound.is_none())) {
            return String::new();
        }
        match &self.wherever(|reading| reading.verdict.is_some_and(|it| it.is_sound()))[..] {
            [] => " No reclaim here spares more waiting than the work that it destroys.".into(),
            sound => format!(" Reclaiming is sound with {}.", wording::list(sound)),
        }
    }
}

impl Subject for Dial {
    fn figure(&self, results: &Results) -> Figure {
        let (scenario, drawing) = (results.scenario, Drawing::of(self, results));
        let key = |(one, tone): &(Series, Tone)| Key::area(one.label(), Paint::solid(*tone));
        let whose = if scenario.is_crowded() { "group" } else { "job" };
        let mut figure = Figure {
            title: format!("Each {whose}'s time against {}", self.subject),
            finding: drawing.effect() + &drawing.soundness() + &drawing.deadlines(),
            note: self.note.clone(),
            legend: drawing.series.iter().map(key).collect(),
            x: self.x.clone(),
            table: drawing.table(),
            ..Figure::default()
        };
        let jobs = drawing.readings.iter().flat_map(|it| &it.run.jobs);
        if jobs.clone().any(|job| job.own.behind.is_some()) {
            figure.add_note("A continuous job's time is its time spent behind.");
        }
        if scenario.is_crowded() {
            figure.add_note("The table has each job.");
        }
        if scenario.has_chance() {
            figure.add_note("All runs are with the scenario's own seed.");
        }
        if results.samples.iter().any(|sample| sample.own.status == Status::Refused) {
            figure.add_note("Points that go over a limit are left out.");
        }
        figure.brief = Some(Brief::of(&figure));
        if self.is_judged {
            figure.add_note(reclaim::SOUND);
        }
        figure.panels = vec![drawing.time_panel(), drawing.work_panel(&mut figure.legend)];
        let columns = curve::stretches(drawing.readings.iter().map(|it| it.x).zip(0..), &self.x);
        figure.spots =
            Spot::through(&figure.panels, columns.into_iter().map(|it| drawing.spot(it)));
        figure
    }
}
