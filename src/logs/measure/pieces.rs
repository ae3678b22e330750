//! A stage's row of the table: its attempts, and the one piece that each partition's attempts make.

use super::{lanes::Lanes, names, occupancy::Occupancy, slots::Slots, stages::StageRun};
use crate::logs::{
    measurements::{Attempt, Counting, Input, Piece, Rules, Stage, millis},
    recording::{MAP, Millis, Particulars, Rdd, Recording, TaskEnd},
};

/// How often Spark offers free threads again, so the longest that a hand-out itself can lag.
const OFFER_INTERVAL: Millis = 1000;

/// What is known of the whole application before its stages are looked at.
pub(super) struct Setting<'a, 'b> {
    pub log: &'a Recording,
    pub rules: &'b Rules,

    pub lanes: &'b Lanes,
    pub occupancy: &'b Occupancy,
}

impl<'a> Setting<'a, '_> {
    /// All but its place in the graph. `places` gives each logged executor's place in the table.
    pub fn stage(&self, run: &StageRun<'a>, slots: &Slots, places: &[Option<u32>]) -> Stage<'a> {
        let log = self.log;
        let executor = log.tasks[run.attempts[0].0].executor as usize;
        let own_slots = slots.under(&log.executors[executor], run.stage.profile);
        let all_slots = f64::from(self.lanes.threads[executor]);
        let slots_a_task = own_slots.map_or(1, |own| (all_slots / f64::from(own)) as u32).max(1);
        let mut attempts: Vec<_> =
            run.attempts.iter().map(|&it| self.attempt(run, it, places)).collect();
        // A free thread is not room enough for a task that takes several.
        attempts.iter_mut().filter(|_| slots_a_task > 1).for_each(|attempt| attempt.lag = 0);
        let pieces = cut_into_pieces(run, &attempts);
        let rdds: Vec<_> = run.stage.rdds.iter().filter_map(|&id| log.rdd(id)).collect();
        let partitions = rdds.last().map_or(run.stage.task_count, |rdd| rdd.partitions);
        let ends = pieces.iter().map(|piece| &attempts[piece.attempt as usize]);
        let profile = log.profiles.get(&run.stage.profile).filter(|_| run.stage.profile > 0);
        let (name, fingerprint) = match &log.particulars {
            Particulars::Spark => {
                (format!("stage {}", run.stage.id), fingerprint(&run.stage.name, &rdds))
            }
            Particulars::Hadoop(history) => {
                let name = if run.stage.id == MAP { "map" } else { "reduce" };
                (name.into(), format!("\n{name} {}", history.kind_of_job.replace('\n', " ")))
            }
        };
        let query = run.job.and_then(|job| log.query(job.query?));
        let counting = query.map_or(self.rules.counting, |query| Counting::of(log, query));
        let input = input(run, &rdds, &attempts);
        Stage {
            id: run.stage.id,
            name,
            job: run.job.map(|job| job.id),
            query: run.job.and_then(|job| job.query),
            call_site: names::call_site(&run.stage.name),
            fingerprint,
            input,
            statement: run.job.and_then(|job| log.statement_of(job)),
            plan_size: query.map_or(0, |query| query.plan_size),
            batch: run.job.and_then(|job| job.batch.as_ref()),
            state_rows: run.stage.state_rows,
            state_bytes: run.stage.state_bytes,
            operators: Vec::new(),
            counting,

            committed: None,
            reads: Vec::new(),
            after: Vec::new(),
            driver_time: 0,
            was_triggered: false,
            is_barrier: rdds.iter().any(|rdd| rdd.is_barrier)
                || trains_in_step(&run.stage.name, &attempts),
            slots_a_task,
            has_own_executors: profile.is_some_and(|it| it.executor_cores.is_some()),
            submitted: run.submitted,
            started: run.started,
            finished: ends.map(|it| run.cut_short(it.task, it.end)).fold(0, Millis::max),
            planned: run.stage.task_count,
            is_whole: pieces.len() == partitions as usize
                && pieces.iter().all(|piece| piece.partition < partitions),
            attempts,
            pieces,
        }
    }

    fn attempt(
        &self,
        run: &StageRun,
        (number, partition): (usize, u32),
        places: &[Option<u32>],
    ) -> Attempt<'a> {
        let (task, seat) = (&self.log.tasks[number], self.lanes.seats[number]);
        let lag = task.launched.saturating_sub(seat.free_since.max(run.started));
        // Waits for cached blocks are simulated, and so left out.
        let longest_lag = match run.stage.cached_rdds.is_empty() {
            true => millis(self.rules.locality_wait) + OFFER_INTERVAL,
            false => OFFER_INTERVAL / 10,
        };
        Attempt {
            task,
            partition,
            executor: places[task.executor as usize].unwrap_or_default(),
            thread: seat.thread,
            end: seat.end,
            lag: if lag <= longest_lag { lag as u32 } else { 0 },
            concurrency: self.occupancy.mean_between(task.launched, seat.end).max(1.0) as f32,
        }
    }
}

fn cut_into_pieces(run: &StageRun, attempts: &[Attempt]) -> Vec<Piece> {
    let mut places: Vec<u32> = (0..attempts.len() as u32).collect();
    let partition = |place: &u32| attempts[*place as usize].partition;
    places.sort_by_key(partition);
    let mut pieces: Vec<_> = places
        .chunk_by(|a, b| partition(a) == partition(b))
        .map(|places| (places[0], piece(run, attempts, places)))
        .collect();
    pieces.sort_by_key(|&(first, _)| first);
    pieces.into_iter().map(|(_, piece)| piece).collect()
}

/// Attempts lost with an executor are left out: the scenario's losses make those again.
fn piece(run: &StageRun, attempts: &[Attempt], places: &[u32]) -> Piece {
    let at = |place: u32| &attempts[place as usize];
    let length =
        |place: u32| run.cut_short(at(place).task, at(place).end) - at(place).task.launched;
    let (first, places) = (places[0], places.iter().copied());
    let success = places.clone().find(|&place| at(place).succeeded());
    let chosen = success.or(places.clone().max_by_key(|&place| length(place))).unwrap_or(first);
    let mut threw = places.filter(|&other| {
        let is_before_success = success.is_none_or(|success| other < success);
        other != chosen && is_before_success && matches!(at(other).task.end, TaskEnd::Threw(_))
    });
    let (before, earlier) = match at(chosen).task.speculative && chosen != first {
        true => (at(chosen).task.launched - at(first).task.launched, Some(first)),
        false => (threw.clone().map(length).sum(), threw.next()),
    };
    let time = (u64::from(at(first).lag) + before + length(chosen)) as f64;
    Piece { partition: at(first).partition, attempt: chosen, earlier, time, cache: None }
}

/// A stage that reads a cached dataset is marked later, once that is known.
/// These libraries' tasks talk to each other as they train, and older versions ask for no barrier.
fn trains_in_step(call_site: &str, attempts: &[Attempt]) -> bool {
    const TOGETHER: Millis = 1000;
    let ends = || attempts.iter().map(|attempt| attempt.end);
    let (first_end, last_end) = (ends().min().unwrap_or(0), ends().max().unwrap_or(0));
    ["at XGBoost", "at LightGBM"].iter().any(|library| call_site.contains(library))
        && attempts.len() > 1
        && last_end - first_end <= TOGETHER
        && attempts.iter().all(|attempt| attempt.task.launched + TOGETHER < first_end)
}

fn input(run: &StageRun, rdds: &[&Rdd], attempts: &[Attempt]) -> Input {
    let scopes = || rdds.iter().filter_map(|rdd| rdd.scope.as_deref());
    let was_revised = scopes().any(|it| ["AQEShuffleRead", "CustomShuffleReader"].contains(&it));
    let metrics = || attempts.iter().map(|attempt| &attempt.task.metrics);
    let fetches = run.stage.parents.as_ref().is_some_and(|parents| !parents.is_empty())
        || metrics().any(|it| it.shuffle_read_bytes > 0);
    let reads_storage = metrics().any(|it| it.input_bytes > 0);
    let scans = rdds.iter().any(|rdd| {
        rdd.name.ends_with("FileScanRDD") || (rdd.name == "GpuDataSourceRDD" && reads_storage)
    });
    // Photon brings a broadcast to a scan as the other side of a product.
    let has = |name: &str| rdds.iter().any(|rdd| rdd.name == name);
    match () {
        () if has("PhotonFileScanRDD") && has("CartesianRDD") => Input::Files,
        () if was_revised || fetches => {
            let of_sql = run.job.is_some_and(|job| job.query.is_some() && job.batch.is_none());
            Input::Shuffle { of_sql, was_revised }
        }
        () if scans => Input::Files,
        () if reads_storage => Input::Blocks,
        () => Input::Other,
    }
}

/// The call site and the operations, without the numbers that differ from run to run.
fn fingerprint(name: &str, rdds: &[&Rdd]) -> String {
    let mut operations: Vec<_> =
        rdds.iter().filter_map(|rdd| rdd.scope.as_deref()?.split(' ').next()).collect();
    // Whether a shuffle's reading is revised depends on the cluster's size.
    operations.retain(|it| !["AQEShuffleRead", "CustomShuffleReader", "Exchange"].contains(it));
    operations.sort_unstable();
    operations.dedup();
    let site = name.replace(|letter: char| letter.is_ascii_digit(), "");
    format!("{site}\n{}", operations.join(" "))
}
