//! What a what-if's figures would hide: a risk of failing, data that no longer fits, and changes that
//! the model pays no heed to.

use super::FromLog;
use crate::{
    scenario::{FixedBy, PieceCount, Round, Scenario},
    wording::{bytes, count},
};

/// Spill or rebuilding is worth a word when it grows by this factor.
const GROWTH: f64 = 1.5;

impl FromLog<'_> {
    pub(super) fn cautions(&self) -> Vec<String> {
        let Self { scenario, log, run, .. } = *self;
        let Some(check) = &log.check else { return Vec::new() };
        let (summary, mut cautions) = (&run.summary, Vec::new());
        let against = |before: u64, said: String| match before {
            0 => "where it had none".into(),
            _ => format!("against {said} as recorded"),
        };
        if summary.spill > check.spill.scaled(GROWTH) {
            let (now, before) = (bytes(summary.spill.0 as f64), bytes(check.spill.0 as f64));
            cautions.push(format!("It has {now} of spill, {}.", against(check.spill.0, before)));
        }
        let rebuilt: u64 = run.pins.iter().map(|pin| pin.rebuilds).sum();
        if rebuilt as f64 > GROWTH * check.rebuilt_parts as f64 {
            let before = against(check.rebuilt_parts, count(check.rebuilt_parts));
            cautions.push(format!("Its misses of the cache come to {}, {before}.", count(rebuilt)));
        }
        let crowding = f64::from(scenario.cluster.threads) / f64::from(log.evidence.threads.max(1));
        let heap = scenario.cluster.memory.as_ref().zip(log.heap);
        let growth = heap.map_or(1.0, |(now, had)| now.size.0 as f64 / had.0.max(1) as f64);
        if scenario.job.scale() * crowding > growth.max(1.0) {
            cautions
                .push("Each heap holds more data, and the log cannot show whether it fits.".into());
        }
        let ignored = ignored(scenario);
        let is_same = (summary.end, summary.spill) == (check.end, check.spill)
            && summary.worker_seconds() == check.worker_seconds;
        if ignored.is_empty() && is_same {
            cautions.push("This change makes no difference to the simulated run.".into());
        }
        cautions.extend(ignored.into_iter().map(String::from));
        cautions
    }
}

/// An import writes these fields only where a round follows them.
fn ignored(scenario: &Scenario) -> Vec<&'static str> {
    let Some(written) = &scenario.job.piece_count else { return Vec::new() };
    let (usual, history) = (PieceCount::default(), scenario.history());
    let any = |follows: &dyn Fn(&Round) -> bool| {
        scenario.job.rounds.iter().any(|round| round.data.is_some() || follows(round))
    };
    let is_sized = |round: &Round, by: &[FixedBy]| {
        round.sizing.is_some() && round.fixed_by.is_some_and(|fixed_by| by.contains(&fixed_by))
    };
    let shuffles = [FixedBy::Default, FixedBy::Engine];
    let unheeded = [
        (
            written.split != usual.split && !any(&|round| is_sized(round, &[FixedBy::Files])),
            "The split size is ignored: the log has no scan whose splits can be worked out.",
        ),
        (
            history.is_none()
                && written.revise.is_some()
                && !any(&|round| is_sized(round, &shuffles)),
            "Adaptive execution is ignored: the log has no shuffle that it is known to merge.",
        ),
        (
            history.is_some_and(|it| it.reducers == 0) && written.default != 1,
            "The number of reducers is ignored: none ran in this history.",
        ),
        (
            history.is_none()
                && written.default != usual.default
                && !any(&|round| {
                    round.fixed_by == Some(FixedBy::Default) || is_sized(round, &shuffles)
                }),
            "The number of shuffle partitions is ignored: no stage of the log took its count from it.",
        ),
        (
            written.hidden.is_some() && !any(&|_| false),
            "A platform's hidden piece size is ignored for the stages of a log.",
        ),
    ];
    unheeded.into_iter().filter_map(|(holds, text)| holds.then_some(text)).collect()
}
