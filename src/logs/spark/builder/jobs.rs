//! Jobs, SQL executions, stages and their RDDs.

use super::{Builder, Taken, counted, keep_earliest, required};
use crate::{
    logs::{
        read::{
            Limit, LogError,
            lenient::{Number, Text},
            meter::Meter,
            trouble,
        },
        recording::{Batch, Query, Settings, Stage, StageAttempt, StorageLevel, Trouble},
        spark::events::{
            JobEvent, Kind, Level, QueryEvent, RddInfo, Scope, StageEvent, StageInfo, StreamEvent,
        },
        spark::{operators, tables},
    },
    scenario::OperatorKind,
};

/// How Spark describes a job that only finds files.
const LISTING: &str = "Listing leaf files and directories for ";
/// The calls of a reader that may infer a schema.
const OPENERS: [&str; 4] = ["csv", "json", "xml", "load"];

impl Builder<'_> {
    pub(super) fn job(&mut self, kind: Kind, event: &JobEvent) -> Taken {
        let id = required(event.id.id())?;
        let (submitted, completed) = (self.tick(event.submitted), self.tick(event.completed));
        self.has_job_in_part = true;
        self.has_untimed_job |= kind == Kind::JobStart && submitted.is_none();
        self.has_other_time_unit |= event.submitted.has_other_unit();
        for info in &event.stages {
            self.describe_stage(info, false)?;
        }
        let job = counted(&mut self.jobs, id, self.meter, Limit::Jobs)?;
        job.id = id;
        keep_earliest(&mut job.submitted, submitted);
        keep_earliest(&mut job.ended, completed);
        if kind == Kind::JobStart {
            let described = event.stages.iter().map(|info| info.id);
            let listed = described.chain(event.stage_ids.iter().copied());
            link(&mut job.stages, listed, self.meter)?;
        } else if event.result.result.bytes() == b"JobFailed" {
            let message = event.result.exception.as_ref().map(|it| it.message.whole());
            job.failure = Some(trouble::of_driver(&message.unwrap_or_default()));
        }
        let mut settings = Settings::default();
        if let Some(properties) = &event.properties {
            job.query = properties.query.id();
            job.description = properties.description.short();
            let numbered = properties.stream.short().zip(properties.batch.id());
            job.batch = numbered
                .map(|(stream, number)| Batch::Numbered(stream, number))
                .or(properties.batch_due.time().map(Batch::Due));
            let listing = job.description.as_deref().and_then(|it| it.strip_prefix(LISTING));
            job.listed_paths = listing.and_then(|rest| rest.split(' ').next()?.parse().ok());
            for (key, value) in [
                ("spark.sql.shuffle.partitions", &properties.shuffle_partitions),
                ("spark.sql.adaptive.enabled", &properties.adaptive),
                ("spark.sql.adaptive.advisoryPartitionSizeInBytes", &properties.advisory_size),
                ("spark.sql.files.maxPartitionBytes", &properties.split),
            ] {
                value.short().inspect(|value| settings.offer(key, value));
            }
        }
        if let Some(id) = job.query.filter(|_| kind == Kind::JobStart) {
            self.plans.ran_for(id, &job.stages);
            let query = self.query_numbered(id)?;
            query.settings.overrule(settings);
            settings = query.settings.clone();
        }
        self.session.overrule(settings);
        Ok(())
    }

    pub(super) fn query_numbered(&mut self, id: u64) -> Result<&mut Query, LogError> {
        let query = counted(&mut self.queries, id, self.meter, Limit::Queries)?;
        query.id = id;
        Ok(query)
    }

    pub(super) fn query(&mut self, kind: Kind, event: &QueryEvent) -> Taken {
        let id = required(event.id.id())?;
        let time = self.tick(event.time);
        let query = self.query_numbered(id)?;
        if kind == Kind::QueryStart {
            query.started = time;
            query.description = event.description.short().unwrap_or_default();
            query.root = event.root.id().filter(|&root| root != id);
            let settings = event.settings.iter().flatten();
            for (key, value) in settings.filter(|it| it.0.bytes().starts_with(b"spark.sql.")) {
                query.settings.offer(&key.whole(), &value.whole());
            }
        } else {
            query.ended = time;
            query.failure = error(&event.error);
            self.query_ended(id);
        }
        Ok(())
    }

    pub(super) fn stream(&mut self, kind: Kind, event: &StreamEvent) -> Taken {
        let streams = &mut self.recording.streams;
        if kind == Kind::BatchDone {
            // Each batch that did any work ran a job, so the limit on those bounds these.
            let has_room = streams.batch_lengths.len() < self.jobs.len();
            streams
                .batch_lengths
                .extend(event.progress.lengths.whole.id::<u32>().filter(|_| has_room));
        } else if let Some(trouble) = error(&event.error) {
            streams.failure.get_or_insert((self.clock, trouble));
        } else {
            streams.stopped = streams.stopped.saturating_add(1);
        }
        Ok(())
    }

    pub(super) fn stage_attempt(&mut self, kind: Kind, event: &StageEvent) -> Taken {
        let info = &event.info;
        let (submitted, completed) = (self.tick(info.submitted), self.tick(info.completed));
        let id = self.describe_stage(info, kind == Kind::StageSubmitted)?;
        let attempt = self.attempt(id, info.attempt.attempt())?;
        attempt.task_count = info.task_count.count();
        keep_earliest(&mut attempt.submitted, submitted);
        keep_earliest(&mut attempt.completed, completed);
        if let (None, Some(reason)) = (&attempt.failure, &info.failure) {
            attempt.failure = Some(reason.short().unwrap_or_default());
        }
        self.written_in(info.name.short().as_deref().and_then(operators::language));
        self.stage_metrics(id, &info.accumulables)
    }

    pub(in crate::logs::spark) fn stage(&mut self, id: u32) -> Result<&mut Stage, LogError> {
        let stage = counted(&mut self.stages, id, self.meter, Limit::Stages)?;
        stage.id = id;
        Ok(stage)
    }

    pub(super) fn attempt(
        &mut self,
        stage: u32,
        number: u16,
    ) -> Result<&mut StageAttempt, LogError> {
        let meter = self.meter;
        let attempts = &mut self.stage(stage)?.attempts;
        let place = attempts.partition_point(|attempt| attempt.number < number);
        if attempts.get(place).is_none_or(|attempt| attempt.number != number) {
            meter.spend(Limit::StageAttempts, 1)?;
            attempts.insert(place, StageAttempt { number, ..StageAttempt::default() });
        }
        Ok(&mut attempts[place])
    }

    /// A stage is described many times over. What is cached may change in between, so the
    /// description at its submission is the one that counts.
    fn describe_stage(&mut self, info: &StageInfo, submitting: bool) -> Taken<u32> {
        let id = required(info.id.id())?;
        let meter = self.meter;
        let stage = self.stage(id)?;
        stage.task_count = stage.task_count.max(info.task_count.count());
        if submitting || stage.rdds.is_empty() {
            stage.name = info.name.short().unwrap_or_default();
            stage.opens_files =
                stage.name.split_once(" at ").is_some_and(|it| OPENERS.contains(&it.0));
            stage.profile = info.profile.count();
            let cached = info.rdds.iter().filter(|rdd| storage_level(&rdd.level).is_cached());
            link(&mut stage.cached_rdds, cached.map(|rdd| rdd.id), meter)?;
            link(&mut stage.rdds, info.rdds.iter().map(|rdd| rdd.id), meter)?;
            if let Some(parents) = &info.parents {
                link(stage.parents.get_or_insert_default(), parents.iter().copied(), meter)?;
            }
        }
        info.rdds.iter().try_for_each(|rdd| self.describe_rdd(rdd))?;
        Ok(id)
    }

    fn describe_rdd(&mut self, info: &RddInfo) -> Taken {
        let id = required(info.id.id())?;
        let rdd = counted(&mut self.rdds, id, self.meter, Limit::Rdds)?;
        let level = storage_level(&info.level);
        // A dataset is often named when it is cached, after its first use.
        if rdd.name.is_empty() || (level.is_cached() && !rdd.storage.is_cached()) {
            rdd.id = id;
            rdd.name = info.name.short().unwrap_or_default();
            rdd.scope = serde_json::from_str(&info.scope.whole())
                .ok()
                .and_then(|scope: Scope| scope.name.short());
            let scope = rdd.scope.as_deref().unwrap_or_default();
            rdd.kind = operators::of_rdd(&rdd.name, scope, !info.parents.is_empty());
            let reads = matches!(rdd.kind, Some(OperatorKind::Scan | OperatorKind::DatabaseScan));
            rdd.table = reads.then(|| tables::of_rdd(&rdd.name, scope));
            rdd.storage = level;
            rdd.partitions = info.partitions.count();
            rdd.is_barrier = info.is_barrier;
            link(&mut rdd.parents, info.parents.iter().copied(), self.meter)?;
        }
        Ok(())
    }
}

fn error(message: &Text) -> Option<Trouble> {
    message.short().map(|_| trouble::of_driver(&message.whole()))
}

/// Replaces `links` with the valid `ids`, sorted and once each.
fn link(links: &mut Vec<u32>, ids: impl Iterator<Item = Number>, meter: &Meter) -> Taken {
    let mut ids: Vec<u32> = ids.filter_map(Number::id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids.shrink_to_fit();
    meter.spend(Limit::Links, ids.len().saturating_sub(links.len()))?;
    *links = ids;
    Ok(())
}

fn storage_level(level: &Level) -> StorageLevel {
    StorageLevel {
        memory: level.memory,
        disk: level.disk,
        off_heap: level.off_heap,
        deserialized: level.deserialized,
        replication: level.replication.id().unwrap_or(1),
    }
}
