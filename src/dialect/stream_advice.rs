//! The words of a decision for a continuous job, and its settings in Flink.

use super::{Dialect, Terms, caveats, flink, stream};
use crate::{
    error::quoted,
    improve::stream::{Decision, Tried},
    wording::{count, duration, percent},
};

impl Tried {
    fn widest(&self) -> u32 {
        let (job, cluster) = (&self.scenario.job, &self.scenario.cluster);
        let unstated = cluster.threads_of_first(cluster.workers).min(job.key_groups());
        job.operators.iter().map(|it| it.width.unwrap_or(unstated)).max().unwrap_or(1)
    }

    /// Its headroom and its time to recover.
    pub fn effect(&self) -> String {
        let room = match self.headroom.map(|it| it.spare()) {
            Some(spare) if spare >= 0.0 => format!("room for {} more input", percent(spare)),
            _ => "too little room for its input".into(),
        };
        match (self.recovery, self.scenario.job.recovery_interval) {
            (Some(seconds), _) => {
                format!("{room}, and up to {} to catch up after a loss", duration(seconds))
            }
            (None, Some(_)) => format!("{room}, and no catching up after a loss"),
            (None, None) => format!("{room}, and no checkpoints"),
        }
    }

    pub fn summary(&self) -> String {
        let workers = Dialect::of(&self.scenario).worker.count(self.scenario.cluster.workers);
        format!("{workers}, with {}", self.effect())
    }

    pub fn change(&self) -> String {
        let (scenario, interval) =
            (&self.scenario, self.scenario.job.recovery_interval.unwrap_or_default());
        let workers = Dialect::of(scenario).worker.count(scenario.cluster.workers);
        format!(
            "A parallelism of {} on {workers}, with a checkpoint every {}",
            count(self.widest().into()),
            duration(interval.seconds())
        )
    }
}

impl Decision {
    pub fn terms(&self) -> Terms {
        let (before, after, widest) =
            (&self.now.scenario, &self.advised.scenario, self.advised.widest());
        let widths: Vec<_> =
            after.job.operators.iter().map(|it| it.width.unwrap_or(widest)).collect();
        let interval = after.job.recovery_interval.unwrap_or_default();
        let (mut terms, mut settings) =
            (Terms::default(), vec![(flink::PARALLELISM, widest.to_string())]);
        let is_an_id = |id: &String| !id.is_empty() && id.bytes().all(|it| it.is_ascii_hexdigit());
        match after
            .flink_job()
            .map(|it| &it.vertices)
            .filter(|it| it.len() == widths.len() && it.iter().all(is_an_id))
        {
            Some(ids) => {
                let each: Vec<_> =
                    ids.iter().zip(&widths).map(|(id, width)| format!("{id}:{width}")).collect();
                settings.push((flink::OVERRIDES, each.join(",")));
                terms.step("The overrides need Flink 1.17 or later. Before that, call setParallelism on each operator.");
            }
            None => {
                for (operator, width) in
                    after.job.operators.iter().zip(widths).filter(|it| it.1 != widest)
                {
                    terms.step(format!(
                        "Call setParallelism({width}) on {}.",
                        quoted(&operator.name)
                    ));
                }
            }
        }
        settings.push((flink::SLOTS, after.cluster.threads.to_string()));
        settings.push((flink::INTERVAL, format!("{}s", interval.seconds())));
        for (name, value) in settings {
            terms.arguments.push(format!("-D{name}={value}"));
            terms.settings.insert(name.into(), value.into());
        }
        terms.step("Stop it with a savepoint, and start it from that. An interval that is set in the code wins over this one.");
        if before.job.recovery_interval.is_some_and(|had| had < interval) {
            terms.step("A sink that commits at checkpoints will show its output later. Keep today's interval if that matters.");
        }
        terms
    }

    pub fn remarks(&self, deadline: Option<f64>) -> Vec<String> {
        let missed = deadline.filter(|&most| self.advised.recovery.is_none_or(|time| time > most));
        let missed = missed.map(|it| {
            format!(
                "Nothing tried catches up within {} of a loss; this comes nearest.",
                duration(it)
            )
        });
        let is_short = self.advised.headroom.is_none_or(|it| it.spare() <= 0.0);
        let short = is_short.then(|| "Even with a subtask for each key group it cannot keep up: it needs more key groups, or faster operators.".into());
        let same = self.advised.patches.is_empty().then(|| "Leave it as it is.".into());
        missed.into_iter().chain(short).chain(same).collect()
    }

    pub fn cautions(&self) -> Vec<String> {
        let scenario = &self.now.scenario;
        let load = format!(
            "It is sized to be at most {} busy at its peak input, and each subtask is taken to stay as fast as it is. A source gains nothing from more subtasks than it has partitions.",
            percent(scenario.job.utilization())
        );
        let is_sized =
            matches!(&self.advised.patches[..], [(path, _)] if path == "job.recovery_interval");
        let sized =
            is_sized.then(|| "Its size is right already, and only the interval changes.".into());
        [
            sized.into_iter().chain([load]).collect(),
            stream::premises(scenario, &self.advised.insurance),
            caveats(scenario),
        ]
        .concat()
    }
}
