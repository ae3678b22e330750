//! What to change in Spark for each finding: a setting by its name, or the code by its call site.

use super::{Cause, Finding, FindingId};
use crate::{error::quoted, scenario::FixedBy};

/// None where the finding's own explanation already says it.
pub(super) fn in_spark(finding: &Finding) -> Option<String> {
    let subject = &finding.subject;
    let site = subject.call_site.as_ref().or(subject.round.as_ref()).map_or("", String::as_str);
    let pin = quoted(subject.pin.as_deref().unwrap_or_default());
    let smaller_tasks = || match subject.fixed_by {
        FixedBy::Default => "raise spark.sql.shuffle.partitions".into(),
        FixedBy::Engine => "lower spark.sql.adaptive.advisoryPartitionSizeInBytes".into(),
        FixedBy::Files => "lower spark.sql.files.maxPartitionBytes or the input format's split \
                           size, if the files can be split"
            .into(),
        _ => format!("ask for more partitions in the code before {site}"),
    };
    let text = match (finding.id, finding.cause) {
        (FindingId::FailedRun, _) => return None,
        (FindingId::OversizedPiece, Some(Cause::OutsizedShare)) => format!(
            "spread the hot key before {site}, by salting it or by reducing in place of grouping, \
             or raise spark.executor.memory"
        ),
        (FindingId::OversizedPiece | FindingId::Spill, _) => {
            format!("{}, or raise spark.executor.memory", smaller_tasks())
        }
        (FindingId::PlatformKill, _) => "raise spark.executor.memoryOverhead for a container that \
                                         was killed, or spark.executor.memory for a full heap"
            .into(),
        (FindingId::BadMachine, _) => "set spark.excludeOnFailure.enabled=true".into(),
        (FindingId::DeadPin, _) => format!("call unpersist() on {pin} once {site} has run"),
        (FindingId::RecomputedPin, _) => format!(
            "persist {pin} with MEMORY_AND_DISK before {site}, or raise spark.executor.memory"
        ),
        (FindingId::TooFewPieces, _) => smaller_tasks(),
        (FindingId::TooManyPieces, _) => match subject.fixed_by {
            FixedBy::Default | FixedBy::Engine => {
                "lower spark.sql.shuffle.partitions, or set spark.sql.adaptive.enabled=true".into()
            }
            FixedBy::Files => "raise spark.sql.files.maxPartitionBytes, or merge the files".into(),
            _ => format!("ask for fewer partitions in the code before {site}"),
        },
        (FindingId::LongPiece, Some(Cause::Bytes)) => format!(
            "salt the hot key before {site}, or for a join set \
             spark.sql.adaptive.skewJoin.enabled=true"
        ),
        (FindingId::LongPiece, Some(Cause::Worker)) => "set spark.speculation=true".into(),
        (FindingId::LongPiece, _) => format!(
            "look for costly records in that task of {site}; spark.speculation=true helps only if \
             its slowness was passing"
        ),
        (FindingId::IdleGrant, _) => "ask for fewer executors; under dynamic allocation, lower \
                                      spark.dynamicAllocation.maxExecutors"
            .into(),
        (FindingId::IdleWorkers, Some(Cause::Coordinator)) => format!(
            "shorten what the driver does before {site}, or hold fewer executors meanwhile with \
             spark.executor.instances or spark.dynamicAllocation.enabled=true"
        ),
        (FindingId::IdleWorkers, _) => "let idle executors go, with a low \
            spark.dynamicAllocation.minExecutors and spark.dynamicAllocation.enabled=true"
            .into(),
        (FindingId::UnusedWorkers, _) => "lower spark.executor.instances".into(),
        (FindingId::CostlyReclaim | FindingId::LostWorkers, _) => {
            "keep output with spark.shuffle.service.enabled=true, or where there is a warning \
             move it with spark.storage.decommission.enabled=true"
                .into()
        }
        (FindingId::Collection, _) => {
            "raise spark.executor.memory, lower spark.executor.cores, or cache in serialised form"
                .into()
        }
        (FindingId::Contention, _) => {
            "lower spark.executor.instances, or read less by filtering or compressing".into()
        }
        (FindingId::UnusedMemory, _) => "lower spark.executor.memory".into(),
        (FindingId::RepeatedRead, _) => format!(
            "call persist() on what {site} reads, or on what is made of it, before it is used again. \
             A CSV or JSON reader that is given its schema need not read to infer one"
        ),
    };
    Some(crate::wording::capitalized(&text) + ".")
}
