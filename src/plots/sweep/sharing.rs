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
    scenario::Patch,
    trial::{Measures, Status, verdict::Verdict},
    wording::{self, capitalized},
};

/// As many as there are colours.
const MOST_SERIES: usize = 5;

/// One point of the axis, measured.
struct Reading<'a> {
    x: f64,
    patches: &'a [Patch],
    run: &'a Measures,
    verdict: Option<Verdict>,
}

impl Reading<'_> {
    fn time(&self, job: usize) -> Option<f64> {
        self.run.jobs.get(job)?.own.time_spent()
    }
}

struct Drawing<'a> {
    dial: &'a Dial,
    results: &'a Results<'a>,
    readings: Vec<Reading<'a>>,
    /// Every job in its own colour, or of many those whose time varies most.
    jobs: Vec<(usize, Tone)>,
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
        let range = |&job: &usize| {
            let times = readings.iter().map(|reading| reading.time(job).unwrap_or(ENDLESS));
            curve::most(times.clone()) - times.fold(ENDLESS, f64::min)
        };
        let shown = order::greatest(0..results.scenario.jobs.len(), MOST_SERIES, range);
        Self {
            dial,
            results,
            jobs: shown.into_iter().zip((0..).map(Tone::series)).collect(),
            readings,
        }
    }

    fn name(&self, job: usize) -> &str {
        &self.results.scenario.jobs[job].name
    }

    fn time_panel(&self) -> Panel {
        let Self { dial, readings, jobs, .. } = self;
        let times = jobs.iter().flat_map(|&(job, _)| readings.iter().map(move |it| it.time(job)));
        let y =
            Axis::up_to("Time from each job's arrival", Unit::Seconds, curve::most(times) * 1.08);
        let (mut marks, width) = (Vec::new(), 0.8 / jobs.len() as f64);
        for (place, &(job, tone)) in jobs.iter().enumerate() {
            if dial.is_of_policies {
                marks.extend(readings.iter().flat_map(|it| {
                    let left = it.x - 0.4 + width * place as f64;
                    curve::bar_or_endless([left, left + width * 0.92], it.time(job), y.to, tone)
                }));
                continue;
            }
            for stretch in readings.split(|reading| reading.time(job).is_none()) {
                let points: Vec<_> =
                    stretch.iter().filter_map(|it| Some([it.x, it.time(job)?])).collect();
                marks.push(Mark::line(points.clone(), tone, Stroke::Solid, ""));
                marks.push(Mark::Dots { points, tone });
            }
            let ends =
                curve::stretches(readings.iter().map(|it| (it.x, it.time(job).is_some())), &dial.x);
            let label = format!("{} does not finish", self.name(job));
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
        let (Reading { x, patches, run, verdict }, dialect) =
            (&self.readings[place], self.results.dialect);
        let mut lines = vec![capitalized(&self.dial.words(*x))];
        for &(job, _) in &self.jobs {
            let lost = Some(run.jobs[job].own.lost_worker_seconds()).filter(|&lost| lost > 0.0);
            let lost = lost
                .map(|it| format!(" and loses {}", dialect.worker.time(it)))
                .unwrap_or_default();
            lines.push(format!("{} {}{lost}", self.name(job), run.jobs[job].ending()));
        }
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
        list.add("job", Unit::Number, |&(_, place, _)| self.name(place));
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

    /// Who gains and who pays from one end of the axis to the other.
    fn effect(&self) -> String {
        let [first, .., last] = &self.readings[..] else { return String::new() };
        let change =
            |job: usize| last.time(job).unwrap_or(ENDLESS) - first.time(job).unwrap_or(ENDLESS);
        let mut jobs: Vec<_> =
            (0..first.run.jobs.len()).filter(|&job| change(job) != 0.0).collect();
        order::sort_by_key(&mut jobs, |&job| order::rising(change(job)));
        if jobs.len() > 2 {
            jobs.drain(1..jobs.len() - 1);
        }
        let (from, to) = (self.dial.words(first.x), self.dial.words(last.x));
        let told = |at: &Reading| {
            let of_job =
                |&job: &usize| format!("{} {}", quoted(self.name(job)), at.run.jobs[job].ending());
            wording::list(&jobs.iter().map(of_job).collect::<Vec<_>>())
        };
        match jobs.is_empty() {
            true => format!("Every job takes as long with {to} as with {from}."),
            false => format!("With {from}, {}. With {to}, {}.", told(first), told(last)),
        }
    }

    fn soundness(&self) -> String {
        let Self { dial, readings, .. } = self;
        if readings.iter().all(|it| it.verdict.is_none_or(|verdict| verdict.sound.is_none())) {
            return String::new();
        }
        let is_sound = |reading: &Reading| reading.verdict.is_some_and(|it| it.is_sound());
        let stretches =
            readings.chunk_by(|a, b| !dial.is_of_policies && is_sound(a) == is_sound(b));
        let words =
            stretches.filter(|stretch| is_sound(&stretch[0])).map(|stretch| match stretch {
                [first, .., last] => format!("{} to {}", dial.words(first.x), dial.value(last.x)),
                _ if dial.is_of_policies => dial.value(stretch[0].x),
                _ => dial.words(stretch[0].x),
            });
        match &words.collect::<Vec<_>>()[..] {
            [] => " No reclaim here spares more waiting than the work that it destroys.".into(),
            sound => format!(" Reclaiming is sound with {}.", wording::list(sound)),
        }
    }
}

impl Subject for Dial {
    fn figure(&self, results: &Results) -> Figure {
        let (scenario, drawing) = (results.scenario, Drawing::of(self, results));
        let key = |&(job, tone): &(usize, Tone)| Key::area(drawing.name(job), Paint::solid(tone));
        let mut figure = Figure {
            title: format!("Each job's time against {}", self.subject),
            finding: drawing.effect() + &drawing.soundness(),
            note: self.note.clone(),
            legend: drawing.jobs.iter().map(key).collect(),
            x: self.x.clone(),
            table: drawing.table(),
            ..Figure::default()
        };
        let jobs = drawing.readings.iter().flat_map(|it| &it.run.jobs);
        if jobs.clone().any(|job| job.own.behind.is_some()) {
            figure.add_note("A continuous job's time is its time spent behind.");
        }
        if scenario.jobs.len() > MOST_SERIES {
            figure.add_note("These are the five jobs whose time varies most; the table has all.");
        }
        if scenario.has_chance() {
            figure.add_note("All runs are with the scenario's own seed.");
        }
        if results.samples.iter().any(|sample| sample.own.status == Status::Refused) {
            figure.add_note("Points that go over a limit are left out.");
        }
        figure.brief = Some(Brief::of(&figure, "work lost"));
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
