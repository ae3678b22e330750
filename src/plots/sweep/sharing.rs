//! A pool under other policies, grace periods, patience, shares and sizes, with a series for each
//! job.

mod dial;

use dial::Dial;

use super::{
    curve, reclaim,
    sample::{Options, Point, Sample, Subject},
};
use crate::{
    error::{Error, quoted},
    figure::{
        Anchor, Axis, Brief, Figure, Key, Mark, Paint, Panel, Spot, Stroke, Table, Tone, Unit,
    },
    order,
    plots::Kind,
    run::Run,
    scenario::{Policy, Scenario, set},
    trial::{JobMeasure, Measures, measure::Status, verdict::Verdict},
    wording::{self, worker_time},
};

/// As many as there are colours.
const MOST_SERIES: usize = 5;
/// The series of the run in which nothing is reclaimed, where it is only there to judge by.
const YARDSTICK: usize = 1;
const DESTROYED: Paint = Paint::ABANDONED;
const SAVED: Paint = Paint::solid(Tone::Starting);

pub(super) struct Sharing(Dial);

/// One point of the axis, measured.
struct Reading<'a> {
    point: &'a Point,
    run: &'a Measures,
    verdict: Option<Verdict>,
}

impl Reading<'_> {
    fn time(&self, job: usize) -> Option<f64> {
        self.run.jobs.get(job)?.own.time_spent()
    }
}

impl Sharing {
    pub fn new(
        scenario: &Scenario,
        run: &Run,
        twin: &crate::trial::Twin,
        kind: Kind,
        options: &Options,
    ) -> Result<Self, Error> {
        Dial::new(scenario, run, twin, kind, options).map(Self)
    }

    fn time_panel(
        &self,
        scenario: &Scenario,
        readings: &[Reading],
        jobs: &[(usize, Tone)],
    ) -> Panel {
        let times = jobs.iter().flat_map(|&(job, _)| readings.iter().map(move |it| it.time(job)));
        let y =
            Axis::up_to("Time from each job's arrival", Unit::Seconds, curve::most(times) * 1.08);
        let mut marks = Vec::new();
        for (place, &(job, tone)) in jobs.iter().enumerate() {
            if self.0.kind == Kind::Policy {
                let width = 0.8 / jobs.len() as f64;
                for reading in readings {
                    let left = reading.point.x - 0.4 + width * place as f64;
                    let (top, paint) = match reading.time(job) {
                        Some(time) => (time, Paint::solid(tone)),
                        None => (y.to, Paint::faint(tone)),
                    };
                    marks.push(Mark::bar([left, left + width * 0.92, 0.0, top], paint));
                    if reading.time(job).is_none() {
                        marks.push(Mark::label(
                            [left + width * 0.46, top * 0.8],
                            tone,
                            Anchor::Above,
                            "∞",
                        ));
                    }
                }
                continue;
            }
            for stretch in readings.split(|reading| reading.time(job).is_none()) {
                let points: Vec<_> =
                    stretch.iter().filter_map(|it| Some([it.point.x, it.time(job)?])).collect();
                marks.push(Mark::line(points.clone(), tone, Stroke::Solid, ""));
                marks.push(Mark::Dots { points, tone });
            }
            let ends: Vec<_> =
                readings.iter().map(|it| (it.point.x, it.time(job).is_none())).collect();
            let label = format!("{} does not finish", scenario.jobs[job].name);
            let unfinished = curve::stretches(&ends, [self.0.axis.from, self.0.axis.to]);
            marks.extend(
                unfinished
                    .iter()
                    .filter(|it| it.2)
                    .map(|it| Mark::region(it.0, it.1, tone, &label)),
            );
        }
        marks.extend(self.0.current.map(|now| match self.0.kind {
            Kind::Policy => Mark::region(now - 0.47, now + 0.47, Tone::Muted, "now"),
            _ => Mark::rule(now, Tone::Muted, Stroke::Dotted, "now"),
        }));
        Panel { y, height: 170.0, marks }
    }

    /// Work destroyed beside the wait saved, or where there is no verdict, beside idle workers.
    fn work_panel(&self, readings: &[Reading], legend: &mut Vec<Key>) -> Panel {
        let is_judged = self.0.is_judged();
        let amounts = |reading: &Reading| match reading.verdict {
            Some(verdict) => [Some(verdict.work_destroyed.max(0.0)), verdict.wait_saved],
            None if is_judged => [Some(0.0); 2],
            None => [Some(reading.run.whole.lost_worker_seconds()), Some(reading.run.unheld)],
        };
        let names = if is_judged {
            ["Work destroyed", "Wait saved"]
        } else {
            ["Work lost", "Held by no job"]
        };
        let title = if is_judged { "Destroyed and saved" } else { "Lost and unused" };
        let y = Axis::up_to(
            title,
            Unit::WorkerSeconds,
            curve::most(readings.iter().flat_map(amounts)).max(1.0) * 1.15,
        );
        let mut marks = Vec::new();
        for (side, paint) in [DESTROYED, SAVED].into_iter().enumerate() {
            // An endless wait is as high as the panel.
            let points = readings.iter().map(|it| [it.point.x, amounts(it)[side].unwrap_or(y.to)]);
            if self.0.kind == Kind::Policy {
                let left = [-0.27, 0.01][side];
                let areas = points.map(|[x, top]| [x + left, x + left + 0.26, 0.0, top]).collect();
                marks.push(Mark::Bars { areas, paint, apart: false });
                legend.push(Key::area(names[side], paint));
            } else {
                let stroke = [Stroke::Solid, Stroke::Dashed][side];
                marks.push(Mark::line(points.collect(), Tone::Ink, stroke, ""));
                legend.push(Key::line(names[side], Tone::Ink, stroke));
            }
        }
        for reading in readings.iter().filter(|_| self.0.kind == Kind::Policy) {
            let (word, tone) = match reading.verdict {
                None => ("yardstick", Tone::Muted),
                Some(verdict) => {
                    let tones = |sound| if sound { Tone::Good } else { Tone::Failed };
                    (reclaim::verdict_word(&verdict), verdict.sound.map_or(Tone::Muted, tones))
                }
            };
            let top = curve::most(amounts(reading));
            marks.push(Mark::label([reading.point.x, top], tone, Anchor::Above, word));
        }
        Panel { y, height: 100.0, marks }
    }

    fn spots(
        &self,
        scenario: &Scenario,
        readings: &[Reading],
        jobs: &[(usize, Tone)],
        panels: &[Panel],
    ) -> Vec<Spot> {
        let places: Vec<_> =
            readings.iter().enumerate().map(|(place, it)| (it.point.x, place)).collect();
        let mut spots = Vec::new();
        for (from, to, place) in curve::stretches(&places, [self.0.axis.from, self.0.axis.to]) {
            let Reading { point, run, verdict } = readings[place];
            let mut lines = vec![wording::capitalized(&self.0.words(point.x))];
            lines.extend(jobs.iter().map(|&(job, _)| {
                let lost = Some(run.jobs[job].own.lost_worker_seconds()).filter(|&lost| lost > 0.0);
                let lost = lost.map(|lost| format!(" and loses {}", worker_time(lost)));
                format!(
                    "{} {}{}",
                    scenario.jobs[job].name,
                    run.jobs[job].ending(),
                    lost.unwrap_or_default()
                )
            }));
            lines.extend(reclaim::verdict_lines(&run.whole, verdict));
            for (panel, Panel { y, .. }) in panels.iter().enumerate() {
                let spot = Spot::over(panel, [from, to, 0.0, y.to], lines.join("\n"));
                spots.push(spot.adopting(point.patches.clone()));
            }
        }
        order::sort_by_key(&mut spots, |spot| spot.panel as u64);
        spots
    }

    /// A row for each job at each point. The last columns are the whole pool's.
    fn table(&self, scenario: &Scenario, readings: &[Reading]) -> Table {
        let own = [
            self.0.column(),
            ("job", Unit::Number),
            ("outcome", Unit::Number),
            ("elapsed", Unit::Seconds),
            ("behind", Unit::Seconds),
            ("waited", Unit::Seconds),
            ("worker_seconds", Unit::WorkerSeconds),
            ("lost_worker_seconds", Unit::WorkerSeconds),
            ("unheld_worker_seconds", Unit::WorkerSeconds),
        ];
        let judged = if self.0.is_judged() { reclaim::VERDICT_COLUMNS.len() } else { 1 };
        let mut table = Table::new(&[&own, &reclaim::VERDICT_COLUMNS[..judged]].concat());
        (table.columns[7].heading, table.columns[8].heading) =
            ("Lost".into(), "Pool unused".into());
        for Reading { point, run, verdict } in readings {
            for (written, job) in scenario.jobs.iter().zip(&run.jobs) {
                let mut row = vec![
                    self.0.cell(point.x),
                    written.name.as_str().into(),
                    job.own.status.name().into(),
                    job.own.elapsed.into(),
                    job.own.behind.into(),
                    job.waited.into(),
                    job.own.worker_seconds.into(),
                    job.own.lost_worker_seconds().into(),
                    run.unheld.into(),
                ];
                row.extend(reclaim::verdict_cells(&run.whole, *verdict).into_iter().take(judged));
                table.rows.push(row);
            }
        }
        table
    }

    /// Who gains and who pays from one end of the axis to the other, and where reclaiming is sound.
    fn finding(&self, scenario: &Scenario, readings: &[Reading]) -> String {
        let [first, .., last] = readings else { return String::new() };
        let change = |job: usize| match (first.time(job), last.time(job)) {
            (Some(before), Some(after)) => after - before,
            (before, after) => {
                f64::from(i8::from(before.is_some()) - i8::from(after.is_some())) * 1e18
            }
        };
        let mut jobs: Vec<_> = (0..scenario.jobs.len()).filter(|&job| change(job) != 0.0).collect();
        order::sort_by_key(&mut jobs, |&job| order::rising(change(job)));
        if jobs.len() > 2 {
            jobs.drain(1..jobs.len() - 1);
        }
        let (from, to) = (self.0.words(first.point.x), self.0.words(last.point.x));
        let told = |reading: &Reading| {
            let of_job = |&job: &usize| {
                format!("{} {}", quoted(&scenario.jobs[job].name), reading.run.jobs[job].ending())
            };
            wording::list(&jobs.iter().map(of_job).collect::<Vec<_>>())
        };
        let effect = match jobs.is_empty() {
            true => format!("Every job takes as long with {to} as with {from}."),
            false => format!("With {from}, {}. With {to}, {}.", told(first), told(last)),
        };
        effect + &self.soundness(readings)
    }

    fn soundness(&self, readings: &[Reading]) -> String {
        let is_sound = |reading: &Reading| reading.verdict.is_some_and(|it| it.is_sound());
        if readings.iter().all(|it| it.verdict.is_none_or(|verdict| verdict.sound.is_none())) {
            return String::new();
        }
        let is_one_stretch = |one: &Reading, next: &Reading| {
            self.0.kind != Kind::Policy && is_sound(one) == is_sound(next)
        };
        let stretches = readings.chunk_by(is_one_stretch).filter(|stretch| is_sound(&stretch[0]));
        let words = stretches.map(|stretch| match stretch {
            [first, .., last] => {
                format!("{} to {}", self.0.words(first.point.x), self.0.value(last.point.x))
            }
            _ if self.0.kind == Kind::Policy => self.0.value(stretch[0].point.x),
            _ => self.0.words(stretch[0].point.x),
        });
        match words.collect::<Vec<_>>() {
            sound if sound.is_empty() => {
                " No reclaim here spares more waiting than the work that it destroys.".into()
            }
            sound => format!(" Reclaiming is sound with {}.", wording::list(&sound)),
        }
    }
}

/// Every job in its own colour, or of many those whose time varies most.
fn series(jobs: usize, readings: &[Reading]) -> Vec<(usize, Tone)> {
    let range = |&job: &usize| {
        let times = readings.iter().map(|reading| reading.time(job).unwrap_or(1e18));
        order::falling(times.clone().fold(0.0, f64::max) - times.fold(1e18, f64::min))
    };
    let mut shown: Vec<_> = (0..jobs).collect();
    if jobs > MOST_SERIES {
        order::sort_by_key(&mut shown, range);
    }
    shown.into_iter().zip((0..MOST_SERIES).map(Tone::series)).collect()
}

impl Subject for Sharing {
    fn points(&self) -> Vec<Point> {
        let mut points = self.0.points();
        if self.0.is_judged() && self.0.kind != Kind::Policy {
            let patches = vec![set("share.policy", Policy::Never)];
            points.push(Point { series: YARDSTICK, x: 0.0, coarse: true, patches });
        }
        points
    }

    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure {
        let ran = || samples.iter().filter(|sample| sample.status() != Status::Refused);
        let is_never = |sample: &Sample| match self.0.kind {
            Kind::Policy => sample.x() == 0.0,
            _ => sample.point.series == YARDSTICK,
        };
        let never = ran().find(|sample| is_never(sample));
        let readings =
            ran().filter(|sample| sample.point.series != YARDSTICK).map(|sample| Reading {
                point: sample.point,
                run: sample.whole,
                verdict: never
                    .filter(|_| !is_never(sample))
                    .map(|never| sample.whole.verdict(never.whole)),
            });
        let readings: Vec<_> = readings.collect();
        let jobs = series(scenario.jobs.len(), &readings);
        let key =
            |&(job, tone): &(usize, Tone)| Key::area(&scenario.jobs[job].name, Paint::solid(tone));
        let mut legend: Vec<_> = jobs.iter().map(key).collect();
        let (heights, more) = (vec![Brief::HEIGHT], "work lost".into());
        let mut brief = Brief { heights, legend: legend.clone(), note: self.0.note.clone(), more };
        let panels = vec![
            self.time_panel(scenario, &readings, &jobs),
            self.work_panel(&readings, &mut legend),
        ];
        let is_continuous = |job: &JobMeasure| job.own.behind.is_some();
        let notes = [
            (
                readings.iter().any(|it| it.run.jobs.iter().any(is_continuous)),
                "A continuous job's time is its time spent behind.",
            ),
            (
                scenario.jobs.len() > MOST_SERIES,
                "These are the five jobs whose time varies most; the table has all.",
            ),
            (scenario.has_chance(), "All runs are with the scenario's own seed."),
            (ran().count() < samples.len(), "Points that go over a limit are left out."),
        ];
        for (_, sentence) in notes.into_iter().filter(|(applies, _)| *applies) {
            brief.note = format!("{} {sentence}", brief.note).trim().into();
        }
        let mut figure = Figure {
            title: format!("Each job's time against {}", self.0.subject),
            finding: self.finding(scenario, &readings),
            note: brief.note.clone(),
            legend,
            x: self.0.axis.clone(),
            spots: self.spots(scenario, &readings, &jobs, &panels),
            panels,
            table: self.table(scenario, &readings),
            brief: Some(brief),
            ..Figure::default()
        };
        if self.0.is_judged() {
            figure.add_note(reclaim::SOUND);
        }
        figure
    }
}
