//! What further runs of the same job teach, stage by stage.
//!
//! One log cannot tell work that more slots divide from a cost that every slot pays. Two can: a
//! stage's task time is the first times the data, plus the second times the slots that it used.

use std::collections::BTreeMap;

use super::{Parts, Times, contention::Contention, fleet::Size};
use crate::{
    error::Error,
    logs::{
        measurements::{Input, Measurements, Stage},
        notes::{Assumed, those},
    },
    trial::tuned::lessons,
    wording::percent,
};

/// The same stage in another run.
pub(super) struct Counterpart<'a> {
    pub parts: &'a Parts<'a>,
    pub index: usize,
}

/// By stage.
pub(super) type Counterparts<'a> = [Vec<Counterpart<'a>>];

#[derive(Default)]
pub(super) struct Lessons {
    /// By stage: milliseconds that each slot pays, beyond the warm-up that its own log shows.
    pub further_cost: Vec<f64>,
    pub charged: Times,
    taught: u64,
}

impl Counterpart<'_> {
    pub fn stage(&self) -> &Stage<'_> {
        &self.parts.run.stages[self.index]
    }

    pub fn size(&self) -> Size {
        self.parts.fleet.size_at(self.stage().started.midpoint(self.stage().finished))
    }

    /// Jobs can share their call sites. On the same data, a count that the code chose stays as it is
    /// or follows the cluster.
    fn may_be(&self, other: &Self) -> bool {
        let counts = self.stage().planned.cmp(&other.stage().planned);
        let parallelism = |counterpart: &Self| counterpart.parts.run.rules.counting.parallelism;
        self.parts.containers.is_some()
            || !matches!(self.stage().input, Input::Other | Input::Shuffle { of_sql: false, .. })
            || parallelism(self) != parallelism(other)
            || counts.is_eq()
            || counts == self.size().slots.cmp(&other.size().slots)
            || counts == self.size().executors.cmp(&other.size().executors)
    }

    /// Its data against that of `own`'s run, the slots that it used, and the time that they took. One
    /// wave lasts as long as its longest task.
    fn observation(&self, own: &Parts) -> (f64, f64, f64) {
        let (times, cold) = (&self.parts.own[self.index], self.parts.cold.of_stages[self.index]);
        let slots = times.len().min(self.size().slots.max(1) as usize);
        let work = match times.len() == slots {
            true => slots as f64 * times.iter().copied().fold(0.0, f64::max),
            false => times.iter().sum(),
        };
        (data_ratio(self.parts.run, own.run), slots as f64, work + cold.alone * slots as f64)
    }
}

/// By what the two runs read from storage when nothing was cached.
pub(super) fn data_ratio(run: &Measurements, base: &Measurements) -> f64 {
    let scanned = |run: &Measurements| -> u64 {
        let scans = run.stages.iter().filter(|it| matches!(it.input, Input::Files | Input::Blocks));
        scans.map(|stage| stage.total(|metrics| metrics.input_bytes)).sum()
    };
    match (scanned(run), scanned(base)) {
        (0, _) | (_, 0) => 1.0,
        (bytes, base) => bytes as f64 / base as f64,
    }
}

/// Stages match by what they are: the nth with a fingerprint is the other run's nth. Lines move when
/// code is edited, and adaptive execution hides call sites, so between runs of one name or over the
/// same data less of a fingerprint may do.
pub(in crate::logs) fn matching_stages(
    run: &Measurements,
    other: &Measurements,
) -> Vec<(usize, usize)> {
    let by = |part: fn(&str) -> String| {
        let mut unmatched = BTreeMap::<String, Vec<usize>>::new();
        for (index, stage) in other.stages.iter().enumerate().rev() {
            unmatched.entry(part(&stage.fingerprint)).or_default().push(index);
        }
        let pairs = run.stages.iter().enumerate();
        Vec::from_iter(pairs.filter_map(|(index, it)| {
            Some((index, unmatched.get_mut(&part(&it.fingerprint))?.pop()?))
        }))
    };
    let moved = |run: &Measurements| -> f64 {
        run.stages
            .iter()
            .map(|stage| stage.total(|it| it.input_bytes + it.shuffle_write_bytes) as f64)
            .sum()
    };
    let is_alike = run.title == other.title
        || (moved(run) - moved(other)).abs() < lessons::SAME_BYTES * moved(run);
    let is_adaptive = [run, other].map(|run| run.rules.counting.coalesces);
    let looser: fn(&str) -> String = match is_adaptive[0] == is_adaptive[1] {
        true => |whole| whole.replace(|it: char| it.is_ascii_digit(), ""),
        false => |whole| whole.rsplit('\n').next().unwrap_or(whole).into(),
    };
    let exact = by(str::to_owned);
    Some(by(looser)).filter(|loose| is_alike && loose.len() > exact.len()).unwrap_or(exact)
}

pub(super) fn counterparts<'a>(
    parts: &Parts,
    others: &'a [Parts],
) -> Result<Vec<Vec<Counterpart<'a>>>, Error> {
    let mut counterparts: Vec<_> = parts.run.stages.iter().map(|_| Vec::new()).collect();
    for other in others {
        let mut pairs = matching_stages(parts.run, other.run);
        if (data_ratio(other.run, parts.run) - 1.0).abs() < lessons::SAME_DATA {
            pairs.retain(|&(own, index)| {
                Counterpart { parts, index: own }.may_be(&Counterpart { parts: other, index })
            });
        }
        let (ours, theirs): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        require_same_job((parts, &ours), (other, &theirs))?;
        for (own, index) in ours.into_iter().zip(theirs) {
            counterparts[own].push(Counterpart { parts: other, index });
        }
    }
    Ok(counterparts)
}

fn require_same_job(first: (&Parts, &[usize]), second: (&Parts, &[usize])) -> Result<(), Error> {
    for ((parts, matched), which) in [(first, "first log"), (second, "log to learn from")] {
        let (stages, time) = (&parts.run.stages, |index: usize| parts.own.sum(index) + 1.0);
        let share = matched.iter().copied().map(time).sum::<f64>()
            / (0..stages.len()).map(time).sum::<f64>();
        let mut is_matched = vec![false; stages.len()];
        matched.iter().for_each(|&index| is_matched[index] = true);
        let lone = (0..stages.len()).filter(|&index| !is_matched[index]);
        if let Some(longest) =
            lone.max_by(|&a, &b| time(a).total_cmp(&time(b))).filter(|_| share < lessons::SAME_JOB)
        {
            let site = stages[longest].call_site.as_ref().map(|site| format!(" ({site})"));
            return Err(Error::new(format!(
                "these logs are of different jobs: {} of the task time of the {which} is in stages \
                 that the other lacks, most of it in {}{}",
                percent(1.0 - share),
                stages[longest].name,
                site.unwrap_or_default(),
            )));
        }
    }
    Ok(())
}

pub(super) fn fit(parts: &Parts, counterparts: &Counterparts, contention: &Contention) -> Lessons {
    let of_stage = |(index, counterparts): (usize, &Vec<Counterpart>)| {
        let own = Counterpart { parts, index };
        let is_plain = |counterpart: &&Counterpart| {
            let stage = counterpart.stage();
            stage.pieces.iter().all(|piece| piece.read_plainly() && stage.succeeded(piece))
        };
        // What MapReduce's runs teach is in the launch of every task.
        parts.containers.is_none().then_some(())?;
        (!counterparts.is_empty() && is_plain(&&own) && !contention.is_limited(index))
            .then_some(())?;
        let seen: Vec<_> = [&own]
            .into_iter()
            .chain(counterparts)
            .filter(is_plain)
            .map(|it| it.observation(parts))
            .collect();
        let (_, slots, work) = seen[0];
        let (times, cold) = (&parts.own[index], parts.cold.of_stages[index].alone);
        let most = (lessons::MOST_FIXED * work / slots).min(cold + parts.own.sum(index) / slots);
        let further = cost_for_each_slot(&seen)?.clamp(0.0, most) - cold;
        Some((further, vec![further * slots / times.len() as f64; times.len()]))
    };
    let lessons: Vec<_> = counterparts.iter().enumerate().map(of_stage).collect();
    Lessons {
        taught: lessons.iter().flatten().count() as u64,
        further_cost: lessons.iter().map(|it| it.as_ref().map_or(0.0, |it| it.0)).collect(),
        charged: lessons.into_iter().map(|it| it.unwrap_or_default().1).collect(),
    }
}

/// For each slot, time = cost + work × data ÷ slots. This is the least-squares line's intercept.
pub(super) fn cost_for_each_slot(seen: &[(f64, f64, f64)]) -> Option<f64> {
    let points = || seen.iter().map(|&(data, slots, time)| (data / slots, time / slots));
    let (least, most) = points().fold((f64::MAX, 0.0_f64), |(a, b), (x, _)| (a.min(x), b.max(x)));
    (lessons::is_on() && most >= lessons::FAR_ENOUGH * least).then_some(())?;
    let count = seen.len() as f64;
    let (x, y) = points().fold((0.0, 0.0), |sum, it| (sum.0 + it.0 / count, sum.1 + it.1 / count));
    let across: f64 = points().map(|it| (it.0 - x) * (it.1 - y)).sum();
    let along: f64 = points().map(|it| (it.0 - x) * (it.0 - x)).sum();
    Some(y - across / along * x)
}

impl Lessons {
    pub fn assumptions(&self) -> Vec<Assumed> {
        those([(self.taught > 0, Assumed::Taught { rounds: self.taught })])
    }
}
