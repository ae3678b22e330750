//! The spread of time and cost on discounted machines, against the share that is kept on demand.

use super::{
    curve,
    sample::{Options, Point, Sample, Subject},
};
use crate::{
    figure::{
        Axis, Cell, Column, Figure, Key, Mark, Paint, Panel, Spot, Stroke, Table, Tone, Unit,
    },
    run::Run,
    scenario::{Scenario, set},
    trial::odds::{self, Percentiles, Risk},
    wording::{count, duration, number, percent, plural},
};

/// The shares tried are this many equal steps, rounded to whole machines.
const STEPS: u32 = 8;
const BAND: Paint = Paint::faint(Tone::Primary);

pub(super) struct OnDemand {
    machines: u32,
    /// Machines on demand in the scenario as it is.
    current: u32,
    deadline: Option<f64>,
    seeds: u32,
}

/// What the runs at one share came to.
struct Outlook<'a> {
    sample: &'a Sample<'a>,
    risk: Risk,
    /// Runs that met the deadline, or without one that finished.
    met: u32,
    mean_cost: f64,
}

impl Outlook<'_> {
    fn misses(&self) -> f64 {
        (self.risk.seeds as f64 - f64::from(self.met)) / self.risk.seeds as f64
    }
}

impl OnDemand {
    pub fn new(scenario: &Scenario, run: &Run, options: &Options) -> Self {
        Self {
            machines: scenario.cluster.machines().max(1),
            current: scenario.cluster.machines_on_demand(),
            deadline: options.deadline,
            seeds: odds::seeds_for_a_spread(run),
        }
    }

    fn share(&self, machines: u32) -> f64 {
        f64::from(machines) / f64::from(self.machines)
    }

    fn outlook<'a>(&self, sample: &'a Sample<'a>) -> Outlook<'a> {
        let limit = self.deadline.unwrap_or(f64::MAX);
        let met = sample.runs.iter().filter(|run| run.elapsed.is_some_and(|it| it <= limit));
        let costs = sample.runs.iter().map(|run| run.price.unwrap_or(run.worker_seconds));
        Outlook {
            sample,
            risk: Risk::over(&sample.runs),
            met: met.count() as u32,
            mean_cost: costs.sum::<f64>() / sample.runs.len() as f64,
        }
    }

    fn kept(&self, outlook: &Outlook) -> String {
        let kept = (outlook.sample.x() * f64::from(self.machines)).round() as u64;
        format!("{} of {} on demand", count(kept), plural(self.machines.into(), "machine"))
    }

    /// Of the shares that are safe enough, the cheapest, or without rates the least.
    fn choice<'a>(&self, scenario: &Scenario, all: &'a [Outlook]) -> Option<&'a Outlook<'a>> {
        let is_safe = |it: &&Outlook| odds::shows_nine_in_ten(it.met, it.risk.seeds as u32);
        let mut safe = all.iter().filter(is_safe);
        match has_discount(scenario) {
            true => safe.min_by(|one, other| one.mean_cost.total_cmp(&other.mean_cost)),
            false => safe.next(),
        }
    }

    fn advice(&self, scenario: &Scenario, all: &[Outlook], choice: Option<&Outlook>) -> String {
        let goal = if self.deadline.is_some() { "meets it" } else { "finishes" };
        let Some(choice) = choice else {
            return format!("No share on demand {goal} nine times in ten with these workers.");
        };
        let which = if has_discount(scenario) { "cheapest way" } else { "least" };
        let mut words = format!(
            "The {which} that {goal} nine times in ten is {}, for {} on average",
            self.kept(choice),
            crate::dialect::risked_cost(scenario, choice.mean_cost)
        );
        let safest = all.last().filter(|it| it.sample.x() == 1.0 && choice.sample.x() < 1.0);
        if let Some(safest) = safest.filter(|it| has_discount(scenario) && it.mean_cost > 0.0) {
            let saved = percent(1.0 - choice.mean_cost / safest.mean_cost);
            words += &format!(", {saved} less than with all on demand");
        }
        words + "."
    }

    fn table(&self, all: &[Outlook]) -> Table {
        let mut table = Table::new(&[("on_demand", Unit::Share), ("unfinished", Unit::Share)]);
        table.columns.extend(self.deadline.map(|_| Column::new("misses", Unit::Share)));
        let is_priced = all.iter().any(|it| it.sample.own().price.is_some());
        let cost = match is_priced {
            true => ("price", Unit::Money),
            false => ("worker_seconds", Unit::WorkerSeconds),
        };
        for (name, unit) in [("elapsed", Unit::Seconds), cost] {
            table.columns.extend(["p10", "median", "p90", "p98"].map(|part| Column {
                name: format!("{name}_{part}"),
                heading: format!("{} {part}", Column::new(name, unit).heading),
                unit,
            }));
        }
        for it in all {
            let costs = if is_priced { it.risk.price } else { it.risk.worker_seconds };
            let mut row = vec![it.sample.x().into(), it.risk.unfinished.into()];
            row.extend(self.deadline.map(|_| Cell::from(it.misses())));
            row.extend([it.risk.elapsed, costs].iter().flat_map(|it| it.all()).map(Cell::from));
            table.rows.push(row);
        }
        table
    }
}

fn has_discount(scenario: &Scenario) -> bool {
    let discount = scenario.cluster.billing.as_ref().and_then(|billing| billing.discount);
    scenario.cluster.has_rates() && discount.is_some()
}

/// The median in the band of eight runs in ten, under the line of the worst in fifty.
fn fan(title: &str, unit: Unit, spreads: &[(f64, Percentiles)], least_top: Option<f64>) -> Panel {
    let most = curve::most(spreads.iter().flat_map(|it| it.1.all()).chain([least_top]));
    let y = Axis::up_to(title, unit, most);
    let edges = |&(x, it): &(f64, Percentiles)| Some([x, it.p10?, it.p90.unwrap_or(y.to)]);
    let line = |value: fn(Percentiles) -> Option<f64>, stroke| {
        let points = spreads.iter().filter_map(|&(x, it)| Some([x, value(it)?])).collect();
        Mark::line(points, Tone::Primary, stroke, "")
    };
    let marks = vec![
        Mark::Band { points: spreads.iter().filter_map(edges).collect(), paint: BAND },
        line(|it| it.p98, Stroke::Dotted),
        line(|it| it.median, Stroke::Solid),
    ];
    Panel { y, height: 150.0, marks }
}

impl Subject for OnDemand {
    fn points(&self) -> Vec<Point> {
        let steps = (0..=STEPS).map(|step| (step * self.machines).div_ceil(STEPS));
        let point = |kept: u32| Point {
            series: 0,
            x: self.share(kept),
            coarse: true,
            patches: vec![set("cluster.provider.on_demand", self.share(kept))],
        };
        crate::order::set_of(steps.chain([self.current])).into_iter().map(point).collect()
    }

    fn own_seeds(&self) -> Option<u32> {
        Some(self.seeds)
    }

    fn figure(&self, scenario: &Scenario, samples: &[Sample]) -> Figure {
        let all: Vec<_> = samples.iter().map(|sample| self.outlook(sample)).collect();
        let runs = all.iter().map(|it| it.risk.seeds).min().unwrap_or(0);
        let spreads = |of: &dyn Fn(&Risk) -> Percentiles| -> Vec<_> {
            all.iter().map(|it| (it.sample.x(), of(&it.risk))).collect()
        };
        let mut time =
            fan("Elapsed time", Unit::Seconds, &spreads(&|it| it.elapsed), self.deadline);
        let now = self.share(self.current);
        time.marks.push(Mark::rule(now, Tone::Ink, Stroke::Thin, "now"));
        time.marks.extend(self.deadline.map(|deadline| {
            let label = format!("deadline, {}", duration(deadline));
            Mark::line(vec![[0.0, deadline], [1.0, deadline]], Tone::Good, Stroke::Thin, &label)
        }));
        let (title, unit) = match scenario.cluster.has_rates() {
            true => ("Price", Unit::Money),
            false => ("Cost", Unit::WorkerSeconds),
        };
        let cost = fan(title, unit, &spreads(&|it| it.cost(scenario)), None);
        let mut panels = vec![time, Panel { height: 100.0, ..cost }];

        let is_complete = runs == self.seeds as usize;
        let choice = self.choice(scenario, &all).filter(|_| is_complete);
        let fails = if self.deadline.is_some() { "missing the deadline" } else { "not finishing" };
        let worst = curve::most(all.iter().map(|it| Some(it.misses())));
        let is_at_stake = self.deadline.is_some() || worst > 0.0;
        if is_at_stake {
            let points = all.iter().map(|it| [it.sample.x(), it.misses()]).collect();
            let mut marks = vec![
                Mark::line(vec![[0.0, 0.1], [1.0, 0.1]], Tone::Muted, Stroke::Dashed, "one in ten"),
                Mark::line(points, Tone::Failed, Stroke::Solid, ""),
            ];
            let ring = |it: &Outlook| Mark::ring([it.sample.x(), it.misses()], Tone::Good, "keep");
            marks.extend(choice.map(ring));
            let y = Axis::up_to(format!("Chance of {fails}"), Unit::Share, worst.max(0.15));
            panels.push(Panel { y, height: 100.0, marks });
        }

        let mut sentences = Vec::new();
        if let Some(now) = all.iter().find(|it| it.sample.x() == now) {
            sentences.push(now.risk.words(scenario));
            sentences.extend(self.deadline.map(|deadline| {
                format!("{} miss the deadline of {}.", percent(now.misses()), duration(deadline))
            }));
        }
        if is_complete && (is_at_stake || has_discount(scenario)) {
            sentences.push(self.advice(scenario, &all, choice));
        }
        let spot = |it: &Outlook| {
            let mut lines = vec![self.kept(it), it.risk.words(scenario)];
            lines.extend(
                is_at_stake.then(|| format!("Chance of {fails}: {}", percent(it.misses()))),
            );
            let y = it.risk.elapsed.median.unwrap_or(panels[0].y.to);
            Spot::point(0, it.sample.x(), y, lines.join("\n"))
                .adopting(it.sample.point.patches.clone())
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
            x: Axis::linear("Share of the machines kept on demand", Unit::Share, -0.02, 1.02),
            spots: all.iter().map(spot).collect(),
            table: self.table(&all),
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
