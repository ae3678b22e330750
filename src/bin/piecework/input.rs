//! From the files named on the command line to a scenario.

use std::path::PathBuf;

use piecework::Scenario;

use crate::Refusal;

#[derive(clap::Args)]
pub struct Input {
    /// A scenario
    file: PathBuf,
    /// Change a field, as in cluster.workers=8; the value is JSON or bare text
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
}

impl Input {
    pub fn scenario(&self) -> Result<Scenario, Refusal> {
        let mut scenario = Scenario::from_bytes(&std::fs::read(&self.file)?)?;
        self.set.iter().try_for_each(|assignment| scenario.set(assignment))?;
        Ok(scenario)
    }
}
