//! A result that the job asks the workers to keep.

use super::{Column, Name};
use crate::units::{Bytes, Time};

section! {
    /// A pin has one part for each piece of its producer. A producer in a loop makes a new pin
    /// each time round.
    pub(crate) struct Pin {
        pub name: Name,
        /// The round that first computes it.
        pub producer: Name,
        /// The size of the whole, or a list with each part's.
        pub size: Column<Bytes>,
        /// The time to compute one part again. Default: the producer's piece's time.
        pub rebuild: Option<Column<Time>>,
        /// Rounds whose output a rebuild fetches. Default: those that the producer reads.
        pub reads: Option<Vec<Name>>,
        /// Pins that a rebuild reads. Default: those that the producer uses.
        pub uses: Option<Vec<Name>>,
        /// Default: never.
        pub release: Option<Release>,
        /// Release it when this round has finished, whoever still reads it.
        pub release_after: Option<Name>,
        /// What happens to a part when the held share is full. Default: drop.
        pub when_full: Option<WhenFull>,
        /// False keeps nothing, so that every reader computes it again. Default: true.
        pub keep: Option<bool>,
        /// Held as objects, which lengthen collection pauses. Default: false.
        pub objects: Option<bool>,
        /// Bytes held outside the engine's books for each byte held in them.
        pub untracked_copy: Option<f64>,
    }
}

choice! {
    #[derive(Default)]
    pub(crate) enum Release {
        #[default]
        Never,
        /// When the last round that reads it has finished.
        LastReader,
    }

    #[derive(Default)]
    pub(crate) enum WhenFull {
        /// The least recently used parts are dropped, and computed again when next read.
        #[default]
        Drop,
        /// They overflow to disk, and are read from there on each use.
        Disk,
        /// The new part is refused, and the job fails.
        Fail,
        /// The new part is refused, the job goes on, and the report counts it.
        Fallback,
    }
}
