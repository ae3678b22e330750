//! One row for each round that ran.

use crate::{
    diagnose::stretches::Stretch,
    dialect::{round_name, telling_site},
    figure::{Cell, Unit},
    order,
    run::{Attempt, Fate, Run},
    units::{Bytes, Time},
};

/// Each column's published name, its heading and its unit.
pub(super) const COLUMNS: [(&str, &str, Unit); 19] = [
    ("name", "{round}", Unit::Number),
    ("call_site", "", Unit::Number),
    ("stage", "", Unit::Number),
    ("job", "Job", Unit::Number),
    ("query", "Query", Unit::Number),
    ("cost_share", "Cost", Unit::Share),
    ("critical_path", "On path", Unit::Seconds),
    ("task_time", "{piece} time", Unit::Seconds),
    ("tasks", "{piece}s", Unit::Count),
    ("skew", "Skew", Unit::Times),
    ("bytes_read", "Read", Unit::Bytes),
    ("input_bytes", "", Unit::Bytes),
    ("shuffle_read_bytes", "", Unit::Bytes),
    ("shuffle_write_bytes", "Shuffled", Unit::Bytes),
    ("spill_bytes", "Spilled", Unit::Bytes),
    ("collection_time", "GC", Unit::Seconds),
    ("failures", "Failures", Unit::Count),
    ("output_bytes", "Written", Unit::Bytes),
    ("does", "", Unit::Number),
];
/// The places of the figures that people are shown.
pub(crate) const IN_FULL: [usize; 13] = [3, 4, 5, 6, 7, 8, 9, 10, 13, 17, 14, 15, 16];
pub(super) const BRIEFLY: [usize; 3] = [5, 6, 8];

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub name: String,
    /// What it does, and where in the code.
    pub about: Option<String>,
    pub share: f64,
    pub cells: [Cell; COLUMNS.len()],
}

impl Row {
    /// Job 0 is something, and no spill is nothing.
    pub fn has(&self, column: usize) -> bool {
        match self.cells[column] {
            Cell::Number(value) => value > 0.0 || COLUMNS[column].2 == Unit::Number,
            ref other => *other != Cell::Empty,
        }
    }

    pub fn say(&self, column: usize) -> String {
        match (&self.cells[column], COLUMNS[column].2) {
            (Cell::Number(id), Unit::Number) => id.to_string(),
            (Cell::Number(value), unit) if self.has(column) => unit.say(*value),

            _ => "–".into(),
        }
    }
}

/// What is paid at any moment is shared among the attempts that run then, so that a round also
/// bears the threads that stand idle beside it.
struct Tariff<'a> {
    stretches: &'a [Stretch],
    /// By stretch: what one running thread had been charged before it.
    before: Vec<f64>,
}

impl<'a> Tariff<'a> {
    fn of(stretches: &'a [Stretch]) -> Self {
        let (mut before, mut sum) = (vec![0.0], 0.0);
        for stretch in stretches {
            if stretch.running > 0.0 {
                sum += stretch.seconds() * stretch.paid / stretch.running;
            }
            before.push(sum);
        }
        Self { stretches, before }
    }

    /// In thread-seconds. Every attempt starts and ends between two stretches.
    fn charge(&self, attempt: &Attempt) -> f64 {
        let until = |at: Time| self.before[self.stretches.partition_point(|it| it.to <= at)];
        (until(attempt.end) - until(attempt.start)) * f64::from(attempt.threads())
    }
}

/// By round: its time in the chain of rounds, each waiting for the one before, that ended last.
fn critical_path(run: &Run, by_round: &[Vec<&Attempt>]) -> Vec<Time> {
    // A job may outlive a round that failed.
    let end = |&round: &usize| {
        let last_attempt = || by_round[round].last().map(|attempt| attempt.end);
        run.rounds[round].finished.or_else(last_attempt).unwrap_or_default()
    };
    let mut times = vec![Time::ZERO; run.rounds.len()];
    let mut next = (0..run.rounds.len()).max_by_key(end);
    while let Some(round) = next {
        let record = &run.rounds[round];
        next = record.follows.iter().copied().filter(|&earlier| earlier < round).max_by_key(end);
        let freed = next.as_ref().map_or(Time::ZERO, end);
        times[round] = end(&round) - record.started.unwrap_or_default().max(freed);
    }
    times
}

/// The longest completed piece over the median one, each from when it had its input.
fn skew(run: &Run, attempts: &[&Attempt]) -> Option<f64> {
    let completed = attempts.iter().filter(|attempt| attempt.fate == Fate::Useful);
    let mut lengths: Vec<Time> = completed.map(|it| it.length() - run.wait_for_input(it)).collect();
    lengths.sort_unstable();
    let median = lengths.get(lengths.len().checked_sub(1)? / 2)?;
    Some(lengths.last()?.seconds() / median.seconds())
}

/// The costliest first.
pub(super) fn of(run: &Run, recorded: Option<&Run>, stretches: &[Stretch]) -> Vec<Row> {
    let mut by_round = vec![Vec::new(); run.rounds.len()];
    run.attempts.iter().for_each(|attempt| by_round[attempt.round as usize].push(attempt));
    let (tariff, on_path) = (Tariff::of(stretches), critical_path(run, &by_round));
    let row = |(round, attempts): (usize, &Vec<&Attempt>)| {
        let record = &run.rounds[round];
        let twin = recorded.and_then(|it| it.rounds.get(round)).filter(|it| it.name == record.name);
        let numbers = record.logged.or(twin.and_then(|twin| twin.logged));
        let sum =
            |figure: &dyn Fn(&Attempt) -> f64| attempts.iter().map(|it| figure(it)).sum::<f64>();
        let paid = match run.bills_only_busy_time {
            true => sum(&|it| it.length().seconds() * f64::from(it.threads())),
            false => sum(&|it| tariff.charge(it)),
        };
        let share = paid / run.summary.paid.seconds().max(1e-9);
        let size = |bytes: Option<Bytes>| Cell::from(bytes.map(|bytes| bytes.0 as f64));
        let completed = attempts.iter().filter(|attempt| attempt.fate == Fate::Useful);
        let does = record.plan.as_ref().and_then(|plan| round_name(plan, &run.tables));
        let about = match (&does, telling_site(record.description.as_deref())) {
            (Some(does), Some(site)) => Some(format!("{does} ({site})")),
            (does, site) => does.clone().or(site.map(String::from)),
        };
        let cells = [
            record.name.as_str().into(),
            record.description.as_deref().map_or(Cell::Empty, Cell::from),
            numbers.map(|it| f64::from(it.stage)).into(),
            numbers.and_then(|it| it.job).map(f64::from).into(),
            numbers.and_then(|it| it.query).map(|id| id as f64).into(),
            share.into(),
            on_path[round].seconds().into(),
            attempts.iter().map(|attempt| attempt.length()).sum::<Time>().seconds().into(),
            f64::from(record.pieces).into(),
            skew(run, attempts).into(),
            size(Some(completed.map(|attempt| attempt.usage.bytes).sum())),
            size(record.logged.map(|it| it.input)),
            size(record.logged.map(|it| it.shuffle_read)),
            size(record.logged.map(|it| it.shuffle_written)),
            sum(&|it| it.usage.spill.0 as f64).into(),
            record.logged.map(|_| record.collection.seconds()).into(),
            sum(&|it| f64::from(matches!(it.fate, Fate::Failed(_)))).into(),
            size(record.logged.map(|it| it.output)),
            does.as_deref().map_or(Cell::Empty, Cell::from),
        ];
        Row { name: record.name.clone(), about, share, cells }
    };
    let ran = by_round.iter().enumerate().filter(|(_, attempts)| !attempts.is_empty());
    let mut rows: Vec<_> = ran.map(row).collect();
    order::sort_by_key(&mut rows, |row| order::falling(row.share));
    rows
}
