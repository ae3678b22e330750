//! Hands each unpacked file to its engine's reader, and gathers what they make of them.

use std::io::BufRead;

use super::{LogError, lenient::short, lines, meter::Meter};
use crate::logs::{
    flink, hadoop,
    recording::{Gap, Recording},
    spark,
};

const MOST_NAMED: usize = 5;

/// A file that an engine wrote.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::logs) enum Log {
    Spark,
    Hadoop(hadoop::Encoding),
    Flink,
}

impl Log {
    pub fn of(head: &[u8]) -> Option<Self> {
        let hadoops = hadoop::Encoding::of(head).map(Self::Hadoop);
        let others = || flink::is_flinks(head).then_some(Self::Flink);
        hadoops.or_else(|| lines::holds_event(head).then_some(Self::Spark)).or_else(others)
    }
}

pub(in crate::logs) struct Readers<'m> {
    meter: &'m Meter,
    /// Its logs may come in several files.
    spark: spark::Reader<'m>,
    flink: flink::Reader,
    /// Jobs that were each whole in one file, with its name.
    whole: Vec<(String, Result<Recording, LogError>)>,
    latest: Option<Log>,
    files_read: usize,
}

impl<'m> Readers<'m> {
    pub fn new(meter: &'m Meter) -> Self {
        Self {
            meter,
            spark: spark::Reader::new(meter),
            flink: Default::default(),
            whole: vec![],
            latest: None,
            files_read: 0,
        }
    }

    pub fn files_read(&self) -> usize {
        self.files_read
    }

    pub fn read(&mut self, log: Log, name: &str, input: &mut dyn BufRead) -> Result<(), LogError> {
        match log {
            Log::Spark if !self.spark.read(name, input)? => return Ok(()),
            Log::Spark => {}
            Log::Flink => self.flink.read(name, input, self.meter)?,
            Log::Hadoop(encoding) => {
                let jobs = hadoop::read(encoding, input, self.meter)?;
                self.whole.extend(jobs.into_iter().map(|job| (short(name), job)));
            }
        }
        (self.latest, self.files_read) = (Some(log), self.files_read + 1);
        Ok(())
    }

    /// Adds a gap to the application of the latest file.
    pub fn note(&mut self, gap: Gap) {
        match (self.latest, self.whole.last_mut()) {
            (Some(Log::Spark), _) => self.spark.note(gap),
            (Some(Log::Hadoop(_)), Some((_, Ok(job)))) if !job.gaps.contains(&gap) => {
                job.gaps.push(gap)
            }
            _ => {}
        }
    }

    /// Applications that cannot be simulated are left out with a word, unless none can. So are the
    /// `unopened` files, unless one is a part of a log that was read.
    pub fn finish(mut self, unopened: Vec<(String, LogError)>) -> Result<Vec<Recording>, LogError> {
        let (mut recordings, mut refusal, mut reasons) = (Vec::new(), LogError::NoJobs, Vec::new());
        for (name, reason) in unopened {
            if !self.spark.note_of_part(&name, Gap::DamagedFile { name: short(&name) }) {
                reasons.push(reason.to_string());
            }
        }
        let flinks = self.flink.finish().map(|job| ("A Flink job".into(), job));
        for (name, log) in self.spark.finish().chain(self.whole).chain(flinks) {
            match log {
                Ok(recording) => recordings.push(recording),
                Err(over @ LogError::Over(_)) => return Err(over),
                Err(other) => {
                    reasons.push(match other {
                        LogError::Damaged { .. } => other.to_string(),
                        _ => format!("{name}: {other}"),
                    });
                    refusal = if other == LogError::NoJobs { refusal } else { other };
                }
            }
        }
        // Of copies of one log, such as an archive beside its contents, the fullest stays.
        let identity = |recording: &Recording| {
            let application = &recording.application;
            (application.started, application.id.clone(), application.attempt.clone())
        };
        recordings
            .sort_by_cached_key(|it| (identity(it), usize::MAX - it.tasks.len(), it.gaps.len()));
        recordings.dedup_by(|a, b| a.application.id.is_some() && identity(a) == identity(b));
        let count = reasons.len() as u64;
        reasons.truncate(MOST_NAMED);
        let left_out = (count > 0).then(|| Gap::OthersLeftOut { count, reason: reasons.join(" ") });
        recordings.iter_mut().for_each(|it| it.gaps.extend(left_out.clone()));
        if recordings.is_empty() { Err(refusal) } else { Ok(recordings) }
    }
}
