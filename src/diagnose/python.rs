//! A Python function that is called for each row.

use super::{Facts, Finding, operators::Culprit, share, survey::Survey};
use crate::scenario::OperatorKind;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PythonFunction {
    pub rows: Option<u64>,
    /// Of the worst round's work.
    pub share: f64,
}

pub(super) fn python_function(survey: &Survey) -> Option<Finding> {
    let timed = survey.operators.of_kind(OperatorKind::Python).filter(|site| site.time.is_some());
    survey.blame(timed.map(|site| {
        // The JVM packs and unpacks the same rows, in no more time than Python takes over them.
        let outside = share(site.time.unwrap_or_default().seconds(), site.plan.work.seconds());
        // Fewer pieces would spare the handovers, with no change of code.
        let each = survey.run.rounds[site.round].piece_cost.seconds();
        let handovers = survey.completed[site.round].len() as f64 * each;
        let fixed = share(handovers, site.plan.work.seconds());
        let share = (site.share().min(2.0 * outside) - fixed).max(0.0);
        let facts = Facts::PythonFunction(PythonFunction { rows: site.rows, share });
        Culprit { site, facts, waste: vec![(site.round, share)] }
    }))
}
