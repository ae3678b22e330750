//! The `sweep` subcommand.

use piecework::{Plot, SvgOptions, SweepOptions};

use crate::{Refusal, input::Input, progress::Progress};

#[derive(clap::Args)]
pub struct Sweep {
    #[command(flatten)]
    input: Input,
    /// What to vary: workers, remaining, policy, moment, pieces, interval, risk, data or
    /// memory-size, and for a pool grace, patience or share. Or a view of one run: cluster,
    /// timeline, attempts, jobs, lanes, backlog, memory, spill, pins, failure or time
    #[arg(long, value_name = "NAME")]
    over: String,
    /// With workers or risk: find what it takes to finish within this time
    #[arg(long, value_name = "TIME")]
    deadline: Option<String>,
    /// With remaining or pieces: keep to this round
    #[arg(long, value_name = "NAME")]
    round: Option<String>,
    /// With share: vary this group's
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// With lanes: show this one of the pool's jobs
    #[arg(long, value_name = "NAME")]
    of: Option<String>,
    /// With cluster: show this moment
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    #[command(flatten)]
    format: Format,
}

/// How a plot is printed.
#[derive(clap::Args)]
pub struct Format {
    /// Print the table as CSV
    #[arg(long, group = "format")]
    csv: bool,
    /// Print the table as JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print the figure as SVG
    #[arg(long, group = "format")]
    svg: bool,
    /// The SVG's width in pixels
    #[arg(long, requires = "svg", default_value_t = 720, value_parser = clap::value_parser!(u32).range(240..=8000))]
    width: u32,
    /// Give the SVG a dark background
    #[arg(long, requires = "svg")]
    dark: bool,
}

impl Sweep {
    pub fn output(self) -> Result<String, Refusal> {
        let mut options = SweepOptions::default();
        (options.deadline, options.round, options.group) = (self.deadline, self.round, self.group);
        (options.at, options.of, options.width) = (self.at, self.of, Some(self.format.width));
        let scenario = self.input.scenario()?;
        let plot = Progress::during("Simulating", || scenario.sweep(&self.over, &options))?;
        self.format.output(&plot)
    }
}

impl Format {
    pub fn output(&self, plot: &Plot) -> Result<String, Refusal> {
        if self.csv && !plot.note().is_empty() {
            crate::remark(plot.note());
        }
        Ok(if self.csv {
            plot.csv()
        } else if self.json {
            serde_json::to_string_pretty(plot)?
        } else if self.svg {
            let mut look = SvgOptions::default();
            (look.width, look.dark) = (self.width, self.dark);
            plot.svg(&look)
        } else {
            plot.to_string()
        })
    }
}
