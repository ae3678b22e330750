//! What rests on which workers a what-if's reclaim takes.

use super::FromLog;
use crate::{
    order,
    run::{Outcome, Run},
    scenario::{Actor, Change, Scenario},
    sim,
    units::Time,
    wording::duration,
};

/// Each takes a run.
const VICTIM_CHOICES: u32 = 4;

impl FromLog<'_> {
    pub(super) fn range_over_victims(&self) -> Option<String> {
        let summary = &self.run.summary;
        let elapsed = summary.elapsed.filter(|_| summary.outcome == Outcome::Finished)?;
        let (which, (least, most)) = victim_range(self.scenario, elapsed)
            .map(|range| ("workers", range))
            .or_else(|| Some(("machines", machine_range(self.scenario, self.run, elapsed)?)))?;
        let (least, most) = (duration(least.seconds()), duration(most.seconds()));
        (least != most)
            .then(|| format!("It takes {least} to {most}, depending on which {which} go."))
    }
}

/// The least and most time over a few choices of victims, for a recorded job's first reclaim that
/// names none. Whether a victim is running a long piece can matter more than any other error.
fn victim_range(scenario: &Scenario, elapsed: Time) -> Option<(Time, Time)> {
    let place =
        scenario.changes.iter().position(|it| it.is_share_reclaim() && it.which.is_none())?;
    let workers = scenario.cluster.initial_workers();
    range_among(scenario, place, &(0..workers).collect::<Vec<_>>(), elapsed)
}

/// The same for the first machines that a provider takes at a set time. Two what-ifs may have other
/// machines in use by then, so a difference between them can be one of luck.
fn machine_range(scenario: &Scenario, run: &Run, elapsed: Time) -> Option<(Time, Time)> {
    let is_unnamed = |it: &Change| it.by == Some(Actor::Provider) && it.which.is_none();
    let place = scenario.changes.iter().position(is_unnamed)?;
    let (at, has_provider) = (scenario.changes[place].at, scenario.cluster.provider.is_some());
    let present = run.workers.iter().filter(|life| (life.granted..=life.left).contains(&at));
    let exposed = present.filter(|life| life.is_reclaimable || !has_provider);
    let machines: Vec<_> = order::set_of(exposed.map(|life| life.machine)).into_iter().collect();
    range_among(scenario, place, &machines, elapsed)
}

fn range_among(
    scenario: &Scenario,
    place: usize,
    all: &[u32],
    elapsed: Time,
) -> Option<(Time, Time)> {
    let count = all.len() as u32;
    let taken = scenario.changes[place].reclaim.filter(|&taken| taken > 0 && taken < count)?;
    let mut range = (elapsed, elapsed);
    for choice in 0..VICTIM_CHOICES.min(count) {
        let first = choice * count.div_ceil(VICTIM_CHOICES);
        let victims = (first..first + taken).map(|it| all[(it % count) as usize]);
        let mut trial = scenario.clone();
        trial.changes[place].which = Some(victims.collect());
        let summary = sim::summarize(&trial).ok().filter(|it| it.outcome == Outcome::Finished)?;
        range = (range.0.min(summary.end), range.1.max(summary.end));
    }
    Some(range)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Document, Provider};

    #[test]
    fn unknown_victims_give_the_range_from_a_short_piece_lost_to_the_long_one() {
        let text = r#"{"version": 1, "cluster": {"workers": 2}, "recorded": {"workers": 2},
            "job": {"rounds": [{"name": "group", "times": [100, 10]}]},
            "changes": [{"at": 5, "reclaim": 1}]}"#;
        let scenario = Document::from_text(text).unwrap().scenario().unwrap();
        // Either the short piece waits for the long one, or the long one starts over at 10 s.
        let seconds = Time::from_whole_seconds;
        assert_eq!(victim_range(&scenario, seconds(110)), Some((seconds(110), seconds(110))));
        let later = Document::from_text(&text.replace("5,", "50,")).unwrap().scenario().unwrap();
        assert_eq!(victim_range(&later, seconds(100)), Some((seconds(100), seconds(150))));
        let by_provider = text.replace("5,", r#"50, "by": "provider","#);
        let mut scenario = Document::from_text(&by_provider).unwrap().scenario().unwrap();
        scenario.cluster.provider = Some(Provider { notice: Time::ZERO, ..Provider::default() });
        let range = machine_range(&scenario, &sim::simulate(&scenario).unwrap(), seconds(100));
        assert_eq!(range, Some((seconds(100), seconds(150))));
    }
}
