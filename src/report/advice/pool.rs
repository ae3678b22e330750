//! A decision for a pool, in the form that one for a job has.

use super::{Advice, Figures, Suggestion};
use crate::{
    dialect::pool_advice as words,
    error::Error,
    improve::pool::{Aim, Tried, decide},
    run::Run,
    trial::Runner,
};

impl Advice {
    /// It comes with what its answer says that its options do not.
    pub(crate) fn of_pool(
        runner: &Runner,
        run: &Run,
        deadline: Option<f64>,
    ) -> Result<(Self, Vec<String>), Error> {
        let (pool, decision) = (runner.scenario(), decide(runner, run, deadline)?);
        let figures = |tried: &Tried| Figures {
            elapsed: tried.measures.whole.elapsed,
            likely: None,
            cost: tried.cost,
            worker_seconds: tried.measures.whole.worker_seconds,
            summary: decision.summary(pool, tried),
        };
        let mut options = Vec::new();
        for (aim, tried) in &decision.options {
            let (after, (goal, label)) = (runner.edited(&tried.patches)?, decision.said(*aim));
            options.push(Suggestion {
                label: label.into(),
                goal,
                change: words::change(pool, &after),
                terms: words::terms(pool, &after),
                patches: tried.patches.clone(),
                figures: figures(tried),
                effect: decision.effect(pool, tried),
            });
        }
        let remarks = decision.remarks(pool);
        let first = options.first().filter(|_| decision.options[0].0 != Aim::Leave);
        let first = Vec::from_iter(first.map(|it| format!("{}: {}.", it.change, it.effect)));
        let advice = Self {
            answer: [&remarks[..], &first].concat().join(" "),
            cautions: decision.cautions(pool),
            now: figures(&decision.now),
            options,
            doubt: None,
            code: Vec::new(),
            spending: Vec::new(),
            runs: decision.runs,
        };
        Ok((advice, remarks))
    }
}
