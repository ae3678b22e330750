//! A decision for a continuous job, in the form that one for a job that ends has.

use super::{Advice, Figures, Suggestion};
use crate::{
    error::Error,
    improve::stream::{Tried, decide},
    trial::Runner,
    wording::duration,
};

/// `elapsed` is its time to recover, and the rest is for an hour.
fn figures(tried: &Tried) -> Figures {
    let (cluster, workers) = (&tried.scenario.cluster, f64::from(tried.scenario.cluster.workers));
    let cost = workers * cluster.price.unwrap_or(1.0);
    Figures {
        elapsed: tried.recovery,
        likely: None,
        cost,
        worker_seconds: workers * 3600.0,
        summary: tried.summary(),
    }
}

impl Advice {
    /// It comes with what its answer says that its option does not.
    pub(crate) fn of_stream(
        runner: &Runner,
        deadline: Option<f64>,
    ) -> Result<(Self, Vec<String>), Error> {
        let decision = decide(runner, deadline)?;
        let (advised, remarks) = (&decision.advised, decision.remarks(deadline));
        let option = Suggestion {
            label: deadline.map_or("Sized for its input".into(), |it| {
                format!("Catching up within {}", duration(it))
            }),
            goal: if deadline.is_some() { "deadline" } else { "keep-up" },
            change: advised.change(),
            terms: decision.terms(),
            patches: advised.patches.clone(),
            figures: figures(advised),
            effect: advised.effect(),
        };
        let advice = Self {
            answer: [&remarks[..], &[format!("{}: {}.", option.change, option.effect)]]
                .concat()
                .join(" "),
            cautions: decision.cautions(),
            now: figures(&decision.now),
            options: vec![option],
            doubt: None,
            code: Vec::new(),
            spending: Vec::new(),
            runs: decision.runs,
        };
        Ok((advice, remarks))
    }
}
