//! One checked scenario, and all that can be asked of it. The command line and the page both ask here.

use std::sync::{Arc, OnceLock};

use crate::{
    error::Error,
    figure::Figure,
    improve::Search,
    logs::import::Import,
    parallel,
    plots::{Kind, Options, Sweep, Viewport, Views},
    report::{Advice, Report, Stages, require_one_finite_job},
    run::Run,
    scenario::{Engine, Scenario},
    sim,
    trial::{Runner, Twin, is_what_if},
};

pub(crate) struct Study {
    pub runner: Runner,
    /// The log that it came from, while that is at hand.
    pub log: Option<Arc<Import>>,
    is_what_if: bool,
    simulated: OnceLock<Result<Run, Error>>,
    twin: Twin,
    views: Views,
}

/// What a plot's figures are of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    Written,
    /// A log's scenario, simulated as it was imported.
    Imported,
    Recorded,
    WhatIf,
}

impl Study {
    pub fn new(scenario: &Scenario, log: Option<Arc<Import>>) -> Self {
        let (simulated, twin, views) = Default::default();
        Self {
            runner: Runner::of(scenario),
            log,
            is_what_if: is_what_if(scenario),
            simulated,
            twin,
            views,
        }
    }

    pub fn scenario(&self) -> &Scenario {
        self.runner.scenario()
    }

    pub fn simulated(&self) -> Result<&Run, Error> {
        self.simulated
            .get_or_init(|| simulate(self.scenario(), self.log.as_deref()))
            .as_ref()
            .map_err(Error::clone)
    }

    /// What really happened, for a log that was not changed, and otherwise the simulated run.
    pub fn described(&self) -> Result<&Run, Error> {
        self.log
            .as_ref()
            .filter(|_| !self.is_what_if)
            .map_or_else(|| self.simulated(), |log| Ok(&log.run))
    }

    /// Without its risk and its fixes, which take many runs.
    pub fn quick_report(&self) -> Result<Report, Error> {
        let (runner, twin, simulated, log) =
            (&self.runner, &self.twin, &self.simulated, self.log.as_deref());
        parallel::join(
            || simulated.get_or_init(|| simulate(runner.scenario(), log)),
            || twin.of(runner.scenario()),
        );
        Ok(Report::of(runner, self.simulated()?, twin, log))
    }

    pub fn report(&self, lists_remedies: bool) -> Result<Report, Error> {
        let (report, run) = (self.quick_report()?, self.simulated()?);
        Ok(report.with_risk(self.scenario(), run).with_cures(
            &self.runner,
            run,
            self.log.as_deref(),
            lists_remedies,
        ))
    }

    pub fn stages(&self) -> Result<Stages, Error> {
        Stages::of(self.scenario(), self.described()?, self.log.as_deref().map(|log| &log.run))
    }

    /// The advice for a pool or a stream, with its remarks. None for a job that ends, which has a [`Self::search`].
    pub fn own_advice(
        &self,
        deadline: Option<f64>,
    ) -> Result<Option<(Advice, Vec<String>)>, Error> {
        match self.scenario() {
            pool if pool.is_pool() => {
                Advice::of_pool(&self.runner, self.simulated()?, deadline).map(Some)
            }
            job if job.job.engine == Engine::Continuous => {
                Advice::of_stream(&self.runner, deadline).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub fn search(&self) -> Result<Search, Error> {
        require_one_finite_job(self.scenario(), "this search")?;
        Ok(Search::new(self.scenario(), self.simulated()?, self.described()?))
    }

    /// `search` is this study's, and is finished.
    pub fn advice(&self, search: &Search, deadline: Option<f64>) -> Result<Advice, Error> {
        Advice::of(search, self.described()?, deadline, self.stages()?)
    }

    pub fn sweep(&self, kind: Kind, options: &Options) -> Result<Sweep, Error> {
        Sweep::plan(self.scenario(), self.simulated()?, &self.twin, kind, options)
    }

    pub fn view(&self, kind: Kind, viewport: &Viewport) -> Result<Figure, Error> {
        let (scenario, run) = (self.scenario(), self.described()?);
        // What was recorded has no change that could be moved.
        let unalterable =
            run.is_recorded.then(|| Scenario { changes: Vec::new(), ..scenario.clone() });
        self.views.figure(unalterable.as_ref().unwrap_or(scenario), run, kind, viewport)
    }

    /// A whole plot, with every run made here.
    pub fn plot(
        &self,
        kind: Kind,
        options: &Options,
        viewport: &Viewport,
    ) -> Result<(Figure, Source), Error> {
        let source = match self.log {
            _ if self.is_what_if => Source::WhatIf,
            None => Source::Written,
            Some(_) if kind.is_sweep() => Source::Imported,
            Some(_) => Source::Recorded,
        };
        kind.require_data(
            self.scenario(),
            if kind.is_sweep() { self.simulated()? } else { self.described()? },
        )?;
        let figure = match kind.is_sweep() {
            true => self.sweep(kind, options)?.complete(),
            false => self.view(kind, viewport)?,
        };
        Ok((figure, source))
    }
}

/// The log lends the names of its tables, which no scenario holds.
fn simulate(scenario: &Scenario, log: Option<&Import>) -> Result<Run, Error> {
    let tables = log.map(|log| log.run.tables.clone()).unwrap_or_default();
    Ok(Run { tables, ..sim::simulate(scenario)? })
}
