//! The command line.

mod input;
mod sweep;

use std::{
    io::{self, ErrorKind, Write},
    process::ExitCode,
};

use clap::Parser;
use input::Input;

type Refusal = Box<dyn std::error::Error>;

/// Simulates a distributed data job, from a scenario or a Spark event log.
#[derive(Parser)]
#[command(name = "piecework", version)]
enum Command {
    /// Simulate one run and report on it
    Run {
        #[command(flatten)]
        input: Input,
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
        /// Try remedies for each finding, and rank them
        #[arg(long)]
        remedies: bool,
    },
    /// Run it many times with one thing varied, and print the table or the figure
    Sweep(sweep::Sweep),
    /// Print the scenario that a Spark event log becomes
    Import {
        #[command(flatten)]
        input: Input,
    },
}

fn output(command: Command) -> Result<String, Refusal> {
    Ok(match command {
        Command::Import { input } => {
            let scenario = input.import()?;
            scenario.check()?;
            scenario.to_string()
        }
        Command::Run { input, json, remedies } => {
            let scenario = input.scenario()?;
            let report = if remedies { scenario.run_with_remedies() } else { scenario.run() }?;
            if json { serde_json::to_string_pretty(&report)? } else { report.to_string() }
        }
        Command::Sweep(sweep) => sweep.output()?,
    })
}

fn print(text: &str) -> Result<(), Refusal> {
    match writeln!(io::stdout(), "{}", text.trim_end_matches('\n')) {
        // Whoever was reading, such as `head`, has seen enough.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn main() -> ExitCode {
    match output(Command::parse()).and_then(|text| print(&text)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(refusal) => {
            eprintln!("piecework: {refusal}");
            ExitCode::from(2)
        }
    }
}
