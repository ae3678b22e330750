//! One operator of a stage, with what its engine said of it that no scenario holds.

use std::sync::Arc;

use super::Millis;
use crate::scenario::{FileFormat, OperatorKind, PlanOperator};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Operator {
    /// Its `table`, `format` and `reading` are left to be measured.
    pub shared: PlanOperator,
    pub table: Option<Arc<Table>>,
    /// Only for the reading of a shuffle.
    pub partitioning: Option<Partitioning>,
    /// The driver's time in finding a scan's files.
    pub listing: Millis,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Table {
    /// The last words of its name or path. Empty if the log gives neither.
    pub name: Arc<str>,
    /// Where that is one file's name: its folder's, which a stream's batches have in common.
    pub folder: Option<Arc<str>>,
    pub format: Option<FileFormat>,
    /// Its files are named as those of a codec that cannot be split.
    pub is_packed: bool,
    /// The same for scans that ask for the same part of it. Only a plan says.
    pub selection: Option<u64>,
}

/// How a shuffle divides its rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Partitioning {
    pub count: u32,
    pub origin: CountOrigin,
    pub is_by_range: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CountOrigin {
    Code,
    Setting,
    /// An operator needs all rows in one place.
    Operator,
    /// The code or the setting: plans say which only from Spark 3.1.
    Unstated,
}

impl Operator {
    pub fn is_scan(&self) -> bool {
        self.shared.kind == OperatorKind::Scan
    }
}

impl From<PlanOperator> for Operator {
    fn from(shared: PlanOperator) -> Self {
        Self { shared, ..Self::default() }
    }
}
