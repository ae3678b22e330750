//! Spark event logs.

pub(crate) mod recording;
