//! The views of files that hold several applications: two side by side, and all by their waste.

use std::{cell::OnceCell, rc::Rc};

use crate::{
    figure::Figure,
    logs::{self, Scope, import::Pair, recording::Recording},
    plots::{
        ranking::{self, Entry, Waste},
        two_runs,
    },
    report::page::Account,
};

/// How many applications are tried as another run of the same job, each of which takes measuring.
const MOST_TRIED: usize = 8;

/// The applications beside the one that is open.
pub(super) struct Neighbours {
    all: Rc<[Recording]>,
    /// With the latest earlier run of the same job, or else the next.
    pair: Option<Pair>,
    ranking: OnceCell<Figure>,
}

impl Neighbours {
    pub fn of(all: Rc<[Recording]>, open: usize) -> Self {
        let (earlier, later) = ((0..open).rev(), open + 1..all.len());
        let mut others = earlier.take(MOST_TRIED).chain(later.take(MOST_TRIED));
        let pair = others.find_map(|other| {
            logs::pair(&all[other.min(open)], &all[other.max(open)], Scope::Application).ok()
        });
        Self { all, pair, ranking: OnceCell::new() }
    }

    pub fn offer(&self, account: &mut Account) {
        if self.pair.is_some() {
            account.offer("compare", "Two runs");
        }
        if self.all.len() > 1 {
            account.offer("rank", "Runs by waste");
        }
    }

    pub fn figure(&self, kind: &str) -> Option<Figure> {
        let entry = |log: &Recording| {
            let import = logs::import(log, Scope::Application, &[]);
            let started = log.application.started;
            let waste = import.map(|it| Waste::of(log.label(), started, &it.scenario, &it.run));
            Entry { log: log.label(), waste: waste.map_err(|error| error.to_string()) }
        };
        let ranked = || ranking::ranked(&self.all.iter().map(entry).collect::<Vec<_>>());
        match kind {
            "compare" => Some(two_runs::side_by_side(self.pair.as_ref()?).0),
            "rank" => Some(self.ranking.get_or_init(ranked).clone()),
            _ => None,
        }
    }
}
