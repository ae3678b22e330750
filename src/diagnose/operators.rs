//! A logged job's operators, the way that rows take between them, and the time that each took.

use std::collections::BTreeMap;

use super::{Facts, Finding, Subject, share, survey::Survey};
use crate::{
    order,
    run::Run,
    scenario::{LoggedPlan, OperatorKind as Kind, PlanOperator},
};

/// Comparing two rows in a loop takes about this share of the time in which one is handled.
const COMPARISON: f64 = 0.1;

/// An operator where it stands in a run.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub round: usize,
    pub place: usize,
    pub plan: &'a LoggedPlan,
}

pub(super) struct Operators<'a> {
    sites: Vec<Site<'a>>,
    /// The first to write each shuffle, and the last to read it.
    writers: BTreeMap<(Option<u64>, u64), Site<'a>>,
    readers: BTreeMap<(Option<u64>, u64), Site<'a>>,
}

impl<'a> Operators<'a> {
    pub fn of(run: &'a Run) -> Self {
        let (mut sites, mut writers, mut readers) =
            <(Vec<_>, BTreeMap<_, _>, BTreeMap<_, _>)>::default();
        for (round, record) in run.rounds.iter().enumerate().filter(|it| !it.1.is_rewritten) {
            let Some(plan) = record.plan.as_deref() else { continue };
            for site in (0..plan.operators.len()).map(|place| Site { round, place, plan }) {
                match (site.kind, site.shuffle()) {
                    (Kind::ShuffleWrite, Some(key)) => drop(writers.entry(key).or_insert(site)),
                    (Kind::ShuffleRead, Some(key)) => drop(readers.insert(key, site)),
                    _ => {}
                }
                sites.push(site);
            }
        }
        Self { sites, writers, readers }
    }

    pub fn all(&self) -> impl Iterator<Item = Site<'a>> {
        self.sites.iter().copied()
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Site<'a>> {
        self.all().filter(move |site| site.kind == kind)
    }

    /// The other end of a shuffle that is read here.
    pub fn writer(&self, read: Site) -> Option<Site<'a>> {
        self.writers.get(&read.shuffle()?).copied()
    }

    /// Those that its rows go on to, in order, through shuffles too.
    pub fn downstream(&self, site: Site<'a>) -> impl Iterator<Item = Site<'a>> {
        let next = |site: &Site<'a>| {
            let is_fed = |it: &PlanOperator| it.inputs.contains(&(site.place as u32));
            match site.plan.operators.iter().position(is_fed) {
                Some(place) => Some(Site { place, ..*site }),
                None => {
                    self.readers.get(&site.shuffle()?).copied().filter(|it| it.round > site.round)
                }
            }
        };
        std::iter::successors(next(&site), next)
    }
}

impl std::ops::Deref for Site<'_> {
    type Target = PlanOperator;

    fn deref(&self) -> &PlanOperator {
        &self.plan.operators[self.place]
    }
}

impl Site<'_> {
    fn shuffle(&self) -> Option<(Option<u64>, u64)> {
        Some((self.plan.query, self.exchange?))
    }

    /// 0 for the left and 1 for the right.
    pub fn input(&self, side: usize) -> Option<Self> {
        Some(Self { place: *self.inputs.get(side)? as usize, ..*self })
    }

    pub fn rows_of_both_sides(&self) -> Option<[u64; 2]> {
        Some([self.input(0)?.rows?, self.input(1)?.rows?])
    }

    /// The more of those that it takes in and puts out.
    pub fn rows_handled(&self) -> f64 {
        let taken = (0..self.inputs.len()).filter_map(|side| self.input(side)?.rows);
        taken.map(|rows| rows as f64).sum::<f64>().max(self.rows.unwrap_or(0) as f64)
    }

    fn weight(&self) -> f64 {
        match (self.kind, self.rows_of_both_sides()) {
            (Kind::NestedLoopJoin, Some([left, right])) => {
                self.rows_handled().max(COMPARISON * left as f64 * right as f64)
            }
            (
                Kind::Filter | Kind::Union | Kind::Coalesce | Kind::Limit | Kind::BroadcastRead,
                _,
            ) => 0.0,
            // Its time is whole, where a sort's or a shuffle's is only that of one step.
            (Kind::Scan, _) if self.time.is_some() => 0.0,
            _ => self.rows_handled(),
        }
    }

    /// Of its round's work. Few operators report their time, so the rest is shared by rows.
    pub fn share(&self) -> f64 {
        let all = || (0..self.plan.operators.len()).map(|place| Self { place, ..*self });
        let timed =
            |site: Self| share(site.time.unwrap_or_default().seconds(), self.plan.work.seconds());
        let reported: f64 = all().map(timed).sum();
        let of_the_rest = share(self.weight(), all().map(|site| site.weight()).sum());
        timed(*self) / reported.max(1.0) + (1.0 - reported).max(0.0) * of_the_rest
    }
}

/// One operator's part in a finding.
pub(super) struct Culprit<'a> {
    pub site: Site<'a>,
    pub facts: Facts,
    /// Rounds, each with a share of its work that is wasted.
    pub waste: Vec<(usize, f64)>,
}

impl Survey<'_> {
    /// One finding for all the culprits, which tells of the worst.
    pub(super) fn blame<'a>(&self, culprits: impl Iterator<Item = Culprit<'a>>) -> Option<Finding> {
        let gain = |&(round, share): &(usize, f64)| self.gain(round, share);
        let mut culprits: Vec<_> =
            culprits.map(|it| (it.waste.iter().map(gain).sum::<f64>(), it)).collect();
        order::sort_by_key(&mut culprits, |it| order::falling(it.0));
        let least = culprits.first()?.0 * super::survey::NEGLIGIBLE;
        culprits.retain(|it| it.0 >= least);

        let mut shares = BTreeMap::<usize, f64>::new();
        for &(round, share) in culprits.iter().flat_map(|it| &it.1.waste) {
            let sum = shares.entry(round).or_default();
            *sum = (*sum + share).min(1.0);
        }
        let waste = Vec::from_iter(shares);
        let Culprit { site, facts, .. } = culprits.swap_remove(0).1;
        let others = order::set_of(culprits.iter().map(|it| it.1.site.round));
        let rounds =
            [site.round].into_iter().chain(others.into_iter().filter(|&it| it != site.round));
        let finding = Finding::new(facts, self.share_of_elapsed(waste.iter().map(gain).sum()));
        Some(Finding { waste, ..finding.about(Subject::rounds(rounds).at(site.place)) })
    }
}
