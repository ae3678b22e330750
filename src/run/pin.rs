//! What became of each pin.

use crate::units::{Bytes, Time, TimeSum};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PinRecord {
    pub name: String,
    /// Its place among those that were written. A loop's turns all have the same.
    pub written: usize,
    pub producer: usize,
    /// Rounds that read it, in order.
    pub readers: Vec<usize>,
    pub parts: u32,
    /// The size of the whole, held or not.
    pub size: Bytes,
    /// When its first part was computed.
    pub created: Option<Time>,
    /// When the job released it.
    pub released: Option<Time>,
    /// Parts computed again, and the time that took.
    pub rebuilds: u64,
    pub rebuilding: TimeSum,
    /// Parts that found no room and were not kept.
    pub refused: u64,
}

/// One stay of one part in one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Holding {
    pub pin: u32,
    pub part: u32,
    pub worker: u32,
    pub bytes: Bytes,
    /// Copies outside the engine's books.
    pub untracked: Bytes,
    pub on_disk: bool,
    pub from: Time,
    pub until: Time,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Released,
    /// Pushed out of memory for another pin or for operators.
    Evicted,
    /// Gone with its worker.
    Lost,
    /// Sent to another worker during a warning.
    Moved,
    JobEnded,
}
