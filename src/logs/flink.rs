//! The reader of Flink's jobs. An archive is a list of the replies of its REST interface, so both
//! are read alike: each reply is known by what it holds, and `fit` makes a scenario of them.

mod fit;
mod replies;
#[cfg(test)]
mod tests;

use std::io::{BufRead, Read};

pub(crate) use fit::scenario;
pub(crate) use replies::Replies;
use serde::Deserialize;
use serde_json::Value;

use super::{
    read::{
        Limit, LogError,
        lenient::short,
        lines,
        meter::{Meter, Work},
    },
    recording::{Application, Recording},
};

/// The start of an archive, or of one of the replies that are used, has both of one of these.
const MARKS: [[&str; 2]; 9] = [
    ["archive", "path"],
    ["archive", "json"],
    ["jid", "vertices"],
    ["subtasks", "parallelism"],
    ["interval", "min_pause"],
    ["counts", "restored"],
    ["end_to_end_duration", "num_subtasks"],
    ["exceptionHistory", "entries"],
    ["key", "value"],
];

pub(super) fn is_flinks(head: &[u8]) -> bool {
    let has = |key: &&str| memchr::memmem::find(head, format!("\"{key}\"").as_bytes()).is_some();
    let marks = match lines::trimmed(head).first() {
        Some(b'{') => &MARKS[..MARKS.len() - 1],
        Some(b'[') => &MARKS[MARKS.len() - 1..],
        _ => return false,
    };
    // A scenario may give its own things any of those names.
    marks.iter().any(|keys| keys.iter().all(has)) && !["version", "cluster"].iter().all(has)
}

#[derive(Deserialize)]
struct File {
    archive: Option<Vec<Archived>>,
}

#[derive(Deserialize)]
struct Archived {
    path: String,
    json: String,
}

#[derive(Default)]
pub(super) struct Reader {
    archives: Vec<Result<Replies, LogError>>,
    /// Each with the name of its file.
    loose: Vec<(String, Replies)>,
}

impl Reader {
    /// Only a crossed limit stops the reading.
    pub fn read(
        &mut self,
        name: &str,
        input: &mut dyn BufRead,
        meter: &Meter,
    ) -> Result<(), LogError> {
        let mut bytes = Vec::new();
        let _ = input.take(meter.bound(Limit::FlinkBytes) + 1).read_to_end(&mut bytes);
        meter.check(Limit::FlinkBytes, bytes.len() as u64)?;
        meter.work(Work::TextByte, bytes.len());
        let text = String::from_utf8_lossy(lines::trimmed(&bytes));
        let mut replies = Replies::default();
        let mut take = |json: &str| {
            // Each value takes far more room than its text.
            meter.check(
                Limit::LineObjects,
                memchr::memchr_iter(b',', json.as_bytes()).count() as u64 / 4,
            )?;
            let reply: Value = serde_json::from_str(json).map_err(|_| LogError::AlteredArchive)?;
            replies.take(&reply);
            Ok(())
        };
        let archive = serde_json::from_str(&text).ok().and_then(|file: File| file.archive);
        let mut used = archive.iter().flatten().filter(|it| !it.path.contains("/attempts/"));
        let read =
            if archive.is_some() { used.try_for_each(|it| take(&it.json)) } else { take(&text) };
        meter.spend(Limit::Applications, usize::from(replies.job.is_some()))?;
        match read {
            Err(over @ LogError::Over(_)) => return Err(over),
            Ok(()) if archive.is_none() => self.loose.push((name.into(), replies)),
            read => self.archives.push(read.map(|()| replies)),
        }
        Ok(())
    }

    /// A reply that lies alone goes with the job whose id is in its path, or with the only job.
    pub fn finish(self) -> impl Iterator<Item = Result<Recording, LogError>> {
        let (jobs, others): (Vec<_>, Vec<_>) =
            self.loose.into_iter().partition(|it| it.1.job.is_some());
        let is_orphaned = jobs.is_empty() && !others.is_empty();
        let (mut jobs, mut all) = (Vec::from_iter(jobs.into_iter().map(|it| it.1)), self.archives);
        for (path, reply) in others {
            let is_only = jobs.len() == 1;
            let is_its = |it: &&mut Replies| {
                is_only || it.job.as_ref().is_some_and(|job| path.contains(&job.id))
            };
            if let Some(job) = jobs.iter_mut().find(is_its) {
                job.absorb(reply);
            }
        }
        all.extend(
            jobs.into_iter().map(Ok).chain(is_orphaned.then_some(Err(LogError::NoFlinkJob))),
        );
        all.into_iter().map(|replies| recording(replies?))
    }
}

fn recording(replies: Replies) -> Result<Recording, LogError> {
    let job =
        replies.job.as_ref().filter(|it| !it.vertices.is_empty()).ok_or(LogError::NoFlinkJob)?;
    if job.is_batch {
        return Err(LogError::FlinkBatch);
    }
    let (name, id) = (Some(short(&job.name)), Some(short(&job.id)));
    let application = Application { name, id, started: job.started, ..Application::default() };
    Ok(Recording { application, stream: Some(Box::new(replies)), ..Recording::default() })
}
