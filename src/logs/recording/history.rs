//! What only a MapReduce job's history says.

use super::Millis;

/// The ids of the two stages that stand for a job's maps and its reducers.
pub(crate) const MAP: u32 = 0;
pub(crate) const REDUCE: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct History {
    /// Its name, without what differs from run to run.
    pub kind_of_job: String,
    /// How many application masters it had, one after another.
    pub masters: u32,
    /// How long the last of them took from its own start to the job's launch.
    pub masters_start: Option<Millis>,
    /// Its tasks ran one by one inside the application master.
    pub is_uber: bool,
    /// Of each reducer that succeeded.
    pub shuffles: Vec<Shuffle>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shuffle {
    pub launched: Millis,
    /// When it had fetched all its input. This alone is by its own host's clock.
    pub fetched: Millis,
    pub finished: Millis,
    /// It ran on the application master's host, so all three are by one clock.
    pub has_one_clock: bool,
}
