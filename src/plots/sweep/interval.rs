//! A continuous job's total cost against the interval between its recovery points.

use super::{
    curve::{self, Curve},
    reclaim::Reclaim,
    rows,
    sample::{self, Point, Sample, Spread, Subject},
};
use crate::{
    figure::{Axis, Brief, Figure, Mark, Panel, Scale, Stroke, Tone, Unit},
    run::Run,
    scenario::{Patch, Policy, Scenario, set},
    trial::{Measure, Status},
    units::Time,
    wording::{self, duration},
};

const SECONDS: [u64; 16] =
    [1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21_600, 86_400];
const MOST_RECOVERY_POINTS: u64 = 2000;
/// What one reclaim replays depends on where in an interval it falls, so each interval is run
/// with the reclaims at this many places in it. They are the series after [`AS_WRITTEN`].
const PHASES: u64 = 4;
const AS_WRITTEN: usize = 0;

pub(super) struct Intervals {
    intervals: Vec<Time>,
    current: Option<Time>,
    until: Time,
    /// The place among the changes and the time of each reclaim at a set time.
    reclaims: Vec<(usize, Time)>,
    tried: Option<Reclaim>,
}

/// Worker-seconds, averaged over the phases of one interval.
struct Costs {
    overhead: f64,
    replayed: f64,
    /// Over seeds.
    total: Spread,
}

impl Intervals {
    pub fn new(scenario: &Scenario, run: &Run) -> Self {
        let (job, until) = (&scenario.job, run.summary.end);
        let is_sensible = |interval: &Time| {
            interval.0 * 2 >= job.recovery_cost.unwrap_or_default().0 * 3
                && (3..=MOST_RECOVERY_POINTS).contains(&(until.0 / interval.0))
        };
        let round = SECONDS.into_iter().map(Time::from_whole_seconds).filter(is_sensible);
        let mut intervals: Vec<_> = round.chain(job.recovery_interval).collect();
        intervals.sort_unstable();
        intervals.dedup();
        if intervals.is_empty() {
            intervals.push(until);
        }
        let written = scenario
            .changes
            .iter()
            .enumerate()
            .filter(|(_, change)| change.reclaim.is_some() && change.at < until);
        let reclaims: Vec<_> = written.map(|(place, change)| (place, change.at)).collect();
        let tried =
            (reclaims.is_empty() && !scenario.has_chance()).then(|| Reclaim::tried(scenario, run));
        Self { intervals, current: job.recovery_interval, until, reclaims, tried }
    }

    /// Moves each reclaim to the same phase of the interval in which it falls.
    fn phase_patches(&self, interval: Time, phase: u64) -> Vec<Patch> {
        let moved = |at: Time| {
            let turn = (at.0 / interval.0).min((self.until.0 / interval.0).saturating_sub(2));
            Time(turn * interval.0 + interval.0 * (2 * phase + 1) / (2 * PHASES))
        };
        match &self.tried {
            Some(tried) => tried.patches(Policy::Immediate, moved(tried.first.at)),
            None => self
                .reclaims
                .iter()
                .map(|&(change, at)| set(format!("changes[{change}].at"), moved(at)))
                .collect(),
        }
    }

    fn phases(&self) -> u64 {
        if self.tried.is_some() || !self.reclaims.is_empty() { PHASES } else { 0 }
    }

    /// None until all phases are measured, and where the job as written does not catch up.
    fn costs(&self, written: &Sample, samples: &[Sample]) -> Option<Costs> {
        let is_phase = |sample: &&Sample| {
            sample.x() == written.x() && (sample.point.series != AS_WRITTEN) == (self.phases() > 0)
        };
        let phases: Vec<_> = samples.iter().filter(is_phase).collect();
        let seeds = phases.iter().map(|sample| sample.runs.len()).min()?;
        written.elapsed().filter(|_| phases.len() as u64 >= self.phases())?;
        let mean = |seed: usize, value: fn(&Measure) -> f64| {
            phases
                .iter()
                .map(|sample| &sample.runs[seed])
                .map(|run| run.per_worker(value(run)))
                .sum::<f64>()
                / phases.len() as f64
        };
        let over_seeds = |value| Spread::of((0..seeds).map(|seed| Some(mean(seed, value))));
        Some(Costs {
            overhead: over_seeds(|run| run.overhead).own?,
            replayed: over_seeds(|run| run.lost.iter().sum()).own?,
            total: over_seeds(|run| run.overhead + run.lost.iter().sum::<f64>()),
        })
    }

    fn note(&self) -> String {
        let tried = self.tried.as_ref().map(|tried| {
            format!(
                "This scenario has no reclaim, so this tries taking {} at once. ",
                tried.workers()
            )
        });
        match self.phases() {
            0 => String::new(),
            phases => format!(
                "{}Costs are averaged over {phases} moments of the reclaim within an interval.",
                tried.unwrap_or_default()
            ),
        }
    }

    fn finding(&self, totals: &[[f64; 2]]) -> Option<String> {
        let [interval, least] = *totals.iter().rev().min_by(|a, b| a[1].total_cmp(&b[1]))?;
        let now = totals.iter().find(|total| Some(total[0]) == self.current.map(Time::seconds));
        let against = match now {
            Some(now) if now[0] == interval => ", and is what the job has".into(),
            Some(now) => {
                format!(", against {} at {}", wording::worker_time(now[1]), duration(now[0]))
            }
            None => String::new(),
        };
        Some(format!(
            "A recovery point every {} costs least, {} in all{against}.",
            duration(interval),
            wording::worker_time(least)
        ))
    }
}

impl Subject for Intervals {
    fn points(&self) -> Vec<Point> {
        let mut points = Vec::new();
        for series in 0..=self.phases() {
            for (step, &interval) in self.intervals.iter().enumerate() {
                let mut patches = vec![set("job.recovery_interval", interval)];
                patches.extend(
                    series
                        .checked_sub(1)
                        .into_iter()
                        .flat_map(|phase| self.phase_patches(interval, phase)),
                );
                points.push(Point {
                    series: series as usize,
                    x: interval.seconds(),
                    coarse: step % 4 == 0,
                    patches,
                });
            }
        }
        points
    }

    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure {
        let written = sample::series(samples, AS_WRITTEN);
        let costs: Vec<_> = written.iter().map(|sample| self.costs(sample, samples)).collect();
        let line = |value: fn(&Costs) -> Option<f64>| -> Vec<[f64; 2]> {
            written
                .iter()
                .zip(&costs)
                .filter_map(|(sample, costs)| Some([sample.x(), value(costs.as_ref()?)?]))
                .collect()
        };
        let totals = line(|costs| costs.total.own);
        let ends = [
            self.intervals[0].seconds() / 1.15,
            self.intervals[self.intervals.len() - 1].seconds() * 1.15,
        ];
        let best = totals.iter().copied().rev().min_by(|a, b| a[1].total_cmp(&b[1]));
        let now =
            totals.iter().copied().find(|total| Some(total[0]) == self.current.map(Time::seconds));
        // The arms of the U may leave the panel, so that its floor can be read.
        let highest = curve::most(totals.iter().map(|total| Some(total[1])));
        let cap = best.map(|best| best[1] * 5.0).filter(|&cap| cap > 0.0).unwrap_or(highest);
        let y = Axis::up_to(
            "Pauses and replay",
            Unit::WorkerSeconds,
            curve::most([Some(highest.min(cap)), now.map(|now| now[1])]),
        );

        let mut marks = curve::unfinished(scenario, &written, ends, "");
        marks.push(Mark::line(
            line(|costs| Some(costs.overhead)),
            Tone::Overhead,
            Stroke::Dashed,
            "pauses and restarts",
        ));
        marks.push(Mark::line(
            line(|costs| Some(costs.replayed)),
            Tone::Redone,
            Stroke::Dashed,
            "replay",
        ));
        let spreads = written
            .iter()
            .zip(&costs)
            .filter_map(|(sample, costs)| Some((sample.x(), costs.as_ref()?.total)));
        marks.extend(Curve::solid(Tone::Primary, "total").marks(&spreads.collect::<Vec<_>>()));
        marks.extend(
            best.filter(|&best| Some(best) != now).map(|best| {
                Mark::ring(best, Tone::Primary, &format!("best: {}", duration(best[0])))
            }),
        );
        marks.extend(now.map(|now| Mark::point(now, Tone::Primary, "now")));

        let names = ["overhead", "replayed", "total"];
        let mut table = rows::table(
            &[("interval", Unit::Seconds)],
            &names.map(|name| (name, Unit::ThreadSeconds)),
        );
        let mut spots = Vec::new();
        for (sample, costs) in written.iter().zip(&costs) {
            let parts = costs.as_ref().map_or([None; 3], |costs| {
                [Some(costs.overhead), Some(costs.replayed), costs.total.own]
            });
            let threads = f64::from(sample.own().threads);
            let cells = parts.map(|part| part.map(|time| time * threads).into());
            table.rows.push(rows::row(sample, vec![sample.x().into()], cells.into()));
            let say = |(name, part): (&str, Option<f64>)| {
                Some(format!("{}: {}", wording::capitalized(name), wording::worker_time(part?)))
            };
            let lines: Vec<_> = names.into_iter().zip(parts).filter_map(say).collect();
            let height = parts[2].map_or(y.to / 2.0, |total| total.min(y.to));
            spots.push(rows::spot(
                scenario,
                sample,
                height,
                &format!("Every {}", duration(sample.x())),
                &lines,
            ));
        }
        let never = written.iter().all(|sample| sample.elapsed().is_none()) && !written.is_empty();
        let x = Axis::linear("Interval between recovery points", Unit::Seconds, ends[0], ends[1]);
        Figure {
            title: "Pauses and replay against recovery-point interval".into(),
            finding: if never {
                let is_late = written.iter().any(|sample| sample.status() == Status::Late);
                let status = if is_late { Status::Late } else { Status::Stalled };
                format!("At every interval tried, the job {}.", status.fate(scenario))
            } else {
                self.finding(&totals).unwrap_or_default()
            },
            note: self.note(),
            brief: Some(Brief {
                heights: vec![Brief::HEIGHT],
                note: self.note(),
                ..Brief::default()
            }),
            x: Axis { scale: Scale::Logarithmic, ..x },
            panels: vec![Panel { y, height: 240.0, marks }],
            spots,
            table,
            ..Figure::default()
        }
    }
}
