//! The table of plots. A new plot is a file in `sweep/` or `views/`, and a row here.

use std::str::FromStr;

use super::{
    sweep::{self, Basis, Plan},
    views::{self, Scene},
};
use crate::{
    error::{Error, quoted, require, suggestion},
    figure::Figure,
    run::Run,
    scenario::{Engine, Scenario},
};

/// In the order in which they are offered. Of two rows with one name, the one that suits is meant.
const ROWS: &[Row] = &[
    sweep("workers", "{worker} count", sweep::workers::plan).taking("deadline"),
    sweep("workers", "{worker} count", sweep::dial::sizes).when(Scenario::is_pool),
    sweep("remaining", "{piece}s remaining", sweep::remaining::plan).when(ends).taking("round"),
    sweep("policy", "reclaim policy", sweep::policy::plan),
    sweep("policy", "reclaim policy", sweep::dial::policies).when(Scenario::has_shares),
    sweep("moment", "moment of the reclaim", sweep::moment::plan),
    sweep("pieces", "{piece} count", sweep::pieces::plan).when(ends).taking("round"),
    sweep("interval", "{recovery point}s", sweep::interval::plan).when(is_continuous),
    sweep("risk", "risk of discounted machines", sweep::risk::plan)
        .needing("cluster.provider.rate", |it| !it.is_pool() && it.cluster.is_at_risk())
        .taking("deadline"),
    sweep("data", "more data", sweep::growth::data).when(ends),
    sweep("memory-size", "more or less memory", sweep::growth::memory)
        .needing("cluster.memory", |it| !it.is_pool() && it.cluster.memory.is_some()),
    sweep("grace", "grace period", sweep::dial::graces).when(Scenario::has_shares),
    sweep("patience", "patience", sweep::dial::patiences).when(Scenario::has_shares),
    sweep("share", "a group's share", sweep::dial::shares)
        .when(|it| !it.groups().is_empty())
        .taking("group"),
    view("cluster", "the cluster", views::cluster::figure).when(|_| true).taking("at"),
    view("timeline", "the run", views::timeline::figure),
    view("timeline", "the run", views::holders::figure).when(Scenario::is_pool),
    view("jobs", "who waits for whom", views::jobs::figure).when(Scenario::is_pool),
    view("lanes", "one job's lanes", views::jobs::lanes).when(Scenario::is_pool).taking("of"),
    view("backlog", "backlog", views::backlog::figure).when(is_continuous),
    view("memory", "memory", views::memory::figure).with_data(views::memory::has_data),
    view("spill", "spill", views::spill::figure).with_data(views::spill::has_data),
    view("pins", "{pin}s", views::pins::figure).with_data(|run| !run.pins.is_empty()),
    view("failure", "the failing {piece}", views::failure::figure)
        .with_data(views::failure::has_data),
    view("time", "where the time went", views::time::figure),
    view("attempts", "every attempt", views::attempts::figure)
        .when(|it| it.is_pool() || ends(it))
        .unlisted(),
];

struct Row {
    name: &'static str,
    /// A template of the dialect's.
    #[cfg_attr(
        not(any(test, target_arch = "wasm32")),
        expect(dead_code, reason = "only the page has a menu")
    )]
    label: &'static str,
    maker: Maker,
    suits: fn(&Scenario) -> bool,
    /// The field for want of which it does not suit a job.
    needs: Option<&'static str>,
    has_data: fn(&Run) -> bool,
    /// The one of the sweeps' options that goes with it.
    takes: Option<&'static str>,
    is_listed: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Maker {
    Sweep(fn(&Basis) -> Result<Plan, Error>),
    View(fn(&Scene) -> Figure),
}

/// Unless the row says otherwise, a sweep suits any one job.
const fn sweep(
    name: &'static str,
    label: &'static str,
    plan: fn(&Basis) -> Result<Plan, Error>,
) -> Row {
    Row::new(name, label, Maker::Sweep(plan)).when(|it| !it.is_pool())
}

/// Unless the row says otherwise, a view suits one job that ends.
const fn view(name: &'static str, label: &'static str, figure: fn(&Scene) -> Figure) -> Row {
    Row::new(name, label, Maker::View(figure))
}

fn is_continuous(scenario: &Scenario) -> bool {
    !scenario.is_pool() && scenario.job.engine == Engine::Continuous
}

fn ends(scenario: &Scenario) -> bool {
    !scenario.is_pool() && scenario.job.engine != Engine::Continuous
}

impl Row {
    const fn new(name: &'static str, label: &'static str, maker: Maker) -> Self {
        let (needs, takes) = (None, None);
        Self { name, label, maker, suits: ends, needs, has_data: |_| true, takes, is_listed: true }
    }

    const fn when(self, suits: fn(&Scenario) -> bool) -> Self {
        Self { suits, ..self }
    }

    const fn needing(self, field: &'static str, suits: fn(&Scenario) -> bool) -> Self {
        Self { needs: Some(field), suits, ..self }
    }

    const fn with_data(self, has_data: fn(&Run) -> bool) -> Self {
        Self { has_data, ..self }
    }

    const fn taking(self, option: &'static str) -> Self {
        Self { takes: Some(option), ..self }
    }

    const fn unlisted(self) -> Self {
        Self { is_listed: false, ..self }
    }
}

/// A plot, by its name.
#[derive(Clone, Copy)]
pub(crate) struct Kind(&'static Row);

impl Kind {
    pub fn name(self) -> &'static str {
        self.0.name
    }

    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn label(self, dialect: crate::dialect::Dialect) -> String {
        dialect.heading(self.0.label)
    }

    /// Whether it takes many runs. The others are views of one.
    pub fn is_sweep(self) -> bool {
        matches!(self.0.maker, Maker::Sweep(_))
    }

    /// Those that have something to show for this scenario and its run.
    pub fn offered(scenario: &Scenario, run: &Run) -> Vec<Self> {
        let shows = |row: &&Row| row.is_listed && (row.suits)(scenario) && (row.has_data)(run);
        ROWS.iter().filter(shows).map(Self).collect()
    }

    /// For callers that want a table. A view of nothing would only say so in words.
    pub fn require_data(self, scenario: &Scenario, run: &Run) -> Result<(), Error> {
        (self.0.has_data)(run).then_some(()).ok_or_else(|| self.refusal(scenario, run))
    }

    pub fn require_option(self, option: &str) -> Result<(), Error> {
        let takers = ROWS.iter().filter(|row| row.takes == Some(option));
        let names: Vec<_> = takers.map(|row| row.name).collect();
        require(names.contains(&self.name()), option, &format!("goes with {}", names.join(" or ")))
    }

    pub(super) fn maker(self, scenario: &Scenario) -> Option<Maker> {
        let row = ROWS.iter().find(|row| row.name == self.name() && (row.suits)(scenario));
        row.map(|row| row.maker)
    }

    /// Says that this kind has nothing to show, and which have.
    pub(super) fn refusal(self, scenario: &Scenario, run: &Run) -> Error {
        let names: Vec<_> = Self::offered(scenario, run).into_iter().map(Self::name).collect();
        let (whose, need) = if scenario.is_pool() { ("pool", None) } else { ("job", self.0.needs) };
        let need = need.map(|field| format!(", which needs {field}")).unwrap_or_default();
        let (name, names) = (self.name(), names.join(", "));
        Error::new(format!("this {whose} has no plot of {name}{need}; choose from {names}"))
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = ROWS.iter().find(|row| row.name.eq_ignore_ascii_case(name.trim()));
        found.map(Self).ok_or_else(|| {
            let mut names: Vec<_> = ROWS.iter().map(|row| row.name).collect();
            names.dedup();
            let choice = format!("; choose from {}", names.join(", "));
            let advice = suggestion(name, names).unwrap_or(choice);
            Error::new(format!("no plot is named {}{advice}", quoted(name)))
        })
    }
}
