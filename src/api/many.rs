//! Two logs side by side, and many in order of their waste.

use super::{Log, LogFile, Plot};
use crate::{
    dialect::Dialect,
    error::{Error, require},
    logs::{self, Scope, import::Pair, recording::Gap},
    plots::{ranking, two_runs},
    scenario::{Cluster, Document, LogEngine},
    trial::bill::Bill,
};

/// The rows that fill a screen, and two screens.
const STAGES_SHOWN: usize = 15;
const RUNS_SHOWN: usize = 40;

impl Log {
    /// This run and a later one of the same job, stage by stage. Logs of different jobs are refused.
    pub fn compare(&self, later: &Self, scope: Scope) -> Result<Plot, Error> {
        Ok(side_by_side(&logs::pair(&self.0, &later.0, scope)?))
    }

    /// As [`Self::compare`]. It also says how the later run's elapsed time or core-hours pass this
    /// one's by more than `budget`, which is a share such as 0.1, if they do.
    pub fn compare_within(
        &self,
        later: &Self,
        scope: Scope,
        budget: f64,
    ) -> Result<(Plot, Option<String>), Error> {
        let pair = logs::pair(&self.0, &later.0, scope)?;
        if let Some(mishap) = pair.sides[0].mishap {
            return Err(Error::new(format!("the first run {mishap}, so it can set no budget")));
        }
        let cost = |log: &Self| {
            logs::import(&log.0, scope, &[]).map(|it| Bill::of(&it.scenario, &it.run).core_hours)
        };
        let breach = two_runs::budget::breach(&pair, [cost(self)?, cost(later)?], budget);
        Ok((side_by_side(&pair), breach))
    }
}

fn side_by_side(pair: &Pair) -> Plot {
    let (figure, fields) = two_runs::side_by_side(pair);
    Plot::of_logs(figure, fields, &two_runs::MAIN_COLUMNS, STAGES_SHOWN)
}

impl LogFile {
    /// What the files of one rolled log have in common, or for any other file its own name.
    #[doc(hidden)]
    pub fn family(name: &str) -> String {
        logs::family_name(name)
    }

    /// Whether it is one of the files that lie beside logs and hold no events, such as a checksum.
    #[doc(hidden)]
    pub fn is_litter(name: &str) -> bool {
        let file = name.rsplit('/').next().unwrap_or(name);
        let is_of_a_history =
            file.starts_with("job_") && (file.ends_with("_conf.xml") || file.ends_with(".summary"));
        logs::is_litter(name) || file.starts_with("appstatus_") || is_of_a_history
    }
}

/// Ranks recorded runs by the money that they wasted.
#[derive(Clone, Debug)]
pub struct Ranking {
    rates: Cluster,
}

/// One application's place in a [`Ranking`], or why a log has none.
#[derive(Clone, Debug)]
pub struct RankedRun(ranking::Entry);

impl Ranking {
    /// `rates` set `cluster.price` or parts of `cluster.billing`, as [`super::Scenario::set`] would.
    pub fn new(rates: &[String]) -> Result<Self, Error> {
        let mut document = Document::from_text(
            r#"{"version": 1, "cluster": {"workers": 1},
                "job": {"rounds": [{"name": "any", "pieces": 1, "time": 1}]}}"#,
        )?;
        let mut plain = document.scenario()?;
        rates.iter().try_for_each(|assignment| document.assign(assignment))?;
        let priced = document.scenario()?;
        plain.cluster.take_rates_of(&priced.cluster);
        let advice = "recorded runs can only be given cluster.price and cluster.billing";
        require(plain == priced, "", advice).map(|()| Self { rates: priced.cluster })
    }

    /// Every application in the files of one log. It never fails: a refusal is a run of its own.
    pub fn read(&self, name: &str, files: Result<Vec<LogFile>, String>) -> Vec<RankedRun> {
        let logs = match files.and_then(|files| Log::read(files).map_err(|it| it.to_string())) {
            Ok(logs) => logs,
            Err(reason) => {
                return vec![RankedRun(ranking::Entry { log: name.into(), waste: Err(reason) })];
            }
        };
        let entry = |(number, log): (usize, &Log)| {
            let waste = logs::import(&log.0, Scope::Application, &[]).map(|mut import| {
                import.scenario.cluster.take_rates_of(&self.rates);
                let started = log.0.application.started;
                ranking::Waste::of(log.to_string(), started, &import.scenario, &import.run)
            });
            let log = if logs.len() > 1 { format!("{name} ({number})") } else { name.into() };
            RankedRun(ranking::Entry { log, waste: waste.map_err(|error| error.to_string()) })
        };
        let left_out = logs[0].0.gaps.iter().filter(|gap| matches!(gap, Gap::OthersLeftOut { .. }));
        let left_out = left_out.map(|gap| ranking::Entry {
            log: name.into(),
            waste: Err(Dialect::of_engine(LogEngine::Spark).gap(gap)),
        });
        (1..).zip(&logs).map(entry).chain(left_out.map(RankedRun)).collect()
    }

    /// The most wasteful first, and last those that could not be read.
    pub fn plot(&self, runs: Vec<RankedRun>) -> Plot {
        let entries: Vec<_> = runs.into_iter().map(|run| run.0).collect();
        let currency = self.rates.billing.as_ref().and_then(|billing| billing.currency.as_deref());
        let unit = if self.rates.has_rates() { currency.unwrap_or("money") } else { "core-hours" };
        let fields = serde_json::json!({ "unit": unit });
        Plot::of_logs(ranking::ranked(&entries), fields, &ranking::MAIN_COLUMNS, RUNS_SHOWN)
    }
}
