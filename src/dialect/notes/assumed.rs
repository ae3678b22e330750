//! What a prediction from a log rests on.

use crate::{
    dialect::Dialect,
    logs::notes::Assumed,
    scenario::Switch,
    units::{Bytes, Time},
    wording::{bytes, duration, number, percent, plural},
};

pub(super) fn switch(assumed: Assumed) -> Option<Switch> {
    matches!(assumed, Assumed::CountsFollow { .. }).then(|| Switch {
        label: "Task counts follow the cluster".into(),
        path: "job.piece_count.follow_cluster".into(),
    })
}

impl Dialect {
    pub(super) fn assumed(self, assumed: Assumed) -> String {
        let Self { worker, round, coordinator, record, .. } = self;
        let (time, size) = (|it: Time| duration(it.seconds()), |it: Bytes| bytes(it.0 as f64));
        match assumed {
            Assumed::Scaling { by_platform, cap, is_stated, startup } => format!(
                "{} can get {}, {}, each {} after it asks.",
                match by_platform {
                    true => "The platform's scaling, simulated by Spark's rule,",
                    false => "Dynamic allocation",
                },
                worker.count(cap),
                if is_stated { "its stated cap" } else { "the most that it had" },
                time(startup),
            ),
            Assumed::OneHost => {
                format!("All {worker}s shared one host, and so does any that is added.")
            }
            Assumed::LaterWorkersAlike { threads } => format!(
                "{worker:#}s that came later differed in size; here each runs {} at once.",
                self.piece.count(threads)
            ),
            Assumed::AnyWorkerWillDo => {
                "A stage whose resource profile had executors of its own may here run on any."
                    .into()
            }
            Assumed::Containers(most) => format!(
                "The job can have {} at once, the most that it had. A history does not show what \
                 else the cluster had free.",
                worker.count(most),
            ),
            Assumed::Launch(launch) => format!(
                "Every task is taken to spend {} on its launch, however little data it has. A \
                 history shows that only roughly.",
                time(launch),
            ),
            Assumed::UberStartsFree => "Its tasks needed no containers of their own. With more \
                containers each would wait for one and start a process, which takes seconds that \
                are not simulated."
                .into(),
            Assumed::SlowStart(share) => format!(
                "mapreduce.job.reduce.slowstart.completedmaps is taken to be {share}, from when \
                 the first reducer started."
            ),
            Assumed::NoFetching => "No reducer that succeeded started after the maps, so the \
                history cannot show how long fetching takes. It is taken to take no time."
                .into(),
            Assumed::ThreadShare { round, share } => format!(
                "The tasks of {} had only {} of the containers while they queued, as when theirs \
                 are larger or the cluster is busy. They get that share in any what-if.",
                (self.numbered_round)(round),
                percent(share),
            ),
            Assumed::MasterLostAlike => {
                format!("The {coordinator} is lost at the same time in any what-if.")
            }
            Assumed::LossesScale => format!(
                "At another cluster size, each recorded loss takes the same share of the \
                 {worker}s, and at least one, at the same time."
            ),
            Assumed::Migration(rate) => {
                format!("A decommissioned {worker} moves its blocks at {}/s.", size(rate))
            }
            Assumed::WarmUp(longest) => format!(
                "An executor's first tasks, in all and in each stage, pay up to {} for warming \
                 up. Every executor is taken to pay that, however many there are.",
                time(longest)
            ),
            Assumed::GuessedWarmUp { share, most, rounds } => format!(
                "Where a stage ran in one wave, the log cannot show how much of it was warming \
                 up. That is taken to be {} of a task, and at most {}, in {}.",
                percent(share),
                time(most),
                round.count(rounds),
            ),
            Assumed::CacheSizedByReads => {
                "Cached blocks are as large as the input bytes of the tasks that read them.".into()
            }
            Assumed::RebuiltAsAtFirst => {
                "No cached block was missed, so one takes as long to rebuild as to compute at first."
                    .into()
            }
            Assumed::OneCopyOfCache => "A replicated cache takes memory for every copy, but only \
                the first copy is simulated: losing its executor costs a rebuild that Spark would \
                be spared."
                .into(),
            Assumed::OffHeapCacheFits => "A cache outside the heap is taken always to fit.".into(),
            Assumed::UnsizedCaches(caches) => format!(
                "The log gives no size for {}, left out of the memory figures.",
                plural(caches, "cached dataset")
            ),
            Assumed::CacheRoom(share) => format!(
                "The cache is taken to use {} of its room, since blocks need some to be unrolled.",
                percent(share)
            ),
            Assumed::MissPrice(price) => format!(
                "A miss is priced at {} times what rebuilding took, so that the stages that read \
                 the cache take as long as they did. The simulation as recorded is no check of \
                 that.",
                number(price)
            ),
            Assumed::Waits(total) => format!(
                "Slots stood free for {} while tasks waited, as they do for a place near their \
                 data. That wait is taken to be the same at any cluster size.",
                time(total)
            ),
            Assumed::HeapSuffices => format!(
                "Less memory changes only caching and spill. A {record} does not show how much \
                 heap a task needs, so it cannot foretell running out."
            ),
            Assumed::SpillRate(rate) => {
                format!("Spill is written and read back at {} a second.", size(rate))
            }
            Assumed::Needs { size: needs, is_heap } => format!(
                "The task that failed is taken to need {} of {}. The {record} shows only that it \
                 needs more than it had.",
                size(needs),
                if is_heap { "heap" } else { "memory overhead" },
            ),
            Assumed::CountsFollow { rounds } => format!(
                "The task count of {} matches the cluster's size, and is taken to follow it. One \
                 {record} cannot prove that.",
                round.count(rounds)
            ),
            Assumed::Taught { rounds } => format!(
                "For {}, the other runs show how much of the time does not divide among \
                 {worker}s. That part is simulated as a warm-up that each of them pays.",
                round.count(rounds),
            ),
            Assumed::StorageLimit { round, rate } => format!(
                "The tasks of {} ran more slowly the more of them ran. They are taken to queue \
                 for storage that serves the whole cluster {} a second, and that writes three \
                 copies of any output.",
                (self.numbered_round)(round),
                size(rate),
            ),
            Assumed::DatabaseLimit { round, records } => format!(
                "The tasks of {} ran more slowly the more of them ran. Their database is taken \
                 to serve {} a second in all.",
                (self.numbered_round)(round),
                plural(records, "row"),
            ),
            Assumed::SpareContainers(count) => format!(
                "No task waited for {}, so the {record} cannot show how many there was room for. \
                 It is taken to be {}, twice as many as it used.",
                worker.a(),
                worker.count(count),
            ),
            Assumed::Cores { round, cores } => format!(
                "The tasks of {} ran faster as their machines emptied. Each machine is taken to \
                 run {} of them at full speed.",
                (self.numbered_round)(round),
                crate::wording::number(cores),
            ),
            Assumed::Paces => "What is still unexplained in the other runs is put down to the pace of their \
                tasks. Between two runs it is taken in proportion, and beyond them as in the nearest."
                .into(),
            Assumed::NoStorageLimit => format!(
                "No task was seen to queue for storage, so a task's own work takes as long at any \
                 cluster size. A {record} cannot show a limit of storage, disks, cores or the \
                 network that only a larger cluster would meet."
            ),
            Assumed::FirstComeFirstServed => {
                "Fair scheduling is treated as first come, first served.".into()
            }
            Assumed::JobOrder => {
                "A job waits for the jobs that had ended when it was submitted.".into()
            }
            Assumed::SameBatches => "A stream's batch starts no sooner than it did, and holds the \
                same input. A real stream that fell behind would run fewer and larger batches."
                .into(),
            Assumed::Barrier => "A barrier stage needs a slot for every task at once. After a \
                loss only the lost tasks run again here, where Spark would repeat them all."
                .into(),
            Assumed::Alone => "These jobs have the cluster to themselves, and whatever was cached \
                before them stays as it was."
                .into(),
            Assumed::RetriesAsOne => "A task that threw and was retried, or was overtaken by a \
                speculative copy, is one task that takes the whole of that time."
                .into(),
            Assumed::NoFurtherCopies => {
                "Speculation is replayed as it turned out: no further copies are simulated.".into()
            }
            Assumed::OnlyStartedTasks => {
                "A failed job holds only the tasks that had started when it failed.".into()
            }
        }
    }
}
