//! What rests on which workers a what-if's reclaim takes.

use crate::{
    order,
    run::{Outcome, Run},
    scenario::{Actor, Change, set},
    trial::Runner,
    units::Time,
};

/// Each takes a run.
const VICTIM_CHOICES: u32 = 4;

/// The least and most time over a few choices of victims, and whether those are whole machines.
pub(super) fn range(runner: &Runner, run: &Run) -> Option<([Time; 2], bool)> {
    let elapsed = run.summary.elapsed.filter(|_| run.summary.outcome == Outcome::Finished)?;
    let of_workers = victim_range(runner, elapsed).map(|range| (range, false));
    of_workers.or_else(|| Some((machine_range(runner, run, elapsed)?, true)))
}

/// The least and most time over a few choices of victims, for a recorded job's first reclaim that
/// names none. Whether a victim is running a long piece can matter more than any other error.
fn victim_range(runner: &Runner, elapsed: Time) -> Option<[Time; 2]> {
    let scenario = runner.scenario();
    let place =
        scenario.changes.iter().position(|it| it.is_share_reclaim() && it.which.is_none())?;
    let workers = scenario.cluster.initial_workers();
    range_among(runner, place, &(0..workers).collect::<Vec<_>>(), elapsed)
}

/// The same for the first machines that a provider takes at a set time. Two what-ifs may have other
/// machines in use by then, so a difference between them can be one of luck.
fn machine_range(runner: &Runner, run: &Run, elapsed: Time) -> Option<[Time; 2]> {
    let scenario = runner.scenario();
    let is_unnamed = |it: &Change| it.by == Some(Actor::Provider) && it.which.is_none();
    let place = scenario.changes.iter().position(is_unnamed)?;
    let (at, has_provider) = (scenario.changes[place].at, scenario.cluster.provider.is_some());
    let present = run.workers.iter().filter(|life| (life.granted..=life.left).contains(&at));
    let exposed = present.filter(|life| life.is_reclaimable || !has_provider);
    let machines: Vec<_> = order::set_of(exposed.map(|life| life.machine)).into_iter().collect();
    range_among(runner, place, &machines, elapsed)
}

fn range_among(runner: &Runner, place: usize, all: &[u32], elapsed: Time) -> Option<[Time; 2]> {
    let count = all.len() as u32;
    let taken =
        runner.scenario().changes[place].reclaim.filter(|&taken| taken > 0 && taken < count)?;
    let mut range = [elapsed; 2];
    for choice in 0..VICTIM_CHOICES.min(count) {
        let first = choice * count.div_ceil(VICTIM_CHOICES);
        let victims = (first..first + taken).map(|it| all[(it % count) as usize]);
        let patch = set(format!("changes[{place}].which"), Vec::from_iter(victims));
        let end = Time::from_seconds(runner.run(&[patch]).whole.elapsed?);
        range = [range[0].min(end), range[1].max(end)];
    }
    Some(range)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        scenario::{Document, Provider},
        sim,
    };

    #[test]
    fn unknown_victims_give_the_range_from_a_short_piece_lost_to_the_long_one() {
        let text = r#"{"version": 1, "cluster": {"workers": 2}, "recorded": {"workers": 2},
            "job": {"rounds": [{"name": "group", "times": [100, 10]}]},
            "changes": [{"at": 5, "reclaim": 1}]}"#;
        let scenario = Document::from_text(text).unwrap().scenario().unwrap();
        // Either the short piece waits for the long one, or the long one starts over at 10 s.
        let seconds = Time::from_whole_seconds;
        assert_eq!(
            victim_range(&Runner::of(&scenario), seconds(110)),
            Some([seconds(110), seconds(110)])
        );
        let later = Document::from_text(&text.replace("5,", "50,")).unwrap().scenario().unwrap();
        assert_eq!(
            victim_range(&Runner::of(&later), seconds(100)),
            Some([seconds(100), seconds(150)])
        );
        let by_provider = text.replace("5,", r#"50, "by": "provider","#);
        let mut scenario = Document::from_text(&by_provider).unwrap().scenario().unwrap();
        scenario.cluster.provider = Some(Provider { notice: Time::ZERO, ..Provider::default() });
        let range =
            machine_range(&Runner::of(&scenario), &sim::simulate(&scenario).unwrap(), seconds(100));
        assert_eq!(range, Some([seconds(100), seconds(150)]));
    }
}
