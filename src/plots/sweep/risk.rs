//! The spread of time and cost on discounted machines, against the share that is kept on demand.

use super::{Basis, Plan, Point, Results, Sample, Subject, curve};
use crate::{
    dialect::risked_cost,
    error::Error,
    figure::{Axis, Figure, Key, Listing, Mark, Paint, Panel, Spot, Stroke, Table, Tone, Unit},
    order,
    scenario::{Scenario, set},
    trial::{
        Measure, Risk,
        odds::{self, Percentiles},
    },
    wording::{count, duration, number, percent, plural},
};

/// The shares tried are this many equal steps, rounded to whole machines.
const STEPS: u32 = 8;
const BAND: Paint = Paint::faint(Tone::Primary);

struct OnDemand {
    machines: u32,
    /// The share in the scenario as it is.
    current: f64,
    deadline: Option<f64>,
    seeds: u32,
}

/// What the runs at one share came to.
struct Outlook<'a> {
    sample: Sample<'a>,
    risk: Risk,
    /// Runs that met the deadline, or without one that finished, and the share that did not.
    met: u32,
    misses: f64,
    mean_cost: f64,
}

pub(in crate::plots) fn plan(basis: &Basis) -> Result<Plan, Error> {
    let cluster = &basis.scenario.cluster;
    let (machines, current) = (cluster.machines().max(1), cluster.machines_on_demand());
    let share = |kept: u32| f64::from(kept) / f64::from(machines);
    let steps = (0..=STEPS).map(|step| (step * machines).div_ceil(STEPS));
    let point = |x| Point {
        series: 0,
        x,
        coarse: true,
        patches: vec![set("cluster.provider.on_demand", x)],
    };
    let points = order::set_of(steps.chain([current])).into_iter().map(share).map(point).collect();
    let (deadline, seeds) =
        (basis.options.deadline, odds::seeds_for_a_spread(basis.scenario, basis.run));
    let subject = OnDemand { machines, current: share(current), deadline, seeds };
    Ok(Plan { own_seeds: Some(seeds), ..Plan::new(points, subject) })
}

impl OnDemand {
    fn outlook<'a>(&self, sample: Sample<'a>) -> Outlook<'a> {
        let meets =
            |run: &&Measure| self.deadline.map_or(run.elapsed.is_some(), |it| run.meets(it));
        let (met, runs) =
            (sample.runs.iter().filter(meets).count() as u32, sample.runs.len() as f64);
        let cost: f64 = sample.runs.iter().map(|run| run.price.unwrap_or(run.worker_seconds)).sum();
        let misses = (runs - f64::from(met)) / runs;
        Outlook { sample, risk: Risk::over(sample.runs), met, misses, mean_cost: cost / runs }
    }

    fn kept(&self, outlook: &Outlook) -> String {
        let kept = (outlook.sample.x * f64::from(self.machines)).round() as u64;
        format!("{} of {} on demand", count(kept), plural(self.machines.into(), "machine"))
    }

    fn advice(&self, results: &Results, all: &[Outlook]) -> String {
        let (scenario, worker) = (results.scenario, results.dialect.worker);
        let goal = if self.deadline.is_some() { "meets it" } else { "finishes" };
        let Some(choice) = choice(scenario, all) else {
            return format!("No share on demand {goal} nine times in ten with these {worker}s.");
        };
        let which = if has_discount(scenario) { "cheapest way" } else { "least" };
        let safest = all.last().filter(|it| it.sample.x == 1.0 && choice.sample.x < 1.0);
        let saving = safest.filter(|it| has_discount(scenario) && it.mean_cost > 0.0).map(|it| {
            format!(
                ", {} less than with all on demand",
                percent(1.0 - choice.mean_cost / it.mean_cost)
            )
        });
        format!(
            "The {which} that {goal} nine times in ten is {}, for {} on average{}.",
            self.kept(choice),
            risked_cost(scenario, choice.mean_cost),
            saving.unwrap_or_default()
        )
    }

    fn table(&self, results: &Results, all: &[Outlook]) -> Table {
        let mut list = Listing::of(all, results.dialect);
        list.add("on_demand", Unit::Share, |it| it.sample.x);
        list.add("unfinished", Unit::Share, |it| it.risk.unfinished);
        if self.deadline.is_some() {
            list.add("misses", Unit::Share, |it| it.misses);
        }
        let parts = ["p10", "median", "p90", "p98"].into_iter().enumerate();
        for (at, part) in parts.clone() {
            list.add(&format!("elapsed_{part}"), Unit::Seconds, |it| it.risk.elapsed.all()[at]);
        }
        let (name, heading, unit) = match results.scenario.cluster.has_rates() {
            true => ("price", "Price", Unit::Money),
            false => ("worker_seconds", "Cost", Unit::WorkerSeconds),
        };
        for (at, part) in parts {
            list.add(&format!("{name}_{part}"), unit, |it| {
                it.risk.cost(results.scenario).all()[at]
            })
            .set_heading(Some(format!("{heading} {part}")));
        }
        list.table
    }
}

fn has_discount(scenario: &Scenario) -> bool {
    let discount = scenario.cluster.billing.as_ref().and_then(|billing| billing.discount);
    scenario.cluster.has_rates() && discount.is_some()
}

/// Of the shares that are safe enough, the cheapest, or without rates the least.
fn choice<'a>(scenario: &Scenario, all: &'a [Outlook]) -> Option<&'a Outlook<'a>> {
    let mut safe = all.iter().filter(|it| odds::shows_nine_in_ten(it.met, it.risk.seeds as u32));
    match has_discount(scenario) {
        true => safe.min_by(|one, other| one.mean_cost.total_cmp(&other.mean_cost)),
        false => safe.next(),
    }
}

/// The median in the band of eight runs in ten, under the line of the worst in fifty.
fn fan(
    all: &[Outlook],
    of: &dyn Fn(&Risk) -> Percentiles,
    axis: &dyn Fn(f64) -> Axis,
    height: f64,
) -> Panel {
    let spreads = || all.iter().map(|it| (it.sample.x, of(&it.risk)));
    let y = axis(curve::most(spreads().flat_map(|it| it.1.all())));
    let edges = spreads().filter_map(|(x, it)| Some([x, it.p10?, it.p90.unwrap_or(y.to)]));
    let line = |value: fn(Percentiles) -> Option<f64>, stroke| {
        Mark::line(spreads().filter_map(|(x, it)| Some([x, value(it)?])), Tone::Primary, stroke, "")
    };
    let band = Mark::Band { points: edges.collect(), paint: BAND };
    let marks = vec![band, line(|it| it.p98, Stroke::Dotted), line(|it| it.median, Stroke::Solid)];
    Panel { y, height, marks }
}

impl Subject for OnDemand {
    fn figure(&self, results: &Results) -> Figure {
        let scenario = results.scenario;
        let all: Vec<_> = results.samples.iter().map(|&sample| self.outlook(sample)).collect();
        let x = Axis::linear("Share of the machines kept on demand", Unit::Share, -0.02, 1.02);
        let time_axis = |most: f64| results.time_axis(most.max(self.deadline.unwrap_or(0.0)));
        let mut time = fan(&all, &|it| it.elapsed, &time_axis, 150.0);
        time.marks.push(curve::current(self.current, None, "now"));
        time.marks.extend(self.deadline.map(|deadline| curve::deadline(&x, deadline)));
        let (title, unit) = results.cost_axis();
        let cost =
            fan(&all, &|it| it.cost(scenario), &|most| Axis::up_to(&title, unit, most), 100.0);
        let mut panels = vec![time, cost];

        let runs = all.iter().map(|it| it.risk.seeds).min().unwrap_or(0);
        let is_complete = runs == self.seeds as usize;
        let fails = if self.deadline.is_some() { "missing the deadline" } else { "not finishing" };
        let worst = curve::most(all.iter().map(|it| it.misses));
        let is_at_stake = self.deadline.is_some() || worst > 0.0;
        if is_at_stake {
            let point = |it: &Outlook| [it.sample.x, it.misses];
            let mut marks = vec![
                Mark::level(&x, 0.1, Tone::Muted, Stroke::Dashed, "one in ten"),
                Mark::line(all.iter().map(point), Tone::Failed, Stroke::Solid, ""),
            ];
            let choice = choice(scenario, &all).filter(|_| is_complete);
            marks.extend(choice.map(|it| Mark::ring(point(it), Tone::Good, "keep")));
            let y = Axis::up_to(format!("Chance of {fails}"), Unit::Share, worst.max(0.15));
            panels.push(Panel { y, height: 100.0, marks });
        }

        let mut sentences = Vec::new();
        if let Some(now) = all.iter().find(|it| it.sample.x == self.current) {
            sentences.push(now.risk.words(scenario));
            sentences.extend(self.deadline.map(|deadline| {
                format!("{} miss the deadline of {}.", percent(now.misses), duration(deadline))
            }));
        }
        if is_complete && (is_at_stake || has_discount(scenario)) {
            sentences.push(self.advice(results, &all));
        }
        let spot = |it: &Outlook| {
            let mut lines = vec![self.kept(it), it.risk.words(scenario)];
            lines.extend(is_at_stake.then(|| format!("Chance of {fails}: {}", percent(it.misses))));
            let y = panels[0].y.place(it.risk.elapsed.median);
            Spot::point(0, it.sample.x, y, lines.join("\n")).adopting(it.sample.patches)
        };
        let rate = scenario.cluster.provider.as_ref().map_or(0.0, |provider| provider.rate);
        let mut figure = Figure {
            title: "The risk of discounted machines".into(),
            finding: sentences.join(" "),
            note: format!(
                "Each share is run {} times, with machines taken at a rate of {} an hour each. They \
                 are taken independently, and a real provider may take many at once.",
                count(runs as u64),
                number(rate),
            ),
            legend: vec![
                Key::line("Median", Tone::Primary, Stroke::Solid),
                Key::area("Eight runs in ten", BAND),
                Key::line("Worst in fifty", Tone::Primary, Stroke::Dotted),
            ],
            x,
            spots: all.iter().map(spot).collect(),
            table: self.table(results, &all),
            panels,
            ..Figure::default()
        };
        if scenario.provenance().is_some() {
            figure.add_note(
                "The spread is that of the reclaims, without the prediction's own error.",
            );
        }
        figure
    }
}
