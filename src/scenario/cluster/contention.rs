//! What pieces share beyond their threads, and how much of it each one uses.

use crate::{
    error::Error,
    scenario::validate::{between, not_zero},
    units::Bytes,
};

section! {
    /// Pieces that together ask for more than a rate slow down in proportion. An absent rate is
    /// no limit.
    #[derive(Default)]
    pub(crate) struct Contention {
        /// Bytes a second, for the whole cluster.
        pub storage_rate: Option<Bytes>,
        /// Bytes a second, for one machine's workers.
        pub disk_rate: Option<Bytes>,
        /// Bytes a second, for one machine's workers.
        pub network_rate: Option<Bytes>,
        /// Of one machine.
        pub cores: Option<f64>,
    }

    /// What a piece uses of all that `cluster.contention` limits.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Demand {
        /// Bytes moved to or from storage for each byte that the piece reads.
        pub storage: f64,
        /// Likewise, to or from its machine's disk.
        pub disk: f64,
        /// Likewise, through its machine's network card.
        pub network: f64,
        /// The share of its own time for which it needs a core.
        pub cpu: f64,
        /// For a round that reads records and no bytes, as from a database: what each counts as.
        pub record_size: Option<Bytes>,
    }
}

/// Something that pieces share, and can queue for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    Storage,
    Disk,
    Network,
    Cores,
}

impl Contention {
    /// What is both limited and asked for.
    pub fn limiting(&self, demand: &Demand) -> Vec<Resource> {
        let all = [
            (self.storage_rate.is_some(), demand.storage, Resource::Storage),
            (self.disk_rate.is_some(), demand.disk, Resource::Disk),
            (self.network_rate.is_some(), demand.network, Resource::Network),
            (self.cores.is_some(), demand.cpu, Resource::Cores),
        ];
        all.into_iter().filter(|it| it.0 && it.1 > 0.0).map(|it| it.2).collect()
    }

    pub fn validate(&self) -> Result<(), Error> {
        not_zero(self.storage_rate, "storage_rate")?;
        not_zero(self.disk_rate, "disk_rate")?;
        not_zero(self.network_rate, "network_rate")?;
        between(self.cores, 0.01, 1e6, "cores")
    }
}

impl Demand {
    pub fn validate(&self) -> Result<(), Error> {
        between(Some(self.storage), 0.0, 1e9, "storage")?;
        between(Some(self.disk), 0.0, 1e9, "disk")?;
        between(Some(self.network), 0.0, 1e9, "network")?;
        between(Some(self.cpu), 0.0, 1000.0, "cpu")
    }
}
