//! Many recorded runs, the most wasteful first.

use std::collections::BTreeSet;

use super::bars;
use crate::{
    diagnose::findings,
    dialect::{PLAIN, tell},
    figure::{Figure, Key, Listing, Paint, Table, Tone, Unit},
    order,
    run::{Outcome, Run},
    scenario::Scenario,
    trial::bill::Bill,
    wording::{self, percent, plural},
};

const ROWS_DRAWN: usize = 10;
const UNREAD_NAMED: usize = 5;
const LONGEST_NAME_DRAWN: usize = 48;

/// The columns that fit a terminal.
pub(crate) const MAIN_COLUMNS: [&str; 6] =
    ["log", "outcome", "wasted", "cost", "elapsed", "finding"];

/// One application, or one log that could not be read.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub log: String,
    /// An error is why it has none.
    pub waste: Result<Waste, String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Waste {
    /// Its name and id, and its start. Copies of one log share both.
    application: String,
    started: Option<u64>,
    outcome: &'static str,
    elapsed: f64,
    /// Money, or without rates core-hours.
    cost: f64,
    share: f64,
    /// The rates, with nothing else of the scenario.
    rates: Scenario,
    /// The first one's id and title.
    finding: Option<(String, String)>,
}

impl Waste {
    pub fn of(application: String, started: Option<u64>, scenario: &Scenario, run: &Run) -> Self {
        let (summary, bill) = (&run.summary, Bill::of(scenario, run));
        let used = (summary.ledger.useful + summary.ledger.overhead - run.held_waiting()).seconds();
        let unused = 1.0 - (used / summary.paid.seconds()).min(1.0);
        // A coordinator is needed however well its workers are used.
        let of_workers = bill.total.map_or(1.0, |total| 1.0 - (bill.coordinator / total).min(1.0));
        let (outcome, share) = match summary.outcome {
            Outcome::Failed => ("failed", 1.0),
            Outcome::Finished => ("finished", unused * of_workers),
            Outcome::CutOff | Outcome::Stalled => ("cut-off", unused * of_workers),
        };
        let first = findings(run).into_iter().next();
        let first = first.map(|finding| tell(scenario, run, &finding));
        let id = |id| serde_json::json!(id).as_str().unwrap_or_default().to_owned();
        let mut rates = Scenario::default();
        rates.cluster.take_rates_of(&scenario.cluster);
        Self {
            application,
            started,
            outcome,
            elapsed: summary.end.seconds(),
            cost: bill.total.unwrap_or(bill.core_hours),
            share,
            rates,
            finding: first.map(|finding| (id(finding.id), finding.telling.title)),
        }
    }

    fn wasted(&self) -> f64 {
        self.cost * self.share
    }

    fn say(&self, amount: f64) -> String {
        match self.rates.cluster.has_rates() {
            true => crate::dialect::money(&self.rates, amount),
            false => format!("{} core-hours", wording::number(amount)),
        }
    }
}

fn table(entries: &[&Entry]) -> Table {
    fn read<'a>(entry: &&'a Entry) -> Option<&'a Waste> {
        entry.waste.as_ref().ok()
    }
    let mut list = Listing::of(entries, PLAIN);
    list.add("log", Unit::Number, |it| &it.log);
    list.add("outcome", Unit::Number, |it| read(it).map_or("unreadable", |it| it.outcome));
    list.add("wasted", Unit::Money, |it| read(it).map(Waste::wasted));
    list.add("cost", Unit::Money, |it| read(it).map(|it| it.cost));
    list.add("elapsed", Unit::Seconds, |it| read(it).map(|it| it.elapsed));
    list.add("finding", Unit::Number, |it| match &it.waste {
        Ok(waste) => waste.finding.as_ref().map_or("", |it| &it.1),
        Err(reason) => reason,
    });
    list.add("finding_id", Unit::Number, |it| {
        read(it).map(|it| it.finding.as_ref().map_or("", |it| &it.0))
    });
    list.add("wasted_share", Unit::Share, |it| read(it).map(|it| it.share));
    list.add("application", Unit::Number, |it| read(it).map(|it| &it.application));
    list.table
}

/// Of the copies of one log, the one that holds most of its run stays, or else the first.
fn without_copies(entries: &[Entry]) -> Vec<&Entry> {
    let mut longest_first: Vec<_> = entries.iter().collect();
    order::sort_by_key(&mut longest_first, |it| {
        order::falling(it.waste.as_ref().map_or(-1.0, |waste| waste.elapsed))
    });
    let mut seen = BTreeSet::new();
    longest_first.retain(|entry| match &entry.waste {
        Ok(Waste { application, started: Some(start), .. }) => seen.insert((application, start)),
        _ => true,
    });
    longest_first
}

pub(crate) fn ranked(all: &[Entry]) -> Figure {
    let mut entries = without_copies(all);
    order::sort_by_key(&mut entries, |it| {
        order::falling(it.waste.as_ref().map_or(-1.0, Waste::wasted))
    });
    let read: Vec<_> =
        entries.iter().filter_map(|it| Some((&it.log, it.waste.as_ref().ok()?))).collect();
    let sum = |amount: fn(&Waste) -> f64| read.iter().map(|it| amount(it.1)).sum::<f64>();
    let (wasted, cost) = (sum(Waste::wasted), sum(|it| it.cost));
    let mut sentences = Vec::new();
    if let Some((log, worst)) = read.first() {
        sentences.push(format!(
            "{} cost {} and wasted {}.",
            plural(read.len() as u64, "run"),
            worst.say(cost),
            worst.say(wasted),
        ));
        let is_contest = read.len() > 1 && wasted > 0.0;
        sentences.extend(is_contest.then(|| {
            format!("The worst, with {} of that waste, is {log}.", percent(worst.wasted() / wasted))
        }));
    }
    if let copies @ 1.. = all.len() - entries.len() {
        let logs = plural(copies as u64, "log");
        sentences.push(format!("That leaves out {logs} of a run that is already counted."));
    }
    if let unread @ [_, ..] = &entries[read.len()..] {
        let mut names: Vec<_> = unread.iter().take(UNREAD_NAMED).map(|it| it.log.clone()).collect();
        names.extend((unread.len() > UNREAD_NAMED).then(|| "others".into()));
        let count = plural(unread.len() as u64, "log");
        sentences.push(format!("{count} could not be read: {}.", wording::list(&names)));
    }

    let is_priced = read.first().is_some_and(|it| it.1.rates.cluster.has_rates());
    let paints = [Paint::solid(Tone::Muted), Paint::ABANDONED];
    let row = |(log, it): &(&String, &Waste)| {
        let finding = it.finding.as_ref().map_or("No finding", |finding| &finding.1);
        bars::Row {
            name: wording::shortened(log, LONGEST_NAME_DRAWN),
            bars: [it.cost, it.wasted()].into_iter().zip(paints).collect(),
            amount: format!("{} wasted", percent(it.share)),
            text: format!(
                "{log}\nWasted {} of {}\n{finding}",
                it.say(it.wasted()),
                it.say(it.cost)
            ),
        }
    };
    let rows = vec![("The most wasteful".into(), read.iter().take(ROWS_DRAWN).map(row).collect())];
    let keys = ["Paid for", "Wasted"].into_iter().zip(paints);
    Figure {
        title: "Runs by what they wasted".into(),
        finding: sentences.join(" "),
        note: format!(
            "Waste is paid time spent idle, starting or on work that was lost, and all of a \
             run that failed. It counts from a run's first job to its last.{}",
            if is_priced { "" } else { " With no rates given, amounts are core-hours." }
        ),
        legend: keys.map(|(label, paint)| Key::area(label, paint)).collect(),
        table: table(&entries),
        ..bars::figure(if is_priced { "Price" } else { "Core-hours" }, Unit::Number, rows)
    }
}
