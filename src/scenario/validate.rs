//! The rules that a scenario's types alone do not state.

use std::collections::BTreeSet;

use super::{
    Actor, Change, Cluster, Data, Engine, FixedBy, Job, Pin, Round, Scenario, graph::Graph, limits,
};
use crate::{
    error::{Error, quoted, require},
    order,
    units::{Bytes, Time},
};

impl Scenario {
    pub fn validate(&self) -> Result<(), Error> {
        limits::NAME.check(self.name.as_deref().map_or(0, str::len) as u64, "name")?;
        cluster(&self.cluster).map_err(|error| error.within("cluster"))?;
        if let Some(log) = self.provenance() {
            log.validate().map_err(|error| error.within("recorded.log"))?;
        }
        limits::CHANGES.check(self.changes.len() as u64, "changes")?;
        let mut workers = u64::from(self.cluster.workers);
        let threads = self.cluster.mean_threads();
        each(&self.changes, "changes", |written| {
            workers += u64::from(written.add.unwrap_or(0));
            limits::THREADS.check((workers as f64 * threads) as u64, "add")?;
            change(written)
        })?;
        require(workers > 0, "cluster.workers", "must be at least 1, unless a change adds some")?;
        if self.is_pool() {
            return super::pool::validate(self, workers);
        }
        require(self.share.is_none(), "share", "is for a pool; write jobs in place of job")?;
        if self.job.engine == Engine::Continuous {
            return super::continuous::rules::validate(&self.job, &self.cluster);
        }
        super::continuous::rules::absent_from(&self.job)?;
        finite_job(&self.job).map_err(|error| error.within("job"))?;
        let written = || rounds_and_pins(&self.job).map_err(|error| error.within("job"));
        let graph = self.job.graph_checked_by(written, turns_have_their_own_names)?;
        pieces_fit_a_worker(&graph, self.cluster.most_threads())?;
        let stated = graph.rounds.iter().filter_map(|round| stated_pieces(round.written));
        limits::PIECES.check(stated.map(|pieces| pieces as u64).sum(), "job.rounds")
    }
}

/// A turn is named by its number, and so a round outside the loop may have taken its name.
fn turns_have_their_own_names(graph: &Graph) -> Result<(), Error> {
    let mut taken = BTreeSet::new();
    for round in &graph.rounds {
        if !taken.insert(round.name.as_str()) {
            let message =
                format!("{} names two rounds once loops are expanded", quoted(&round.name));
            return Err(Error::at(format!("{}.name", round.path), message));
        }
    }
    Ok(())
}

fn pieces_fit_a_worker(graph: &Graph, most: u32) -> Result<(), Error> {
    let Some(round) = graph.rounds.iter().find(|round| round.written.threads() > most) else {
        return Ok(());
    };
    let message = format!("is more than any worker has; the largest has {most}");
    Err(Error::at(format!("{}.threads", round.path), message))
}

pub(super) fn each<'a, T>(
    items: &'a [T],
    field: &str,
    mut check: impl FnMut(&'a T) -> Result<(), Error>,
) -> Result<(), Error> {
    items.iter().enumerate().try_for_each(|(place, item)| {
        check(item).map_err(|error| error.within(&format!("{field}[{place}]")))
    })
}

pub(super) fn between(value: Option<f64>, least: f64, most: f64, path: &str) -> Result<(), Error> {
    match value {
        Some(value) if !(least..=most).contains(&value) => {
            Err(Error::at(path, format!("must be from {least} to {most}, not {value:?}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn not_zero(size: Option<Bytes>, path: &str) -> Result<(), Error> {
    require(size != Some(Bytes::ZERO), path, "must be more than 0")
}

pub(super) fn at_least_one(count: Option<u32>, path: &str) -> Result<(), Error> {
    require(count != Some(0), path, "must be at least 1")
}

fn cluster(cluster: &Cluster) -> Result<(), Error> {
    at_least_one(Some(cluster.threads), "threads")?;
    at_least_one(Some(cluster.workers_per_machine), "workers_per_machine")?;
    limits::THREADS.check(cluster.threads.into(), "threads")?;
    between(cluster.price, 0.0, 1e9, "price")?;
    not_zero(cluster.move_rate, "move_rate")?;
    not_zero(cluster.network_rate, "network_rate")?;
    if let Some(autoscale) = &cluster.autoscale {
        require(autoscale.backlog > Time::ZERO, "autoscale.backlog", "must be more than 0")?;
        let is_period = autoscale.sustained_backlog != Some(Time::ZERO);
        require(is_period, "autoscale.sustained_backlog", "must be more than 0")?;
        between(autoscale.ratio, 0.001, 1.0, "autoscale.ratio")?;
        require(autoscale.idle > Time::ZERO, "autoscale.idle", "must be more than 0")?;
    }
    between(cluster.provider.as_ref().map(|provider| provider.rate), 0.0, 1e6, "provider.rate")?;
    let on_demand = cluster.provider.as_ref().and_then(|provider| provider.on_demand);
    between(on_demand, 0.0, 1.0, "provider.on_demand")?;
    if let Some(billing) = &cluster.billing {
        billing.validate().map_err(|error| error.within("billing"))?;
    }
    if let Some(faults) = &cluster.faults {
        between(Some(faults.passing), 0.0, 1.0, "faults.passing")?;
        between(Some(faults.slowdown), 1.0, 1000.0, "faults.slowdown")?;
    }
    if let Some(memory) = &cluster.memory {
        between(memory.tracked_share, 0.0, 1.0, "memory.tracked_share")?;
        between(memory.held_share, 0.0, 1.0, "memory.held_share")?;
        between(memory.guaranteed_share, 0.0, 1.0, "memory.guaranteed_share")?;
        between(memory.pause_share, 0.0, 100.0, "memory.pause_share")?;
        not_zero(memory.off_heap, "memory.off_heap")?;
        not_zero(memory.disk_rate, "memory.disk_rate")?;
        let advice = "leaves no budget; it must be more than reserved, with tracked_share above 0";
        require(memory.budget() > Bytes::ZERO, "memory.size", advice)?;
    }
    if let Some(contention) = &cluster.contention {
        contention.validate().map_err(|error| error.within("contention"))?;
    }
    super::kinds::validate(cluster)
}

fn change(change: &Change) -> Result<(), Error> {
    let advice = "needs exactly one of add and reclaim";
    require(change.add.is_some() != change.reclaim.is_some(), "", advice)?;
    let Some(count) = change.reclaim else {
        let given = [
            ("by", change.by.is_some()),
            ("policy", change.policy.is_some()),
            ("grace", change.grace.is_some()),
            ("which", change.which.is_some()),
            ("among", change.among.is_some()),
            ("replaced_after", change.replaced_after.is_some()),
        ];
        return none_of(&given, "belongs to a reclaim, not to a grant");
    };
    at_least_one(change.among, "among")?;
    if change.by == Some(Actor::Provider) {
        let given = [
            ("among", change.among.is_some()),
            ("replaced_after", change.replaced_after.is_some()),
        ];
        none_of(&given, "does not go with a provider, which has cluster.provider.replace")?;
    }
    let Some(which) = &change.which else { return Ok(()) };
    let distinct = order::set_of(which.iter().copied()).len();
    require(distinct == which.len(), "which", "names one victim twice")?;
    let advice = format!("lists {distinct}, but reclaim is {count}; make them agree");
    require(distinct == count as usize, "which", &advice)
}

pub(super) fn none_of(fields: &[(&str, bool)], message: &str) -> Result<(), Error> {
    fields.iter().try_for_each(|&(field, given)| require(!given, field, message))
}

fn finite_job(job: &Job) -> Result<(), Error> {
    require(!job.rounds.is_empty(), "rounds", "needs at least one round")?;
    limits::ROUNDS.check(job.rounds.len() as u64, "rounds")?;
    limits::PINS.check(job.pins.len() as u64, "pins")?;
    super::Pace::validate(&job.paces)?;
    at_least_one(job.attempts, "attempts")?;
    limits::ATTEMPTS_OF_A_PIECE.check(job.attempts().into(), "attempts")?;
    between(job.scale, 0.001, 1e6, "scale")?;
    between(job.slow_start, 0.0, 1.0, "slow_start")?;
    if let Some(speculation) = &job.speculation {
        between(Some(speculation.quantile), 0.0, 1.0, "speculation.quantile")?;
        between(Some(speculation.multiplier), 0.0, 1000.0, "speculation.multiplier")?;
    }
    if let Some(count) = &job.piece_count {
        at_least_one(Some(count.default), "piece_count.default")?;
        limits::PIECES.check(count.default.into(), "piece_count.default")?;
        not_zero(Some(count.split), "piece_count.split")?;
        not_zero(count.hidden, "piece_count.hidden")?;
        if let Some(revise) = &count.revise {
            not_zero(Some(revise.target), "piece_count.revise.target")?;
            between(Some(revise.large_factor), 1.0, 1e6, "piece_count.revise.large_factor")?;
        }
    }
    Ok(())
}

/// These checks must look at nothing else, since they are not repeated when the rest changes.
fn rounds_and_pins(job: &Job) -> Result<(), Error> {
    let mut names = BTreeSet::new();
    each(&job.rounds, "rounds", |written| round_or_loop(written, &mut names))?;
    names.clear();
    each(&job.pins, "pins", |written| pin(written, &mut names))
}

pub(super) fn new_name<'a>(name: &'a str, taken: &mut BTreeSet<&'a str>) -> Result<(), Error> {
    require(!name.trim().is_empty(), "name", "must not be empty")?;
    limits::NAME.check(name.len() as u64, "name")?;
    if taken.insert(name) {
        Ok(())
    } else {
        Err(Error::at("name", format!("{} is used twice; give each its own name", quoted(name))))
    }
}

fn round_or_loop<'a>(written: &'a Round, names: &mut BTreeSet<&'a str>) -> Result<(), Error> {
    new_name(&written.name, names)?;
    limits::NAME.check(written.description.as_deref().map_or(0, str::len) as u64, "description")?;
    at_least_one(written.repeat, "repeat")?;
    if written.rounds.is_empty() {
        return round(written);
    }
    let only_a_loop = Round {
        name: written.name.clone(),
        description: written.description.clone(),
        repeat: written.repeat,
        rounds: written.rounds.clone(),
        ..Round::default()
    };
    let advice = "a loop has only name, description, repeat and rounds; move the rest inside";
    require(*written == only_a_loop, "", advice)?;
    each(&written.rounds, "rounds", |inner| round_or_loop(inner, names))
}

pub(super) fn stated_pieces(round: &Round) -> Option<usize> {
    round.times.as_ref().map(|times| times.len()).or(round.pieces.map(|pieces| pieces as usize))
}

fn round(round: &Round) -> Result<(), Error> {
    let ways = [round.times.is_some(), round.time.is_some(), round.data.is_some()];
    let advice = "needs its work in exactly one way: times; pieces and time; or data";
    require(ways.iter().filter(|&&given| given).count() == 1, "", advice)?;
    at_least_one(round.pieces, "pieces")?;
    at_least_one(round.recut, "recut")?;
    at_least_one(round.threads, "threads")?;
    require(round.fixed_by != Some(FixedBy::Width), "fixed_by", "width is for continuous jobs")?;
    between(round.fetching, 0.0, 1.0, "fetching")?;
    between(round.work_share, 0.0, 1.0, "work_share")?;
    if round.data.is_some() {
        none_of(
            &[
                ("work_share", round.work_share.is_some()),
                ("piece_cost", round.piece_cost.is_some()),
            ],
            "cannot go with data",
        )?;
    }
    between(round.thread_share, 0.0, 1.0, "thread_share")?;
    if round.thread_share.is_some() {
        let given = [("uses", !round.uses.is_empty()), ("together", round.together == Some(true))];
        none_of(&given, "cannot go with thread_share")?;
    }
    between(round.spread, 0.0, 5.0, "spread")?;
    between(round.per_thread, 1e-6, 1e6, "per_thread")?;
    if let Some(demand) = &round.demand {
        demand.validate().map_err(|error| error.within("demand"))?;
    }
    let memory = round.memory.clone().unwrap_or_default();
    between(memory.per_byte, 0.0, 1000.0, "memory.per_byte")?;
    between(memory.spill_ratio, 0.0, 1000.0, "memory.spill_ratio")?;
    if let Some(plan) = &round.plan {
        plan.validate().map_err(|error| error.within("plan"))?;
    }
    if let Some(sizing) = &round.sizing {
        between(sizing.per_thread, 1e-6, 1e6, "sizing.per_thread")?;
        let is_by_size =
            matches!(round.fixed_by, Some(FixedBy::Files | FixedBy::Default | FixedBy::Engine));
        require(is_by_size, "sizing", "goes with a fixed_by of files, default or engine")?;
    }
    let lists = [
        ("bytes", round.bytes.as_ref().and_then(|column| column.listed_len())),
        ("records", round.records.as_ref().and_then(|column| column.listed_len())),
        ("output_bytes", round.output_bytes.as_ref().and_then(|column| column.listed_len())),
        ("memory.working_set", memory.working_set.and_then(|column| column.listed_len())),
        ("memory.untracked", memory.untracked.and_then(|column| column.listed_len())),
    ];
    if let Some(written) = &round.data {
        let given = [
            ("hot", round.hot.is_some()),
            ("recut", round.recut.is_some()),
            ("failure", round.failure.is_some()),
            ("fixed_by", round.fixed_by.is_some()),
            ("bytes", round.bytes.is_some()),
            ("records", round.records.is_some()),
            ("output_bytes", round.output_bytes.is_some()),
        ];
        none_of(&given, "goes with times or time, not with data")?;
        let listed = lists.map(|(field, len)| (field, len.is_some()));
        none_of(&listed, "cannot be a list, since data leaves the piece count free")?;
        return data(written).map_err(|error| error.within("data"));
    }
    let Some(pieces) = stated_pieces(round) else {
        return Err(Error::at("pieces", "is required beside time"));
    };
    if round.times.is_some() {
        require(pieces > 0, "times", "is empty; a round needs at least one piece")?;
        let given = [("spread", round.spread.is_some()), ("hot", round.hot.is_some())];
        none_of(&given, "goes with time, not with times")?;
        let agrees = round.pieces.is_none_or(|stated| stated as usize == pieces);
        require(agrees, "pieces", "differs from the number of times; to re-divide them use recut")?;
    }
    let in_range = round.hot_piece.is_none_or(|piece| (piece as usize) < pieces);
    require(in_range, "hot_piece", "is past the last piece; pieces are numbered from 0")?;
    let in_range = round.failure.as_ref().is_none_or(|failure| (failure.piece as usize) < pieces);
    require(in_range, "failure.piece", "is past the last piece; pieces are numbered from 0")?;
    match lists.into_iter().find(|(_, len)| len.is_some_and(|len| len != pieces)) {
        Some((field, _)) => {
            Err(Error::at(field, format!("must list {pieces}, one for each piece")))
        }
        None => Ok(()),
    }
}

fn data(data: &Data) -> Result<(), Error> {
    not_zero(Some(data.rate), "rate")?;
    not_zero(data.record_size, "record_size")?;
    between(data.skew, 0.0, 1.0, "skew")?;
    between(data.output_ratio, 0.0, 1000.0, "output_ratio")?;
    let Some(files) = &data.files else { return Ok(()) };
    let given = [("bytes", data.bytes.is_some()), ("skew", data.skew.is_some())];
    none_of(&given, "goes with a redistribution, not with files")?;
    at_least_one(files.count, "files.count")?;
    limits::PIECES.check(files.count.unwrap_or(1).into(), "files.count")?;
    let listed = files.size.listed_len();
    require(listed != Some(0), "files.size", "is empty; a round needs at least one file")?;
    let agrees = listed.zip(files.count).is_none_or(|(len, count)| len == count as usize);
    require(agrees, "files.count", "differs from the number of sizes listed")
}

fn pin<'a>(pin: &'a Pin, names: &mut BTreeSet<&'a str>) -> Result<(), Error> {
    new_name(&pin.name, names)?;
    between(pin.untracked_copy, 0.0, 100.0, "untracked_copy")?;
    require(pin.size.listed_len() != Some(0), "size", "is an empty list")?;
    let rebuild_times = pin.rebuild.as_ref().and_then(|column| column.listed_len());
    require(rebuild_times != Some(0), "rebuild", "is an empty list")?;
    let both = pin.release.is_some() && pin.release_after.is_some();
    require(!both, "release_after", "cannot go with release; keep one of them")
}
