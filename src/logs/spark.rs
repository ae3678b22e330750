//! The reader of Spark's event logs. It decides which application each file, and each line in it,
//! belongs to. That application's `builder` takes the event in, and accepts a log's parts in any order.

mod builder;
mod dates;
mod events;
mod finish;
mod metrics;
mod operators;
mod outcome;
mod parsed;
mod plan;
mod tables;
mod ties;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;

use super::{
    read::{
        Limit, LogError,
        lenient::short,
        lines::{self, Blocks},
        meter::{Meter, Work},
    },
    recording::{Gap, Recording},
};
use builder::{Builder, Rejection};
use events::{ApplicationEvent, Kind};
use parsed::{Line, Parsed};

/// What the parts of one log have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    /// `events_<n>_<application>`, numbered from 1.
    Rolling(String),
    /// Databricks' header names the Spark context, and numbers the part from 0.
    Context(i64),
    /// Databricks' file names, `eventlog` and `eventlog-<date>`, in one folder.
    Dated(String),
}

#[derive(Clone, Copy)]
struct Part {
    number: u64,
    compact: bool,
}

#[derive(Default)]
struct Parts {
    /// The name of the first to be read.
    file: String,
    first_number: u64,
    plain: BTreeSet<u64>,
    /// The last part that stands for all before it.
    compact: Option<u64>,
}

impl Parts {
    fn gap(&self) -> Option<Gap> {
        let missing = |from: u64, to: u64| {
            let present = self.plain.range(from..=to);
            let count = (to - from).saturating_add(1) - present.clone().count() as u64;
            let leading = present.zip(from..).take_while(|(part, number)| *part == number).count();
            (count > 0).then(|| Gap::MissingParts { first: from + leading as u64, count })
        };
        match self.compact {
            Some(last) if missing(self.first_number, last).is_some() => Some(Gap::Compacted),
            _ => missing(self.first_number, *self.plain.last()?),
        }
    }
}

pub(super) struct Reader<'m> {
    meter: &'m Meter,
    logs: Vec<(Builder<'m>, Parts)>,
    families: BTreeMap<Family, usize>,
    /// The log that the latest event went to.
    current: usize,
}

/// The state of reading one file.
struct File<'a> {
    name: &'a str,
    has_event: bool,
    unreadable: u64,
    /// Lines since the last event.
    stray: u64,
    /// The latest line is a broken event, which is a cut unless more follows.
    cut: bool,
}

impl<'m> Reader<'m> {
    pub fn new(meter: &'m Meter) -> Self {
        let (logs, families, current) = Default::default();
        Self { meter, logs, families, current }
    }

    /// Adds a gap to the application of the latest file.
    pub fn note(&mut self, gap: Gap) {
        self.logs[self.current].0.note(gap);
    }

    /// Adds a gap to the application of which a file is a part by its name, if that one was read.
    pub fn note_of_part(&mut self, name: &str, gap: Gap) -> bool {
        let place = match family(name) {
            // Databricks' parts are joined by their headers, which this one did not give.
            Some((Family::Dated(_), _)) if self.logs.len() == 1 => Some(0),
            family => family.and_then(|(family, _)| self.families.get(&family).copied()),
        };
        place.map(|place| self.logs[place].0.note(gap)).is_some()
    }

    /// Gives whether the file held any event.
    pub fn read(&mut self, name: &str, input: &mut dyn BufRead) -> Result<bool, LogError> {
        let mut file = File { name, has_event: false, unreadable: 0, stray: 0, cut: false };
        let (mut blocks, used) = (Blocks::of(input, self.meter), RefCell::new(Vec::new()));
        let next = || {
            let mut block = used.borrow_mut().pop().unwrap_or_default();
            blocks.fill(&mut block).map(|()| Some(block).filter(|it| !it.is_empty()))
        };
        crate::parallel::in_order(next, Parsed::of, |parsed| {
            parsed.lines().iter().try_for_each(|line| self.line(line, &mut file))?;
            used.borrow_mut().push(parsed.into_block());
            Ok(())
        })?;
        if file.has_event {
            self.logs[self.current].0.unreadable_lines += file.unreadable;
            if file.cut {
                self.note(Gap::Truncated);
            }
        }
        Ok(file.has_event)
    }

    fn line(&mut self, line: &Line, file: &mut File) -> Result<(), LogError> {
        self.meter.spend(Limit::Lines, 1)?;
        self.meter.work(Work::Line, 1);
        self.meter.check(Limit::AnyLineBytes, line.length as u64)?;
        let text = line.text;
        if line.length as u64 > self.meter.bound(Limit::NeededLineBytes) {
            return pass_over(text, file);
        }
        let name = lines::event_name(text);
        file.stray = if name.is_some() { 0 } else { file.stray + 1 };
        self.meter.check(Limit::StrayLines, file.stray)?;
        if !text.is_empty() {
            file.unreadable += u64::from(std::mem::take(&mut file.cut));
        }
        match name.map(|name| self.event(Kind::named(name), line, file)) {
            Some(Ok(())) => {}
            Some(Err(Rejection::Refused(refusal))) => return Err(refusal),
            None if text.is_empty() => {}
            _ if text.starts_with(b"{") => file.cut = true,
            _ => file.unreadable += 1,
        }
        Ok(())
    }

    fn event(&mut self, kind: Option<Kind>, line: &Line, file: &mut File) -> Result<(), Rejection> {
        let text = line.text;
        if kind.is_some_and(|kind| kind != Kind::PlanUpdate) {
            self.meter.work(Work::ParsedLine, 1);
            self.meter.work(Work::TextByte, line.length);
        }
        if kind == Some(Kind::Rollover) {
            let json = parsed::json(Kind::Rollover, text);
            let ApplicationEvent { context, rollover, .. } = serde_json::from_str(&json)?;
            let part = Part { number: rollover.count().into(), compact: false };
            self.enter(file.name, Some((Family::Context(context.0), Some(part))))?;
        } else if !file.has_event {
            let place = family(file.name);
            let taken = place.as_ref().is_some_and(|(family, _)| self.is_taken(family, kind));
            self.enter(file.name, place.filter(|_| !taken))?;
        } else if kind == Some(Kind::LogStart) && self.logs[self.current].0.has_job_in_part {
            // Logs joined end to end.
            self.enter(file.name, None)?;
        }
        file.has_event = true;
        let builder = &mut self.logs[self.current].0;
        match kind {
            None | Some(Kind::PlanUpdate) if !text.ends_with(b"}") => Err(Rejection::Unreadable),
            None => Ok(()),
            Some(kind) => builder.event(kind, line),
        }
    }

    /// Unrelated logs may both be called `eventlog`, but a family has only one start.
    fn is_taken(&self, family: &Family, first_event: Option<Kind>) -> bool {
        let log = self.families.get(family).map(|place| &self.logs[*place].0.recording);
        matches!((family, first_event), (Family::Dated(_), Some(Kind::LogStart)))
            && log.is_some_and(|log| log.application.version.is_some())
    }

    /// Turns to a family's log, or to a new log that stands alone.
    fn enter(&mut self, file: &str, place: Option<(Family, Option<Part>)>) -> Result<(), LogError> {
        let (family, part) = place.unzip();
        let first_number = u64::from(matches!(family, Some(Family::Rolling(_))));
        let next = self.logs.len();
        let chosen = family.map_or(next, |family| *self.families.entry(family).or_insert(next));
        if chosen == next {
            self.meter.spend(Limit::Applications, 1)?;
            self.logs.push((
                Builder::new(self.meter),
                Parts { file: short(file), first_number, ..Parts::default() },
            ));
        }
        self.current = chosen;
        let (builder, parts) = &mut self.logs[chosen];
        builder.begin_part();
        match part.flatten() {
            Some(Part { number, compact: true }) => parts.compact = parts.compact.max(Some(number)),
            Some(Part { number, compact: false }) => {
                self.meter.check(Limit::Files, parts.plain.len() as u64)?;
                parts.plain.insert(number);
            }
            None => {}
        }
        Ok(())
    }

    /// Each application, or why it cannot be simulated, with the name of a file of it.
    pub fn finish(self) -> impl Iterator<Item = (String, Result<Recording, LogError>)> {
        self.logs
            .into_iter()
            .map(|(builder, parts)| (parts.file.clone(), builder.finish(parts.gap())))
    }
}

/// Skips a line too long to hold, unless the prediction needs it.
fn pass_over(start: &[u8], file: &mut File) -> Result<(), LogError> {
    match lines::event_name(start).map(Kind::named) {
        Some(Some(kind)) if !kind.is_dispensable() => {
            return Err(LogError::Over(Limit::NeededLineBytes));
        }
        Some(_) => {}
        None => file.unreadable += 1,
    }
    Ok(())
}

/// The same for the files that may be parts of one log, and for no others.
pub(crate) fn family_name(path: &str) -> String {
    match family(path) {
        Some((Family::Rolling(application), _)) => format!("events_{application}/"),
        Some((Family::Dated(folder), _)) => format!("{folder}/eventlog/"),
        _ => path.into(),
    }
}

fn family(path: &str) -> Option<(Family, Option<Part>)> {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, suffixes) = file.split_once('.').unwrap_or((file, ""));
    if let Some(rest) = stem.strip_prefix("events_") {
        let (number, application) = rest.split_once('_')?;
        let number = number.parse().ok().filter(|number: &u32| *number > 0)?.into();
        let part = Part { number, compact: suffixes.contains("compact") };
        return Some((Family::Rolling(application.to_owned()), Some(part)));
    }
    let date = stem.strip_prefix("eventlog")?;
    let shape = date.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    let dated = date.is_empty() || shape.take(13).eq(*b"-0000-00-00--");
    dated.then(|| (Family::Dated(folder.to_owned()), None))
}
