//! What can be said of a continuous job whatever the seed and however long it is followed.

use super::{Measures, Status};
use crate::{
    order,
    run::Run,
    scenario::{Actor, Change, InputRate, Policy, Scenario},
    units::Time,
};

const HOUR: f64 = 3600.0;

/// How its capacity stands against its input, in records a second.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Headroom {
    pub input: f64,
    pub capacity: f64,
    /// The operator that takes most of the busiest thread's time.
    pub bottleneck: usize,
}

impl Headroom {
    /// As the run ends. None unless the job is then running and has input, and its speed is known.
    pub fn of(scenario: &Scenario, run: &Run) -> Option<Self> {
        let flow = run.continuous.as_ref().filter(|_| scenario.job.is_measured())?;
        let last = flow.stints.last().filter(|stint| stint.to == run.summary.end)?;
        let input = flow.input.last()?.1;
        (input > 0.0).then_some(Self {
            input,
            capacity: last.sustained,
            bottleneck: last.bottleneck,
        })
    }

    /// The share by which the input may grow.
    pub fn spare(&self) -> f64 {
        self.capacity / self.input - 1.0
    }
}

/// The job as it starts, at its peak input and with nothing happening to it.
pub(crate) fn undisturbed(scenario: &Scenario) -> Scenario {
    let mut calm = Scenario { changes: Vec::new(), ..scenario.clone() };
    (calm.cluster.provider, calm.cluster.autoscale, calm.cluster.ready_at) = (None, None, None);
    calm.job.input_rate = Some(InputRate::Steady(scenario.job.peak_input()));
    calm.job.operators.iter_mut().for_each(|operator| operator.width_changes.clear());
    calm.job.until = Some(Time(1));
    calm
}

/// Seconds from the loss of a worker, at the worst moment, until the job has caught up. Another is
/// asked for at once. None if it never does, or takes no recovery points.
pub(crate) fn time_to_recover(scenario: &Scenario) -> Option<f64> {
    let (mut job, interval) = (undisturbed(scenario), scenario.job.recovery_interval?);
    scenario.job.is_measured().then_some(())?;
    let at = interval + interval - Time(1);
    let (by, which, replaced_after) = (Some(Actor::Failure), Some(vec![0]), Some(Time::ZERO));
    job.changes.push(Change {
        at,
        reclaim: Some(1),
        by,
        which,
        replaced_after,
        ..Change::default()
    });
    // Once it runs again the rest can be reckoned, so it is seldom followed for long.
    let ends =
        [30, 1000, 100_000].map(|turns| (at + interval.scaled(turns.into())).min(Time::YEAR));
    let measures = ends.into_iter().map(|until| {
        job.job.until = Some(until);
        Measures::of(Ok(job.clone())).whole
    });
    let mut settled =
        measures.filter(|it| it.status != Status::Late || it.would_catch_up.is_some());
    let measure = settled.next()?;
    Some((measure.elapsed.or(measure.would_catch_up)? - at.seconds()).max(0.0))
}

/// What recovery points cost and save on average, to the first order. Times are seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Insurance {
    pub between_losses: f64,
    /// The scenario does not say how often workers are lost.
    pub is_assumed: bool,
    threads: f64,
    /// The share of those threads that the peak input keeps busy, or all where that is not known.
    busy: f64,
    pause: f64,
    restart: f64,
    detection: f64,
    /// How long one takes from end to end, with the job going on meanwhile.
    writing: f64,
}

impl Insurance {
    /// It never counts on a warning, since no warning is certain to come or to be acted on.
    pub fn of(scenario: &Scenario) -> Self {
        let (job, cluster) = (&scenario.job, &scenario.cluster);
        let at_risk = f64::from(cluster.machines() - cluster.machines_on_demand());
        let random = cluster.provider.as_ref().map_or(0.0, |it| it.rate * at_risk / HOUR);
        let is_forced = |it: &&Change| match it.policy() {
            _ if !it.is_share_reclaim() => it.reclaim.is_some(),
            policy => !cluster.protected && matches!(policy, Policy::Warn | Policy::Immediate),
        };
        let moments = order::set_of(scenario.changes.iter().filter(is_forced).map(|it| it.at));
        let set = match (moments.first(), moments.last()) {
            (Some(&first), Some(&last)) if first < last => {
                (moments.len() - 1) as f64 / (last - first).seconds()
            }
            _ => 0.0,
        };
        let flink = scenario.flink_job();
        let seen = flink.map_or(0.0, |it| f64::from(it.failures) / it.ran_for.seconds().max(1.0));
        let rate = random + set + seen;
        let run = crate::sim::simulate(&undisturbed(scenario)).ok().and_then(|run| run.continuous);
        let used = run.and_then(|flow| Some(flow.stints.first()?.threads));
        let threads = f64::from(used.unwrap_or(cluster.threads_of_first(cluster.workers)).max(1));
        let working = job.peak_input() * job.work_per_record();
        let threads = match cluster.autoscale {
            Some(_) => threads.min((working / job.utilization()).max(1.0)),
            None => threads,
        };
        Self {
            between_losses: if rate > 0.0 { 1.0 / rate } else { HOUR },
            is_assumed: rate == 0.0,
            writing: flink.map_or(0.0, |it| it.checkpoint_time.seconds()),
            threads,
            busy: if job.is_measured() { (working / threads).min(1.0) } else { 1.0 },
            pause: job.recovery_cost.unwrap_or_default().seconds(),
            restart: job.restart.unwrap_or_default().seconds(),
            detection: cluster.detection.unwrap_or_default().seconds(),
        }
    }

    /// The threads that pauses and restarts take, on average.
    pub fn overhead(&self, interval: f64) -> f64 {
        self.threads * (self.pause / interval + self.restart / self.between_losses)
    }

    /// Likewise for replay. A loss falls half way through an interval, on average, and one
    /// that falls in a pause takes the whole interval before it.
    pub fn replay(&self, interval: f64) -> f64 {
        self.threads * self.busy * (interval / 2.0 + self.pause) / self.between_losses
    }

    /// Whether those leave time for the input.
    pub fn keeps_up(&self, interval: f64) -> bool {
        let taken = (self.overhead(interval) + self.replay(interval)) / self.threads;
        self.busy + taken + self.detection / self.between_losses < 1.0
    }

    /// A job needs some time between its pauses, and one must be written before the next begins.
    pub fn shortest(&self) -> f64 {
        (self.pause * 1.5).max(self.writing * 2.0).max(1.0).ceil()
    }

    /// Where the two are least together, to two figures. For a job that is always busy this is
    /// Young's formula. However idle the job, most intervals must pass without a loss.
    pub fn best(&self) -> f64 {
        let exact = (2.0 * self.pause * self.between_losses / self.busy).sqrt();
        let seconds = exact.min(self.between_losses / 2.0).clamp(1.0, 86_400.0).round() as u64;
        let step = 10_u64.pow(seconds.ilog10().saturating_sub(1));
        (((seconds + step / 2) / step * step) as f64).max(self.shortest())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        fixture::{scenario, streaming},
        sim,
    };

    /// Four machines, one of which is taken every twenty minutes.
    fn discounted(input: u32) -> Scenario {
        let provider = json!({ "rate": 0.75, "notice": 120, "replace": true });
        let job = json!({
            "engine": "continuous", "until": "3h", "input_rate": input, "key_groups": 120,
            "recovery_interval": 60, "recovery_cost": 3, "restart": 10, "heeds_warnings": false,
            "operators": [{ "name": "count", "rate": 500 }],
        });
        scenario(json!({ "workers": 4, "provider": provider }), job, json!([]))
    }

    #[test]
    fn the_best_interval_of_a_busy_job_is_youngs_and_an_idler_one_has_less_to_replay() {
        // √(2 × 3 × 1,200) is 84.9, and √2 times that is 120.
        assert_eq!(
            [2000, 1000].map(|input| Insurance::of(&discounted(input)).best()),
            [85.0, 120.0]
        );
    }

    #[test]
    fn a_job_that_is_nearly_idle_still_saves_twice_between_losses() {
        assert_eq!(Insurance::of(&discounted(1)).best(), 600.0);
    }

    #[test]
    fn the_expected_costs_are_those_of_a_long_run() {
        for interval in [20, 120, 400] {
            let mut job = discounted(1000);
            job.job.until = Some(Time::from_whole_seconds(30 * 86_400));
            job.job.recovery_interval = Some(Time::from_whole_seconds(interval));
            let (run, expected) = (sim::summarize(&job).unwrap(), Insurance::of(&job));
            let pairs = [
                (run.ledger.overhead, expected.overhead(interval as f64)),
                (run.ledger.lost.replayed, expected.replay(interval as f64)),
            ];
            for (real, threads) in pairs {
                let ratio = real.seconds() / run.end.seconds() / threads;
                assert!((0.85..1.15).contains(&ratio), "{interval}: {ratio}");
            }
        }
    }

    #[test]
    fn losses_at_set_times_give_a_rate_by_their_spacing() {
        let mut job = streaming();
        assert!(Insurance::of(&job).is_assumed);
        let again = |at| Change { at: Time::from_whole_seconds(at), ..job.changes[0].clone() };
        job.changes.extend([again(200), again(700)]);
        assert_eq!(Insurance::of(&job).between_losses.round(), 300.0);
    }

    #[test]
    fn the_worst_loss_replays_a_whole_interval() {
        // 20 s to restart, and then 80,000 records to make up at 1,000 a second.
        assert_eq!(time_to_recover(&streaming()).map(f64::round), Some(100.0));
        let mut full = streaming();
        full.cluster.workers = 2;
        assert_eq!(time_to_recover(&full), None);
    }
}
