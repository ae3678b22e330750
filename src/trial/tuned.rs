//! The tuned numbers of the fit and of the likely range, by the mechanism that uses them. What an
//! engine itself fixes, such as Spark's reserved memory, is not tuned and stands where it is used.
//!
//! In tests, `PIECEWORK_WITHOUT` may name a mechanism to turn off, so that the accuracy table shows
//! what that one earns. Times are milliseconds unless they are a `Time`.

use crate::units::{Bytes, Time};

/// Gives each mechanism a module with its numbers, and with `is_on`.
macro_rules! mechanisms {
    ($($(#[$what:meta])+ $mechanism:ident {
        $($(#[$reason:meta])+ $name:ident: $kind:ty = $value:expr;)*
    })*) => {
        $($(#[$what])+
        pub(crate) mod $mechanism {
            $($(#[$reason])+
            pub const $name: $kind = $value;)*

            pub fn is_on() -> bool {
                !super::is_off(stringify!($mechanism))
            }
        })*

        #[cfg(test)]
        const MECHANISMS: &[&str] = &[$(stringify!($mechanism)),*];
    };
}

mechanisms! {
    // The fit.

    /// Executors that were not there at first are asked for, and take a while to come.
    start_up {
        /// In a log with no request times, those that arrive within this of the first were asked
        /// for with it.
        WINDOW: u64 = 120_000;
    }
    /// An executor's first tasks, in all and in each stage, pay for being first.
    warm_up {
        /// A task is a first one if it starts within this share of its executor's very first.
        FIRST_WAVE: f64 = 0.25;
        /// A cost of being first is one that even this quantile of the first tasks paid.
        QUICKEST: f64 = 0.1;
        /// A difference in run time is believed when it is this many standard errors.
        SIGNIFICANT: f64 = 2.5;
        /// Less than this is not worth a note.
        NOTICEABLE: f64 = 100.0;
    }
    /// A stage of one wave has no later tasks to compare with, so its warm-up is guessed.
    guessed_warm_up {
        /// Where stages do have them, first tasks usually spend a fifth to a third of their run on
        /// compiling code and opening what they read.
        SHARE: f64 = 0.2;
        /// Compiling and connecting are over by then, however long the task.
        LONGEST: f64 = 20_000.0;
    }
    /// Executors that warm up together on one host slow each other.
    crowding {
        /// Deserialising that takes this many times its CPU time is waiting for the host's cores.
        STARVED: f64 = 2.0;
    }
    /// A task has a fixed cost inside its run time too, by its language.
    task_cost {
        /// Setting up the generated code and the buffers of Spark SQL.
        OF_SQL: f64 = 10.0;
        /// Handing a task to a Python process over a socket, and waiting for its last word.
        OF_PYTHON: f64 = 50.0;
        /// Opening, closing and committing a file of output. Recorded jobs show 25 to 230.
        OF_WRITING: f64 = 70.0;
        /// Launching a task takes no longer than this once its executor has its code.
        WARM_LAUNCH: f64 = 25.0;
    }

    /// A first wave's tasks go to the executors that they went to.
    placement {}
    /// Evictions make garbage, whose collection stops the tasks that hit as well.
    pauses {
        /// This quantile of the hits' pauses is what they would pay anyway.
        USUAL: f64 = 0.25;
    }
    /// A cache cannot use all of its room, and a miss costs more than its rebuilding.
    cache_edge {
        /// Readers may do more with a dataset than its producer did; nobody caches what costs nothing.
        MOST_FURTHER_WORK: f64 = 0.5;
        /// To unroll a block, the store of Spark before 1.6 clears up to half as much again as it
        /// takes. Later ones are taken to need no such room, unless their logs show that they did.
        UNROLLING: f64 = 0.5;
        /// The shares of the room that are tried. Each takes a run.
        SHARES: [f64; 9] = [1.0, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6];
        /// A price further out than this would be covering for something other than the cache.
        PRICES: (f64, f64) = (0.5, 2.0);
        /// So many halvings narrow that to 2%.
        PRICING_ROUNDS: usize = 6;
        /// A simulation this near to the log needs no other share or price.
        NEAR_ENOUGH: f64 = 0.02;
    }
    /// Part of a task's time went to its spill.
    spill {
        /// No log times its spill. This is an ordinary disk, unless the tasks were too quick for it.
        DISK_RATE: super::Bytes = super::Bytes::mebibytes(100);
        /// A task also computes, so no more of its time than this is put down to spill,
        MOST_SHARE: f64 = 0.5;
        /// in this share of the tasks. The rest may have met the disk's cache.
        TASKS: f64 = 0.95;
    }
    /// A task with little data leaves most of its pages of memory empty.
    pages {
        /// Rows take up to this many times as much room in memory as they do packed.
        MOST_EXPANSION: f64 = 10.0;
    }
    /// Tasks queue for storage that the whole cluster shares.
    storage {
        /// Fewer tasks than these show nothing beyond chance,
        FEWEST_TASKS: usize = 32;
        /// and nor do fewer slots.
        FEWEST_AT_ONCE: f64 = 8.0;
        /// Tasks do the same work if what they read and write is within this share of the median's.
        ALIKE: f64 = 0.1;
        /// This quantile of them is taken not to have queued.
        QUICKEST: f64 = 0.1;
        /// Waiting must make the usual task this many times as long as the quickest,
        QUEUEING: f64 = 1.5;
        /// and those that end a stage must be this many times as fast as the usual one.
        RELIEF: f64 = 1.4;
        /// Those are this share of the last wave, by when most slots are empty.
        LAST: f64 = 0.25;
        /// A stage that is over in two waves never empties enough for that. It has queued if its
        /// usual task took this many times as long as the quickest.
        PLAIN_QUEUEING: f64 = 3.0;
        /// A doubling of the slots that moves less than this many times the bytes has met a limit.
        FLAT: f64 = 1.25;
        /// Another stage is at the limit too if it moves this share of the rate.
        AT_THE_LIMIT: f64 = 0.6;
    }
    /// A stage's task count follows its data, the settings or the cluster.
    counts {
        /// It is taken to follow the cores only if they were the same for this long around its start.
        SETTLING: u64 = 1000;
        /// Packing whole files or partitions falls short of the count that it aims at by up to this,
        FEWEST_PACKED: f64 = 0.5;
        /// and passes it by up to this.
        MOST_PACKED: f64 = 1.25;
        /// Tasks with fewer bytes than this were whole files, not blocks of larger ones.
        SMALLEST_BLOCK: f64 = (16 << 20) as f64;
        /// This quantile of the tasks read a full block. The largest may hold a file's tail too.
        FULL_BLOCK: f64 = 0.9;
    }
    /// Slots that stood free while tasks waited do so at any size.
    waits {
        /// A shorter wait, as a share of its stage, is the clocks' error.
        NOTICEABLE: f64 = 0.02;
    }
    /// The driver's time after the last task gets a round.
    closing {
        /// A smaller share of the whole would not show.
        SHARE: f64 = 0.005;
    }
    /// The executors that were lost, or granted, are so again.
    losses {
        /// Changes of one kind this close together are one, as one order's executors are.
        TOGETHER: super::Time = super::Time::from_whole_seconds(1);
        /// A task that has run this many times as long as its stage's usual one has gone silent.
        SILENT: f64 = 2.0;
        /// Not in any log: about what a gigabit link carries.
        MIGRATION_RATE: super::Bytes = super::Bytes::mebibytes(100);
    }
    /// More memory cures a task that ran out of it.
    cure {
        /// A log shows only that the task needed more than there was. This much more is assumed.
        SHORTFALL: f64 = 1.25;
    }
    /// Further runs of a job show how much of a stage's time does not divide.
    lessons {
        /// Two logs are of one job if matching stages hold this share of the task time of each.
        SAME_JOB: f64 = 0.6;
        /// Runs whose input is within this share read the same data.
        SAME_DATA: f64 = 0.01;
        /// Two runs over one input move the same bytes to within this share, however they are divided.
        SAME_BYTES: f64 = 0.05;
        /// Runs teach nothing of a stage unless its data for each slot differs by this factor.
        FAR_ENOUGH: f64 = 1.2;
        /// Some of a stage's time always goes to its data.
        MOST_FIXED: f64 = 0.9;
    }
    /// Further runs are reproduced, by a pace for whatever no mechanism explains.
    paces {
        /// A run that needs more than this is not explained by its work at all.
        FACTORS: (f64, f64) = (0.25, 4.0);
        /// So many halvings narrow that to 1%.
        ROUNDS: usize = 8;
        /// Repeats of one run differ by more.
        NEAR_ENOUGH: f64 = 0.02;
    }

    /// Tasks slow each other on a host that has fewer cores than slots.
    cores {
        /// With fewer slots than these a host never empties slowly enough to show it, and fewer
        /// tasks are no sample.
        FEWEST: usize = 8;
        /// A task had room if its host was no fuller than this, on average.
        ROOM: f64 = 0.87;
        /// The tasks that had room must be this many standard errors faster than those before them.
        SIGNIFICANT: f64 = 3.0;
        /// A host with fewer cores for each slot than this is limited by something else.
        LEAST_SHARE: f64 = 0.5;
    }

    /// A short MapReduce task's time is mostly its process's warming up, and does not divide.
    short_tasks {
        /// A process is warm by then.
        LONGEST: f64 = 10_000.0;
        /// Even a cold one gets through this many bytes a second.
        SLOWEST_RATE: super::Bytes = super::Bytes::mebibytes(2);
    }

    /// A MapReduce job whose tasks never queued had room for more containers than it used.
    spare_containers {
        /// Its share of its queue is as likely to be over a half as under.
        TIMES: u32 = 2;
    }

    /// Every MapReduce task pays for its launch.
    launch {
        /// Fewer reducers than these are no sample.
        FEWEST_REDUCERS: usize = 3;
        /// Maps whose sizes lie closer than this factor say nothing of it.
        FAR_ENOUGH: f64 = 2.0;
    }
    /// Reducers take their places before the maps end.
    slow_start {
        /// One starts within a few of the application master's heartbeats of being allowed to.
        HEARTBEATS: u64 = 4000;
    }
    /// A MapReduce phase that had only some of the containers never gets more.
    thread_share {
        /// Tasks that queued while the containers were less full than this were held back.
        FULL: f64 = 0.9;
    }

    // The likely range.

    /// No two runs take the same time.
    doubt_of_repeats {
        /// Four in five repeats of one job on one cluster lie within about this share of its usual
        /// time.
        SHARE: f64 = 0.06;
    }
    /// A simulation that misses the recorded time may miss another by as much.
    doubt_of_the_check {}
    /// The many small things that are not modelled add up.
    doubt_of_distance {
        /// What they add with every doubling or halving.
        FOR_EACH_DOUBLING: f64 = 0.08;
    }
    /// Some of a predicted change may not come about, for a limit that the log never met.
    doubt_of_limits {
        /// That share, in any job.
        ALWAYS_HIDDEN: f64 = 0.15;
        /// A further run shows much of what one hides, and leaves this share,
        UNSEEN_BEYOND_RUNS: f64 = 0.6;
        /// or this for a size that lies between them.
        UNSEEN_BETWEEN_RUNS: f64 = 0.3;
    }
    /// Likewise where stages ran in one wave, or their task count is assumed to follow.
    doubt_of_one_wave {
        /// About the most of a first task that is seen to be a fixed cost.
        HIDDEN: f64 = 0.3;
    }
    /// Slow tasks are partly luck.
    doubt_of_stragglers {
        /// The share of what they cost that another run may gain or be spared.
        LUCK: f64 = 0.7;
    }
    /// No two misses of a cache cost the same.
    doubt_of_misses {
        /// The share of what they cost that another run may gain or be spared.
        LUCK: f64 = 0.6;
    }
    /// Near the edge of a cache, chance decides what is evicted.
    doubt_of_the_edge {
        /// Blocks land unevenly and need room to be unrolled, so misses begin below a full cache.
        /// Well above it, the share that is missed is all but certain.
        FULLNESS: [f64; 3] = [0.7, 1.0, 2.0];
        /// The share of reads that may go either way at the very edge.
        READS: f64 = 0.3;
    }
    /// Storage that others use too is faster on one day than on another.
    doubt_of_storage {
        /// By about this share.
        SHARE: f64 = 0.2;
    }
    /// Keys and files may not allow other task counts to divide the work.
    doubt_of_counts {
        /// What they are predicted to change may be this share more or less, since a stage of few
        /// tasks hides how much of each is warm-up.
        SHARE: f64 = 0.3;
        /// Tasks that fill free slots lose the cores that were compiling and collecting for the few,
        /// and share their disk or database. So this share of the gain may not come, up to a halving.
        UNDIVIDED: f64 = 0.6;
        /// Tasks of another size also sort, collect garbage and compile at another pace. That adds
        /// this for each doubling or halving of a stage's count, by its share of the work,
        FOR_EACH_DOUBLING: f64 = 0.07;
        /// up to this many.
        MOST_DOUBLINGS: f64 = 4.0;
    }
    /// What a change of code saves is worked out from its operators' rows and times.
    doubt_of_rewriting {
        /// It may be this share more or less.
        SHARE: f64 = 0.5;
    }

    /// Another heap changes how its garbage is collected, for better or worse.
    doubt_of_the_heap {
        /// By about this share for each doubling or halving,
        FOR_EACH_DOUBLING: f64 = 0.1;
        /// up to this many.
        MOST_DOUBLINGS: f64 = 2.0;
    }
    /// Spill is charged as time on disk alone.
    doubt_of_spill {
        /// With sorting, serialising and merging it may cost this many times as much.
        AT_WORST: f64 = 4.0;
    }
    /// A task that never succeeded has no time of its own.
    doubt_of_failure {
        /// It may take this many times more or less than is guessed.
        FACTOR: f64 = 2.0;
    }
    /// A history shows a task's fixed cost only roughly.
    doubt_of_launch {
        /// It may be this share more or less.
        SHARE: f64 = 0.8;
    }
    /// A history shows little of what other reducers, or later ones, would do.
    doubt_of_reducers {
        /// One with twice the input may take this share longer for each byte, as it merges on disk.
        MERGING: f64 = 0.1;
        /// Early ones hold up to half of the containers, and about half of that while they ramp up.
        MOST_HELD: f64 = 0.5;
        /// The share of its wait that an early one may really have spent fetching.
        UNSEEN_FETCHING: f64 = 0.25;
    }
}

#[cfg(not(test))]
fn is_off(_: &str) -> bool {
    false
}

#[cfg(test)]
fn is_off(mechanism: &str) -> bool {
    static OFF: std::sync::LazyLock<Option<String>> = std::sync::LazyLock::new(|| {
        let off = std::env::var("PIECEWORK_WITHOUT").ok()?;
        assert!(MECHANISMS.contains(&&*off), "PIECEWORK_WITHOUT must be one of {MECHANISMS:?}");
        Some(off)
    });
    OFF.as_deref() == Some(mechanism)
}
