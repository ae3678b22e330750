//! The rates at which a cluster is billed.

use crate::{
    error::{Error, require},
    scenario::validate::{at_least_one, between, not_zero},
    units::Bytes,
};

const MOST_LETTERS_OF_A_CURRENCY: usize = 8;

section! {
    /// The rates add up, with `price` too. None of them changes how the job runs.
    #[derive(Default)]
    pub(crate) struct Billing {
        /// Written after every amount, such as USD.
        pub currency: Option<String>,
        /// What one core costs for an hour.
        pub core_hour: Option<f64>,
        /// What one GiB of a worker's memory, margin included, costs for an hour.
        pub gib_hour: Option<f64>,
        /// What one machine costs for an hour in which any worker is on it.
        pub machine_hour: Option<f64>,
        /// With this or `machine_memory`, workers are billed as packed onto as few such machines as
        /// hold them.
        pub machine_cores: Option<u32>,
        /// The same by memory.
        pub machine_memory: Option<Bytes>,
        /// What the coordinator costs for an hour. It is never discounted.
        pub coordinator_hour: Option<f64>,
        /// The share taken off the price of whatever the provider may reclaim.
        pub discount: Option<f64>,
    }
}

impl Billing {
    pub fn rates(&self) -> [(&'static str, Option<f64>); 4] {
        [
            ("core_hour", self.core_hour),
            ("gib_hour", self.gib_hour),
            ("machine_hour", self.machine_hour),
            ("coordinator_hour", self.coordinator_hour),
        ]
    }

    pub fn validate(&self) -> Result<(), Error> {
        self.rates().into_iter().try_for_each(|(name, rate)| between(rate, 0.0, 1e9, name))?;
        between(self.discount, 0.0, 1.0, "discount")?;
        at_least_one(self.machine_cores, "machine_cores")?;
        not_zero(self.machine_memory, "machine_memory")?;
        let letters = self.currency.as_deref().unwrap_or_default().chars();
        let is_name = letters.clone().count() <= MOST_LETTERS_OF_A_CURRENCY
            && !letters.into_iter().any(char::is_control);
        require(is_name, "currency", "must be a short name or a sign, such as USD or €")
    }
}
