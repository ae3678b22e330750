//! The command line.

mod input;
mod many;
mod progress;
mod sweep;

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
    process::ExitCode,
};

use clap::Parser;
use input::Input;
use progress::Progress;
use serde::Serialize;

/// A large run spends a fifth of its time on the system allocator's small pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Refusal = Box<dyn std::error::Error>;

/// Simulates a distributed data job, from a scenario, a Spark event log, a MapReduce job history or
/// a Flink archive.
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
    /// Search the engine's settings, and say what each option would take and cost
    Advise {
        #[command(flatten)]
        input: Input,
        /// Recommend the cheapest settings that finish within this time
        #[arg(long, value_name = "TIME")]
        deadline: Option<String>,
        /// Print the advice as JSON
        #[arg(long)]
        json: bool,
    },
    /// Show where the time and the money went, stage by stage
    Stages {
        #[command(flatten)]
        input: Input,
        /// Print every stage as CSV
        #[arg(long, group = "format")]
        csv: bool,
        /// Print the parts of what was paid as CSV
        #[arg(long, group = "format")]
        spending_csv: bool,
        /// Print both as JSON
        #[arg(long, group = "format")]
        json: bool,
    },
    /// Run it many times with one thing varied, and print the table or the figure
    Sweep(sweep::Sweep),
    /// Put two logs of one job side by side, stage by stage
    Compare(many::Compare),
    /// Rank a folder of logs by the money that each wasted
    Rank(many::Rank),
    /// Print the scenario that a log becomes
    Import {
        #[command(flatten)]
        input: Input,
    },
}

/// What to print, and the reason to fail afterwards if there is one.
fn output(command: Command) -> Result<(String, Option<String>), Refusal> {
    let text = match command {
        Command::Import { input } => {
            let scenario = input.scenario()?;
            scenario.check()?;
            scenario.to_string()
        }
        Command::Run { mut input, json, remedies } => {
            input.is_for_a_report = true;
            let scenario = input.scenario()?;
            let run = || if remedies { scenario.run_with_remedies() } else { scenario.run() };
            text_or_json(&Progress::during("Simulating", run)?, json)?
        }
        Command::Advise { input, deadline, json } => {
            let (scenario, progress) = (input.scenario()?, Progress::bar("Searching"));
            text_or_json(
                &scenario.advise(deadline.as_deref(), |share| progress.show(share))?,
                json,
            )?
        }
        Command::Stages { input, csv, spending_csv, json } => {
            let stages = input.scenario()?.stages()?;
            match (csv, spending_csv) {
                (true, _) => stages.csv(),
                (_, true) => stages.spending_csv(),
                _ => text_or_json(&stages, json)?,
            }
        }
        Command::Sweep(sweep) => sweep.output()?,
        Command::Compare(compare) => return compare.output(),
        Command::Rank(rank) => rank.output()?,
    };
    Ok((text, None))
}

fn text_or_json(result: &(impl Display + Serialize), json: bool) -> Result<String, Refusal> {
    Ok(if json { serde_json::to_string_pretty(result)? } else { result.to_string() })
}

fn print(text: &str) -> Result<(), Refusal> {
    match writeln!(io::stdout(), "{}", text.trim_end_matches('\n')) {
        // Whoever was reading, such as `head`, has seen enough.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// On standard error. If that cannot be written, the exit status still tells.
fn remark(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

fn main() -> ExitCode {
    let printed = output(Command::parse()).and_then(|(text, breach)| print(&text).map(|()| breach));
    let (status, reason) = match printed {
        Ok(None) => return ExitCode::SUCCESS,
        Ok(Some(breach)) => (1, breach),
        Err(refusal) => (2, refusal.to_string()),
    };
    remark(format!("piecework: {reason}"));
    ExitCode::from(status)
}
