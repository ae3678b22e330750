//! Whether the second of two runs grew by more than it was allowed to, and what made it.

use super::{cause_words, name, note, signed};
use crate::{
    diagnose::two_runs::TwoRuns,
    dialect::Dialect,
    logs::import::Pair,
    wording::{self, percent},
};

/// None if it kept to the `budget`, which is a share of the first run's time and cost.
pub(crate) fn breach(pair: &Pair, costs: [f64; 2], budget: f64) -> Option<String> {
    if let Some(mishap) = pair.sides[1].mishap {
        return Some(format!("The second run {mishap}, so it cannot be within the budget."));
    }
    let growth = |[before, after]: [f64; 2]| after / before.max(f64::MIN_POSITIVE) - 1.0;
    let (time, cost) = (growth(pair.sides.each_ref().map(|side| side.elapsed)), growth(costs));
    let over = [("elapsed time", time), ("cost", cost)].into_iter().filter(|it| it.1 > budget);
    let over: Vec<_> = over.map(|(what, by)| format!("{what} rose by {}", percent(by))).collect();
    if over.is_empty() {
        return None;
    }
    // A cost that rose in no more time went to a larger cluster, and not to any one stage.
    let why = if time > budget { slowest(pair)? } else { note(pair) };
    Some(format!("Over the budget of {}: {}. {why}", percent(budget), wording::list(&over)))
}

fn slowest(pair: &Pair) -> Option<String> {
    let (dialect, runs) = (Dialect::of_engine(pair.engine), TwoRuns::of(pair));
    let change = runs.changes.iter().max_by(|a, b| a.seconds().total_cmp(&b.seconds()))?;
    let why = change.cause().map(|it| format!(", which {}", dialect.fill(cause_words(it)[1])));
    let (rise, place) = (signed(change.seconds()), name(dialect, change));
    Some(format!("The largest rise is {rise} in {place}{}.", why.unwrap_or_default()))
}
