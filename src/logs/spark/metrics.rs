//! The metrics of a plan's operators that matter, by the names that Spark and its vendors give them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Metric {
    Rows,
    Bytes,
    Files,
    Folders,
    Millis,
    /// The driver's time in finding files.
    Listing,
    /// Of a shuffle's two ends.
    RowsWritten,
    WritingNanos,
    RowsRead,
    FetchingMillis,
    StateRows,
    StateBytes,
    /// It only shows that a stage ran the operator. Such times include those of its inputs.
    Presence,
}

impl Metric {
    pub fn named(name: &[u8]) -> Option<Self> {
        // Spark 2 names the summary that its pages show.
        let endings: [&[u8]; 3] = [b" total (min, med, max)", b" (bytes)", b" (ms)"];
        let name = endings.iter().find_map(|ending| name.strip_suffix(*ending)).unwrap_or(name);
        Some(match name {
            b"number of output rows" | b"output rows" | b"rows output" => Self::Rows,
            b"data size"
            | b"size of files read"
            | b"written output"
            | b"bytes of written output" => Self::Bytes,
            b"number of files read" | b"number of files" | b"number of written files" => {
                Self::Files
            }
            b"scan time" | b"sort time" | b"task commit time" | b"time to build hash map" => {
                Self::Millis
            }
            b"number of dynamic part" => Self::Folders,
            b"metadata time" => Self::Listing,
            b"shuffle records written" => Self::RowsWritten,
            b"shuffle write time" => Self::WritingNanos,
            b"records read" => Self::RowsRead,
            b"fetch wait time" => Self::FetchingMillis,
            b"number of total state rows" => Self::StateRows,
            b"memory used by state" => Self::StateBytes,
            b"duration" | b"peak memory" | b"op time" | b"data sent to Python workers" => {
                Self::Presence
            }
            _ => return None,
        })
    }

    pub fn is_of_reading(self) -> bool {
        matches!(self, Self::RowsRead | Self::FetchingMillis)
    }
}
