//! Predictions beside real runs, and the rows of docs/accuracy.md that they make.

use super::*;
use crate::{
    order,
    trial::{Likely, Runner},
};

/// The likely range is meant to hold this share of real runs.
pub(super) const COVERAGE: f64 = 0.8;

pub(super) struct Prediction {
    pub job: String,
    /// Not looked at while the mechanisms were chosen.
    pub held_out: bool,
    pub error: f64,
    /// How many times as wide its range had to be to hold the real time.
    needed: f64,
    high_over_low: f64,
    /// The errors of simple methods.
    simple: Vec<(&'static str, f64)>,
}

pub(super) fn configured(scenario: &Scenario, settings: &[String]) -> Scenario {
    let settings: Vec<_> = settings.iter().map(String::as_str).collect();
    Runner::of(scenario)
        .edited(&crate::dialect::configure(scenario, &settings).unwrap().patches)
        .unwrap()
}

impl Prediction {
    /// `simple` has the guesses of simple methods.
    pub fn of(
        job: &str,
        held_out: bool,
        what_if: &Scenario,
        real: f64,
        simple: &[(&'static str, f64)],
    ) -> Self {
        let ours = elapsed(what_if);
        let Likely { low, high, .. } = Likely::of(what_if, what_if.cluster.workers, ours).unwrap();
        let high = high.unwrap_or(ours);
        let needed = (real / ours).ln() / (if real < ours { low } else { high } / ours).ln();
        println!(
            "  {job}: {ours:.1} s ({low:.1} to {high:.1}) for {real:.1} s, {:+.0}%",
            100.0 * (ours / real - 1.0)
        );
        let simple = simple.iter().map(|&(name, guess)| (name, error(guess, real))).collect();
        Self {
            job: job.into(),
            held_out,
            error: error(ours, real),
            needed,
            high_over_low: high / low,
            simple,
        }
    }
}

pub(super) struct Score {
    pub mean: f64,
    /// The share that the range holds, and that it holds where its width is set without their job.
    pub held: f64,
    pub held_if_left_out: f64,
}

impl Score {
    /// A width set on a handful of jobs is itself uncertain, so less is asked of the job left out.
    pub fn has_a_range_that_holds(&self) -> bool {
        self.held >= COVERAGE && self.held_if_left_out >= 0.65
    }
}

pub(super) const HEADINGS: &str = "| Prediction | Count | Mean error | Median | Worst | Simple methods | In range | Left out | High ÷ low | Width needed |";

/// The least multiple of today's width that holds enough of them.
fn width_needed<'a>(made: impl Iterator<Item = &'a &'a Prediction>) -> Option<f64> {
    let mut needed: Vec<f64> = made.map(|it| it.needed).collect();
    needed.sort_by(f64::total_cmp);
    needed.get(((needed.len() as f64 * COVERAGE).ceil() as usize).checked_sub(1)?).copied()
}

/// Prints a row for them all, and one for those held out.
pub(super) fn score(title: &str, made: &[Prediction]) -> Score {
    let score = row(title, &Vec::from_iter(made));
    let held_out: Vec<_> = made.iter().filter(|it| it.held_out).collect();
    if !held_out.is_empty() {
        row("  held out", &held_out);
    }
    score
}

fn row(title: &str, made: &[&Prediction]) -> Score {
    let (errors, count) = (|| made.iter().map(|it| it.error), made.len());
    let simple = made[0].simple.iter().enumerate().map(|(method, (name, _))| {
        format!("{name} {:.0}%", mean(made.iter().map(|it| it.simple[method].1)).unwrap())
    });
    let held_without = |job: &String| {
        let width = width_needed(made.iter().filter(|it| it.job != *job)).unwrap_or(1.0);
        made.iter().filter(|it| it.job == *job && it.needed <= width).count()
    };
    let held = made.iter().filter(|it| it.needed <= 1.0).count();
    let left_out: usize =
        order::set_of(made.iter().map(|it| &it.job)).into_iter().map(held_without).sum();
    println!(
        "| {title} | {count} | {:.1}% | {:.1}% | {:.0}% | {} | {held} | {left_out} | {:.2} | {:.2} |",
        mean(errors()).unwrap(),
        median(errors()).unwrap(),
        errors().fold(0.0, f64::max),
        simple.collect::<Vec<_>>().join(", "),
        median(made.iter().map(|it| it.high_over_low)).unwrap(),
        width_needed(made.iter()).unwrap(),
    );
    let share = |held: usize| held as f64 / count as f64;
    Score { mean: mean(errors()).unwrap(), held: share(held), held_if_left_out: share(left_out) }
}
